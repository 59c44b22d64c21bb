"""Generate everything that follows from the lab sources, and see that the labs still run."""

import json
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import nbformat
from nbformat import v4

from autograder.checks.compiling import visible_checks
from autograder.course.labs import Lab, labs
from autograder.course.masters import TEXTS, Master, for_students, master
from labkit.checks.exercises import VISIBLE
from labkit.errors import InputError
from labkit.work import cells, notebook
from labkit.work.editions import EARLIER, CourseCell, Edition, rows_in

SECONDS_PER_CELL = 600


def generated() -> dict[Path, str]:
    """The text that each generated file should have."""
    files = {}
    for lab in labs().values():
        solved = lab.solved()
        built = Master(lab, solved, for_students(solved))
        files[lab.solved_path] = nbformat.writes(solved) + "\n"
        files[lab.student_path] = nbformat.writes(built.released) + "\n"
        if lab.functions:
            files[VISIBLE / f"{lab.name}.jsonl"] = visible_checks(lab.name)
        files |= recorded(built.edition())
    return files


def stale() -> dict[Path, str]:
    """The generated files that are missing or out of date, with the text they should have."""
    return {
        path: text
        for path, text in generated().items()
        if not path.exists() or path.read_text(encoding="utf-8") != text
    }


def needs_a_run(lab: Lab) -> bool:
    """Whether no recorded edition has run this code, or it reads data that may have changed."""
    rows = rows_in(EARLIER / f"{lab.name}.jsonl")
    is_code = {row["cell"] for row in rows if row.get("is_code")}
    built = [[k for k in row["cells"].split() if k in is_code] for row in rows if "edition" in row]
    code = [_key(cell) for cell in master(lab.name).edition().cells if cell.is_code]
    return code not in built or bool(lab.data)


def refuse_if_broken(lab: Lab, files: Mapping[Path, str]) -> None:
    """Run the students' notebook with the model answers in it. `files` are not yet written."""
    edition = master(lab.name).edition()
    code = [c.solved if c.name in lab.exercises else c.source for c in edition.cells if c.is_code]
    answered = v4.new_notebook(cells=list(map(v4.new_code_cell, code)))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if lab.functions:
            checks = VISIBLE / f"{lab.name}.jsonl"
            text = files.get(checks) or checks.read_text(encoding="utf-8")
            Path(folder, checks.name).write_text(text, encoding="utf-8")
        path = Path(folder, lab.student_path.name)
        notebook.execute(answered, path, SECONDS_PER_CELL, LABKIT_LABS=folder)
    if errors := notebook.errors(answered, SECONDS_PER_CELL):
        listed = "".join(f"\n- {error}" for error in errors)
        raise InputError(f"{lab.path.name} does not run, so nothing was written.{listed}")


def recorded(edition: Edition) -> dict[Path, str]:
    """The two files that hold a lab's editions, with this one as the newest.

    A cell is stored once, however many editions have it.
    """
    index, texts = EARLIER / f"{edition.lab}.jsonl", TEXTS / f"{edition.lab}.jsonl"
    rows, keys = rows_in(index), " ".join(map(_key, edition.cells))
    builds = [row for row in rows if "edition" in row]
    if not builds or builds[-1]["cells"] != keys:
        builds.append({"edition": edition.name or cells.id_from(keys), "cells": keys})
    shapes = {row["cell"]: row for row in [*rows, *map(_shape, edition.cells)] if "cell" in row}
    words = {row[0]: row for row in rows_in(texts)}
    words |= {_key(cell): [_key(cell), cell.source, cell.solved] for cell in edition.cells}
    return {index: _lines([*shapes.values(), *builds]), texts: _lines(words.values())}


def _key(cell: CourseCell) -> str:
    return cells.id_from(json.dumps([cell.is_code, cell.id, cell.name, cell.source, cell.solved]))


def _shape(cell: CourseCell) -> dict[str, Any]:
    """All that students may have of a cell."""
    known = {
        field: getattr(cell, field) for field in ("is_code", "id", "name", "digest", "headers")
    }
    return {"cell": _key(cell), **known, "lines": " ".join(cell.lines)}


def _lines(rows: Iterable[Any]) -> str:
    return "".join(f"{json.dumps(row, separators=(',', ':'))}\n" for row in rows)
