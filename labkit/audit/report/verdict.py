"""Act, don't act, or can't tell: the sentence that opens the report."""

import math
from dataclasses import dataclass

import numpy as np

from labkit.audit.evaluation import Evaluation
from labkit.audit.report import phrases
from labkit.audit.report.phrases import amount, amounts, count, percent, some
from labkit.audit.report.slice_findings import weak_slices
from labkit.audit.savings import pays
from labkit.audit.weaknesses import FEW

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
        return CANNOT_TELL, f"with {has} {start}, the model cannot be judged against {other}"
    if decision.assumed:
        return NO_VERDICT, _without_costs(evaluation)
    if np.array_equal(final.priced.flagged, savings.alternatives[row["against"]]):
        return DO_NOT_ACT, f"{start} the model makes the same decisions as {other}"
    loses = row["saving"] < 0
    change = f"{start} the model {'loses' if loses else 'saves'} {_figure(evaluation)}"
    if paid:
        change += f", or {percent(row['saving'] / row['alternative_cost'])} of the cost,"
    change += f" against {other}"
    if math.isnan(row["low"]):
        return CANNOT_TELL, f"{change}, but one {evaluation.unit} says nothing about the next"
    if paid is None:
        return CANNOT_TELL, f"{change}, and chance could explain that"
    if not paid:
        change += _source(evaluation) if loses else ", which is under 1% of the cost"
        return DO_NOT_ACT, change
    if not savings.pays:
        change += ", but the same rows chose the threshold, which could explain it"
    return ACT if savings.pays else CANNOT_TELL, change


def _without_costs(evaluation: Evaluation) -> str:
    missing, paying = evaluation.decision.assumed, _ratios(evaluation, True).replace("and", "or")
    pays_at = f"when a miss costs {paying} times as much as a false alarm"
    return (
        f"that depends on the cost of {some([f'a {mistake}' for mistake in missing])}, so give "
        f"{some([f'--{mistake.split()[-1]}-cost' for mistake in missing])}. On "
        f"{evaluation.parts[-1].name} the model clearly pays "
        f"{pays_at if paying else 'at none of the ratios of costs that were tried'}"
    )


def _ratios(evaluation: Evaluation, pays: bool | None) -> str:
    return some([phrases.ratio(r) for r, p in evaluation.by_ratio["pays"].items() if p == pays])


def _figure(evaluation: Evaluation) -> str:
    """The saving, or the loss, with its interval."""
    row, groups = evaluation.savings.cheapest, evaluation.parts[-1].priced.groups
    sign = -1 if row["saving"] < 0 else 1
    size, low, high = amounts(sign * row["saving"], *sorted(sign * row[["low", "high"]]))
    if math.isnan(row["low"]):
        return f"{size} per row"
    resampled = f", from {count(groups, evaluation.unit)}" if groups else ""
    return f"{size} per row (95% interval {low} to {high}{resampled})"


def _source(evaluation: Evaluation) -> str:
    """The slice that holds the whole loss, if there is one. This is arithmetic, not a test."""
    final, savings, sources = evaluation.parts[-1], evaluation.savings, []
    saved = final.priced.saved(savings.alternatives[savings.cheapest["against"]])
    for slices in final.slices.values():
        totals, sizes = np.bincount(slices.codes, saved), slices.weights.sum(axis=1)
        place = int(totals.argmin())
        if totals[place] <= totals.sum() and sizes[place] <= 0.8 * len(saved):
            sources.append((-totals[place] / sizes[place], slices.slicing.where(place)))
    if not sources:
        return ""
    loss, where = max(sources)
    return f", and all of the loss is where {where} ({amount(loss)} per row there)"


def other_costs(evaluation: Evaluation) -> str:
    """What the decision curve says."""
    decision, clauses = evaluation.decision, []
    for call, words in ((True, "clearly saves"), (False, "does not pay"), (None, "is in doubt")):
        if ratios := _ratios(evaluation, call):
            clauses.append(f"{words} at {ratios}")
    how = "The same rows are flagged at each ratio."
    if decision.chosen_on:
        how = f"For each ratio, the threshold is chosen again on {decision.chosen_on}."
        how += " These calls allow for that." * (evaluation.rows.split is None)
    return (
        "For other ratios of the cost of a miss to the cost of a false alarm, the model "
        f"{'; it '.join(clauses)}. {how}"
    )
