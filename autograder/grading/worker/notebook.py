"""A student's notebook in a real IPython shell, which runs a cell as a kernel does."""

import ast
import builtins
import contextlib
import inspect
import re
import sys
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from autograder.grading import statements
from autograder.grading.statements import WHOLE_CELL, Place, is_stub, salvaged, statement
from autograder.grading.worker.refusals import Refusals, with_audited_handlers
from labkit.checks import calls, inspection, swaps

MOST_INPUTS = 20
Run = Callable[[ast.stmt], Awaitable[BaseException | None]]
"""Runs a statement, and gives its error."""


class Shell(InteractiveShell):
    """It shows nothing, and runs no shell command."""

    steer: Callable[[list[ast.stmt], Run], Awaitable[None]] | None = None
    """Runs the statements of the next cell."""

    @classmethod
    def start(cls) -> "Shell":
        shell: Any = cls.instance(config=Config(HistoryManager={"hist_file": ":memory:"}))
        shell.display_formatter.format = lambda *args, **keywords: ({}, {})
        # Formatting a traceback is slow, and nobody would read it.
        shell.showtraceback = shell.showsyntaxerror = shell.enable_gui = lambda *args, **more: None
        shell.ask_exit = sys.exit
        return shell

    async def run_ast_nodes(
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: str = "last_expr",
        compiler: Any = compile,
        result: Any = None,
    ) -> bool:
        run_all = super().run_ast_nodes
        steer, self.steer = self.steer, None  # a magic may run a cell within this one
        if steer is None:
            return bool(await run_all(nodelist, cell_name, interactivity, compiler, result))

        async def run(node: ast.stmt) -> BaseException | None:
            shown = interactivity if node is nodelist[-1] else "none"
            await run_all([node], cell_name, shown, compiler, result)
            error = result.error_before_exec or result.error_in_exec
            result.error_before_exec = result.error_in_exec = None
            return error

        await steer(nodelist, run)
        return False

    def system(self, cmd: str) -> None:
        sys.audit("os.system", cmd)

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList:
        self.system(cmd)
        return SList()


