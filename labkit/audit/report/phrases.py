"""The figures and sentences that the terminal, the page and the card share, as plain text."""

import math

import pandas as pd

from labkit.audit.arrays import not_probabilities
from labkit.audit.evaluation import Evaluation, Part

ALTERNATIVES = {
    "nobody": "flagging nobody",
    "everybody": "flagging everybody",
    "random": "flagging at random up to the capacity",
    "costs": "flagging by each row's costs alone",
    "baseline": "the baseline",
}


def percent(rate: float) -> str:
    if math.isnan(rate):
        return "undefined"
    return f"{100 * rate:.2g}%" if 0 < rate < 0.001 else f"{rate:.1%}"


def amount(value: float) -> str:
    """A cost or a score, whatever its scale."""
    if math.isnan(value):
        return "undefined"
    if 0 < abs(value) < 0.01:
        return f"{value:.3g}"
    return f"{value:,.3f}" if abs(value) < 100 else f"{value:,.1f}"


def amounts(*values: float) -> list[str]:
    """A figure and its interval, with the same decimals, and enough that none reads as 0."""
    sizes = [abs(value) for value in values if abs(value) > 0] or [1]
    usual = 1 if max(sizes) >= 100 else max(3, 1 - math.floor(math.log10(max(sizes))))
    decimals = min(max(usual, -math.floor(math.log10(min(sizes)))), usual + 3)
    return ["undefined" if math.isnan(v) else f"{v + 0.0:,.{decimals}f}" for v in values]


def exactly(threshold: float) -> str:
    """A threshold with all the digits that it has, and no more."""
    return repr(float(threshold) + 0.0).removesuffix(".0")


def beside(score: float, threshold: float) -> str:
    """A score with enough digits to show on which side of the threshold it lies."""
    fewest = max(3, len(exactly(threshold).partition(".")[2]))
    sides = ((d, round(score, d) - threshold) for d in range(fewest, 18))
    return next(
        (f"{score:,.{d}f}" for d, side in sides if side * (score - threshold) > 0), exactly(score)
    )


