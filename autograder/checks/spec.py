"""The words in which an exercise's checks are written."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from labkit.checks.exercises import MAIN, Case, Facts

Edit = Mapping[str, str]
"""Replacements to make in the model answer's text."""


@dataclass(frozen=True)
class Mistake:
    """A known mistake: the model answer with an edit, and what to tell whoever behaves like it."""

    label: str
    edit: Edit
    message: str


@dataclass(frozen=True)
class Spec:
    reader: Callable[..., Facts]
    """Reads a result; one of `labkit.checks.trials.READERS`, called with `options`."""
    idea: str
    hints: Sequence[str]
    visible: Sequence[Case]
    hidden: Callable[[Random], Iterable[Case]]
    mistakes: Sequence[Mistake]
    options: Mapping[str, Any] = field(default_factory=dict)
    settings: Sequence[str] = ()
    also_right: Sequence[Edit] = ()
    """Edits that take the other side of a choice that the exercise leaves open."""
    shrinks: bool = True
    """Whether a failing case still makes sense with fewer rows."""


def case(rule: str = MAIN, index: list[Any] | None = None, /, **args: Any) -> Case:
    """An input. `rule` is the bold label of a bullet in the exercise's text.

    `args` are the function's arguments and, if values may be further off than usual, `tolerance`.
    """
    tolerance = args.pop("tolerance", Case.tolerance)
    return Case(args, rule, index, tolerance)
