"""The paired bootstrap: two sets of scores, measured on the same resamples."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import ndtr, ndtri, stdtrit

from labkit.audit.arrays import Flags, Floats, divide, labels_and_scores, same_order, with_odds
from labkit.audit.costs import PricedRows
from labkit.errors import InputError

Metric = str | Callable[[np.ndarray, np.ndarray], float]
_MANY_ROWS, _BLOCKS, _LEVELS = 50_000, 2_000, 1_000
_RANDOM_VALUES = 2**16
_CHUNK = 4096  # units at a time, so that their random bits stay in the processor's cache
METRICS = ("lift", "average_precision", "roc_auc")


def compare(
    y: ArrayLike,
    scores_a: ArrayLike,
    scores_b: ArrayLike | None,
    metric: Metric = "lift",
    n_resamples: int = 1000,
    seed: int = 0,
    groups: ArrayLike | None = None,
    prevalence: float | None = None,
) -> pd.DataFrame:
    """Rows `a`, `b` and `gain` (a - b), each with its `estimate` and 95% interval `low`, `high`.

    `metric` is "lift", "average_precision", "roc_auc" or a function of `(y, scores)`. With
    `groups`, such as each row's week, whole groups are resampled in place of rows. With
    `scores_b=None` there is only row `a`. Resamples on which the metric is undefined are left
    out; `result.attrs["note"]` says so, and gives the reason for any NaN.
    """
    return resample(y, scores_a, scores_b, metric, n_resamples, seed, groups, prevalence).summary()


@dataclass(frozen=True)
class Resampled:
    """The metric on the data as it is, and on each resample where it is defined."""

    estimates: dict[str, float]
    draws: dict[str, Floats]
    note: str
    units: int
    """How many independent things the result rests on: groups, or rows of the rarer class."""

    def summary(self) -> pd.DataFrame:
        rows = [[self.estimates[name], *self._interval(name)] for name in self.draws]
        table = pd.DataFrame(rows, index=list(self.draws), columns=["estimate", "low", "high"])
        table.attrs["note"] = self.note
        return table

    def _interval(self, name: str) -> tuple[float, float]:
        """Percentiles, moved outwards for few units and for bias. Alone they are too narrow."""
        estimate, draws = self.estimates[name], self.draws[name]
        if not len(draws):
            return math.nan, math.nan
        tail = widened(0.025, self.units)
        side = np.sign(np.round(draws - estimate, 10))  # a tie stays one, whatever its last digits
        below = np.clip((1 - side.mean()) / 2, 0.01, 0.99)
        tails = np.array([tail, 1 - tail])
        ends = np.quantile(draws, [*tails, *ndtr(2 * ndtri(below) + ndtri(tails))])
        # Average precision from few positives is too high, and its resamples are so a second time.
        low = ends.min() - 2 * max(draws.mean() - estimate, 0)
        return max(low, min(draws.min(), 0)), ends.max()


def widened(tail: float, units: float) -> float:
    """The percentile that is passed with a chance of `tail`, if few `units` were resampled.

    This is Hesterberg's expanded interval, which does for resampling what Student's t does.
    """
    return (
        float(ndtr(math.sqrt(units / (units - 1)) * stdtrit(units - 1, tail))) if units > 1 else 0
    )


def resample(
    y: ArrayLike,
    scores_a: ArrayLike,
    scores_b: ArrayLike | None,
    metric: Metric = "lift",
    n_resamples: int = 1000,
    seed: int = 0,
    groups: ArrayLike | None = None,
    prevalence: float | None = None,
) -> Resampled:
    """What `compare` summarises, in a time that hardly grows beyond 50,000 rows.

    There the rows, or groups, are dealt at random into 2,000 blocks that are resampled whole, and
    the scores are rounded to 1,000 levels. That gives the spread. The estimates are exact.
    """
    same_order(y, scores_a, scores_b, groups)
    if metric not in METRICS and (not callable(metric) or prevalence is not None):
        allowed = f"one of {METRICS} or, without a prevalence, a function"
        raise InputError(f"metric must be {allowed}, not {metric!r}.")
    if n_resamples < 1:
        raise InputError(f"n_resamples must be at least 1, not {n_resamples}.")
    rows = PricedRows.of(y, scores_a, prevalence=prevalence).in_groups(groups)
    positive, unit = rows.positive, rows.position if rows.group is None else rows.group
    models = [rows.scores] if scores_b is None else [rows.scores, labels_and_scores(y, scores_b)[1]]
    units = int(unit.max()) + 1

    def measured(models: list[Floats], unit: np.ndarray, resamples: int = 0) -> Floats:
        """A column for the rows as they are, and then one for each resample."""
        measures = [_measure(metric, positive, scores, unit, rows.odds) for scores in models]
        once = np.ones((unit.max() + 1, 1), dtype=np.int32)
        batches = chain([once], draw_counts(len(once), resamples, seed))
        values = np.hstack([[measure(counts) for measure in measures] for counts in batches])
        return values if scores_b is None else np.vstack([values, values[0] - values[1]])

    estimates = measured(models, np.zeros_like(unit))[:, 0]
    draws, note = np.empty((len(estimates), 0)), ""
    if np.isnan(estimates).any():
        one_class = "no negatives" if positive.all() else "no positives"
        note = "the metric is NaN" if 0 < positive.mean() < 1 else one_class
    elif units < 2:
        note = f"an interval needs more than one {'row' if groups is None else 'group'}"
    else:
        if len(unit) > _MANY_ROWS and not callable(metric):
            unit = (np.random.default_rng(0).permutation(units) % _BLOCKS)[unit]
            models = [_levels(positive, scores) for scores in models]
        rough, draws = np.hsplit(measured(models, unit, n_resamples), [1])
        draws += estimates[:, None] - rough
        draws = draws[:, ~np.isnan(draws).any(axis=0)]
        if lost := n_resamples - draws.shape[1]:
            note = f"undefined on {lost:,} of {n_resamples:,} resamples, which are left out"
    names = ["a", "b", "gain"][: len(estimates)]
    return Resampled(
        dict(zip(names, estimates.tolist(), strict=True)),
        dict(zip(names, draws, strict=True)),
        note,
        min(units, positive.sum(), (~positive).sum()),
    )


def _levels(positive: Flags, scores: Floats) -> Floats:
    hits = np.sort(scores[positive])
    steps = hits[np.linspace(0, len(hits) - 1, _LEVELS).astype(int)]
    return np.searchsorted(steps, scores, "right").astype(float)


def draw_counts(units: int, n_resamples: int, seed: int) -> Iterator[np.ndarray]:
    """How often each unit is drawn (units by resamples), a few resamples at a time.

    Independent Poisson counts, given their total, are distributed like that many draws with
    replacement. So each unit gets a Poisson count with a mean just under 1, which takes 16 random
    bits and a table look-up, and the few draws still missing are made one by one.
    """
    rng = np.random.default_rng(seed)
    # Three standard deviations short, so that about one total in a thousand overshoots.
    table = _poisson_table(max(0, 1 - 3 / math.sqrt(units)))
    width = 8 if units > 2_000 else 128
    while n_resamples > 0:
        counts = np.empty((units, width), dtype=np.int32)
        for start in range(0, units, _CHUNK):
            block = counts[start : start + _CHUNK].ravel()
            bits = rng.bit_generator.random_raw(len(block) // 4).view(np.uint16)
            table.take(bits, out=block, mode="wrap")
        missing = units - np.einsum("ij->j", counts)
        resample = np.repeat(np.arange(width), np.maximum(missing, 0))
        cells = rng.integers(units, size=len(resample)) * width + resample
        np.add.at(counts.ravel(), cells, np.int32(1))
        keep = np.flatnonzero(missing >= 0)[:n_resamples]
        n_resamples -= len(keep)
        yield counts if len(keep) == width else counts[:, keep]


def _poisson_table(mean: float) -> np.ndarray:
    chances = [math.exp(-mean) * mean**count / math.factorial(count) for count in range(12)]
    levels = (np.arange(_RANDOM_VALUES) + 0.5) / _RANDOM_VALUES
    return np.searchsorted(np.cumsum(chances), levels).astype(np.int32)


def _measure(
    metric: Metric, positive: Flags, scores: Floats, unit: np.ndarray, odds: float
) -> Callable[[np.ndarray], Floats]:
    """A function from counts (units by resamples) to the metric on each resample.

    Ranking metrics only ask how many rows lie above, or level with, each positive's score. So rows
    are put in buckets at those scores, and one sparse product gives a batch of resamples' totals.
    """
    if callable(metric):
        labels, rows = positive.astype(int), np.arange(len(unit))

        def own(counts: np.ndarray) -> Floats:
            picks = (np.repeat(rows, times[unit]) for times in counts.T)
            return np.array([metric(labels[pick], scores[pick]) for pick in picks], dtype=float)

        return own
    order = np.argsort(-scores)  # the highest score comes first
    positive, depths, unit = positive[order], -scores[order], unit[order]
    steps = np.unique(depths[positive])

    def buckets(rows: Flags | slice, side: Literal["left", "right"]) -> sparse.csr_array:
        """Steps by units: how many of a unit's `rows` fall in each bucket, the last being below."""
        bucket, shape = np.searchsorted(steps, depths[rows], side), (len(steps) + 1, unit.max() + 1)
        return sparse.csr_array((np.ones(len(bucket), np.int32), (bucket, unit[rows])), shape)

    level_with, reaching = buckets(positive, "left")[:-1], buckets(slice(None), "left")
    if metric == "roc_auc":
        # A tie counts half, so add "strictly above" to "at or above": each row counts twice.
        reaching += buckets(slice(None), "right")

    def measure(counts: np.ndarray) -> Floats:
        hits, ahead = level_with @ counts, (reaching @ counts).cumsum(axis=0, dtype=np.int32)
        positives = hits.sum(axis=0, dtype=float)
        if metric == "roc_auc":
            # Of each pair of positives, one is ahead of the other. Only negatives ahead are errors.
            errors = (np.einsum("ij,ij->j", hits.astype(float), ahead[:-1]) - positives**2) / 2
            return 1 - divide(errors, positives * (ahead[-1] / 2 - positives))
        precision = hits.cumsum(axis=0, dtype=np.int32) / np.maximum(ahead[:-1], 1)
        if odds != 1:  # only to save time
            precision = with_odds(precision, odds)
        average = divide(np.einsum("ij,ij->j", precision, hits), positives)
        return divide(average, with_odds(positives / ahead[-1], odds) if metric == "lift" else 1)

    return measure
