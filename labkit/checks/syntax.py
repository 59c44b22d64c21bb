"""Mistakes that show in a function's text. They only explain a failure, and never cause one."""

import ast
import textwrap
from collections.abc import Iterator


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