def multiple(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{value:.2f}"


def count(n: int, thing: str) -> str:
    return f"{n:,} {thing}" + ("" if n == 1 else "es" if thing.endswith("s") else "s")


def some(items: list[str], most: int = 10, more: str = "{} more") -> str:
    """A list such as "a, b and c", or "a, b and 3 more"."""
    if len(items) > most:
        items = [*items[:most], more.format(f"{len(items) - most:,}")]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def size(row: pd.Series) -> str:
    return f"n = {row['n']:,}, {row['positives']:,} positive"


def rate(row: pd.Series, name: str) -> str:
    """A rate with its interval, or with the reason that it has none."""
    if math.isnan(row[name]):
        return f"undefined ({row['note']})"
    return f"{percent(row[name])} ({percent(row[f'{name}_low'])} to {percent(row[f'{name}_high'])})"


def interval(lift: pd.DataFrame, row: str) -> str:
    _, low, high = lift.loc[row]
    return f"undefined ({lift.attrs['note']})" if math.isnan(low) else f"{low:.2f} to {high:.2f}"


def ratio(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"


def rarer_class(row: pd.Series) -> tuple[int, str]:
    return min((row["positives"], "positive"), (row["n"] - row["positives"], "negative"))


def points_the_wrong_way(row: pd.Series) -> bool:
    return bool(row["roc_auc_high"] < 0.5)


def alternative(evaluation: Evaluation, name: str) -> str:
    baseline = evaluation.rows.baseline
    if name == "baseline" and baseline is not None:
        return f"the baseline '{baseline.name}'"
    return ALTERNATIVES[name]


def policy(evaluation: Evaluation) -> str:
    """What is flagged, and how it is priced."""
    decision, final = evaluation.decision, evaluation.parts[-1]
    score = "cost-weighted score" if decision.cost_weighted else "score"
    action = f"flags a row when its {score} is {exactly(decision.threshold)} or more"
    action = "flags nobody" if decision.threshold == math.inf else action
    how = f"chosen on {decision.chosen_on} for its cost" if decision.chosen_on else "as given"
    sentences = [f"The decision that was measured {action}: {how}."]
    if decision.capacity is not None:
        most = f"the highest {score}s, up to {percent(decision.capacity)} of the rows"
        cuts = some([f"{exactly(part.threshold)} on {part.name}" for part in evaluation.parts], 2)
        sentences.append(f"It takes only {most}, so the threshold in effect is {cuts}.")
        if all(part.threshold != decision.threshold for part in evaluation.parts):
            sentences = [f"The decision that was measured flags {most}: the threshold is {cuts}."]
        if (final.thresholds.scores >= final.threshold).sum() > final.priced.flagged.sum():
            sentences.append("Of the rows that tie there, a random part is flagged.")
    if decision.cost_weighted:
        sentences.append(
            "The cost-weighted score of a row with score p is p × miss / (p × miss + (1 − p) × "
            "alarm). Above 0.5, a miss is expected to cost more than a false alarm."
        )
    miss, alarm = (
        f"what column '{cost}' says" if isinstance(cost, str) else f"{cost:,.10g}"
        for cost in (decision.miss_cost, decision.alarm_cost)
    )
    sentences.append(
        f"{'As an example only, a' if decision.assumed else 'A'} miss costs {miss} and a false "
        f"alarm {alarm}, so flagging beats flagging nobody above a precision of "
        f"{percent(final.priced.break_even)}."
    )
    if decision.prevalence is not None:
        sentences.append(
            f"Rows are weighted to a positive rate of {percent(decision.prevalence)}. Counts are "
            "those of the file."
        )
    return " ".join(sentences)


def alternatives(evaluation: Evaluation) -> str:
    """The last part's cost, with the baseline's if there is one."""
    savings, final = evaluation.savings, evaluation.parts[-1]
    text, sign = cost(final), evaluation.rows.baseline_sign
    if (rule := savings.baseline_threshold) is not None and final.rows.baseline is not None:
        where = f"at {exactly(sign * rule)} or {'more' if sign > 0 else 'less'}"
        if evaluation.decision.cost_weighted and not not_probabilities(final.rows.baseline):
            where = f"at a cost-weighted score of {exactly(rule)} or more"
        text += (
            f" The baseline does best on {evaluation.parts[0].name} when it flags "
            f"{'nobody' if rule == math.inf else where}. On {final.name} it then costs "
            f"{amount(savings.table.loc['baseline', 'alternative_cost'])}."
        )
    if savings.strict is not None:
        text += (
            " These rows also chose the threshold. An interval for the saving that allows for this "
            "is {} to {}.".format(*amounts(*savings.strict[["low", "high"]]))
        )
    return text


def brier(part: Part) -> str:
    row = part.overall
    if math.isnan(row["brier"]):
        return ""
    return (
        f"On {part.name} the Brier score is {amount(row['brier'])} (lower is better). Giving every "
        f"row the positive rate, {percent(row['positive_rate'])}, would score "
        f"{amount(row['brier_constant'])}."
    )


def cost(part: Part) -> str:
    row = part.overall
    return (
        f"On {part.name} the cost per row is {amount(row['cost'])}, against "
        f"{amount(row['cost_nobody'])} for flagging nobody and {amount(row['cost_everybody'])} "
        f"for flagging everybody. It flags {percent(row['flagged'])} of rows, with precision "
        f"{rate(row, 'precision')}, recall {rate(row, 'recall')} and false positive rate "
        f"{rate(row, 'false_positive_rate')}."
    )


def performance(part: Part) -> str:
    lift, estimates, row = part.lift, part.lift["estimate"], part.overall
    if math.isnan(row["roc_auc"]):
        return f"On {part.name} ({size(row)}) the ranking cannot be judged: it needs both classes."
    text = (
        f"On {part.name} ({size(row)}) the lift is {estimates['a']:.2f}, with a 95% interval "
        f"of {interval(lift, 'a')}, and ROC AUC is {row['roc_auc']:.3f}."
    )
    if part.rows.baseline is not None:
        text += (
            f" The baseline, {part.rows.baseline.name}, has lift {estimates['b']:.2f}: a gain "
            f"of {estimates['gain']:.2f} ({interval(lift, 'gain')})."
        )
    if part.lift_unit != "rows":
        text += f" The intervals resample {part.lift_unit}."
    if note := lift.attrs["note"]:
        text += f" Lift is {note}."
    return text


def split(evaluation: Evaluation) -> list[str]:
    """A line for each part: its size, its share of positives and its dates."""
    lines = []
    for part in evaluation.parts:
        row, dates = part.overall, part.rows.dates
        when = "" if dates is None else f", {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}"
        share = percent(row["positives"] / row["n"])
        lines.append(f"{part.name.capitalize()}: {size(row)} ({share}){when}.")
    return lines
