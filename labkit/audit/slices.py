"""Where one threshold goes wrong: in each slice, in each period, and row by row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit.audit.arrays import (
    Flags,
    Floats,
    called,
    divide,
    groups_of,
    labels_and_scores,
    same_order,
    slice_columns,
    with_odds,
)
from labkit.audit.costs import LEAST_GROUPS, PricedRows, Thresholds
from labkit.audit.rates import GroupCounts, Rate
from labkit.audit.reading.cells import MAX_SLICES
from labkit.audit.reading.columns import fold
from labkit.errors import InputError

PERIODS = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
# Which of (true negative, false alarm, miss, caught) are a rate's hits, and which its trials.
_RATES = {
    "positive_rate": ([0, 0, 1, 1], [1, 1, 1, 1]),
    "precision": ([0, 0, 0, 1], [0, 1, 0, 1]),
    "recall": ([0, 0, 0, 1], [0, 0, 1, 1]),
    "false_positive_rate": ([0, 1, 0, 0], [1, 1, 0, 0]),
    "false_omission_rate": ([0, 0, 1, 0], [1, 0, 1, 0]),
}


@dataclass(frozen=True)
class Slicing:
    """One column, or two crossed: each row's slice, as a position in `names`."""

    codes: np.ndarray
    names: pd.Index
    values: list[dict[str, str]]
    """For each slice, the value that its rows have in each column."""

    @classmethod
    def of(cls, keys: ArrayLike, rows: int) -> "Slicing":
        codes, names = groups_of(keys, rows)
        return cls(codes, names, [{str(names.name): slice_name(name)} for name in names])

    def crossed(self, other: "Slicing") -> "Slicing":
        codes, pairs = pd.factorize(self.codes * len(other.names) + other.codes, sort=True)
        places = zip(*np.divmod(pairs, len(other.names)), strict=True)
        values = [self.values[a] | other.values[b] for a, b in places]
        names = [" × ".join(each.values()) for each in values]
        return Slicing(codes, pd.Index(names, name=" × ".join(values[0])), values)

    def where(self, place: int) -> str:
        """What is true of a slice's rows, such as "age is 'over 60' and plan is 'yearly'"."""
        return " and ".join(f"{name} is '{value}'" for name, value in self.values[place].items())


def slicings(columns: pd.DataFrame, cross: Sequence[Sequence[str]]) -> dict[str, Slicing]:
    """Each pair in `cross` once, and then each column alone."""
    single = {str(name): Slicing.of(keys, len(keys)) for name, keys in columns.items()}
    names, pairs = {fold(name): name for name in single} | {name: name for name in single}, {}
    for asked in cross:
        pair = [names.get(name) or names.get(fold(name), "") for name in asked]
        if len(set(pair) - {""}) != 2 or len(pair) != 2:
            raise InputError(f"To cross, name two different slice columns, not {asked!r}.")
        pairs[frozenset(pair)] = crossed = single[pair[0]].crossed(single[pair[1]])
        if len(crossed.names) > MAX_SLICES:
            raise InputError(
                f"Crossing {pair[0]!r} and {pair[1]!r} gives {len(crossed.names):,} slices, and "
                f"the limit is {MAX_SLICES:,}. Group their values first."
            )
    return {str(each.names.name): each for each in pairs.values()} | single


