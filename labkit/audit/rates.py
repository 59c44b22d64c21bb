"""Rows divided into slices, and each slice's rates with their uncertainty.

A z value says how far a result lies from what chance gives, in standard errors. Each is worked out
from the rows. If rows come in groups, such as weeks, it is worked out from the groups too, and the
weaker evidence counts.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betaincinv, ndtri, rel_entr, stdtr, stdtrit

from labkit.audit.arrays import Flags, Floats, divide, groups_of, with_odds
from labkit.audit.costs import Costs

Z = float(ndtri(0.975))
LEAST_GROUPS = 8
"""With fewer groups, the spread between them is too unsteady to use, and slices go by rows."""

# Which of (true negative, false alarm, miss, caught) are a rate's hits, and which its trials.
_RATES = {
    "positive_rate": ([0, 0, 1, 1], [1, 1, 1, 1]),
    "precision": ([0, 0, 0, 1], [0, 1, 0, 1]),
    "recall": ([0, 0, 0, 1], [0, 0, 1, 1]),
    "false_positive_rate": ([0, 1, 0, 0], [1, 1, 0, 0]),
    "false_omission_rate": ([0, 0, 1, 0], [1, 0, 1, 0]),
}


def _lower_end(hits: np.ndarray, trials: np.ndarray) -> Floats:
    """Of Wilson's interval, which gives 4 caught of 4 as 0.51 to 1, where resampling says 1."""
    # The smaller root of (hits - trials p)^2 = Z^2 trials p (1 - p), in a form exact at 0 hits.
    rate = divide(hits, trials)
    return 2 * hits * rate / (2 * hits + Z**2 + Z * np.sqrt(Z**2 + 4 * hits * (1 - rate)))


def z_needed(chance: float, tests: int) -> float:
    """The z value that any of `tests` tests passes with at most this chance (Bonferroni)."""
    return float(-ndtri(chance / max(tests, 1)))


@dataclass(frozen=True)
class GroupCounts:
    """Hits and trials for each pair of a slice and a group that has rows."""

    slice: np.ndarray
    group: np.ndarray
    hits: np.ndarray
    trials: np.ndarray


@dataclass(frozen=True)
class Rate:
    """Hits out of trials, for each slice."""

    hits: np.ndarray
    trials: np.ndarray
    by_group: GroupCounts | None = None
    odds: Floats | float = 1.0
    """How much more a hit weighs than another trial, in a file that was sampled by class."""

    @property
    def value(self) -> Floats:
        return with_odds(divide(self.hits, self.trials), self.odds)

    @property
    def elsewhere(self) -> Floats:
        """The rate in all the other slices together."""
        rate = divide(self.hits.sum() - self.hits, self.trials.sum() - self.trials)
        return with_odds(rate, self.odds)

    def opposite(self) -> "Rate":
        """One minus the rate."""
        counts = self.by_group
        by_group = counts and replace(counts, hits=counts.trials - counts.hits)
        return Rate(self.trials - self.hits, self.trials, by_group, 1 / self.odds)

    def columns(self, name: str) -> dict[str, Floats]:
        """Columns `name`, `name_low` and `name_high`: the rate and its 95% Wilson interval."""
        worth = self._worth(0.025)
        hits, trials = self.hits * worth, self.trials * worth
        ends = [_lower_end(hits, trials), 1 - _lower_end(trials - hits, trials)]
        low, high = with_odds(ends, self.odds)
        return {name: self.value, f"{name}_low": low, f"{name}_high": high}

    def bounds(self, tail: float) -> Floats:
        """Exact (Clopper-Pearson) bounds, each of which is wrong with a chance of `tail`."""
        worth = self._worth(tail)
        hits, others = self.hits * worth, (self.trials - self.hits) * worth
        low = np.where(hits > 0, betaincinv(hits, others + 1, tail), 0)
        high = np.where(others > 0, betaincinv(hits + 1, others, 1 - tail), 1)
        return with_odds([low, high], self.odds)

    def z_over(self, limit: float | Floats) -> Floats:
        """The evidence that each slice's rate is above `limit`. It is 0 if there is none."""
        limit = with_odds(limit, 1 / self.odds)
        expected = self.trials * limit
        hits = np.maximum(self.hits - 0.5, expected)  # half a hit less, because counts are whole
        z = _root(_deviance(hits, self.trials, limit))
        if (by_group := self.by_group) is None:
            return z
        excess = by_group.hits - by_group.trials * np.broadcast_to(limit, z.shape)[by_group.slice]
        return np.fmin(z, self._z_by_groups(self.hits - expected, self._sum(excess**2)))

    def z_over_elsewhere(self) -> Floats:
        """The evidence that each slice's rate is above that of the other slices together."""
        total, all_trials = self.hits.sum(), self.trials.sum()
        pooled, others = divide(total, all_trials), all_trials - self.trials
        hits = np.maximum(self.hits - 0.5, self.trials * pooled)
        z = _root(_deviance(hits, self.trials, pooled) + _deviance(total - hits, others, pooled))
        if (by_group := self.by_group) is None:
            return z
        # A group gives the excess of its cell, less the slice's share of its whole excess. So a
        # week that is bad for every slice adds no noise.
        excess = by_group.hits - by_group.trials * pooled
        whole, share = np.bincount(by_group.group, excess), divide(self.trials, all_trials)
        squares = (
            self._sum(excess**2)
            - 2 * share * self._sum(excess * whole[by_group.group])
            + share**2 * (whole**2).sum()
        )
        return np.fmin(z, self._z_by_groups(self.hits - self.trials * pooled, squares))

    def _sum(self, values: ArrayLike) -> np.ndarray:
        assert self.by_group is not None
        return np.bincount(self.by_group.slice, np.asarray(values, float), len(self.hits))

    def _z_by_groups(self, total: Floats, squares: Floats) -> Floats:
        """Student's t test that what the groups give is above 0, as a z value."""
        assert self.by_group is not None
        groups = np.count_nonzero(np.bincount(self.by_group.group))
        with np.errstate(divide="ignore", invalid="ignore"):
            t = total / np.sqrt(np.maximum(groups * squares - total**2, 0) / (groups - 1))
        return np.maximum(-ndtri(stdtr(groups - 1, -t)), 0)

    def _worth(self, tail: float) -> Floats | float:
        """How many independent trials one trial is worth (Korn and Graubard's method)."""
        if (by_group := self.by_group) is None:
            return 1.0
        rate, groups = divide(self.hits, self.trials), np.maximum(self._sum(by_group.trials > 0), 2)
        squares = self._sum((by_group.hits - by_group.trials * rate[by_group.slice]) ** 2)
        with np.errstate(divide="ignore", invalid="ignore"):
            worth = self.trials * rate * (1 - rate) / (squares * groups / (groups - 1))
        few = stdtrit(np.maximum(self.trials, 2) - 1, tail) / stdtrit(groups - 1, tail)
        return np.fmin(np.fmin(worth, 1) * few**2, 1)


