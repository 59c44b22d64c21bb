from statistics import NormalDist

import numpy as np
from scipy import stats


# %% right: the formula
def wilson_interval(successes, n, level=0.95):
    z = stats.norm.ppf(1 - (1 - level) / 2)
    p = successes / n
    centre = (p + z**2 / (2 * n)) / (1 + z**2 / n)
    margin = z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    return centre - margin, centre + margin


# %% right: SciPy
def wilson_interval(successes, n, level=0.95):
    return stats.binomtest(successes, n).proportion_ci(level, method="wilson")


# %% right: roots of the quadratic
def wilson_interval(successes, n, level=0.95):
    k, p = stats.chi2.ppf(level, 1) / n, successes / n
    low, high = np.sort(np.roots([1 + k, -2 * p - k, p * p]).real)
    return low, high


# %% right: counts and the standard library, clipped
def wilson_interval(successes, n, level=0.95):
    z = NormalDist().inv_cdf((1 + level) / 2)
    mid, half = successes + z * z / 2, z * (successes * (n - successes) / n + z * z / 4) ** 0.5
    return max(0, (mid - half) / (n + z * z)), min(1, (mid + half) / (n + z * z))


# %% wrong: z is always 1.96
def wilson_interval(successes, n, level=0.95):
    z = 1.96
    p = successes / n
    centre = (p + z**2 / (2 * n)) / (1 + z**2 / n)
    margin = z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    return centre - margin, centre + margin


# %% wrong: one tail
def wilson_interval(successes, n, level=0.95):
    z = stats.norm.ppf(level)
    p = successes / n
    centre = (p + z**2 / (2 * n)) / (1 + z**2 / n)
    margin = z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    return centre - margin, centre + margin


# %% wrong: centred on p
def wilson_interval(successes, n, level=0.95):
    z = stats.norm.ppf(1 - (1 - level) / 2)
    p = successes / n
    margin = z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    return p - margin, p + margin


# %% wrong: n not squared
def wilson_interval(successes, n, level=0.95):
    z = stats.norm.ppf(1 - (1 - level) / 2)
    p = successes / n
    centre = (p + z**2 / (2 * n)) / (1 + z**2 / n)
    margin = z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n)) / (1 + z**2 / n)
    return centre - margin, centre + margin


# %% wrong: all or none gives a point
def wilson_interval(successes, n, level=0.95):
    z = stats.norm.ppf(1 - (1 - level) / 2)
    p = successes / n
    if successes in (0, n):
        return p, p
    centre = (p + z**2 / (2 * n)) / (1 + z**2 / n)
    margin = z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    return centre - margin, centre + margin


# %% right: Decimal
def wilson_interval(successes, n, level=0.95):
    z = stats.norm.ppf(1 - (1 - level) / 2)
    p = successes / n
    d = 1 + z * z / n
    c = (p + z * z / (2 * n)) / d
    m = z * np.sqrt(p * (1 - p) / n + z * z / (4 * n * n)) / d
    return tuple(map(__import__("decimal").Decimal, (c - m, c + m)))
