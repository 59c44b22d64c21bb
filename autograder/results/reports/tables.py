"""The grade files. `marks.csv` and `totals.csv` are final; the others have automatic marks."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from autograder.course.labs import labs
from autograder.results.account import Statement
from autograder.results.records import Record
from autograder.results.similar import Likeness
from autograder.spreadsheets import as_text, number
from labkit.files import replacing

HEADERS = {
    "grades.csv": ("score", "max_score", "status", "note"),
    "scores.csv": ("exercise", "points", "max_points", "outcome", "message"),
    "marks.csv": ("item", "points", "max_points", "automatic", "marker", "comment"),
    "totals.csv": ("total", "max_total", "unmarked", "late", "status"),
}
"""Each begins with `student` and `lab`."""


def max_score(record: Record) -> float | None:
    if record.marks is not None:
        return sum(mark.max_points for mark in record.marks.values())
    return sum(labs()[record.lab].exercises.values()) if record.lab in labs() else None


def write_grades(folder: Path, statements: list[Statement]) -> None:
    rows = defaultdict(list)
    for statement in statements:
        for name, row in _rows(statement):
            rows[name].append((statement.student.label, statement.lab, *row))
    for name, columns in HEADERS.items():
        _write(folder / name, columns, rows[name])


def write_similar(folder: Path, alike: list[Likeness]) -> None:
    rows = ((each.student, each.lab, each.like, each.evidence) for each in alike)
    _write(folder / "similar.csv", ("like", "evidence"), rows)


def _write(path: Path, columns: Sequence[str], rows: Iterable[Iterable[str]]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("student", "lab", *columns))
        writer.writerows(map(as_text, row) for row in rows)


def _rows(statement: Statement) -> Iterator[tuple[str, tuple[str, ...]]]:
    if statement.is_own:
        yield "grades.csv", _grade(statement)
        yield from (("scores.csv", row) for row in _scores(statement))
    for entry in statement.entries:
        points = map(number, (entry.points, entry.max_points, entry.automatic))
        yield "marks.csv", (entry.name, *points, entry.marker, entry.comment)
    total = number(statement.total), number(statement.max_total)
    late = "late" * statement.late
    yield "totals.csv", (*total, str(statement.unmarked), late, statement.status)


def _grade(statement: Statement) -> tuple[str, ...]:
    score, most, notes = statement.record.score, max_score(statement.record), [statement.note]
    is_changed = (
        any(entry.by_hand for entry in statement.entries)
        or statement.dropped_items
        or statement.adjustments
        or statement.settled
    )
    if statement.record.marks == {}:  # with nothing to autograde, 0 of 0 would look earned
        score, most = statement.total, statement.max_total
        notes.append("" if score is None else "this score is the total, from totals.csv")
    elif is_changed and statement.total is not None:
        final = f"{statement.total:g} of {number(statement.max_total)}"
        notes.append(f"the score here is automatic, and the total in totals.csv is {final}")
    return number(score), number(most), statement.status, "; ".join(filter(None, notes))


def _scores(statement: Statement) -> Iterator[tuple[str, ...]]:
    final = {entry.name: entry for entry in statement.entries if entry.by_hand}
    for name, mark in (statement.record.marks or {}).items():
        remark = ""
        if name in statement.dropped_items:
            remark = "This automatic mark does not count: the exercise was dropped. "
        elif name in final:
            points = number(final[name].points) or "still to be given"
            remark = f"This mark is automatic. The final one, in marks.csv, is {points}. "
        message = (remark + mark.message).strip()
        yield name, number(mark.points), number(mark.max_points), mark.outcome, message
