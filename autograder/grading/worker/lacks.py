"""Notice, in a worker, what the notebook may have had at home and does not get here."""

import builtins
import getpass
import glob
import os
import re
import sys
import traceback
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from IPython.core.error import StdinNotImplementedError, UsageError

MOST_INPUTS = 20
GO_BETWEENS = {__name__, "os", "pathlib", "pathlib._local", "glob", "collections.abc"}
"""Modules that only pass on a question about files or the environment."""
ABOUT_THE_KERNEL = re.compile(r"get_ipython\(\)(?!\.(run_\w+|system|getoutput)\b)")


class Lacks:
    """Failures count even if the code catches them, since it may then use a different value."""

    def __init__(self) -> None:
        self.found: dict[str, str] = {}
        """Each cause, in order, with the path that it is about if there is one."""
        self.code = ""
        """All that the student wrote. Libraries look for many things that nobody asked for."""
        self.inputs = 0
        """How many more times `input()` answers as if Enter had been pressed."""

    def watch(self) -> None:
        sys.addaudithook(self._audit)
        sys.meta_path.append(self)  # asked last, so only for what no other finder has
        builtins.input = getpass.getpass = self._input
        stat = os.stat

        def watched_stat(path: Any, *args: Any, **keywords: Any) -> os.stat_result:
            try:
                return stat(path, *args, **keywords)
            except OSError:
                self._file(path)
                raise

        os.stat = watched_stat
        environ: Any = type(os.environ)
        look_up = environ.__getitem__

        def watched_variable(variables: Any, name: str) -> str:
            try:
                return look_up(variables, name)
            except KeyError:
                if _student_asks():
                    self.add(f"the environment variable {name}")
                raise

        environ.__getitem__ = watched_variable
        if ABOUT_THE_KERNEL.search(self.code):
            self.add("a real kernel, which the notebook asks about with get_ipython()")

    def add(self, cause: str, path: str = "") -> None:
        self.found.setdefault(cause, path)

    def causes(self) -> list[str]:
        """Less the files that the notebook went on to make."""
        found = self.found.items()
        return [cause for cause, path in found if not (path and os.access(path, os.F_OK))]

    def command(self, text: str) -> None:
        # Installing changes nothing by itself. If the library is not here, its import will show.
        if not re.fullmatch(r"[^;&|\n]*\b(pip\d?|conda|mamba)\b[^;&|\n]* install [^;&|\n]*", text):
            self.add(f"the shell command `{text[:80]}`")

    def error(self, error: BaseException) -> None:
        for each in _chain(error):
            match each:
                case ModuleNotFoundError(name=str(name)):
                    self.add(f"the module {name}")
                case FileNotFoundError(filename=str(path)):
                    self.add(f"the file {path[-120:]}")
                case ImportError() | OSError() | EOFError() | MemoryError() | UsageError():
                    self._error(each)
                case AttributeError() if _is_of_module(each):  # another version may have it
                    self._error(each)
                case SyntaxError(msg=str(text)) if "f-string" in text:  # 3.12 allows more in them
                    self._error(each)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if re.search(rf"(\b(import|from) +|, *|['\"]){re.escape(name)}\b", self.code):
            self.add(f"the module {name}")

    def _error(self, error: BaseException) -> None:
        self.add(f"what would prevent {type(error).__name__}: {str(error)[:120]}")

    def _input(self, prompt: object = "", stream: object = None) -> str:
        self.add("an answer to input()")
        if self.inputs <= 0:
            raise StdinNotImplementedError("Nobody can type an answer while the grader runs.")
        self.inputs -= 1
        return ""

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "open":
            if isinstance(args[0], str) and not args[2] & os.O_CREAT:
                self._file(args[0])
        elif event == "os.system":
            self.command(os.fsdecode(args[0]))
        elif event == "glob.glob" and isinstance(args[0], str):
            self._pattern(args[0])
        elif event in ("os.listdir", "os.scandir") and self.code and _student_asks():
            self.add("the other files in a folder that the notebook lists")

    def _file(self, path: Any) -> None:
        path = os.fspath(path) if isinstance(path, os.PathLike) else path
        if isinstance(path, str) and self._is_named(path) and not os.access(path, os.F_OK):
            self.add(f"the file {path[-120:]}", os.path.abspath(path))

    def _pattern(self, pattern: str) -> None:
        if self._is_named(pattern):
            code, self.code = self.code, ""  # or this search would be watched too
            if not glob.glob(pattern, recursive=True):
                self.add(f"files like {pattern[-120:]}")
            self.code = code

    def _is_named(self, path: str) -> bool:
        """Whether a string in the student's code ends as this path does."""
        name = re.split(r"[/\\]", path.rstrip("/\\"))[-1]
        ending = rf"[\"'/\\}}]{re.escape(name)}/?[\"']"
        return bool(name) and name in self.code and bool(re.search(ending, self.code))


def _student_asks() -> bool:
    """Whether the question comes from a cell or a module that was handed in, and not a library."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        name, file = frame.f_globals.get("__name__"), frame.f_globals.get("__file__")
        if name not in GO_BETWEENS:
            return name == "__main__" or str(file).startswith(os.getcwd())
    return False


def _is_of_module(error: AttributeError) -> bool:
    raised_in = [frame.f_code.co_qualname for frame, _ in traceback.walk_tb(error.__traceback__)]
    return issubclass(type(error.obj), ModuleType) or raised_in[-1:] == ["__getattr__"]


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """The error and its causes, the first cause first."""
    found: list[BaseException] = []
    while error is not None and len(found) < 10:
        found.append(error)
        error = error.__cause__ or error.__context__
    return reversed(found)
