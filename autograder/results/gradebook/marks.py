"""Read everyone's marks from the gradebook, and give one by hand."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nbgrader import api
from sqlalchemy import text

from autograder.course.labs import check_id, labs
from autograder.results.gradebook.filing import submission
from autograder.results.records import Record
from labkit.errors import InputError

FORMGRADER = "formgrader"
GIVEN = text("INSERT OR REPLACE INTO given_by VALUES (:grade, :points, :marker, :criteria)")
GRADES = text("""
    SELECT cell.name, worth.max_score, grade.auto_score, grade.manual_score, grade.extra_credit,
        grade.needs_manual_grade, given.marker, given.criteria
    FROM grade JOIN base_cell cell ON cell.id = grade.cell_id
        JOIN grade_cells worth ON worth.id = cell.id
        LEFT JOIN given_by given ON given.grade_id = grade.id AND given.points = grade.manual_score
    WHERE grade.notebook_id = :id
""")
COMMENTS = text("""
    SELECT cell.name, manual_comment FROM comment JOIN base_cell cell ON cell.id = comment.cell_id
    WHERE comment.notebook_id = :id
""")
SUBMITTED = text("""
    SELECT notebook.id FROM assignment
        JOIN submitted_assignment handed_in ON handed_in.assignment_id = assignment.id
        JOIN submitted_notebook notebook ON notebook.assignment_id = handed_in.id
    WHERE assignment.name = :lab AND handed_in.student_id = :key
""")


@dataclass(frozen=True)
class Entry:
    """What one exercise or written answer counts for, once people have had their say."""

    name: str
    points: float | None
    """None until it has a mark that can count."""
    max_points: float
    automatic: float | None
    by_hand: bool
    waiting: bool
    """Whether a person has yet to mark it, or to mark it again."""
    comment: str
    marker: str = ""
    criteria: tuple[str, ...] = ()
    """The text of each criterion that the marker ticked."""
    impossible: float | None = None
    """A mark given by hand that is below 0 or above the maximum. It does not count."""


def give(
    book: api.Gradebook,
    record: Record,
    item: str,
    points: float | None,
    comment: str | None = None,
    marker: str = "",
    criteria: Sequence[str] = (),
) -> None:
    """Mark a question or override an exercise, as formgrader does. The caller commits.

    No points takes a mark back, and no comment keeps the one that is there.
    """
    submitted = submission(book, record)
    cell = check_id(item) if item in (record.marks or {}) else item
    grade = submitted and _of_cell(book, api.Grade, submitted, cell)
    if record.marks is None or not grade:
        raise InputError(f"{record.student.label} has no {item} to mark in {record.lab}.")
    if points is not None and not 0 <= points <= grade.max_score:
        raise InputError(f"A mark for {item} is from 0 to {grade.max_score:g}, not {points:g}.")
    grade.manual_score, grade.extra_credit = points, None
    grade.needs_manual_grade = points is None and grade.auto_score is None
    ticked = json.dumps(list(criteria))
    book.db.execute(
        GIVEN, {"grade": grade.id, "points": points, "marker": marker, "criteria": ticked}
    )
    if comment is not None:
        _of_cell(book, api.Comment, submitted, item).manual_comment = comment or None


def _of_cell(book: api.Gradebook, table: Any, submitted: api.SubmittedNotebook, cell: str) -> Any:
    theirs = book.db.query(table).join(api.BaseCell, api.BaseCell.id == table.cell_id)
    return theirs.filter(table.notebook_id == submitted.id, api.BaseCell.name == cell).first()


def entries(book: api.Gradebook, record: Record) -> list[Entry]:
    """The record's marks, in the lab's order. Plain SQL is quick enough for a large class."""
    submitted = book.db.scalar(SUBMITTED, {"lab": record.lab, "key": record.key})
    if record.marks is None or submitted is None:
        return []
    comments = dict(book.db.execute(COMMENTS, {"id": submitted}).all())
    grades = {row.name: row for row in book.db.execute(GRADES, {"id": submitted})}
    questions = labs()[record.lab].questions if record.lab in labs() else {}
    names = {check_id(name): name for name in record.marks} | {name: name for name in questions}
    found = []
    for cell in dict.fromkeys([*names, *grades]):
        if (row := grades.get(cell)) is None:
            continue
        name = names.get(cell, cell)
        automatic = record.marks[name].points if name in record.marks else row.auto_score
        given, extra = row.manual_score, row.extra_credit or 0
        possible = given is None or 0 <= given <= row.max_score
        by_hand = given is not None or bool(extra)
        base = automatic if given is None else given
        points = base + extra if possible and base is not None else None
        found.append(
            Entry(
                name,
                points,
                row.max_score,
                automatic,
                by_hand=by_hand,
                waiting=points is None or given is not None and bool(row.needs_manual_grade),
                comment=comments.get(name) or "",
                marker=(FORMGRADER if row.marker is None else row.marker or "by hand")
                if by_hand
                else "",
                criteria=tuple(json.loads(row.criteria or "[]")),
                impossible=None if possible else given,
            )
        )
    return found


def points(book: api.Gradebook) -> dict[str, dict[str, float]]:
    """What each item of each lab was worth when the lab was last graded."""
    return {
        notebook.name: {item_of(cell): cell.max_score for cell in notebook.grade_cells}
        for notebook in book.db.query(api.Notebook)
    }


def item_of(cell: api.GradeCell) -> str:
    """The name of the exercise or question that a cell marks."""
    return cell.name.removeprefix(check_id("")) if cell.cell_type == "code" else cell.name


def overdue(book: api.Gradebook) -> set[tuple[str, str]]:
    """The key and lab of work collected after the due date that was set in formgrader."""
    return {
        (handed_in.student_id, lab.name)
        for lab in book.db.query(api.Assignment).filter(api.Assignment.duedate.is_not(None))
        for handed_in in lab.submissions
        if handed_in.total_seconds_late
    }
