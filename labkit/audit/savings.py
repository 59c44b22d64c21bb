"""What a decision saves against the cheapest thing that you could do without it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from labkit.audit.arrays import Floats, divide, not_probabilities, same_order
from labkit.audit.bootstrap import widened
from labkit.audit.costs import PricedRows, Thresholds
from labkit.errors import InputError

RATIOS = (1, 2, 3, 5, 10, 20, 30, 50)
RESAMPLES = 10_000
FEW_GROUPS = 15
"""Resampling fewer groups gives too narrow an interval, so Student's t is used for them."""
_MANY_GROUPS = 200  # from here on t gives the same interval as resampling, and is quicker


def saving(
    y: ArrayLike,
    scores: ArrayLike,
    threshold: float,
    miss_cost: ArrayLike = 10,
    alarm_cost: ArrayLike = 1,
    *,
    baseline: ArrayLike | None = None,
    baseline_threshold: float | None = None,
    groups: ArrayLike | None = None,
    prevalence: float | None = None,
    level: float = 0.95,
    seed: int = 0,
) -> pd.DataFrame:
    """What flagging at `threshold` saves per row. A negative saving is a loss.

    Rows: `nobody`, `everybody`, `costs` (flagging by the rows' costs alone, if they differ),
    `baseline` (if given), and `cheapest`, which is the one to report. Columns: `against` (the
    alternative's name), `cost` (the decision's), `alternative_cost`, `saving`, and its interval
    `low`, `high`.

    With `groups`, such as each row's week, whole groups are resampled, and one group alone gives
    no interval. The baseline flags at `baseline_threshold`, or else at its cheapest on these rows.
    For a decision that is not one threshold, pass its flags as `scores`, with a threshold of 1.
    """
    if not 0 < level < 1:
        raise InputError(f"level must lie between 0 and 1, such as 0.95, not {level}.")
    same_order(y, scores, baseline, groups)
    terms = miss_cost, alarm_cost, prevalence
    model = Thresholds(PricedRows.of(y, scores, *terms))
    rule = None if baseline is None else Thresholds(PricedRows.of(y, baseline, *terms))
    others = alternatives(model, rule, baseline_threshold)
    return saving_table(model.at(threshold, groups), others, level, seed)


