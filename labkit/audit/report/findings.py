"""What deserves attention, in words. A finding is raised only where chance is an unlikely cause."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from labkit.audit.arrays import not_probabilities
from labkit.audit.calibration import is_miscalibrated, stray
from labkit.audit.evaluation import Evaluation, Part
from labkit.audit.report import phrases
from labkit.audit.report.phrases import amount, count, multiple, percent
from labkit.audit.slices import slice_name

FEW = 30
"""With fewer positives than this, the interval of a middling recall is over 30 points wide."""


@dataclass(frozen=True)
class Finding:
    topic: str
    """The section of the report: decision, ranking, slices, reliability or periods."""
    headline: str
    detail: str

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}"


def findings(evaluation: Evaluation) -> list[Finding]:
    checks = (_evidence, _decision, _ranking, _slices, _reliability, _periods)
    return [finding for check in checks for finding in check(evaluation)]


def summary(evaluation: Evaluation) -> list[str]:
    """A few paragraphs: the decision, what it cost, the ranking, and what deserves attention."""
    final = evaluation.parts[-1]
    headline = [
        phrases.policy(evaluation.decision),
        phrases.cost(final),
        phrases.performance(final),
    ]
    return [*headline, *(f"* {finding}" for finding in findings(evaluation))]


def _evidence(evaluation: Evaluation) -> Iterator[Finding]:
    for part in evaluation.parts:
        row = part.overall
        fewest, kind = min(
            (row["positives"], "positive"), (row["n"] - row["positives"], "negative")
        )
        if fewest < FEW:
            detail = f"It rests on {count(fewest, kind)} in {count(row['n'], 'row')}."
            headline = f"The evidence on {part.name} is thin."
            yield Finding("ranking", headline, f"{detail} Read the figures as rough.")


def _decision(evaluation: Evaluation) -> Iterator[Finding]:
    decision, final = evaluation.decision, evaluation.parts[-1]
    row = final.overall
    cost, nobody = amount(row["cost"]), amount(row["cost_nobody"])
    if decision.threshold == math.inf and decision.chosen_on:
        detail = f"At these costs, every threshold on {decision.chosen_on} costs more than that."
        yield Finding("decision", "The cheapest decision is to flag nobody.", detail)
    elif row["flagged"] == 0:
        detail = f"The highest score on {final.name} is {amount(final.rows.scores.max())}."
        yield Finding("decision", "The threshold flags nobody.", detail)
    elif row["cost"] > row["cost_nobody"]:
        doubt = " The difference is within chance." if row["saving_high"] > 0 else ""
        yield Finding(
            "decision",
            "The decision costs more than doing nothing.",
            f"On {final.name} it costs {cost} per row, and flagging nobody costs {nobody}. "
            f"Precision is {percent(row['precision'])}, below the break-even of "
            f"{percent(decision.break_even)}.{doubt}",
        )
    elif row["cost"] >= row["cost_everybody"]:
        yield Finding(
            "decision",
            "Flagging everybody does as well, with no model.",
            f"On {final.name} that costs {amount(row['cost_everybody'])} per row, and the decision "
            f"costs {cost}. Are the costs of a miss and a false alarm right?",
        )
    elif row["saving_low"] <= 0:
        yield Finding(
            "decision",
            "The saving over doing nothing could be chance.",
            f"On {final.name} it is {amount(row['saving'])} per row, with a 95% interval of "
            f"{amount(row['saving_low'])} to {amount(row['saving_high'])}.",
        )
    if evaluation.rows.split is None and decision.chosen_on:
        yield Finding(
            "decision",
            "The cost is optimistic.",
            "The threshold was chosen on the same rows that measure it. Mark rows as validation "
            "or test, and name that column with --split.",
        )
    elif evaluation.rows.split is None:
        detail = "It is fair only if the threshold was chosen without looking at these rows."
        yield Finding("decision", "The cost may be optimistic.", detail)


def _ranking(evaluation: Evaluation) -> Iterator[Finding]:
    final = evaluation.parts[-1]
    row, auc = final.overall, final.overall["roc_auc"]
    if math.isnan(auc):
        return
    seen = f"ROC AUC on {final.name} is {auc:.3f}"
    if auc < 0.5 - 2 * _auc_error(row):
        detail = f"{seen}, worse than a coin toss. Are these the scores of the other class?"
        yield Finding("ranking", "The scores point the wrong way.", detail)
    elif auc < 0.5 + 2 * _auc_error(row):
        detail = f"{seen}, and a coin toss gives 0.5."
        yield Finding("ranking", "The ranking is not clearly better than chance.", detail)
    elif auc > 0.995:
        detail = f"{seen}. Check that no feature gives the label away, and that these rows are new."
        yield Finding("ranking", "The ranking is almost perfect.", detail)
    if final.rows.baseline is None:
        return
    for unit, lift in (("rows", final.lift), ("whole weeks", final.lift_by_weeks)):
        if lift and (gain := lift.summary().loc["gain"])["low"] <= 0:
            verdict = "is worse than" if gain["high"] < 0 else "does not clearly beat"
            yield Finding(
                "ranking",
                f"The model {verdict} the baseline.",
                f"The gain in lift on {final.name} is {gain['estimate']:.2f}, with a 95% interval "
                f"of {phrases.interval(lift, 'gain')} when {unit} are resampled.",
            )
            return


def _auc_error(rows: pd.Series | pd.DataFrame) -> Any:
    """The standard error of ROC AUC for random scores, which is about as large as it gets."""
    n, positives = rows["n"], rows["positives"]
    return np.sqrt((n + 1) / (12 * positives * (n - positives)))


def _slices(evaluation: Evaluation) -> Iterator[Finding]:
    final, small = evaluation.parts[-1], []
    for column, table in final.slices.items():
        recalls = [_low_recall(part, column) for part in evaluation.parts]
        aucs = [text for part in evaluation.parts if (text := _low_auc(part, column))]
        if said := " ".join(filter(None, [*recalls, *aucs[-1:]])):
            yield Finding("slices", f"The model is weak on some slices of {column}.", said)
        if few := (table["positives"] < FEW).sum():
            small.append(f"{few:,} of {len(table):,} in {column}")
    if small:
        detail = f"On {final.name}, these have under {FEW} positives: {', '.join(small)}."
        yield Finding("slices", "Some slices are too small to judge.", detail)


def _low_recall(part: Part, column: str) -> str:
    table, whole = part.slices[column], part.overall["recall"]
    weak = table[(table["recall_high"] < whole) & (table["recall"] < whole - 0.05)]
    where = _values(weak.sort_values("recall_high"), "recall", percent)
    return where and f"Recall on {part.name} is {percent(whole)} overall, but {where}."


def _low_auc(part: Part, column: str) -> str:
    table, whole = part.slices[column], part.overall["roc_auc"]
    weak = table[table["roc_auc"] + np.maximum(2 * _auc_error(table), 0.1) < whole]
    where = _values(weak.sort_values("roc_auc"), "roc_auc", multiple)
    return where and f"ROC AUC on {part.name} is {multiple(whole)} overall, but {where}."


def _values(table: pd.DataFrame, metric: str, written: Callable[[float], str]) -> str:
    named = [
        f"{written(value)} for '{slice_name(name)}' (n = {n:,})"
        for name, value, n in zip(table.index, table[metric], table["n"], strict=True)
    ]
    return _some(named, 3, "low for {} more")


def _some(items: list[str], most: int, more: str = "{} more") -> str:
    if len(items) > most:
        items = [*items[:most], more.format(len(items) - most)]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def miscalibrated_slices(part: Part) -> dict[str, pd.DataFrame]:
    """The reliability tables that stray from the diagonal, the furthest first."""
    found = {
        f"{column} = {slice_name(name)}": table.droplevel(0)
        for column, tables in part.reliability_by_slice.items()
        for name, table in tables.groupby(level=0, dropna=False, sort=False)
        if table["n"].sum() >= 200 and is_miscalibrated(table)
    }
    return dict(sorted(found.items(), key=lambda item: -stray(item[1])))


def _reliability(evaluation: Evaluation) -> Iterator[Finding]:
    scores, headline = evaluation.rows.scores, "The scores are not probabilities."
    if problem := not_probabilities(scores):
        detail = f"{problem}, so reliability cannot be measured. The other results still hold."
        yield Finding("reliability", headline, detail)
    elif scores.isin([0, 1]).all():
        detail = f"Column {scores.name!r} holds only 0 and 1. Save predict_proba, not predict."
        yield Finding("reliability", headline, detail)
    elif astray := [
        f"On {part.name} {_strays(part.reliability)}."
        for part in evaluation.parts
        if part.reliability is not None and is_miscalibrated(part.reliability)
    ]:
        advice = "Rank and flag with them, but recalibrate before you price or forecast with them."
        yield Finding("reliability", headline, f"{astray[0]} {advice}")
    else:
        for part in evaluation.parts:
            if tables := miscalibrated_slices(part):
                (name, table), *others = tables.items()
                detail = f"On {part.name}, where {name}, {_strays(table)}."
                if others:
                    detail += f" They also stray in {count(len(others), 'other slice')}."
                yield Finding(
                    "reliability", "In some slices the scores are not probabilities.", detail
                )
                return


def _strays(table: pd.DataFrame) -> str:
    score, rate = np.average(table[["mean_score", "observed_rate"]], axis=0, weights=table["n"])
    if abs(score - rate) > 0.2 * min(rate, 1 - rate):
        return f"the mean score is {amount(score)}, but {percent(rate)} of rows are positive"
    name = ((table["mean_score"] - table["observed_rate"]).abs() * table["n"]).idxmax()
    n, rate = table.loc[name, "n"], table.loc[name, "observed_rate"]
    return f"the {count(n, 'row')} scored {name} are {percent(rate)} positive"


def _periods(evaluation: Evaluation) -> Iterator[Finding]:
    before, after = evaluation.parts[0].overall, evaluation.parts[-1].overall
    lower, higher = sorted([before, after], key=lambda row: row["positive_rate"])
    if (
        lower["positive_rate_high"] < higher["positive_rate_low"]
        and higher["positive_rate"] > 1.1 * lower["positive_rate"]
    ):
        yield Finding(
            "periods",
            "The positive rate moved.",
            f"It is {percent(before['positive_rate'])} on validation and "
            f"{percent(after['positive_rate'])} on test. Precision and cost move with it, so "
            "monitor it.",
        )
    if (periods := evaluation.periods) is not None and len(periods) > 1:
        losing = periods.index[periods["precision_high"] < evaluation.decision.break_even]
        if len(losing):
            headline = f"Flagging clearly lost money in {len(losing)} of {len(periods)} periods."
            detail = f"Precision was below break-even in {_some(list(losing.astype(str)), 6)}."
            yield Finding("periods", headline, detail)
