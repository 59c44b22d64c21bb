import math

import numpy as np
import pandas as pd


# %% right: groupby and agg
def slice_report(frame, by, threshold):
    df = frame.copy()
    df["flag"] = df["score"] >= threshold
    df["caught"] = df["flag"] & (df["late"] == 1)
    g = df.groupby(by, dropna=False)
    out = g.agg(n=("late", "size"), positives=("late", "sum"), flagged=("flag", "mean"))
    out["precision"] = g["caught"].sum() / g["flag"].sum()
    out["recall"] = g["caught"].sum() / out["positives"]
    return out


# %% right: apply, with a name for the missing
def slice_report(frame, by, threshold):
    def summary(g):
        flag = g["score"] >= threshold
        return pd.Series(
            {
                "n": len(g),
                "positives": g["late"].sum(),
                "flagged": flag.mean(),
                "precision": g["late"][flag].mean(),
                "recall": flag[g["late"] == 1].mean(),
            }
        )

    return frame.groupby(frame[by].astype(object).fillna("unknown"), sort=False).apply(summary)


# %% right: plain dictionaries, None for the missing
def slice_report(frame, by, threshold):
    held = {}
    for key, late, s in zip(frame[by], frame["late"], frame["score"], strict=True):
        held.setdefault(None if pd.isna(key) else key, []).append((late, s >= threshold))
    rows = []
    for pairs in held.values():
        late, flags = sum(a for a, _ in pairs), sum(b for _, b in pairs)
        caught = sum(a * b for a, b in pairs)
        rows.append(
            [
                len(pairs),
                late,
                flags / len(pairs),
                caught / flags if flags else math.nan,
                caught / late if late else math.nan,
            ]
        )
    return pd.DataFrame(rows, list(held), ["n", "positives", "flagged", "precision", "recall"])


# %% right: factorize and bincount
def slice_report(frame, by, threshold):
    codes, labels = pd.factorize(frame[by], use_na_sentinel=False)
    late, flag = frame["late"].to_numpy(), frame["score"].to_numpy() >= threshold
    n, pos, flags, hit = (np.bincount(codes, w) for w in (None, late, flag, late * flag))
    columns = {"n": n, "positives": pos, "flagged": flags / n, "caught": hit}
    return pd.DataFrame(columns, index=labels).assign(precision=hit / flags, recall=hit / pos)


# %% wrong: drops the missing
def slice_report(frame, by, threshold):
    df = frame.copy()
    df["flag"] = df["score"] >= threshold
    df["caught"] = df["flag"] & (df["late"] == 1)
    g = df.groupby(by)
    out = g.agg(n=("late", "size"), positives=("late", "sum"), flagged=("flag", "mean"))
    out["precision"] = g["caught"].sum() / g["flag"].sum()
    out["recall"] = g["caught"].sum() / out["positives"]
    return out


# %% wrong: writes on the frame
def slice_report(frame, by, threshold):
    df = frame
    df["flag"] = df["score"] >= threshold
    df["caught"] = df["flag"] & (df["late"] == 1)
    g = df.groupby(by, dropna=False)
    out = g.agg(n=("late", "size"), positives=("late", "sum"), flagged=("flag", "mean"))
    out["precision"] = g["caught"].sum() / g["flag"].sum()
    out["recall"] = g["caught"].sum() / out["positives"]
    return out


# %% wrong: zero for undefined rates
def slice_report(frame, by, threshold):
    df = frame.copy()
    df["flag"] = df["score"] >= threshold
    df["caught"] = df["flag"] & (df["late"] == 1)
    g = df.groupby(by, dropna=False)
    out = g.agg(n=("late", "size"), positives=("late", "sum"), flagged=("flag", "mean"))
    out["precision"] = g["caught"].sum() / g["flag"].sum()
    out["recall"] = g["caught"].sum() / out["positives"]
    return out.fillna(0)


# %% wrong: recall over all late orders
def slice_report(frame, by, threshold):
    df = frame.copy()
    df["flag"] = df["score"] >= threshold
    df["caught"] = df["flag"] & (df["late"] == 1)
    g = df.groupby(by, dropna=False)
    out = g.agg(n=("late", "size"), positives=("late", "sum"), flagged=("flag", "mean"))
    out["precision"] = g["caught"].sum() / g["flag"].sum()
    out["recall"] = g["caught"].sum() / df["late"].sum()
    return out


# %% wrong: compares with NaN, so that slice is empty
def slice_report(frame, by, threshold):
    def summary(g):
        flag = g["score"] >= threshold
        return pd.Series(
            {
                "n": len(g),
                "positives": g["late"].sum(),
                "flagged": flag.mean(),
                "precision": g["late"][flag].mean(),
                "recall": flag[g["late"] == 1].mean(),
            }
        )

    return pd.DataFrame({v: summary(frame[frame[by] == v]) for v in frame[by].unique()}).T


