"""Try a function on cases, and compare what it gave with what it should have."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import singledispatch
from pkgutil import resolve_name
from typing import Any

from labkit.checks import tables
from labkit.checks.calls import Caller, Fault
from labkit.checks.exercises import INDEX, MAIN, Case, Exercise, Facts, row_count, row_lists

FAULT, SLIP = "!fault", "!slip"
LARGE = 5000
"""Rows. No visible case is this large."""


@dataclass(frozen=True)
class Trial:
    """One function on one case."""

    case: Case
    facts: Facts
    wrong: list[str]
    """The names of the facts that are wrong or absent."""
    fault: Fault | None
    slips: dict[str, str]
    printed: str
    warnings: Sequence[str] = ()

    @property
    def failed(self) -> bool:
        return bool(self.fault or self.wrong)

    @property
    def signature(self) -> Facts:
        """All that is amiss, in the form in which known mistakes are stored."""
        if self.fault:
            return {FAULT: self.fault.kind}
        slips = {SLIP: sorted(self.slips)} if self.slips else {}
        return {name: self.facts.get(name) for name in self.wrong} | slips


def same(got: Any, right: Any, tolerance: float, rounded: bool = False) -> bool:
    """Equal but for floating-point noise or, if `rounded`, for rounding to two places or more."""
    if got == right:
        return True
    if isinstance(right, list):
        return (
            isinstance(got, list)
            and len(got) == len(right)
            and all(same(g, r, tolerance, rounded) for g, r in zip(got, right, strict=True))
        )
    if not (isinstance(got, int | float) and isinstance(right, int | float)):
        return False
    if math.isnan(got) or math.isnan(right):
        return math.isnan(got) and math.isnan(right)
    if rounded:
        places = next((p for p in range(2, 9) if round(got, p) == got), None)
        tolerance += 0.5 * 10**-places if places else 0
    return math.isclose(got, right, rel_tol=2e-7, abs_tol=tolerance)


@singledispatch
def trial(
    function: Callable[..., Any], exercise: Exercise, case: Case, watched: bool = False
) -> Trial:
    call = Caller(function, exercise, case, watched)
    reader = resolve_name(exercise.reader)
    try:
        facts = reader(call, **exercise.options)
    except Fault as fault:
        return Trial(case, {}, [], fault, {}, call.printed.getvalue(), call.warnings)

    def differences(rounded: bool) -> list[str]:
        each = (
            [k for k in right if not same(facts.get(k), right[k], case.tolerance, rounded)]
            for right in case.expected
        )
        return min(each, key=len, default=[])

    wrong = differences(rounded=False)
    if wrong and not differences(rounded=True):
        call.slips["rounded"] = "Your values are rounded. Round only when you print them."
        wrong = []
    if wrong and reader in tables.ORDERED and _same_rows(facts, case):
        call.slips["row order"] = "Your rows are right, but they are in the wrong order."
        wrong = []
    return Trial(case, facts, wrong, None, call.slips, call.printed.getvalue(), call.warnings)


def _same_rows(facts: Facts, case: Case) -> bool:
    """Whether a table has the right rows, in whatever order."""

    def rows(table: Facts, names: Facts) -> list[list[Any]]:
        return [list(row) for row in zip(*(table[name] for name in names), strict=True)]

    def matches(right: Facts) -> bool:
        left = rows(facts, right)
        for row in rows(right, right):
            twin = next((i for i, own in enumerate(left) if same(own, row, case.tolerance)), None)
            if twin is None:
                return False
            del left[twin]
        return not left

    return any(set(right) <= set(facts) and matches(right) for right in case.expected)


def trials(function: Callable[..., Any], exercise: Exercise, cases: Sequence[Case]) -> list[Trial]:
    """A trial for each case, and one more if the function is right on Series but not on arrays.

    Such a function has the main idea, so it is judged on Series and loses one rule, not all.
    """
    found: list[Trial] = []
    for case in cases:
        # A function that gives no usable result could spend all its time on a large case.
        broken = any(t.fault and t.case.rule == MAIN for t in found[: len(exercise.cases)])
        if not (broken and row_count(exercise, case) > LARGE):
            found.append(trial(function, exercise, case, watched=not found))
    failures = [t for t in found if t.failed and t.case.rule == MAIN]
    if not failures or not any(c.index is None and row_lists(exercise, c) for c in cases):
        return found
    again = []
    for i, case in enumerate(cases):
        if case.index is None:
            case = replace(case, index=list(range(row_count(exercise, case))))
        again.append(trial(function, exercise, case, watched=i == 0))
        if again[-1].failed and case.rule == MAIN:
            return found
    return [*again, replace(failures[0], case=replace(failures[0].case, rule=INDEX))]
