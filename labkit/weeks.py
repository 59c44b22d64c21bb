"""An interval for a mean per order, when the orders of one week are not independent."""

import numpy as np
import pandas as pd

RESAMPLES = 2000


def week_of(orders: pd.DataFrame) -> pd.Series:
    """The Monday of the week in which each order was bought."""
    return orders["purchased_at"].dt.to_period("W").dt.start_time.rename("week")


def interval(weekly: pd.DataFrame, sizes: pd.Series, block: int = 1) -> pd.DataFrame:
    """For each column of `weekly`, its mean per order: `estimate`, and a 95% `low` and `high`.

    `weekly` has a row of means for each week, and `sizes` has each week's number of orders.
    Each draw takes `block` neighbouring weeks, and after the last week comes the first.
    """
    n, orders = len(weekly), sizes[weekly.index].to_numpy()
    starts = np.random.default_rng(0).multinomial(n // block, np.full(n, 1 / n), RESAMPLES)
    times_drawn = sum(np.roll(starts, step, axis=1) for step in range(block))
    weights = np.vstack([orders, times_drawn * orders])
    means = weights @ weekly.to_numpy(float) / weights.sum(axis=1, keepdims=True)
    low, high = np.quantile(means[1:], [0.025, 0.975], axis=0)
    return pd.DataFrame({"estimate": means[0], "low": low, "high": high}, index=weekly.columns)


def by_blocks(saved: pd.Series, orders: pd.DataFrame) -> pd.DataFrame:
    """The `interval` of what each of the `orders` saved, from blocks of two to four weeks."""
    by_week = saved.groupby(week_of(orders))
    weekly, sizes = by_week.mean().to_frame(), by_week.size()
    rows = {block: interval(weekly, sizes, block).iloc[0] for block in (2, 3, 4)}
    return pd.DataFrame(rows).T.rename_axis("weeks in a block")
