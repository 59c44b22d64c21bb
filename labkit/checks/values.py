"""Read the facts off results that are not one table."""

from decimal import Decimal
from itertools import compress
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from labkit.checks.calls import Caller, Fault
from labkit.checks.exercises import Facts, row_count
from labkit.checks.tables import columns_of, keeps_rows, numbers, wrong_type

VALUE = "value"
"""The one fact of a result that is a single thing."""

LISTS = (tuple, list, np.ndarray, pd.Series, pd.Index, pd.api.extensions.ExtensionArray)


def number(call: Caller) -> Facts:
    result = call()
    if isinstance(result, LISTS) and np.size(np.asarray(result, dtype=object)) == 1:
        if np.ndim(result):
            call.slips["wrong type"] = str(wrong_type(result, "the number itself"))
        result = np.asarray(result).item()
    if isinstance(result, bool) or not isinstance(result, Real | Decimal):
        raise wrong_type(result, "one number")
    return {VALUE: float(result)}


def interval(call: Caller) -> Facts:
    result = call()
    if not isinstance(result, LISTS) or np.asarray(result, dtype=object).shape != (2,):
        raise wrong_type(result, "two numbers, `(low, high)`")
    return dict(zip(("low", "high"), numbers(result, "`(low, high)`"), strict=True))


def one_each(result: Any, count: int, what: str) -> list[float]:
    """A list, array or Series with one number for each of `count` things."""
    if not isinstance(result, LISTS) or _dimensions(result) != 1:
        raise wrong_type(result, f"an array with one value for each {what}")
    if len(result) != count:
        raise Fault(
            "wrong length",
            f"Your function returned {len(result)} values. It should be {count}: "
            f"one for each {what}.",
        )
    return numbers(result, "The result")


def _dimensions(values: Any) -> int:
    return (np.asarray(values, dtype=object) if isinstance(values, tuple | list) else values).ndim


def labels(call: Caller) -> Facts:
    """A number for each row of the input, in the order given."""
    return {VALUE: one_each(call(), row_count(call.exercise, call.case), "row")}


def row_flags(call: Caller, row: str = "order") -> Facts:
    """True or False for each row of the input, in the order given."""
    result = call()
    flagged = one_each(result, row_count(call.exercise, call.case), row)
    if not set(flagged) <= {0, 1}:
        raise Fault("not flags", f"Your function should return True or False for each {row}.")
    if pd.api.types.infer_dtype(result) != "boolean":
        call.slips["wrong type"] = "Return True and False, not 1 and 0. Only booleans select rows."
    return {VALUE: [bool(flag) for flag in flagged]}


def flags(call: Caller) -> Facts:
    """Which scores are flagged, so that it does not matter which of two equal ones is."""
    chosen = compress(call.case.args["scores"], row_flags(call, "score")[VALUE])
    return {"the scores flagged": sorted(chosen, reverse=True)}


def two_frames(call: Caller, names: list[str]) -> Facts:
    """Two selections of rows, known by their scores, so that ties may fall either way."""
    result = call()
    if not isinstance(result, tuple | list) or [type(r) for r in result] != [pd.DataFrame] * 2:
        raise wrong_type(result, f"two DataFrames, `({', '.join(names)})`")
    facts = {}
    for name, part in zip(names, result, strict=True):
        facts[f"scores of the {name}"] = columns_of(part, ["score"])["score"] if len(part) else []
        if len(part):
            keeps_rows(call, part, "score")
    return facts
