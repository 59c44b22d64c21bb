"""The first lab: what an exercise calls in place of an earlier one that does not pass yet."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit import audit


def cost_per_order(
    y: ArrayLike, flagged: ArrayLike, miss_cost: float = 10, alarm_cost: float = 1
) -> float:
    curve = audit.cost_curve(y, np.asarray(flagged, dtype=float), [0.5], miss_cost, alarm_cost)
    return float(curve["cost"].iloc[0])


def threshold_table(y: ArrayLike, scores: ArrayLike, thresholds: ArrayLike) -> pd.DataFrame:
    return audit.cost_curve(y, scores, thresholds)[["flagged", "precision", "recall"]]
