import bisect
from collections import defaultdict

import numpy as np
import pandas as pd


# %% right: a mask for each position
def past_rate(frame, by, prior=0.05, weight=20):
    key, late = frame[by].to_numpy(), frame["late"].to_numpy()
    known, bought = frame["known_at"].to_numpy(), frame["purchased_at"].to_numpy()
    rates = np.zeros(len(frame))
    for i in range(len(frame)):
        mask = (key == key[i]) & (known < bought[i])
        rates[i] = (late[mask].sum() + weight * prior) / (mask.sum() + weight)
    return rates


# %% right: apply, with a filter of the frame for each row
def past_rate(frame, by, prior=0.05, weight=20):
    def rate(row):
        seen = frame[(frame[by] == row[by]) & (frame.known_at < row.purchased_at)]
        return (seen.late.sum() + weight * prior) / (len(seen) + weight)

    return frame.apply(rate, axis=1)


# %% right: two plain loops, into a list
def past_rate(frame, by, prior=0.05, weight=20):
    rows, rates = frame.to_dict("records"), []
    for row in rows:
        seen = [r["late"] for r in rows if r[by] == row[by] and r["known_at"] < row["purchased_at"]]
        rates.append((sum(seen) + weight * prior) / (len(seen) + weight))
    return rates


# %% right: searchsorted and a running sum
def past_rate(frame, by, prior=0.05, weight=20):
    rows = frame.reset_index(drop=True)
    rates = pd.Series(np.nan, index=rows.index)
    for _, group in rows.groupby(by):
        settled = group.sort_values("known_at")
        n = settled["known_at"].searchsorted(group["purchased_at"], side="left")
        late = np.r_[0, settled["late"].cumsum()][n]
        rates[group.index] = (late + weight * prior) / (n + weight)
    return rates.set_axis(frame.index)


# %% right: merge_asof
def past_rate(frame, by, prior=0.05, weight=20):
    rows = frame.assign(place=np.arange(len(frame)))
    seen = rows.sort_values("known_at").reset_index(drop=True)
    seen["n"], seen["k"] = seen.groupby(by).cumcount() + 1, seen.groupby(by)["late"].cumsum()
    joined = pd.merge_asof(
        rows[[by, "purchased_at", "place"]].sort_values("purchased_at"),
        seen[[by, "known_at", "n", "k"]],
        left_on="purchased_at",
        right_on="known_at",
        by=by,
        allow_exact_matches=False,
    ).sort_values("place")
    return ((joined.k.fillna(0) + weight * prior) / (joined.n.fillna(0) + weight)).to_numpy()


# %% right: a merge with itself
def past_rate(frame, by, prior=0.05, weight=20):
    rows = frame.reset_index(drop=True).reset_index(names="place")
    pairs = rows[["place", by, "purchased_at"]].merge(rows[[by, "known_at", "late"]], on=by)
    seen = pairs[pairs.known_at < pairs.purchased_at].groupby("place").late.agg(["sum", "size"])
    seen = seen.reindex(rows.place, fill_value=0)
    return (seen["sum"] + weight * prior) / (seen["size"] + weight)


# %% right: a table of all pairs
def past_rate(frame, by, prior=0.05, weight=20):
    key = pd.factorize(frame[by])[0]
    counts = (key[:, None] == key) & (frame.known_at.values < frame.purchased_at.values[:, None])
    return (counts @ frame.late.values + prior * weight) / (counts.sum(axis=1) + weight)


# %% right: bisect in sorted lists
def past_rate(frame, by, prior=0.05, weight=20):
    every, late = defaultdict(list), defaultdict(list)
    for key, known, outcome in zip(frame[by], frame["known_at"], frame["late"]):
        bisect.insort(every[key], known)
        if outcome:
            bisect.insort(late[key], known)
    return np.array(
        [
            (bisect.bisect_left(late[key], at) + weight * prior)
            / (bisect.bisect_left(every[key], at) + weight)
            for key, at in zip(frame[by], frame["purchased_at"])
        ]
    )


# %% wrong: shift and cumsum
def past_rate(frame, by, prior=0.05, weight=20):
    groups = frame.groupby(by)["late"]
    return (groups.cumsum() - frame["late"] + weight * prior) / (groups.cumcount() + weight)


# %% wrong: smoothed, but over all orders
def past_rate(frame, by, prior=0.05, weight=20):
    groups = frame.groupby(by)["late"]
    return (groups.transform("sum") + weight * prior) / (groups.transform("size") + weight)


# %% wrong: searchsorted in times that are not sorted
def past_rate(frame, by, prior=0.05, weight=20):
    rates = np.zeros(len(frame))
    for rows in frame.groupby(by).indices.values():
        group = frame.iloc[rows]
        n = np.searchsorted(group.known_at.values, group.purchased_at.values)
        rates[rows] = (np.r_[0, group.late.cumsum()][n] + weight * prior) / (n + weight)
    return rates


# %% wrong: writes by label, where labels repeat
def past_rate(frame, by, prior=0.05, weight=20):
    rates = pd.Series(0.0, index=frame.index)
    for label, row in frame.iterrows():
        seen = frame[(frame[by] == row[by]) & (frame.known_at < row.purchased_at)]
        rates.loc[label] = (seen.late.sum() + weight * prior) / (len(seen) + weight)
    return rates


# %% wrong: sorts the rows and does not put them back
def past_rate(frame, by, prior=0.05, weight=20):
    rows = frame.sort_values("purchased_at")
    key, known, late = rows[by].to_numpy(), rows.known_at.values, rows.late.values
    masks = [(key == k) & (known < at) for k, at in zip(key, rows.purchased_at.values)]
    return [(late[mask].sum() + weight * prior) / (mask.sum() + weight) for mask in masks]


# %% wrong: a prior of 0 is taken for no prior
def past_rate(frame, by, prior=0.05, weight=20):
    key = pd.factorize(frame[by])[0]
    counts = (key[:, None] == key) & (frame.known_at.values < frame.purchased_at.values[:, None])
    return (counts @ frame.late.values + (prior or 0.05) * weight) / (counts.sum(axis=1) + weight)


# %% wrong: only the last year
def past_rate(frame, by, prior=0.05, weight=20):
    key = pd.factorize(frame[by])[0]
    age = (frame.purchased_at.values[:, None] - frame.known_at.values) / np.timedelta64(1, "D")
    counts = (key[:, None] == key) & (age > 0) & (age < 365)
    return (counts @ frame.late.values + prior * weight) / (counts.sum(axis=1) + weight)


# %% wrong: outcomes of one day count once
def past_rate(frame, by, prior=0.05, weight=20):
    rates = []
    for key, at in zip(frame[by], frame["purchased_at"]):
        seen = frame[(frame[by] == key) & (frame.known_at < at)].drop_duplicates("known_at")
        rates.append((seen.late.sum() + weight * prior) / (len(seen) + weight))
    return rates
