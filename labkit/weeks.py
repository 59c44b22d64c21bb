"""An interval for a mean per order, when the orders of one week are not independent."""

import numpy as np
import pandas as pd

RESAMPLES = 2000


def week_of(orders: pd.DataFrame) -> pd.Series:
    """The Monday of the week in which each order was bought."""
    return orders["purchased_at"].dt.to_period("W").dt.start_time.rename("week")


def interval(weekly: pd.DataFrame, sizes: pd.Series) -> pd.DataFrame:
    """For each column of `weekly`, its mean per order: `estimate`, and a 95% `low` and `high`.

    `weekly` has a row of means for each week, and `sizes` has each week's number of orders.
    """
    n, orders = len(weekly), sizes[weekly.index].to_numpy()
    times_drawn = np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), RESAMPLES)
    weights = np.vstack([orders, times_drawn * orders])
    means = weights @ weekly.to_numpy(float) / weights.sum(axis=1, keepdims=True)
    low, high = np.quantile(means[1:], [0.025, 0.975], axis=0)
    return pd.DataFrame({"estimate": means[0], "low": low, "high": high}, index=weekly.columns)
