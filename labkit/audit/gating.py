"""The gate: block a model that fails any slice, or has too little evidence on one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit.audit.arrays import labels_and_scores, not_probabilities, same_order, slice_columns
from labkit.audit.rates import Partition, SortedRows
from labkit.audit.report.phrases import ALTERNATIVES, amount, amounts, percent
from labkit.audit.rules import Rules
from labkit.audit.savings import Contest, pays
from labkit.audit.slices import slice_name, slice_table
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
    by: ArrayLike | Mapping[str, ArrayLike],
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
    rows = SortedRows.of(
        model.costs, labels_and_scores(y, scores)[1], model.flags(decision.threshold)
    )
    rows = rows.in_groups(groups)
    overall = slice_table(rows.whole()).iloc[0]
    if rules.threshold is None and rules.capacity is None:
        _check_half(scores, overall, rules)
    # The chance of blocking a sound model is shared out: half to must_pay, the rest by column.
    chance = None if rules.confidence is None else (1 - rules.confidence) / (1 + rules.must_pay)
    tables, objections = {}, list(_flags_everybody(overall, rules))
    for name, keys in columns.items():
        slices = rows.by(keys)
        tables[name] = table = slice_table(slices)
        objections += _Column(
            name, slices, table, rules, chance and chance / len(columns)
        ).objections()
    if rules.must_pay:
        rule = None if baseline is None else decision.on(y, baseline, costs)
        saved = Contest.of(model, rule, groups).table(
            decision.threshold, rules.baseline_threshold, level=rules.confidence or 0.95
        )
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
        yield (
            True,
            f"the model flags nearly everybody: {shares} (the limit is {rules.max_flagged:g})",
        )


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


class _Column:
    """The rules, applied to the slices of one column."""

    def __init__(
        self, name: str, slices: Partition, table: pd.DataFrame, rules: Rules, chance: float | None
    ) -> None:
        self.name, self.slices, self.rules = name, slices, rules
        self.table = table.set_axis([slice_name(value) for value in table.index])
        self.limits = {
            "roc_auc": (rules.min_auc, 1.0),
            "recall": (rules.min_recall, 1.0),
            "precision": (rules.min_precision, 1.0),
            "false_positive_rate": (0.0, rules.max_false_positive_rate),
        }
        gaps = {"recall": rules.max_gap, "false_positive_rate": rules.max_false_positive_gap}
        self.gaps = {metric: limit for metric, limit in gaps.items() if limit < 1}
        limited = [metric for metric, limits in self.limits.items() if limits != (0, 1)]
        self.judged = list(dict.fromkeys([*limited, *self.gaps]))
        self.chance = chance and chance / max(len(limited) + len(self.gaps), 1)
        """For each rule, the chance of blocking on this column although every slice meets it."""

    def objections(self) -> Iterator[Objection]:
        bounds = {metric: self._bounds(metric, len(self.table)) for metric in self.judged}
        enough = []
        for place, (name, row) in enumerate(self.table.iterrows()):
            where = f"{self.name} = {name} (n = {row['n']:,})"
            if too_few := _too_few(row, self.rules):
                yield True, f"{where}: not enough evidence, {too_few}"
                continue
            enough.append(place)
            for metric in self.judged:
                title, (low, high) = _TITLES.get(metric, metric), bounds[metric][:, place]
                if np.isnan(row[metric]):
                    yield (
                        True,
                        f"{where}: not enough evidence, {title} is undefined ({row['note']})",
                    )
                elif found := self._breach(row[metric], low, high, *self.limits[metric]):
                    yield found[0], f"{where}: {title} {found[1]}"
        for metric, limit in self.gaps.items():
            yield from self._gap(metric, limit, enough)

    def _bounds(self, metric: str, tests: int) -> np.ndarray:
        """Each slice's lowest and highest value. Without `confidence`, both are its estimate."""
        if self.chance is None:
            return np.tile(self.table[metric], (2, 1))
        return self.slices.rate(metric).bounds(self.chance / tests)

    def _breach(
        self, value: float, low: float, high: float, floor: float, ceiling: float
    ) -> Objection | None:
        side, limit = ("below", floor) if floor > 0 else ("above", ceiling)
        if floor - _ROUNDING <= value <= ceiling + _ROUNDING:
            return None
        span = "" if self.chance is None else f" (it could be {low:.2f} to {high:.2f})"
        if high < floor - _ROUNDING or low > ceiling + _ROUNDING:
            return True, f"{_apart(value, limit)} is {side} {limit:g}{span}"
        return False, f"{_apart(value, limit)} may be {side} {limit:g}{span}"

    def _gap(self, metric: str, limit: float, enough: list[int]) -> Iterator[Objection]:
        values = self.table[metric].to_numpy()
        used = [place for place in enough if not np.isnan(values[place])]
        if len(used) < 2:
            return
        values, names = values[used], self.table.index[used]
        # Newcombe's interval for the difference of each pair of slices.
        down, up = self._bounds(metric, len(used) * (len(used) - 1))[:, used] - values
        gaps = values[:, None] - values
        lows = gaps - np.hypot(down[:, None], up)
        if gaps.max() <= limit + _ROUNDING:
            return
        clear = bool(lows.max() > limit + _ROUNDING)
        a, b = np.unravel_index((lows if clear else gaps).argmax(), gaps.shape)
        size = f"{_apart(gaps[a, b], limit)}, {'is' if clear else 'may be'}"
        pair = f" ({names[a]} {values[a]:.2f}, {names[b]} {values[b]:.2f})"
        title = _TITLES.get(metric, metric)
        yield clear, f"{self.name}: the gap in {title}, {size} above {limit:g}{pair}"


def _apart(value: float, limit: float) -> str:
    """The value with enough decimals to show on which side of the limit it lies."""
    digits = next(d for d in range(2, 16) if (round(value, d) - limit) * (value - limit) > 0)
    return f"{value:.{digits}f}"
