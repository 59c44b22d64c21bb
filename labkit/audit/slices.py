"""Where one threshold goes wrong: in each slice, in each period, and row by row."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit import metrics
from labkit.audit.arrays import called, check_costs, flags, labels_and_scores
from labkit.audit.rates import Partition, SortedRows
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
    return slice_table(SortedRows.of(y, scores, threshold, groups).by(by), miss_cost, alarm_cost)


def slice_table(slices: Partition, miss_cost: float, alarm_cost: float) -> pd.DataFrame:
    rows, positives, negatives = slices.rows, slices.positives, slices.negatives
    _, alarms, misses, caught = slices.counts.T
    n, flagged = positives + negatives, alarms + caught
    members = np.split(slices.order, n.cumsum()[:-1])
    counts = {"no positives": positives, "no negatives": negatives, "nothing flagged": flagged}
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
        "note": ["; ".join(why for why in counts if not counts[why][i]) for i in range(len(n))],
    }
    return pd.DataFrame(columns, index=slices.names)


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


def confident_mistakes(
    y: ArrayLike, scores: ArrayLike, threshold: float, k: int = 10
) -> pd.DataFrame:
    """The `k` lowest-scored misses, then the `k` highest-scored false alarms.

    Columns: `mistake`, `score`, and `position` for `frame.iloc`. The index is that of `y`, if any.
    """
    if k < 0:
        raise InputError(f"k must be 0 or more, not {k}.")
    positive, values = labels_and_scores(y, scores)
    wrong = np.flatnonzero(positive != flags(values, threshold))
    misses, alarms = wrong[positive[wrong]], wrong[~positive[wrong]]
    rows = np.append(
        misses[np.argsort(values[misses], kind="stable")[:k]],
        alarms[np.argsort(-values[alarms], kind="stable")[:k]],
    )
    columns = {
        "mistake": np.where(positive[rows], "miss", "false alarm"),
        "score": values[rows],
        "position": rows,
    }
    return pd.DataFrame(columns, index=y.index[rows] if isinstance(y, pd.Series) else rows)
