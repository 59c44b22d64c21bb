"""Ranking metrics for many resamples of the same rows, after sorting them once.

A resample only changes how often each row counts. And these metrics only ask how many rows lie
above, or level with, each positive's score. So rows are put in buckets at those scores, and one
sparse product turns a batch of resamples into bucket totals.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from labkit.audit.arrays import Flags, Floats, ratio

METRICS = ("lift", "average_precision", "roc_auc")


class Ranking:
    """Each metric takes counts (units by resamples). `unit` is the row's own number or group."""

    def __init__(self, positive: Flags, scores: Floats, unit: np.ndarray) -> None:
        self._positive, self._unit = positive, unit
        self._depths = -scores  # so that the highest score comes first
        self._steps = np.unique(self._depths[positive])

    def average_precision(self, counts: np.ndarray) -> Floats:
        return self._precision_and_rate(counts)[0]

    def lift(self, counts: np.ndarray) -> Floats:
        return ratio(*self._precision_and_rate(counts))

    def roc_auc(self, counts: np.ndarray) -> Floats:
        hits = self._hits @ counts
        # A tie counts half: take the mean of "at or above" and "strictly above".
        ahead = (self._at_or_above @ counts).cumsum(axis=0) + (self._above @ counts).cumsum(axis=0)
        pairs = hits.sum(axis=0) * ahead[-1].astype(float)
        return 1 - ratio((hits * ahead[:-1].astype(float)).sum(axis=0), pairs)

    def _precision_and_rate(self, counts: np.ndarray) -> tuple[Floats, Floats]:
        hits = self._hits @ counts
        caught, alarms = hits.cumsum(axis=0), (self._at_or_above @ counts).cumsum(axis=0)
        precision = caught / np.maximum(caught + alarms[:-1], 1)
        positives = hits.sum(axis=0)
        total = np.einsum("ij,ij->j", precision, hits)
        return ratio(total, positives), positives / (positives + alarms[-1])

    @cached_property
    def _hits(self) -> sparse.csr_array:
        return self._buckets(self._positive, "left")[:-1]

    @cached_property
    def _at_or_above(self) -> sparse.csr_array:
        return self._buckets(~self._positive, "left")

    @cached_property
    def _above(self) -> sparse.csr_array:
        return self._buckets(~self._positive, "right")

    def _buckets(self, rows: Flags, side: str) -> sparse.csr_array:
        """Steps by units: how many of a unit's `rows` fall in each bucket, the last being below."""
        bucket = np.searchsorted(self._steps, self._depths[rows], side)  # type: ignore[call-overload]
        shape = (len(self._steps) + 1, self._unit.max() + 1)
        return sparse.csr_array((np.ones(len(bucket), np.int32), (bucket, self._unit[rows])), shape)
