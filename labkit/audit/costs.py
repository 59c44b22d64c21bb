"""What each row's mistake costs, what each threshold costs, and the cheapest one."""

import math
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit.audit.arrays import (
    Flags,
    Floats,
    divide,
    groups_of,
    labels_and_scores,
    not_probabilities,
    numbers,
    same_order,
)
from labkit.errors import InputError

LEAST_GROUPS = 8
"""With fewer groups, the spread between them is too unsteady to use, and slices go by rows."""


@dataclass(frozen=True)
class PricedRows:
    """The one way in which decisions are priced: each row has two costs and a weight."""

    positive: Flags
    scores: Floats
    miss: Floats
    alarm: Floats
    weight: Floats
    """How many rows in use this row stands for. The mean is 1."""
    flagged: Flags
    position: np.ndarray
    """Where each row stood before others were left out."""
    group: np.ndarray | None = None
    """Rows with one number here, such as those of one week, are not independent."""

    @classmethod
    def of(
        cls,
        y: ArrayLike,
        scores: ArrayLike,
        miss_cost: ArrayLike = 10,
        alarm_cost: ArrayLike = 1,
        prevalence: float | None = None,
    ) -> "PricedRows":
        """Each cost is one number, or one for each row. No row is flagged yet."""
        same_order(y, scores, miss_cost, alarm_cost)
        positive, values = labels_and_scores(y, scores)
        rows, rate = len(positive), positive.mean()
        weight = np.broadcast_to(1.0, rows)
        if prevalence is not None:
            if not 0 < prevalence < 1:
                raise InputError(f"The prevalence must be a share, such as 0.03, not {prevalence}.")
            if 0 < rate < 1:
                weight = np.where(positive, prevalence / rate, (1 - prevalence) / (1 - rate))
        costs = _each("miss", miss_cost, rows), _each("false alarm", alarm_cost, rows)
        return cls(positive, values, *costs, weight, np.zeros(rows, bool), np.arange(rows))

    def in_groups(self, groups: ArrayLike | None) -> "PricedRows":
        group = None if groups is None else groups_of(groups, len(self.scores))[0]
        return replace(self, group=group)

    @property
    def groups(self) -> int:
        return 0 if self.group is None else int(self.group.max()) + 1

    def only(self, rows: np.ndarray) -> "PricedRows":
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(self, **{k: v[rows] for k, v in columns.items() if v is not None})

    @cached_property
    def order(self) -> np.ndarray:
        """The rows from the lowest score to the highest."""
        return np.argsort(self.scores)

    @cached_property
    def stake(self) -> Floats:
        """What the wrong decision on each row adds to the total cost."""
        return self.weight * np.where(self.positive, self.miss, self.alarm)

    @cached_property
    def large_stakes(self) -> Floats:
        """The stake of a negative and of a positive, as a mean in which large ones count more."""
        totals, squares = (np.bincount(self.positive, self.stake**n, 2) for n in (1, 2))
        return np.where(totals > 0, divide(squares, totals), [self.alarm.mean(), self.miss.mean()])

    @property
    def odds(self) -> float:
        """How many times as much a positive weighs as a negative."""
        return self.weight[self.positive.argmax()] / self.weight[self.positive.argmin()]

    def cost_per_row(self, flagged: np.ndarray) -> float:
        """A flag between 0 and 1 is the chance that the row is flagged."""
        return float(np.mean(self.stake * np.abs(np.subtract(self.positive, flagged, dtype=float))))

    def saved(self, other: np.ndarray) -> Floats:
        """What each row's decision saves against the `other` flags."""
        return np.subtract(self.flagged, other, dtype=float) * self.stake * (2 * self.positive - 1)

    @cached_property
    def break_even(self) -> float:
        """The precision above which rows like the flagged ones are worth flagging."""
        miss, alarm = (
            cost[rows].mean() if (rows := self.flagged & side).any() else cost.mean()
            for cost, side in ((self.miss, self.positive), (self.alarm, ~self.positive))
        )
        return float(divide(alarm, alarm + miss))


def _each(mistake: str, cost: ArrayLike, rows: int) -> Floats:
    values = numbers(np.atleast_1d(cost), f"The cost of a {mistake}")
    if len(values) not in (1, rows):
        raise InputError(f"There are {rows:,} labels but {len(values):,} costs of a {mistake}.")
    if values.min() < 0:
        raise InputError(f"The cost of a {mistake} must be from 0 up, not {values.min():g}.")
    return np.broadcast_to(values, rows)