class Partition:
    """Rows divided into slices, and what happened in each. With no keys, all are one slice."""

    def __init__(self, rows: PricedRows, keys: ArrayLike | Slicing | None = None) -> None:
        size = len(rows.scores)
        keys = np.zeros(size, int) if keys is None else keys
        self.slicing = keys if isinstance(keys, Slicing) else Slicing.of(keys, size)
        self.codes, self.names = self.slicing.codes[rows.position], self.slicing.names
        self.rows, self._outcome = rows, 2 * rows.positive + rows.flagged
        self.counts, self.weights, self.stakes = (
            self._count(self.codes, len(self.names), v) for v in (None, rows.weight, rows.stake)
        )
        """For each slice, totals over true negatives, false alarms, misses and caught positives."""
        self.negatives, self.positives = self.counts.reshape(-1, 2, 2).sum(axis=2).T
        each = divide(
            self.weights.reshape(-1, 2, 2).sum(axis=2).T, [self.negatives, self.positives]
        )
        # A slice that lacks a class takes that class's weight from the other slices.
        each = np.where(np.isnan(each), np.fmax.reduce(each, axis=1, keepdims=True), each)
        self.odds = np.nan_to_num(each[1] / each[0], nan=1)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The table of `by_slice`, for the slices that have rows."""
        rows, positives, negatives = self.rows, self.positives, self.negatives
        _, alarms, misses, caught = self.counts.T
        n, flagged, weight = positives + negatives, alarms + caught, self.weights.sum(axis=1)
        cost, members = divide(self.stakes.T, weight), np.split(self.order, n.cumsum()[:-1])
        scores = np.bincount(self.codes, rows.scores * rows.weight, len(n))
        counts = {"no positives": positives, "no negatives": negatives, "nothing flagged": flagged}
        rates = ("positive_rate", "precision", "recall", "false_positive_rate", "roc_auc")
        columns = {
            "n": n,
            "positives": positives,
            "misses": misses,
            "false_alarms": alarms,
            "mean_score": divide(scores, weight),
            "flagged": divide(self.weights[:, 1::2].sum(axis=1), weight),
            **{k: v for name in rates for k, v in self.rate(name).columns(name).items()},
            "lift": list(map(self._lift, members, self.odds)),
            "cost": cost[1] + cost[2],
            "cost_nobody": cost[2] + cost[3],
            "cost_everybody": cost[0] + cost[1],
            "note": ["; ".join(why for why in counts if not counts[why][i]) for i in range(len(n))],
        }
        return pd.DataFrame(columns, index=self.names)[n > 0]

    def _lift(self, members: np.ndarray, odds: float) -> float:
        positive, scores = self.rows.positive[members], self.rows.scores[members]
        if not len(hits := scores[positive]):
            return np.nan
        caught, flagged = (len(rows) - np.searchsorted(rows, hits) for rows in (hits, scores))
        return float(with_odds(caught / flagged, odds).mean() / with_odds(positive.mean(), odds))

    def rate(self, name: str) -> Rate:
        if name == "roc_auc":
            return self._auc
        hits, trials = np.array(_RATES[name])
        rate = self._rate(hits, trials, self.counts, None)
        return rate if name in ("recall", "false_positive_rate") else replace(rate, odds=self.odds)

    def cost_of_errors(self, flagged: bool) -> tuple[Rate, float]:
        """The errors among the flagged rows, or among the others, and their break-even rate.

        Above that rate the opposite decision costs less. A row counts in proportion to its stake.
        """
        wrong, right = np.eye(4)[[1, 3] if flagged else [2, 0]]
        totals = self.stakes.sum(axis=0)
        unit = divide(np.bincount(self._outcome, self.rows.stake**2, 4), totals)
        unit = np.where(totals > 0, unit, np.nan_to_num(unit[[1, 0, 3, 2]], nan=1))
        rate = self._rate(wrong / unit, (wrong + right) / unit, self.stakes, self.rows.stake)
        return rate, float(unit @ right / (unit @ (wrong + right)))

    def _rate(self, hits: Floats, trials: Floats, totals: Floats, each_row: Floats | None) -> Rate:
        by_group = None
        if self._by_group is not None:
            cell, slices, groups = self._by_group
            cells = self._count(cell, len(slices), each_row)
            by_group = GroupCounts(slices, groups, cells @ hits, cells @ trials)
        return Rate(totals @ hits, totals @ trials, by_group)

    @cached_property
    def order(self) -> np.ndarray:
        """The rows slice by slice, and within a slice by score."""
        # NumPy sorts 16-bit numbers in one pass.
        codes = self.codes.astype(np.min_scalar_type(len(self.names)))[self.rows.order]
        return self.rows.order[np.argsort(codes, kind="stable")]

    def _count(self, codes: np.ndarray, size: int, values: Floats | None) -> np.ndarray:
        return np.bincount(4 * codes + self._outcome, values, 4 * size).reshape(-1, 4)

    @cached_property
    def _by_group(self) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
        """Each row's cell, and each cell's slice and group."""
        if self.rows.group is None or self.rows.groups < LEAST_GROUPS:
            return None
        cell, pairs = pd.factorize(self.rows.group * len(self.names) + self.codes)
        groups, slices = np.divmod(pairs, len(self.names))
        if np.bincount(slices).max() == 1:  # the slices are the groups, so each speaks for itself
            return None
        return cell, slices, groups

    @cached_property
    def _auc(self) -> Rate:
        """ROC AUC, as a rate with as many trials as would give it DeLong's variance."""
        codes, positive = self.codes[self.order], self.rows.positive[self.order]
        side = 2 * codes + positive
        sizes = np.column_stack([self.negatives, self.positives])
        wins = divide(self._pairs_won(codes, positive), sizes[:, ::-1].ravel()[side])
        mean, square = (
            divide(np.bincount(side, v, sizes.size).reshape(-1, 2), sizes) for v in (wins, wins**2)
        )
        auc, fewer = mean[:, 1], sizes.min(axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            variance = ((square - mean**2).clip(0) / np.maximum(sizes - 1, 1)).sum(axis=1)
            # A few rows can show no variance by luck. Random scores give the upper limit here.
            most = 3 * sizes.prod(axis=1) / sizes.sum(axis=1)
            trials = np.fmin(np.fmax(auc * (1 - auc) / variance, fewer), most)
        trials, auc = np.where(fewer > 0, trials, 0), np.nan_to_num(auc)
        by_group = None
        if self._by_group is not None:
            cell, slices, groups = self._by_group
            weight = (trials[:, None] / np.maximum(sizes, 1)).ravel()[side]
            shares = weight * (np.nan_to_num(wins) - auc[codes] / 2), weight / 2
            totals = (np.bincount(cell[self.order], share) for share in shares)
            by_group = GroupCounts(slices, groups, *totals)
        return Rate(auc * trials, trials, by_group)

    def _pairs_won(self, codes: np.ndarray, positive: Flags) -> Floats:
        """For each row, how many of its slice's other class it is ranked rightly against."""
        scores = self.rows.scores[self.order]
        starts = np.r_[True, (codes[1:] != codes[:-1]) | (scores[1:] != scores[:-1])]
        edges, tie = np.r_[np.flatnonzero(starts), len(codes)], starts.cumsum() - 1
        positives = np.r_[0, positive.cumsum()][edges]
        # Counted from the first row of all. Half of a tie lies below.
        positives_below = ((positives[:-1] + positives[1:]) / 2)[tie]
        negatives_below = ((edges[:-1] + edges[1:]) / 2)[tie] - positives_below
        return np.where(
            positive,
            negatives_below - (self.negatives.cumsum() - self.negatives)[codes],
            self.positives.cumsum()[codes] - positives_below,
        )


def by_slice(
    y: ArrayLike,
    scores: ArrayLike,
    by: ArrayLike,
    threshold: float,
    miss_cost: ArrayLike = 10,
    alarm_cost: ArrayLike = 1,
    groups: ArrayLike | None = None,
    prevalence: float | None = None,
) -> pd.DataFrame:
    """A row for each value of `by`, in order. Missing values are a slice too, the last.

    If `by` is a DataFrame or a dict, its columns' tables stand one under another.

    Columns: `n`, `positives`, `misses`, `false_alarms`, `mean_score`, `flagged` (a share);
    `positive_rate`, `precision`, `recall`, `false_positive_rate` and `roc_auc`, each with a 95%
    interval in `..._low` and `..._high`; `lift`; `cost`, `cost_nobody` and `cost_everybody`, per
    row; and a `note` that says why a value is NaN.

    The intervals are Wilson's. With `groups`, such as each row's week, they are widened by as much
    as the rows of a group are alike, provided that there are at least 8 groups.
    """
    columns = slice_columns(by)
    same_order(y, scores, groups, *columns.values())
    options = Thresholds(PricedRows.of(y, scores, miss_cost, alarm_cost, prevalence))
    rows = options.at(threshold, groups)
    tables = {name: Partition(rows, keys).table for name, keys in columns.items()}
    return pd.concat(tables) if len(tables) != 1 else tables.popitem()[1]


def by_period(
    y: ArrayLike,
    scores: ArrayLike,
    dates: ArrayLike,
    threshold: float,
    miss_cost: ArrayLike = 10,
    alarm_cost: ArrayLike = 1,
    period: str = "month",
    groups: ArrayLike | None = None,
    prevalence: float | None = None,
) -> pd.DataFrame:
    """The table of `by_slice` for each "day", "week", "month", "quarter" or "year" with rows."""
    if period not in PERIODS:
        raise InputError(f"period must be one of {', '.join(PERIODS)}, not {period!r}.")
    moments = pd.Series(dates)
    if pd.api.types.infer_dtype(moments) not in ("datetime64", "datetime", "date"):
        raise InputError(
            f"{called(dates, 'dates')} must hold dates, not text or numbers. "
            "Convert it with pd.to_datetime, naming its format."
        )
    periods = pd.to_datetime(moments).dt.tz_localize(None).dt.to_period(PERIODS[period])
    by = periods.rename(period) if isinstance(dates, pd.Series) else pd.Index(periods, name=period)
    return by_slice(y, scores, by, threshold, miss_cost, alarm_cost, groups, prevalence)


def slice_name(value: object) -> str:
    name = "(missing)" if pd.isna(value) is True else str(value)
    return name.removesuffix(".0") if isinstance(value, float) else name


def confident_mistakes(
    y: ArrayLike, scores: ArrayLike, threshold: float, k: int = 10
) -> pd.DataFrame:
    """The `k` lowest-scored misses, then the `k` highest-scored false alarms.

    Columns: `mistake`, `score`, and `position` for `frame.iloc`. The index is that of `y`, if any.
    """
    if k < 0:
        raise InputError(f"k must be 0 or more, not {k}.")
    rows = Thresholds(PricedRows.of(y, scores)).at(threshold)
    return surest_mistakes(rows, y.index if isinstance(y, pd.Series) else rows.position, k)


def surest_mistakes(priced: PricedRows, index: pd.Index | np.ndarray, k: int = 10) -> pd.DataFrame:
    positive, values = priced.positive, priced.scores
    wrong = np.flatnonzero(positive != priced.flagged)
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
    return pd.DataFrame(columns, index=index[rows])


def twins(y: ArrayLike, scores: ArrayLike) -> np.ndarray:
    """For each row, the position of a row of the other class with the nearest score.

    Rows that are picked by their score share whatever the model uses, whether it is right about
    them or wrong. Only what sets a mistake apart from its twin is something that the model lacks.
    """
    positive, values = labels_and_scores(y, scores)
    if positive.all() or not positive.any():
        raise InputError("Twins need rows of both classes.")
    rng, found = np.random.default_rng(0), np.empty(len(values), int)
    order = np.argsort(values)
    for side in (positive[order], ~positive[order]):
        own, others = values[order[side]], values[order[~side]]
        nearest = others[np.searchsorted((others[1:] + others[:-1]) / 2, own)]
        # Any of the rows that tie, so that one of them does not stand for all.
        ties = np.searchsorted(others, nearest), np.searchsorted(others, nearest, "right")
        found[order[side]] = order[~side][rng.integers(*ties)]
    return found
