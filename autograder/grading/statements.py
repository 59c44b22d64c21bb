"""Read a cell's top-level statements: what each binds and reads, and which can be saved."""

import ast
import re
import symtable
import tokenize
import warnings

from IPython.core.inputtransformer2 import TransformerManager

STATEMENT_START = re.compile(r"^(?![\s#)\]}]|(?:else|elif|except|finally)\b)", re.MULTILINE)
MOST_PIECES = 20
# Magics that only measure or silence ordinary Python.
CELL_WRAPPER = re.compile(r"\A\s*%%(time|capture|prun)\b.*")
LINE_WRAPPER = re.compile(r"^([ \t]*(?:[\w, ]+=[ \t]*)?)%time[ \t]+", re.MULTILINE)
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError, tokenize.TokenError)


def parse(source: str) -> list[ast.stmt] | None:
    """None if the cell has a syntax error."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(TransformerManager().transform_cell(source)).body
    except UNREADABLE:
        return None


def salvaged(source: str) -> str:
    """The cell as plain statements, less any that cannot be read. Line numbers stay."""
    source = LINE_WRAPPER.sub(r"\1", CELL_WRAPPER.sub("", source))
    if parse(source) is not None:
        return source
    pieces, kept = [piece for piece in STATEMENT_START.split(source) if piece], []
    start = 0
    while start < len(pieces):
        # A piece may be only part of a statement: a decorator, or a line of a long string.
        for end in range(start + 1, min(start + MOST_PIECES, len(pieces)) + 1):
            if parse(text := "".join(pieces[start:end])) is not None:
                kept.append(text)
                break
        else:
            end = start + 1
            kept.append("#\n" * pieces[start].count("\n"))
        start = end
    return "".join(kept)


def binds(statement: ast.stmt) -> set[str]:
    """The global names that it assigns, or assigns into, as in `frame["new"] = 1`."""
    try:
        table = symtable.symtable(ast.unparse(statement), "<cell>", "exec")
    except UNREADABLE:
        return set()
    names = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    for part in ast.walk(statement) if not isinstance(statement, ast.FunctionDef) else ():
        if isinstance(part, ast.Attribute | ast.Subscript) and isinstance(part.ctx, ast.Store):
            while isinstance(part, ast.Attribute | ast.Subscript):
                part = part.value
            names |= {part.id} if isinstance(part, ast.Name) else set()
    return names


def reads(statement: ast.stmt) -> set[str]:
    """The global names that it uses, now or when a function that it defines is called."""
    found, tables = set(), [symtable.symtable(ast.unparse(statement), "<cell>", "exec")]
    while tables:
        table = tables.pop()
        found |= {s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global()}
        tables += table.get_children()
    return found


def is_stub(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.FunctionDef):
        return False
    match statement.body[1:] if ast.get_docstring(statement) else statement.body:
        case [ast.Raise(ast.Call(ast.Name(name)) | ast.Name(name))]:
            return name == "NotImplementedError"
    return False
