"""Ranking metrics for many resamples of the same rows, after sorting them once.

A resample only changes how often each row counts. And these metrics only ask how many rows lie
above, or level with, each positive's score. So rows are put in buckets at those scores, and one
sparse product turns a batch of resamples into bucket totals.
"""

from functools import cached_property
from typing import Literal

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
        hits = (self._hits @ counts).astype(float)
        # A tie counts half, so add "at or above" to "strictly above": each row counts twice.
        ahead = (self._at_or_above @ counts + self._above @ counts).cumsum(axis=0)
        positives = hits.sum(axis=0)
        # Of each pair of positives, one is ahead of the other. Only negatives ahead are errors.
        errors = (np.einsum("ij,ij->j", hits, ahead[:-1]) - positives**2) / 2
        return 1 - ratio(errors, positives * (ahead[-1] / 2 - positives))

    def _precision_and_rate(self, counts: np.ndarray) -> tuple[Floats, Floats]:
        hits = self._hits @ counts
        caught = hits.cumsum(axis=0, dtype=np.int32)
        flagged = (self._at_or_above @ counts).cumsum(axis=0, dtype=np.int32)
        total = np.einsum("ij,ij->j", caught / np.maximum(flagged[:-1], 1), hits)
        positives = caught[-1] if len(caught) else 0
        return ratio(total, positives), positives / flagged[-1]

    @cached_property
    def _hits(self) -> sparse.csr_array:
        return self._buckets(self._positive, "left")[:-1]

    @cached_property
    def _at_or_above(self) -> sparse.csr_array:
        return self._buckets(slice(None), "left")

    @cached_property
    def _above(self) -> sparse.csr_array:
        return self._buckets(slice(None), "right")

    def _buckets(self, rows: Flags | slice, side: Literal["left", "right"]) -> sparse.csr_array:
        """Steps by units: how many of a unit's `rows` fall in each bucket, the last being below."""
        bucket = np.searchsorted(self._steps, self._depths[rows], side)
        shape = (len(self._steps) + 1, self._unit.max() + 1)
        return sparse.csr_array((np.ones(len(bucket), np.int32), (bucket, self._unit[rows])), shape)
