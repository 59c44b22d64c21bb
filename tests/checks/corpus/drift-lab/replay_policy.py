import numpy as np
import pandas as pd


# %% right: a loop over the calendar
def replay_policy(frame, policy, start, end):
    pieces = []
    for day in pd.date_range(start, end):
        past = frame[frame["promised_on"] < day]
        today = frame[frame["purchased_at"].dt.normalize() == day]
        if len(today) == 0:
            continue
        flags = policy(day, past, today.drop(columns="late"))
        pieces.append(today.assign(flagged=flags))
    return pd.concat(pieces) if pieces else pd.DataFrame()


# %% right: one array of flags, called on quiet days too
def replay_policy(frame, policy, start, end):
    flags, day = np.zeros(len(frame), dtype=bool), start
    bought = frame["purchased_at"]
    while day <= end:
        now = ((bought >= day) & (bought < day + pd.Timedelta(days=1))).to_numpy()
        flags[now] = policy(day, frame[frame["promised_on"] < day], frame[now].drop(columns="late"))
        day += pd.Timedelta(days=1)
    return frame.assign(flagged=flags)[(bought >= start) & (bought < day)]


# %% right: groupby and a merge on order_id, with an extra column
def replay_policy(frame, policy, start, end):
    rows = frame.assign(day=frame["purchased_at"].dt.floor("D"))
    rows = rows[rows["day"].between(start, end)]
    decided = []
    for day, part in rows.groupby("day"):
        flags = policy(day, frame.query("promised_on < @day"), part.drop(columns=["late", "day"]))
        decided += zip(part["order_id"], flags, strict=True)
    return rows.merge(pd.DataFrame(decided, columns=["order_id", "flagged"]), on="order_id")


# %% right: sorted by promise, records, latest first
def replay_policy(frame, policy, start, end):
    rows = frame.sort_values("promised_on").reset_index(drop=True)
    records = []
    for day in pd.date_range(start, end):
        today = rows[rows["purchased_at"].dt.date == day.date()].copy()
        late = today.pop("late")
        flags = policy(day, rows.iloc[: rows["promised_on"].searchsorted(day)], today)
        records += today.assign(late=late, flagged=flags).to_dict("records")
    return pd.DataFrame(records[::-1], columns=[*frame.columns, "flagged"])


# %% wrong: past by day of purchase
def replay_policy(frame, policy, start, end):
    pieces = []
    for day in pd.date_range(start, end):
        past = frame[frame["purchased_at"] < day]
        today = frame[frame["purchased_at"].dt.normalize() == day]
        if len(today) == 0:
            continue
        flags = policy(day, past, today.drop(columns="late"))
        pieces.append(today.assign(flagged=flags))
    return pd.concat(pieces)


# %% wrong: promises for today are in the past
def replay_policy(frame, policy, start, end):
    pieces = []
    for day in pd.date_range(start, end):
        past = frame[frame["promised_on"] <= day]
        today = frame[frame["purchased_at"].dt.normalize() == day]
        if len(today) == 0:
            continue
        flags = policy(day, past, today.drop(columns="late"))
        pieces.append(today.assign(flagged=flags))
    return pd.concat(pieces)


# %% wrong: the policy sees late
def replay_policy(frame, policy, start, end):
    pieces = []
    for day in pd.date_range(start, end):
        past = frame[frame["promised_on"] < day]
        today = frame[frame["purchased_at"].dt.normalize() == day]
        if len(today) == 0:
            continue
        flags = policy(day, past, today)
        pieces.append(today.assign(flagged=flags))
    return pd.concat(pieces)


# %% wrong: days with no past are skipped
def replay_policy(frame, policy, start, end):
    pieces = []
    for day in pd.date_range(start, end):
        past = frame[frame["promised_on"] < day]
        today = frame[frame["purchased_at"].dt.normalize() == day]
        if len(today) == 0 or len(past) == 0:
            continue
        flags = policy(day, past, today.drop(columns="late"))
        pieces.append(today.assign(flagged=flags))
    return pd.concat(pieces)


# %% wrong: the last day is left out
def replay_policy(frame, policy, start, end):
    pieces = []
    for day in pd.date_range(start, end, inclusive="left"):
        past = frame[frame["promised_on"] < day]
        today = frame[frame["purchased_at"].dt.normalize() == day]
        if len(today) == 0:
            continue
        flags = policy(day, past, today.drop(columns="late"))
        pieces.append(today.assign(flagged=flags))
    return pd.concat(pieces)


