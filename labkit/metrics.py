"""The ranking metric that the labs resample."""

import numpy as np
from numpy.typing import ArrayLike


def lift(y: ArrayLike, scores: ArrayLike) -> float:
    """Average precision divided by the positive rate: about 1 for a random ranking.

    It equals scikit-learn's `average_precision_score(y, scores) / mean(y)`, ties included, and is
    several times quicker, which matters inside a bootstrap. NaN if there is no positive.
    """
    positive, values = np.asarray(y) == 1, np.asarray(scores, dtype=float)
    if positive.shape != values.shape:
        raise ValueError(f"lift got {positive.size} labels and {values.size} scores.")
    if np.isnan(values).any():
        raise ValueError("lift got a missing score.")
    hits = np.sort(values[positive])
    if not len(hits):
        return float("nan")
    # Average precision is the mean, over the positives, of the precision at each one's own score.
    caught = len(hits) - np.searchsorted(hits, hits)
    flagged = len(values) - np.searchsorted(np.sort(values), hits)
    return float(np.mean(caught / flagged) * len(values) / len(hits))