# %% right: slices as a column
def slice_report(frame, by, threshold):
    df = frame.copy()
    df["flag"] = df["score"] >= threshold
    df["caught"] = df["flag"] & (df["late"] == 1)
    g = df.groupby(by, dropna=False)
    out = g.agg(n=("late", "size"), positives=("late", "sum"), flagged=("flag", "mean"))
    out["precision"] = g["caught"].sum() / g["flag"].sum()
    out["recall"] = g["caught"].sum() / out["positives"]
    return out.reset_index()


# %% wrong: count by
def slice_report(frame, by, threshold):
    d = frame.assign(f=frame.score >= threshold)
    d["tp"] = d.f & (d.late == 1)
    g = d.groupby(by, dropna=False)
    o = pd.DataFrame(
        {
            "n": g[by].count(),
            "positives": g.late.sum(),
            "flagged": g.f.mean(),
            "precision": g.tp.sum() / g.f.sum(),
            "recall": g.tp.sum() / g.late.sum(),
        }
    )
    return o


# %% wrong: count first col
def slice_report(frame, by, threshold):
    d = frame.assign(f=frame.score >= threshold)
    d["tp"] = d.f & (d.late == 1)
    g = d.groupby(by, dropna=False)
    o = pd.DataFrame(
        {
            "n": g.count().iloc[:, 0],
            "positives": g.late.sum(),
            "flagged": g.f.mean(),
            "precision": g.tp.sum() / g.f.sum(),
            "recall": g.tp.sum() / g.late.sum(),
        }
    )
    return o


# %% wrong: dropdups
def slice_report(frame, by, threshold):
    d = frame.drop_duplicates().assign(f=frame.score >= threshold)
    d["tp"] = d.f & (d.late == 1)
    g = d.groupby(by, dropna=False)
    o = pd.DataFrame(
        {
            "n": g.size(),
            "positives": g.late.sum(),
            "flagged": g.f.mean(),
            "precision": g.tp.sum() / g.f.sum(),
            "recall": g.tp.sum() / g.late.sum(),
        }
    )
    return o


# %% wrong: extra ALL
def slice_report(frame, by, threshold):
    d = frame.assign(f=frame.score >= threshold)
    d["tp"] = d.f & (d.late == 1)
    g = d.groupby(by, dropna=False)
    o = pd.DataFrame(
        {
            "n": g.size(),
            "positives": g.late.sum(),
            "flagged": g.f.mean(),
            "precision": g.tp.sum() / g.f.sum(),
            "recall": g.tp.sum() / g.late.sum(),
        }
    )
    o.loc["ALL"] = [
        len(d),
        d.late.sum(),
        d.f.mean(),
        d.tp.sum() / d.f.sum(),
        d.tp.sum() / d.late.sum(),
    ]
    return o


# %% right: names in a column called slice
def slice_report(frame, by, threshold):
    rows = {}
    for name, part in frame.groupby(by, dropna=False):
        late, flagged = part["late"] == 1, part["score"] >= threshold
        rows[name] = {
            "n": len(part),
            "positives": late.sum(),
            "flagged": flagged.mean(),
            "precision": late[flagged].mean(),  # pandas gives NaN for the mean of nothing
            "recall": flagged[late].mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("slice").reset_index()


# %% right: grouped by a list, in a frame of objects
def slice_report(frame, by, threshold):
    rows = {}
    for name, part in frame.groupby([by], dropna=False):
        late, flagged = part["late"] == 1, part["score"] >= threshold
        rows[name] = {
            "n": len(part),
            "positives": late.sum(),
            "flagged": flagged.mean(),
            "precision": late[flagged].mean(),  # pandas gives NaN for the mean of nothing
            "recall": flagged[late].mean(),
        }
    return pd.DataFrame(rows, dtype=object).T


# %% wrong: the first ten slices
def slice_report(frame, by, threshold):
    rows = {}
    for name, part in frame.groupby(by, dropna=False):
        late, flagged = part["late"] == 1, part["score"] >= threshold
        rows[name] = {
            "n": len(part),
            "positives": late.sum(),
            "flagged": flagged.mean(),
            "precision": late[flagged].mean(),  # pandas gives NaN for the mean of nothing
            "recall": flagged[late].mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index").head(10)


# %% wrong: a new label in a categorical column
def slice_report(frame, by, threshold):
    rows = {}
    for name, part in frame.groupby(frame[by].where(frame[by].notna(), "unknown"), sort=False):
        late, flagged = part["late"] == 1, part["score"] >= threshold
        rows[name] = {
            "n": len(part),
            "positives": late.sum(),
            "flagged": flagged.mean(),
            "precision": late[flagged].mean(),  # pandas gives NaN for the mean of nothing
            "recall": flagged[late].mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


# %% wrong: a sample of a large frame
def slice_report(frame, by, threshold):
    rows, frame = {}, frame.sample(min(len(frame), 10_000), random_state=0)
    for name, part in frame.groupby(by, dropna=False):
        late, flagged = part["late"] == 1, part["score"] >= threshold
        rows[name] = {
            "n": len(part),
            "positives": late.sum(),
            "flagged": flagged.mean(),
            "precision": late[flagged].mean(),  # pandas gives NaN for the mean of nothing
            "recall": flagged[late].mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")
