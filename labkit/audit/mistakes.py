"""The rows that the model got wrong while most sure of itself."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit.audit.arrays import flags, labels_and_scores
from labkit.errors import InputError


def confident_mistakes(
    y: ArrayLike, scores: ArrayLike, threshold: float, k: int = 10
) -> pd.DataFrame:
    """The `k` lowest-scored misses, then the `k` highest-scored false alarms.

    Columns: `mistake`, `score`, and `position` for `frame.iloc`. The index is that of `y`, if any.
    """
    if k < 0:
        raise InputError(f"k must be 0 or more, not {k}.")
    positive, values = labels_and_scores(y, scores)
    wrong = np.flatnonzero(positive != flags(values, threshold))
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
