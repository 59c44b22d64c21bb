"""The paired bootstrap: two sets of scores, measured on the same resamples."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit import metrics
from labkit.audit.arrays import Floats, groups_of, labels_and_scores
from labkit.audit.draws import draw_counts
from labkit.audit.ranking import METRICS, Ranking
from labkit.errors import InputError

Metric = str | Callable[[np.ndarray, np.ndarray], float]
_MANY_ROWS, _BLOCKS, _LEVELS = 50_000, 2_000, 1_000


def compare(
    y: ArrayLike,
    scores_a: ArrayLike,
    scores_b: ArrayLike | None,
    metric: Metric = "lift",
    n_resamples: int = 1000,
    seed: int = 0,
    groups: ArrayLike | None = None,
) -> pd.DataFrame:
    """Rows `a`, `b` and `gain` (a - b), each with its `estimate` and 95% interval `low`, `high`.

    `metric` is "lift", "average_precision", "roc_auc" or a function of `(y, scores)`. With
    `groups`, such as each row's week, whole groups are resampled in place of rows. With
    `scores_b=None` there is only row `a`. Resamples on which the metric is undefined are left
    out; `result.attrs["note"]` says so, and gives the reason for any NaN.
    """
    return resample(y, scores_a, scores_b, metric, n_resamples, seed, groups).summary()


@dataclass(frozen=True)
class Resampled:
    """The metric on the data as it is, and on each resample where it is defined."""

    estimates: dict[str, float]
    draws: dict[str, Floats]
    note: str

    def summary(self) -> pd.DataFrame:
        rows = [
            [self.estimates[name], *(np.quantile(v, [0.025, 0.975]) if len(v) else [np.nan] * 2)]
            for name, v in self.draws.items()
        ]
        table = pd.DataFrame(rows, index=list(self.draws), columns=["estimate", "low", "high"])
        table.attrs["note"] = self.note
        return table


def resample(
    y: ArrayLike,
    scores_a: ArrayLike,
    scores_b: ArrayLike | None,
    metric: Metric = "lift",
    n_resamples: int = 1000,
    seed: int = 0,
    groups: ArrayLike | None = None,
) -> Resampled:
    """What `compare` summarises, for those who draw the distribution."""
    if not callable(metric) and metric not in METRICS:
        raise InputError(f"metric must be a function or one of {METRICS}, not {metric!r}.")
    if n_resamples < 1:
        raise InputError(f"n_resamples must be at least 1, not {n_resamples}.")
    positive, first = labels_and_scores(y, scores_a)
    models = [first] if scores_b is None else [first, labels_and_scores(y, scores_b)[1]]
    unit = np.arange(len(first)) if groups is None else groups_of(groups, len(first))[0]
    units = int(unit.max()) + 1
    measures = [_measure(metric, positive, scores, unit) for scores in models]

    def measured(counts: np.ndarray) -> Floats:
        values = [measure(counts) for measure in measures]
        return np.array(values if len(values) == 1 else [*values, values[0] - values[1]])

    estimates = measured(np.ones((units, 1), dtype=np.int32))[:, 0]
    draws, note = np.empty((len(estimates), 0)), ""
    if np.isnan(estimates).any():
        one_class = "no negatives" if positive.all() else "no positives"
        note = "the metric is NaN" if 0 < positive.mean() < 1 else one_class
    elif units < 2:
        note = f"an interval needs more than one {'row' if groups is None else 'group'}"
    else:
        draws = np.hstack([measured(counts) for counts in draw_counts(units, n_resamples, seed)])
        draws = draws[:, ~np.isnan(draws).any(axis=0)]
        if lost := n_resamples - draws.shape[1]:
            note = f"undefined on {lost:,} of {n_resamples:,} resamples, which are left out"
    names = ["a", "b", "gain"][: len(estimates)]
    return Resampled(
        dict(zip(names, estimates.tolist(), strict=True)),
        dict(zip(names, draws, strict=True)),
        note,
    )


def resample_lift(
    y: pd.Series, scores_a: pd.Series, scores_b: pd.Series | None, groups: pd.Series | None = None
) -> Resampled:
    """`resample` for the lift, in a time that hardly grows beyond 50,000 rows.

    There the rows, or groups, are dealt at random into 2,000 blocks that are resampled whole, and
    the scores are rounded to 1,000 levels. That gives the spread. The estimates are exact.
    """
    if len(y) <= _MANY_ROWS or y.nunique() < 2:
        return resample(y, scores_a, scores_b, groups=groups)
    unit = np.arange(len(y)) if groups is None else groups_of(groups, len(y))[0]
    blocks = (np.random.default_rng(0).permutation(unit.max() + 1) % _BLOCKS)[unit]

    def levels(scores: pd.Series) -> np.ndarray:
        steps = np.quantile(scores[y == 1], np.linspace(0, 1, _LEVELS), method="lower")
        return np.searchsorted(np.unique(steps), scores, "right")

    second = None if scores_b is None else levels(scores_b)
    rough = resample(y, levels(scores_a), second, groups=blocks)
    exact = {"a": metrics.lift(y, scores_a)}
    if scores_b is not None:
        exact["b"] = metrics.lift(y, scores_b)
        exact["gain"] = exact["a"] - exact["b"]
    draws = {name: rough.draws[name] + exact[name] - rough.estimates[name] for name in exact}
    return Resampled(exact, draws, rough.note)


def _measure(
    metric: Metric, positive: np.ndarray, scores: Floats, unit: np.ndarray
) -> Callable[[np.ndarray], Floats]:
    """A function from counts (units by resamples) to the metric on each resample."""
    if isinstance(metric, str):
        return getattr(Ranking(positive, scores, unit), metric)
    labels, rows = positive.astype(int), np.arange(len(unit))

    def measure(counts: np.ndarray) -> Floats:
        picks = (np.repeat(rows, times[unit]) for times in counts.T)
        return np.array([metric(labels[pick], scores[pick]) for pick in picks], dtype=float)

    return measure
