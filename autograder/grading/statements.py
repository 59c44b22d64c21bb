"""Read a notebook's top-level statements, and tell which of them can affect which.

The answer errs on one side: a statement may be named that has no effect.
"""

import ast
import re
import symtable
import tokenize
import warnings
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from IPython.core.inputtransformer2 import TransformerManager

Place = tuple[int, int]
"""A cell's position, and a statement's position in it."""
WHOLE_CELL = -1
"""In place of a statement's position. A syntax error is there."""

STATEMENT_START = re.compile(r"^(?![\s#)\]}]|(?:else|elif|except|finally)\b)", re.MULTILINE)
DEFINITION = re.compile(r"^\s*(?:def|class)\s+(\w+)|^(\w+)\s*=", re.MULTILINE)
MOST_PIECES = 20
# Magics that only measure or silence ordinary Python.
CELL_WRAPPER = re.compile(r"\A\s*%%(time|capture|prun)\b.*")
LINE_WRAPPER = re.compile(r"^([ \t]*(?:[\w, ]+=[ \t]*)?)%time[ \t]+", re.MULTILINE)
UNREADABLE = (SyntaxError, ValueError, RuntimeError, MemoryError, tokenize.TokenError)

# A statement also reads what has no name in the notebook: a package, as "numpy.", and these two.
SETTINGS, ANYTHING = "settings.", "anything."
CORE = {"numpy.", "pandas.", "scipy.", "sklearn.", "math.", "builtins."}
"""Any answer may depend on these. A call changes them only if it is a `SETTER`."""
COMPUTING = """__future__ abc bisect collections copy dataclasses datetime decimal enum fractions
functools heapq itertools json labkit logging matplotlib numbers operator pprint random re
statistics string textwrap time tqdm traceback typing warnings"""
"""These and `CORE` do the same on every machine, unless they are refused. No other package does."""
SETTER = re.compile(r"(re)?set(_|err)|register")
ANY_NAME = re.compile(
    r"(?<![\w.])(globals|locals|vars|eval|exec|setattr)\(|\bmodules(\[|\.get)|user_ns|f_globals"
    r"|import __main__|magic\('(run|rerun|store|load|pylab)'|cell_magic\('\w+', '[^']*--|\bdir\(\)"
)
ONE_NAME = re.compile(r"'(\w+)' (?:not )?in (?:globals|locals|vars|dir)\(\)")
METHOD_CALL = re.compile(r"^ *(\w+)[.\[]", re.MULTILINE)
HISTORY = re.compile(r"_+|_i*\d*|In|Out")


@dataclass(frozen=True)
class Statement:
    text: str
    defines: frozenset[str] = frozenset()
    alters: frozenset[str] = frozenset()
    """The names that it assigns into, as in `frame["new"] = 1`, or calls a setter of."""
    reads: frozenset[str] = frozenset()
    """Now, or when a function that it defines is called."""
    is_import: bool = False
    is_constant: bool = False
    """Whether no use of what it defines can change that: a number, a text or a plain function."""


class Reach:
    """Which statements can affect a statement, in whatever order they run."""

    def __init__(self, statements: Mapping[Place, Statement], ours: Collection[str]) -> None:
        """A statement among `ours` changes only what it assigns, or calls a method of."""
        self.statements, self._ours = statements, ours
        core = {n for s in statements.values() if s.is_import and s.reads & CORE for n in s.defines}
        self._reads: dict[Place, frozenset[str]] = {}
        self._sources: dict[str, set[str]] = defaultdict(set)
        """What each name's value is made from, and so may give access to."""
        self._changeable = {SETTINGS}
        for place, each in statements.items():
            reads = each.reads | {SETTINGS} if each.alters & core else each.reads
            self._reads[place] = reads - {ANYTHING} if each.text in ours else reads
            for name in each.defines | each.alters - core:
                self._sources[name] |= self._reads[place]
            if each.is_import:
                self._changeable |= each.reads - CORE
            elif not each.is_constant:
                self._changeable |= each.defines
        self._changes = {place: self._changed_by(place) for place in statements}

    def of(self, place: Place) -> list[Place]:
        """The nearest first: those that it needs itself, then those that they need."""
        found, needs = [place], {SETTINGS, *self._reads.get(place, ())}
        while more := {p for p, names in self._changes.items() if names & needs}.difference(found):
            found += sorted(more)
            needs.update(*(self._reads[p] for p in more))
        return found + sorted(self.statements.keys() - found) * (ANYTHING in needs)

    def despite(self, failures: Collection[Place], place: Place) -> list[Place]:
        """As `of`, in a notebook that was run both with and without the rest of each failed cell.

        On the student's machine only some of those rests may have run. That can give more only if
        one of them undoes something, and then the failures count too.
        """
        found = self.of(place)
        rests = {at: {p for p in found if at < p and at[0] == p[0]} for at in failures}
        rests = {at: rest for at, rest in rests.items() if rest}
        own = {p: s for p in found if (s := self.statements[p]).text and not s.is_import}
        made = Counter(n for s in own.values() if "NotImplemented" not in s.text for n in s.defines)
        late = [own[p] for rest in rests.values() for p in rest if p in own]
        # A statement that defines nothing is there to change what it reads.
        undoes = any(made[n] > (n in s.defines) for s in late for n in s.defines or s.reads)
        return found + [p for at in rests if undoes and len(rests) > 1 for p in self.of(at)]

    def uncertain_packages(self, statement: Statement) -> list[str]:
        """Those that a student's statement uses, and that may look at the machine or the kernel."""
        if statement.text in self._ours or statement.is_import and statement.defines:
            return []
        imports = (
            s for s in self.statements.values() if s.is_import and s.defines & statement.reads
        )
        used = statement.reads.union(*(s.reads for s in imports)) - CORE - {ANYTHING}
        packages = {name.rstrip(".") for name in used if name.endswith((".", "__import__"))}
        return sorted(packages.difference(COMPUTING.split()))

    def _changed_by(self, place: Place) -> set[str]:
        statement = self.statements[place]
        used = set() if statement.text in self._ours else set(self._reads[place])
        while more := {name for each in used for name in self._sources.get(each, ())} - used:
            used |= more
        if ANYTHING in used or statement.text.endswith("import *"):
            used.add(SETTINGS)  # which everything needs
        used |= statement.reads.intersection(METHOD_CALL.findall(statement.text))
        return used & self._changeable | statement.defines | statement.alters


