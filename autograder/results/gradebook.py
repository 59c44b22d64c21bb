"""nbgrader's gradebook: keep it in step with the labs, enter our marks, read everyone's back."""

import contextlib
import copy
import json
import re
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from alembic.script import ScriptDirectory
from nbgrader import api, dbutil, preprocessors, utils
from sqlalchemy import URL, text
from sqlalchemy.exc import DatabaseError

from autograder.course.labs import check_id, labs
from autograder.course.masters import Master, grade_id
from autograder.results.records import Record
from labkit.errors import InputError

FILE = "gradebook.db"
FORMGRADER = "formgrader"
ADDITIONS = (
    # Who gave a mark. A row counts while its points are nbgrader's, which formgrader can change.
    "TABLE IF NOT EXISTS given_by (grade_id TEXT PRIMARY KEY, points, marker, criteria)",
    # Without these, each student takes longer than the last.
    "INDEX IF NOT EXISTS grade_by_notebook ON grade (notebook_id)",
    "INDEX IF NOT EXISTS comment_by_notebook ON comment (notebook_id)",
    "INDEX IF NOT EXISTS notebook_by_submission ON submitted_notebook (assignment_id)",
    "INDEX IF NOT EXISTS submission_by_student ON submitted_assignment (student_id)",
)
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


@contextlib.contextmanager
def opened(course: Path) -> Iterator[api.Gradebook]:
    path = course / FILE
    try:
        # nbgrader would ask the `alembic` command for this, which need not be on the PATH.
        with contextlib.closing(sqlite3.connect(path)) as database, database:
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                head = ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()
                database.execute("BEGIN")
                database.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
                database.execute("INSERT INTO alembic_version VALUES (?)", [head])
        with api.Gradebook(URL.create("sqlite", database=str(path))) as book:
            for addition in ADDITIONS:
                book.db.execute(text(f"CREATE {addition}"))
            book.db.commit()
            yield book
    except (sqlite3.DatabaseError, DatabaseError) as error:
        raise InputError(f"Cannot use {path}: {getattr(error, 'orig', error)}.") from error


def add_lab(book: api.Gradebook, master: Master) -> None:
    """Do as `nbgrader generate_assignment` does, also where there are submissions already."""
    name = master.lab.name
    book.update_or_create_assignment(name)
    kernel = json.dumps(master.solved.metadata.kernelspec)
    notebook = book.update_or_create_notebook(name, name, kernelspec=kernel)
    source = copy.deepcopy(master.solved)
    for step in (preprocessors.LockCells, preprocessors.ClearSolutions):
        source, _ = step().preprocess(source, {})

    old = [*notebook.grade_cells, *notebook.solution_cells, *notebook.source_cells]
    unused = {(type(row), row.name): row for row in old}

    def put(table: type, cell_name: str, **fields: object) -> None:
        row = unused.pop((table, cell_name), None) or table(name=cell_name)
        for key, value in fields.items():
            setattr(row, key, value)
        book.db.add(row)
        row.notebook = notebook

    for cell in filter(grade_id, source.cells):
        cell_name, kind = grade_id(cell), cell.cell_type
        checksum, locked = utils.compute_checksum(cell), utils.is_locked(cell)
        put(
            api.SourceCell,
            cell_name,
            cell_type=kind,
            source=cell.source,
            checksum=checksum,
            locked=locked,
        )
        if utils.is_grade(cell):
            put(api.GradeCell, cell_name, cell_type=kind, max_score=cell.metadata.nbgrader.points)
        if utils.is_solution(cell):
            put(api.SolutionCell, cell_name)
    for row in unused.values():
        _remove(book, row, name)
    book.db.commit()


def _remove(book: api.Gradebook, cell: api.BaseCell, lab: str) -> None:
    grades = book.db.query(api.Grade).filter_by(cell_id=cell.id).all()
    if marked := sum(grade.manual_score is not None for grade in grades):
        raise InputError(
            f"{lab} no longer has {cell.name}, which holds {marked} marks given by hand. Put it "
            "back, clear those marks in formgrader, or grade into a new folder."
        )
    for row in [*grades, *book.db.query(api.Comment).filter_by(cell_id=cell.id), cell]:
        book.db.delete(row)


def enter(
    book: api.Gradebook, record: Record, answered: Collection[str], changed: Collection[str]
) -> None:
    """Enter the automatic marks. One given by hand stays, and is flagged if its answer changed."""
    submitted = _submitted(book, record) or _add(book, record)
    submitted.assignment.timestamp = timestamp(record)
    submitted.flagged = submitted.flagged or record.marks is None
    cells = submitted.notebook
    grades = {grade.cell_id: grade for grade in submitted.grades}
    comments = {comment.cell_id: comment for comment in submitted.comments}
    exercises = {check_id(name): name for name in record.marks or {}}
    for cell in cells.grade_cells:
        grade = grades.get(cell.id) or api.Grade(cell_id=cell.id)
        name = exercises.get(cell.name, cell.name)
        if record.marks is None:
            grade.auto_score = None
        elif cell.name in exercises:
            grade.auto_score = record.marks[name].points
        else:
            grade.auto_score = None if name in answered else 0
        if grade.manual_score is None:
            grade.needs_manual_grade = grade.auto_score is None
        elif name in changed:
            grade.needs_manual_grade = True
        if cell.id not in grades:
            submitted.grades.append(grade)
    for cell in cells.solution_cells:
        comment = comments.get(cell.id) or api.Comment(cell_id=cell.id)
        comment.auto_comment = None if cell.name in answered else "No response."
        if cell.id not in comments:
            submitted.comments.append(comment)
    book.db.commit()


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
    submitted = _submitted(book, record)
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


def total(marks: list[Entry]) -> tuple[float, float]:
    """The points, and the most that there were to get."""
    return round(sum(m.points or 0 for m in marks), 2), round(sum(m.max_points for m in marks), 2)


def worth(book: api.Gradebook, names: Collection[str]) -> float:
    """All the points of these labs, written answers included."""
    return round(sum(each.max_score for each in book.assignments if each.name in names), 2)


def has(book: api.Gradebook, record: Record) -> bool:
    return _submitted(book, record) is not None


def timestamp(record: Record) -> datetime | None:
    """The time that `nbgrader collect` noted, if it did."""
    return datetime.fromisoformat(record.timestamp) if record.timestamp else None


def _submitted(book: api.Gradebook, record: Record) -> api.SubmittedNotebook | None:
    try:
        return book.find_submission_notebook(record.lab, record.lab, record.key)
    except api.MissingEntry:
        return None


def _add(book: api.Gradebook, record: Record) -> api.SubmittedNotebook:
    student = book.db.get(api.Student, record.key) or api.Student(
        id=record.key,
        # Formgrader's pages and `nbgrader export` write a name without escaping it.
        last_name=re.sub(r"[^\w .-]", "", record.student.name).lstrip("- "),
        lms_user_id=record.student.platform_id or None,
    )
    notebook = book.find_notebook(record.lab, record.lab)
    assignment = api.SubmittedAssignment(assignment_id=notebook.assignment_id, student=student)
    submitted = api.SubmittedNotebook(notebook_id=notebook.id, assignment=assignment)
    book.db.add(submitted)
    book.db.flush()
    return submitted