@dataclass(frozen=True)
class Thresholds:
    """What any threshold would do to these rows."""

    rows: PricedRows
    capacity: float | None = None
    """The largest share of the rows that may be flagged."""
    cost_weighted: bool = False
    """If so, thresholds apply to p x miss / (p x miss + (1 - p) x alarm), for a score p."""

    @cached_property
    def scores(self) -> Floats:
        """What a threshold applies to."""
        p, miss, alarm = self.rows.scores, self.rows.miss, self.rows.alarm
        if not self.cost_weighted:
            return p
        return np.nan_to_num(divide(p * miss, p * miss + (1 - p) * alarm))

    def at(self, threshold: float, groups: ArrayLike | None = None) -> PricedRows:
        """The rows, with the flags that this threshold gives."""
        flagged = self.scores >= _cuts(threshold)
        if self.capacity is not None:
            flagged &= self._within_capacity
        return replace(self.rows, flagged=flagged).in_groups(groups)

    def curve(self, cuts: Floats) -> pd.DataFrame:
        positive, weight = self.rows.positive[self._order], self.rows.weight[self._order]
        below = np.searchsorted(self._sorted, cuts)
        caught, alarms = (_from_here_up(rows)[below] for rows in (positive, ~positive))
        hits, flagged = (_from_here_up(rows)[below] for rows in (weight * positive, weight))
        no_recall = "" if positive.any() else "no positives"
        no_precision = "; ".join(filter(None, [no_recall, "nothing flagged"]))
        columns = {
            "cost": self._cost(below),
            "flagged": flagged / len(positive),
            "precision": divide(hits, flagged),
            "recall": divide(caught, positive.sum()),
            "misses": positive.sum() - caught,
            "false_alarms": alarms,
            "note": np.array([no_recall, no_precision], dtype=object)[(flagged == 0).astype(int)],
        }
        return pd.DataFrame(columns, index=pd.Index(cuts, name="threshold"))

    def cheapest(self, cuts: Floats, factor: float = 1) -> tuple[float, float]:
        """The cheapest of `cuts` and infinity, and its cost. `factor` multiplies a miss's."""
        cuts = np.unique(np.append(cuts, np.inf))
        cost = self._cost(np.searchsorted(self._sorted, cuts), factor)
        # 3 x 0.1 and 1 x 0.3 are a tie, though their last binary digits differ.
        best = np.argmax(cost <= cost.min() * (1 + 1e-11))
        return float(cuts[best]), float(cost[best])

    def choose(self, factor: float = 1) -> float:
        """The threshold that the report uses, with misses `factor` times as expensive."""
        every = self._cost(self._starts, factor)
        if self.cost_weighted:
            # The break-even rule is fitted to nothing, so it does not carry one period's positive
            # rate into the next. It is given up if it loses over a quarter of the possible saving.
            rule = float(f"{1 / (1 + factor):.3g}")
            loss = self._cost(np.searchsorted(self._sorted, rule), factor) - every.min()
            if loss <= (min(every[0], every[-1]) - every.min()) / 4:
                return rule
        rounded = (self.cheapest(self.round(digits), factor) for digits in range(12))
        near = (cut for cut, cost in rounded if cost <= 1.01 * every.min())
        return next(near, float(np.append(self._sorted, np.inf)[self._starts[every.argmin()]]))

    def round(self, extra_digits: int = 0) -> Floats:
        """The scores rounded down to thresholds that a person would write: 0.35, or 620."""
        values = self._sorted
        # About 20 to 200 steps from the lowest score to the highest.
        digits = min(2 - np.ceil(np.log10((values[-1] - values[0] or 1) / 2)) + extra_digits, 300)
        up, down = 10.0 ** max(digits, 0), 10.0 ** max(-digits, 0)  # exact, as 0.01 is not
        steps = np.rint(values * up / down)
        steps -= steps * down / up > values
        return steps[np.r_[True, steps[1:] > steps[:-1]]] * down / up + 0.0  # and never "-0"

    def in_effect(self, threshold: float) -> float:
        """`threshold`, or if the capacity stops sooner, the roundest one that stops there too."""
        flagged = self.at(threshold).flagged
        if math.isfinite(threshold) and flagged.sum() == (self.scores >= threshold).sum():
            return threshold
        lowest = self.scores.min(initial=np.inf, where=flagged)
        under = self.scores.max(initial=-np.inf, where=~flagged)
        cuts = (cut for steps in map(self.round, range(12)) for cut in steps[steps > under][:1])
        return float(next((cut for cut in cuts if cut <= lowest), lowest))

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(self.scores)

    @cached_property
    def _sorted(self) -> Floats:
        return self.scores[self._order]

    @cached_property
    def _starts(self) -> np.ndarray:
        """How many rows lie below each distinct score, and below infinity."""
        return np.flatnonzero(np.r_[True, np.diff(self._sorted) > 0, True])

    @cached_property
    def _totals(self) -> tuple[Floats, Floats]:
        stake, positive = self.rows.stake[self._order], self.rows.positive[self._order]
        return np.r_[0, np.cumsum(stake * positive)], _from_here_up(stake * ~positive)

    def _cost(self, below: ArrayLike, factor: float = 1) -> Floats:
        misses, alarms = (total.take(np.asarray(below)) for total in self._totals)
        return (factor * misses + alarms) / len(self.scores)

    @cached_property
    def _within_capacity(self) -> Flags:
        # Ties are split at random: a rule that flags too many must not be left flagging nobody.
        shuffled = np.random.default_rng(0).permutation(len(self.scores))
        order = shuffled[np.argsort(-self.scores[shuffled], kind="stable")]
        used = np.empty(len(order))
        used[order] = self.rows.weight[order].cumsum() / len(order)
        return used <= (self.capacity or 0) + 1e-12