@lru_cache(maxsize=1000)
def statements_of(source: str) -> dict[int, Statement]:
    """By position. Of a cell with a syntax error, also what it was meant to define."""
    readable = salvaged(source)
    found = dict(enumerate(map(statement, one_import_each(_parse(readable) or []))))
    if readable != source:
        meant = frozenset(a or b for a, b in DEFINITION.findall(source))
        found[WHOLE_CELL] = Statement("", meant, is_constant=True)
    return found


def one_import_each(nodes: list[ast.stmt]) -> Iterator[ast.stmt]:
    """`import a, b` as two statements, so that a missing library costs only its own name."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([name]), node) for name in node.names)
        else:
            yield node


def statement(node: ast.stmt) -> Statement:
    try:
        text = ast.unparse(node)
        tables = [top := symtable.symtable(text, "<cell>", "exec")]
    except UNREADABLE:
        return Statement("", reads=frozenset([ANYTHING]))
    defines = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    # `query` takes names from a text, and so do magics.
    reads = set(re.findall(r"\w+" if "get_ipython()." in text else r"(?<=@)\w+", text))
    declared: set[str] = set()
    while tables:
        symbols = (table := tables.pop()).get_symbols()
        reads |= {s.get_name() for s in symbols if s.is_referenced() and s.is_global()}
        declared |= {s.get_name() for s in symbols if s.is_declared_global()}
        tables += table.get_children()
    reads |= {*declared, *_packages(node), *ONE_NAME.findall(text)}
    if ANY_NAME.search(ONE_NAME.sub("", text)) or any(map(HISTORY.fullmatch, reads)):
        reads.add(ANYTHING)
    return Statement(
        text,
        frozenset(defines | declared),
        frozenset(reads.intersection(_altered(node))),
        frozenset(reads),
        isinstance(node, ast.Import | ast.ImportFrom),
        not declared and _is_constant(node),
    )


def _packages(node: ast.stmt) -> Iterator[str]:
    for part in ast.walk(node):
        if isinstance(part, ast.Import | ast.ImportFrom):
            modules = (getattr(part, "module", None) or alias.name for alias in part.names)
            yield from (f"{module.partition('.')[0]}." for module in modules)


def _altered(node: ast.stmt) -> Iterator[str]:
    for part in ast.walk(node):
        match part:
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                yield re.split(r"\W", ast.unparse(part))[0]
            case ast.Call(ast.Attribute(attr=name) | ast.Name(name)) if SETTER.match(name):
                yield re.split(r"[^\w.]", ast.unparse(part.func))[0].removesuffix(f".{name}")


def _is_constant(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign):
        plain = ast.Constant | ast.BinOp | ast.UnaryOp | ast.Tuple
        return all(isinstance(p, plain) for p in ast.walk(node.value) if isinstance(p, ast.expr))
    return isinstance(node, ast.FunctionDef) and not node.decorator_list


def is_stub(node: ast.stmt) -> bool:
    if not isinstance(node, ast.FunctionDef):
        return False
    match node.body[1:] if ast.get_docstring(node) else node.body:
        case [ast.Raise(ast.Call(ast.Name(name)) | ast.Name(name))]:
            return name == "NotImplementedError"
    return False


def salvaged(source: str) -> str:
    """The cell as plain statements, less any that cannot be read. Line numbers stay."""
    source = LINE_WRAPPER.sub(r"\1", CELL_WRAPPER.sub("", source))
    if _parse(source) is not None:
        return source
    pieces, kept = [piece for piece in STATEMENT_START.split(source) if piece], []
    start = 0
    while start < len(pieces):
        # A piece may be only part of a statement: a decorator, or a line of a long string.
        for end in range(start + 1, min(start + MOST_PIECES, len(pieces)) + 1):
            if _parse(text := "".join(pieces[start:end])) is not None:
                kept.append(text)
                break
        else:
            end = start + 1
            kept.append("#\n" * pieces[start].count("\n"))
        start = end
    return "".join(kept)


@lru_cache(maxsize=1)
def _parse(source: str) -> list[ast.stmt] | None:
    """None if the cell has a syntax error."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(TransformerManager().transform_cell(source)).body
    except UNREADABLE:
        return None
