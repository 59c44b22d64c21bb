"""nbgrader's gradebook, which formgrader shows. It is a copy of the records and the history.

`write` makes the copy. Triggers note what formgrader changes, and `collect` takes that in.
"""

import contextlib
import copy
import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from alembic.script import ScriptDirectory
from nbformat import NotebookNode
from nbgrader import api, dbutil, preprocessors, utils
from sqlalchemy import URL, text
from sqlalchemy.exc import DatabaseError

from autograder.course.labs import check_id
from autograder.course.masters import grade_id
from autograder.results.history import FORMGRADER, GRADEBOOK, MARK, UNKNOWN, History
from autograder.results.records import Findings, Record
from autograder.students import Student
from labkit.errors import InputError

FILE = "gradebook.db"
ADDITIONS = (
    "TABLE IF NOT EXISTS edited (id)",
    """TRIGGER IF NOT EXISTS marking AFTER UPDATE ON grade
    WHEN (old.manual_score, old.extra_credit) IS NOT (new.manual_score, new.extra_credit)
        OR new.manual_score IS NOT NULL AND old.needs_manual_grade > new.needs_manual_grade
    BEGIN INSERT INTO edited VALUES (new.id); END""",
    """TRIGGER IF NOT EXISTS commenting AFTER UPDATE OF manual_comment ON comment
    BEGIN INSERT INTO edited VALUES (new.id); END""",
    # Who gave a mark, as version 1.1 kept it. A row counts while its points are nbgrader's.
    "TABLE IF NOT EXISTS given_by (grade_id TEXT PRIMARY KEY, points, marker, criteria)",
    # Without these, each student takes longer than the last.
    "INDEX IF NOT EXISTS grade_by_notebook ON grade (notebook_id)",
    "INDEX IF NOT EXISTS comment_by_notebook ON comment (notebook_id)",
    "INDEX IF NOT EXISTS notebook_by_submission ON submitted_notebook (assignment_id)",
    "INDEX IF NOT EXISTS submission_by_student ON submitted_assignment (student_id)",
)
SUBMISSION = (
    # Formgrader shows `last, first`, and `None` for a name that is missing.
    """INSERT INTO student (id, last_name, first_name, lms_user_id)
    VALUES (:key, :name, :id, nullif(:id, ''))
    ON CONFLICT (id) DO UPDATE SET last_name = :name, first_name = :id WHERE last_name IS NULL""",
    """INSERT INTO submitted_assignment (id, assignment_id, student_id, timestamp)
    SELECT lower(hex(randomblob(16))), id, :key, datetime(:time) FROM assignment WHERE name = :lab
    ON CONFLICT (assignment_id, student_id) DO UPDATE SET timestamp = datetime(:time)""",
)
EMPTY_ROWS = (
    """INSERT OR IGNORE INTO submitted_notebook (id, assignment_id, notebook_id, flagged)
    SELECT lower(hex(randomblob(16))), theirs.id, notebook.id, 0
    FROM submitted_assignment theirs JOIN notebook USING (assignment_id)""",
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
        grade.id, grade.cell_id, auto_score, manual_score, extra_credit, needs_manual_grade,
        comment.id AS comment_id, manual_comment, marker, criteria,
        grade.id IN edited AS is_marked, comment.id IN edited AS is_commented
    FROM grade JOIN marked ON marked.id = grade.cell_id
        JOIN submitted_notebook theirs ON theirs.id = grade.notebook_id
        JOIN submitted_assignment handed_in ON handed_in.id = theirs.assignment_id
        JOIN assignment ON assignment.id = handed_in.assignment_id
        LEFT JOIN base_cell answer ON (answer.notebook_id, answer.name, answer.type)
            = (marked.notebook_id, item, 'SolutionCell')
        LEFT JOIN comment ON (comment.notebook_id, comment.cell_id) = (theirs.id, answer.id)
        LEFT JOIN given_by ON given_by.grade_id = grade.id AND given_by.points = manual_score
""")
LAST_EDIT = text("SELECT coalesce(max(rowid), 0) FROM edited")
UPDATES = (
    """UPDATE grade SET auto_score = :automatic, manual_score = :points,
    extra_credit = nullif(:extra, 0), needs_manual_grade = :waits WHERE id = :id""",
    """UPDATE comment SET manual_comment = nullif(:comment, ''), auto_comment = :remark
    WHERE id = :comment_id""",
    "UPDATE grade_cells SET max_score = :most WHERE id = :cell_id",
)
# nbgrader's one place for an adjustment is a penalty, which `nbgrader export` subtracts.
PENALTY = """
    UPDATE submitted_notebook SET flagged = flagged OR :failed, late_submission_penalty = round((
        SELECT total(coalesce(manual_score, auto_score) + coalesce(extra_credit, 0))
        FROM grade WHERE grade.notebook_id = submitted_notebook.id
    ) - :total, 2)
    WHERE assignment_id = (
        SELECT theirs.id FROM submitted_assignment theirs
        JOIN assignment ON assignment.id = assignment_id WHERE (student_id, name) = (:key, :lab)
    )
"""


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
    """Add to the history what formgrader has changed, and any other mark that it lacks.

    Return how many marks that is.
    """
    is_first, count, seen = history.is_new, len(history.changes), book.db.scalar(LAST_EDIT)
    work = {(record.key, record.lab): record for record in records}
    for row in items(book):
        lost = Record(Student(row.key), row.key, row.lab, False, Findings())
        record = work.get((row.key, row.lab), lost)
        is_new = not history.last(MARK, row.key, row.lab, row.item)
        fields: dict[str, Any] = {}
        if row.is_marked or is_new and (row.manual_score is not None or row.extra_credit):
            is_outdated = is_first and row.needs_manual_grade
            fields = {
                "points": row.manual_score,
                "extra_credit": row.extra_credit or 0,
                "marker": is_first and row.marker or FORMGRADER,
                "criteria": tuple(json.loads(is_first and row.criteria or "[]")),
                "version": UNKNOWN if is_outdated else record.answers.get(row.item, ""),
            }
        if row.is_commented or is_new and row.manual_comment:
            fields["comment"] = row.manual_comment or ""
        if fields:
            history.give(record, row.item, **fields, source=GRADEBOOK if is_first else FORMGRADER)
    history.save()
    _run(book, ["DELETE FROM edited WHERE rowid <= :seen"], [{"seen": seen}])
    book.db.commit()
    return len(history.changes) - count


def write(
    book: api.Gradebook,
    history: History,
    totals: Iterable[tuple[Record, float | None]],
    worth: Mapping[tuple[str, str], float],
) -> None:
    """Copy every mark and total. `worth` is by lab and item, and is 0 for what does not count."""
    work: dict[tuple[str, str], Record] = {}
    submissions: list[dict[str, Any]] = []
    for record, total in totals:
        work[record.key, record.lab], student = record, record.student
        submissions.append(
            {"key": record.key, "name": _inert(student.name), "id": _inert(student.platform_id)}
            | {"lab": record.lab, "time": record.origin.time, "total": total}
            | {"failed": record.marks is None and bool(record.concerns)}
        )
    filed = [each for each in submissions if work[each["key"], each["lab"]].graded_as]
    _run(book, SUBMISSION, filed)
    _run(book, EMPTY_ROWS, [{}])
    seen, marks = book.db.scalar(LAST_EDIT), []
    for row in items(book):
        # What formgrader has saved during this command is left for the next `collect`.
        if (row.key, row.lab) in work and not (row.is_marked or row.is_commented):
            entry = history.entry(record := work[row.key, row.lab], row.item)
            most, given = worth.get((row.lab, row.item), row.max_score), entry.given
            marks.append(
                row._asdict()
                | {"points": given.points, "extra": given.extra_credit, "comment": given.comment}
                | {"most": most, "automatic": most and entry.automatic}
                | {"waits": bool(most and entry.waiting)}
                | {"remark": None if row.item in record.answers else "No response."}
            )
    _run(book, UPDATES, marks)
    _run(book, [PENALTY], submissions)
    _run(book, ["DELETE FROM edited WHERE rowid > :seen"], [{"seen": seen}])  # our own changes
    book.db.commit()


def add_lab(book: api.Gradebook, name: str, solved: NotebookNode) -> None:
    """Do as `nbgrader generate_assignment` does, also where there are submissions already."""
    book.update_or_create_assignment(name)
    kernel = json.dumps(solved.metadata.kernelspec)
    notebook = book.update_or_create_notebook(name, name, kernelspec=kernel)
    source = copy.deepcopy(solved)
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


def _run(book: api.Gradebook, statements: Iterable[str], rows: list[dict[str, Any]]) -> None:
    for statement in statements if rows else ():
        book.db.execute(text(statement), rows)


def _inert(name: str) -> str:
    """Formgrader's pages and `nbgrader export` write a name without escaping it."""
    return re.sub(r"[^\w .-]", "", name).lstrip("- ")
