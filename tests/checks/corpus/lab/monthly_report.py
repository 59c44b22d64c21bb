import numpy as np
import pandas as pd


# %% right: a loop over periods
def monthly_report(frame, threshold, miss_cost=10, alarm_cost=1):
    rows = {}
    for month, g in frame.groupby(frame["purchased_at"].dt.to_period("M")):
        flag = g["score"] >= threshold
        rows[month] = {
            "n": len(g),
            "late_rate": g["late"].mean(),
            "mean_score": g["score"].mean(),
            "flagged": flag.mean(),
            "precision": g["late"][flag].mean(),
            "cost": cost_per_order(g["late"], flag, miss_cost, alarm_cost),
            "cost_nobody": miss_cost * g["late"].mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


# %% right: year and month as two index levels
def monthly_report(frame, threshold, miss_cost=10, alarm_cost=1):
    flag, late = frame["score"] >= threshold, frame["late"] == 1
    df = frame.assign(
        flag=flag, hit=flag & late, cost=miss_cost * (late & ~flag) + alarm_cost * (flag & ~late)
    )
    df = df.assign(year=df["purchased_at"].dt.year, month=df["purchased_at"].dt.month)
    out = df.groupby(["year", "month"]).agg(
        n=("late", "size"),
        late_rate=("late", "mean"),
        mean_score=("score", "mean"),
        flagged=("flag", "mean"),
        hit=("hit", "mean"),
        cost=("cost", "mean"),
    )
    out["precision"] = out["hit"] / out["flagged"]
    out["cost_nobody"] = out["late_rate"] * miss_cost
    return out


# %% right: Grouper, with the month as a column
def monthly_report(frame, threshold, miss_cost=10, alarm_cost=1):
    flag, late = frame["score"] >= threshold, frame["late"] == 1
    df = frame.assign(
        flag=flag, hit=flag & late, cost=miss_cost * (late & ~flag) + alarm_cost * (flag & ~late)
    )
    out = df.groupby(pd.Grouper(key="purchased_at", freq="MS")).agg(
        n=("late", "size"),
        late_rate=("late", "mean"),
        mean_score=("score", "mean"),
        flagged=("flag", "mean"),
        hit=("hit", "mean"),
        cost=("cost", "mean"),
    )
    out["precision"] = out["hit"] / out["flagged"]
    out["cost_nobody"] = out["late_rate"] * miss_cost
    return out[out["n"] > 0].reset_index()


# %% right: NumPy months with names as labels
def monthly_report(frame, threshold, miss_cost=10, alarm_cost=1):
    months = frame["purchased_at"].to_numpy().astype("datetime64[M]")
    rows = {}
    for month in np.unique(months):
        y, s = frame[["late", "score"]].to_numpy(float)[months == month].T
        f = s >= threshold
        cost = (miss_cost * y[~f].sum() + alarm_cost * (1 - y[f]).sum()) / len(y)
        precision = y[f].mean() if f.any() else np.nan
        rows[pd.Timestamp(month).strftime("%b %Y")] = [
            len(y),
            y.mean(),
            s.mean(),
            f.mean(),
            precision,
            cost,
            miss_cost * y.mean(),
        ]
    names = ["n", "late_rate", "mean_score", "flagged", "precision", "cost", "cost_nobody"]
    return pd.DataFrame(rows, index=names).T


# %% wrong: month without year
def monthly_report(frame, threshold, miss_cost=10, alarm_cost=1):
    rows = {}
    for month, g in frame.groupby(frame["purchased_at"].dt.month):
        flag = g["score"] >= threshold
        rows[month] = {
            "n": len(g),
            "late_rate": g["late"].mean(),
            "mean_score": g["score"].mean(),
            "flagged": flag.mean(),
            "precision": g["late"][flag].mean(),
            "cost": cost_per_order(g["late"], flag, miss_cost, alarm_cost),
            "cost_nobody": miss_cost * g["late"].mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


# %% wrong: months in alphabetical order
def monthly_report(frame, threshold, miss_cost=10, alarm_cost=1):
    rows = {}
    for month, g in frame.groupby(frame["purchased_at"].dt.strftime("%b %Y")):
        flag = g["score"] >= threshold
        rows[month] = {
            "n": len(g),
            "late_rate": g["late"].mean(),
            "mean_score": g["score"].mean(),
            "flagged": flag.mean(),
            "precision": g["late"][flag].mean(),
            "cost": cost_per_order(g["late"], flag, miss_cost, alarm_cost),
            "cost_nobody": miss_cost * g["late"].mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


# %% wrong: flagging nobody always priced at 10
def monthly_report(frame, threshold, miss_cost=10, alarm_cost=1):
    rows = {}
    for month, g in frame.groupby(frame["purchased_at"].dt.to_period("M")):
        flag = g["score"] >= threshold
        rows[month] = {
            "n": len(g),
            "late_rate": g["late"].mean(),
            "mean_score": g["score"].mean(),
            "flagged": flag.mean(),
            "precision": g["late"][flag].mean(),
            "cost": cost_per_order(g["late"], flag, miss_cost, alarm_cost),
            "cost_nobody": 10 * g["late"].mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


# %% right: keeps months with no orders
def monthly_report(frame, threshold, miss_cost=10, alarm_cost=1):
    flag, late = frame["score"] >= threshold, frame["late"] == 1
    df = frame.assign(
        flag=flag, hit=flag & late, cost=miss_cost * (late & ~flag) + alarm_cost * (flag & ~late)
    )
    out = df.groupby(pd.Grouper(key="purchased_at", freq="MS")).agg(
        n=("late", "size"),
        late_rate=("late", "mean"),
        mean_score=("score", "mean"),
        flagged=("flag", "mean"),
        hit=("hit", "mean"),
        cost=("cost", "mean"),
    )
    out["precision"] = out["hit"] / out["flagged"]
    out["cost_nobody"] = out["late_rate"] * miss_cost
    return out


# %% wrong: cost of nobody is a total
def monthly_report(frame, threshold, miss_cost=10, alarm_cost=1):
    rows = {}
    for month, g in frame.groupby(frame["purchased_at"].dt.to_period("M")):
        flag = g["score"] >= threshold
        rows[month] = {
            "n": len(g),
            "late_rate": g["late"].mean(),
            "mean_score": g["score"].mean(),
            "flagged": flag.mean(),
            "precision": g["late"][flag].mean(),
            "cost": cost_per_order(g["late"], flag, miss_cost, alarm_cost),
            "cost_nobody": miss_cost * g["late"].sum(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


# %% wrong: the last twelve months
def monthly_report(frame, threshold, miss_cost=10, alarm_cost=1):
    rows = {}
    for month, part in frame.groupby(frame["purchased_at"].dt.to_period("M")):
        late, flagged = part["late"], part["score"] >= threshold
        rows[month] = {
            "n": len(part),
            "late_rate": late.mean(),
            "mean_score": part["score"].mean(),
            "flagged": flagged.mean(),
            "precision": late[flagged].mean(),
            "cost": np.where(flagged, alarm_cost * (1 - late), miss_cost * late).mean(),
            "cost_nobody": miss_cost * late.mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index").tail(12)


# %% right: nullable columns and a fresh index
def monthly_report(frame, threshold, miss_cost=10, alarm_cost=1):
    rows = {}
    for month, part in frame.groupby(frame["purchased_at"].dt.to_period("M")):
        late, flagged = part["late"], part["score"] >= threshold
        rows[month] = {
            "n": len(part),
            "late_rate": late.mean(),
            "mean_score": part["score"].mean(),
            "flagged": flagged.mean(),
            "precision": late[flagged].mean(),
            "cost": np.where(flagged, alarm_cost * (1 - late), miss_cost * late).mean(),
            "cost_nobody": miss_cost * late.mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index").convert_dtypes().reset_index()
