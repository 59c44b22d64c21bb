"""Which names of the notebook a function reaches for, read from its compiled code."""

import dis
import inspect
import tokenize
from collections.abc import Iterator
from functools import singledispatch
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import pandas as pd


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


def globals_read(function: object, namespace: dict[str, Any]) -> list[str]:
    """The notebook's names that the function uses, itself or through its helpers."""
    found: list[str] = []
    waiting = [function]
    while waiting:
        current = waiting.pop()
        current = getattr(current, "__wrapped__", current) if callable(current) else current
        if isinstance(current, FunctionType) and current.__globals__ is namespace:
            for step in _instructions(current.__code__):
                name = step.argval
                if step.opname == "LOAD_GLOBAL" and name in namespace and name not in found:
                    found.append(name)
                    waiting.append(namespace[name])
    return found


@singledispatch
def data_read(function: object, namespace: dict[str, Any]) -> list[str]:
    """Those of the names that hold a dataset."""
    return [
        name
        for name in globals_read(function, namespace)
        if isinstance(namespace[name], pd.DataFrame | pd.Series | np.ndarray)
        and namespace[name].size > 20
    ]


@singledispatch
def unused_arguments(function: object) -> list[str]:
    if not isinstance(function, FunctionType) or hasattr(function, "__wrapped__"):
        return []
    loaded: set[object] = set()
    for step in _instructions(function.__code__):
        if "LOAD_FAST" in step.opname or step.opname == "LOAD_DEREF":
            # From Python 3.13 one instruction may load two names.
            loaded.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    return [name for name in inspect.signature(function).parameters if name not in loaded]


@singledispatch
def source(function: object) -> str:
    """The text of a function, or nothing if Python has not kept it."""
    try:
        return inspect.getsource(function)  # type: ignore[arg-type]
    except (OSError, TypeError, SyntaxError, ValueError, tokenize.TokenError):
        return ""


QUESTIONS: tuple[Any, ...] = (data_read, unused_arguments, source)
"""What a diagnosis may ask about a function. The grader sends these to the function's process."""
