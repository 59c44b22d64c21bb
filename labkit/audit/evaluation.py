"""The whole week's measurements of one set of predictions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from labkit.audit.arrays import not_probabilities
from labkit.audit.bootstrap import compare
from labkit.audit.calibration import brier_score, reliability
from labkit.audit.costs import LEAST_GROUPS, Decision, PricedRows
from labkit.audit.discovery import Discovery, discover
from labkit.audit.rates import z_needed
from labkit.audit.reading.predictions import Predictions, read_predictions
from labkit.audit.savings import alternatives, pays, saving_table
from labkit.audit.slices import PERIODS, Partition, slicings, surest_mistakes
from labkit.audit.weaknesses import CHANCE, LESSER_CHANCE, LOSSES, Weakness, weaknesses
from labkit.errors import InputError

STRICT_LEVEL = 0.999
"""About what a 95% interval needs if it is to hold at every threshold at once, and so at the best
of them (Miller and Siegmund's maximally selected statistic)."""
_FACTORS = (0.1, 0.2, 0.5, 1, 2, 5, 10)


class Part:
    """The results on "validation", on "test", or without a split on "all rows"."""

    def __init__(
        self, name: str, rows: Predictions, decision: Decision, unit: str, cross: Sequence
    ) -> None:
        y, scores, prevalence, groups = rows.y, rows.scores, decision.prevalence, rows.units(unit)
        self.name, self.rows = name, rows
        self.thresholds = decision.on(y, scores, rows.costs)
        self.threshold = self.thresholds.in_effect(decision.threshold)
        """The decision's, unless the capacity stops sooner on these rows."""
        self.priced = self.thresholds.at(decision.threshold, groups)
        self.slices = {
            column: Partition(self.priced, slicing)
            for column, slicing in slicings(rows.slices, cross).items()
        }
        if self.priced.groups < LEAST_GROUPS:
            groups = None
        self.lift = compare(y, scores, rows.baseline, groups=groups, prevalence=prevalence)
        self.lift_unit = "rows" if groups is None else f"whole {unit}s"
        self.overall = overall = Partition(self.priced).table.iloc[0].copy()
        """The columns of `by_slice`, and three more."""
        overall["average_precision"] = overall["lift"] * overall["positive_rate"]
        overall["brier_constant"] = overall["positive_rate"] * (1 - overall["positive_rate"])
        overall["brier"], self.reliability, self.reliability_by_slice = math.nan, None, {}
        if not not_probabilities(scores):
            overall["brier"] = brier_score(y, scores, prevalence)
            self.reliability = reliability(y, scores, prevalence=prevalence)
            for column, by in rows.slices.items():
                self.reliability_by_slice[column] = reliability(y, scores, by, 10, prevalence)


@dataclass(frozen=True)
class Savings:
    """What the decision saves on the last part, at one ratio of the costs."""

    threshold: float
    baseline_threshold: float | None
    alternatives: dict[str, np.ndarray]
    table: pd.DataFrame
    """As `saving` gives it."""
    strict: pd.Series | None
    """If the same rows chose the threshold: the `cheapest` row at `STRICT_LEVEL`."""

    @property
    def cheapest(self) -> pd.Series:
        return self.table.loc["cheapest"]

    @property
    def pays(self) -> bool | None:
        return pays(self.cheapest) and (self.strict is None or pays(self.strict) or None)


@dataclass(frozen=True)
class Evaluation:
    rows: Predictions
    decision: Decision
    parts: list[Part]
    """The first is studied for its thresholds and mistakes. The last gives the headline."""
    curve: pd.DataFrame
    mistakes: pd.DataFrame
    periods: pd.DataFrame | None
    unit: str
    """What is resampled: "row", "week", "month" or "group"."""
    savings: Savings
    by_ratio: pd.DataFrame
    """The `cheapest` saving, its `threshold` and whether it `pays`, for each ratio of the costs."""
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
    if any(np.ndim(cost) for cost in (miss_cost, alarm_cost) if cost is not None):
        raise InputError("Put a cost for each row in a column, and give that column's name.")
    if not isinstance(rows, Predictions):
        if not {"label", "score"} <= columns.keys():
            raise InputError('Name the columns, as in evaluate(frame, label="y", score="p").')
        costs = [cost for cost in (miss_cost, alarm_cost) if isinstance(cost, str)]
        rows = read_predictions(rows, cross=cross, costs=columns.pop("costs", costs), **columns)
    elif columns:
        raise InputError(f"Give {', '.join(columns)} to read_predictions, which read these rows.")
    named = _parts(rows, must_choose=threshold is None)
    (first, studied), judged = next(iter(named.items())), list(named.values())[-1]
    decision = _terms(studied, miss_cost, alarm_cost, capacity, prevalence)
    if threshold is None and not (decision.assumed and capacity):
        has_column = isinstance(miss_cost, str) or isinstance(alarm_cost, str)
        weighted = has_column and not not_probabilities(rows.scores)
        decision = replace(decision, cost_weighted=weighted, chosen_on=first)
        threshold = decision.on(studied.y, studied.scores, studied.costs).choose()
    decision = replace(decision, threshold=-math.inf if threshold is None else threshold)
    unit = unit_of(judged, decision)
    parts = [Part(name, part, decision, unit, cross) for name, part in named.items()]
    # Money is judged only at costs that somebody gave. Under a capacity, more flags are no choice.
    losses = () if decision.assumed else LOSSES if capacity is None else LOSSES[:1]
    chance = CHANCE / max(len(parts[-1].slices) + (rows.others is not None), 1)
    every, discovery = _every_row(rows, parts), None
    if rows.others is not None:
        discovery = discover(rows, every.in_groups(rows.units(unit)), losses, chance)
    return Evaluation(
        rows,
        decision,
        parts,
        _curve(parts[0], decision),
        surest_mistakes(parts[0].priced, studied.y.index),
        _by_period(rows, every.in_groups(rows.groups)),
        unit,
        *_savings(parts[0], parts[-1], decision),
        weaknesses(list(parts[-1].slices.values()), losses, chance),
        discovery,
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
    assumed = ("miss",) * (miss is None) + ("false alarm",) * (alarm is None)
    decision = Decision(math.nan, miss or 1, alarm or 1, prevalence, capacity, assumed=assumed)
    priced = decision.on(rows.y, rows.scores, rows.costs).rows
    if 0 in (miss, alarm) or not (priced.miss.any() and priced.alarm.any()):
        raise InputError("Each mistake must cost more than 0, or no model is needed to avoid it.")
    if miss is not None:
        return decision
    # At this ratio flagging nobody and flagging everybody cost the same, so a model helps most.
    totals = np.bincount(priced.positive, priced.stake, 2)
    even = totals[0] / totals[1] if totals.all() else 1
    short = float(f"{even:.1g}")
    return replace(decision, miss_cost=short if 0.8 < even / short < 1.2 else float(f"{even:.2g}"))


def unit_of(rows: Predictions, decision: Decision) -> str:
    """The file's weeks or its groups. If it has both, those that leave the saving less certain."""
    if rows.dates is None:
        return "row" if rows.groups is None else "group"
    period = "month" if (rows.dates.dt.day == 1).all() else "week"
    if rows.groups is None:
        return period
    model = decision.on(rows.y, rows.scores, rows.costs)

    def width(unit: str) -> float:
        priced = model.at(decision.threshold, rows.units(unit))
        row = saving_table(priced, alternatives(model, None, None)).loc["cheapest"]
        return np.nan_to_num(row["high"] - row["low"], nan=-1)

    return max("group", period, key=width)


def _savings(studied: Part, judged: Part, decision: Decision) -> tuple[Savings, pd.DataFrame]:
    """Thresholds, the baseline's too, are chosen on `studied`, and priced on `judged`."""
    rule, judged_rule = (
        None if rows.baseline is None else decision.on(rows.y, rows.baseline, rows.costs)
        for rows in (studied.rows, judged.rows)
    )
    found, priced = {}, judged.priced
    for factor in _FACTORS:
        threshold = studied.thresholds.choose(factor) if decision.chosen_on else decision.threshold
        rule_threshold = rule.choose(factor) if rule else None
        others = alternatives(judged.thresholds, judged_rule, rule_threshold, factor)
        flagged = judged.thresholds.at(threshold).flagged
        rows, strict = replace(priced, flagged=flagged, miss=factor * priced.miss), None
        if studied is judged and decision.chosen_on:
            strict = saving_table(rows, others, STRICT_LEVEL).loc["cheapest"]
        table = saving_table(rows, others)
        found[factor] = Savings(threshold, rule_threshold, others, table, strict)
    ratios = pd.Index(_FACTORS, name="ratio") * priced.miss.mean() / priced.alarm.mean()
    points = [{**s.cheapest, "threshold": s.threshold, "pays": s.pays} for s in found.values()]
    return found[1], pd.DataFrame(points, ratios)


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


def _every_row(rows: Predictions, parts: list[Part]) -> PricedRows:
    """The parts together again, each row with the flag and the weight that its part gave it."""
    places = np.concatenate([rows.y.index.get_indexer(part.rows.y.index) for part in parts])
    back = np.argsort(places, kind="stable")
    columns = {
        name: np.concatenate([getattr(part.priced, name) for part in parts])[back]
        for name in ("positive", "scores", "miss", "alarm", "weight", "flagged")
    }
    return PricedRows(**columns, position=np.arange(len(back)))


def _by_period(rows: Predictions, every: PricedRows) -> pd.DataFrame | None:
    """The table of `by_period`, the parts that each period's `rows` are in, and if it `loses`."""
    if rows.dates is None:
        return None
    period = _period(rows.dates)
    keys = rows.dates.dt.to_period(PERIODS[period]).rename(period)
    periods = Partition(every, keys)
    alarms, limit = periods.cost_of_errors(flagged=True)
    loses = alarms.z_over(limit) > z_needed(LESSER_CHANCE, len(periods.names))
    parts: pd.Series | str = "all rows"
    if rows.split is not None:
        parts = rows.split.groupby(keys).unique().map(lambda names: " and ".join(sorted(names)))
    return periods.table.assign(rows=parts, loses=loses)


def _period(dates: pd.Series) -> str:
    """A period that gives a handful of rows, or a few dozen."""
    days = (dates.max() - dates.min()).days
    if days > 1_100:
        return "year" if days > 3_300 else "quarter"
    if days > 75 or (dates.dt.day == 1).all():
        return "month"
    return "week" if days > 14 else "day"
