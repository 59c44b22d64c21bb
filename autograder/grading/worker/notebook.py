"""A student's notebook inside a worker. Each public method is a request that the judge can make.

Nothing here is secret or trusted: it shares a process with the student's code.
"""

import ast
import builtins
import contextlib
import inspect
import os
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from autograder.grading import statements
from autograder.grading.worker.lacks import MOST_INPUTS, Lacks
from autograder.grading.worker.shell import Shell, Steering
from autograder.grading.worker.skipped import Skipped
from labkit.checks import calls, inspection, swaps

DEFINITION = re.compile(r"^\s*(?:def|class)\s+(\w+)|^(\w+)\s*=", re.MULTILINE)


class Notebook:
    def __init__(self, shell: Shell, note: Callable[..., None]) -> None:
        self._shell, self._note, self._namespace = shell, note, shell.user_ns
        self._home = Path.cwd().resolve()
        self._lacks = Lacks()
        self._forgiving = False
        self._tools = {k: v for k, v in vars(builtins).items() if callable(v) and k[0] != "_"}
        """The last function or module that each name stood for."""
        self._exercises: list[str] = []
        self._defined: dict[str, int] = {}
        """The cell in which the student last defined each exercise's function."""
        self._failures: dict[tuple[int, int], tuple[str, str, list[str]]] = {}
        self._early: dict[tuple[int, int], tuple[str, ast.stmt]] = {}
        """Statements to run again once a later cell has defined the name that they lacked."""
        self._undefined: set[str] = set()
        self._undo: list[contextlib.ExitStack] = []

    def begin(self, exercises: list[str], code: str, forgiving: bool) -> None:
        self._exercises, self._forgiving = exercises, forgiving
        self._lacks.code, self._lacks.inputs = code, MOST_INPUTS * forgiving
        self._shell.on_command = self._lacks.command
        self._lacks.watch()
        self._remember(-1)

    def run(self, steps: list[tuple[Any, ...]]) -> None:
        """Take these steps, each a method's name and its arguments."""
        for name, *args in steps:
            getattr(self, name)(*args)

    def skip(self, place: tuple[int, int], bound: list[str]) -> None:
        def touched() -> NoReturn:
            self._note("needs", *place)
            os._exit(0)

        self._namespace.update(dict.fromkeys(bound, Skipped(touched)))

    def given(self, place: tuple[int, int], text: str) -> None:
        """Run one of our statements. If it fails, its names are as in a kernel: not there."""
        self._note("step", *place)
        try:
            exec(text, self._namespace)
        except BaseException as error:
            self._lacks.error(error)
        self._remember(place[0])

    def cell(self, cell: int, source: str, stopped: dict[int, str]) -> None:
        """`stopped` says how each statement that ended an earlier run did so."""

        def before(number: int, node: ast.stmt) -> bool:
            self._note("step", cell, number)
            self._forget_early(node)
            name = getattr(node, "name", "")
            # A stub that was left behind does not undo an answer written elsewhere.
            return not (
                name in self._exercises and name in self._tools and statements.is_stub(node)
            )

        def after(number: int, node: ast.stmt, error: BaseException | None) -> bool:
            if number in stopped:
                self._lacks.add(f"what it takes to run `{_start(node)}`, which {stopped[number]}")
                self._failures[cell, number] = _start(node), stopped[number], _bound(node)
            elif error is not None:
                self._failed((cell, number), node, error)
            self._remember(cell)
            return error is None or self._forgiving

        self._note("step", cell, -1)
        readable = statements.salvaged(source) if self._forgiving else source
        result = self._shell.run_steered(readable, Steering(before, after, stopped))
        if (error := result.error_before_exec) is not None:
            self._lacks.error(error)
            bound = [a or b for a, b in DEFINITION.findall(source)]
            self._failures[cell, -1] = "", _syntax_error(error), bound
        self._retry_early(cell)

    def state(self) -> dict[str, Any]:
        """What has happened so far, apart from results."""
        undefined, self._undefined = self._undefined, set()
        return {
            "lacks": self._lacks.causes(),
            "failures": [(*place, *failure) for place, failure in self._failures.items()],
            "defined": self._defined,
            "undefined": sorted(undefined),
            "shadowed": bool(self._shadowed()),
        }

    def has_function(self, name: str) -> bool:
        return self._function(name) is not None

    def call(self, name: str, *args: Any) -> tuple[Any, ...]:
        outcome = calls.invoke(self._function(name), *args)
        fault = outcome.fault
        if fault and (error := fault.__cause__):
            self._lacks.error(error)
            if isinstance(error, NameError) and error.name:
                self._undefined.add(error.name)
        told = [fault.kind, str(fault)] if fault else []
        return (
            outcome.result,
            outcome.changed,
            outcome.printed,
            told,
            outcome.def_line,
            outcome.warning,
        )

    def describe(self, name: str, question: str) -> Any:
        asked = getattr(inspection, question)
        wanted = len(inspect.signature(asked).parameters)
        return asked(*(self._function(name), self._namespace)[:wanted])

    def swap(self, right: Mapping[str, swaps.Function]) -> None:
        self._undo.append(contextlib.ExitStack())
        self._undo[-1].enter_context(swaps.swapped(self._namespace, right))

    def unshadow(self) -> None:
        """Give names back what a scratch value took from them, as in `sum = 0`."""
        self._undo.append(contextlib.ExitStack())
        self._undo[-1].enter_context(swaps.rebound(self._namespace, self._shadowed()))

    def undo(self) -> None:
        self._undo.pop().close()

    def _function(self, name: str) -> Any:
        return swaps.own_function(self._namespace, name)

    def _shadowed(self) -> dict[str, Any]:
        return {
            name: tool
            for name, tool in self._tools.items()
            if not _is_tool(self._namespace.get(name, vars(builtins).get(name)))
        }

    def _remember(self, cell: int) -> None:
        for name, value in list(self._namespace.items()):
            if self._tools.get(name) is not value and _is_tool(value) and name[:1] != "_":
                self._tools[name] = value
                if name in self._exercises and self._is_students(value):
                    self._defined[name] = cell

    def _is_students(self, function: Any) -> bool:
        file = getattr(sys.modules.get(getattr(function, "__module__", "")), "__file__", None)
        return file is None or Path(file).resolve().is_relative_to(self._home)

    def _failed(self, place: tuple[int, int], node: ast.stmt, error: BaseException) -> None:
        self._lacks.error(error)
        self._failures[place] = _start(node), f"raised {_described(error)}", _bound(node)
        if self._forgiving and isinstance(error, NameError) and error.name:
            self._early[place] = error.name, node

    def _forget_early(self, node: ast.stmt) -> None:
        if self._early and (bound := statements.binds(node)):
            early = self._early.items()
            self._early = {k: v for k, v in early if not bound & statements.binds(v[1])}

    def _retry_early(self, cell: int) -> None:
        while ready := [k for k, (name, _) in self._early.items() if name in self._namespace]:
            _, node = self._early.pop(place := ready[0])
            self._note("step", *place)
            try:
                exec(compile(ast.Module([node], []), "<cell>", "exec"), self._namespace)
                del self._failures[place]
            except BaseException as error:
                self._failed(place, node, error)
                if self._early.get(place, ("",))[0] in self._namespace:
                    del self._early[place]
            self._remember(place[0])


def _is_tool(value: object) -> bool:
    kind = type(value)  # `isinstance` would touch a Skipped
    return kind is not Skipped and (callable(value) or issubclass(kind, ModuleType))


def _start(node: ast.stmt) -> str:
    return ast.unparse(node).splitlines()[0][:120]


def _bound(node: ast.stmt) -> list[str]:
    return sorted(statements.binds(node))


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
