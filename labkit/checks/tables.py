"""Read the facts off a returned table, however it was built."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from labkit.checks.calls import Caller, Fault
from labkit.checks.exercises import Facts, Reader

ROW = "row"
"""The fact that holds the rows' labels."""

ORDERED: set[Reader] = set()


def in_order(reader: Reader) -> Reader:
    """Declare that a reader's facts are the columns of a table whose rows have a stated order.

    The right rows in another order then cost one rule, and not the main idea.
    """
    ORDERED.add(reader)
    return reader


def wrong_type(result: object, wanted: str) -> Fault:
    kind = type(result).__name__
    if isinstance(result, tuple | list):
        kind += f" of {len(result)}"
    article = "an" if kind[0] in "aeiou" else "a"
    return Fault("wrong type", f"Your function returned {article} {kind}. It should be {wanted}.")


def numbers(values: Any, what: str) -> list[float]:
    """Plain floats, with NaN for every kind of missing value."""
    dtype = getattr(values, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf" and np.ndim(values) == 1:
        return np.asarray(values, dtype=float).tolist()
    found = np.asarray(values, dtype=object)
    if found.ndim == 1:
        found = np.where(pd.isna(found), np.nan, found)
        if all(isinstance(value, Real | Decimal | np.bool_) for value in found):
            return [float(value) for value in found]
    raise Fault("not numbers", f"{what} should hold only numbers, but it holds something else.")


def columns_of(result: object, columns: Sequence[str]) -> Facts:
    """The wanted columns that are there. An absent one is then a wrong fact, like any other."""
    if not isinstance(result, pd.DataFrame):
        raise wrong_type(result, "a pandas DataFrame")
    present = [name for name in columns if name in result.columns]
    if not present:
        has = ", ".join(f"`{name}`" for name in result.columns[:12]) or "none"
        wanted = ", ".join(f"`{name}`" for name in columns)
        raise Fault("wrong columns", f"Your table needs the columns {wanted}. It has {has}.")
    return {name: numbers(result[name], f"The column `{name}`") for name in present}


@in_order
def table(call: Caller, columns: list[str], skip_empty: bool = False, index: str = "") -> Facts:
    """A table whose rows come in a stated order. `index` names the argument that labels them."""
    result = call()
    facts = columns_of(result, columns)
    if index and not set(map(label_of, result.index)) <= _distinct_labels(call.case.args[index]):
        call.slips["not the index"] = f"The table's index should hold the values of `{index}`."
    return _take(facts, _filled(facts)) if skip_empty else facts


def wider_copy(call: Caller, columns: list[str]) -> Facts:
    """The frame that was given, with more columns."""
    result = call()
    facts = columns_of(result, columns)
    keeps_columns(call, result)
    return facts


def keeps_columns(call: Caller, result: pd.DataFrame) -> None:
    if lost := [name for name in call.case.args["frame"] if name not in result.columns]:
        call.slips["lost columns"] = f"Keep all the columns of `frame`: `{lost[0]}` is missing."


def keeps_rows(call: Caller, result: pd.DataFrame, by: str) -> None:
    """Each row of `result` should be a whole row of the frame. `by` is a column of numbers."""
    frame = call.case.args["frame"]
    keeps_columns(call, result)
    if set(frame) <= set(result):
        # Only the rows with these values can match, and a large frame has many others.
        values = {label_of(value) for value in result[by]}
        rows = zip(frame[by], zip(*frame.values(), strict=True), strict=True)
        originals = {tuple(map(label_of, row)) for key, row in rows if f"{key:.10g}" in values}
        if any(
            tuple(map(label_of, row)) not in originals for row in result[list(frame)].to_numpy()
        ):
            call.slips["changed rows"] = "Return the rows of `frame` unchanged, with their NaNs."


def threshold_rows(call: Caller, columns: list[str]) -> Facts:
    """A table indexed by threshold, in any order."""
    result = call()
    facts = columns_of(result, columns)
    labels = row_labels(result, "threshold", call.case.args["thresholds"])
    if labels != [label_of(value) for value in result.index]:
        call.slips["not the index"] = "The thresholds should be the table's index, not a column."
    return _by_label(facts, labels)


def slice_rows(
    call: Caller, columns: list[str], by: str | None = None, with_total: bool = False
) -> Facts:
    """A row per slice, in any order, named in the index or in a column."""
    result = call()
    facts = columns_of(result, columns)
    by = by or call.case.args["by"]
    values = call.case.args["frame"][by]
    labels = row_labels(result, by, values)
    asked = _distinct_labels(values)
    totals = [label for label in labels if label.lower() in {"all", "total", "overall"} - asked]
    if totals and not with_total:
        call.slips["a total row"] = f"Leave out the row `{totals[0]}`: it is not a slice."
        facts = _take(facts, [row for row, label in enumerate(labels) if label not in totals])
        labels = [label for label in labels if label not in totals]
    others = {label for label in labels if label not in asked}
    if "missing" in asked and "missing" not in labels and len(others) == 1:
        labels = ["missing" if label in others else label for label in labels]  # any name will do
    return _by_label(facts, labels)


@in_order
def tables_by_slice(call: Caller, columns: list[str], by: str) -> Facts:
    """A table per slice: in a dict, or stacked in one frame."""
    result = call()
    if isinstance(result, Mapping) and all(isinstance(t, pd.DataFrame) for t in result.values()):
        labels = [label_of(name) for name, part in result.items() for _ in range(len(part))]
        if key := next((name for name in result if isinstance(name, tuple)), None):
            call.slips["tuple keys"] = (
                f"One of your keys is {key!r}. It should be only the name. `groupby` makes tuples "
                "when you give it a list."
            )
        result = pd.concat(result.values()) if result else pd.DataFrame()
    elif isinstance(result, pd.DataFrame):
        labels = row_labels(result, by, call.case.args["frame"][by])
    else:
        raise wrong_type(result, f"a dict with a DataFrame for each {by}")
    return _by_label(columns_of(result, columns), labels, skip_empty=False)


def label_of(value: Any) -> str:
    """A row's label as text, the same however it was stored."""
    if isinstance(value, tuple) and len(value) == 1:  # as groupby(["key"]) names its groups
        value = value[0]
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "missing"
    text = {"True": "1", "False": "0"}.get(str(value), str(value).removesuffix(" 00:00:00"))
    try:
        return "missing" if text == "nan" else f"{float(text):.10g}"
    except ValueError:
        return text


def _distinct_labels(values: list[Any]) -> set[str]:
    return {label_of(value) for value in set(values)}


def row_labels(result: pd.DataFrame, key: str, values: list[Any]) -> list[str]:
    """The rows' labels, from whichever index level or column holds most of `values`."""
    asked = _distinct_labels(values)
    columns = list(enumerate(zip(result.columns, result.dtypes, strict=True)))
    places: list[Any] = [result.iloc[:, i] for i, (name, _) in columns if name == key]
    if isinstance(result.index, pd.RangeIndex) and result.index.start == 0:
        places += [result.iloc[:, i] for i, _ in columns[:1]]  # where `reset_index` puts them
    places += [result.index.get_level_values(level) for level in range(result.index.nlevels)]
    places += [result.iloc[:, i] for i, (_, dtype) in columns if dtype.kind == "O"]
    candidates = [[label_of(value) for value in place.tolist()] for place in places]
    return max(candidates, key=lambda labels: len(asked.intersection(labels)))


def _filled(facts: Facts) -> list[int]:
    """Grouping by a calendar or by categories leaves rows with n = 0, which say nothing."""
    rows = len(next(iter(facts.values())))
    return [
        row
        for row in range(rows)
        if "n" not in facts or facts["n"][row] != 0 or any(v[row] > 0 for v in facts.values())
    ]


def _by_label(facts: Facts, labels: list[str], skip_empty: bool = True) -> Facts:
    rows = _filled(facts) if skip_empty else range(len(labels))
    return _take({ROW: labels, **facts}, sorted(rows, key=labels.__getitem__))


def _take(facts: Facts, rows: list[int]) -> Facts:
    return {name: [values[row] for row in rows] for name, values in facts.items()}
