"""Bootstrap resamples as counts, without drawing an index for every row.

Independent Poisson counts, given their total, are distributed like that many draws with
replacement. So each unit gets a Poisson count with a mean just under 1, which takes 16 random bits
and a table look-up, and the few draws still missing are made one by one. Every resample has
exactly as many draws as there are units. The table rounds each Poisson chance to 1 in 65,536.
"""

import math
from collections.abc import Iterator

import numpy as np

_LEVELS = 2**16
_BLOCK = 4096  # units at a time, so that their random bits stay in the processor's cache


def draw_counts(units: int, n_resamples: int, seed: int) -> Iterator[np.ndarray]:
    """How often each unit is drawn (units by resamples), a few resamples at a time."""
    rng = np.random.default_rng(seed)
    # Three standard deviations short, so that about one total in a thousand overshoots.
    table = _poisson_table(max(0, 1 - 3 / math.sqrt(units)))
    width = 8 if units > 2_000 else 128
    while n_resamples > 0:
        counts = np.empty((units, width), dtype=np.int32)
        for start in range(0, units, _BLOCK):
            block = counts[start : start + _BLOCK].ravel()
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
    levels = (np.arange(_LEVELS) + 0.5) / _LEVELS
    return np.searchsorted(np.cumsum(chances), levels).astype(np.int32)