def _from_here_up(values: np.ndarray) -> np.ndarray:
    return np.r_[np.cumsum(values[::-1])[::-1], 0]


@dataclass(frozen=True)
class Decision:
    """Which rows are flagged, and how that is priced. The report and the gate share it."""

    threshold: float
    miss_cost: float | str
    """A number, or the name of a column."""
    alarm_cost: float | str
    prevalence: float | None = None
    capacity: float | None = None
    cost_weighted: bool = False
    chosen_on: str | None = None
    """The part of the rows that chose the threshold, or None if no rows did."""
    assumed: tuple[str, ...] = ()
    """The mistakes whose cost nobody gave: "miss", "false alarm"."""

    def on(self, y: ArrayLike, scores: ArrayLike, columns: pd.DataFrame | None) -> Thresholds:
        """This decision's terms for some rows. `columns` holds any cost that is a column."""
        if self.capacity is not None and not 0 < self.capacity <= 1:
            raise InputError(f"The capacity must be a share, such as 0.1, not {self.capacity:g}.")
        miss, alarm = (_column(cost, columns) for cost in (self.miss_cost, self.alarm_cost))
        rows = PricedRows.of(y, scores, miss, alarm, self.prevalence)
        return Thresholds(rows, self.capacity, self.cost_weighted and not not_probabilities(scores))


def _column(cost: float | str, columns: pd.DataFrame | None) -> ArrayLike:
    if not isinstance(cost, str):
        return cost
    if columns is None or cost not in columns:
        raise InputError(f"{cost!r} is not a number, or a column that was given under `costs`.")
    return columns[cost]


def cost_curve(
    y: ArrayLike,
    scores: ArrayLike,
    thresholds: ArrayLike | None = None,
    miss_cost: ArrayLike = 10,
    alarm_cost: ArrayLike = 1,
    prevalence: float | None = None,
) -> pd.DataFrame:
    """A row per threshold: `cost` per row, `flagged` (a share), `precision`, `recall`, `misses`,
    `false_alarms`, and a `note` that says why a value is NaN.

    Without `thresholds`, every distinct score is tried, and then infinity, which flags nobody.
    """
    rows = Thresholds(PricedRows.of(y, scores, miss_cost, alarm_cost, prevalence))
    return rows.curve(np.union1d(rows.scores, np.inf) if thresholds is None else _cuts(thresholds))


def choose_threshold(
    y: ArrayLike,
    scores: ArrayLike,
    thresholds: ArrayLike | None = None,
    miss_cost: ArrayLike = 10,
    alarm_cost: ArrayLike = 1,
    prevalence: float | None = None,
) -> float:
    """The cheapest of `thresholds` (every distinct score by default), the lowest on a tie.

    Flagging nobody is always a candidate. If it wins, the answer is infinity.
    """
    rows = Thresholds(PricedRows.of(y, scores, miss_cost, alarm_cost, prevalence))
    return rows.cheapest(rows.scores if thresholds is None else _cuts(thresholds))[0]


def choose_round_threshold(
    y: ArrayLike,
    scores: ArrayLike,
    miss_cost: ArrayLike = 10,
    alarm_cost: ArrayLike = 1,
    prevalence: float | None = None,
) -> float:
    """The cheapest round threshold, with more digits only if they would save over 1% of the cost.

    Digits that save less than that fit the noise in these rows, and nobody remembers them.
    """
    return Thresholds(PricedRows.of(y, scores, miss_cost, alarm_cost, prevalence)).choose()


def _cuts(thresholds: ArrayLike) -> Floats:
    cuts = np.asarray(thresholds, dtype=float).ravel()
    if np.isnan(cuts).any():
        raise InputError("A threshold must be a number, not NaN.")
    return cuts
