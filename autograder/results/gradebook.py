"""nbgrader's gradebook, which formgrader shows. It is a copy of the records and the history.

`write` makes the copy, and notes what it wrote. `collect` finds what formgrader has changed since.
"""

import contextlib
import copy
import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from alembic.script import ScriptDirectory
from nbgrader import api, dbutil, preprocessors, utils
from sqlalchemy import URL, text
from sqlalchemy.exc import DatabaseError

from autograder.course.labs import check_id
from autograder.course.masters import Master, grade_id
from autograder.results.history import FORMGRADER, MARK, UNKNOWN, Entry, History
from autograder.results.records import Findings, Record
from autograder.students import Student
from labkit.errors import InputError

FILE = "gradebook.db"
ADDITIONS = (
    "TABLE IF NOT EXISTS written (grade_id TEXT PRIMARY KEY, mark)",
    # Who gave a mark, as version 1.1 kept it. A row counts while its points are nbgrader's.
    "TABLE IF NOT EXISTS given_by (grade_id TEXT PRIMARY KEY, points, marker, criteria)",
    # Without these, each student takes longer than the last.
    "INDEX IF NOT EXISTS grade_by_notebook ON grade (notebook_id)",
    "INDEX IF NOT EXISTS comment_by_notebook ON comment (notebook_id)",
    "INDEX IF NOT EXISTS notebook_by_submission ON submitted_notebook (assignment_id)",
    "INDEX IF NOT EXISTS submission_by_student ON submitted_assignment (student_id)",
)
EMPTY_ROWS = (
    """INSERT OR IGNORE INTO grade (id, notebook_id, cell_id, needs_manual_grade)
    SELECT lower(hex(randomblob(16))), theirs.id, cell.id, 1
    FROM submitted_notebook theirs JOIN base_cell cell USING (notebook_id) JOIN grade_cells
    WHERE grade_cells.id = cell.id""",
    """INSERT OR IGNORE INTO comment (id, notebook_id, cell_id)
    SELECT lower(hex(randomblob(16))), theirs.id, cell.id
    FROM submitted_notebook theirs JOIN base_cell cell USING (notebook_id) JOIN solution_cells
    WHERE solution_cells.id = cell.id""",
)
ITEMS = text("""
    WITH marked AS (
        SELECT base_cell.*, max_score,
            CASE cell_type WHEN 'code' THEN substr(name, length(:check) + 1) ELSE name END AS item
        FROM base_cell JOIN grade_cells USING (id)
    )
    SELECT handed_in.student_id AS key, assignment.name AS lab, item, max_score,
        grade.id, auto_score, manual_score, extra_credit, needs_manual_grade,
        comment.id AS comment_id, manual_comment, written.mark AS written, marker, criteria
    FROM grade JOIN marked ON marked.id = grade.cell_id
        JOIN submitted_notebook theirs ON theirs.id = grade.notebook_id
        JOIN submitted_assignment handed_in ON handed_in.id = theirs.assignment_id
        JOIN assignment ON assignment.id = handed_in.assignment_id
        LEFT JOIN base_cell answer ON (answer.notebook_id, answer.name, answer.type)
            = (marked.notebook_id, item, 'SolutionCell')
        LEFT JOIN comment ON (comment.notebook_id, comment.cell_id) = (theirs.id, answer.id)
        LEFT JOIN written ON written.grade_id = grade.id
        LEFT JOIN given_by ON given_by.grade_id = grade.id AND given_by.points = manual_score
""")
WRITTEN = "INSERT OR REPLACE INTO written VALUES (:id, :mark)"
UPDATES = (
    """UPDATE grade SET auto_score = :automatic, manual_score = :points,
    extra_credit = nullif(:extra_credit, 0), needs_manual_grade = :waits WHERE id = :id""",
    """UPDATE comment SET manual_comment = nullif(:comment, ''), auto_comment = :remark
    WHERE id = :comment_id""",
    WRITTEN,
)
# nbgrader's one place for an adjustment is a penalty, which `nbgrader export` subtracts.
PENALTY = """
    UPDATE submitted_notebook SET late_submission_penalty = round((
        SELECT total(coalesce(manual_score, auto_score) + coalesce(extra_credit, 0))
        FROM grade WHERE grade.notebook_id = submitted_notebook.id
    ) - :total, 2)
    WHERE id = :id
"""


class Shown(NamedTuple):
    """The part of a mark that formgrader can change."""

    points: float | None
    extra_credit: float
    comment: str
    waits: bool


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


def is_damaged(course: Path) -> bool:
    with contextlib.closing(sqlite3.connect(course / FILE)) as database:
        try:
            return database.execute("PRAGMA quick_check").fetchall() != [("ok",)]
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            return getattr(error, "sqlite_errorname", "") not in ("SQLITE_BUSY", "SQLITE_LOCKED")


def items(book: api.Gradebook) -> list[Any]:
    """A row for each exercise and question of each submission."""
    return list(book.db.execute(ITEMS, {"check": check_id("")}))


