"""What deserves attention, in words. A finding is raised only where chance is an unlikely cause."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from labkit.audit.arrays import not_probabilities, with_odds
from labkit.audit.calibration import is_miscalibrated, sizes, stray
from labkit.audit.evaluation import Evaluation, Part
from labkit.audit.rates import Rate, z_needed
from labkit.audit.report import phrases
from labkit.audit.report.phrases import amount, count, percent, some
from labkit.audit.report.slice_findings import Finding, remarks, slice_findings
from labkit.audit.report.verdict import advice, other_costs
from labkit.audit.slices import slice_name
from labkit.audit.weaknesses import FEW, LESSER_CHANCE

_WRONG_WAY = "The scores point the wrong way."


def findings(evaluation: Evaluation) -> list[Finding]:
    checks = (_evidence, _decision, _ranking, slice_findings, _reliability, _periods)
    found = [finding for check in checks for finding in check(evaluation)]
    # Scores of the wrong class would explain every other finding.
    return sorted(found, key=lambda finding: finding.headline != _WRONG_WAY)


def summary(evaluation: Evaluation) -> list[str]:
    """A few paragraphs: whether to act, the decision and its cost, the ranking, the findings."""
    return [
        str(advice(evaluation)),
        phrases.policy(evaluation),
        phrases.alternatives(evaluation),
        other_costs(evaluation),
        phrases.performance(evaluation.parts[-1]),
        *(f"* {finding}" for finding in findings(evaluation)),
        *remarks(evaluation),
    ]


def _evidence(evaluation: Evaluation) -> Iterator[Finding]:
    for part in evaluation.parts:
        row = part.overall
        fewest, kind = phrases.rarer_class(row)
        if fewest < FEW:
            detail = f"It rests on {count(fewest, kind)} in {count(row['n'], 'row')}."
            headline = f"The evidence on {part.name} is thin."
            yield Finding("ranking", headline, f"{detail} Read the figures as rough.")
    if _seems_sampled(evaluation):
        yield Finding(
            "decision",
            "Half of the rows are positive. Were they sampled by class?",
            "If so, precision, costs and reliability are not those of real use. Give the real "
            "positive rate with --prevalence.",
        )


def _seems_sampled(evaluation: Evaluation) -> bool:
    """Whether the classes are equal in number, more exactly or more than the scores would give."""
    row = evaluation.parts[-1].overall
    off = abs(row["positive_rate"] - 0.5)
    expects_other = not math.isnan(row["brier"]) and abs(row["mean_score"] - 0.5) > 0.1
    is_odd = off < 0.001 or (off < 0.05 and expects_other)
    return is_odd and row["n"] >= 100 and evaluation.decision.prevalence is None


def _decision(evaluation: Evaluation) -> Iterator[Finding]:
    decision, final = evaluation.decision, evaluation.parts[-1]
    row, savings = final.overall, evaluation.savings.table
    cost, nobody = amount(row["cost"]), amount(row["cost_nobody"])
    if decision.assumed and decision.chosen_on:
        return
    if decision.threshold == math.inf and decision.chosen_on:
        detail = f"At these costs, no threshold on {decision.chosen_on} does better than that."
        yield Finding("decision", "The cheapest decision is to flag nobody.", detail)
    elif row["flagged"] == 0:
        highest = phrases.beside(final.thresholds.scores.max(), final.threshold)
        detail = f"The highest score on {final.name} is {highest}."
        yield Finding("decision", "The threshold flags nobody.", detail)
    elif not decision.assumed and row["cost"] > row["cost_nobody"]:
        doubt = " The difference is within chance." if savings["high"]["nobody"] > 0 else ""
        yield Finding(
            "decision",
            "The decision costs more than doing nothing.",
            f"On {final.name} it costs {cost} per row, and flagging nobody costs {nobody}. "
            f"Precision is {percent(row['precision'])}, below the break-even of "
            f"{percent(final.priced.break_even)}.{doubt}",
        )
    elif not (decision.assumed or decision.capacity) and row["cost"] >= row["cost_everybody"]:
        yield Finding(
            "decision",
            "Flagging everybody does as well, with no model.",
            f"On {final.name} that costs {amount(row['cost_everybody'])} per row, and the decision "
            f"costs {cost}. Are the costs of a miss and a false alarm right?",
        )
    if evaluation.rows.split is None and decision.chosen_on:
        yield Finding(
            "decision",
            "The cost is optimistic.",
            "The threshold was chosen on the same rows that measure it. Add a column named "
            "split, and mark half of these rows as validation and half as test.",
        )
    elif evaluation.rows.split is None and decision.threshold > -math.inf:
        detail = "It is fair only if the threshold was chosen without looking at these rows."
        yield Finding("decision", "The cost may be optimistic.", detail)


def _ranking(evaluation: Evaluation) -> Iterator[Finding]:
    final = evaluation.parts[-1]
    row, auc = final.overall, final.overall["roc_auc"]
    if math.isnan(auc):
        return
    seen = f"ROC AUC on {final.name} is {auc:.3f}"
    if phrases.points_the_wrong_way(row):
        detail = f"{seen}, worse than a coin toss. Are these the scores of the other class?"
        yield Finding("ranking", _WRONG_WAY, detail)
    elif row["roc_auc_low"] <= 0.5:
        detail = f"{seen}, and a coin toss gives 0.5."
        yield Finding("ranking", "The ranking is not clearly better than chance.", detail)
    elif auc > 0.995:
        detail = f"{seen}. Check that no feature gives the label away, and that these rows are new."
        yield Finding("ranking", "The ranking is almost perfect.", detail)
    unit, lift = final.lift_unit, final.lift
    if final.rows.baseline is not None and (gain := lift.loc["gain"])["low"] <= 0:
        verdict = "is worse than" if gain["high"] < 0 else "does not clearly beat"
        yield Finding(
            "ranking",
            f"The model {verdict} the baseline.",
            f"The gain in lift on {final.name} is {gain['estimate']:.2f}, with a 95% interval "
            f"of {phrases.interval(lift, 'gain')} when {unit} are resampled.",
        )


def miscalibrated_slices(part: Part) -> dict[str, pd.DataFrame]:
    """The reliability tables that clearly stray from the diagonal, the furthest first."""
    found = {
        f"{column} = {slice_name(name)}": table.droplevel(0)
        for column, tables in part.reliability_by_slice.items()
        for name, table in tables.groupby(level=0, dropna=False, sort=False)
        if table["n"].sum() >= 200 and is_miscalibrated(table)
    }
    odds = part.priced.odds
    # Each bin can stray in two ways, on validation or on test.
    needed = z_needed(LESSER_CHANCE, 4 * sum(map(len, part.reliability_by_slice.values())))
    clear = {name: table for name, table in found.items() if _furthest_bin(table, odds) > needed}
    return dict(sorted(clear.items(), key=lambda item: -stray(item[1])))


def _furthest_bin(table: pd.DataFrame, odds: float) -> float:
    """The z value of the bin whose rate is most clearly not its mean score."""
    n, score, observed = table[["n", "mean_score", "observed_rate"]].to_numpy().T
    rate = Rate(with_odds(observed, 1 / odds) * n, n, odds=odds)
    return float(np.max([rate.z_over(score), rate.opposite().z_over(1 - score)]))


def _reliability(evaluation: Evaluation) -> Iterator[Finding]:
    scores, headline = evaluation.rows.scores, "The scores are not probabilities."
    if problem := not_probabilities(scores):
        detail = f"{problem}, so reliability cannot be measured. The other results still hold."
        yield Finding("reliability", headline, detail)
    elif ((scores == 0) | (scores == 1)).all():
        detail = f"Column {scores.name!r} holds only 0 and 1. Save predict_proba, not predict."
        yield Finding("reliability", headline, detail)
    elif astray := [
        f"On {part.name} {_strays(part.reliability)}."
        for part in evaluation.parts
        if part.reliability is not None and is_miscalibrated(part.reliability)
    ]:
        advice = "A threshold does not need probabilities. A price or a forecast does: recalibrate."
        if evaluation.decision.cost_weighted:
            advice = "Weighting by each row's costs needs probabilities, so recalibrating may pay."
        if _seems_sampled(evaluation):
            advice = "But first check the file's positive rate."
        yield Finding("reliability", headline, f"{astray[0]} {advice}")
    elif part := next(filter(miscalibrated_slices, evaluation.parts), None):
        (name, table), *others = miscalibrated_slices(part).items()
        detail = f"On {part.name}, where {name}, {_strays(table)}."
        if others:
            detail += f" They also stray in {count(len(others), 'other slice')}."
        yield Finding("reliability", "In some slices the scores are not probabilities.", detail)


def _strays(table: pd.DataFrame) -> str:
    score, rate = np.average(table[["mean_score", "observed_rate"]], axis=0, weights=sizes(table))
    if abs(score - rate) > 0.2 * min(rate, 1 - rate):
        return f"the mean score is {amount(score)}, but {percent(rate)} of rows are positive"
    name = ((table["mean_score"] - table["observed_rate"]).abs() * sizes(table)).idxmax()
    n, rate = table.loc[name, "n"], table.loc[name, "observed_rate"]
    return f"the {count(n, 'row')} scored {name} are {percent(rate)} positive"


def _periods(evaluation: Evaluation) -> Iterator[Finding]:
    parts = pd.DataFrame([evaluation.parts[0].overall, evaluation.parts[-1].overall])
    before, after = parts["positive_rate"]
    rate = Rate(parts["positives"].to_numpy(), parts["n"].to_numpy())
    moved = rate.z_over_elsewhere().max() > 2.8
    if evaluation.rows.groups is not None:
        moved = parts["positive_rate_low"].max() > parts["positive_rate_high"].min()
    if moved and max(before, after) > 1.1 * min(before, after):
        yield Finding(
            "periods",
            "The positive rate moved.",
            f"It is {percent(before)} on validation and {percent(after)} on test. Precision and "
            "cost move with it, so monitor it.",
        )
    periods = evaluation.periods
    if periods is None or len(periods) < 2 or evaluation.decision.assumed:
        return
    if losing := list(periods.index[periods["loses"]].astype(str)):
        headline = f"Flagging clearly lost money in {len(losing)} of {len(periods)} periods."
        yield Finding("periods", headline, f"Precision was below break-even in {some(losing, 6)}.")
