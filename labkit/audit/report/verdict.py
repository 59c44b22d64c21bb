"""Act, don't act, or can't tell: the sentence that opens the report."""

import math
from dataclasses import dataclass

import pandas as pd

from labkit.audit.evaluation import Evaluation
from labkit.audit.report import phrases
from labkit.audit.report.phrases import amount, amounts, count, percent, some
from labkit.audit.report.slice_findings import weak_slices
from labkit.audit.savings import pays, saved_on_each_row
from labkit.audit.weaknesses import FEW, source_of_loss

ACT, DO_NOT_ACT, CANNOT_TELL, NO_VERDICT = "act", "don't act", "can't tell", "no verdict"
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
    final, savings, decision = evaluation.parts[-1], evaluation.savings, evaluation.decision
    row, overall = savings.cheapest, final.overall
    other = f"the cheapest alternative, {phrases.alternative(evaluation, row['against'])}"
    if row["against"] == "baseline":
        other += " at its own best threshold"
    start = f"on {final.name}"
    fewest, kind = phrases.rarer_class(overall)
    paid = pays(row)
    if fewest < (_LEAST_TO_ACT if paid else FEW) and not row["high"] < 0:
        has = f"only {count(fewest, kind)}" if fewest else f"no {kind}s"
        return (
            CANNOT_TELL,
            f"with {has} on {final.name}, the model cannot be judged against {other}",
        )
    if decision.assumed:
        return NO_VERDICT, _without_costs(evaluation)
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
    if not paid:
        return DO_NOT_ACT, change + (
            _source(evaluation) if loses else ", which is under 1% of the cost"
        )
    if savings.strict is not None and not pays(savings.strict):
        return (
            CANNOT_TELL,
            f"{change}, but the same rows chose the threshold, which could explain it",
        )
    return ACT, change


def _without_costs(evaluation: Evaluation) -> str:
    curve, missing = evaluation.savings.curve, evaluation.decision.assumed
    tried, paying = (
        some([phrases.ratio(ratio) for ratio in ratios[[0, -1]].unique()], 2).replace("and", "to")
        if len(ratios)
        else ""
        for ratios in (curve.index, curve.index[curve["pays"].eq(True)])
    )
    pays_at = f"clearly pays when a miss costs {paying} times as much as a false alarm"
    pays_at += f" (ratios from {tried} were tried)"
    if not paying:
        pays_at = f"clearly pays at no ratio from {tried} of a miss's cost to a false alarm's"
    options = some([f"--{mistake.split()[-1]}-cost" for mistake in missing], 2)
    return (
        f"that depends on the cost of {some([f'a {mistake}' for mistake in missing], 2)}, so give "
        f"{options}. On {evaluation.parts[-1].name} the model {pays_at}"
    )


def _figure(evaluation: Evaluation, row: pd.Series) -> str:
    """The saving, or the loss, with its interval."""
    sign = -1 if row["saving"] < 0 else 1
    size, low, high = amounts(sign * row["saving"], *sorted(sign * row[["low", "high"]]))
    if math.isnan(row["low"]):
        return f"{size} per row"
    return f"{size} per row (95% interval {low} to {high}{phrases.resampled(evaluation)})"


def _source(evaluation: Evaluation) -> str:
    """The slice that holds the whole loss, if there is one. This is arithmetic, not a test."""
    final, savings = evaluation.parts[-1], evaluation.savings
    other = savings.contest.alternatives(savings.baseline_threshold)[savings.cheapest["against"]]
    costs = final.thresholds.costs
    saved = saved_on_each_row(costs, final.flagged, other)
    found = (source_of_loss(slicing, saved, costs.weight) for slicing, _ in final.divided)
    if not (sources := [source for source in found if source]):
        return ""
    loss, where = max(sources)
    return f", and all of the loss is where {where} ({amount(loss)} per row there)"


def other_costs(evaluation: Evaluation) -> str:
    """What the decision curve says."""
    curve, decision = evaluation.savings.curve, evaluation.decision
    clauses = []
    for call, words in ((True, "clearly saves"), (False, "does not pay"), (None, "is in doubt")):
        if ratios := [phrases.ratio(r) for r, c in curve["pays"].items() if c == call]:
            clauses.append(f"{words} at {some(ratios, len(ratios))}")
    how = "The same rows are flagged at each ratio."
    if decision.chosen_on:
        how = f"For each ratio, the threshold is chosen again on {decision.chosen_on}."
        how += " These calls allow for that." * (evaluation.rows.split is None)
    return (
        "For other ratios of the cost of a miss to the cost of a false alarm, the model "
        f"{'; it '.join(clauses)}. {how}"
    )
