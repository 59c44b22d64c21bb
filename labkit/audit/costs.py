"""What each threshold costs, and the cheapest one."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit.audit.arrays import Flags, Floats, check_costs, divide, labels_and_scores
from labkit.errors import InputError


def cost_curve(
    y: ArrayLike,
    scores: ArrayLike,
    thresholds: ArrayLike | None = None,
    miss_cost: float = 10,
    alarm_cost: float = 1,
) -> pd.DataFrame:
    """A row per threshold: `cost` per row, `flagged` (a share), `precision`, `recall`, `misses`,
    `false_alarms`, and a `note` that says why a value is NaN.

    A row is flagged when `score >= threshold`. Without `thresholds`, every distinct score is
    tried, and then infinity, which flags nobody.
    """
    check_costs(miss_cost, alarm_cost)
    positive, values = labels_and_scores(y, scores)
    cuts = _candidates(values, None) if thresholds is None else _checked(thresholds)
    misses, alarms = _errors(positive, values, cuts)
    caught = positive.sum() - misses
    flagged = caught + alarms
    no_recall = "" if positive.any() else "no positives"
    no_precision = "; ".join(filter(None, [no_recall, "nothing flagged"]))
    columns = {
        "cost": (miss_cost * misses + alarm_cost * alarms) / len(values),
        "flagged": flagged / len(values),
        "precision": divide(caught, flagged),
        "recall": divide(caught, positive.sum()),
        "misses": misses,
        "false_alarms": alarms,
        "note": np.array([no_recall, no_precision], dtype=object)[(flagged == 0).astype(int)],
    }
    return pd.DataFrame(columns, index=pd.Index(cuts, name="threshold"))


def choose_threshold(
    y: ArrayLike,
    scores: ArrayLike,
    thresholds: ArrayLike | None = None,
    miss_cost: float = 10,
    alarm_cost: float = 1,
) -> float:
    """The cheapest of `thresholds` (every distinct score by default), the lowest on a tie.

    Flagging nobody is always a candidate. If it wins, the answer is infinity.
    """
    check_costs(miss_cost, alarm_cost)
    positive, values = labels_and_scores(y, scores)
    cuts = _candidates(values, thresholds)
    return _cheapest(cuts, *_errors(positive, values, cuts), miss_cost, alarm_cost)[0]


def round_thresholds(scores: ArrayLike, extra_digits: int = 0) -> Floats:
    """The scores rounded down to thresholds that a person would write: 0.48, or 620."""
    values = np.unique(np.asarray(scores, dtype=float))
    # About 20 to 200 steps from the lowest score to the highest.
    digits = min(2 - np.ceil(np.log10((np.ptp(values) or 1) / 2)) + extra_digits, 300)
    up, down = 10.0 ** max(digits, 0), 10.0 ** max(-digits, 0)  # both exact, as 0.01 is not
    steps = np.rint(values * up / down)
    steps -= steps * down / up > values
    return np.unique(steps) * down / up + 0.0  # and never "-0"


def choose_round_threshold(
    y: ArrayLike, scores: ArrayLike, miss_cost: float = 10, alarm_cost: float = 1
) -> float:
    """The cheapest round threshold, with more digits only if they would save over 1% of the cost.

    Digits that save less than that fit the noise in these rows, and nobody remembers them.
    """
    check_costs(miss_cost, alarm_cost)
    return round_chooser(y, scores)(miss_cost, alarm_cost)


def round_chooser(y: ArrayLike, scores: ArrayLike) -> Callable[[float, float], float]:
    """`choose_round_threshold` as a function of the two costs, which counts the errors once."""
    positive, values = labels_and_scores(y, scores)

    @cache
    def errors(extra_digits: int | None) -> tuple[Floats, np.ndarray, np.ndarray]:
        grid = None if extra_digits is None else round_thresholds(values, extra_digits)
        cuts = _candidates(values, grid)
        return cuts, *_errors(positive, values, cuts)

    def choose(miss_cost: float, alarm_cost: float) -> float:
        exact, least = _cheapest(*errors(None), miss_cost, alarm_cost)
        rounded = (_cheapest(*errors(digits), miss_cost, alarm_cost) for digits in range(12))
        return next((chosen for chosen, cost in rounded if cost <= 1.01 * least), exact)

    return choose


def _cheapest(
    cuts: Floats, misses: np.ndarray, alarms: np.ndarray, miss_cost: float, alarm_cost: float
) -> tuple[float, float]:
    """The threshold, and its cost."""
    cost = miss_cost * misses + alarm_cost * alarms
    # 3 x 0.1 and 1 x 0.3 are a tie, though their last binary digits differ.
    best = np.argmax(cost <= cost.min() * (1 + 1e-13))
    return float(cuts[best]), float(cost[best])


def _checked(thresholds: ArrayLike) -> Floats:
    cuts = np.asarray(thresholds, dtype=float).ravel()
    if np.isnan(cuts).any():
        raise InputError("A threshold must be a number, not NaN.")
    return cuts


def _candidates(values: Floats, thresholds: ArrayLike | None) -> Floats:
    return np.unique(np.append(values if thresholds is None else _checked(thresholds), np.inf))


def _errors(positive: Flags, values: Floats, cuts: Floats) -> tuple[np.ndarray, np.ndarray]:
    """Misses and false alarms at each threshold."""
    negatives = np.sort(values[~positive])
    misses = np.searchsorted(np.sort(values[positive]), cuts)
    return misses, len(negatives) - np.searchsorted(negatives, cuts)
