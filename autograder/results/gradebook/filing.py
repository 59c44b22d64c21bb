"""Keep the gradebook in step with the labs, and enter the automatic marks."""

import copy
import json
import re
from collections.abc import Collection
from datetime import datetime

from nbgrader import api, preprocessors, utils

from autograder.course.labs import check_id
from autograder.course.masters import Master, grade_id
from autograder.results.records import Record
from labkit.errors import InputError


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


def enter(
    book: api.Gradebook, record: Record, answered: Collection[str], changed: Collection[str]
) -> None:
    """Enter the automatic marks. One given by hand stays, and is flagged if its answer changed."""
    submitted = submission(book, record) or _add(book, record)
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


def has(book: api.Gradebook, record: Record) -> bool:
    return submission(book, record) is not None


def timestamp(record: Record) -> datetime | None:
    """The time that `nbgrader collect` noted, if it did."""
    return datetime.fromisoformat(record.timestamp) if record.timestamp else None


def submission(book: api.Gradebook, record: Record) -> api.SubmittedNotebook | None:
    try:
        return book.find_submission_notebook(record.lab, record.lab, record.key)
    except api.MissingEntry:
        return None


def _add(book: api.Gradebook, record: Record) -> api.SubmittedNotebook:
    student = book.db.get(api.Student, record.key) or api.Student(
        id=record.key,
        last_name=inert(record.student.name),
        first_name=inert(record.student.platform_id),  # formgrader shows `last, first`
        lms_user_id=inert(record.student.platform_id) or None,
    )
    notebook = book.find_notebook(record.lab, record.lab)
    assignment = api.SubmittedAssignment(assignment_id=notebook.assignment_id, student=student)
    submitted = api.SubmittedNotebook(notebook_id=notebook.id, assignment=assignment)
    book.db.add(submitted)
    book.db.flush()
    return submitted


def inert(name: str) -> str:
    """Formgrader's pages and `nbgrader export` write a name without escaping it."""
    return re.sub(r"[^\w .-]", "", name).lstrip("- ")
