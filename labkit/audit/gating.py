"""The gate: block a model that fails any slice, or has too little evidence on one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit.audit.arrays import not_probabilities, same_order, slice_columns
from labkit.audit.report.phrases import ALTERNATIVES, amount, amounts, percent
from labkit.audit.rules import Rules
from labkit.audit.savings import alternatives, pays, saving_table
from labkit.audit.slices import Partition, Slicing, slice_name
from labkit.errors import InputError

_ROUNDING = 1e-12  # 0.8 - 0.7 is a hair over 0.1 in binary, and must meet a limit of 0.1
_TITLES = {"roc_auc": "ROC AUC", "false_positive_rate": "false positive rate"}

Objection = tuple[bool, str]
"""Whether it blocks, and why. One that does not block is a doubt."""


@dataclass(frozen=True)
class Verdict:
    """One reason per failure, and the table that each slice column was judged on."""

    reasons: list[str]
    tables: dict[str, pd.DataFrame]
    undecided: list[str] = field(default_factory=list)
    """The limits that are broken, but by so little that chance could explain it."""

    @property
    def passed(self) -> bool:
        return not self.reasons

    def __bool__(self) -> bool:
        # Without this, `assert gate(...)` would pass every model.
        return self.passed

    def __repr__(self) -> str:
        result = "PASSED" if self.passed else "\n  - ".join(["BLOCKED", *self.reasons])
        if not self.undecided:
            return result
        return "\n  - ".join(["CAN'T TELL (these do not block)", *self.undecided]) + f"\n{result}"


def gate(
    y: ArrayLike,
    scores: ArrayLike,
    by: ArrayLike | Mapping[str, ArrayLike | Slicing],
    rules: Rules | None = None,
    *,
    groups: ArrayLike | None = None,
    baseline: ArrayLike | None = None,
    costs: pd.DataFrame | None = None,
) -> Verdict:
    """Judge each slice of `by`, which is one column or a DataFrame or dict of several.

    `groups`, such as each row's week, matter under `confidence`. A `baseline`'s scores are one
    more alternative for `must_pay`. `costs` holds any column that the rules name as a cost.
    """
    rules, columns = rules or Rules(), slice_columns(by)
    if not columns:
        raise InputError("The gate needs at least one column to slice by.")
    same_order(y, scores, groups, baseline, *columns.values())
    decision = rules.decision
    model = decision.on(y, scores, costs)
    rows = model.at(decision.threshold, groups)
    overall = Partition(rows).table.iloc[0]
    if rules.threshold is None and rules.capacity is None:
        _check_half(scores, overall, rules)
    # The chance of blocking a sound model is shared out: half to must_pay, the rest by column.
    chance = None if rules.confidence is None else (1 - rules.confidence) / (1 + rules.must_pay)
    tables, objections = {}, list(_flags_everybody(overall, rules))
    for name, keys in columns.items():
        slices = Partition(rows, keys)
        tables[name] = slices.table
        objections += _unmet(name, slices, rules, chance and chance / len(columns))
    if rules.must_pay:
        rule = None if baseline is None else decision.on(y, baseline, costs)
        others = alternatives(model, rule, rules.baseline_threshold)
        saved = saving_table(rows, others, rules.confidence or 0.95)
        objections += _unpaid(saved.loc["cheapest"], rules)
    reasons, undecided = ([why for b, why in objections if b == blocks] for blocks in (True, False))
    return Verdict(reasons, tables, undecided)


def _check_half(scores: ArrayLike, overall: pd.Series, rules: Rules) -> None:
    """Ask for a threshold where 0.5, and not the model, would decide the result."""
    rate, problem = overall["positive_rate"], not_probabilities(scores)
    too_high = overall["flagged"] < rate < 0.4 and overall["recall"] < Rules.min_recall
    too_low = rate > 0.8 and overall["false_positive_rate"] > 0.5
    are_scores = not np.isin(scores, (0, 1)).all()
    if not problem and (too_high or too_low) and are_scores and not _too_few(overall, rules):
        flagged = percent(overall["flagged"])
        problem = f"Of the rows, {percent(rate)} are positive and {flagged} score 0.5 or more"
    if problem:
        raise InputError(
            f"{problem}, so a threshold of 0.5 does not fit. Give one with --threshold. "
            "`labkit evaluate` chooses it from your costs, and writes it in a gate.toml."
        )


def _too_few(row: pd.Series, rules: Rules) -> str:
    """Why a slice has too little evidence, or "" if it has enough."""
    if row["n"] < rules.min_n:
        return f"a slice needs {rules.min_n:,} rows"
    for name, needed, found in (
        ("positives", rules.min_positives, row["positives"]),
        ("negatives", rules.min_negatives, row["n"] - row["positives"]),
    ):
        if found < needed:
            return f"a slice needs {needed:,} {name}, and it has {found:,}"
    return ""


def _flags_everybody(overall: pd.Series, rules: Rules) -> Iterator[Objection]:
    # Where nearly every row is positive, a sound model flags nearly every row too.
    flagged, alarms = overall[["flagged", "false_positive_rate"]]
    if flagged > rules.max_flagged + _ROUNDING and alarms > 0.5:
        shares = f"{percent(flagged)} of the rows, and {percent(alarms)} of the negatives"
        limit = f"the limit is {rules.max_flagged:g}"
        yield True, f"the model flags nearly everybody: {shares} ({limit})"


def _unpaid(row: pd.Series, rules: Rules) -> Iterator[Objection]:
    paid = bool(row["saving"] > 0) if rules.confidence is None else pays(row)
    if paid:
        return
    why = (
        f"the decision {'may' if paid is None else 'does'} not pay: it costs {amount(row['cost'])} "
        f"per row, and {ALTERNATIVES[row['against']]} costs {amount(row['alternative_cost'])}"
    )
    if rules.confidence is not None and row["low"] < row["high"]:
        why += " (the saving could be {} to {})".format(*amounts(row["low"], row["high"]))
    yield paid is False, why


def _unmet(name: str, slices: Partition, rules: Rules, chance: float | None) -> Iterator[Objection]:
    """The objections to one column. If every slice meets every rule, one blocks by `chance`."""
    floors = {"roc_auc": rules.min_auc, "recall": rules.min_recall}
    floors["precision"] = rules.min_precision
    limits = {metric: floor for metric, floor in floors.items() if floor > 0}
    if rules.max_false_positive_rate < 1:
        limits["false_positive_rate"] = rules.max_false_positive_rate
    gaps = {"recall": rules.max_gap, "false_positive_rate": rules.max_false_positive_gap}
    gaps = {metric: limit for metric, limit in gaps.items() if limit < 1}
    table = slices.table.rename(index=slice_name)

    def bounds(metric: str, tests: int) -> np.ndarray:
        """Each slice's lowest and highest value. Without `confidence`, both are its estimate."""
        if chance is None:
            return np.tile(table[metric], (2, 1))
        return slices.rate(metric).bounds(chance / (len(limits) + len(gaps)) / tests)

    spans, enough = {metric: bounds(metric, len(table)) for metric in limits}, []
    for place, (value, row) in enumerate(table.iterrows()):
        where = f"{name} = {value} (n = {row['n']:,})"
        if too_few := _too_few(row, rules):
            yield True, f"{where}: not enough evidence, {too_few}"
            continue
        enough.append(place)
        for metric in limits | gaps:
            title, sign = _TITLES.get(metric, metric), -1 if metric in floors else 1
            if np.isnan(row[metric]):
                yield True, f"{where}: not enough evidence, {title} is undefined ({row['note']})"
            elif metric in limits and sign * (row[metric] - limits[metric]) > _ROUNDING:
                ends = spans[metric][:, place]
                clear = bool(min(sign * (ends - limits[metric])) > _ROUNDING)
                span = " (it could be {:.2f} to {:.2f})".format(*ends) if chance else ""
                yield clear, f"{where}: {title} {_beyond(row[metric], limits[metric], clear)}{span}"
    for metric, limit in gaps.items():
        used = [place for place in enough if not np.isnan(table[metric].iloc[place])]
        values, names = table[metric].to_numpy()[used], table.index[used]
        if (differences := values[:, None] - values).max(initial=0) > limit + _ROUNDING:
            # Newcombe's interval for the difference of each pair of slices.
            down, up = bounds(metric, len(used) * (len(used) - 1))[:, used] - values
            lows = differences - np.hypot(down[:, None], up)
            clear = bool(lows.max() > limit + _ROUNDING)
            a, b = np.unravel_index((lows if clear else differences).argmax(), lows.shape)
            size = _beyond(differences[a, b], limit, clear).replace(" ", ", ", 1)
            pair = f"{names[a]} {values[a]:.2f}, {names[b]} {values[b]:.2f}"
            yield clear, f"{name}: the gap in {_TITLES.get(metric, metric)}, {size} ({pair})"


def _beyond(value: float, limit: float, clear: bool) -> str:
    """The value with enough decimals to show on which side of the limit it lies."""
    digits = next(d for d in range(2, 16) if (round(value, d) - limit) * (value - limit) > 0)
    side = "below" if value < limit else "above"
    return f"{value:.{digits}f} {'is' if clear else 'may be'} {side} {limit:g}"
