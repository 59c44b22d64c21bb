"""A real IPython shell, which runs a cell as a kernel does and shows nothing."""

import ast
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config


@dataclass
class Steering:
    """How to run the statements of the current cell."""

    before: Callable[[int, ast.stmt], bool]
    """Called with each statement and its position. It runs if this is true."""
    after: Callable[[int, ast.stmt, BaseException | None], bool]
    """Called with its error, if any. The cell goes on if this is true."""
    stopped: Collection[int] = ()


class Shell(InteractiveShell):
    steering: Steering | None = None
    on_command: Callable[[str], None] = staticmethod(lambda command: None)

    @classmethod
    def start(cls) -> "Shell":
        shell: Any = cls.instance(config=Config(HistoryManager={"hist_file": ":memory:"}))
        shell.display_formatter.format = lambda *args, **keywords: ({}, {})
        return shell

    def run_steered(self, source: str, steering: Steering | None) -> ExecutionResult:
        self.steering = steering
        result = self.run_cell(source, store_history=True)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")  # as a kernel does, once it has shown them
        return result

    async def run_ast_nodes(
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: str = "last_expr",
        compiler: Any = compile,
        result: Any = None,
    ) -> bool:
        run = super().run_ast_nodes
        steering, self.steering = self.steering, None  # a magic may run a cell within this one
        if steering is None:
            return bool(await run(nodelist, cell_name, interactivity, compiler, result))
        for number, node in enumerate(nodelist):
            error: BaseException | None = None
            if number in steering.stopped:
                error = KeyboardInterrupt()
            elif not steering.before(number, node):
                continue
            else:
                shown = interactivity if node is nodelist[-1] else "none"
                if await run([node], cell_name, shown, compiler, result):
                    error = result.error_before_exec or result.error_in_exec
                    result.error_before_exec = result.error_in_exec = None
            if not steering.after(number, node, error):
                return True
        return False

    def system(self, cmd: str) -> None:
        self.on_command(cmd)

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList:
        self.on_command(cmd)
        return SList()

    def ask_exit(self) -> None:
        raise SystemExit

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def showtraceback(self, *args: Any, **keywords: Any) -> None:
        """Formatting a traceback is slow, and nobody would read it."""

    def showsyntaxerror(self, *args: Any, **keywords: Any) -> None:
        pass