def _deviance(hits: Floats, trials: np.ndarray, rate: float | Floats) -> Floats:
    hits = np.clip(hits, 0, trials)
    return 2 * (rel_entr(hits, trials * rate) + rel_entr(trials - hits, trials * (1 - rate)))


def _root(deviance: Floats) -> Floats:
    return np.sqrt(np.fmax(deviance, 0))


@dataclass(frozen=True)
class SortedRows:
    """What happened to each row, from the lowest score to the highest."""

    position: np.ndarray
    """Where each row stood before it was sorted."""
    positive: Flags
    scores: Floats
    flagged: Flags
    weight: Floats
    stake: Floats
    group: np.ndarray | None = None

    @classmethod
    def of(cls, costs: Costs, scores: Floats, flagged: Flags) -> "SortedRows":
        order = np.argsort(scores)
        columns: tuple[np.ndarray, ...] = costs.positive, scores, flagged, costs.weight, costs.stake
        return cls(order, *(column[order] for column in columns))

    def in_groups(self, groups: ArrayLike | None) -> "SortedRows":
        if groups is None:
            return self
        group, names = groups_of(groups, len(self.position))
        return replace(self, group=group[self.position] if len(names) >= LEAST_GROUPS else None)

    def only(self, rows: Flags) -> "SortedRows":
        return replace(self, **{k: v[rows] for k, v in vars(self).items() if v is not None})

    def by(self, keys: ArrayLike) -> "Partition":
        """A slice for each value of `keys`, which are in the rows' first order."""
        codes, names = groups_of(keys, len(self.position))
        return Partition(self, codes[self.position], names)

    def whole(self) -> "Partition":
        """All the rows as one slice."""
        return Partition(self, np.zeros(len(self.position), dtype=int), pd.Index(["all"]))


