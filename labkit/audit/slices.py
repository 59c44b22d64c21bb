"""How one threshold serves each slice of the rows, or each period."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit import metrics
from labkit.audit.arrays import called, check_costs
from labkit.audit.partition import Outcomes, Partition
from labkit.errors import InputError

PERIODS = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}


def by_slice(
    y: ArrayLike,
    scores: ArrayLike,
    by: ArrayLike,
    threshold: float,
    miss_cost: float = 10,
    alarm_cost: float = 1,
    groups: ArrayLike | None = None,
) -> pd.DataFrame:
    """A row for each value of `by`, in order. Missing values are a slice too, the last.

    Columns: `n`, `positives`, `misses`, `false_alarms`, `mean_score`, `flagged` (a share);
    `positive_rate`, `precision`, `recall`, `false_positive_rate` and `roc_auc`, each with a 95%
    interval in `..._low` and `..._high`; `lift`; `cost`, `cost_nobody` and `cost_everybody`, per
    row; and a `note` that says why a value is NaN.

    The intervals are Wilson's. With `groups`, such as each row's week, they are widened by as much
    as the rows of a group are alike, provided that there are at least 8 groups.
    """
    check_costs(miss_cost, alarm_cost)
    return slice_table(Outcomes.of(y, scores, threshold, groups).by(by), miss_cost, alarm_cost)


def slice_table(slices: Partition, miss_cost: float, alarm_cost: float) -> pd.DataFrame:
    rows, positives, negatives = slices.rows, slices.positives, slices.negatives
    _, alarms, misses, caught = slices.counts.T
    n, flagged = positives + negatives, alarms + caught
    members = np.split(slices.order, n.cumsum()[:-1])
    lacks = {"no positives": positives, "no negatives": negatives, "nothing flagged": flagged}
    rates = ("positive_rate", "precision", "recall", "false_positive_rate", "roc_auc")
    columns = {
        "n": n,
        "positives": positives,
        "misses": misses,
        "false_alarms": alarms,
        "mean_score": np.bincount(slices.codes, rows.scores) / n,
        "flagged": flagged / n,
        **{k: v for name in rates for k, v in slices.rate(name).columns(name).items()},
        "lift": [metrics.lift(rows.positive[each], rows.scores[each]) for each in members],
        "cost": (miss_cost * misses + alarm_cost * alarms) / n,
        "cost_nobody": miss_cost * positives / n,
        "cost_everybody": alarm_cost * negatives / n,
        "note": ["; ".join(why for why in lacks if not lacks[why][i]) for i in range(len(n))],
    }
    # Programs may read the columns by position, so the newer ones come last.
    table = pd.DataFrame(columns, index=slices.names)
    last = table.filter(regex="^(false_positive_rate|roc_auc_|cost_everybody)").columns
    return table[[*table.columns.drop(last), *last]]


def by_period(
    y: ArrayLike,
    scores: ArrayLike,
    dates: ArrayLike,
    threshold: float,
    miss_cost: float = 10,
    alarm_cost: float = 1,
    period: str = "month",
    groups: ArrayLike | None = None,
) -> pd.DataFrame:
    """The table of `by_slice` for each "day", "week", "month", "quarter" or "year" with rows."""
    if period not in PERIODS:
        raise InputError(f"period must be one of {', '.join(PERIODS)}, not {period!r}.")
    moments = pd.Series(dates)
    if pd.api.types.infer_dtype(moments) not in ("datetime64", "datetime", "date"):
        raise InputError(
            f"{called(dates, 'dates')} must hold dates, not text or numbers. "
            "Convert it with pd.to_datetime, naming its format."
        )
    periods = pd.to_datetime(moments).dt.tz_localize(None).dt.to_period(PERIODS[period])
    return by_slice(y, scores, periods.rename(period), threshold, miss_cost, alarm_cost, groups)


def slice_name(value: object) -> str:
    return "(missing)" if pd.isna(value) is True else str(value)
