"""One run of one notebook. Everything here shares a process with the student's code."""

import ast
import builtins
import contextlib
import dataclasses
import importlib
import json
import linecache
import os
import random
import re
import sys
import tempfile
from collections.abc import Generator
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn, TextIO

import numpy as np
import psutil
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder import marking
from autograder.course.labs import labs
from autograder.grading.running import confinement, job, plan
from autograder.grading.running.job import Job, Request
from autograder.grading.running.statements import parse
from autograder.grading.running.visible import visible
from labkit.checks import exercises
from labkit.checks.trials import trial
from labkit.orders import folder as data_folder

POPULAR = ("scipy.stats", "sklearn.metrics", "sklearn.calibration", "matplotlib.pyplot")
UNDEFINED = re.compile(r"name '(\w+)' is not defined")
SYNTAX, NOT_RUN = "syntax error", "needs a statement that failed"


class Shell(InteractiveShell):
    """Gives code `display` and the magics. Shell commands such as `!pip install` do nothing."""

    def system(self, cmd: str) -> None:
        pass

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> list[str]:
        return []

    def ask_exit(self) -> None:
        raise SystemExit

    def enable_gui(self, gui: str | None = None) -> None:
        pass


def prepare(request: Request) -> None:
    """Do what is the same for every student. A server does it once, before it forks."""
    _load(request.lab, tuple(request.given), request.fork)
    if request.confine:
        visible(data_folder(), tuple(request.private))


@cache
def _load(lab: str, given: tuple[str, ...], popular: bool) -> None:
    Shell.instance(config=Config(HistoryManager={"enabled": False}))
    marking.preload(lab)
    _imports(given)
    for module in POPULAR if popular else ():
        importlib.import_module(module)


@cache
def _imports(given: tuple[str, ...]) -> dict[str, Any]:
    """What the lab's own imports define. Each lab has its own, or marks would depend on order."""
    names: dict[str, Any] = {}
    for statement in (s for source in given for s in parse(source).statements if s.is_import):
        exec(statement.text, {}, names)
    return names


def _is_tool(value: object) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def work(request: Request) -> NoReturn:
    folder = Path(request.folder)
    task = Job(**json.loads((folder / job.JOB_FILE).read_text(encoding="utf-8")))
    with (folder / job.EVENTS_FILE).open("a", encoding="utf-8", buffering=1) as events:
        _settle(folder / job.WORK_FOLDER, request)
        Run(request, task, events).all()
    os._exit(0)  # without waiting for the student's threads


def _settle(home: Path, request: Request) -> None:
    os.environ["LABKIT_DATA"] = str(data := data_folder())
    os.chdir(home)
    sys.path.insert(0, str(home))
    tempfile.tempdir = os.environ["HOME"] = os.environ["PIP_TARGET"] = str(home)
    random.seed(0)
    np.random.seed(0)
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: job.FILE_MEGABYTES * job.MEGABYTE}
        if sys.platform == "linux":
            # The server watches the memory in use. This stops one huge request before it is met.
            room = (request.megabytes + 2048) * job.MEGABYTE
            limits[resource.RLIMIT_AS] = psutil.Process().memory_info().vms + room
        for kind, limit in limits.items():
            with contextlib.suppress(ValueError):  # the grader's own limit is lower already
                resource.setrlimit(kind, (limit, limit))
    if request.confine:
        confinement.confine(*visible(data, tuple(request.private)), writable=home)
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    sys.stdin = os.fdopen(0, encoding="utf-8")


