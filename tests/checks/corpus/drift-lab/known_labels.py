import numpy as np


# %% right: where
def known_labels(frame, day):
    known = (frame["delivered_at"] < day) | (frame["promised_on"] < day)
    return frame["late"].where(known)


# %% right: a plain loop
def known_labels(frame, day):
    labels = []
    for row in frame.itertuples():
        if row.delivered_at < day or row.promised_on < day:
            labels.append(row.late)
        else:
            labels.append(np.nan)
    return np.array(labels)


# %% right: the earlier of the two dates
def known_labels(frame, day):
    return np.where(frame[["promised_on", "delivered_at"]].min(axis=1) < day, frame["late"], np.nan)


# %% right: nullable integers with a fresh index
def known_labels(frame, day):
    rows = frame.reset_index(drop=True)
    waiting = ~rows["delivered_at"].lt(day) & ~rows["promised_on"].lt(day)
    return rows["late"].astype("Int64").mask(waiting)


# %% wrong: a promise for today is over
def known_labels(frame, day):
    known = (frame["delivered_at"] < day) | (frame["promised_on"] <= day)
    return frame["late"].where(known)


# %% wrong: a delivery at midnight is known
def known_labels(frame, day):
    known = (frame["delivered_at"] <= day) | (frame["promised_on"] < day)
    return frame["late"].where(known)


# %% wrong: delivered orders only
def known_labels(frame, day):
    known = frame["delivered_at"] < day
    return frame["late"].where(known)


# %% wrong: unknown counts as on time
def known_labels(frame, day):
    known = (frame["delivered_at"] < day) | (frame["promised_on"] < day)
    return frame["late"].where(known, 0)


# %% wrong: late worked out from the time of day
def known_labels(frame, day):
    known = (frame["delivered_at"] < day) | (frame["promised_on"] < day)
    return (frame["delivered_at"] > frame["promised_on"]).astype(float).where(known)


# %% wrong: overdue means late even if delivered
def known_labels(frame, day):
    return np.select(
        [frame["promised_on"] < day, frame["delivered_at"] < day], [1, frame["late"]], np.nan
    )


# %% wrong: dayofyear
def known_labels(frame, day):
    k = (frame.delivered_at < day) | (frame.promised_on.dt.dayofyear < day.dayofyear)
    return frame.late.where(k)


# %% right: None
def known_labels(frame, day):
    k = (frame.delivered_at < day) | (frame.promised_on < day)
    return np.where(k, frame.late, None)
