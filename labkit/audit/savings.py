"""What a decision saves against the cheapest thing that you could do without it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from labkit.audit.arrays import (
    Flags,
    check_costs,
    flags,
    groups_of,
    labels_and_scores,
    not_probabilities,
)
from labkit.audit.costs import round_chooser
from labkit.audit.reading.predictions import Predictions
from labkit.errors import InputError

RATIOS = (1, 2, 3, 5, 10, 20, 30, 50)
RESAMPLES = 10_000
FEW_GROUPS = 15
"""Resampling fewer groups gives too narrow an interval, so Student's t is used for them."""
_MANY_GROUPS = 200  # from here on t gives the same interval as resampling, and is quicker
STRICT_LEVEL = 0.999
"""About what a 95% interval needs if it is to hold at every threshold at once, and so at the best
of them (Miller and Siegmund's maximally selected statistic)."""
_FACTORS = (0.1, 0.2, 0.5, 1, 2, 5, 10)


def saving(
    y: ArrayLike,
    scores: ArrayLike,
    threshold: float,
    miss_cost: float = 10,
    alarm_cost: float = 1,
    *,
    baseline: ArrayLike | None = None,
    baseline_threshold: float | None = None,
    groups: ArrayLike | None = None,
    level: float = 0.95,
    seed: int = 0,
) -> pd.DataFrame:
    """What flagging at `threshold` saves per row. A negative saving is a loss.

    Rows: `nobody`, `everybody`, `baseline` (if given), and `cheapest`, which is the one to report.
    Columns: `against` (the alternative's name), `cost` (the decision's), `alternative_cost`,
    `saving`, and its interval `low`, `high`.

    With `groups`, such as each row's week, whole groups are resampled, and one group alone gives
    no interval. The baseline flags at `baseline_threshold`, or else at its cheapest on these rows.
    For a decision that is not one threshold, pass its flags as `scores`, with a threshold of 1.
    """
    check_costs(miss_cost, alarm_cost)
    if not 0 < level < 1:
        raise InputError(f"level must lie between 0 and 1, such as 0.95, not {level}.")
    positive, values = labels_and_scores(y, scores)
    others = {"nobody": np.zeros_like(positive), "everybody": np.ones_like(positive)}
    if baseline is not None:
        if baseline_threshold is None:
            baseline_threshold = round_chooser(y, baseline)(miss_cost, alarm_cost)
        others["baseline"] = flags(labels_and_scores(y, baseline)[1], baseline_threshold)
    group = None if groups is None else groups_of(groups, len(values))[0]
    pricing = _Pricing(positive, miss_cost, alarm_cost, group, (1 - level) / 2, seed)
    return pricing.table(flags(values, threshold), others)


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
    values = labels_and_scores(y, scores)[1]
    if threshold is None and (problem := not_probabilities(values)):
        raise InputError(f"{problem}, so give a threshold, or one for each ratio.")
    cuts = _each(1 / (1 + costs) if threshold is None else threshold, len(costs))
    rows = [
        saving(
            y, values, cut, cost, baseline=baseline, baseline_threshold=b, groups=groups, seed=seed
        ).loc[["cheapest"]]
        for cost, cut, b in zip(costs, cuts, _each(baseline_threshold, len(costs)), strict=True)
    ]
    return pd.concat(rows).set_axis(pd.Index(ratios, name="ratio")).assign(threshold=cuts)