class Run:
    """Goes down the notebook, running what the open exercises need and marking each in its turn."""

    def __init__(self, request: Request, task: Job, events: TextIO) -> None:
        self.lab, self.task, self.events = request.lab, task, events
        self.tell(step="reading")
        self.shell = Shell.instance()
        imports = _imports(tuple(request.given))
        self.shell.user_ns.update(imports)  # so a slip in the cell of imports costs nothing
        self.tools = {k: v for k, v in (vars(builtins) | imports).items() if _is_tool(v)}
        """The last function or module that each name stood for."""
        self.early: list[tuple[str, plan.Line, str]] = []
        """Statements to run again once a later cell has defined the name that they lacked."""
        self.lines = plan.lines_of(task, request.given)
        self.open = plan.routes(task, self.lines)
        self.functions: dict[str, Any] = {}
        self.failures: dict[plan.Line, str] = {}

    def tell(self, **event: object) -> None:
        self.events.write(json.dumps(event) + "\n")

    def all(self) -> None:
        wanted = {line for route in self.open.values() for line in route.lines}
        self.tell(skipped=any(line.own and line not in wanted for line in self.lines))
        for cell in range(len(self.task.cells)):
            for number, line in enumerate(x for x in self.lines if x.cell == cell):
                if any(line in route.lines for route in self.open.values()):
                    self.execute(line, f"statement {cell}.{number}")
            for exercise, route in list(self.open.items()):
                if cell in (route.superseded, *route.moments):
                    full = self.mark(exercise, route, cell)
                    if cell == route.moments[-1] or full and cell != route.superseded:
                        self.tell(finished=exercise)
                        del self.open[exercise]

    def execute(self, line: plan.Line, step: str) -> None:
        if step in self.task.stopped:
            self.failures[line] = self.task.stopped[step]
            return
        binds, namespace = line.statement.binds, self.shell.user_ns
        if line.statement.is_stub and binds <= set(self.functions):
            return  # the answer came from an import, or under another name
        self.tell(step=step)
        self.early = [each for each in self.early if not binds & each[1].statement.binds]
        name, python = f"<cell {line.cell + 1}>", parse(self.task.cells[line.cell]).python
        linecache.cache[name] = (len(python), None, python.splitlines(keepends=True), name)
        try:
            exec(self.shell.compile(ast.Module([line.statement.node], []), name, "exec"), namespace)
            self.failures.pop(line, None)
        except BaseException as error:
            self.failures[line] = f"raised {type(error).__name__}: {str(error)[:200]}"
            if isinstance(error, NameError) and error.name and error.name not in namespace:
                self.early.append((error.name, line, step))
        self.tools |= {name: namespace[name] for name in binds if _is_tool(namespace.get(name))}
        for exercise in self.task.answers:
            if callable(namespace.get(exercise)):
                self.functions[exercise] = namespace[exercise]
        # `table = table(...)` in a scratch cell does not take back the function.
        namespace.update(self.functions)
        while ready := next((each for each in self.early if each[0] in namespace), None):
            self.early.remove(ready)
            self.execute(*ready[1:])

    def mark(self, exercise: str, route: plan.Route, cell: int) -> bool:
        """Report each mark as it arrives, and say whether it was full."""
        counts = cell != route.superseded
        step = f"{'exercise' if counts else 'superseded'} {exercise}"
        if step in self.task.stopped:
            return False
        self.tell(step=step)
        if self.task.probing:
            known = exercises.visible(self.lab)[exercise]
            trial(self.functions[exercise], known, known.cases[0])
            self.tell(returned=exercise)
            return True
        with contextlib.closing(self.attempts(exercise, route)) as attempts:
            for mark in attempts:
                explained = self.explain(mark, exercise, route)
                fields = dataclasses.asdict(explained)
                fields["message"] = explained.message[: job.MESSAGE_CHARACTERS]
                self.tell(exercise=exercise, counts=counts, mark=fields)
                if mark.points == mark.max_points:
                    return True
        return False

    def attempts(self, exercise: str, route: plan.Route) -> Generator[marking.Mark, None, None]:
        """Marks as the notebook stands, then without scratch values such as `sum = 0`."""
        namespace = self.shell.user_ns
        hidden = {
            name: namespace[name]
            for name in route.names & self.tools.keys() & namespace.keys()
            if not _is_tool(namespace[name])
        }
        try:
            yield from marking.attempts(self.lab, exercise, namespace)
            if hidden:
                namespace.update({name: self.tools[name] for name in hidden})
                yield from marking.attempts(self.lab, exercise, namespace)
        except Exception as error:
            # Its text could quote a hidden test, and the student will see the note.
            self.tell(broke=exercise, error=type(error).__name__)
            worth = labs()[self.lab].exercises[exercise]
            yield marking.Mark(0, worth, "failed", "The check could not judge this answer.", "")
        finally:
            namespace.update(hidden)

    def explain(self, mark: marking.Mark, exercise: str, route: plan.Route) -> marking.Mark:
        """Add what the checks cannot see: that code which the answer needs did not run."""
        absent = mark.outcome == "not-attempted"
        missing = {exercise} if absent else set(UNDEFINED.findall(mark.message))
        causes = [
            (f"Your statement `{line.statement.text.splitlines()[0][:200]}` {why}", NOT_RUN)
            for line, why in self.failures.items()
            if line.own and missing & line.statement.binds
        ]
        if route.syntax_error and mark.outcome != "passed":
            cause = f"Part of a cell cannot run, because of a {route.syntax_error}"
            causes.append((cause, SYNTAX if missing else mark.mistake))
        if not causes:
            return mark
        cause, label = causes[-1]
        if absent:
            return marking.Mark(0, mark.max_points, "failed", cause, label)
        return dataclasses.replace(mark, message=f"{mark.message}\n\n{cause}", mistake=label)


if __name__ == "__main__":
    asked = Request(**json.loads(sys.stdin.readline()))
    prepare(asked)
    work(asked)
