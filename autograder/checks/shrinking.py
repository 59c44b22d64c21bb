"""Cut a failing case down to the fewest rows that still fail."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from autograder.checks.compiling import Key
from labkit.checks import inputs
from labkit.checks.exercises import Case
from labkit.checks.trials import Trial, trial
from labkit.errors import InputError


def shrink(function: Callable[..., Any], key: Key, failing: Trial) -> Trial:
    row = inputs.size(key.exercise, failing.case) - 1
    while row >= 0 and inputs.size(key.exercise, failing.case) > 1:
        try:
            smaller = trial(function, key.exercise, key.solve(_without(key, failing.case, row)))
        except InputError:  # The smaller input is one that the exercise does not define.
            smaller = failing
        if smaller.failed and bool(smaller.fault) == bool(failing.fault):
            failing = smaller
        row -= 1
    return failing


def _without(key: Key, case: Case, row: int) -> Case:
    def cut(values: list[Any]) -> list[Any]:
        return values[:row] + values[row + 1 :]

    args = case.args | {name: cut(case.args[name]) for name in inputs.row_lists(key.exercise, case)}
    for name, value in case.args.items():
        if inputs.is_frame(value):
            args[name] = {column: cut(values) for column, values in value.items()}
    return replace(case, args=args, index=case.index and cut(case.index))
