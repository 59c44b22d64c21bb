import pandas as pd


# %% right: the next month's start
def rolling_splits(frame, first, last):
    pairs = []
    for start in pd.date_range(first, last, freq="MS"):
        end = start + pd.DateOffset(months=1)
        current = frame[(frame.purchased_at >= start) & (frame.purchased_at < end)]
        pairs.append((frame[frame.known_at <= start], current))
    return pairs


# %% right: a while loop, with year and month
def rolling_splits(frame, first, last):
    pairs, bought = [], frame["purchased_at"].dt
    while first <= last:
        now = (bought.year == first.year) & (bought.month == first.month)
        pairs.append([frame.loc[~(frame["known_at"] > first)].copy(), frame.loc[now].copy()])
        first += pd.offsets.MonthBegin()
    return pairs


# %% right: periods, an extra column, and rows sorted
def rolling_splits(frame, first, last):
    rows = frame.assign(month=frame.purchased_at.dt.to_period("M"))
    rows = rows.sort_values("purchased_at", ignore_index=True)
    return [
        (rows[rows.known_at <= month.start_time], rows[rows.month == month])
        for month in pd.period_range(first, last, freq="M")
    ]


# %% right: query
def rolling_splits(frame, first, last):
    pairs = []
    for start in pd.date_range(first, last, freq="MS"):
        end = start + pd.offsets.MonthBegin(1)
        pairs.append(
            (frame.query("known_at <= @start"), frame.query("@start <= purchased_at < @end"))
        )
    return pairs


# %% right: months as text
def rolling_splits(frame, first, last):
    names = frame["purchased_at"].dt.strftime("%Y-%m")
    return [
        (frame[frame["known_at"].dt.date <= day.date()], frame[names == day.strftime("%Y-%m")])
        for day in pd.date_range(first, last)
        if day.day == 1
    ]


# %% wrong: month ends for month starts
def rolling_splits(frame, first, last):
    month = frame.purchased_at.dt.to_period("M")
    return [
        (frame[frame.known_at <= day], frame[month == day.to_period("M")])
        for day in pd.date_range(first, last, freq="ME")
    ]


# %% wrong: every month has 30 days
def rolling_splits(frame, first, last):
    return [
        (
            frame[frame.known_at <= day],
            frame[frame.purchased_at.between(day, day + pd.Timedelta(days=30), inclusive="left")],
        )
        for day in pd.date_range(first, last, freq="MS")
    ]


# %% wrong: no thirteenth month
def rolling_splits(frame, first, last):
    pairs = []
    for day in pd.date_range(first, last, freq="MS"):
        now = frame.purchased_at.between(day, day.replace(month=day.month + 1), inclusive="left")
        pairs.append((frame[frame.known_at <= day], frame[now]))
    return pairs


# %% wrong: only the months that the frame has
def rolling_splits(frame, first, last):
    return [
        (frame[frame.known_at <= month.start_time], rows)
        for month, rows in frame.groupby(frame.purchased_at.dt.to_period("M"))
        if first <= month.start_time <= last
    ]


# %% wrong: a generator
def rolling_splits(frame, first, last):
    month = frame.purchased_at.dt.to_period("M")
    for day in pd.date_range(first, last, freq="MS"):
        yield frame[frame.known_at <= day], frame[month == day.to_period("M")]


# %% wrong: a generator that stops with an error
def rolling_splits(frame, first, last):
    yield frame[frame.known <= first], frame


# %% wrong: masks for frames
def rolling_splits(frame, first, last):
    month = frame.purchased_at.dt.to_period("M")
    days = pd.date_range(first, last, freq="MS")
    return [(frame.known_at <= day, month == day.to_period("M")) for day in days]


# %% wrong: purchase times replaced by their months
def rolling_splits(frame, first, last):
    rows = frame.assign(purchased_at=frame.purchased_at.dt.to_period("M"))
    return [
        (rows[rows.known_at <= month.start_time], rows[rows.purchased_at == month])
        for month in pd.period_range(first, last, freq="M")
    ]


# %% wrong: rows picked by label
def rolling_splits(frame, first, last):
    month = frame.purchased_at.dt.to_period("M")
    return [
        (frame.loc[frame.index[frame.known_at <= day]], frame[month == day.to_period("M")])
        for day in pd.date_range(first, last, freq="MS")
    ]
