"""Read a saved notebook, and run one from the top in a new kernel of this Python."""

import json
import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from labkit.errors import InputError
from labkit.work import cells

UNATTENDED = "LABKIT_UNATTENDED"
"""Set in the kernels that are started here. The hand-in cell then starts no run of its own."""
MOST_CELLS = 5_000
SOURCE_CHARACTERS = 5_000_000
CONFLICT = re.compile(r"^(<{7}|>{7}) ", re.MULTILINE)


@dataclass(frozen=True)
class SavedCell:
    is_code: bool
    source: str
    id: str = ""
    name: str = ""
    """nbgrader's id, which the cell of an exercise, a check or a question has."""
    saved: dict[str, Any] = field(default_factory=dict, compare=False)
    """The cell as it was saved, for its outputs and pictures."""

    @cached_property
    def digest(self) -> str:
        return cells.digest(self.source)

    @cached_property
    def lines(self) -> set[str]:
        return set(cells.line_digests(self.source, self.is_code))

    @cached_property
    def role(self) -> str:
        return cells.role(self.source) if self.is_code else ""

    @cached_property
    def headers(self) -> list[str]:
        """A digest of each `def` line: two labs may have a function of the same name."""
        return [cells.digest(line) for line in re.findall(r"(?m)^def .*:", self.source)]


@dataclass(frozen=True)
class SavedNotebook:
    cells: list[SavedCell]
    lab: str
    """The lab that its metadata names, if any."""


def parse(saved: bytes | dict[str, Any], name: str = "The notebook") -> SavedNotebook:
    """A notebook's file or JSON as plain cells, trusting nothing about its shape."""
    content = _json(saved, name) if isinstance(saved, bytes) else saved
    found, sheets = dig(content, "cells"), dig(content, "worksheets")
    if found is None and isinstance(sheets, list) and sheets:  # nbformat 3
        found = dig(sheets[0], "cells")
    if not isinstance(found, list):
        raise InputError(f"{name} is not a notebook: it has no cells")
    if len(found) > MOST_CELLS:
        raise InputError(f"{name} is over the limit of {MOST_CELLS:,} cells")
    plain = [
        SavedCell(
            cell.get("cell_type") == "code",
            text(cell.get("source") or cell.get("input")).replace("\r\n", "\n"),
            text(cell.get("id") or dig(cell, "metadata", "id")),
            text(dig(cell, "metadata", "nbgrader", "grade_id")),
            cell,
        )
        for cell in found
        if isinstance(cell, dict)
    ]
    if sum(len(cell.source) for cell in plain if cell.is_code) > SOURCE_CHARACTERS:
        raise InputError(f"{name} is over the limit of {SOURCE_CHARACTERS:,} characters of code")
    return SavedNotebook(plain, text(dig(content, "metadata", "labkit", "lab")))


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(value: object) -> str:
    """A notebook's string or list of lines, as text that can be written to a file."""
    lines = value if isinstance(value, list) else [value]
    joined = "".join(line for line in lines if isinstance(line, str))
    return joined.encode("utf-8", "replace").decode("utf-8")


def _json(content: bytes, name: str) -> Any:
    try:
        return json.loads(content, strict=False)
    except (ValueError, RecursionError) as error:
        why = f"is cut short, or is not a notebook (not valid JSON: {error})"
        if not content.strip():
            why = "is an empty file"
        elif re.search(CONFLICT.pattern.encode(), content, re.MULTILINE):
            why = "holds git conflict markers (<<<<<<<)"
        elif content.lstrip().startswith((b"<", b"%PDF")):
            why = "is a web page or a PDF, not a notebook"
        elif isinstance(error, UnicodeDecodeError):
            why = "is not UTF-8 text, as a notebook must be"
        raise InputError(f"{name} {why}") from error


def read(path: Path) -> NotebookNode:
    """A notebook that Jupyter can open and run."""
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        raise InputError(
            f"{path} is not a notebook that Jupyter can open. Is it empty, another kind of file, "
            "or does it hold git's conflict markers (<<<<<<<)?"
        ) from error


def run(path: Path, seconds_per_cell: int = 120) -> NotebookNode:
    """The notebook with new outputs, errors among them. The file stays as it is."""
    return execute(read(path), path, seconds_per_cell)


def execute(notebook: NotebookNode, path: Path, seconds_per_cell: int, **env: str) -> NotebookNode:
    """Give a notebook new outputs, by running it as if it were saved at `path`."""
    # With no folders to search, "python3" is this interpreter, whatever kernels are installed.
    kernel = AsyncKernelManager(
        kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[])
    )
    client = NotebookClient(
        notebook,
        km=kernel,
        timeout=seconds_per_cell,
        interrupt_on_timeout=True,
        allow_errors=True,
        record_timing=False,
        extra_arguments=["--IPKernelApp.log_level=ERROR"],
        resources={"metadata": {"path": str(path.resolve().parent)}},
    )
    try:
        client.execute(cleanup_kc=True, env={**os.environ, **env, UNATTENDED: "1"})
    except DeadKernelError as error:
        raise InputError(
            f"Python stopped part-way through {path.name}. Look for `exit()`, or for a cell "
            "that asks for more memory than the machine has."
        ) from error
    return notebook


def errors(ran: NotebookNode, seconds_per_cell: int) -> list[str]:
    """A sentence for each cell that did not run to its end."""
    return [
        _error(cell, output, seconds_per_cell)
        for cell in ran.cells
        for output in cell.outputs
        if output.output_type == "error"
    ]


def _error(cell: NotebookNode, output: NotebookNode, seconds: int) -> str:
    start = cell.source.split(f"{cells.RESTARTED}\n")[-1].strip().split("\n")[0][:60]
    what = f"stopped with {output.ename}: {' '.join(output.evalue.split())[:200]}"
    if output.ename == "KeyboardInterrupt":
        what = f"was still running after {seconds} seconds. Is there an endless loop?"
    elif output.ename == "NameError":
        what += ". If it worked before, the name came from a cell that is gone or further down."
    return f"The cell that starts `{start}` {what}"
