"""Slack: how much time a promise leaves, at the speed at which parcels have lately moved."""

import numpy as np
import pandas as pd

DAY = pd.Timedelta(days=1)
USUAL_ORDERS = 3
"""The usual time counts as this many orders, so that one slow parcel does not decide a mean."""


def slack(orders: pd.DataFrame) -> pd.Series:
    """log(promised days / expected days) for each order, from what was known at its purchase.

    The expected days are the seller's `dispatch_days`, plus the carrier's time between the same two
    states, over the last 21 days.
    """
    bought, delivered = orders["purchased_at"], orders["delivered_at"]
    route = orders["seller_state"] + orders["customer_state"]
    transit = ((delivered - orders["handed_at"]) / DAY).clip(0)
    expected = dispatch_days(orders) + _lately(transit, route, delivered, bought, days=21, usual=10)
    return np.log(orders["promised_days"] / expected).rename("slack")


def dispatch_days(orders: pd.DataFrame) -> np.ndarray:
    """The seller's mean days to hand a parcel to the carrier, in the 90 days before a purchase."""
    bought, handed = orders["purchased_at"], orders["handed_at"]
    took = ((handed - bought) / DAY).clip(0, 30)
    return _lately(took, orders["seller_id"], handed, bought, days=90, usual=3)


def _lately(
    took: pd.Series, key: pd.Series, ended: pd.Series, asked: pd.Series, days: int, usual: float
) -> np.ndarray:
    """The mean of `took` over the trips with the same key that ended in the `days` before."""
    # Each key gets its own stretch of one long time line, so that one search serves them all.
    stretch = pd.factorize(key)[0] * 1e10
    ends, now = (stretch + (t - asked.min()).dt.total_seconds().to_numpy() for t in (ended, asked))
    in_turn = np.argsort(ends)
    first, last = np.searchsorted(ends[in_turn], [now - days * DAY.total_seconds(), now])
    running = np.append(0, took.to_numpy()[in_turn].cumsum())
    return (running[last] - running[first] + USUAL_ORDERS * usual) / (last - first + USUAL_ORDERS)
