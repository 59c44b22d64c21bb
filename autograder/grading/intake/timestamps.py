"""When `nbgrader collect` took a notebook in, and when the course that it came from wanted it."""

import contextlib
import sqlite3
from datetime import datetime, timedelta
from pathlib import Path

from nbgrader import utils

from autograder.grading.intake.download import File, Unreadable, text_of
from autograder.results.records import Record

Deadlines = dict[tuple[str, str], datetime]
"""By lab and student. The student is empty for all who have no extension."""

# SQLite holds an interval as a date, counted from 1970.
DUE = """
    SELECT name, '', duedate, NULL FROM assignment WHERE duedate IS NOT NULL
    UNION SELECT name, student_id, duedate, extension
    FROM assignment JOIN submitted_assignment ON assignment_id = assignment.id
    WHERE duedate IS NOT NULL AND extension IS NOT NULL
"""


def read(file: File | None) -> str:
    """The time in a `timestamp.txt`, as a record holds it."""
    try:
        return utils.parse_utc(text_of(file.read(200)).strip()).isoformat() if file else ""
    except (Unreadable, ValueError, OverflowError):
        return ""


def deadlines(source: Path) -> Deadlines:
    """The due dates, if `source` is an nbgrader course directory or its `submitted` folder."""
    course = source.resolve().parent if source.resolve().name == "submitted" else source.resolve()
    found = {}
    with contextlib.suppress(sqlite3.Error, ValueError):
        address = f"{(course / 'gradebook.db').as_uri()}?mode=ro"
        with contextlib.closing(sqlite3.connect(address, uri=True)) as book:
            for lab, student, due, more in book.execute(DUE):
                extra = datetime.fromisoformat(more) - datetime(1970, 1, 1) if more else timedelta()
                found[lab, student] = datetime.fromisoformat(due) + extra
    return found


def is_late(record: Record, due: Deadlines) -> bool:
    deadline = due.get((record.lab, record.student.label), due.get((record.lab, "")))
    return bool(
        deadline and record.timestamp and datetime.fromisoformat(record.timestamp) > deadline
    )