def _each(thresholds: ArrayLike | None, ratios: int) -> list:
    given = np.ravel(np.asarray(thresholds)).tolist()
    if len(given) not in (1, ratios):
        raise InputError(f"There are {ratios} ratios but {len(given)} thresholds.")
    return given * (ratios // len(given))


@dataclass(frozen=True)
class _Pricing:
    positive: Flags
    miss_cost: float
    alarm_cost: float
    group: np.ndarray | None
    tail: float
    seed: int

    def table(self, flagged: Flags, others: Mapping[str, Flags]) -> pd.DataFrame:
        cost = self._cost(flagged)
        names, costs = list(others), np.array([self._cost(other) for other in others.values()])
        ends = np.array([self._interval(flagged, other) for other in others.values()])
        names, costs = [*names, names[costs.argmin()]], np.append(costs, costs.min())
        # The decision must beat every alternative, so each end is the lowest of its kind.
        low, high = np.vstack([ends, ends.min(axis=0)]).T
        saved = np.where(np.isclose(costs, cost, rtol=1e-13, atol=0), 0, costs - cost)
        columns = {"against": names, "cost": cost, "alternative_cost": costs, "saving": saved}
        return pd.DataFrame(columns | {"low": low, "high": high}, index=[*others, "cheapest"])

    def _cost(self, flagged: Flags) -> float:
        misses = np.count_nonzero(self.positive & ~flagged)
        alarms = np.count_nonzero(flagged & ~self.positive)
        return (self.miss_cost * misses + self.alarm_cost * alarms) / len(flagged)

    def _interval(self, flagged: Flags, other: Flags) -> tuple[float, float]:
        # Only a row on which the two differ saves or loses anything.
        kind = 4 * flagged.view(np.int8) + 2 * other.view(np.int8) + self.positive
        alarm, miss = self.alarm_cost, self.miss_cost
        worth = np.array([0, 0, alarm, -miss, -alarm, miss, 0, 0])
        low, high = self._by_rows(np.bincount(kind, minlength=8), worth)
        if self.group is None or not (flagged != other).any():
            return low, high
        ends = self._by_groups(np.bincount(self.group, worth[kind]), np.bincount(self.group))
        # A few groups can agree by luck, but they never know more than their rows do.
        return np.minimum(low, ends[0]), np.maximum(high, ends[1])

    def _by_rows(self, counts: np.ndarray, worth: np.ndarray) -> np.ndarray:
        """Resample the counts (the Bayesian bootstrap), with half a row of each outcome added.

        Without it, 20 unflagged rows that happen to hold no positive would prove a saving.
        """
        seen = counts.reshape(4, 2).any(axis=1).repeat(2)
        shares = np.random.default_rng(self.seed).dirichlet(counts[seen] + 0.5, RESAMPLES)
        ends = np.quantile(shares @ worth[seen], [self.tail, 1 - self.tail])
        return np.sort([*ends, counts @ worth / counts.sum()])[[0, -1]]

    def _by_groups(self, saved: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        groups, mean = len(sizes), saved.sum() / sizes.sum()
        if groups < 2:
            return np.full(2, np.nan)
        # One large group among many small ones counts as few.
        equal_groups = sizes.sum() ** 2 / (sizes**2).sum()
        if equal_groups >= FEW_GROUPS and groups < _MANY_GROUPS:
            picks = np.random.default_rng(self.seed).integers(groups, size=(RESAMPLES, groups))
            means = saved[picks].sum(axis=1) / sizes[picks].sum(axis=1)
            return np.quantile(means, [self.tail, 1 - self.tail])
        left_out = (saved.sum() - saved) / (sizes.sum() - sizes)  # the jackknife
        error = np.sqrt((groups - 1) * np.mean((left_out - mean) ** 2))
        return mean + stdtrit(max(equal_groups - 1, 1), self.tail) * error * np.array([1, -1])


def pays(cheapest: pd.Series) -> bool | None:
    """Whether the `cheapest` row of `saving` shows a saving, or None if it cannot tell.

    It does not pay if even the top of the interval is under 1% of the alternative's cost.
    """
    if cheapest["low"] > 0:
        return True
    return False if cheapest["high"] <= 0.01 * cheapest["alternative_cost"] else None


@dataclass(frozen=True)
class Decision:
    threshold: float
    chosen_on: str | None
    """The part of the rows that chose the threshold, or None if it was given."""
    miss_cost: float
    alarm_cost: float
    assumed: tuple[str, ...] = ()
    """The mistakes whose cost nobody gave: "miss", "false alarm"."""

    @property
    def break_even(self) -> float:
        """The precision above which flagging pays, when only false alarms are paid for."""
        return self.alarm_cost / (self.alarm_cost + self.miss_cost)

    @property
    def terms(self) -> tuple[float, float, float]:
        return self.threshold, self.miss_cost, self.alarm_cost


@dataclass(frozen=True)
class Units:
    """What is resampled in place of rows."""

    kind: str
    """One of week, month and group."""
    keys: pd.Series
    """For every row of the file, under its column's name."""

    def of(self, rows: Predictions) -> pd.Series:
        return self.keys.loc[rows.y.index]


@dataclass(frozen=True)
class Savings:
    table: pd.DataFrame
    """What `saving` gives on the last part."""
    baseline_threshold: float | None
    curve: pd.DataFrame
    """What `saving_curve` gives, in the unit of the costs."""
    strict: pd.Series | None
    """If the same rows chose the threshold: the `cheapest` row at `STRICT_LEVEL`."""

    @property
    def cheapest(self) -> pd.Series:
        return self.table.loc["cheapest"]


def units_of(rows: Predictions, judged: Predictions, decision: Decision) -> Units | None:
    """The file's weeks or its groups. If it has both, those that leave the saving less certain."""
    options = (
        []
        if rows.groups is None
        else [Units("group", rows.groups.cat.codes.rename(rows.groups.name))]
    )
    if rows.dates is not None:
        kind = "month" if (rows.dates.dt.day == 1).all() else "week"
        options.append(Units(kind, rows.dates.dt.to_period("W").astype("int64")))
    if len(options) < 2:
        return options[0] if options else None

    def width(units: Units) -> float:
        row = saving(judged.y, judged.scores, *decision.terms, groups=units.of(judged)).iloc[-1]
        return np.nan_to_num(row["high"] - row["low"], nan=-1)

    return max(options, key=width)


def price(
    studied: Predictions, judged: Predictions, decision: Decision, units: Units | None
) -> Savings:
    """Thresholds, the baseline's too, are chosen on `studied`, and priced on `judged`."""
    groups = None if units is None else units.of(judged)
    scale = decision.alarm_cost or decision.miss_cost / 10
    ratios = [(decision.miss_cost or scale) / scale * factor for factor in _FACTORS]
    costs = [(decision.miss_cost, decision.alarm_cost), *((r * scale, scale) for r in ratios)]

    def thresholds(scores: pd.Series) -> list[float]:
        choose = round_chooser(studied.y, scores)
        return [choose(*pair) for pair in costs]

    rule = None if studied.baseline is None else thresholds(studied.baseline)
    at_own, at_others = (rule[0], rule[1:]) if rule else (None, None)
    shared: dict[str, Any] = {"baseline": judged.baseline, "groups": groups}
    at_own_costs = partial(
        saving,
        judged.y,
        judged.scores,
        *decision.terms,
        baseline_threshold=at_own,
        **shared,
    )
    own = thresholds(studied.scores)[1:] if decision.chosen_on else decision.threshold
    curve = saving_curve(
        judged.y, judged.scores, ratios, own, baseline_threshold=at_others, **shared
    )
    curve[["cost", "alternative_cost", "saving", "low", "high"]] *= scale
    strict = None
    if studied is judged and decision.chosen_on:
        strict = at_own_costs(level=STRICT_LEVEL).loc["cheapest"]
    return Savings(at_own_costs(), at_own, curve, strict)
