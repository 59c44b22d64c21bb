"""Rows divided into slices, and each slice's rates."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit.audit.arrays import Flags, Floats, flags, groups_of, labels_and_scores, ratio
from labkit.audit.rates import Cells, Rate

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


@dataclass(frozen=True)
class Outcomes:
    """What happened to each row, from the lowest score to the highest."""

    position: np.ndarray
    """Where each row stood before it was sorted."""
    positive: Flags
    scores: Floats
    flagged: Flags
    group: np.ndarray | None

    @classmethod
    def of(
        cls, y: ArrayLike, scores: ArrayLike, threshold: float, groups: ArrayLike | None = None
    ) -> "Outcomes":
        positive, values = labels_and_scores(y, scores)
        order = np.argsort(values)
        group = None if groups is None else groups_of(groups, len(values))[0][order]
        if group is not None and group.max() + 1 < LEAST_GROUPS:
            group = None
        return cls(order, positive[order], values[order], flags(values, threshold)[order], group)

    def only(self, rows: Flags) -> "Outcomes":
        return replace(self, **{k: v[rows] for k, v in vars(self).items() if v is not None})

    def by(self, keys: ArrayLike) -> "Partition":
        """A slice for each value of `keys`, which are in the rows' first order."""
        codes, names = groups_of(keys, len(self.position))
        return Partition(self, codes[self.position], names)


class Partition:
    """`codes` holds each row's slice, as a position in `names`."""

    def __init__(self, rows: Outcomes, codes: np.ndarray, names: pd.Index) -> None:
        self.rows, self.codes, self.names = rows, codes, names
        self._outcome = 2 * rows.positive + rows.flagged
        self.counts = self._count(codes, len(names))
        """For each slice: true negatives, false alarms, misses and caught positives."""
        self.negatives, self.positives = self.counts.reshape(-1, 2, 2).sum(axis=2).T

    def rate(self, name: str) -> Rate:
        if name == "roc_auc":
            return self._auc
        hits, trials = _RATES[name]
        cells = None
        if self._cells is not None:
            _, slices, groups, counts = self._cells
            cells = Cells(slices, groups, counts @ hits, counts @ trials)
        return Rate(self.counts @ hits, self.counts @ trials, cells)

    @cached_property
    def order(self) -> np.ndarray:
        """The rows slice by slice, and within a slice by score."""
        # NumPy sorts 16-bit numbers in one pass.
        return np.argsort(self.codes.astype(np.min_scalar_type(len(self.names))), kind="stable")

    def _count(self, codes: np.ndarray, size: int) -> np.ndarray:
        return np.bincount(4 * codes + self._outcome, minlength=4 * size).reshape(-1, 4)

    @cached_property
    def _cells(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray] | None:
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
        wins = ratio(self._pairs_won(codes, positive), sizes[:, ::-1].ravel()[side])
        mean, square = (
            ratio(np.bincount(side, v, sizes.size).reshape(-1, 2), sizes) for v in (wins, wins**2)
        )
        auc, fewer = mean[:, 1], sizes.min(axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            variance = ((square - mean**2).clip(0) / np.maximum(sizes - 1, 1)).sum(axis=1)
            # A few rows can show no variance by luck. Random scores give the upper limit here.
            most = 3 * sizes.prod(axis=1) / sizes.sum(axis=1)
            trials = np.fmin(np.fmax(auc * (1 - auc) / variance, fewer), most)
        trials, auc = np.where(fewer > 0, trials, 0), np.nan_to_num(auc)
        cells = None
        if self._cells is not None:
            cell, slices, groups, _ = self._cells
            weight = (trials[:, None] / np.maximum(sizes, 1)).ravel()[side]
            shares = weight * (np.nan_to_num(wins) - auc[codes] / 2), weight / 2
            cells = Cells(slices, groups, *(np.bincount(cell[self.order], v) for v in shares))
        return Rate(auc * trials, trials, cells)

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
