"""Call a student's function quietly, and note what it did besides returning."""

import contextlib
import copy
import inspect
import io
import linecache
import math
import random
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial, singledispatch
from numbers import Real
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import mtrand

from labkit.checks import versions
from labkit.checks.exercises import Case, Exercise, arguments

# Code that does an exercise's calculation, and the parts that a check itself hands to a function.
OFF_LIMITS = ("labkit.audit", "labkit.checks", "autograder")
HANDED_OVER = (
    "labkit.checks.probes",
    "labkit.checks.swaps",
    versions.__name__,
    "autograder.grading",
)
PASSED_ON, DEF_LINE = "passed to labkit", "`def` line changed"
_BITS = np.random.MT19937(0)


class Fault(Exception):
    """A result that cannot be compared with the right one. `kind` tells faults apart."""

    def __init__(self, kind: str, sentence: str, raised: bool = False) -> None:
        super().__init__(sentence)
        self.kind = kind
        self.raised = raised
        """Whether it ended the call. The function may then have chosen its kind."""


@dataclass(frozen=True)
class CallResult:
    """What one call gave."""

    result: Any
    changed: list[str]
    """The arguments that it changed."""
    printed: str
    fault: Fault | None = None
    def_line: str = ""
    """How the function's parameters differ from the exercise's."""
    warning: str = ""
    """A line for each warning that may explain a failure, here or on a newer library."""


