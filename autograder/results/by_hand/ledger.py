"""Who gave each mark by hand, and which criteria they ticked.

The mark itself is nbgrader's. The rest is one more table in its gradebook, so that both are saved
together. A row counts only while its points are the gradebook's: formgrader has the last word.
"""

import json
import statistics
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sql
from nbgrader import api

from autograder.course.guides import Criterion
from autograder.course.labs import check_id, labs
from autograder.results.records import Record

FORMGRADER = "formgrader"

TABLE = sql.Table(
    "mark_by_hand",
    sql.MetaData(),
    sql.Column("student", sql.String, primary_key=True),
    sql.Column("lab", sql.String, primary_key=True),
    sql.Column("cell", sql.String, primary_key=True),
    sql.Column("points", sql.Float),
    sql.Column("marker", sql.String),
    sql.Column("criteria", sql.String),
)


@dataclass(frozen=True)
class Given:
    points: float
    marker: str
    criteria: tuple[tuple[Criterion, bool], ...] = ()
    """Each criterion as the guide then had it, and whether it was met. Empty for a typed mark."""


@dataclass(frozen=True)
class Mean:
    lab: str
    item: str
    marker: str
    n: int
    mean: float
    max_points: float


def note(book: api.Gradebook, record: Record, item: str, mark: Given) -> None:
    """Keep who gave a mark. The caller commits it with the mark."""
    TABLE.create(book.db.connection(), checkfirst=True)
    criteria = [(criterion.points, criterion.text, met) for criterion, met in mark.criteria]
    cell = check_id(item) if item in (record.marks or {}) else item
    row = (record.key, record.lab, cell, mark.points, mark.marker, json.dumps(criteria))
    book.db.execute(TABLE.insert().prefix_with("OR REPLACE").values(row))


def given(book: api.Gradebook, record: Record) -> dict[str, Given]:
    """The record's marks that a person gave, by exercise or question."""
    exercises = {check_id(name): name for name in record.marks or {}}
    theirs = (api.SubmittedAssignment.student_id == record.key, api.Notebook.name == record.lab)
    return {exercises.get(cell, cell): mark for _, cell, mark in _marks(book, *theirs)}


def marker_means(book: api.Gradebook) -> list[Mean]:
    """Each marker's mean for each written question, in the labs' order."""
    points: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for lab, cell, mark in _marks(book):
        points[lab, cell][mark.marker].append(mark.points)
    return [
        Mean(lab.name, item, marker, len(marks), statistics.fmean(marks), most)
        for lab in labs().values()
        for item, most in lab.questions.items()
        for marker, marks in sorted(points[lab.name, item].items())
    ]


def _marks(
    book: api.Gradebook, *conditions: sql.ColumnElement[bool]
) -> Iterator[tuple[str, str, Given]]:
    TABLE.create(book.db.connection(), checkfirst=True)
    handed_in, notebook = api.SubmittedAssignment, api.SubmittedNotebook
    still_stands = sql.and_(
        TABLE.c.student == handed_in.student_id,
        TABLE.c.lab == api.Notebook.name,
        TABLE.c.cell == api.BaseCell.name,
        TABLE.c.points == api.Grade.manual_score + sql.func.coalesce(api.Grade.extra_credit, 0),
    )
    query = (
        sql.select(api.Notebook.name, api.BaseCell.name, api.Grade.score)
        .add_columns(TABLE.c.marker, TABLE.c.criteria)
        .select_from(api.Grade)
        .join(api.BaseCell, api.BaseCell.id == api.Grade.cell_id)
        .join(notebook, notebook.id == api.Grade.notebook_id)
        .join(api.Notebook, api.Notebook.id == notebook.notebook_id)
        .join(handed_in, handed_in.id == notebook.assignment_id)
        .outerjoin(TABLE, still_stands)
        .where(api.Grade.manual_score.is_not(None) | (api.Grade.extra_credit != 0), *conditions)
    )
    for lab, cell, points, marker, saved in book.db.execute(query):
        criteria = tuple((Criterion(p, text), met) for p, text, met in json.loads(saved or "[]"))
        yield lab, cell, Given(points, FORMGRADER if marker is None else marker, criteria)
