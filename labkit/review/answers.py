"""Read a student's six answers, in any form that says the same thing."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from labkit.review.cases import Brief
from labkit.review.making import PROBLEMS

FORMS = {
    "threshold": "one number from 0 to 1, such as 0.16",
    "saving": "the two ends of an interval, such as (0.21, 0.29)",
    "calibrated": "True or False",
    "problem": '"none", "slice", "drift" or "leak"',
    "where": "one of: {places}",
    "act": "True or False",
}


@dataclass(frozen=True)
class Answers:
    given: dict[str, Any]
    """Those that could be read, as plain values."""
    faults: dict[str, str]
    """For each of the others, a sentence that says what it should look like."""
    is_blank: bool


def read(brief: Brief, typed: object) -> Answers:
    typed = typed.to_dict() if hasattr(typed, "to_dict") else typed
    named = {_words(k): v for k, v in typed.items()} if isinstance(typed, Mapping) else {}
    readers: dict[str, Callable[[Any], object]] = {
        "threshold": _threshold,
        "saving": _interval,
        "calibrated": _yes_or_no,
        "problem": _problem,
        "where": lambda value: _place(brief, given["problem"], value),
        "act": _yes_or_no,
    }
    given: dict[str, Any] = {}
    faults = {}
    for name, reader in readers.items():
        if name == "where" and given.get("problem") not in ("slice", "leak"):
            continue
        value = named.get(name, ...)
        try:
            given[name] = reader(value)
        except (TypeError, ValueError, KeyError, OverflowError):
            places = brief.values if given.get("problem") == "slice" else brief.features
            form = FORMS[name].format(places=", ".join(f'"{place}"' for place in places))
            now = "is missing" if _is_empty(value) else f"is {' '.join(repr(value).split())[:60]}"
            faults[name] = f"`{name}` {now}. It must be {form}."
    is_blank = typed is None or (bool(named) and all(map(_is_empty, named.values())))
    return Answers(given, faults, is_blank)


def _is_empty(value: object) -> bool:
    """The grader receives `...` as a stand-in that prints as it does."""
    parts = value if isinstance(value, tuple | list) else [value]
    return all(part is None or repr(part) == repr(...) for part in parts)


def _words(value: object) -> str:
    return " ".join(re.findall(r"[^\W_]+", str(value).casefold()))


def _one(value: Any) -> Any:
    """The value itself, or the only one in a list, an array or a Series."""
    (only,) = np.asarray(value, dtype=object).ravel()
    return only


def _number(value: Any) -> float:
    if isinstance(value, bool | np.bool_) or not math.isfinite(number := float(value)):
        raise ValueError
    return number


def _threshold(value: Any) -> float:
    # 0.1 + 0.2 is a little over 0.3, but whoever gives it means to flag a score of 0.3.
    if not 0 <= (threshold := round(_number(_one(value)), 7)) <= 1:
        raise ValueError
    return threshold


def _interval(value: Any) -> tuple[float, float]:
    if hasattr(value, "keys") and {"low", "high"} <= set(value.keys()):
        value = _one(value["low"]), _one(value["high"])
    low, high = sorted(map(_number, np.asarray(value, dtype=object).ravel()))
    return round(low, 4), round(high, 4)


def _yes_or_no(value: Any) -> bool:
    known = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
    return known[str(_one(value)).strip().casefold()]


def _problem(value: Any) -> str:
    if (word := _words(_one(value)).removesuffix("age")) not in PROBLEMS:  # "leakage" too
        raise ValueError
    return word


def _place(brief: Brief, problem: str, value: Any) -> str:
    """A slice's value may come with its column's name, as in "region = islands"."""
    if problem == "leak":
        return {_words(name): name for name in brief.features}[_words(_one(value))]
    names = {
        _words(text): name
        for name, column in brief.values.items()
        for text in (name, f"{column} {name}")
    }
    parts = [*value.items()] if isinstance(value, Mapping) else value
    return names[_words(" ".join(map(str, np.asarray(parts, dtype=object).ravel())))]
