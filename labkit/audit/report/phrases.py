"""The sentences that the terminal, the page and the card share. All are plain text."""

import math

import pandas as pd

from labkit.audit.bootstrap import Resampled
from labkit.audit.evaluation import Decision, Evaluation, Part
from labkit.audit.report.numbers import amount, count, multiple, percent  # noqa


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


def policy(decision: Decision) -> str:
    action = f"Flag a row when its score is {decision.threshold:.15g} or more"
    if decision.threshold == math.inf:
        action = "Flag nobody"
    how = f"the cheapest choice on {decision.chosen_on}" if decision.chosen_on else "as given"
    return (
        f"{action}: {how}. A miss costs {decision.miss_cost:,.10g} and a false alarm "
        f"{decision.alarm_cost:,.10g}, so flagging pays above a precision of "
        f"{percent(decision.break_even)}."
    )


def cost(part: Part) -> str:
    row = part.overall
    return (
        f"On {part.name} the cost per row is {amount(row['cost'])}, against "
        f"{amount(row['cost_nobody'])} for flagging nobody and {amount(row['cost_everybody'])} "
        f"for flagging everybody. It flags {percent(row['flagged'])} of rows, with precision "
        f"{rate(row, 'precision')} and recall {rate(row, 'recall')}."
    )


def performance(part: Part) -> str:
    lift, row = part.lift, part.overall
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
    if weeks := part.lift_by_weeks:
        gain = f" and {interval(weeks, 'gain')} for the gain" if "gain" in weeks.draws else ""
        text += f" Resampling whole weeks gives {interval(weeks, 'a')} for the lift{gain}."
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
