"""What a function's code shows without a call. It only explains a failure, and never causes one."""

import ast
import dis
import inspect
import linecache
import textwrap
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


@singledispatch
def statements_with_stub(function: object) -> int:
    """The size of a function that still raises NotImplementedError, or else 0."""
    code = getattr(inspect.unwrap(function), "__code__", None)  # type: ignore[arg-type]
    if code is None or NotImplementedError.__name__ not in code.co_names:
        return 0
    cell = "".join(linecache.getlines(code.co_filename))
    # Under a magic such as %%time, Python keeps no text, but it knows which lines hold code.
    return statements_in(cell, code.co_name) or len({n for *_, n in code.co_lines() if n})


QUESTIONS: tuple[Any, ...] = (data_read, unused_arguments, source, statements_with_stub)
"""What a diagnosis may ask about a function. The grader sends these to the function's process."""


def statements_in(cell: str, name: str) -> int:
    """Of every function with this name: a student may write a new one above the empty one."""
    functions = (n for n in _nodes(cell) if isinstance(n, ast.FunctionDef) and n.name == name)
    nodes = (node for function in functions for node in ast.walk(function))
    return sum(isinstance(node, ast.stmt) and not _does_nothing(node) for node in nodes)


def missing_brackets(source: str) -> tuple[str, str] | None:
    """A comparison that meets `&` or `|` without brackets: as written, and as Python reads it."""
    for node in _nodes(source):
        if isinstance(node, ast.Compare):
            parts = [node.left, *node.comparators]
            bare = [part for part in parts if _joins(part) and not _in_brackets(part, node)]
            if bare:
                written, joined = ast.unparse(node), ast.unparse(bare[0])
                return written, written.replace(joined, f"({joined})", 1)
    return None


def _nodes(source: str) -> Iterator[ast.AST]:
    try:
        return ast.walk(ast.parse(textwrap.dedent(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return iter(())


def _does_nothing(statement: ast.stmt) -> bool:
    """`pass`, `...` or a docstring."""
    is_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_constant or isinstance(statement, ast.Pass)


def _joins(part: ast.expr) -> bool:
    return isinstance(part, ast.BinOp) and isinstance(part.op, ast.BitAnd | ast.BitOr)


def _in_brackets(part: ast.expr, whole: ast.Compare) -> bool:
    """The tree keeps no brackets, but they make the whole start before a part, or end after it."""
    if part is whole.left:
        return (part.lineno, part.col_offset) != (whole.lineno, whole.col_offset)
    ends = {(node.end_lineno, node.end_col_offset) for node in (part, whole)}
    return part is whole.comparators[-1] and len(ends) == 2