class _Printed(io.StringIO):
    """Keeps the start of what is printed, however much follows."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, 600 - self.tell())])
        return len(text)


@dataclass
class Caller:
    """Calls one function on one case, as often as a reader needs."""

    function: Callable[..., Any]
    exercise: Exercise
    case: Case
    watched: bool = False
    """Whether to look out for work passed to labkit, which slows the call."""
    slips: dict[str, str] = field(default_factory=dict)
    """By kind, what was not as asked although the values may be right."""
    printed: _Printed = field(default_factory=_Printed)
    warnings: list[str] = field(default_factory=list)
    calls: int = 0

    def __call__(self, **extra: Any) -> Any:
        inputs = arguments(self.exercise, self.case) | extra
        self.calls += 1
        asked = self.exercise.required, self.exercise.defaults
        called = invoke(self.function, inputs, *asked, self.calls, self.watched)
        self.printed.write(called.printed)
        self.warnings += called.warning.splitlines()
        if called.fault:
            raise Fault(called.fault.kind, str(called.fault), raised=True)
        if called.def_line:
            self.slips[DEF_LINE] = called.def_line
        for name in called.changed:
            self.slips["changed input"] = (
                f"Your function changed the `{name}` that it was given, so the data of the code "
                "that called it has changed too. Work on a copy, or build a new object."
            )
        if called.result is None:
            raise Fault(
                "None",
                "Your function returned None. Does it end with `return`? Printing a value does "
                "not return it, and a method used with `inplace=True` returns None.",
            )
        return called.result


@singledispatch
def invoke(
    function: Callable[..., Any],
    inputs: dict[str, Any],
    required: list[str],
    defaults: dict[str, Any],
    seed: int,
    watch: bool,
) -> CallResult:
    """One call, with the `required` arguments by position. The grader sends it to a worker."""
    before, printed = {name: _snapshot(value) for name, value in inputs.items()}, _Printed()
    result, changed, fault, def_line = None, [], None, ""
    # nbgrader takes anything on stderr for a failure, a harmless warning too.
    with (
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(_Printed()),
        versions.noting_warnings() as warned,
    ):
        try:
            call, def_line = _bound(function, inputs, required, defaults)
            with versions.like_pandas_3(), _seeded(seed), _watching(watch):
                result = call()
        except Fault as error:
            result, fault = None, error
        except (Exception, SystemExit) as error:
            fault = Fault(type(error).__name__, _explain(error))
            fault.__cause__ = error
    if not fault:
        changed = [name for name, value in inputs.items() if not unchanged(value, before[name])]
    return CallResult(result, changed, printed.getvalue(), fault, def_line, "\n".join(warned[:5]))


def _bound(
    function: Callable[..., Any],
    inputs: dict[str, Any],
    required: list[str],
    defaults: dict[str, Any],
) -> tuple[Callable[[], Any], str]:
    """The call that the exercise means, and what was changed in the function's `def` line.

    With another name, order or default the function still gets the intended values. So the change
    costs one rule, and the calculation is judged on its own.
    """
    keywords = {name: value for name, value in inputs.items() if name not in required}
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):  # it is not written in Python
        return partial(function, *(inputs[name] for name in required), **keywords), ""
    own, changes = signature.parameters, []
    first, rest = list(own)[: len(required)], list(own)[len(required) :]
    order = first if set(first) == set(required) else required
    if order != required:
        changes.append(f"The first parameters should be `{', '.join(required)}`, in that order.")
    takes_any = any(p.kind is p.VAR_KEYWORD for p in own.values())
    other_names = (n for n in rest if n not in defaults and own[n].kind != own[n].VAR_POSITIONAL)
    for name, default in defaults.items():
        if name not in own and takes_any:
            continue
        theirs = name if name in own else next(other_names, None)
        if theirs is None:
            changes.append(f"The parameter `{name}` is missing.")
            continue
        if theirs != name:
            changes.append(f"Your parameter `{theirs}` should be called `{name}`.")
            if name in keywords:
                keywords[theirs] = keywords.pop(name)
        if not _same_default(own[theirs].default, default):
            changes.append(f"The default value of `{name}` should be {default!r}.")
            keywords.setdefault(theirs, default)
    values, keep = [inputs[name] for name in order], "Keep the `def` line as the exercise gave it."
    try:
        signature.bind(*values, **keywords)
    except TypeError:
        wanted = ", ".join([*required, *defaults])
        raise Fault(DEF_LINE, f"{keep} The parameters should be `{wanted}`.") from None
    return partial(function, *values, **keywords), " ".join([keep, *changes]) if changes else ""


def _same_default(own: object, asked: object) -> bool:
    if isinstance(own, Real) and isinstance(asked, Real):
        return math.isclose(own, asked)
    # With None, the function's body chooses the value, and its results show whether it is right.
    return own is None or asked is None or repr(own) == repr(asked)


def _snapshot(value: object) -> Any:
    return value.copy() if isinstance(value, pd.DataFrame | pd.Series) else copy.copy(value)


def unchanged(value: Any, before: Any) -> bool:
    if isinstance(before, pd.DataFrame | pd.Series):
        return before.equals(value)
    if isinstance(before, np.ndarray):
        return np.array_equal(value, before)
    return callable(before) or value == before


@contextlib.contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """The same mark at every run. Each call has its own seed, so a forgotten seed still shows."""
    own, python_state = mtrand.get_bit_generator(), random.getstate()
    mtrand.set_bit_generator(_BITS)  # much quicker than to save and restore NumPy's state
    np.random.seed(seed)
    random.seed(seed)
    try:
        yield
    finally:
        mtrand.set_bit_generator(own)
        random.setstate(python_state)


@contextlib.contextmanager
def _watching(watched: bool) -> Iterator[None]:
    if not watched:
        yield
        return
    used: list[str] = []

    def notice(frame: FrameType, event: str, _: object) -> None:
        if _module(frame).startswith(OFF_LIMITS) and _uninvited(frame):
            used.append(_module(frame))

    earlier = sys.gettrace()
    sys.settrace(notice)  # it hears of each call, and of nothing else
    try:
        yield
    finally:
        sys.settrace(earlier)
    if used:
        raise Fault(
            PASSED_ON,
            f"Your function passes the work to `{used[0]}`. At work that is a good choice, but "
            "here it earns nothing: the exercise is to write the calculation yourself.",
        )


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _uninvited(frame: FrameType) -> bool:
    """Whether the student's code made this call, and not a metric or stand-in of the check's."""
    if _module(frame) == __name__:
        return False
    for caller, _ in traceback.walk_stack(frame):
        if caller.f_code is invoke.__wrapped__.__code__:  # type: ignore[attr-defined]
            break
        if _module(caller).startswith(HANDED_OVER):
            return False
    return True


def _explain(error: BaseException) -> str:
    """The exception in a sentence, with the last line of the student's own that it came through."""
    text = str(error).strip().split("\n")[0][:200]
    sentence = f"Your function stopped with {type(error).__name__}{': ' if text else ''}{text}"
    steps = [s for s in traceback.walk_tb(error.__traceback__) if _is_students(s[0])]
    if steps:
        frame, number = steps[-1]
        if line := linecache.getline(frame.f_code.co_filename, number).strip():
            sentence += f"\n\nIt happened in line {number} of your cell:\n\n    {line[:200]}"
    if isinstance(error, NameError):
        sentence += "\n\nUse the function's own arguments, and check the spelling and the imports."
    elif "read-only" in text:
        sentence += "\n\nThat line writes into an input. Build a new array instead."
    return sentence


def _is_students(frame: FrameType) -> bool:
    # Every library's module has a file; a notebook's namespace has none.
    in_notebook = "__file__" not in frame.f_globals or _module(frame) == "__main__"
    return in_notebook and not _module(frame).startswith(OFF_LIMITS)
