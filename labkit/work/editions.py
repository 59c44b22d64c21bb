"""Which text is the course's own, in this edition of a lab or in an earlier one.

`autograder build` adds every cell that it generates to `editions.txt`, and removes none. So a cell
that nobody has touched is known by its text alone, even in a notebook that has lost its metadata.
"""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from nbformat import NotebookNode

from labkit.work import cells

RECORD = Path(__file__).with_name("editions.txt")
"""A line for each cell: its lab, its digest, and the name of the question that it asks, if any."""


def digest(source: str) -> str:
    text = " ".join(cells.without_addresses(source).split())
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def edition(notebook: NotebookNode) -> str:
    """A name for the whole text of one of the course's notebooks."""
    return digest(" ".join(digest(cell.source) for cell in notebook.cells))


def stamped(notebook: NotebookNode) -> NotebookNode:
    """The course's notebook, with its edition in its metadata."""
    notebook.metadata.labkit["edition"] = edition(notebook)
    return notebook


def stamp(notebook: NotebookNode) -> str:
    """The edition that a student's copy was made from. Empty if it does not say."""
    return notebook.metadata.get("labkit", {}).get("edition", "")


def known(lab: str, current: NotebookNode) -> dict[str, str]:
    """The digest of each cell that the lab has ever had, with the question that the cell asks."""
    lines = (line.split() for line in [*_recorded(), *_lines(lab, current)])
    return {fields[1]: "".join(fields[2:]) for fields in lines if fields[:1] == [lab]}


def record(notebooks: Mapping[str, NotebookNode]) -> str:
    """The text that `RECORD` should have, once it knows these labs' notebooks too."""
    lines = _recorded()
    present = (line for lab, notebook in notebooks.items() for line in _lines(lab, notebook))
    lines += [line for line in dict.fromkeys(present) if line not in lines]
    return "".join(f"{line}\n" for line in lines)


def answer_name(cell: NotebookNode) -> str:
    """The exercise or question whose answer goes in this cell, if its metadata says so."""
    graded = cell.metadata.get("nbgrader", {})
    return graded.get("grade_id", "") if graded.get("solution") else ""


def _recorded() -> list[str]:
    return RECORD.read_text(encoding="utf-8").splitlines() if RECORD.exists() else []


def _lines(lab: str, notebook: NotebookNode) -> Iterator[str]:
    for cell, after in zip(notebook.cells, [*notebook.cells[1:], None], strict=True):
        asks = answer_name(after) if after and after.cell_type == "markdown" else ""
        yield f"{lab} {digest(cell.source)} {asks}".strip()
