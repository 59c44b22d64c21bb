import numpy as np


# %% right: two formulas
def break_even_precision(miss_cost, alarm_cost, pay_every_flag=True):
    if pay_every_flag:
        return alarm_cost / miss_cost
    return alarm_cost / (miss_cost + alarm_cost)


# %% right: root finding by bisection
def break_even_precision(miss_cost, alarm_cost, pay_every_flag=True):
    low, high = 0.0, 1000.0
    for _ in range(200):
        p = (low + high) / 2
        paid = alarm_cost if pay_every_flag else alarm_cost * (1 - p)
        low, high = (p, high) if p * miss_cost < paid else (low, p)
    return p


# %% right: a linear solve
def break_even_precision(miss_cost, alarm_cost, pay_every_flag=True):
    gain = miss_cost + (0 if pay_every_flag else alarm_cost)
    return np.linalg.solve([[gain]], [alarm_cost])[0]


# %% right: from the ratio of the costs
def break_even_precision(miss_cost, alarm_cost, pay_every_flag=True):
    ratio = miss_cost / alarm_cost
    print(f"A miss is worth {ratio} alarms")
    return 1 / ratio if pay_every_flag else 1 / (1 + ratio)


# %% wrong: cases swapped
def break_even_precision(miss_cost, alarm_cost, pay_every_flag=True):
    if not pay_every_flag:
        return alarm_cost / miss_cost
    return alarm_cost / (miss_cost + alarm_cost)


# %% wrong: an alarm always costs 1
def break_even_precision(miss_cost, alarm_cost, pay_every_flag=True):
    if pay_every_flag:
        return 1 / miss_cost
    return 1 / (miss_cost + 1)


# %% wrong: adds 1 and not the alarm cost
def break_even_precision(miss_cost, alarm_cost, pay_every_flag=True):
    if pay_every_flag:
        return alarm_cost / miss_cost
    return alarm_cost / (miss_cost + 1)


# %% wrong: rounded
def break_even_precision(miss_cost, alarm_cost, pay_every_flag=True):
    if pay_every_flag:
        return alarm_cost / miss_cost
    return round(alarm_cost / (miss_cost + alarm_cost), 4)


# %% wrong: a percentage
def break_even_precision(miss_cost, alarm_cost, pay_every_flag=True):
    if pay_every_flag:
        return 100 * alarm_cost / miss_cost
    return 100 * alarm_cost / (miss_cost + alarm_cost)


# %% right: cap1
def break_even_precision(miss_cost, alarm_cost, pay_every_flag=True):
    return (
        min(1, alarm_cost / miss_cost) if pay_every_flag else alarm_cost / (miss_cost + alarm_cost)
    )


# %% wrong: min/max
def break_even_precision(miss_cost, alarm_cost, pay_every_flag=True):
    return (
        min(alarm_cost, miss_cost) / max(alarm_cost, miss_cost)
        if pay_every_flag
        else alarm_cost / (miss_cost + alarm_cost)
    )
