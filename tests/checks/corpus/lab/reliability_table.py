import numpy as np
import pandas as pd
from scipy import stats
from sklearn.calibration import calibration_curve


# %% right: cut and groupby
def reliability_table(y, scores, bins=5):
    df = pd.DataFrame({"y": np.asarray(y), "s": np.asarray(scores)})
    df["bin"] = pd.cut(df["s"], np.linspace(0, 1, bins + 1), include_lowest=True)
    groups = df.groupby("bin", observed=True)
    return groups.agg(n=("y", "size"), mean_score=("s", "mean"), observed_rate=("y", "mean"))


# %% right: plain loop
def reliability_table(y, scores, bins=5):
    held = [[] for _ in range(bins)]
    for label, s in zip(y, scores, strict=True):
        held[min(int(s * bins), bins - 1)].append((s, label))
    rows = [(len(h), *np.mean(h, axis=0)) for h in held if h]
    return pd.DataFrame(rows, columns=["n", "mean_score", "observed_rate"])


# %% right: SciPy binned statistics
def reliability_table(y, scores, bins=5):
    def per_bin(values, how):
        return stats.binned_statistic(np.asarray(scores), np.asarray(values), how, bins, (0, 1))[0]

    table = pd.DataFrame(
        {
            "n": per_bin(y, "count"),
            "mean_score": per_bin(scores, "mean"),
            "observed_rate": per_bin(y, "mean"),
        }
    )
    return table.dropna()


# %% right: calibration_curve, with counts by the same edges
def reliability_table(y, scores, bins=5):
    rate, mean = calibration_curve(y, scores, n_bins=bins)
    n = np.bincount(np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], scores))
    return pd.DataFrame({"observed_rate": rate, "mean_score": mean, "n": n[n > 0]})


# %% wrong: bins over the range of the scores
def reliability_table(y, scores, bins=5):
    df = pd.DataFrame({"y": np.asarray(y), "s": np.asarray(scores)})
    df["bin"] = pd.cut(df["s"], bins)
    groups = df.groupby("bin", observed=True)
    return groups.agg(n=("y", "size"), mean_score=("s", "mean"), observed_rate=("y", "mean"))


# %% wrong: loses a score of 0
def reliability_table(y, scores, bins=5):
    df = pd.DataFrame({"y": np.asarray(y), "s": np.asarray(scores)})
    df["bin"] = pd.cut(df["s"], np.linspace(0, 1, bins + 1))
    groups = df.groupby("bin", observed=True)
    return groups.agg(n=("y", "size"), mean_score=("s", "mean"), observed_rate=("y", "mean"))


# %% wrong: keeps empty bins
def reliability_table(y, scores, bins=5):
    df = pd.DataFrame({"y": np.asarray(y), "s": np.asarray(scores)})
    df["bin"] = pd.cut(df["s"], np.linspace(0, 1, bins + 1), include_lowest=True)
    groups = df.groupby("bin", observed=False)
    return groups.agg(n=("y", "size"), mean_score=("s", "mean"), observed_rate=("y", "mean"))


# %% wrong: a score of 1 gets its own bin
def reliability_table(y, scores, bins=5):
    df = pd.DataFrame({"y": np.asarray(y), "s": np.asarray(scores)})
    df["bin"] = (df["s"] * bins).astype(int)
    groups = df.groupby("bin", observed=True)
    return groups.agg(n=("y", "size"), mean_score=("s", "mean"), observed_rate=("y", "mean"))


# %% wrong: a score on an edge is counted twice
def reliability_table(y, scores, bins=5):
    y, scores = np.asarray(y), np.asarray(scores)
    rows = []
    for i in range(bins):
        inside = (scores >= i / bins) & (scores <= (i + 1) / bins)
        if inside.any():
            rows.append((inside.sum(), scores[inside].mean(), y[inside].mean()))
    return pd.DataFrame(rows, columns=["n", "mean_score", "observed_rate"])


# %% right: Series matched by label
def reliability_table(y, scores, bins=5):
    df = pd.DataFrame({"y": y, "s": scores})
    df["bin"] = pd.cut(df["s"], np.linspace(0, 1, bins + 1), include_lowest=True)
    groups = df.groupby("bin", observed=True)
    return groups.agg(n=("y", "size"), mean_score=("s", "mean"), observed_rate=("y", "mean"))


# %% wrong: scores rounded first
def reliability_table(y, scores, bins=5):
    rows = pd.DataFrame({"late": np.asarray(y), "score": np.round(np.asarray(scores), 4)})
    rows["bin"] = np.floor(rows["score"] * bins).clip(upper=bins - 1)
    return rows.groupby("bin").agg(
        n=("late", "size"), mean_score=("score", "mean"), observed_rate=("late", "mean")
    )
