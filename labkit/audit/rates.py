"""Rates with their uncertainty."""

from statistics import NormalDist

import numpy as np

from labkit.audit.arrays import Floats, ratio

Z = NormalDist().inv_cdf(0.975)


def rate_columns(name: str, hits: np.ndarray, trials: np.ndarray) -> dict[str, Floats]:
    """Columns `name`, `name_low` and `name_high`: each rate and its 95% Wilson interval.

    Resampling 4 caught of 4 gives 1.00 to 1.00. Wilson's interval gives 0.51 to 1.00.
    """
    return {
        name: ratio(hits, trials),
        f"{name}_low": _lower_end(hits, trials),
        f"{name}_high": 1 - _lower_end(trials - hits, trials),
    }


def _lower_end(hits: np.ndarray, trials: np.ndarray) -> Floats:
    # The smaller root of (hits - trials p)^2 = Z^2 trials p (1 - p), in a form exact at 0 hits.
    rate = ratio(hits, trials)
    return 2 * hits * rate / (2 * hits + Z**2 + Z * np.sqrt(Z**2 + 4 * hits * (1 - rate)))
