"""How one threshold serves each slice of the rows, or each period."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit import metrics
from labkit.audit.arrays import (
    Flags,
    Floats,
    called,
    check_costs,
    flags,
    groups_of,
    labels_and_scores,
    ratio,
)
from labkit.audit.rates import rate_columns
from labkit.errors import InputError

PERIODS = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}


def by_slice(
    y: ArrayLike,
    scores: ArrayLike,
    by: ArrayLike,
    threshold: float,
    miss_cost: float = 10,
    alarm_cost: float = 1,
) -> pd.DataFrame:
    """A row for each value of `by`, in order. Missing values are a slice too, the last.

    Columns: `n`, `positives`, `misses`, `false_alarms`, `mean_score`, `flagged` (a share);
    `positive_rate`, `precision` and `recall`, each with a 95% Wilson interval in `..._low` and
    `..._high`; `roc_auc`, `lift`; `cost` and `cost_nobody`, per row; and a `note` that says why a
    value is NaN.
    """
    check_costs(miss_cost, alarm_cost)
    positive, values = labels_and_scores(y, scores)
    group, names = groups_of(by, len(values))
    outcome = 4 * group + 2 * positive + flags(values, threshold)
    counts = np.bincount(outcome, minlength=4 * len(names)).reshape(-1, 4)
    _, alarms, misses, caught = counts.T
    n, positives, flagged = counts.sum(axis=1), misses + caught, alarms + caught
    members = np.split(np.argsort(group, kind="stable"), n.cumsum()[:-1])
    auc, lift = np.array([_ranking(positive[rows], values[rows]) for rows in members]).T
    lacks = {"no positives": positives, "no negatives": n - positives, "nothing flagged": flagged}
    columns = {
        "n": n,
        "positives": positives,
        "misses": misses,
        "false_alarms": alarms,
        "mean_score": np.bincount(group, values) / n,
        "flagged": flagged / n,
        **rate_columns("positive_rate", positives, n),
        **rate_columns("precision", caught, flagged),
        **rate_columns("recall", caught, positives),
        "roc_auc": auc,
        "lift": lift,
        "cost": (miss_cost * misses + alarm_cost * alarms) / n,
        "cost_nobody": miss_cost * positives / n,
        "note": ["; ".join(why for why in lacks if not lacks[why][i]) for i in range(len(n))],
    }
    return pd.DataFrame(columns, index=names)


def by_period(
    y: ArrayLike,
    scores: ArrayLike,
    dates: ArrayLike,
    threshold: float,
    miss_cost: float = 10,
    alarm_cost: float = 1,
    period: str = "month",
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
    return by_slice(y, scores, periods.rename(period), threshold, miss_cost, alarm_cost)


def slice_name(value: object) -> str:
    return "(missing)" if pd.isna(value) is True else str(value)


def _ranking(positive: Flags, values: Floats) -> tuple[float, float]:
    """ROC AUC and lift."""
    hits, others = np.sort(values[positive]), np.sort(values[~positive])
    below = others.searchsorted(hits, "left").sum() + others.searchsorted(hits, "right").sum()
    return float(ratio(below / 2, len(hits) * len(others))), metrics.lift(positive, values)
