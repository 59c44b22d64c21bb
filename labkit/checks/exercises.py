"""An exercise and its cases: as `visible/<lab>.jsonl` has them, and as a function gets them."""

import copy
import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from labkit.errors import InputError

VISIBLE = Path(__file__).with_name("visible")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")

# Rules that hold for every exercise. The others are named in each exercise's own text.
MAIN, INDEX, AS_ASKED = "Main idea", "Any index", "As asked"

Facts = dict[str, Any]
"""What matters about a result, as plain values: the same for every right answer."""

Reader = Callable[..., Facts]
"""Takes a `Caller` and its exercise's options, calls it, and reads the facts off the result."""


@dataclass(frozen=True)
class Case:
    """One input, as plain values. `arguments` turns it into arrays and frames."""

    args: dict[str, Any]
    rule: str = MAIN
    index: list[Any] | None = None
    """The index of the frames, and of the lists, which then arrive as Series."""
    tolerance: float = 2e-9
    expected: list[Facts] = field(default_factory=list)
    """The right facts; more than one where the exercise leaves a choice."""
    dtypes: dict[str, str] = field(default_factory=dict)
    """The pandas dtype of a column or a list, by name, where it is not the usual one."""


@dataclass(frozen=True)
class KnownMistake:
    label: str
    message: str
    signature: list[Facts]
    """For each visible case, the facts that this mistake gets wrong."""


@dataclass(frozen=True)
class Exercise:
    name: str
    required: list[str]
    """The arguments passed by position."""
    defaults: dict[str, Any]
    """The rest, each with its default value. None leaves the default open."""
    reader: str
    """Its address, as `module:function`."""
    options: dict[str, Any]
    settings: list[str]
    """List arguments, such as a grid, that do not have one value per row."""
    idea: str
    hints: list[str]
    rules: dict[str, str]
    cases: list[Case]
    mistakes: list[KnownMistake]
    stand_in: str = ""
    """The address of a function that later exercises may call until this one passes."""
    stub_statements: int = 2
    """How many statements the function has before a student writes any: at least `def`, `raise`."""


@cache
def load_exercises(lab: str) -> dict[str, Exercise]:
    """A lab's exercises, in order. `$LABKIT_LABS` can name a folder of other labs."""
    folder = Path(os.environ.get("LABKIT_LABS") or VISIBLE)
    path = folder / f"{lab}.jsonl"
    if not path.is_file():
        known = ", ".join(sorted(p.stem for p in folder.glob("*.jsonl")))
        raise InputError(f"There are no checks for a lab called {lab!r}. The labs are: {known}.")
    found = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        fields = json.loads(line)
        fields["cases"] = [Case(**case) for case in fields["cases"]]
        fields["mistakes"] = [KnownMistake(**mistake) for mistake in fields["mistakes"]]
        found[fields["name"]] = Exercise(**fields)
    return found


def stand_ins(exercises: Mapping[str, Exercise]) -> dict[str, Callable[..., Any]]:
    """The stand-in of each exercise that has one."""
    return {name: resolve_name(e.stand_in) for name, e in exercises.items() if e.stand_in}


def is_frame(value: object) -> bool:
    return isinstance(value, dict) and all(isinstance(v, list) for v in value.values())


def row_lists(exercise: Exercise, case: Case) -> list[str]:
    """The arguments that have one value per row, and may be arrays or Series."""
    return [k for k, v in case.args.items() if isinstance(v, list) and k not in exercise.settings]


def arguments(exercise: Exercise, case: Case) -> dict[str, Any]:
    """New objects at every call, so that no function can spoil the next one's input."""
    as_series = row_lists(exercise, case) if case.index is not None else []
    built = {}
    for name, value in case.args.items():
        if is_frame(value):
            columns = {k: _column(v, case.dtypes.get(k)) for k, v in value.items()}
            built[name] = pd.DataFrame(columns, index=case.index)
        elif name in as_series:
            built[name] = pd.Series(_column(value, case.dtypes.get(name)), index=case.index)
        elif isinstance(value, list):
            built[name] = np.array(_column(value, case.dtypes.get(name)))
        else:
            built[name] = pd.Timestamp(value) if _is_date(value) else copy.copy(value)
    return built


def row_count(exercise: Exercise, case: Case) -> int:
    """The number of rows in a case."""
    frames = [next(iter(v.values())) for v in case.args.values() if is_frame(v)]
    return max(map(len, frames + [case.args[k] for k in row_lists(exercise, case)]), default=0)


def _is_date(value: object) -> bool:
    return isinstance(value, str) and bool(_DATE.match(value))


def _column(values: list[Any], dtype: str | None) -> Any:
    dated = _is_date(next((value for value in values if value is not None), None))
    # pandas 3 turns None in a text column into NaN, and pandas 2 does not.
    filled = [np.nan if value is None else value for value in values] if None in values else values
    column = np.array(values, dtype="datetime64[us]") if dated else filled
    return pd.Series(column).astype(dtype).values if dtype else column