# %% wrong: day of the month
def replay_policy(frame, policy, start, end):
    pieces = []
    for day in pd.date_range(start, end):
        past = frame[frame["promised_on"] < day]
        today = frame[frame["purchased_at"].dt.day == day.day]
        if len(today) == 0:
            continue
        flags = policy(day, past, today.drop(columns="late"))
        pieces.append(today.assign(flagged=flags))
    return pd.concat(pieces)


# %% wrong: day as a date
def replay_policy(frame, policy, start, end):
    pieces = []
    for day in pd.date_range(start, end):
        past = frame[frame["promised_on"] < day]
        today = frame[frame["purchased_at"].dt.normalize() == day]
        if len(today) == 0:
            continue
        flags = policy(day.date(), past, today.drop(columns="late"))
        pieces.append(today.assign(flagged=flags))
    return pd.concat(pieces)


# %% wrong: past has only score and late
def replay_policy(frame, policy, start, end):
    pieces = []
    for day in pd.date_range(start, end):
        past = frame[frame["promised_on"] < day]
        today = frame[frame["purchased_at"].dt.normalize() == day]
        if len(today) == 0:
            continue
        flags = policy(day, past[["order_id", "score", "late"]], today.drop(columns="late"))
        pieces.append(today.assign(flagged=flags))
    return pd.concat(pieces)


# %% wrong: past is the last 30 days
def replay_policy(frame, policy, start, end):
    pieces = []
    for day in pd.date_range(start, end):
        past = frame[
            (frame["promised_on"] < day) & (frame["promised_on"] >= day - pd.Timedelta(days=30))
        ]
        today = frame[frame["purchased_at"].dt.normalize() == day]
        if len(today) == 0:
            continue
        flags = policy(day, past, today.drop(columns="late"))
        pieces.append(today.assign(flagged=flags))
    return pd.concat(pieces)


# %% wrong: whitelist
def replay_policy(frame, policy, start, end):
    o = []
    b = frame.purchased_at.dt.normalize()
    for day in pd.date_range(start, end):
        t = frame[b == day]
        if t.empty:
            continue
        past = frame[frame.promised_on < day]
        o.append(
            t.assign(
                flagged=policy(day, past, t[["order_id", "purchased_at", "promised_on", "score"]])
            )
        )
    return pd.concat(o) if o else frame.iloc[:0].assign(flagged=False)


# %% wrong: 2359
def replay_policy(frame, policy, start, end):
    o = []
    b = frame.purchased_at.dt.normalize()
    for day in pd.date_range(start, end):
        t = frame[frame.purchased_at.between(day, day + pd.Timedelta(hours=23, minutes=59))]
        if t.empty:
            continue
        past = frame[frame.promised_on < day]
        o.append(t.assign(flagged=policy(day, past, t.drop(columns="late"))))
    return pd.concat(o) if o else frame.iloc[:0].assign(flagged=False)


# %% wrong: dropna
def replay_policy(frame, policy, start, end):
    o = []
    b = frame.purchased_at.dt.normalize()
    for day in pd.date_range(start, end):
        t = frame[b == day]
        if t.empty:
            continue
        past = frame[frame.promised_on < day]
        o.append(t.assign(flagged=policy(day, past, t.drop(columns="late"))))
    return pd.concat(o).dropna() if o else frame.iloc[:0].assign(flagged=False)


# %% wrong: nothing to join when no day has orders
def replay_policy(frame, policy, start, end):
    pieces = []
    for day in pd.date_range(start, end):
        past = frame[frame["promised_on"] < day]
        today = frame[frame["purchased_at"].dt.normalize() == day]
        if len(today) == 0:
            continue
        flags = policy(day, past, today.drop(columns="late"))
        pieces.append(today.assign(flagged=flags))
    return pd.concat(pieces)


# %% wrong: the latest thousand of the past
def replay_policy(frame, policy, start, end):
    purchase_day = frame["purchased_at"].dt.normalize()
    decided = []
    for day in pd.date_range(start, end):
        past = frame[frame["promised_on"] < day].tail(1000)
        today = frame[purchase_day == day]
        flagged = policy(day, past, today.drop(columns="late"))
        decided.append(today.assign(flagged=flagged))
    return pd.concat(decided)


# %% wrong: one month at most
def replay_policy(frame, policy, start, end):
    purchase_day = frame["purchased_at"].dt.normalize()
    decided = []
    for day in pd.date_range(start, end)[:31]:
        past = frame[frame["promised_on"] < day]
        today = frame[purchase_day == day]
        flagged = policy(day, past, today.drop(columns="late"))
        decided.append(today.assign(flagged=flagged))
    return pd.concat(decided)
