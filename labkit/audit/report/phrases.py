"""The sentences that the terminal, the page and the card share. All are plain text."""

import math

import pandas as pd

from labkit.audit.bootstrap import Resampled
from labkit.audit.evaluation import Evaluation, Part
from labkit.audit.pricing import Decision
from labkit.audit.report.numbers import ALTERNATIVES, amount, amounts, count, percent, some


def size(row: pd.Series) -> str:
    return f"n = {row['n']:,}, {row['positives']:,} positive"


def rate(row: pd.Series, name: str) -> str:
    """A rate with its interval, or with the reason that it has none."""
    if math.isnan(row[name]):
        return f"undefined ({row['note']})"
    return f"{percent(row[name])} ({percent(row[f'{name}_low'])} to {percent(row[f'{name}_high'])})"


def interval(lift: Resampled, row: str) -> str:
    _, low, high = lift.summary().loc[row]
    return f"undefined ({lift.note})" if math.isnan(low) else f"{low:.2f} to {high:.2f}"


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


def resampled(evaluation: Evaluation) -> str:
    """What the saving's interval rests on, if not on rows."""
    if (units := evaluation.units) is None:
        return ""
    return f", from {count(units.of(evaluation.parts[-1].rows).nunique(), units.kind)}"


def policy(decision: Decision) -> str:
    action = f"flags a row when its score is {decision.threshold:.15g} or more"
    if decision.threshold == math.inf:
        action = "flags nobody"
    how = f"the cheapest choice on {decision.chosen_on}" if decision.chosen_on else "as given"
    text = (
        f"The decision that was measured {action}: {how}. A miss costs {decision.miss_cost:,.10g} "
        f"and a false alarm {decision.alarm_cost:,.10g}, so flagging beats flagging nobody above a "
        f"precision of {percent(decision.break_even)}."
    )
    if decision.assumed:
        options = some([f"--{mistake.split()[-1]}-cost" for mistake in decision.assumed], 2)
        which = f"The cost of a {decision.assumed[0]} is only a default"
        which = "These costs are only defaults" if len(decision.assumed) == 2 else which
        text += f" {which}: give your own with {options}."
    return text


def alternatives(evaluation: Evaluation) -> str:
    """The last part's cost, with the baseline's if there is one."""
    price, text = evaluation.price, cost(evaluation.parts[-1])
    if price.baseline_threshold is not None:
        where = f"flags at {price.baseline_threshold:.15g}"
        where = "flags nobody" if price.baseline_threshold == math.inf else where
        text += (
            f" The baseline does best on {evaluation.parts[0].name} when it {where}, and then "
            f"costs {amount(price.table.loc['baseline', 'alternative_cost'])}."
        )
    if price.strict is not None:
        text += (
            " These rows also chose the threshold. An interval for the saving that allows for this "
            "is {} to {}.".format(*amounts(*price.strict[["low", "high"]]))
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
    (unit, lift), row = part.surest_lift, part.overall
    if math.isnan(row["roc_auc"]):
        return f"On {part.name} ({size(row)}) the ranking cannot be judged: it needs both classes."
    text = (
        f"On {part.name} ({size(row)}) the lift is {lift.estimates['a']:.2f}, with a 95% interval "
        f"of {interval(lift, 'a')}, and ROC AUC is {row['roc_auc']:.3f}."
    )
    if part.rows.baseline is not None:
        text += (
            f" The baseline, {part.rows.baseline.name}, has lift {lift.estimates['b']:.2f}: a gain "
            f"of {lift.estimates['gain']:.2f} ({interval(lift, 'gain')})."
        )
    if lift is not part.lift:
        text += (
            f" The intervals resample {unit}. If rows were independent, the lift's would be "
            f"{interval(part.lift, 'a')}."
        )
    if lift.note:
        text += f" Lift is {lift.note}."
    return text


def split(evaluation: Evaluation) -> list[str]:
    """A line for each part: its size, its share of positives and its dates."""
    lines = []
    for part in evaluation.parts:
        row, dates = part.overall, part.rows.dates
        when = "" if dates is None else f", {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}"
        share = percent(row["positive_rate"])
        lines.append(f"{part.name.capitalize()}: {size(row)} ({share}){when}.")
    return lines
