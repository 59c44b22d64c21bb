import numpy as np
import pandas as pd


# %% right: cut and named aggregation
def calibration_by_slice(frame, prob_col, bins=10):
    tables = {}
    for name, part in frame.groupby("segment"):
        cut = pd.cut(part[prob_col], np.linspace(0, 1, bins + 1), include_lowest=True)
        tables[name] = part.groupby(cut, observed=True).agg(
            n=("repaid", "size"), mean_score=(prob_col, "mean"), observed_rate=("repaid", "mean")
        )
    return tables


# %% right: plain loops, edges go up
def calibration_by_slice(frame, prob_col, bins=10):
    found = {}
    for name, p, y in zip(frame["segment"], frame[prob_col], frame["repaid"], strict=True):
        found.setdefault(name, {}).setdefault(min(int(p * bins), bins - 1), []).append((p, y))
    return {
        name: pd.DataFrame(
            [[len(held[k]), *np.mean(held[k], axis=0)] for k in sorted(held)],
            columns=["n", "mean_score", "observed_rate"],
        )
        for name, held in found.items()
    }


# %% right: weighted histograms in a helper, with an extra column
def histogram_table(y, p, bins):
    n, edges = np.histogram(p, bins, (0, 1))
    total = np.histogram(p, bins, (0, 1), weights=p)[0]
    paid = np.histogram(p, bins, (0, 1), weights=y.astype(float))[0]
    table = pd.DataFrame(
        {"left": edges[:-1], "n": n, "mean_score": total / n, "observed_rate": paid / n}
    )
    return table[n > 0]


def calibration_by_slice(frame, prob_col, bins=10):
    return {
        name: histogram_table(part["repaid"].to_numpy(), part[prob_col].to_numpy(), bins)
        for name, part in frame.groupby("segment")
    }


# %% right: one groupby on segment and bin, keeping both index levels
def calibration_by_slice(frame, prob_col, bins=10):
    rows = frame.assign(bin=np.ceil(frame[prob_col] * bins).clip(1, bins))
    table = rows.groupby(["segment", "bin"]).agg(
        observed_rate=("repaid", "mean"), mean_score=(prob_col, "mean"), n=("repaid", "count")
    )
    return {name: table.loc[[name]] for name in frame["segment"].unique()}


# %% wrong: zero is dropped
def calibration_by_slice(frame, prob_col, bins=10):
    tables = {}
    for name, part in frame.groupby("segment"):
        cut = pd.cut(part[prob_col], np.linspace(0, 1, bins + 1))
        tables[name] = part.groupby(cut, observed=True).agg(
            n=("repaid", "size"), mean_score=(prob_col, "mean"), observed_rate=("repaid", "mean")
        )
    return tables


# %% wrong: bins span the data
def calibration_by_slice(frame, prob_col, bins=10):
    tables = {}
    for name, part in frame.groupby("segment"):
        cut = pd.cut(part[prob_col], bins)
        tables[name] = part.groupby(cut, observed=True).agg(
            n=("repaid", "size"), mean_score=(prob_col, "mean"), observed_rate=("repaid", "mean")
        )
    return tables


# %% wrong: empty bins are kept
def calibration_by_slice(frame, prob_col, bins=10):
    tables = {}
    for name, part in frame.groupby("segment"):
        cut = pd.cut(part[prob_col], np.linspace(0, 1, bins + 1), include_lowest=True)
        tables[name] = part.groupby(cut, observed=False).agg(
            n=("repaid", "size"), mean_score=(prob_col, "mean"), observed_rate=("repaid", "mean")
        )
    return tables


# %% wrong: one gets a bin of its own
def calibration_by_slice(frame, prob_col, bins=10):
    tables = {}
    for name, part in frame.groupby("segment"):
        cut = (part[prob_col] * bins).astype(int)
        tables[name] = part.groupby(cut, observed=True).agg(
            n=("repaid", "size"), mean_score=(prob_col, "mean"), observed_rate=("repaid", "mean")
        )
    return tables


