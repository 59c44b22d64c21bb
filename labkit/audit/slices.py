"""Where one threshold goes wrong: in each slice, in each period, and row by row."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit.audit.arrays import Flags, called, flags, labels_and_scores, same_order, slice_columns
from labkit.audit.bootstrap import sorted_lift
from labkit.audit.costs import Thresholds
from labkit.audit.rates import Partition, SortedRows
from labkit.errors import InputError

PERIODS = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}


def by_slice(
    y: ArrayLike,
    scores: ArrayLike,
    by: ArrayLike,
    threshold: float,
    miss_cost: ArrayLike = 10,
    alarm_cost: ArrayLike = 1,
    groups: ArrayLike | None = None,
    prevalence: float | None = None,
) -> pd.DataFrame:
    """A row for each value of `by`, in order. Missing values are a slice too, the last.

    If `by` is a DataFrame or a dict, its columns' tables stand one under another.

    Columns: `n`, `positives`, `misses`, `false_alarms`, `mean_score`, `flagged` (a share);
    `positive_rate`, `precision`, `recall`, `false_positive_rate` and `roc_auc`, each with a 95%
    interval in `..._low` and `..._high`; `lift`; `cost`, `cost_nobody` and `cost_everybody`, per
    row; and a `note` that says why a value is NaN.

    The intervals are Wilson's. With `groups`, such as each row's week, they are widened by as much
    as the rows of a group are alike, provided that there are at least 8 groups.
    """
    columns, options = (
        slice_columns(by),
        Thresholds.of(y, scores, miss_cost, alarm_cost, prevalence),
    )
    same_order(y, scores, groups, *columns.values())
    rows = SortedRows.of(options.costs, options.scores, options.flags(threshold)).in_groups(groups)
    tables = {name: slice_table(rows.by(keys)) for name, keys in columns.items()}
    return pd.concat(tables) if len(tables) != 1 else tables.popitem()[1]


def slice_table(slices: Partition) -> pd.DataFrame:
    rows, positives, negatives = slices.rows, slices.positives, slices.negatives
    _, alarms, misses, caught = slices.counts.T
    n, flagged = positives + negatives, alarms + caught
    weight, stakes = slices.weights.sum(axis=1), slices.stakes.T
    members = np.split(slices.order, n.cumsum()[:-1])
    counts = {"no positives": positives, "no negatives": negatives, "nothing flagged": flagged}
    rates = ("positive_rate", "precision", "recall", "false_positive_rate", "roc_auc")
    columns = {
        "n": n,
        "positives": positives,
        "misses": misses,
        "false_alarms": alarms,
        "mean_score": np.bincount(slices.codes, rows.scores * rows.weight) / weight,
        "flagged": slices.weights[:, 1::2].sum(axis=1) / weight,
        **{k: v for name in rates for k, v in slices.rate(name).columns(name).items()},
        "lift": [
            sorted_lift(rows.positive[each], rows.scores[each], odds)
            for each, odds in zip(members, slices.odds, strict=True)
        ],
        "cost": (stakes[1] + stakes[2]) / weight,
        "cost_nobody": (stakes[2] + stakes[3]) / weight,
        "cost_everybody": (stakes[0] + stakes[1]) / weight,
        "note": ["; ".join(why for why in counts if not counts[why][i]) for i in range(len(n))],
    }
    return pd.DataFrame(columns, index=slices.names)


def by_period(
    y: ArrayLike,
    scores: ArrayLike,
    dates: ArrayLike,
    threshold: float,
    miss_cost: ArrayLike = 10,
    alarm_cost: ArrayLike = 1,
    period: str = "month",
    groups: ArrayLike | None = None,
    prevalence: float | None = None,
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
    by = periods.rename(period) if isinstance(dates, pd.Series) else pd.Index(periods, name=period)
    return by_slice(y, scores, by, threshold, miss_cost, alarm_cost, groups, prevalence)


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
    return surest_mistakes(y, scores, flags(labels_and_scores(y, scores)[1], threshold), k)


def surest_mistakes(y: ArrayLike, scores: ArrayLike, flagged: Flags, k: int = 10) -> pd.DataFrame:
    positive, values = labels_and_scores(y, scores)
    wrong = np.flatnonzero(positive != flagged)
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


def twins(y: ArrayLike, scores: ArrayLike) -> np.ndarray:
    """For each row, the position of a row of the other class with the nearest score.

    Rows that are picked by their score share whatever the model uses, whether it is right about
    them or wrong. Only what sets a mistake apart from its twin is something that the model lacks.
    """
    positive, values = labels_and_scores(y, scores)
    if positive.all() or not positive.any():
        raise InputError("Twins need rows of both classes.")
    rng, found = np.random.default_rng(0), np.empty(len(values), int)
    order = np.argsort(values)
    for side in (positive[order], ~positive[order]):
        own, others = values[order[side]], values[order[~side]]
        nearest = others[np.searchsorted((others[1:] + others[:-1]) / 2, own)]
        # Any of the rows that tie, so that one of them does not stand for all.
        ties = np.searchsorted(others, nearest), np.searchsorted(others, nearest, "right")
        found[order[side]] = order[~side][rng.integers(*ties)]
    return found
