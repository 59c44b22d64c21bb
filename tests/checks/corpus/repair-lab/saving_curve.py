import numpy as np
import pandas as pd


# %% right: calls flag_by_cost, and adds the saving last
def saving_curve(y, chances, sizes, ratios):
    rows = {}
    for ratio in ratios:
        flagged = flag_by_cost(chances, ratio * sizes)
        misses = (ratio * sizes)[(y == 1) & ~flagged].sum()
        alarms = ((y == 0) & flagged).sum()
        rows[ratio] = (misses + alarms) / len(y), ratio * sizes[y == 1].sum() / len(y)
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["cost", "cost_nobody"])
    return table.assign(saving=table.cost_nobody - table.cost)


# %% right: all ratios at once
def saving_curve(y, chances, sizes, ratios):
    y, p, miss = np.asarray(y), np.asarray(chances), np.outer(ratios, sizes)
    cost, nobody = np.where(p * miss >= 1 - p, 1 - y, miss * y).mean(1), (miss * y).mean(1)
    return pd.DataFrame({"saving": nobody - cost, "cost": cost, "cost_nobody": nobody}, ratios)


# %% right: plain loops, and an extra column
def saving_curve(y, chances, sizes, ratios):
    rows = []
    for ratio in ratios:
        cost = nobody = flags = 0
        for late, p, size in zip(y, chances, sizes):
            flagged = p >= 1 / (1 + ratio * size)
            flags += flagged
            if late:
                nobody += ratio * size
                cost += 0 if flagged else ratio * size
            elif flagged:
                cost += 1
        rows.append([ratio, flags, cost / len(y), nobody / len(y), (nobody - cost) / len(y)])
    columns = ["ratio", "flags", "cost", "cost_nobody", "saving"]
    return pd.DataFrame(rows, columns=columns).set_index("ratio")


# %% right: fills an empty table
def saving_curve(y, chances, sizes, ratios):
    table = pd.DataFrame(index=ratios, columns=["cost", "cost_nobody", "saving"])
    for ratio in ratios:
        nobody = np.mean(y * sizes) * ratio
        saving = np.mean(flag_by_cost(chances, sizes * ratio) * (y * sizes * ratio - (1 - y)))
        table.loc[ratio] = [nobody - saving, nobody, saving]
    return table


# %% wrong: the mean size of late orders, when there are none
def saving_curve(y, chances, sizes, ratios):
    y, p, sizes = np.asarray(y), np.asarray(chances), np.asarray(sizes)
    miss = np.outer(ratios, sizes)
    cost = np.where(p * miss >= 1 - p, 1 - y, miss * y).mean(1)
    nobody = ratios * sizes[y == 1].mean() * y.mean()
    return pd.DataFrame({"saving": nobody - cost, "cost": cost, "cost_nobody": nobody}, ratios)


# %% wrong: sizes scaled again
def saving_curve(y, chances, sizes, ratios):
    y, p, miss = np.asarray(y), np.asarray(chances), np.outer(ratios, sizes / sizes.mean())
    cost, nobody = np.where(p * miss >= 1 - p, 1 - y, miss * y).mean(1), (miss * y).mean(1)
    return pd.DataFrame({"saving": nobody - cost, "cost": cost, "cost_nobody": nobody}, ratios)


# %% wrong: ratios cut to whole numbers
def saving_curve(y, chances, sizes, ratios):
    y, p, miss = np.asarray(y), np.asarray(chances), np.outer(ratios.astype(int), sizes)
    cost, nobody = np.where(p * miss >= 1 - p, 1 - y, miss * y).mean(1), (miss * y).mean(1)
    return pd.DataFrame({"saving": nobody - cost, "cost": cost, "cost_nobody": nobody}, ratios)


# %% wrong: only the saving
def saving_curve(y, chances, sizes, ratios):
    gains = [flag_by_cost(chances, sizes * r) * (y * sizes * r - (1 - y)) for r in ratios]
    return pd.DataFrame({"saving": np.mean(gains, axis=1)}, index=ratios)


# %% wrong: the ratios in a column
def saving_curve(y, chances, sizes, ratios):
    y, p, miss = np.asarray(y), np.asarray(chances), np.outer(ratios, sizes)
    cost, nobody = np.where(p * miss >= 1 - p, 1 - y, miss * y).mean(1), (miss * y).mean(1)
    return pd.DataFrame(dict(ratio=ratios, saving=nobody - cost, cost=cost, cost_nobody=nobody))
