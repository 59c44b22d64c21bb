import numpy as np
import pandas as pd
from scipy import stats


# %% right: groupby
def drift_alarm(y, periods, expected_rate, z=3, min_n=30):
    rows = pd.DataFrame({"y": np.asarray(y), "period": np.asarray(periods)})
    table = rows.groupby("period")["y"].agg(n="size", rate="mean")
    margin = z * np.sqrt(expected_rate * (1 - expected_rate) / table["n"])
    table["low"] = expected_rate - margin
    table["high"] = expected_rate + margin
    outside = (table["rate"] < table["low"]) | (table["rate"] > table["high"])
    table["alarm"] = outside & (table["n"] >= min_n)
    return table


# %% right: plain loops, range cut off
def drift_alarm(y, periods, expected_rate, z=3, min_n=30):
    seen = {}
    for value, period in zip(y, periods, strict=True):
        seen.setdefault(period, []).append(value)
    rows = {}
    for period in sorted(seen):
        n, rate = len(seen[period]), sum(seen[period]) / len(seen[period])
        margin = z * (expected_rate * (1 - expected_rate) / n) ** 0.5
        low, high = max(0, expected_rate - margin), min(1, expected_rate + margin)
        rows[period] = {
            "n": n,
            "rate": rate,
            "low": low,
            "high": high,
            "alarm": n >= min_n and not low <= rate <= high,
        }
    return pd.DataFrame(rows).T


# %% right: bincount and z-scores
def drift_alarm(y, periods, expected_rate, z=3, min_n=30):
    names, codes, n = np.unique(np.asarray(periods), return_inverse=True, return_counts=True)
    rate = np.bincount(codes, weights=np.asarray(y)) / n
    se = np.sqrt(expected_rate * (1 - expected_rate)) / np.sqrt(n)
    distance = (rate - expected_rate) / se
    return pd.DataFrame(
        {
            "n": n,
            "rate": rate,
            "low": expected_rate - z * se,
            "high": expected_rate + z * se,
            "z": distance,
            "alarm": (abs(distance) > z + 1e-9) & (n >= min_n),
        },
        index=names,
    )


# %% right: crosstab and the binomial spread
def drift_alarm(y, periods, expected_rate, z=3, min_n=30):
    counts = pd.crosstab(np.asarray(periods), np.asarray(y).astype(int)).reindex(
        columns=[0, 1], fill_value=0
    )
    n = counts.sum(axis=1)
    margin = z * stats.binom.std(n, expected_rate) / n
    out = pd.DataFrame(
        {
            "n": n,
            "rate": counts[1] / n,
            "low": expected_rate - margin,
            "high": expected_rate + margin,
        }
    )
    return out.assign(alarm=~out["rate"].between(out["low"], out["high"]) & n.ge(min_n))


# %% wrong: spread from the observed rate
def drift_alarm(y, periods, expected_rate, z=3, min_n=30):
    rows = pd.DataFrame({"y": np.asarray(y), "period": np.asarray(periods)})
    table = rows.groupby("period")["y"].agg(n="size", rate="mean")
    margin = z * np.sqrt(table["rate"] * (1 - table["rate"]) / table["n"])
    table["low"] = expected_rate - margin
    table["high"] = expected_rate + margin
    outside = (table["rate"] < table["low"]) | (table["rate"] > table["high"])
    table["alarm"] = outside & (table["n"] >= min_n)
    return table


# %% wrong: only high rates ring
def drift_alarm(y, periods, expected_rate, z=3, min_n=30):
    rows = pd.DataFrame({"y": np.asarray(y), "period": np.asarray(periods)})
    table = rows.groupby("period")["y"].agg(n="size", rate="mean")
    margin = z * np.sqrt(expected_rate * (1 - expected_rate) / table["n"])
    table["low"] = expected_rate - margin
    table["high"] = expected_rate + margin
    outside = table["rate"] > table["high"]
    table["alarm"] = outside & (table["n"] >= min_n)
    return table


# %% wrong: exactly min_n never rings
def drift_alarm(y, periods, expected_rate, z=3, min_n=30):
    rows = pd.DataFrame({"y": np.asarray(y), "period": np.asarray(periods)})
    table = rows.groupby("period")["y"].agg(n="size", rate="mean")
    margin = z * np.sqrt(expected_rate * (1 - expected_rate) / table["n"])
    table["low"] = expected_rate - margin
    table["high"] = expected_rate + margin
    outside = (table["rate"] < table["low"]) | (table["rate"] > table["high"])
    table["alarm"] = outside & (table["n"] > min_n)
    return table


# %% wrong: a rate on the limit rings
def drift_alarm(y, periods, expected_rate, z=3, min_n=30):
    rows = pd.DataFrame({"y": np.asarray(y), "period": np.asarray(periods)})
    table = rows.groupby("period")["y"].agg(n="size", rate="mean")
    margin = z * np.sqrt(expected_rate * (1 - expected_rate) / table["n"])
    table["low"] = expected_rate - margin
    table["high"] = expected_rate + margin
    outside = (table["rate"] <= table["low"]) | (table["rate"] >= table["high"])
    table["alarm"] = outside & (table["n"] >= min_n)
    return table


