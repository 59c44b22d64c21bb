"""The whole week's measurements of one set of predictions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labkit.audit import progress
from labkit.audit.arrays import not_probabilities
from labkit.audit.bootstrap import Resampled, resample_lift
from labkit.audit.calibration import brier_score, reliability
from labkit.audit.costs import choose_round_threshold, cost_curve, round_thresholds
from labkit.audit.discovery import Discovery, discover
from labkit.audit.rates import Partition, SortedRows
from labkit.audit.reading.cells import MAX_SLICES
from labkit.audit.reading.columns import fold
from labkit.audit.reading.predictions import Predictions
from labkit.audit.savings import Decision, Savings, Units, price, units_of
from labkit.audit.slices import PERIODS, by_period, confident_mistakes, slice_table
from labkit.audit.weaknesses import CHANCE, Slicing, Weakness, weaknesses
from labkit.errors import InputError


@dataclass(frozen=True)
class Part:
    """The results on "validation", on "test", or without a split on "all rows"."""

    name: str
    rows: Predictions
    overall: pd.Series
    """The columns of `by_slice`, `average_precision`, `brier` and `brier_constant`."""
    lift: Resampled
    """From resampling `lift_unit`: "rows", or such as "whole weeks"."""
    lift_unit: str
    slices: dict[str, pd.DataFrame]
    reliability: pd.DataFrame | None
    reliability_by_slice: dict[str, pd.DataFrame]
    divided: list[tuple[Slicing, Partition]]


@dataclass(frozen=True)
class Evaluation:
    rows: Predictions
    decision: Decision
    parts: list[Part]
    """The first is studied for its thresholds and mistakes. The last gives the headline."""
    curve: pd.DataFrame
    mistakes: pd.DataFrame
    periods: pd.DataFrame | None
    units: Units | None
    price: Savings
    weaknesses: list[Weakness]
    """Of the named slices on the last part, the clearest first."""
    discovery: Discovery | None


def evaluate(
    rows: Predictions,
    threshold: float | None = None,
    miss_cost: float | None = None,
    alarm_cost: float | None = None,
    cross: Sequence[Sequence[str]] = (),
) -> Evaluation:
    """Measure everything. With a split, the threshold is chosen on validation alone.

    Unless they are given, a miss costs 10 and a false alarm 1. `cross` holds pairs of slice
    columns, such as `[("region", "device")]`.
    """
    stated = {"miss": miss_cost, "false alarm": alarm_cost}
    assumed = tuple(mistake for mistake, cost in stated.items() if cost is None)
    costs = 10 if miss_cost is None else miss_cost, 1 if alarm_cost is None else alarm_cost
    if not any(costs):
        raise InputError("A miss and a false alarm cannot both cost 0.")
    pairs = _pairs(rows, cross)
    if rows.split is None:
        named = {"all rows": rows}
    elif threshold is not None and not (rows.split == "validation").any():
        named = {"test": rows.part("test")}
    else:
        named = {name: rows.part(name) for name in ("validation", "test")}
    (name, studied), judged = next(iter(named.items())), list(named.values())[-1]
    chosen_on = name if threshold is None else None
    if threshold is None:
        threshold = choose_round_threshold(studied.y, studied.scores, *costs)
    decision = Decision(threshold, chosen_on, *costs, assumed)
    units = units_of(rows, judged, decision)
    parts = [_measure(name, part, decision, units, pairs) for name, part in named.items()]
    chance = CHANCE / max(len(parts[-1].divided) + (rows.others is not None), 1)
    discovery = None
    if rows.others is not None:
        groups = None if units is None else units.keys
        discovery = discover(rows, groups, threshold, decision.break_even, chance)
    return Evaluation(
        rows=rows,
        decision=decision,
        parts=parts,
        curve=cost_curve(studied.y, studied.scores, _grid(studied.scores, threshold), *costs),
        mistakes=confident_mistakes(studied.y, studied.scores, threshold),
        periods=_by_period(rows, decision),
        units=units,
        price=price(studied, judged, decision, units),
        weaknesses=weaknesses(parts[-1].divided, decision.break_even, chance),
        discovery=discovery,
    )


def _pairs(rows: Predictions, cross: Sequence[Sequence[str]]) -> list[list[str]]:
    """Each pair once, under the file's own names."""
    names = {fold(name): name for name in rows.slices} | {name: name for name in rows.slices}
    pairs: dict[frozenset[str], list[str]] = {}
    for asked in cross:
        pair = [names.get(name) or names.get(fold(name), "") for name in asked]
        if len(set(pair) - {""}) != 2 or len(pair) != 2:
            raise InputError(f"To cross, name two different slice columns, not {asked!r}.")
        if (size := len(rows.slices[pair].drop_duplicates())) > MAX_SLICES:
            raise InputError(
                f"Crossing {pair[0]!r} and {pair[1]!r} gives {size:,} slices, and the limit is "
                f"{MAX_SLICES:,}. Group their values first."
            )
        pairs.setdefault(frozenset(pair), pair)
    return list(pairs.values())


