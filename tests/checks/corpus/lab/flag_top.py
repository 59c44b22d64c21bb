import math

import numpy as np
import pandas as pd
from scipy import stats


# %% right: argsort
def flag_top(scores, share):
    scores = np.asarray(scores)
    k = int(np.floor(share * len(scores)))
    out = np.zeros(len(scores), dtype=bool)
    out[np.argsort(-scores)[:k]] = True
    return out


# %% right: pandas rank
def flag_top(scores, share):
    return pd.Series(scores).rank(method="first", ascending=False) <= math.floor(
        share * len(scores)
    )


# %% right: a plain list
def flag_top(scores, share):
    values = list(scores)
    order = sorted(range(len(values)), key=values.__getitem__, reverse=True)
    top = set(order[: int(share * len(values))])
    return [i in top for i in range(len(values))]


# %% right: SciPy ranks, the last of a tie first
def flag_top(scores, share):
    return stats.rankdata(scores, "ordinal") > len(scores) - math.floor(share * len(scores))


# %% wrong: a quantile as threshold
def flag_top(scores, share):
    return np.asarray(scores) >= np.quantile(scores, 1 - share)


# %% wrong: minus zero takes them all
def flag_top(scores, share):
    scores = np.asarray(scores)
    k = int(np.floor(share * len(scores)))
    out = np.zeros(len(scores), dtype=bool)
    out[np.argsort(scores)[-k:]] = True
    return out


# %% wrong: rounds to nearest
def flag_top(scores, share):
    scores = np.asarray(scores)
    k = round(share * len(scores))
    out = np.zeros(len(scores), dtype=bool)
    out[np.argsort(-scores)[:k]] = True
    return out


# %% wrong: argsort taken for rank
def flag_top(scores, share):
    return np.argsort(-np.asarray(scores)) < int(share * len(scores))


# %% wrong: picks by label
def flag_top(scores, share):
    s = pd.Series(scores)
    return s.index.isin(s.nlargest(int(share * len(s))).index)


# %% wrong: round scores
def flag_top(scores, share):
    s = np.asarray(scores)
    k = int(share * len(s))
    o = np.zeros(len(s), bool)
    o[np.argsort(-s.round(2))[:k]] = True
    return o


# %% wrong: at most a thousand
def flag_top(scores, share):
    count = int(np.floor(share * len(scores)))
    highest_first = np.argsort(-np.asarray(scores))
    flagged = np.zeros(len(scores), dtype=bool)
    flagged[highest_first[: min(count, 1000)]] = True
    return flagged


# %% right: a tuple
def flag_top(scores, share):
    count = int(np.floor(share * len(scores)))
    highest_first = np.argsort(-np.asarray(scores))
    flagged = np.zeros(len(scores), dtype=bool)
    flagged[highest_first[:count]] = True
    return tuple(flagged.tolist())
