"""Values as plain JSON and bytes, and back: how they cross between judge and worker.

Decoding builds only the types named here, so what a worker sends can never run as code.
"""

import contextlib
import numbers
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

AS_THEY_ARE = {type(None), bool, int, float, str}
RAW_KINDS = "biufcmMU"
"""The kinds of NumPy array that hold no Python objects."""
LONGEST_RANGE = 10_000_000


@dataclass(frozen=True, repr=False)
class Opaque:
    """Stands for a value of any other type. It has that type's name, and prints as it did."""

    text: str

    def __repr__(self) -> str:
        return self.text


def _values(labelled: pd.Series | pd.Index) -> Any:
    return labelled.to_numpy() if isinstance(labelled.dtype, np.dtype) else labelled.array


def _objects(items: list[Any]) -> np.ndarray:
    return np.fromiter(items, dtype=object, count=len(items))


def _range(*ends: int) -> range:
    if len(found := range(*ends)) > LONGEST_RANGE:
        raise ValueError("not plain data")
    return found


def _frame(index: pd.Index, names: pd.Index, *columns: Any) -> pd.DataFrame:
    # Left alone, pandas would turn a column of objects into one of strings or of dates.
    kept = [pd.Series(c, index, dtype=object) if c.dtype == object else c for c in columns]
    frame = pd.DataFrame(dict(enumerate(kept)), index=index)
    frame.columns = names
    return frame


def _extension(items: list[Any], dtype: str) -> Any:
    with contextlib.suppress(TypeError, ValueError):  # a type from another library
        return pd.array(_objects(items), dtype=dtype)
    return _objects(items)


KINDS: list[tuple[Any, Callable[[Any], Iterable[Any]], Callable[..., Any]]] = [
    (np.ndarray, lambda v: (v.shape, list(v.flat)), lambda s, items: _objects(items).reshape(s)),
    (np.generic, lambda v: [np.asarray(v)], lambda array: array[()]),
    (list, iter, lambda *items: list(items)),
    (tuple, iter, lambda *items: items),
    (set, iter, lambda *items: set(items)),
    (frozenset, iter, lambda *items: frozenset(items)),
    (Mapping, lambda v: v.items(), lambda *items: dict(items)),
    (range, lambda v: (v.start, v.stop, v.step), _range),
    (pd.DataFrame, lambda v: (v.index, v.columns, *(_values(c) for _, c in v.items())), _frame),
    (
        pd.Series,
        lambda v: (_values(v), v.index, v.name),
        lambda values, index, name: pd.Series(values, index, values.dtype, name, copy=False),
    ),
    (
        pd.RangeIndex,
        lambda v: (range(v.start, v.stop, v.step), v.name),
        lambda span, name: pd.RangeIndex.from_range(span, name),
    ),
    (
        pd.MultiIndex,
        lambda v: [[*map(v.get_level_values, range(v.nlevels))]],
        pd.MultiIndex.from_arrays,
    ),
    (
        pd.Index,
        lambda v: (_values(v), v.name),
        lambda values, name: pd.Index(values, values.dtype, name=name, tupleize_cols=False),
    ),
    (pd.Categorical, lambda v: (v.codes, v.categories, v.ordered), pd.Categorical.from_codes),
    (ExtensionArray, lambda v: (list(np.asarray(v, dtype=object)), str(v.dtype)), _extension),
    (type(pd.NA), lambda _: (), lambda: pd.NA),
    (type(pd.NaT), lambda _: (), lambda: pd.NaT),
    (pd.Timestamp, lambda v: (v.isoformat(), v.unit), lambda t, u: pd.Timestamp(t).as_unit(u)),
    (datetime, lambda v: [v.isoformat()], datetime.fromisoformat),
    (date, lambda v: [v.isoformat()], date.fromisoformat),
    (timedelta, lambda v: [pd.Timedelta(v).to_numpy()], pd.Timedelta),
    (pd.Period, lambda v: (v.ordinal, v.freqstr), lambda n, freq: pd.Period(ordinal=n, freq=freq)),
    (pd.Interval, lambda v: (v.left, v.right, v.closed), pd.Interval),
    (Decimal, lambda v: [str(v)], Decimal),
    (str, lambda v: [str.__str__(v)], str),
    (numbers.Integral, lambda v: [int(v)], int),
    (numbers.Real, lambda v: [float(v)], float),
]
"""A type, the parts of a value, and how to build it from them. The first type that fits counts."""


class Codec:
    """For one message. The contents of its arrays are in `raw`, since JSON is slow for them.

    A function crosses as a number: `lend` gives the number, and `borrow` a way to call it.
    """

    def __init__(
        self,
        lend: Callable[[Callable[..., Any]], int],
        borrow: Callable[[int, str], Callable[..., Any]],
        raw: bytes = b"",
    ) -> None:
        self.lend, self.borrow, self.raw = lend, borrow, bytearray(raw)

    def encode(self, values: Iterable[Any]) -> list[Any]:
        return [v if type(v) in AS_THEY_ARE else self._encoded(v) for v in values]

    def decode(self, items: list[Any]) -> list[Any]:
        """Raises an error of any kind on data that `encode` cannot have made."""
        return [item if type(item) in AS_THEY_ARE else self._decoded(item) for item in items]

    def _encoded(self, value: Any) -> list[Any]:
        if isinstance(value, np.ndarray) and value.dtype.kind in RAW_KINDS:
            start = len(self.raw)
            self.raw += np.asarray(value).tobytes()
            return ["raw", start, len(self.raw), value.dtype.str, value.shape]
        if (number := _kind(value.__class__)) is not None:
            return [number, self.encode(KINDS[number][1](value))]
        if callable(value):
            return ["function", self.lend(value), str(getattr(value, "__name__", "function"))]
        # An address in the text would make a message differ from one run to the next.
        return ["opaque", type(value).__name__, str(value)[:200].split(" at 0x")[0]]

    def _decoded(self, data: Any) -> Any:
        match data:
            case [int(number), list(parts)]:
                return KINDS[number][2](*self.decode(parts))
            case ["raw", start, end, str(dtype), shape] if np.dtype(dtype).kind in RAW_KINDS:
                return np.frombuffer(self.raw[start:end], dtype).reshape(shape)
            case ["function", int(number), str(name)]:
                return self.borrow(number, name)
            case ["opaque", str(name), str(text)]:
                return _opaque_type(name[:100])(text)
        raise ValueError("not plain data")


@lru_cache(maxsize=100)
def _kind(of: type) -> int | None:
    return next((n for n, (kind, _, _) in enumerate(KINDS) if issubclass(of, kind)), None)


@lru_cache(maxsize=100)
def _opaque_type(name: str) -> type[Opaque]:
    return type(name, (Opaque,), {})
