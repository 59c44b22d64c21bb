import numpy as np
import pandas as pd


# %% right: the rule as it is written
def flag_by_cost(chances, miss_costs, alarm_cost=1):
    return chances * miss_costs >= (1 - chances) * alarm_cost


# %% right: a threshold for each order
def flag_by_cost(chances, miss_costs, alarm_cost=1):
    return pd.Series(np.asarray(chances) >= alarm_cost / (alarm_cost + np.asarray(miss_costs)))


# %% right: odds
def flag_by_cost(chances, miss_costs, alarm_cost=1):
    return chances / (1 - chances) >= alarm_cost / miss_costs


# %% right: a loop
def flag_by_cost(chances, miss_costs, alarm_cost=1):
    return [p * cost - (1 - p) * alarm_cost >= 0 for p, cost in zip(chances, miss_costs)]


# %% right: allows for floating-point noise
def flag_by_cost(chances, miss_costs, alarm_cost=1):
    flag, wait = (1 - chances) * alarm_cost, chances * miss_costs
    return (flag < wait) | np.isclose(flag, wait)


# %% wrong: the threshold is alarm over miss
def flag_by_cost(chances, miss_costs, alarm_cost=1):
    return chances >= alarm_cost / miss_costs


# %% wrong: the other share of the costs
def flag_by_cost(chances, miss_costs, alarm_cost=1):
    return chances >= miss_costs / (alarm_cost + miss_costs)


# %% wrong: half of the alarm cost is fixed
def flag_by_cost(chances, miss_costs, alarm_cost=1):
    return chances >= alarm_cost / (1 + miss_costs)


# %% wrong: brackets forgotten
def flag_by_cost(chances, miss_costs, alarm_cost=1):
    return chances * miss_costs >= 1 - chances * alarm_cost


# %% wrong: costs rounded before they are compared
def flag_by_cost(chances, miss_costs, alarm_cost=1):
    return np.round(chances * miss_costs, 2) >= np.round((1 - chances) * alarm_cost, 2)


# %% wrong: the positions of the flags
def flag_by_cost(chances, miss_costs, alarm_cost=1):
    return np.flatnonzero(chances * miss_costs >= (1 - chances) * alarm_cost)
