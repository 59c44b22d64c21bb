import math

import numpy as np
import pandas as pd
from sklearn import metrics


# %% right: a loop over NumPy masks
def threshold_table(y, scores, thresholds):
    y, scores = np.asarray(y), np.asarray(scores)
    rows = []
    for t in thresholds:
        flag = scores >= t
        caught = (flag & (y == 1)).sum()
        precision = caught / flag.sum() if flag.any() else np.nan
        recall = caught / y.sum() if y.any() else np.nan
        rows.append({"flagged": flag.mean(), "precision": precision, "recall": recall})
    return pd.DataFrame(rows, index=thresholds)


# %% right: scikit-learn with an extra column
def threshold_table(y, scores, thresholds):
    table = pd.DataFrame(index=pd.Index(thresholds, name="cut"))
    for t in thresholds:
        pred = (np.asarray(scores) >= t).astype(int)
        table.loc[t, "recall"] = metrics.recall_score(y, pred, zero_division=np.nan)
        table.loc[t, "precision"] = metrics.precision_score(y, pred, zero_division=np.nan)
        table.loc[t, "count"] = pred.sum()
        table.loc[t, "flagged"] = pred.mean()
    return table


# %% right: broadcasting, with warnings for 0 / 0
def threshold_table(y, scores, thresholds):
    flags = np.asarray(scores)[None, :] >= thresholds[:, None]
    caught = flags @ np.asarray(y, dtype=float)
    columns = {
        "flagged": flags.mean(axis=1),
        "precision": caught / flags.sum(axis=1),
        "recall": caught / np.sum(y),
    }
    return pd.DataFrame(columns, index=thresholds)


# %% right: plain lists in a frame of objects
def threshold_table(y, scores, thresholds):
    table = pd.DataFrame(index=list(thresholds), columns=["flagged", "precision", "recall"])
    for t in thresholds:
        picked = [label for label, s in zip(y, scores, strict=True) if s >= t]
        print(t, len(picked))
        table.loc[t] = [
            len(picked) / len(y),
            sum(picked) / len(picked) if picked else math.nan,
            sum(picked) / sum(y) if sum(y) else math.nan,
        ]
    return table


# %% wrong: strictly above
def threshold_table(y, scores, thresholds):
    y, scores = np.asarray(y), np.asarray(scores)
    rows = []
    for t in thresholds:
        flag = scores > t
        caught = (flag & (y == 1)).sum()
        precision = caught / flag.sum() if flag.any() else np.nan
        recall = caught / y.sum() if y.any() else np.nan
        rows.append({"flagged": flag.mean(), "precision": precision, "recall": recall})
    return pd.DataFrame(rows, index=thresholds)


# %% wrong: zero for an undefined rate
def threshold_table(y, scores, thresholds):
    y, scores = np.asarray(y), np.asarray(scores)
    rows = []
    for t in thresholds:
        flag = scores >= t
        caught = (flag & (y == 1)).sum()
        precision = caught / flag.sum() if flag.any() else 0.0
        recall = caught / y.sum() if y.any() else 0.0
        rows.append({"flagged": flag.mean(), "precision": precision, "recall": recall})
    return pd.DataFrame(rows, index=thresholds)


# %% wrong: a count of flags
def threshold_table(y, scores, thresholds):
    y, scores = np.asarray(y), np.asarray(scores)
    rows = []
    for t in thresholds:
        flag = scores >= t
        caught = (flag & (y == 1)).sum()
        precision = caught / flag.sum() if flag.any() else np.nan
        recall = caught / y.sum() if y.any() else np.nan
        rows.append({"flagged": flag.sum(), "precision": precision, "recall": recall})
    return pd.DataFrame(rows, index=thresholds)


# %% right: Series matched by label
def threshold_table(y, scores, thresholds):
    y, scores = pd.Series(y), pd.Series(scores)
    rows = []
    for t in thresholds:
        flag = scores >= t
        caught = (flag & (y == 1)).sum()
        precision = caught / flag.sum() if flag.any() else np.nan
        recall = caught / y.sum() if y.any() else np.nan
        rows.append({"flagged": flag.mean(), "precision": precision, "recall": recall})
    return pd.DataFrame(rows, index=thresholds)


# %% wrong: precision is NaN whenever nothing is caught
def threshold_table(y, scores, thresholds):
    y, scores = np.asarray(y), np.asarray(scores)
    rows = []
    for t in thresholds:
        flag = scores >= t
        caught = (flag & (y == 1)).sum()
        precision = caught / flag.sum() if caught else np.nan
        recall = caught / y.sum() if y.any() else np.nan
        rows.append({"flagged": flag.mean(), "precision": precision, "recall": recall})
    return pd.DataFrame(rows, index=thresholds)


# %% wrong: isclose
def threshold_table(y, scores, thresholds):
    y = np.asarray(y)
    s = np.asarray(scores)
    rows = []
    for t in thresholds:
        f = (s >= t) | np.isclose(s, t, atol=1e-3)
        tp = (f & (y == 1)).sum()
        rows.append(
            dict(
                flagged=f.mean(),
                precision=tp / f.sum() if f.sum() else np.nan,
                recall=tp / y.sum() if y.sum() else np.nan,
            )
        )
    return pd.DataFrame(rows, index=thresholds)


# %% right: thresholds as text, highest first
def threshold_table(y, scores, thresholds):
    late, scores = np.asarray(y) == 1, np.asarray(scores)
    rows = []
    for threshold in thresholds:
        flagged = scores >= threshold
        caught = (late & flagged).sum()
        precision = caught / flagged.sum() if flagged.any() else np.nan
        recall = caught / late.sum() if late.any() else np.nan
        rows.append([flagged.mean(), precision, recall])
    return pd.DataFrame(
        rows, index=map(str, thresholds), columns=["flagged", "precision", "recall"]
    )[::-1]


# %% wrong: the first fifty thresholds
def threshold_table(y, scores, thresholds):
    late, scores = np.asarray(y) == 1, np.asarray(scores)
    rows = []
    for threshold in thresholds:
        flagged = scores >= threshold
        caught = (late & flagged).sum()
        precision = caught / flagged.sum() if flagged.any() else np.nan
        recall = caught / late.sum() if late.any() else np.nan
        rows.append([flagged.mean(), precision, recall])
    return pd.DataFrame(rows, index=thresholds, columns=["flagged", "precision", "recall"]).head(50)
