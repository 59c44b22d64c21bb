import math

import numpy as np
import pandas as pd


# %% right: argmin of cost_per_order
def cheapest_threshold(y, scores, grid, miss_cost=10, alarm_cost=1):
    costs = [cost_per_order(y, scores >= t, miss_cost, alarm_cost) for t in grid]
    return grid[np.argmin(costs)]


# %% right: plain loop over totals
def cheapest_threshold(y, scores, grid, miss_cost=10, alarm_cost=1):
    best, lowest = None, math.inf
    for t in grid:
        misses = sum(1 for a, s in zip(y, scores, strict=True) if a == 1 and s < t)
        alarms = sum(1 for a, s in zip(y, scores, strict=True) if a == 0 and s >= t)
        total = misses * miss_cost + alarms * alarm_cost
        if total < lowest:
            best, lowest = float(t), total
    return best


# %% right: idxmin of the two rates times their prices
def cheapest_threshold(y, scores, grid, miss_cost=10, alarm_cost=1):
    df = pd.DataFrame({"late": np.asarray(y) == 1, "score": np.asarray(scores)})

    def price(t):
        flag = df["score"] >= t
        return miss_cost * (df["late"] & ~flag).mean() + alarm_cost * (~df["late"] & flag).mean()

    return pd.Series(grid, index=grid).apply(price).idxmin()


# %% right: searchsorted
def cheapest_threshold(y, scores, grid, miss_cost=10, alarm_cost=1):
    y, scores = np.asarray(y), np.asarray(scores)
    misses = np.searchsorted(np.sort(scores[y == 1]), grid)
    alarms = (y == 0).sum() - np.searchsorted(np.sort(scores[y == 0]), grid)
    return min(zip(misses * miss_cost + alarms * alarm_cost, grid, strict=True))[1]


# %% wrong: costs not passed on
def cheapest_threshold(y, scores, grid, miss_cost=10, alarm_cost=1):
    costs = [cost_per_order(y, scores >= t) for t in grid]
    return grid[np.argmin(costs)]


# %% wrong: strictly above
def cheapest_threshold(y, scores, grid, miss_cost=10, alarm_cost=1):
    costs = [cost_per_order(y, scores > t, miss_cost, alarm_cost) for t in grid]
    return grid[np.argmin(costs)]


# %% wrong: the last of a tie
def cheapest_threshold(y, scores, grid, miss_cost=10, alarm_cost=1):
    costs = [cost_per_order(y, scores >= t, miss_cost, alarm_cost) for t in grid]
    return dict(zip(costs, grid, strict=True))[min(costs)]


# %% wrong: the cost and not the threshold
def cheapest_threshold(y, scores, grid, miss_cost=10, alarm_cost=1):
    costs = [cost_per_order(y, scores >= t, miss_cost, alarm_cost) for t in grid]
    return min(costs)


# %% wrong: compares rounded costs
def cheapest_threshold(y, scores, grid, miss_cost=10, alarm_cost=1):
    costs = [cost_per_order(y, scores >= t, miss_cost, alarm_cost) for t in grid]
    return grid[np.argmin(np.round(costs, 2))]


# %% wrong: the best cost starts at 100
def cheapest_threshold(y, scores, grid, miss_cost=10, alarm_cost=1):
    best, lowest = grid[0], 100
    for t in grid:
        cost = cost_per_order(y, scores >= t, miss_cost, alarm_cost)
        if cost < lowest:
            best, lowest = t, cost
    return best


# %% wrong: the first rows only
def cheapest_threshold(y, scores, grid, miss_cost=10, alarm_cost=1):
    y, scores = np.asarray(y)[:5000], np.asarray(scores)[:5000]
    costs = [
        miss_cost * y[scores < t].sum() + alarm_cost * (1 - y[scores >= t]).sum() for t in grid
    ]
    return grid[np.argmin(costs)]