def saving_curve(
    y: ArrayLike,
    scores: ArrayLike,
    ratios: Sequence[float] = RATIOS,
    threshold: float | Sequence[float] | None = None,
    *,
    baseline: ArrayLike | None = None,
    baseline_threshold: float | Sequence[float] | None = None,
    groups: ArrayLike | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """A decision curve: the `cheapest` row of `saving`, with its `threshold`, for each ratio.

    A false alarm costs 1, and a miss costs the ratio. Each threshold is one number, or one for each
    ratio. With no `threshold` the scores must be probabilities, flagged at 1 / (1 + ratio).
    """
    costs = np.asarray(ratios, dtype=float)
    if costs.ndim != 1 or not len(costs) or not (costs >= 0).all():
        raise InputError("ratios must be a list of numbers from 0 up, such as [2, 5, 10].")
    if threshold is None and (problem := not_probabilities(scores)):
        raise InputError(f"{problem}, so give a threshold, or one for each ratio.")
    cuts = _each(1 / (1 + costs) if threshold is None else threshold, len(costs))
    rows = [
        saving(
            y, scores, cut, cost, baseline=baseline, baseline_threshold=b, groups=groups, seed=seed
        ).loc[["cheapest"]]
        for cost, cut, b in zip(costs, cuts, _each(baseline_threshold, len(costs)), strict=True)
    ]
    return pd.concat(rows).set_axis(pd.Index(ratios, name="ratio")).assign(threshold=cuts)


def _each(thresholds: ArrayLike | None, ratios: int) -> list:
    listed = np.ravel(np.asarray(thresholds)).tolist()
    if len(listed) not in (1, ratios):
        raise InputError(f"There are {ratios} ratios but {len(listed)} thresholds.")
    return listed * (ratios // len(listed))


def alternatives(
    model: Thresholds, baseline: Thresholds | None, threshold: float | None, factor: float = 1
) -> dict[str, np.ndarray]:
    """Each one's flags. With no `threshold`, the baseline gets its cheapest on these rows."""
    rows, capacity = model.rows, model.capacity
    nobody = np.zeros(len(rows.scores), bool)
    found: dict[str, np.ndarray] = {"nobody": nobody}
    found |= {"everybody": ~nobody} if capacity is None else {"random": nobody + capacity}
    # Where the costs differ from row to row, they alone can say whom to flag.
    if np.ptp(urgency := np.nan_to_num(divide(rows.miss, rows.miss + rows.alarm))) > 1e-12:
        by_costs = Thresholds(replace(rows, scores=urgency), capacity)
        found["costs"] = by_costs.at(by_costs.choose(factor)).flagged
    if baseline is not None:
        threshold = baseline.choose(factor) if threshold is None else threshold
        found["baseline"] = baseline.at(threshold).flagged
    return found


def saving_table(
    rows: PricedRows, others: dict[str, np.ndarray], level: float = 0.95, seed: int = 0
) -> pd.DataFrame:
    """The table of `saving`, for the flags of `rows` against those of `alternatives`."""
    cost, *theirs = map(rows.cost_per_row, [rows.flagged, *others.values()])
    ends = np.array([_interval(rows, other, (1 - level) / 2, seed) for other in others.values()])
    names, costs = [*others, [*others][np.argmin(theirs)]], np.append(theirs, min(theirs))
    # The decision must beat every alternative, so each end is the lowest of its kind.
    low, high = np.vstack([ends, ends.min(axis=0)]).T
    saved = np.where(np.isclose(costs, cost, rtol=1e-13, atol=0), 0, costs - cost)
    columns = {"against": names, "cost": cost, "alternative_cost": costs, "saving": saved}
    return pd.DataFrame(columns | {"low": low, "high": high}, index=[*others, "cheapest"])


def _interval(rows: PricedRows, other: np.ndarray, tail: float, seed: int) -> tuple[float, float]:
    changes = pd.unique(np.subtract(rows.flagged, other, dtype=np.result_type(other, np.int8)))
    if not len(changes := changes[changes != 0]):
        return 0, 0
    # Half a row of each class is added. Without it, 20 unflagged rows that happen to hold no
    # positive would prove a saving.
    unseen, saved = np.outer(changes, rows.large_stakes * [-1, 1]).ravel(), rows.saved(other)
    low, high = _by_rows(saved, unseen, tail, seed)
    if rows.group is None:
        return low, high
    ends = _by_groups(np.bincount(rows.group, saved), np.bincount(rows.group), tail, seed)
    # A few groups can agree by luck, but they never know more than their rows do.
    return np.minimum(low, ends[0]), np.maximum(high, ends[1])


def _by_rows(saved: Floats, unseen: Floats, tail: float, seed: int) -> np.ndarray:
    """The Bayesian bootstrap. Rows that save about the same are resampled as one count."""
    # The top 13 bits of a float are its sign and its size, to within a factor of 1.5.
    kind = (saved + 0.0).view(np.uint64) >> np.uint64(51)
    counts, totals = (np.bincount(kind.view(np.int64), values) for values in (None, saved))
    worth = np.append(totals[counts > 0] / counts[counts > 0], unseen)
    rows = np.append(counts[counts > 0], np.full(len(unseen), 0.5))
    shares = np.random.default_rng(seed).dirichlet(rows, RESAMPLES)
    # Satterthwaite's degrees of freedom: a few expensive rows make the spread itself uncertain.
    if worth.any():
        squares = (worth / np.abs(worth).max()) ** 2
        tail = widened(tail, 1 + 2 * (rows @ squares) ** 2 / (rows @ squares**2))
    return np.sort([*np.quantile(shares @ worth, [tail, 1 - tail]), saved.mean()])[[0, -1]]


def _by_groups(saved: np.ndarray, sizes: np.ndarray, tail: float, seed: int) -> np.ndarray:
    groups, mean = len(sizes), saved.sum() / sizes.sum()
    if groups < 2:
        return np.full(2, np.nan)
    # One large group among many small ones counts as few.
    equal_groups = sizes.sum() ** 2 / (sizes**2).sum()
    if equal_groups >= FEW_GROUPS and groups < _MANY_GROUPS:
        picks = np.random.default_rng(seed).integers(groups, size=(RESAMPLES, groups))
        tail = widened(tail, equal_groups)
        return np.quantile(saved[picks].sum(axis=1) / sizes[picks].sum(axis=1), [tail, 1 - tail])
    left_out = (saved.sum() - saved) / (sizes.sum() - sizes)  # the jackknife
    error = np.sqrt((groups - 1) * np.mean((left_out - mean) ** 2))
    return mean + stdtrit(max(equal_groups - 1, 1), tail) * error * np.array([1, -1])


def pays(cheapest: pd.Series) -> bool | None:
    """Whether the `cheapest` row of `saving` shows a saving, or None if it cannot tell.

    It does not pay if even the top of the interval is under 1% of the alternative's cost.
    """
    if cheapest["low"] > 0:
        return True
    return False if cheapest["high"] <= 0.01 * cheapest["alternative_cost"] else None