def collect(book: api.Gradebook, history: History, records: Iterable[Record]) -> int:
    """Add to the history what was changed in formgrader, and return how many marks that is.

    A history that is only beginning takes every mark that the gradebook has.
    """
    is_first, count = history.is_new, len(history.changes)
    found = [row for row in items(book) if is_first or _shown(row) != _written(row)]
    work = {(record.key, record.lab): record for record in records} if found else {}
    for row in found:
        now, then = _shown(row), None if is_first else _written(row)
        if then is None and history.last(MARK, row.key, row.lab, row.item):
            continue  # an earlier copy of the gradebook was put back
        lost = Record(Student(row.key), row.key, row.lab, False, Findings())
        record = work.get((row.key, row.lab), lost)
        fields: dict[str, Any] = {}
        then = then or Shown(None, 0, "", waits=False)
        if now[:2] != then[:2] or now.points is not None and then.waits > now.waits:
            is_outdated = is_first and now.waits and now.points is not None
            fields = {
                "points": now.points,
                "extra_credit": now.extra_credit,
                "marker": is_first and row.marker or FORMGRADER,
                "criteria": tuple(json.loads(is_first and row.criteria or "[]")),
                "version": UNKNOWN if is_outdated else record.answers.get(row.item, ""),
            }
        fields |= {"comment": now.comment} if now.comment != then.comment else {}
        if fields:
            history.give(record, row.item, **fields, source=FILE if is_first else FORMGRADER)
    history.save()
    _run(book, WRITTEN, [{"id": row.id, "mark": json.dumps(_shown(row))} for row in found])
    book.db.commit()
    return len(history.changes) - count


def write(
    book: api.Gradebook, history: History, totals: Iterable[tuple[Record, float | None]]
) -> None:
    """Copy every mark and total into the gradebook."""
    work, penalties = {}, []
    for record, total, submitted in _submissions(book, totals):
        work[record.key, record.lab] = record
        penalties.append({"id": submitted.id, "total": total})
    for statement in EMPTY_ROWS:
        book.db.execute(text(statement))
    changed = []
    for row in items(book):
        # What formgrader has saved during this command is left for the next `collect`.
        if (row.key, row.lab) in work and _written(row) in (None, _shown(row)):
            entry = history.entry(record := work[row.key, row.lab], row.item)
            mark = _to_show(entry)
            if (mark, entry.automatic) != (_written(row), row.auto_score):
                remark = None if row.item in record.answers else "No response."
                new = {"automatic": entry.automatic, "remark": remark, "mark": json.dumps(mark)}
                changed.append(row._asdict() | mark._asdict() | new)
    for statement in UPDATES:
        _run(book, statement, changed)
    _run(book, PENALTY, penalties)
    book.db.commit()


def _submissions(
    book: api.Gradebook, totals: Iterable[tuple[Record, float | None]]
) -> list[tuple[Record, float | None, api.SubmittedNotebook]]:
    """With each record's submission in the gradebook, which is added if need be."""
    notebooks = {notebook.name: notebook for notebook in book.db.query(api.Notebook)}
    students = {student.id: student for student in book.students}
    handed_in = {each.id: each for each in book.db.query(api.SubmittedAssignment)}
    known = {
        (handed_in[each.assignment_id].student_id, each.notebook_id): each
        for each in book.db.query(api.SubmittedNotebook)
    }
    found = []
    for record, total in totals:
        if not (notebook := notebooks.get(record.lab)):
            continue
        submitted = known.get((record.key, notebook.id))
        if not (submitted or record.graded_as):
            continue
        student = students.setdefault(record.key, api.Student(id=record.key))
        # Formgrader shows `last, first`, and `None` for a name that is missing.
        student.last_name = student.last_name or _inert(record.student.name)
        student.first_name = student.first_name or _inert(record.student.platform_id)
        student.lms_user_id = student.lms_user_id or _inert(record.student.platform_id) or None
        if not submitted:
            theirs = api.SubmittedAssignment(assignment_id=notebook.assignment_id, student=student)
            book.db.add(submitted := api.SubmittedNotebook(notebook=notebook, assignment=theirs))
        collected = datetime.fromisoformat(record.timestamp) if record.timestamp else None
        submitted.assignment.timestamp = collected
        submitted.flagged = submitted.flagged or record.marks is None and bool(record.concerns)
        found.append((record, total, submitted))
    book.db.flush()
    return found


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
            "back. To leave it out of the totals, use `autograder drop`."
        )
    for row in [*grades, *book.db.query(api.Comment).filter_by(cell_id=cell.id), cell]:
        book.db.delete(row)


def overdue(book: api.Gradebook) -> set[tuple[str, str]]:
    """The key and lab of work collected after the due date that was set in formgrader."""
    return {
        (handed_in.student_id, lab.name)
        for lab in book.db.query(api.Assignment).filter(api.Assignment.duedate.is_not(None))
        for handed_in in lab.submissions
        if handed_in.total_seconds_late
    }


def _to_show(entry: Entry) -> Shown:
    return Shown(entry.given.points, entry.given.extra_credit, entry.comment, entry.waiting)


def _shown(row: Any) -> Shown:
    waits = bool(row.needs_manual_grade)
    return Shown(row.manual_score, row.extra_credit or 0, row.manual_comment or "", waits)


def _written(row: Any) -> Shown | None:
    return Shown(*json.loads(row.written)) if row.written else None


def _run(book: api.Gradebook, statement: str, rows: list[dict[str, Any]]) -> None:
    if rows:
        book.db.execute(text(statement), rows)


def _inert(name: str) -> str:
    """Formgrader's pages and `nbgrader export` write a name without escaping it."""
    return re.sub(r"[^\w .-]", "", name).lstrip("- ")