# %% wrong: small periods are dropped
def drift_alarm(y, periods, expected_rate, z=3, min_n=30):
    rows = pd.DataFrame({"y": np.asarray(y), "period": np.asarray(periods)})
    table = rows.groupby("period")["y"].agg(n="size", rate="mean")
    margin = z * np.sqrt(expected_rate * (1 - expected_rate) / table["n"])
    table["low"] = expected_rate - margin
    table["high"] = expected_rate + margin
    outside = (table["rate"] < table["low"]) | (table["rate"] > table["high"])
    table["alarm"] = outside & (table["n"] >= min_n)
    return table[table["n"] >= min_n]


# %% right: aligned by label
def drift_alarm(y, periods, expected_rate, z=3, min_n=30):
    rows = pd.DataFrame({"y": y, "period": periods})
    table = rows.groupby("period")["y"].agg(n="size", rate="mean")
    margin = z * np.sqrt(expected_rate * (1 - expected_rate) / table["n"])
    table["low"] = expected_rate - margin
    table["high"] = expected_rate + margin
    outside = (table["rate"] < table["low"]) | (table["rate"] > table["high"])
    table["alarm"] = outside & (table["n"] >= min_n)
    return table


# %% wrong: periods as a column
def drift_alarm(y, periods, expected_rate, z=3, min_n=30):
    rows = pd.DataFrame({"y": np.asarray(y), "period": np.asarray(periods)})
    table = rows.groupby("period")["y"].agg(n="size", rate="mean")
    margin = z * np.sqrt(expected_rate * (1 - expected_rate) / table["n"])
    table["low"] = expected_rate - margin
    table["high"] = expected_rate + margin
    outside = (table["rate"] < table["low"]) | (table["rate"] > table["high"])
    table["alarm"] = outside & (table["n"] >= min_n)
    return table.reset_index()


# %% wrong: the period labels are thrown away
def drift_alarm(y, periods, expected_rate, z=3, min_n=30):
    rows = pd.DataFrame({"y": np.asarray(y), "period": np.asarray(periods)})
    table = rows.groupby("period")["y"].agg(n="size", rate="mean")
    margin = z * np.sqrt(expected_rate * (1 - expected_rate) / table["n"])
    table["low"] = expected_rate - margin
    table["high"] = expected_rate + margin
    outside = (table["rate"] < table["low"]) | (table["rate"] > table["high"])
    table["alarm"] = outside & (table["n"] >= min_n)
    return table.reset_index(drop=True)


# %% wrong: round rate
def drift_alarm(y, periods, expected_rate, z=3, min_n=30):
    o = pd.Series(np.asarray(y)).groupby(np.asarray(periods)).agg(n="size", rate="mean")
    p = expected_rate
    m = z * np.sqrt(p * (1 - p) / o.n)
    o["low"] = p - m
    o["high"] = p + m
    o["alarm"] = ((o.rate.round(2) < o.low.round(2)) | (o.rate.round(2) > o.high.round(2))) & (
        o.n >= min_n
    )
    return o


# %% wrong: round rate 3
def drift_alarm(y, periods, expected_rate, z=3, min_n=30):
    o = pd.Series(np.asarray(y)).groupby(np.asarray(periods)).agg(n="size", rate="mean")
    p = expected_rate
    m = z * np.sqrt(p * (1 - p) / o.n)
    o["low"] = p - m
    o["high"] = p + m
    o["alarm"] = ((o.rate.round(3) < o.low.round(3)) | (o.rate.round(3) > o.high.round(3))) & (
        o.n >= min_n
    )
    return o


# %% wrong: rate>0
def drift_alarm(y, periods, expected_rate, z=3, min_n=30):
    o = pd.Series(np.asarray(y)).groupby(np.asarray(periods)).agg(n="size", rate="mean")
    p = expected_rate
    m = z * np.sqrt(p * (1 - p) / o.n)
    o["low"] = p - m
    o["high"] = p + m
    o["alarm"] = ((o.rate < o.low) | (o.rate > o.high)) & (o.n >= min_n) & (o.rate > 0)
    return o


# %% right: periods as text, and 0 or 1 for the alarm
def drift_alarm(y, periods, expected_rate, z=3, min_n=30):
    table = pd.Series(np.asarray(y)).groupby(np.asarray(periods)).agg(n="size", rate="mean")
    margin = z * np.sqrt(expected_rate * (1 - expected_rate) / table["n"])
    table["low"] = expected_rate - margin
    table["high"] = expected_rate + margin
    outside = (table["rate"] < table["low"]) | (table["rate"] > table["high"])
    table["alarm"] = outside & (table["n"] >= min_n)
    return table.astype(float).set_axis(table.index.astype(str))


# %% wrong: the last year of weeks
def drift_alarm(y, periods, expected_rate, z=3, min_n=30):
    table = pd.Series(np.asarray(y)).groupby(np.asarray(periods)).agg(n="size", rate="mean")
    margin = z * np.sqrt(expected_rate * (1 - expected_rate) / table["n"])
    table["low"] = expected_rate - margin
    table["high"] = expected_rate + margin
    outside = (table["rate"] < table["low"]) | (table["rate"] > table["high"])
    table["alarm"] = outside & (table["n"] >= min_n)
    return table.tail(52)
