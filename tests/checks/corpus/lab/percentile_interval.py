import numpy as np
import pandas as pd
from scipy import stats


# %% right: two quantiles
def percentile_interval(samples, level=0.95):
    tail = (1 - level) / 2
    return np.quantile(samples, tail), np.quantile(samples, 1 - tail)


# %% right: pandas, nearest value
def percentile_interval(samples, level=0.95):
    low, high = pd.Series(samples).quantile([0.5 - level / 2, 0.5 + level / 2], "nearest")
    return low, high


# %% right: sorted list
def percentile_interval(samples, level=0.95):
    ordered = sorted(samples)
    cut = int(len(ordered) * (1 - level) / 2)
    return ordered[cut], ordered[-1 - cut]


# %% right: SciPy plotting positions
def percentile_interval(samples, level=0.95):
    return tuple(stats.mstats.mquantiles(np.asarray(samples), [(1 - level) / 2, (1 + level) / 2]))


# %% wrong: the tail is not halved
def percentile_interval(samples, level=0.95):
    tail = 1 - level
    return np.quantile(samples, tail), np.quantile(samples, 1 - tail)


# %% wrong: always 95%
def percentile_interval(samples, level=0.95):
    tail = 0.025
    return np.quantile(samples, tail), np.quantile(samples, 1 - tail)


# %% wrong: shares given to percentile
def percentile_interval(samples, level=0.95):
    tail = (1 - level) / 2
    return np.percentile(samples, tail), np.percentile(samples, 1 - tail)


# %% wrong: the normal approximation
def percentile_interval(samples, level=0.95):
    return stats.norm.interval(level, np.mean(samples), np.std(samples))


# %% wrong: whole percentiles only
def percentile_interval(samples, level=0.95):
    tail = (100 - round(level * 100)) // 2
    return np.percentile(samples, tail), np.percentile(samples, 100 - tail)


# %% wrong: minus zero at the top
def percentile_interval(samples, level=0.95):
    s = sorted(samples)
    cut = int(len(s) * (1 - level) / 2)
    return s[cut], s[-cut]


# %% wrong: int pct
def percentile_interval(samples, level=0.95):
    t = (1 - level) / 2
    return tuple(np.percentile(samples, [int(t * 100), int((1 - t) * 100)]))


# %% right: Harrell-Davis
def percentile_interval(samples, level=0.95):
    return stats.mstats.hdquantiles(list(samples), [(1 - level) / 2, (1 + level) / 2])


# %% right: the median-unbiased rule, as a list
def percentile_interval(samples, level=0.95):
    return list(np.quantile(samples, [(1 - level) / 2, (1 + level) / 2], method="median_unbiased"))
