"""Notice what the notebook may have had on the student's machine, and does not get here.

A refusal counts even if the code catches the error, since it may then use another value. Whether it
matters to a mark is for the judge to say.
"""

import ast
import builtins
import getpass
import os
import re
import socket
import sys
import traceback
from collections.abc import Callable, Iterable
from os import access
from pathlib import Path
from types import ModuleType
from typing import Any

from IPython.core.error import StdinNotImplementedError

GO_BETWEENS = {"autograder", "os", "pathlib", "glob", "collections", "importlib", "pkgutil"}
"""Packages that only pass on a question about files, modules or the environment."""
ON_A_PATH = {"open", "os.stat", "os.chdir", "os.mkdir", "os.rename", "os.remove", "sqlite3.connect"}
ON_A_FOLDER = {"os.listdir", "os.scandir"}
NEW_PROCESS = {"subprocess.Popen", "os.fork", "os.exec", "os.posix_spawn", "os.spawn"}
NETWORK = {"socket.__new__", "socket.getaddrinfo", "socket.gethostbyname", "socket.connect"}
MISSING, CAUGHT = "autograder.missing", "autograder.caught"
HEARD = {*ON_A_PATH, *ON_A_FOLDER, *NEW_PROCESS, *NETWORK, "os.system", MISSING, CAUGHT}
NO_FILE = re.compile(r"\.pyc|^<.*>$")
"""Python looks for compiled modules, and for a cell by its name."""
INSTALLS = re.compile(r"[^;&|\n]*\b(pip\d?|conda|mamba)\b[^;&|\n]* install [^;&|\n]*")


class Refusals:
    """Hears Python's audit events. Where Python raises none, `watch` adds one."""

    def __init__(self, tell: Callable[[str], None], libraries: Iterable[Path]) -> None:
        self._tell, self._home = tell, os.getcwd()
        self._libraries = (*map(str, libraries), "/proc/", "/sys/", os.devnull)
        self._searched = set(sys.path)
        """Where libraries look for their plug-ins."""
        self._any = self._program = False
        """Whether anything was refused so far, and whether a program was, which may write files."""
        self._written: set[str] = set()
        """Since the first refusal, and so perhaps with other contents."""
        self.inputs = 0
        """How many more times `input()` answers as if Enter had been pressed."""

    def watch(self) -> None:
        sys.addaudithook(lambda event, args: self._hear(event, args) if event in HEARD else None)
        sys.meta_path.append(self)  # asked last, so only for what no other finder has
        builtins.input = getpass.getpass = self._input
        # On Windows, the functions of `os.path` do not call `os.stat`.
        for owner, names in ((os, "stat access"), (os.path, "exists lexists isfile isdir")):
            for name in names.split():
                setattr(owner, name, _audited(getattr(owner, name)))
        environ: Any = type(os.environ)
        look_up = environ.__getitem__

        def variable(variables: Any, name: str) -> str:
            try:
                return look_up(variables, name)
            except KeyError:
                sys.audit(MISSING, f"the environment variable {name} is not set here")
                raise

        environ.__getitem__ = variable

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        sys.audit(MISSING, f"the module {name} is not installed here")

    def error(self, error: Any) -> None:
        """One that ended a call, or that the notebook caught. Another machine may not raise it."""
        frames = [frame.f_code.co_name for frame, _ in traceback.walk_tb(error.__traceback__)]
        is_of_library = isinstance(error, AttributeError) and (
            isinstance(error.obj, ModuleType) or frames[-1:] == ["__getattr__"]
        )
        if is_of_library or isinstance(error, ImportError | OSError | EOFError | MemoryError):
            said = f"{type(error).__name__} ({str(error)[:120]})"
            self._add(f"it raises {said}, which another machine or library version may not")

    def _add(self, cause: str) -> None:
        self._any = True
        self._tell(cause)

    def _hear(self, event: str, args: tuple[Any, ...]) -> None:
        if event in ON_A_PATH:
            if isinstance(args[0], str | bytes | os.PathLike):
                creates = event == "os.mkdir" or event == "open" and args[2] & os.O_CREAT
                self._file(os.fsdecode(args[0]), bool(creates))
        elif event == CAUGHT:
            self.error(sys.exception())
        elif (between := self._between()) is None:
            return
        elif event == "os.system":
            # Installing changes nothing by itself. If the library is not here, its import shows it.
            if not INSTALLS.fullmatch(command := os.fsdecode(args[0])):
                self._program = True
                self._add(f"the shell command `{command[:80]}` is not run here")
        elif event in NEW_PROCESS:
            self._program = True
            self._add("no other program can be started here")
        elif event in NETWORK:
            if event != "socket.__new__" or args[1] != getattr(socket, "AF_UNIX", None):  # asyncio
                self._add("there is no network here")
        elif between <= GO_BETWEENS:  # libraries look for many things that nobody asked for
            if event == MISSING:
                self._add(args[0])
            elif "importlib" not in between:
                self._add("the notebook lists a folder, and the student's may have other files")

    def _file(self, name: str, creates: bool) -> None:
        path = os.path.abspath(name)
        if path.startswith(self._libraries) or self._home.startswith(path) or NO_FILE.search(name):
            return
        if self._between() is None or path in self._searched:
            return
        if not path.startswith(self._home):
            self._add(f"{name[-120:]} is outside the notebook's folder")
        elif not access(os.path.dirname(path) if creates else path, os.F_OK):
            self._add(f"the file {name[-120:]} is not here")
        elif creates:
            self._written |= {path} if self._any else set()
        elif self._program or path in self._written:
            self._add(f"the file {name[-120:]} may differ, after a step that was refused here")

    def _between(self) -> set[str] | None:
        """The packages between the student's code and here. None if that code did not ask."""
        found: set[str] = set()
        for frame, _ in traceback.walk_stack(sys._getframe()):
            name, file = frame.f_globals.get("__name__"), frame.f_globals.get("__file__")
            if str(file).startswith(self._home) or name == "__main__" and file is None:
                return found
            if frame.f_code.co_name == "<module>":  # a library is loading
                return None
            found.add(str(name).partition(".")[0].replace("_frozen_", "").removesuffix("_external"))
        return None

    def _input(self, prompt: object = "", stream: object = None) -> str:
        self._add("nobody answers input() here")
        if self.inputs <= 0:
            raise StdinNotImplementedError("Nobody can type an answer while the grader runs.")
        self.inputs -= 1
        return ""


def with_audited_handlers(node: ast.stmt) -> ast.stmt:
    """Compiled libraries open files with no event, so each `except` raises one."""
    for handler in (part for part in ast.walk(node) if isinstance(part, ast.ExceptHandler)):
        handler.body[:0] = ast.parse(f"__import__('sys').audit({CAUGHT!r})").body
    return node


def _audited(look: Callable[..., Any]) -> Callable[..., Any]:
    def audited(path: Any, *args: Any, **keywords: Any) -> Any:
        sys.audit("os.stat", path)
        return look(path, *args, **keywords)

    return audited
