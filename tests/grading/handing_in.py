"""Make submissions, and read the grade files."""

import csv
import json
import textwrap
import zipfile

from nbformat import v4

from autograder.checks.answers import model_answer
from autograder.course.labs import labs
from autograder.course.masters import grade_id
from autograder.demo.sample_class import answered

COST = "cost_per_order"
HEAD = f"def {COST}(y, flagged, miss_cost=10, alarm_cost=1):\n"
BODY = """\
    late, flagged = np.asarray(y) == 1, np.asarray(flagged)
    total = miss_cost * (late & ~flagged).sum() + alarm_cost * (~late & flagged).sum()
    return total / len(late)
"""
RIGHT = HEAD + BODY
WRONG = HEAD + "    return 4.2\n"


def full(lab="lab"):
    return sum(labs()[lab].exercises.values())


def without_cost():
    return full() - labs()["lab"].exercises[COST]


def worked(lab="lab", **answers):
    """The students' notebook with right answers, but for these."""
    right = {name: model_answer(lab, name) for name in labs()[lab].exercises}
    return answered(lab, right | answers)


def cost_that(first):
    """A right answer that first does this."""
    return HEAD + textwrap.indent(first, "    ") + "\n" + BODY


def answer_name(cell):
    """The exercise or question whose answer goes in this cell, if any."""
    return grade_id(cell) if cell.metadata.get("nbgrader", {}).get("solution") else ""


def place(notebook, name):
    return next(i for i, cell in enumerate(notebook.cells) if grade_id(cell) == name)


def cost(answer=RIGHT, before=(), after=(), last=(), first=(), lab="lab"):
    """A worked lab with this answer, and new cells before it, after its check and at each end."""
    notebook = worked(lab, **{COST: answer})
    at = place(notebook, COST)
    notebook.cells[at + 2 : at + 2] = map(v4.new_code_cell, after)
    notebook.cells[at:at] = map(v4.new_code_cell, before)
    notebook.cells += map(v4.new_code_cell, last)
    notebook.cells[:0] = map(v4.new_code_cell, first)
    return notebook


def stripped(notebook):
    notebook.metadata = {}
    for cell in notebook.cells:
        cell.metadata = {}
        del cell["id"]
    return notebook


def as_bytes(content):
    if isinstance(content, dict):
        content = json.dumps(content, indent=1)
    return content.encode() if isinstance(content, str) else content


def folder_of(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(as_bytes(content))
    return root


def zip_of(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return path


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def grades(out):
    return {(row["student"], row["lab"]): row for row in rows(out / "grades.csv")}


def marks(out, student):
    return {row["exercise"]: row for row in rows(out / "scores.csv") if row["student"] == student}