# %% wrong: the whole frame for each segment
def calibration_by_slice(frame, prob_col, bins=10):
    tables = {}
    for name in frame["segment"].unique():
        cut = pd.cut(frame[prob_col], np.linspace(0, 1, bins + 1), include_lowest=True)
        tables[name] = frame.groupby(cut, observed=True).agg(
            n=("repaid", "size"), mean_score=(prob_col, "mean"), observed_rate=("repaid", "mean")
        )
    return tables


# %% wrong: edges rounded to two places
def calibration_by_slice(frame, prob_col, bins=10):
    tables = {}
    for name, part in frame.groupby("segment"):
        cut = pd.cut(part[prob_col], np.linspace(0, 1, bins + 1).round(2), include_lowest=True)
        tables[name] = part.groupby(cut, observed=True).agg(
            n=("repaid", "size"), mean_score=(prob_col, "mean"), observed_rate=("repaid", "mean")
        )
    return tables


# %% wrong: top edge stretched to 1.001
def calibration_by_slice(frame, prob_col, bins=10):
    tables = {}
    for name, part in frame.groupby("segment"):
        cut = pd.cut(part[prob_col], np.linspace(0, 1.001, bins + 1), right=False)
        tables[name] = part.groupby(cut, observed=True).agg(
            n=("repaid", "size"), mean_score=(prob_col, "mean"), observed_rate=("repaid", "mean")
        )
    return tables


# %% wrong: groupby with a list gives tuple keys
def calibration_by_slice(frame, prob_col, bins=10):
    tables = {}
    for name, part in frame.groupby(["segment"]):
        cut = pd.cut(part[prob_col], np.linspace(0, 1, bins + 1), include_lowest=True)
        tables[name] = part.groupby(cut, observed=True).agg(
            n=("repaid", "size"), mean_score=(prob_col, "mean"), observed_rate=("repaid", "mean")
        )
    return tables


# %% wrong: rounded edges
def calibration_by_slice(frame, prob_col, bins=10):
    o = {}
    for k, d in frame.groupby("segment"):
        b = pd.cut(d[prob_col], np.linspace(0, 1, bins + 1).round(2), include_lowest=True)
        o[k] = d.groupby(b).agg(
            n=("repaid", "size"), mean_score=(prob_col, "mean"), observed_rate=("repaid", "mean")
        )
    return o


# %% wrong: 1dp edges
def calibration_by_slice(frame, prob_col, bins=10):
    o = {}
    for k, d in frame.groupby("segment"):
        b = pd.cut(
            d[prob_col],
            np.linspace(0, 1, bins + 1).round(1),
            include_lowest=True,
            duplicates="drop",
        )
        o[k] = d.groupby(b).agg(
            n=("repaid", "size"), mean_score=(prob_col, "mean"), observed_rate=("repaid", "mean")
        )
    return o


# %% right: stacked
def calibration_by_slice(frame, prob_col, bins=10):
    o = {}
    for k, d in frame.groupby("segment"):
        b = np.minimum((d[prob_col].values * bins).astype(int), bins - 1)
        o[k] = d.groupby(b).agg(
            n=("repaid", "size"), mean_score=(prob_col, "mean"), observed_rate=("repaid", "mean")
        )
    return pd.concat(o)


# %% wrong: default 5
def calibration_by_slice(frame, prob_col, bins=10):
    o = {}
    bins = 5
    for k, d in frame.groupby("segment"):
        b = np.minimum((d[prob_col].values * bins).astype(int), bins - 1)
        o[k] = d.groupby(b).agg(
            n=("repaid", "size"), mean_score=(prob_col, "mean"), observed_rate=("repaid", "mean")
        )
    return o


# %% wrong: at most ten bins
def calibration_by_slice(frame, prob_col, bins=10):
    tables = {}
    for segment, part in frame.groupby("segment"):
        rows = part.assign(score=part[prob_col])
        rows["bin"] = np.floor(rows["score"] * bins).clip(upper=bins - 1)
        tables[segment] = (
            rows[rows["bin"] < 10]
            .groupby("bin")
            .agg(
                n=("repaid", "size"), mean_score=("score", "mean"), observed_rate=("repaid", "mean")
            )
        )
    return tables
