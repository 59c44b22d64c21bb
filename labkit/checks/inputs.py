"""Turn a case's plain values into what a student's function receives."""

import copy
import re
from typing import Any

import numpy as np
import pandas as pd

from labkit.checks.exercises import Case, Exercise

_DATE = re.compile(r"\d{4}-\d\d-\d\d")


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


def size(exercise: Exercise, case: Case) -> int:
    """The number of rows in a case."""
    frames = [next(iter(v.values())) for v in case.args.values() if is_frame(v)]
    return max(map(len, frames + [case.args[k] for k in row_lists(exercise, case)]), default=0)


def snapshot(value: object) -> Any:
    return value.copy() if isinstance(value, pd.DataFrame | pd.Series) else copy.copy(value)


def unchanged(value: Any, before: Any) -> bool:
    if isinstance(before, pd.DataFrame | pd.Series):
        return before.equals(value)
    if isinstance(before, np.ndarray):
        return np.array_equal(value, before)
    return callable(before) or value == before


def _is_date(value: object) -> bool:
    return isinstance(value, str) and bool(_DATE.match(value))


def _column(values: list[Any], dtype: str | None) -> Any:
    dated = _is_date(next((value for value in values if value is not None), None))
    column = np.array(values, dtype="datetime64[us]") if dated else values
    return pd.Series(column).astype(dtype).values if dtype else column
