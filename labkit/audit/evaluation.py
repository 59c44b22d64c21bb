"""The whole week's measurements of one set of predictions."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from labkit.audit import progress
from labkit.audit.arrays import Flags, divide, not_probabilities
from labkit.audit.bootstrap import Resampled, resample_lift
from labkit.audit.calibration import brier_score, reliability
from labkit.audit.costs import Costs, Decision, Thresholds
from labkit.audit.discovery import Discovery, discover
from labkit.audit.rates import Partition, SortedRows, z_needed
from labkit.audit.reading.predictions import Predictions, read_predictions
from labkit.audit.savings import Contest, pays
from labkit.audit.slices import PERIODS, slice_table, surest_mistakes
from labkit.audit.weaknesses import (
    CHANCE,
    FLAGS_LACK,
    FLAGS_LOSE,
    LESSER_CHANCE,
    Slicing,
    Weakness,
    slicings,
    weaknesses,
)
from labkit.errors import InputError

STRICT_LEVEL = 0.999
"""About what a 95% interval needs if it is to hold at every threshold at once, and so at the best
of them (Miller and Siegmund's maximally selected statistic)."""
_FACTORS = (0.1, 0.2, 0.5, 1, 2, 5, 10)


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
class Part:
    """The results on "validation", on "test", or without a split on "all rows"."""

    name: str
    rows: Predictions
    thresholds: Thresholds
    threshold: float
    """The decision's, unless the capacity stops sooner on these rows."""
    flagged: Flags
    overall: pd.Series
    """The columns of `by_slice`, `average_precision`, `brier` and `brier_constant`."""
    lift: Resampled
    lift_unit: str
    """What was resampled for it: "rows", or such as "whole weeks"."""
    slices: dict[str, pd.DataFrame]
    reliability: pd.DataFrame | None
    reliability_by_slice: dict[str, pd.DataFrame]
    divided: list[tuple[Slicing, Partition]]

    @property
    def break_even(self) -> float:
        return self.thresholds.costs.break_even(self.flagged)


@dataclass(frozen=True)
class Savings:
    contest: Contest
    table: pd.DataFrame
    """What `saving` gives on the last part."""
    baseline_threshold: float | None
    curve: pd.DataFrame
    """The `cheapest` row, its `threshold` and whether it `pays`, for each ratio of the costs."""
    strict: pd.Series | None
    """If the same rows chose the threshold: the `cheapest` row at `STRICT_LEVEL`."""

    @property
    def cheapest(self) -> pd.Series:
        return self.table.loc["cheapest"]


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
    savings: Savings
    weaknesses: list[Weakness]
    """Of the named slices on the last part, the clearest first."""
    discovery: Discovery | None


def evaluate(
    rows: Predictions | pd.DataFrame,
    threshold: float | None = None,
    miss_cost: float | str | None = None,
    alarm_cost: float | str | None = None,
    cross: Sequence[Sequence[str]] = (),
    *,
    capacity: float | None = None,
    prevalence: float | None = None,
    **columns: Any,
) -> Evaluation:
    """Measure everything. With a split, the threshold is chosen on validation alone.

    `rows` comes from `read_predictions`, or is a DataFrame with that function's arguments beside
    it: `evaluate(frame, label="late", score="p", miss_cost=4, alarm_cost=1)`. A cost is a number
    or a column's name, and without both costs there is no verdict. `cross` holds pairs of slice
    columns, such as `[("region", "device")]`.
    """
    if not isinstance(rows, Predictions):
        if not {"label", "score"} <= columns.keys():
            raise InputError('Name the columns, as in evaluate(frame, label="y", score="p").')
        costs = [cost for cost in (miss_cost, alarm_cost) if isinstance(cost, str)]
        rows = read_predictions(rows, costs=columns.pop("costs", costs), **columns)
    elif columns:
        raise InputError(f"Give {', '.join(columns)} to read_predictions, which read these rows.")
    named = _parts(rows, must_choose=threshold is None)
    (first, studied), judged = next(iter(named.items())), list(named.values())[-1]
    decision = _terms(studied, miss_cost, alarm_cost, capacity, prevalence)
    if threshold is None and not (decision.assumed and capacity):
        has_column = isinstance(miss_cost, str) or isinstance(alarm_cost, str)
        weighted = has_column and not not_probabilities(rows.scores)
        decision = replace(decision, cost_weighted=weighted, chosen_on=first)
    options = {name: decision.on(part.y, part.scores, part.costs) for name, part in named.items()}
    if decision.chosen_on:
        threshold = options[first].choose()
    decision = replace(decision, threshold=-math.inf if threshold is None else threshold)
    units = units_of(rows, judged, decision)
    parts = [_measure(*each, options[each[0]], decision, units, cross) for each in named.items()]
    # Money is judged only at costs that somebody gave. Under a capacity, more flags are no choice.
    losses = [] if decision.assumed else [FLAGS_LOSE] + [FLAGS_LACK] * (capacity is None)
    chance = CHANCE / max(len(parts[-1].divided) + (rows.others is not None), 1)
    every = None if rows.dates is None and rows.others is None else _every_row(rows, parts)
    discovery = None
    if every and rows.others is not None:
        discovery = discover(rows, every.in_groups(units.keys if units else None), losses, chance)
    return Evaluation(
        rows=rows,
        decision=decision,
        parts=parts,
        curve=_curve(parts[0], decision),
        mistakes=surest_mistakes(studied.y, studied.scores, parts[0].flagged),
        periods=every and _by_period(rows, every.in_groups(rows.groups)),
        units=units,
        savings=_savings(parts[0], parts[-1], decision, units),
        weaknesses=weaknesses(parts[-1].divided, losses, chance),
        discovery=discovery,
    )


def _parts(rows: Predictions, must_choose: bool) -> dict[str, Predictions]:
    if rows.split is None:
        return {"all rows": rows}
    names = ["validation"] * (must_choose or bool((rows.split == "validation").any())) + ["test"]
    return {name: rows.part(name) for name in names}


def _terms(
    rows: Predictions,
    miss: float | str | None,
    alarm: float | str | None,
    capacity: float | None,
    prevalence: float | None,
) -> Decision:
    """The decision, but for its threshold. A cost that nobody gave gets an example value."""
    if miss == 0 or alarm == 0:
        raise InputError("Each mistake must cost more than 0, or no model is needed to avoid it.")
    assumed = ("miss",) * (miss is None) + ("false alarm",) * (alarm is None)
    decision = Decision(math.nan, miss or 1, alarm or 1, prevalence, capacity, assumed=assumed)
    if miss is not None:
        return decision
    # At this ratio flagging nobody and flagging everybody cost the same, so a model helps most.
    costs = decision.on(rows.y, rows.scores, rows.costs).costs
    totals = np.bincount(costs.positive, costs.stake, 2)
    even = totals[0] / totals[1] if totals.all() else 1
    short = float(f"{even:.1g}")
    return replace(decision, miss_cost=short if 0.8 < even / short < 1.2 else float(f"{even:.2g}"))


def units_of(rows: Predictions, judged: Predictions, decision: Decision) -> Units | None:
    """The file's weeks or its groups. If it has both, those that leave the saving less certain."""
    options = []
    if rows.groups is not None:
        options.append(Units("group", rows.groups.cat.codes.rename(rows.groups.name)))
    if rows.dates is not None:
        kind = "month" if (rows.dates.dt.day == 1).all() else "week"
        options.append(Units(kind, rows.dates.dt.to_period("W").astype("int64")))
    if len(options) < 2:
        return options[0] if options else None
    model = decision.on(judged.y, judged.scores, judged.costs)

    def width(units: Units) -> float:
        row = Contest.of(model, None, units.of(judged)).table(decision.threshold, None).iloc[-1]
        return np.nan_to_num(row["high"] - row["low"], nan=-1)

    return max(options, key=width)


def _measure(
    name: str,
    rows: Predictions,
    thresholds: Thresholds,
    decision: Decision,
    units: Units | None,
    cross: Sequence[Sequence[str]],
) -> Part:
    y, scores, prevalence = rows.y, rows.scores, decision.prevalence
    flagged, groups = thresholds.flags(decision.threshold), units.of(rows) if units else None
    outcomes = SortedRows.of(thresholds.costs, scores.to_numpy(), flagged).in_groups(groups)
    divided = [(each, each.partition(outcomes)) for each in slicings(rows.slices, cross)]
    unit = "rows" if units is None or outcomes.group is None else f"whole {units.kind}s"
    probabilities = not not_probabilities(scores)
    overall = slice_table(outcomes.whole()).iloc[0].to_dict()
    rate, odds = overall["positive_rate"], thresholds.costs.odds
    overall |= {
        "average_precision": overall["lift"] * rate,
        "brier": brier_score(y, scores, prevalence) if probabilities else math.nan,
        "brier_constant": rate * (1 - rate),
    }
    return Part(
        name=name,
        rows=rows,
        thresholds=thresholds,
        threshold=thresholds.in_effect(decision.threshold),
        flagged=flagged,
        overall=pd.Series(overall),
        lift=resample_lift(y, scores, rows.baseline, None if unit == "rows" else groups, odds),
        lift_unit=unit,
        slices={
            slicing.column: slice_table(slices)
            for slicing, slices in progress.steps(divided, f"Slicing {name}")
        },
        reliability=reliability(y, scores, prevalence=prevalence) if probabilities else None,
        reliability_by_slice={
            column: reliability(y, scores, by, prevalence=prevalence)
            for column, by in rows.slices.items()
            if probabilities
        },
        divided=divided,
    )


def _savings(studied: Part, judged: Part, decision: Decision, units: Units | None) -> Savings:
    """Thresholds, the baseline's too, are chosen on `studied`, and priced on `judged`."""
    rule, judged_rule = (
        None if rows.baseline is None else decision.on(rows.y, rows.baseline, rows.costs)
        for rows in (studied.rows, judged.rows)
    )
    contest = Contest.of(judged.thresholds, judged_rule, units.of(judged.rows) if units else None)
    points = {}
    for factor in progress.steps(_FACTORS, "Pricing"):
        threshold = studied.thresholds.choose(factor) if decision.chosen_on else decision.threshold
        terms = threshold, rule.choose(factor) if rule else None, factor
        table, strict = contest.table(*terms), None
        paid = pays(table.loc["cheapest"])
        if studied is judged and decision.chosen_on:
            strict = contest.table(*terms, STRICT_LEVEL).loc["cheapest"]
            paid = paid and (pays(strict) or None)
        points[factor] = {**table.loc["cheapest"], "threshold": threshold, "pays": paid}
        if factor == 1:
            own = table, terms[1], strict
    costs = judged.thresholds.costs
    ratios = divide(costs.miss.mean(), costs.alarm.mean()) * np.array(_FACTORS)
    curve = pd.DataFrame(points.values(), pd.Index(ratios, name="ratio"))
    return Savings(contest, *own[:2], curve, own[2])


def _curve(part: Part, decision: Decision) -> pd.DataFrame:
    """The thresholds of the charts and the slider: round ones, and more where scores crowd."""
    options, chosen = part.thresholds, part.threshold
    crowded = np.quantile(options.scores, np.linspace(0, 1, 101), method="lower")
    crowded = crowded[np.diff(np.searchsorted(options.round(), crowded, "right"), prepend=-1) == 0]
    # Enough digits to tell apart scores such as 0.99999 and 0.999999.
    finer = [round(x, 3 - math.floor(math.log10(min(abs(x), abs(1 - x)) or 1))) for x in crowded]
    cuts = np.unique([*options.round(), *finer, chosen])
    curve = options.curve(cuts[np.isfinite(cuts)])
    if decision.chosen_on and not decision.cost_weighted and chosen == decision.threshold:
        # A finer threshold that saves under 1% was passed over, so no chart may call it cheapest.
        own = options.curve(np.array([chosen]))["cost"].iloc[0]
        curve = curve[(curve["cost"] > own) | (curve.index == chosen) | (curve.index == cuts[0])]
    return curve


def _every_row(rows: Predictions, parts: list[Part]) -> SortedRows:
    """The parts together again, each row with the flag and the weight that its part gave it."""
    places = np.concatenate([rows.y.index.get_indexer(part.rows.y.index) for part in parts])
    back = np.argsort(places, kind="stable")
    each = [(part.flagged, *astuple(part.thresholds.costs)) for part in parts]
    flagged, *costs = (np.concatenate(column)[back] for column in zip(*each, strict=True))
    return SortedRows.of(Costs(*costs), rows.scores.to_numpy(), flagged)


def _by_period(rows: Predictions, every: SortedRows) -> pd.DataFrame | None:
    """The table of `by_period`, the parts that each period's `rows` are in, and if it `loses`."""
    if rows.dates is None:
        return None
    period = _period(rows.dates)
    keys = rows.dates.dt.to_period(PERIODS[period]).rename(period)
    periods = every.by(keys)
    alarms, limit = periods.cost_of_errors(flagged=True)
    loses = alarms.z_over(limit) > z_needed(LESSER_CHANCE, len(periods.names))
    parts: pd.Series | str = "all rows"
    if rows.split is not None:
        parts = rows.split.groupby(keys).unique().map(lambda names: " and ".join(sorted(names)))
    return slice_table(periods).assign(rows=parts, loses=loses)


def _period(dates: pd.Series) -> str:
    """A period that gives a handful of rows, or a few dozen."""
    days = (dates.max() - dates.min()).days
    if days > 1_100:
        return "year" if days > 3_300 else "quarter"
    if days > 75 or (dates.dt.day == 1).all():
        return "month"
    return "week" if days > 14 else "day"
