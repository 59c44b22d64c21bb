"""Act, don't act, or can't tell: the sentence that opens the report."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labkit.audit.evaluation import Evaluation
from labkit.audit.report import phrases
from labkit.audit.report.phrases import amount, amounts, count, percent, some
from labkit.audit.report.slice_findings import FEW, weak_slices
from labkit.audit.savings import pays
from labkit.audit.weaknesses import source_of_loss

ACT, DO_NOT_ACT, CANNOT_TELL = "act", "don't act", "can't tell"
_LEAST_TO_ACT = 10  # rows of each class


@dataclass(frozen=True)
class Advice:
    action: str
    reason: str

    def __str__(self) -> str:
        return f"{self.action.capitalize()}: {self.reason}."


def advice(evaluation: Evaluation) -> Advice:
    action, reason = _weigh(evaluation)
    final = evaluation.parts[-1]
    if action != ACT and phrases.points_the_wrong_way(final.overall):
        reason = (
            f"the scores point the wrong way (ROC AUC {final.overall['roc_auc']:.2f}), and {reason}"
        )
    if action == ACT and (weak := len({w.where for w in weak_slices(evaluation)})):
        reason += f", but first look at {count(weak, 'slice')} that it serves worse"
    return Advice(action, reason)


def _weigh(evaluation: Evaluation) -> tuple[str, str]:
    final, price, decision = evaluation.parts[-1], evaluation.price, evaluation.decision
    row, overall = price.cheapest, final.overall
    other = f"the cheapest alternative, {phrases.alternative(evaluation, row['against'])}"
    if row["against"] == "baseline":
        other += " at its own best threshold"
    start = f"on {final.name}{', at the default costs,' * (len(decision.assumed) == 2)}"
    fewest, kind = phrases.rarer_class(overall)
    paid = pays(row)
    if fewest < (_LEAST_TO_ACT if paid else FEW) and not row["high"] < 0:
        has = f"only {count(fewest, kind)}" if fewest else f"no {kind}s"
        return (
            CANNOT_TELL,
            f"with {has} on {final.name}, the model cannot be judged against {other}",
        )
    if row["low"] == row["high"] == 0:
        return DO_NOT_ACT, f"{start} the model makes the same decisions as {other}"
    loses = row["saving"] < 0
    change = f"{start} the model {'loses' if loses else 'saves'} {_figure(evaluation, row)}"
    if paid:
        change += f", or {percent(row['saving'] / row['alternative_cost'])} of the cost,"
    change += f" against {other}"
    if math.isnan(row["low"]):
        assert evaluation.units is not None
        return CANNOT_TELL, f"{change}, but one {evaluation.units.kind} says nothing about the next"
    if paid is None:
        return CANNOT_TELL, f"{change}, and chance could explain that"
    if not paid and row["high"] < 0:
        return DO_NOT_ACT, change + _source(evaluation)
    if not paid:
        return DO_NOT_ACT, f"{change}, so any saving is under 1% of the cost"
    if price.strict is not None and not pays(price.strict):
        return (
            CANNOT_TELL,
            f"{change}, but the same rows chose the threshold, which could explain it",
        )
    return ACT, change


def _figure(evaluation: Evaluation, row: pd.Series) -> str:
    """The saving, or the loss, with its interval."""
    sign = -1 if row["saving"] < 0 else 1
    size, low, high = amounts(sign * row["saving"], *sorted(sign * row[["low", "high"]]))
    if math.isnan(row["low"]):
        return f"{size} per row"
    return f"{size} per row (95% interval {low} to {high}{phrases.resampled(evaluation)})"


def _source(evaluation: Evaluation) -> str:
    """The slice that holds the whole loss, if there is one. This is arithmetic, not a test."""
    rows, price, decision = evaluation.parts[-1].rows, evaluation.price, evaluation.decision
    other = np.full(len(rows.y), price.cheapest["against"] == "everybody")
    if rows.baseline is not None and price.cheapest["against"] == "baseline":
        other = rows.baseline.to_numpy() >= price.baseline_threshold
    extra = (rows.scores.to_numpy() >= decision.threshold).astype(int) - other
    saved = extra * np.where(rows.y, decision.miss_cost, -decision.alarm_cost)
    found = (source_of_loss(slicing, saved) for slicing, _ in evaluation.parts[-1].divided)
    if not (sources := [source for source in found if source]):
        return ""
    loss, where = max(sources)
    return f", and all of the loss is where {where} ({amount(loss)} per row there)"


def other_costs(evaluation: Evaluation) -> str:
    """What the decision curve says."""
    curve, decision = evaluation.price.curve, evaluation.decision
    calls = [pays(row) for _, row in curve.iterrows()]
    clauses = []
    for call, words in ((True, "clearly saves"), (False, "does not pay"), (None, "is in doubt")):
        if ratios := [
            phrases.ratio(r) for r, c in zip(curve.index, calls, strict=True) if c is call
        ]:
            clauses.append(f"{words} at {some(ratios, len(ratios))}")
    how = f"The threshold stays at {decision.threshold:.15g}."
    if decision.chosen_on:
        how = f"For each ratio, the threshold is chosen again on {decision.chosen_on}."
        how += " That makes these savings optimistic." * (evaluation.rows.split is None)
    return (
        "For other ratios of the cost of a miss to the cost of a false alarm, the model "
        f"{'; it '.join(clauses)}. {how}"
    )
