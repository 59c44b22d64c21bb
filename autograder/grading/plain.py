"""Values as plain JSON and bytes, and back: how they cross between judge and worker.

Decoding builds only the types named here, so what a worker sends can never run as code.
"""

import contextlib
import datetime
import decimal
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

AS_THEY_ARE = {type(None), bool, int, float, str}
RAW_KINDS = "biufcmMU"
"""The kinds of NumPy array that hold no Python objects."""
LONGEST_RANGE = 10_000_000
CONTAINERS = {kind.__name__: kind for kind in (tuple, set, frozenset)}


@dataclass(frozen=True, repr=False)
class Opaque:
    """Stands for a value of any other type. It has that type's name, and prints as it did."""

    text: str

    def __repr__(self) -> str:
        return self.text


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

    def encode(self, value: Any) -> Any:
        if type(value) in AS_THEY_ARE:
            return value
        match value:
            case np.ndarray():
                return self._array(np.asarray(value))
            case np.generic() if value.dtype.kind in RAW_KINDS:
                return ["scalar", self._array(np.asarray(value))]
            case list():
                return ["list", self.encode_each(value)]
            case tuple() | set() | frozenset():
                name = next(name for name, kind in CONTAINERS.items() if isinstance(value, kind))
                return [name, self.encode_each(value)]
            case Mapping():
                return ["dict", self.encode_each(value.keys()), self.encode_each(value.values())]
            case range():
                return ["range", value.start, value.stop, value.step]
            case pd.DataFrame():
                columns = [self._values(column) for _, column in value.items()]
                return ["frame", columns, self.encode(value.index), self.encode(value.columns)]
            case pd.Series():
                return ["series", self._values(value), *self.encode_each([value.index, value.name])]
            case pd.RangeIndex():
                return ["range index", value.start, value.stop, value.step, self.encode(value.name)]
            case pd.MultiIndex():
                return [
                    "levels",
                    self.encode_each(map(value.get_level_values, range(value.nlevels))),
                ]
            case pd.Index():
                return ["index", self._values(value), self.encode(value.name)]
            case pd.Categorical():
                return [
                    "categories",
                    *self.encode_each([value.codes, value.categories, value.ordered]),
                ]
            case pd.api.extensions.ExtensionArray():
                return [
                    "extension",
                    self.encode_each(np.asarray(value, dtype=object)),
                    str(value.dtype),
                ]
        return self._single(value)

    def _single(self, value: Any) -> Any:
        if value is pd.NA or value is pd.NaT:
            return ["missing", value is pd.NA]
        match value:
            case pd.Timestamp():
                return ["timestamp", value.isoformat(), value.unit]
            case datetime.datetime():
                return ["datetime", value.isoformat()]
            case datetime.date():
                return ["date", value.isoformat()]
            case datetime.timedelta():
                return ["timedelta", self.encode(pd.Timedelta(value).to_numpy())]
            case pd.Period():
                return ["period", value.ordinal, value.freqstr]
            case pd.Interval():
                return ["interval", *self.encode_each([value.left, value.right, value.closed])]
            case decimal.Decimal():
                return ["decimal", str(value)]
            case str():
                return str.__str__(value)
            case numbers.Integral():
                return int(value)
            case numbers.Real():
                return float(value)
        if callable(value):
            return ["function", self.lend(value), str(getattr(value, "__name__", "function"))]
        # An address in the text would make a message differ from one run to the next.
        return ["opaque", type(value).__name__, str(value)[:200].split(" at 0x")[0]]

    def encode_each(self, values: Any) -> list[Any]:
        return [v if type(v) in AS_THEY_ARE else self.encode(v) for v in values]

    def _values(self, labelled: pd.Series | pd.Index) -> Any:
        from_numpy = isinstance(labelled.dtype, np.dtype)
        return self.encode(labelled.to_numpy() if from_numpy else labelled.array)

    def _array(self, array: np.ndarray) -> Any:
        if array.dtype.kind in RAW_KINDS:
            start = len(self.raw)
            self.raw += array.tobytes()
            return ["raw", start, len(self.raw), array.dtype.str, array.shape]
        return ["objects", self.encode_each(array.ravel().tolist()), array.shape]

    def decode(self, data: Any) -> Any:
        """Raises an error of any kind on data that `encode` cannot have made."""
        if type(data) in AS_THEY_ARE:
            return data
        match data:
            case ["raw", start, end, str(dtype), shape] if np.dtype(dtype).kind in RAW_KINDS:
                return np.frombuffer(self.raw[start:end], dtype).reshape(shape)
            case ["list", items]:
                return self.decode_each(items)
            case ["objects", items, shape]:
                return self._objects(items).reshape(shape)
            case ["scalar", array]:
                return self.decode(array)[()]
            case [str(name), items] if name in CONTAINERS:
                return CONTAINERS[name](self.decode_each(items))
            case ["dict", keys, values]:
                return dict(zip(self.decode_each(keys), self.decode_each(values), strict=True))
            case ["range", *ends] if len(range(*ends)) <= LONGEST_RANGE:
                return range(*ends)
            case ["frame", columns, index, names]:
                return _frame(self.decode_each(columns), self.decode(index), self.decode(names))
            case ["series", *parts]:
                values, index, name = self.decode_each(parts)
                return pd.Series(values, index, dtype=values.dtype, name=name, copy=False)
            case ["range index", *ends, name] if len(range(*ends)) <= LONGEST_RANGE:
                return pd.RangeIndex(*ends, name=self.decode(name))
            case ["levels", levels]:
                return pd.MultiIndex.from_arrays(self.decode_each(levels))
            case ["index", *parts]:
                values, name = self.decode_each(parts)
                return pd.Index(values, dtype=values.dtype, name=name, tupleize_cols=False)
            case ["categories", *parts]:
                return pd.Categorical.from_codes(*self.decode_each(parts))
            case ["extension", items, str(dtype)]:
                values = self._objects(items)
                with contextlib.suppress(TypeError, ValueError):  # a type from another library
                    return pd.array(values, dtype=dtype)
                return values
            case ["missing", bool(is_na)]:
                return pd.NA if is_na else pd.NaT
            case ["timestamp", str(text), str(unit)]:
                return pd.Timestamp(text).as_unit(unit)
            case ["datetime", str(text)]:
                return datetime.datetime.fromisoformat(text)
            case ["date", str(text)]:
                return datetime.date.fromisoformat(text)
            case ["timedelta", length]:
                return pd.Timedelta(self.decode(length))
            case ["period", int(ordinal), str(frequency)]:
                return pd.Period(ordinal=ordinal, freq=frequency)
            case ["interval", *parts]:
                return pd.Interval(*self.decode_each(parts))
            case ["decimal", str(text)]:
                return decimal.Decimal(text)
            case ["function", int(number), str(name)]:
                return self.borrow(number, name)
            case ["opaque", str(name), str(text)]:
                return _opaque_type(name[:100])(text)
        raise ValueError("not plain data")

    def decode_each(self, items: list[Any]) -> list[Any]:
        return [item if type(item) in AS_THEY_ARE else self.decode(item) for item in items]

    def _objects(self, items: list[Any]) -> np.ndarray:
        return np.fromiter(self.decode_each(items), dtype=object, count=len(items))


def _frame(columns: list[Any], index: pd.Index, names: pd.Index) -> pd.DataFrame:
    # Left alone, pandas would turn a column of objects into one of strings or of dates.
    kept = [pd.Series(c, index, dtype=object) if c.dtype == object else c for c in columns]
    frame = pd.DataFrame(dict(enumerate(kept)), index=index)
    frame.columns = names
    return frame


@lru_cache(maxsize=100)
def _opaque_type(name: str) -> type[Opaque]:
    return type(name, (Opaque,), {})
