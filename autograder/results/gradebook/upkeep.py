"""Make what formgrader and `nbgrader export` show agree with the account."""

import csv
import io
import shutil
from collections.abc import Iterator
from pathlib import Path

from nbgrader import api
from sqlalchemy import text

from autograder.results.gradebook.filing import inert
from autograder.results.gradebook.marks import SUBMITTED, item_of
from autograder.results.records import Record, Results
from autograder.spreadsheets import as_text
from labkit.files import write

PENALTY = text(f"""
    UPDATE submitted_notebook SET late_submission_penalty = round((
        SELECT total(coalesce(manual_score, auto_score) + coalesce(extra_credit, 0))
        FROM grade WHERE grade.notebook_id = submitted_notebook.id
    ) - :total, 2)
    WHERE id = ({SUBMITTED.text})
""")


def set_total(book: api.Gradebook, record: Record, total: float | None) -> None:
    """nbgrader's one place for an adjustment is a penalty, which `nbgrader export` subtracts."""
    book.db.execute(PENALTY, {"key": record.key, "lab": record.lab, "total": total})


def complete_names(book: api.Gradebook) -> None:
    """Formgrader shows `None` for a missing first name."""
    for student in book.db.query(api.Student).filter_by(first_name=None):
        student.first_name = inert(student.lms_user_id or "")


def remove_deleted(book: api.Gradebook, results: Results) -> Iterator[str]:
    """Take out students whose folder of records is gone, and say so. Marks by hand are saved."""
    known = {key for (key,) in book.db.query(api.SubmittedAssignment.student_id).distinct()}
    for key in sorted(known - set(results.students())):
        if Path(key).name != key or not key.strip("."):
            continue  # not one of ours, which are names of folders
        kept = results.root / "removed" / key
        write(kept / "marks.csv", _marks_by_hand(book.find_student(key)).encode())
        for step in ("submitted", "autograded"):
            if (folder := results.course / step / key).exists():
                shutil.copytree(folder, kept / step, dirs_exist_ok=True)
                shutil.rmtree(folder)
        book.remove_student(key)
        yield (
            f"{key} has no folder in records/, and has left the gradebook. Their notebooks and "
            f"their marks given by hand are in {kept}."
        )


def _marks_by_hand(student: api.Student) -> str:
    """As `autograder marks --add` takes them."""
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(["student", "lab", "item", "points", "comment", "marker"])
    for notebook in (each for handed_in in student.submissions for each in handed_in.notebooks):
        comments = {comment.name: comment.manual_comment for comment in notebook.comments}
        for grade in notebook.grades:
            if grade.manual_score is not None:
                item = item_of(grade.cell)
                row = [
                    student.id,
                    notebook.name,
                    item,
                    f"{grade.score:g}",
                    comments.get(item) or "",
                ]
                writer.writerow([*map(as_text, row), "restored"])
    return table.getvalue()
