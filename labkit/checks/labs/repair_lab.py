"""The repair lab: read pairs of frames."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from labkit.checks.calls import Caller, Fault
from labkit.checks.exercises import Facts, arguments
from labkit.checks.tables import keeps_columns, wrong_type

PAIRS = "a list of pairs of DataFrames, `[(past, current), ...]`"


def monthly_pairs(call: Caller) -> Facts:
    """The orders in each month's `past` and `current`, known by their ids."""
    result = call()
    if isinstance(result, Iterator):
        call.slips["wrong type"] = str(wrong_type(result, PAIRS))
        result = Caller(lambda *_: list(result), call.exercise, call.case)()
    if not isinstance(result, list | tuple):
        raise wrong_type(result, PAIRS)
    if not all(map(_is_pair, result)):
        raise Fault(
            "wrong type", f"Your function should return {PAIRS}. Some item is no such pair."
        )
    frame = arguments(call.exercise, call.case)["frame"].set_index("order_id")
    return {
        "past, month by month": [_ids(call, past, frame) for past, _ in result],
        "current, month by month": [_ids(call, current, frame) for _, current in result],
    }


def _is_pair(item: Any) -> bool:
    return (
        isinstance(item, list | tuple)
        and len(item) == 2
        and all(isinstance(part, pd.DataFrame) for part in item)
    )


def _ids(call: Caller, rows: pd.DataFrame, frame: pd.DataFrame) -> str:
    keeps_columns(call, rows)
    if not len(rows):
        return "no rows"
    if "order_id" not in rows or not rows["order_id"].isin(frame.index).all():
        raise Fault("wrong columns", "Return the orders themselves, with all their columns.")
    before = frame.loc[rows["order_id"]]
    for name in frame.columns.intersection(rows.columns):
        if not np.array_equal(_values(rows[name]), _values(before[name])):
            call.slips["changed rows"] = f"Your result has other values in `{name}` than `frame`."
    return " ".join(sorted(rows["order_id"]))


def _values(column: pd.Series) -> np.ndarray:
    return column.astype(object).where(column.notna(), None).to_numpy()
