"""What a function's code shows without a call. It only explains a failure, and never causes one."""

import ast
import dis
import inspect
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


QUESTIONS: tuple[Any, ...] = (data_read, unused_arguments, source)
"""What a diagnosis may ask about a function. The grader sends these to the function's process."""


def statements_with_stub(source: str) -> int:
    """How many statements a function has if it still raises NotImplementedError, or else 0."""
    statements = [node for node in _nodes(source) if isinstance(node, ast.stmt)]
    if not any(_is_stub(statement) for statement in statements):
        return 0
    return sum(not _does_nothing(statement) for statement in statements)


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


def _is_stub(statement: ast.stmt) -> bool:
    raised = statement.exc if isinstance(statement, ast.Raise) else None
    name = raised.func if isinstance(raised, ast.Call) else raised
    return isinstance(name, ast.Name) and name.id == "NotImplementedError"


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
