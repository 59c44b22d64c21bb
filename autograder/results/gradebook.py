"""nbgrader's gradebook: keep it in step with the labs, enter our marks, read everyone's back."""

import contextlib
import copy
import json
import re
import sqlite3
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from alembic.script import ScriptDirectory
from nbgrader import api, dbutil, preprocessors, utils
from sqlalchemy import text
from sqlalchemy.exc import DatabaseError

from autograder.course.labs import check_id, labs
from autograder.course.masters import Master, grade_id
from autograder.results.records import Record
from labkit.errors import InputError

FILE = "gradebook.db"


@dataclass(frozen=True)
class Entry:
    """What one exercise or written answer counts for, once people have had their say."""

    name: str
    points: float
    max_points: float
    by_hand: bool
    waiting: bool
    """Whether a person has yet to mark it, or to mark it again."""
    comment: str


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
        with api.Gradebook(f"sqlite:///{path}") as book:
            for table in ("grade", "comment"):  # or each student takes longer than the last
                index = f"CREATE INDEX IF NOT EXISTS {table}_by_notebook ON {table} (notebook_id)"
                book.db.execute(text(index))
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


def entries(book: api.Gradebook, record: Record) -> list[Entry]:
    """The marks that count, in the lab's order."""
    if record.marks is None or (submitted := _submitted(book, record)) is None:
        return []
    query = book.db.query
    comments = dict(
        query(api.BaseCell.name, api.Comment.manual_comment)
        .join(api.Comment, api.Comment.cell_id == api.BaseCell.id)
        .filter(api.Comment.notebook_id == submitted.id)
        .all()
    )
    grades = {
        row.name: row
        for row in query(
            api.GradeCell.name,
            api.GradeCell.max_score,
            api.Grade.score,
            api.Grade.manual_score,
            api.Grade.extra_credit,
            api.Grade.needs_manual_grade,
        )
        .join(api.Grade, api.Grade.cell_id == api.GradeCell.id)
        .filter(api.Grade.notebook_id == submitted.id)
    }
    questions = labs()[record.lab].questions if record.lab in labs() else {}
    names = {check_id(name): name for name in record.marks} | {name: name for name in questions}
    return [
        Entry(
            names.get(cell, cell),
            row.score,
            row.max_score,
            by_hand=row.manual_score is not None or bool(row.extra_credit),
            waiting=row.needs_manual_grade,
            comment=comments.get(names.get(cell, cell)) or "",
        )
        for cell in dict.fromkeys([*names, *grades])
        if (row := grades.get(cell))
    ]


def total(marks: list[Entry]) -> tuple[float, float]:
    """The points, and the most that there were to get."""
    return round(sum(m.points for m in marks), 2), round(sum(m.max_points for m in marks), 2)


def worth(book: api.Gradebook, names: Collection[str]) -> float:
    """All the points of these labs, written answers included."""
    return round(sum(each.max_score for each in book.assignments if each.name in names), 2)


def has(book: api.Gradebook, record: Record) -> bool:
    return _submitted(book, record) is not None


def timestamp(record: Record) -> datetime | None:
    """The time that `nbgrader collect` noted, if it did."""
    try:
        return utils.parse_utc(record.companions["timestamp.txt"].strip())
    except (KeyError, ValueError, OverflowError):
        return None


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