def _measure(
    name: str, rows: Predictions, decision: Decision, units: Units | None, pairs: list[list[str]]
) -> Part:
    y, scores, costs = rows.y, rows.scores, (decision.miss_cost, decision.alarm_cost)
    groups = None if units is None else units.of(rows)
    outcomes = SortedRows.of(y, scores, decision.threshold, groups)
    single = {column: Slicing.of(keys) for column, keys in rows.slices.items()}
    slicings = [*(single[a].crossed(single[b]) for a, b in pairs), *single.values()]
    divided = [(slicing, slicing.partition(outcomes)) for slicing in slicings]
    unit = "rows" if units is None or outcomes.group is None else f"whole {units.kind}s"
    probabilities = not not_probabilities(scores)
    return Part(
        name=name,
        rows=rows,
        overall=_overall(rows, outcomes, decision),
        lift=resample_lift(y, scores, rows.baseline, None if unit == "rows" else groups),
        lift_unit=unit,
        slices={
            slicing.column: slice_table(slices, *costs)
            for slicing, slices in progress.steps(divided, f"Slicing {name}")
        },
        reliability=reliability(y, scores) if probabilities else None,
        reliability_by_slice={
            column: reliability(y, scores, by)
            for column, by in rows.slices.items()
            if probabilities
        },
        divided=divided,
    )


def _overall(rows: Predictions, outcomes: SortedRows, decision: Decision) -> pd.Series:
    y, scores = rows.y, rows.scores
    overall = slice_table(outcomes.whole(), *decision.terms[1:]).iloc[0].to_dict()
    rate = overall["positive_rate"]
    overall |= {
        "average_precision": overall["lift"] * rate,
        "brier": math.nan if not_probabilities(scores) else brier_score(y, scores),
        "brier_constant": rate * (1 - rate),
    }
    return pd.Series(overall)


def _by_period(rows: Predictions, decision: Decision) -> pd.DataFrame | None:
    if rows.dates is None:
        return None
    period = _period(rows.dates)
    table = by_period(rows.y, rows.scores, rows.dates, *decision.terms, period, rows.groups)
    return table.assign(rows=_parts_in(rows, rows.dates.dt.to_period(PERIODS[period])))


def _grid(scores: pd.Series, threshold: float) -> np.ndarray:
    """Thresholds for the charts: round ones, and more where the scores crowd together."""
    grid = round_thresholds(scores)
    if not math.isfinite(threshold) or threshold in grid:
        return grid
    crowded = np.quantile(scores, np.linspace(0, 1, 51), method="lower")
    return np.unique([*grid, *crowded, threshold])


def _period(dates: pd.Series) -> str:
    """A period that gives a handful of rows, or a few dozen."""
    days = (dates.max() - dates.min()).days
    if days > 1_100:
        return "year" if days > 3_300 else "quarter"
    if days > 75 or (dates.dt.day == 1).all():
        return "month"
    return "week" if days > 14 else "day"


def _parts_in(rows: Predictions, periods: pd.Series) -> pd.Series | str:
    if rows.split is None:
        return "all rows"
    return rows.split.groupby(periods).unique().map(lambda parts: " and ".join(sorted(parts)))
