"""Cut a failing case down to a few rows that still fail, so that a student can follow it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from autograder.checks.compiling import Key
from labkit.checks import inputs
from labkit.checks.diagnosis import to_show
from labkit.checks.exercises import Case
from labkit.checks.trials import Trial, trial
from labkit.errors import InputError

MOST_TRIALS = 60
"""For one answer, however large its failing cases."""
MOST_ROWS = 50_000
"""In all the trials of one case: a fault that needs many rows cannot be made small."""


def with_small_inputs(
    function: Callable[..., Any], key: Key, found: Sequence[Trial]
) -> Sequence[Trial]:
    """`found`, with the hidden cases that its diagnosis will show made smaller. Not for scoring."""
    exercise = replace(key.exercise, cases=list(key.spec.visible))
    hidden = [i for i in to_show(exercise, found) if i >= len(exercise.cases) and found[i].failed]
    if not (hidden and key.spec.shrinks):
        return found
    small = {i: shrink(function, key, found[i], MOST_TRIALS // len(hidden)) for i in hidden}
    return [small.get(i, t) for i, t in enumerate(found)]


def shrink(
    function: Callable[..., Any], key: Key, failing: Trial, tries: int = MOST_TRIALS
) -> Trial:
    """Try to drop half of the rows, then a quarter, and so on down to single rows."""
    size = end = inputs.size(key.exercise, failing.case)
    step, rows_left = size // 2, MOST_ROWS
    while step and tries and rows_left > 0:
        start = max(0, end - step)
        smaller = _try(function, key, _without(key, failing.case, start, end))
        tries, rows_left = tries - 1, rows_left - (size - (end - start))
        if smaller and _shows_as_much(smaller, failing):
            failing, size = smaller, size - (end - start)
        end = start
        if step > size // 2 or not end:
            step, end = min(size // 2, step if end else step // 2), size
    return failing


def _try(function: Callable[..., Any], key: Key, case: Case) -> Trial | None:
    try:
        return trial(function, key.exercise, key.solve(case))
    except InputError:  # The smaller input is one that the exercise does not define.
        return None


def _shows_as_much(smaller: Trial, failing: Trial) -> bool:
    """Each wrong column costs points, so a smaller input must not hide any of them."""
    has_columns = set(failing.wrong) <= set(smaller.wrong)
    return smaller.failed and has_columns and _fault(smaller) == _fault(failing)


def _fault(found: Trial) -> str | None:
    return found.fault.kind if found.fault else None


def _without(key: Key, case: Case, start: int, end: int) -> Case:
    def cut(values: list[Any]) -> list[Any]:
        return values[:start] + values[end:]

    args = case.args | {name: cut(case.args[name]) for name in inputs.row_lists(key.exercise, case)}
    for name, value in case.args.items():
        if inputs.is_frame(value):
            args[name] = {column: cut(values) for column, values in value.items()}
    return replace(case, args=args, index=case.index and cut(case.index))
