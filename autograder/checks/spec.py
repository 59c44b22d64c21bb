"""The words in which an exercise's checks are written."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from labkit.checks.exercises import MAIN, Case, Reader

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
    reader: Reader
    """Reads a result, with `options`: a shared reader, or the lab's own in `labkit.checks.labs`."""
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
    stand_in: Callable[..., Any] | None = None
    """From `labkit.checks.labs`: what later exercises call until a student's own one passes."""


def case(rule: str = MAIN, index: list[Any] | None = None, /, **args: Any) -> Case:
    """An input. `rule` is the bold label of a bullet in the exercise's text.

    `args` are the function's arguments and, where needed, a `Case`'s `tolerance` and `dtypes`.
    """
    tolerance = args.pop("tolerance", Case.tolerance)
    dtypes = args.pop("dtypes", {})
    return Case(args, rule, index, tolerance, dtypes=dtypes)
