"""The nbgrader course directory. Each lab is an assignment with one notebook of the same name."""

import copy
import json
import re
import secrets
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook

from autograder.course import masters
from autograder.course.labs import check_id
from autograder.course.marks import SEED_FILE
from autograder.course.masters import grade_id, master
from autograder.results import answers, gradebook
from autograder.results.answers import Output
from autograder.results.records import Record, Results
from labkit import card, text
from labkit.files import keep_from_git, write
from labkit.work.rebuild import Rebuilt

CONFIG = """\
# Start nbgrader and JupyterLab in this folder. Your own settings can go below.
from autograder import stock

c = get_config()
stock.configure(c)
c.Exchange.root = "exchange"  # unused, unless you hand work out through nbgrader's exchange
"""


def is_ours(course: Path) -> bool:
    config = course / "nbgrader_config.py"
    return config.exists() and b"stock.configure" in config.read_bytes()


def set_up(course: Path, labs: Iterable[str]) -> None:
    """Bring these labs' sources and gradebook entries up to date, and keep all else."""
    keep_from_git(course)
    if not (course / "nbgrader_config.py").exists():
        write(course / "nbgrader_config.py", CONFIG.encode())
    secret_seed(course)
    for folder in ("submitted", "exchange"):
        (course / folder).mkdir(exist_ok=True)
    with gradebook.opened(course) as book:
        for lab in labs:
            _add_lab(course, book, lab)


def secret_seed(course: Path) -> str:
    """The seed of the hidden cases. It is made once, so that a regrade gives the same marks."""
    path = course / SEED_FILE
    if not path.exists() or not path.read_bytes().strip():
        write(path, f"{new_seed()}\n".encode())
    return text.decode(path.read_bytes(), name=str(path)).text.strip()


def new_seed() -> str:
    return secrets.token_hex(16)


def file_away(results: Results, record: Record, notebook: NotebookNode) -> None:
    """Leave a notebook where `nbgrader autograde` would have."""
    path = results.filed(record)
    # Formgrader counts the submissions by these folders. What was handed in is in the records.
    submitted = results.course / "submitted" / record.key / record.lab
    submitted.mkdir(parents=True, exist_ok=True)
    (submitted / path.name).unlink(missing_ok=True)  # version 1.1's copy, which may be out of date
    if record.origin.time.endswith("+00:00"):
        stamp = record.origin.time.replace("T", " ").replace("+00:00", " UTC")
        write(path.with_name("timestamp.txt"), stamp.encode())
    write(path, json.dumps(notebook).encode())


def restore(
    results: Results, book: Gradebook, labs: Collection[str], records: Iterable[Record]
) -> None:
    """Write again whatever is missing or cut short."""
    known = {assignment.name for assignment in book.assignments}
    for lab in labs:
        if lab not in known or not _is_whole(_source(results.course, lab)):
            _add_lab(results.course, book, lab)
    if not known >= set(labs):
        print("Restored: the gradebook, from the records and the history.", flush=True)
    for record in (record for record in records if record.graded_as and record.lab in labs):
        if not _is_whole(results.filed(record)):
            results.require_files()
            rebuilt = masters.rebuilt(results.notebook(record).read_bytes(), record.lab)
            file_away(results, record, autograded(rebuilt, results.beside(record), record, results))


def _add_lab(course: Path, book: Gradebook, lab: str) -> None:
    """To nbgrader, what is for practice is worth 0, so that it stays out of the totals."""
    solved, practice = copy.deepcopy(master(lab).solved), master(lab).lab.practice
    for cell in solved.cells:
        if grade_id(cell) in (*practice, *map(check_id, practice)) and cell.metadata.nbgrader.grade:
            cell.metadata.nbgrader.points = 0
    gradebook.add_lab(book, lab, solved)
    write(_source(course, lab), nbformat.writes(solved).encode())


def _source(course: Path, lab: str) -> Path:
    return course / "source" / lab / f"{lab}.ipynb"


def _is_whole(notebook: Path) -> bool:
    return notebook.exists() and notebook.read_bytes().rstrip().endswith(b"}")


def autograded(
    rebuilt: Rebuilt, files: Mapping[str, bytes], record: Record, results: Results
) -> NotebookNode:
    """What a marker reads in formgrader: the student's outputs, our verdicts and the files."""
    released = master(record.lab).released
    graded = {grade_id(cell): cell.metadata for cell in released.cells if grade_id(cell)}
    cells = []
    for number, slot in enumerate(rebuilt.slots):
        cell = {"id": slot.name or f"cell-{number}", "metadata": graded.get(slot.name, {})}
        if slot.cell.is_code:
            cell |= {"cell_type": "code", "source": slot.cell.source, "execution_count": None}
            shown = list(answers.outputs_of(slot.cell))
            if record.marks and (exercise := rebuilt.edition.checks.get(slot.name)):
                mark = record.marks[exercise]
                shown = [Output(f"{mark.points:g} of {mark.max_points:g} points. {mark.message}")]
            cells.append(cell | {"outputs": list(map(_output, shown))})
        else:
            ours = slot.ours.source if slot.ours and not slot.changed else ""
            text = ours or _inert(answers.markdown(slot, files))
            cells.append(cell | {"cell_type": "markdown", "source": text})
    pages = list(answers.pages_of(results, record))
    if names := ", ".join(card.plain(kept.name) for kept in record.files if kept.for_marker):
        folder = card.plain(f"records/{record.key}/files")
        pages.append(f"**Handed in with this notebook**, and kept in {folder}: {names}")
    for number, page in enumerate(pages):
        cell = {"id": f"file-{number}", "metadata": {}, "source": _inert(f"---\n\n{page}")}
        cells.append(cell | {"cell_type": "markdown"})
    return NotebookNode({**released, "cells": cells})


def _inert(markdown: str) -> str:
    """Markdown in which no HTML tag opens: formgrader trusts its pages."""
    # An invisible word joiner, unlike `&lt;`, also reads rightly in code and in mathematics.
    return re.sub(r"<(?=[A-Za-z/!?])", "<\u2060", markdown)


def _output(output: Output) -> dict[str, Any]:
    if not output.picture:
        return {"output_type": "stream", "name": "stdout", "text": output.text}
    kind, _, data = output.picture.removeprefix("data:").partition(";base64,")
    return {"output_type": "display_data", "data": {kind: data}, "metadata": {}}
