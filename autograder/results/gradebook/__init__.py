"""nbgrader's gradebook, which holds the marks given by hand and is what formgrader shows."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from alembic.script import ScriptDirectory
from nbgrader import api, dbutil
from sqlalchemy import URL, text
from sqlalchemy.exc import DatabaseError

from autograder.results.gradebook.filing import add_lab, enter, has, timestamp
from autograder.results.gradebook.marks import FORMGRADER, Entry, entries, give, overdue, points
from labkit.errors import InputError

__all__ = [
    "FILE",
    "FORMGRADER",
    "Entry",
    "add_lab",
    "enter",
    "entries",
    "give",
    "has",
    "opened",
    "overdue",
    "points",
    "timestamp",
]

FILE = "gradebook.db"
ADDITIONS = (
    # Who gave a mark. A row counts while its points are nbgrader's, which formgrader can change.
    "TABLE IF NOT EXISTS given_by (grade_id TEXT PRIMARY KEY, points, marker, criteria)",
    # Without these, each student takes longer than the last.
    "INDEX IF NOT EXISTS grade_by_notebook ON grade (notebook_id)",
    "INDEX IF NOT EXISTS comment_by_notebook ON comment (notebook_id)",
    "INDEX IF NOT EXISTS notebook_by_submission ON submitted_notebook (assignment_id)",
    "INDEX IF NOT EXISTS submission_by_student ON submitted_assignment (student_id)",
)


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
