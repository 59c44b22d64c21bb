"""The gate: block a model that fails any slice, or has too little evidence on one."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit.audit.arrays import labels_and_scores, not_probabilities
from labkit.audit.rates import Partition, SortedRows
from labkit.audit.report.phrases import ALTERNATIVES, amount, amounts
from labkit.audit.rules import Rules
from labkit.audit.savings import pays, saving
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
    """With `confidence`, the rules that are neither clearly met nor clearly broken."""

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
    by: ArrayLike,
    rules: Rules | None = None,
    *,
    groups: ArrayLike | None = None,
    baseline: ArrayLike | None = None,
) -> Verdict:
    """Judge each slice of `by`, which is one column or a DataFrame of several.

    `groups`, such as each row's week, matter under `confidence`. A `baseline`'s scores are one
    more alternative for `must_pay`.
    """
    rules = rules or Rules()
    labels_and_scores(y, scores)
    if rules.threshold is None and (problem := not_probabilities(scores)):
        raise InputError(f"{problem}, so the default threshold of 0.5 does not fit. Give one.")
    threshold = 0.5 if rules.threshold is None else rules.threshold
    columns = by if isinstance(by, pd.DataFrame) else pd.DataFrame({_name(by): pd.Series(by)})
    if columns.shape[1] == 0:
        raise InputError("The gate needs at least one column to slice by.")
    rows = SortedRows.of(y, scores, threshold, groups)
    costs = rules.miss_cost, rules.alarm_cost
    # The chance of blocking a sound model is shared out: half to must_pay, the rest by column.
    chance = None if rules.confidence is None else (1 - rules.confidence) / (1 + rules.must_pay)
    tables, objections = {}, list[Objection]()
    for name, keys in columns.items():
        slices = rows.by(keys)
        tables[str(name)] = table = slice_table(slices, *costs)
        share = chance and chance / columns.shape[1]
        objections += _Column(str(name), slices, table, rules, share).objections()
    if rules.must_pay:
        saved = saving(
            y,
            scores,
            threshold,
            *costs,
            baseline=baseline,
            baseline_threshold=rules.baseline_threshold,
            groups=groups,
            level=rules.confidence or 0.95,
        )
        objections += _unpaid(saved.loc["cheapest"], rules)
    reasons, undecided = ([why for b, why in objections if b == blocks] for blocks in (True, False))
    return Verdict(reasons, tables, undecided)


def _name(by: ArrayLike) -> str:
    return str(getattr(by, "name", None) or "slice")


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
        rules, strict = self.rules, self.chance is None
        bounds = {metric: self._bounds(metric, len(self.table)) for metric in self.judged}
        for place, (name, row) in enumerate(self.table.iterrows()):
            where = f"{self.name} = {name} (n = {row['n']:,})"
            thin = f"{where}: not enough evidence,"
            if row["positives"] < rules.min_positives:
                needs = f"a slice needs {rules.min_positives:,} positives"
                yield True, f"{thin} {needs}, and it has {row['positives']:,}"
                continue
            if small := row["n"] < rules.min_n:
                yield strict, f"{thin} a slice needs {rules.min_n:,} rows"
            for metric in self.judged:
                title, (low, high) = _TITLES.get(metric, metric), bounds[metric][:, place]
                if np.isnan(row[metric]):
                    if not small:
                        yield strict, f"{thin} {title} is undefined ({row['note']})"
                    continue
                found = self._breach(row[metric], low, high, *self.limits[metric])
                # However small the slice, a breach that chance cannot explain is a breach.
                if found and (not small or (found[0] and not strict)):
                    yield found[0], f"{where}: {title} {found[1]}"
        for metric, limit in self.gaps.items():
            yield from self._gap(metric, limit)

    def _bounds(self, metric: str, tests: int) -> np.ndarray:
        """Each slice's lowest and highest value. Without `confidence`, both are its estimate."""
        if self.chance is None:
            return np.tile(self.table[metric], (2, 1))
        return np.array(self.slices.rate(metric).bounds(self.chance / tests))

    def _breach(
        self, value: float, low: float, high: float, floor: float, ceiling: float
    ) -> Objection | None:
        side, limit = ("below", floor) if floor > 0 else ("above", ceiling)
        if floor - _ROUNDING <= low and high <= ceiling + _ROUNDING:
            return None
        span = "" if self.chance is None else f" (it could be {low:.2f} to {high:.2f})"
        if high < floor - _ROUNDING or low > ceiling + _ROUNDING:
            return True, f"{_apart(value, limit)} is {side} {limit:g}{span}"
        return False, f"{value:.2f} may be {side} {limit:g}{span}"

    def _gap(self, metric: str, limit: float) -> Iterator[Objection]:
        values, least = self.table[metric].to_numpy(), self.rules.min_n * (self.chance is None)
        enough = (self.table["n"] >= least) & (self.table["positives"] >= self.rules.min_positives)
        used = np.flatnonzero(enough & ~np.isnan(values))
        if len(used) < 2:
            return
        values, names = values[used], self.table.index[used]
        # Newcombe's interval for the difference of each pair of slices.
        down, up = self._bounds(metric, len(used) * (len(used) - 1))[:, used] - values
        gaps, margins = values[:, None] - values, np.hypot(down[:, None], up)
        lows, highs = gaps - margins, gaps + margins.T
        np.fill_diagonal(highs, 0)
        if highs.max() <= limit + _ROUNDING:
            return
        clear = bool(lows.max() > limit + _ROUNDING)
        a, b = np.unravel_index((lows if clear else gaps).argmax(), gaps.shape)
        size = f"{_apart(gaps[a, b], limit)}, is" if clear else f"{gaps[a, b]:.2f}, may be"
        pair = f" ({names[a]} {values[a]:.2f}, {names[b]} {values[b]:.2f})" if a != b else ""
        title = _TITLES.get(metric, metric)
        yield clear, f"{self.name}: the gap in {title}, {size} above {limit:g}{pair}"


def _apart(value: float, limit: float) -> str:
    """The value with enough decimals to show on which side of the limit it lies."""
    digits = next(d for d in range(2, 16) if (round(value, d) - limit) * (value - limit) > 0)
    return f"{value:.{digits}f}"
