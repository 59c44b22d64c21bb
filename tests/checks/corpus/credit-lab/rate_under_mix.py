import numpy as np
import pandas as pd


# %% right: a sum over the dict
def rate_under_mix(rates, mix):
    return sum(rates[name] * share for name, share in mix.items())


# %% right: aligned Series
def rate_under_mix(rates, mix):
    return rates.dot(pd.Series(mix))


# %% right: a weighted average
def rate_under_mix(rates, mix):
    return float(np.average(rates, weights=[mix[name] for name in rates.index]))


# %% right: a loop that prints
def rate_under_mix(rates, mix):
    total = 0
    for name, rate in rates.items():
        print(name, rate)
        total += rate * mix[name]
    return total


# %% wrong: by position
def rate_under_mix(rates, mix):
    return np.dot(rates.to_numpy(), list(mix.values()))


# %% wrong: mean of the products
def rate_under_mix(rates, mix):
    return (rates * pd.Series(mix)).mean()


# %% wrong: two names written in
def rate_under_mix(rates, mix):
    return rates["formal"] * mix["formal"] + rates["informal"] * mix["informal"]


# %% wrong: only the dict is sorted
def rate_under_mix(rates, mix):
    return np.dot(rates.to_numpy(), [mix[name] for name in sorted(mix)])


# %% wrong: rounded
def rate_under_mix(rates, mix):
    return round((rates * pd.Series(mix)).sum(), 4)


# %% right: Decimal
def rate_under_mix(rates, mix):
    from decimal import Decimal as D

    return sum(D(rates[k]) * D(v) for k, v in mix.items())
