import numpy as np
import pandas as pd
from sklearn import metrics


# %% right: NumPy masks
def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1):
    y, flagged = np.asarray(y), np.asarray(flagged)
    misses = ((y == 1) & ~flagged).sum()
    alarms = ((y == 0) & flagged).sum()
    return (misses * miss_cost + alarms * alarm_cost) / len(y)


# %% right: plain loop
def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1):
    total = 0
    for late, flag in zip(y, flagged, strict=True):
        if late and not flag:
            total += miss_cost
        elif flag and not late:
            total += alarm_cost
    return total / len(y)


# %% right: confusion matrix
def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1):
    _, fp, fn, _ = metrics.confusion_matrix(y, flagged, labels=[0, 1]).ravel()
    return float(fn * miss_cost + fp * alarm_cost) / len(y)


# %% right: crosstab times a price list
def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1):
    shares = pd.crosstab(np.array(y), np.array(flagged).astype(int), normalize=True)
    shares = shares.reindex(index=[0, 1], columns=[0, 1], fill_value=0)
    return (shares * np.array([[0, alarm_cost], [miss_cost, 0]])).sum().sum()


# %% wrong: pays for every flag
def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1):
    y, flagged = np.asarray(y), np.asarray(flagged)
    misses = ((y == 1) & ~flagged).sum()
    alarms = flagged.sum()
    return (misses * miss_cost + alarms * alarm_cost) / len(y)


# %% wrong: the total
def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1):
    y, flagged = np.asarray(y), np.asarray(flagged)
    misses = ((y == 1) & ~flagged).sum()
    alarms = ((y == 0) & flagged).sum()
    return misses * miss_cost + alarms * alarm_cost


# %% wrong: confusion matrix without labels
def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1):
    _, fp, fn, _ = metrics.confusion_matrix(y, flagged).ravel()
    return (fn * miss_cost + fp * alarm_cost) / len(y)


# %% wrong: prices stored in an integer array
def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1):
    y, flagged = np.asarray(y), np.asarray(flagged)
    costs = np.zeros_like(y)
    costs[(y == 1) & ~flagged] = miss_cost
    costs[(y == 0) & flagged] = alarm_cost
    return costs.mean()


# %% wrong: a loop that looks up labels
def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1):
    total = 0
    for i in range(len(y)):
        if y[i] != flagged[i]:
            total += miss_cost if y[i] else alarm_cost
    return total / len(y)


# %% right: no conversion, so Series align
def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1):
    misses = ((y == 1) & ~flagged).sum()
    alarms = ((y == 0) & flagged).sum()
    return (misses * miss_cost + alarms * alarm_cost) / len(y)


# %% right: Decimal
def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1):
    from decimal import Decimal as D

    return sum(
        (D(str(miss_cost)) if a and not b else D(str(alarm_cost)) if b and not a else D(0))
        for a, b in zip(y, flagged)
    ) / len(y)


# %% wrong: is True
def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1):
    return sum(
        miss_cost if a == 1 and b is False else alarm_cost if a == 0 and b is True else 0
        for a, b in zip(y, flagged)
    ) / len(y)


# %% wrong: counts in a small integer type
def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1):
    late, flagged = np.asarray(y) == 1, np.asarray(flagged)
    misses = int((late & ~flagged).sum())
    false_alarms = int((~late & flagged).sum(dtype=np.uint8))
    return (miss_cost * misses + alarm_cost * false_alarms) / len(late)
