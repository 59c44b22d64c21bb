"""`grades.csv`, `scores.csv` and `totals.csv`."""

import contextlib
import csv
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from autograder.course.labs import labs
from autograder.results.gradebook import Entry, total
from autograder.results.records import Record

HEADERS = {
    "grades.csv": ("student", "lab", "score", "max_score", "status", "note"),
    "scores.csv": ("student", "lab", "exercise", "points", "max_points", "outcome", "message"),
    "totals.csv": ("student", "lab", "total", "max_total", "unmarked", "late", "status"),
}


def as_text(value: str) -> str:
    """With an apostrophe before whatever a spreadsheet would run as a formula."""
    is_formula = re.match(r"\s*[=+@-]|[\t\r]", value) and not re.fullmatch(r"[+-][\d.,]*", value)
    return f"'{value}" if is_formula else value


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2):g}"


def max_score(record: Record) -> float | None:
    if record.marks is not None:
        return sum(mark.max_points for mark in record.marks.values())
    return sum(labs()[record.lab].exercises.values()) if record.lab in labs() else None


@contextlib.contextmanager
def grade_files(folder: Path) -> Iterator[Callable[[Record, list[Entry]], None]]:
    """A function that adds one record's rows. The old files stay until the new ones are whole."""
    drafts = {name: folder / f".{name}.part" for name in HEADERS}
    with contextlib.ExitStack() as stack:
        writers = {
            name: csv.writer(stack.enter_context(path.open("w", encoding="utf-8", newline="")))
            for name, path in drafts.items()
        }
        for name, header in HEADERS.items():
            writers[name].writerow(header)

        def add(record: Record, entries: list[Entry]) -> None:
            for name, row in _rows(record, entries):
                writers[name].writerow(map(as_text, (record.student.label, record.lab, *row)))

        yield add
    for name, path in drafts.items():
        path.replace(folder / name)


def _rows(record: Record, entries: list[Entry]) -> Iterator[tuple[str, tuple[str, ...]]]:
    scores = number(record.score), number(max_score(record))
    yield "grades.csv", (*scores, record.status, record.note)
    for name, mark in (record.marks or {}).items():
        points = number(mark.points), number(mark.max_points)
        yield "scores.csv", (name, *points, mark.outcome, mark.message)
    totals = map(number, total(entries)) if entries else ("", "")
    unmarked = str(sum(entry.waiting for entry in entries))
    yield "totals.csv", (*totals, unmarked, "late" if record.late else "", record.status)