class Notebook:
    """Each public method is a request that the judge can make.

    `note` tells the judge what happens meanwhile. It is about the last step or call that began.
    """

    def __init__(self, note: Callable[..., None], libraries: Iterable[Path]) -> None:
        self._shell, self._note = Shell.start(), note
        self._namespace, self._home = self._shell.user_ns, Path.cwd().resolve()
        self._refusals, self._was_refused = Refusals(self._refused, libraries), False
        self._forgiving = False
        self._tools = {k: v for k, v in vars(builtins).items() if callable(v) and k[0] != "_"}
        """The last function or module that each name stood for."""
        self._exercises: list[str] = []
        self._early: dict[Place, tuple[str, ast.stmt]] = {}
        """Statements to run again once a later cell has defined the name that they lacked."""
        self._undo: list[contextlib.ExitStack] = []

    def begin(self, exercises: list[str], forgiving: bool) -> None:
        self._exercises, self._forgiving = exercises, forgiving
        self._refusals.inputs = MOST_INPUTS * forgiving
        self._refusals.watch()
        self._remember()

    def run(self, cells: list[tuple[int, str, list[int], list[int]]]) -> None:
        """With each cell, the statements to leave out, and those that ended an earlier run."""
        for position, source, left_out, stopped in cells:
            self._step(position, WHOLE_CELL)
            self._shell.steer = partial(self._statements, position, left_out, stopped)
            readable = salvaged(source) if self._forgiving else source
            if error := self._shell.run_cell(readable, store_history=True).error_before_exec:
                why = _syntax_error(error)
                if sys.version_info < (3, 12) and re.search(r"f-string|\bf['\"]", why):
                    self._refused(f"Python 3.12 allows more in an f-string, and here is a {why}")
                self._note("failed", "", why)
            if pyplot := sys.modules.get("matplotlib.pyplot"):
                pyplot.close("all")  # as a kernel does, once it has shown them
            self._retry_early()

    def value(self, name: str) -> Any:
        return self._namespace.get(name)

    def has_function(self, name: str) -> bool:
        return self._function(name) is not None

    def call(self, name: str, *args: Any) -> tuple[Any, ...]:
        self._was_refused = False
        called = calls.invoke(self._function(name), *args)
        fault = called.fault
        if fault and (error := fault.__cause__):
            self._refusals.error(error)
            if isinstance(error, NameError) and error.name:
                self._note("undefined", error.name)
        told = [fault.kind, str(fault)] if fault else []
        return called.result, called.changed, called.printed, told, called.def_line, called.warning

    def describe(self, name: str, question: str) -> Any:
        asked = getattr(inspection, question)
        wanted = len(inspect.signature(asked).parameters)
        return asked(*(self._function(name), self._namespace)[:wanted])

    def swap(self, right: Mapping[str, swaps.Function]) -> None:
        self._undo.append(contextlib.ExitStack())
        self._undo[-1].enter_context(swaps.swapped(self._namespace, right))

    def unshadow(self) -> bool:
        """Give names back what a scratch value took from them, as in `sum = 0`, if any."""
        now = vars(builtins) | self._namespace
        taken = {name: tool for name, tool in self._tools.items() if not _is_tool(now.get(name))}
        self._undo.append(contextlib.ExitStack())
        self._undo[-1].enter_context(swaps.rebound(self._namespace, taken))
        return bool(taken)

    def undo(self) -> None:
        self._undo.pop().close()

    async def _statements(
        self, cell: int, left_out: list[int], stopped: list[int], nodes: list[ast.stmt], run: Run
    ) -> None:
        for number, node in enumerate(statements.one_import_each(nodes)):
            if number in stopped and not self._forgiving:
                return
            name = getattr(node, "name", "")
            # A stub that was left behind does not undo an answer written elsewhere.
            is_leftover = name in self._exercises and name in self._tools and is_stub(node)
            if number in left_out or number in stopped or is_leftover:
                continue
            self._step(cell, number)
            if self._early and (bound := _bound(node)):
                self._early = {k: v for k, v in self._early.items() if not bound & _bound(v[1])}
            error = await run(with_audited_handlers(node))
            self._ended((cell, number), node, error)
            if error is not None and not self._forgiving:
                return

    def _retry_early(self) -> None:
        while ready := [k for k, (name, _) in self._early.items() if name in self._namespace]:
            _, node = self._early.pop(place := ready[0])
            self._step(*place)
            try:
                exec(compile(ast.Module([node], []), "<cell>", "exec"), self._namespace)
            except BaseException as error:
                self._ended(place, node, error)
            else:
                self._ended(place, node, None)

    def _step(self, cell: int, number: int) -> None:
        self._was_refused = False
        self._note("step", cell, number)

    def _ended(self, place: Place, node: ast.stmt, error: BaseException | None) -> None:
        if error is not None:
            first_line = statement(node).text.partition("\n")[0][:120] or "..."
            self._note("failed", first_line, f"raised {_described(error)}")
            lacked = error.name if isinstance(error, NameError) else None
            if self._forgiving and lacked and lacked not in self._namespace:
                self._early[place] = lacked, node
        self._remember()

    def _refused(self, cause: str) -> None:
        if not self._was_refused:
            self._was_refused = True
            self._note("refused", cause)

    def _function(self, name: str) -> Any:
        return swaps.own_function(self._namespace, name)

    def _remember(self) -> None:
        for name, value in list(self._namespace.items()):
            if self._tools.get(name) is not value and _is_tool(value) and name[:1] != "_":
                self._tools[name] = value
                if name in self._exercises and self._is_students(value):
                    self._note("defined", name)

    def _is_students(self, function: Any) -> bool:
        file = getattr(sys.modules.get(getattr(function, "__module__", "")), "__file__", None)
        return file is None or Path(file).absolute().is_relative_to(self._home)


def _is_tool(value: object) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def _bound(node: ast.stmt) -> frozenset[str]:
    return (found := statement(node)).defines | found.alters


def _described(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {str(error)[:200]}"
    except Exception:
        return type(error).__name__


def _syntax_error(error: BaseException) -> str:
    if not isinstance(error, SyntaxError):
        return _described(error)
    line = (error.text or "").strip()[:200]
    where = f" on line {error.lineno} of the cell: {line}" if line else ""
    return f"{type(error).__name__} ({error.msg}){where}"