class Partition:
    """`codes` holds each row's slice, as a position in `names`."""

    def __init__(self, rows: SortedRows, codes: np.ndarray, names: pd.Index) -> None:
        self.rows, self.codes, self.names = rows, codes, names
        self._outcome = 2 * rows.positive + rows.flagged
        self.counts, self.weights, self.stakes = (
            self._count(codes, len(names), values) for values in (None, rows.weight, rows.stake)
        )
        """For each slice, totals over true negatives, false alarms, misses and caught positives."""
        self.negatives, self.positives = self.counts.reshape(-1, 2, 2).sum(axis=2).T
        each = divide(
            self.weights.reshape(-1, 2, 2).sum(axis=2).T, [self.negatives, self.positives]
        )
        # A slice that lacks a class takes that class's weight from the other slices.
        each = np.where(np.isnan(each), np.fmax.reduce(each, axis=1, keepdims=True), each)
        self.odds = np.nan_to_num(each[1] / each[0], nan=1)

    def rate(self, name: str) -> Rate:
        if name == "roc_auc":
            return self._auc
        hits, trials = _RATES[name]
        within_a_class = name in ("recall", "false_positive_rate")
        counts = self._by_group and self._by_group[3]
        rate = self._rate(np.array(hits), np.array(trials), self.counts, counts)
        return rate if within_a_class else replace(rate, odds=self.odds)

    def cost_of_errors(self, flagged: bool) -> tuple[Rate, float]:
        """The errors among the flagged rows, or among the others, and their break-even rate.

        Above that rate the opposite decision costs less. A row counts in proportion to its stake.
        """
        wrong, right = np.eye(4)[[1, 3] if flagged else [2, 0]]
        totals = self.stakes.sum(axis=0)
        unit = divide(np.bincount(self._outcome, self.rows.stake**2, 4), totals)
        unit = np.where(totals > 0, unit, np.nan_to_num(unit[[1, 0, 3, 2]], nan=1))
        stakes = None
        if self._by_group is not None:
            stakes = self._count(self._by_group[0], len(self._by_group[1]), self.rows.stake)
        rate = self._rate(wrong / unit, (wrong + right) / unit, self.stakes, stakes)
        return rate, float(unit @ right / (unit @ (wrong + right)))

    def _rate(self, hits: Floats, trials: Floats, totals: Floats, cells: Floats | None) -> Rate:
        by_group = None
        if self._by_group is not None and cells is not None:
            by_group = GroupCounts(*self._by_group[1:3], cells @ hits, cells @ trials)
        return Rate(totals @ hits, totals @ trials, by_group)

    @cached_property
    def order(self) -> np.ndarray:
        """The rows slice by slice, and within a slice by score."""
        # NumPy sorts 16-bit numbers in one pass.
        return np.argsort(self.codes.astype(np.min_scalar_type(len(self.names))), kind="stable")

    def _count(self, codes: np.ndarray, size: int, values: Floats | None = None) -> np.ndarray:
        return np.bincount(4 * codes + self._outcome, values, 4 * size).reshape(-1, 4)

    @cached_property
    def _by_group(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray] | None:
        """Each row's cell, and each cell's slice, group and counts."""
        if self.rows.group is None:
            return None
        cell, pairs = pd.factorize(self.rows.group * len(self.names) + self.codes)
        groups, slices = np.divmod(pairs, len(self.names))
        if np.bincount(slices).max() == 1:  # the slices are the groups, so each speaks for itself
            return None
        return cell, slices, groups, self._count(cell, len(pairs))

    @cached_property
    def _auc(self) -> Rate:
        """ROC AUC, as a rate with as many trials as would give it DeLong's variance."""
        codes, positive = self.codes[self.order], self.rows.positive[self.order]
        side = 2 * codes + positive
        sizes = np.column_stack([self.negatives, self.positives])
        wins = divide(self._pairs_won(codes, positive), sizes[:, ::-1].ravel()[side])
        mean, square = (
            divide(np.bincount(side, v, sizes.size).reshape(-1, 2), sizes) for v in (wins, wins**2)
        )
        auc, fewer = mean[:, 1], sizes.min(axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            variance = ((square - mean**2).clip(0) / np.maximum(sizes - 1, 1)).sum(axis=1)
            # A few rows can show no variance by luck. Random scores give the upper limit here.
            most = 3 * sizes.prod(axis=1) / sizes.sum(axis=1)
            trials = np.fmin(np.fmax(auc * (1 - auc) / variance, fewer), most)
        trials, auc = np.where(fewer > 0, trials, 0), np.nan_to_num(auc)
        by_group = None
        if self._by_group is not None:
            cell, slices, groups, _ = self._by_group
            weight = (trials[:, None] / np.maximum(sizes, 1)).ravel()[side]
            shares = weight * (np.nan_to_num(wins) - auc[codes] / 2), weight / 2
            totals = (np.bincount(cell[self.order], share) for share in shares)
            by_group = GroupCounts(slices, groups, *totals)
        return Rate(auc * trials, trials, by_group)

    def _pairs_won(self, codes: np.ndarray, positive: Flags) -> Floats:
        """For each row, how many of its slice's other class it is ranked rightly against."""
        scores = self.rows.scores[self.order]
        starts = np.r_[True, (codes[1:] != codes[:-1]) | (scores[1:] != scores[:-1])]
        edges, tie = np.r_[np.flatnonzero(starts), len(codes)], starts.cumsum() - 1
        positives = np.r_[0, positive.cumsum()][edges]
        # Counted from the first row of all. Half of a tie lies below.
        positives_below = ((positives[:-1] + positives[1:]) / 2)[tie]
        negatives_below = ((edges[:-1] + edges[1:]) / 2)[tie] - positives_below
        return np.where(
            positive,
            negatives_below - (self.negatives.cumsum() - self.negatives)[codes],
            self.positives.cumsum()[codes] - positives_below,
        )
