"""Split a code cell into its top-level statements, and see which names each reads and changes."""

import ast
import contextlib
import re
import symtable
import tokenize
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from IPython.core.inputtransformer2 import TransformerManager

# These magics run ordinary Python in the notebook's namespace.
CELL_WRAPPER = re.compile(r"\A\s*%%(time|capture|prun)\b.*")
EXPORTED_WRAPPER = re.compile(
    r"^get_ipython\(\)\.run_cell_magic\('(?:time|capture|prun)', '[^']*', (.*)\)$", re.MULTILINE
)
LINE_WRAPPER = re.compile(r"^([ \t]*(?:[\w, ]+=[ \t]*)?)%time[ \t]+", re.MULTILINE)
# Ways to reach a name, or to make a module, that reading the code cannot follow.
OPAQUE_NAMES = {"exec", "eval", "globals", "locals", "vars", "setattr", "builtins", "__builtins__"}
OPAQUE_MAGIC = re.compile(r"_magic\('(run|store|writefile|file|load_ext|env)'|\b__main__\.")
SETTING = re.compile(r"seed|set|register|filter|append|insert|chdir", re.IGNORECASE)
STATEMENT_START = re.compile(r"^(?![\s#)\]}]|(?:else|elif|except|finally)\b)", re.MULTILINE)
MOST_PIECES = 20
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True, eq=False)
class Statement:
    node: ast.stmt
    text: str
    """The statement without comments or layout, for comparing with the lab's own."""
    reads: frozenset[str]
    """Global names that it uses, now or when a function that it defines is called."""
    binds: frozenset[str]
    alters: frozenset[str]
    """Names whose objects it plainly changes: `a[0] = 1`, `a.b = 1`, `np.random.seed(0)`."""
    pokes: frozenset[str]
    """Names whose methods it calls for their effect alone: `model.fit(x, y)`."""
    defines: frozenset[str]
    """The functions that it defines."""
    opaque: bool

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, FUNCTIONS) and not self.node.decorator_list

    @property
    def is_constant(self) -> bool:
        """Whether it binds a number or a string, which nothing can change in place."""
        node = self.node
        return isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Constant)

    @property
    def is_stub(self) -> bool:
        if not isinstance(self.node, ast.FunctionDef):
            return False
        body = self.node.body[1:] if ast.get_docstring(self.node) else self.node.body
        return len(body) == 1 and ast.unparse(body[0]).startswith("raise NotImplementedError")


@dataclass(frozen=True)
class ParsedCell:
    python: str
    """The cell with IPython's syntax turned into Python. Line numbers refer to this."""
    statements: tuple[Statement, ...] = ()
    error: str = ""


@cache
def parse(source: str) -> ParsedCell:
    """The cell's statements. A syntax error costs only the statement that it is in."""
    with contextlib.suppress(SyntaxError, ValueError):
        source = EXPORTED_WRAPPER.sub(lambda call: str(ast.literal_eval(call[1])), source)
    source = LINE_WRAPPER.sub(r"\1", CELL_WRAPPER.sub("", source))
    whole = _parse(source)
    if not whole.error:
        return whole
    pieces, kept = [piece for piece in STATEMENT_START.split(source) if piece], []
    start = 0
    while start < len(pieces):
        # A piece may be only part of a statement: a decorator, or a line of a long string.
        for end in range(start + 1, min(start + MOST_PIECES, len(pieces)) + 1):
            if not (cell := _parse("".join(pieces[start:end]))).error:
                kept.append(cell.python)
                break
        else:
            end = start + 1
            kept.append("#\n" * pieces[start].count("\n"))
        start = end
    return replace(_parse("".join(kept)), error=whole.error)


def _parse(python: str) -> ParsedCell:
    try:
        with warnings.catch_warnings(action="ignore"):
            python = TransformerManager().transform_cell(python)
            return ParsedCell(python, tuple(map(_statement, ast.parse(python).body)))
    except SyntaxError as error:
        line = (error.text or "").strip()[:200]
        where = f" on line {error.lineno} of the cell: {line}" if line else ""
        return ParsedCell(python, error=f"{type(error).__name__} ({error.msg}){where}")
    except (ValueError, RecursionError, MemoryError, tokenize.TokenError) as error:
        return ParsedCell(python, error=f"{type(error).__name__} ({error})")


def _statement(node: ast.stmt) -> Statement:
    text = ast.unparse(node)
    top = symtable.symtable(text, "<cell>", "exec")
    reads, binds = set(), set()
    for scope in _scopes(top):
        for symbol in scope.get_symbols():
            if scope is top or symbol.is_global() and not symbol.is_local():
                if symbol.is_referenced():
                    reads.add(symbol.get_name())
            elif scope.get_type() == "class":  # `rate = rate` in a class body reads the global
                reads.add(symbol.get_name())
            assigned = scope is top and (symbol.is_assigned() or symbol.is_imported())
            if assigned or symbol.is_declared_global():
                binds.add(symbol.get_name())

    parts = list(ast.walk(node))
    reads |= {_root(p.target) for p in parts if isinstance(p, ast.AugAssign)} & binds
    opaque = bool(reads & OPAQUE_NAMES or OPAQUE_MAGIC.search(text))
    for part in parts:
        if isinstance(part, ast.Constant) and isinstance(part.value, str):
            # `frame.query("score > @limit")` reads a name too.
            in_code = opaque or "get_ipython" in reads
            reads.update(re.findall(r"\w+" if in_code else r"@(\w+)", part.value))

    calls = [
        p.value.func for p in parts if isinstance(p, ast.Expr) and isinstance(p.value, ast.Call)
    ]
    methods = [
        f for f in calls + getattr(node, "decorator_list", []) if not isinstance(f, ast.Name)
    ]
    alters = {_root(method) for method in methods if SETTING.search(ast.unparse(method))} | {
        _root(p)
        for p in parts
        if isinstance(p, ast.Attribute | ast.Subscript) and not isinstance(p.ctx, ast.Load)
    }
    defines = {p.name for p in parts if isinstance(p, FUNCTIONS)} | {
        _root(p.targets[0])
        for p in parts
        if isinstance(p, ast.Assign) and isinstance(p.value, ast.Lambda)
    }
    return Statement(
        node,
        text,
        reads=frozenset(reads),
        binds=frozenset(binds),
        alters=frozenset(alters & reads),
        pokes=frozenset(set(map(_root, methods)) & reads),
        defines=frozenset(defines & binds),
        opaque=opaque,
    )


def _scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _scopes(child)


def _root(node: ast.expr) -> str:
    """The `a` of `a.b[0].c()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""
