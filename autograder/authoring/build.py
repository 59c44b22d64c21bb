"""Generate everything that follows from the lab sources."""

import datetime
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import nbformat

from autograder.checks.compiling import visible_checks
from autograder.course.labs import labs
from autograder.course.masters import TEXTS, Master, for_students
from labkit.checks.exercises import VISIBLE
from labkit.work import cells
from labkit.work.editions import EARLIER, CourseCell, Edition, rows_in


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


def recorded(edition: Edition) -> dict[Path, str]:
    """The two files that hold a lab's editions, with this one as the newest.

    A cell is stored once, however many editions have it.
    """
    index, texts = EARLIER / f"{edition.lab}.jsonl", TEXTS / f"{edition.lab}.jsonl"
    rows, keys = rows_in(index), " ".join(map(_key, edition.cells))
    builds = [row for row in rows if "edition" in row]
    if not builds or builds[-1]["cells"] != keys:
        day = datetime.date.today().isoformat()
        builds.append({"edition": edition.name or cells.id_from(keys), "day": day, "cells": keys})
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
