"""Read a handed-in notebook as plain cells, trusting nothing about its shape."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from autograder.grading.intake.download import Unreadable

MOST_CELLS = 5_000
SOURCE_CHARACTERS = 5_000_000
CONFLICT = re.compile(r"^(<{7}|>{7}) ", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    is_code: bool
    source: str
    id: str = ""
    grade_id: str = ""
    saved: dict[str, Any] = field(default_factory=dict, compare=False)
    """The cell as it was saved, for its outputs and pictures."""


@dataclass(frozen=True)
class Notebook:
    cells: list[Cell]
    lab: str
    """The lab that its metadata names, if any."""


def read(content: bytes) -> Notebook:
    if not content.strip():
        raise Unreadable("is an empty file")
    try:
        saved = json.loads(content, strict=False)
    except (ValueError, RecursionError) as error:
        raise Unreadable(_why(content, error)) from error
    found, sheets = dig(saved, "cells"), dig(saved, "worksheets")
    if found is None and isinstance(sheets, list) and sheets:  # nbformat 3
        found = dig(sheets[0], "cells")
    if not isinstance(found, list):
        raise Unreadable("is not a notebook: it has no cells")
    if len(found) > MOST_CELLS:
        raise Unreadable(f"is over the limit of {MOST_CELLS:,} cells")
    cells = [
        Cell(
            cell.get("cell_type") == "code",
            text(cell.get("source") or cell.get("input")).replace("\r\n", "\n"),
            text(cell.get("id") or dig(cell, "metadata", "id")),
            text(dig(cell, "metadata", "nbgrader", "grade_id")),
            cell,
        )
        for cell in found
        if isinstance(cell, dict)
    ]
    if sum(len(cell.source) for cell in cells if cell.is_code) > SOURCE_CHARACTERS:
        raise Unreadable(f"is over the limit of {SOURCE_CHARACTERS:,} characters of code")
    return Notebook(cells, text(dig(saved, "metadata", "labkit", "lab")))


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(value: object) -> str:
    """A notebook's string or list of lines, as text that can be written to a file."""
    lines = value if isinstance(value, list) else [value]
    joined = "".join(line for line in lines if isinstance(line, str))
    return joined.encode("utf-8", "replace").decode("utf-8")


def _why(content: bytes, error: Exception) -> str:
    start = content.lstrip()[:20]
    if re.search(CONFLICT.pattern.encode(), content, re.MULTILINE):
        return "holds git conflict markers (<<<<<<<)"
    if start.startswith((b"<", b"%PDF")):
        return "is a web page or a PDF, not a notebook"
    if isinstance(error, UnicodeDecodeError):
        return "is not UTF-8 text, as a notebook must be"
    return f"is cut short, or is not a notebook (not valid JSON: {error})"
