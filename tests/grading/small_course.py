"""A course of two small labs, which stands in for the real one and is quick to grade.

`small-lab` has `cost_per_order` (5 points), `break_even_precision` (3), and the questions
`the_cost` (2) and `the_advice` (3). `second-lab` has `flag_top` (3) and `model_card` (4).
Import `small_course` into a test module, and every test there has these labs and no others.
"""

import shutil
from pathlib import Path
from unittest import mock

import pytest

from autograder.checks.answers import model_answer
from autograder.checks.compiling import visible_checks
from autograder.course.labs import labs
from autograder.course.marks import Mark
from autograder.grading.pipeline import grade
from autograder.grading.runner import Result, Runner
from tests.grading.handing_in import rows

SMALL, SECOND = "small-lab", "second-lab"


@pytest.fixture(scope="module", autouse=True)
def small_course(once):
    def build(folder):
        shutil.copytree(Path(__file__).with_name("small_labs"), folder, dirs_exist_ok=True)
        patch.setenv("LABKIT_LABS", str(folder))
        for lab in labs():
            (folder / f"{lab}.jsonl").write_text(visible_checks(lab), encoding="utf-8")

    with pytest.MonkeyPatch.context() as patch:
        folder = once("small-course", build)
        patch.setenv("LABKIT_LABS", str(folder))
        yield folder


def by_text(runner, rebuilt, files):
    lab, cells = labs()[rebuilt.edition.lab], {slot.name: slot for slot in rebuilt.slots}
    marks = {}
    for name, worth in lab.exercises.items():
        if model_answer(lab.name, name) in cells[name].cell.source:
            marks[name] = Mark(float(worth), worth, "passed", "Right.", "")
        elif cells[name].changed:
            marks[name] = Mark(0.0, worth, "failed", "That is not the result.", "a sample mistake")
        else:
            marks[name] = Mark(0.0, worth, "not-attempted", "Not attempted.", "")
    return Result(marks, [], [])


def not_running():
    """While this holds, no notebook is run: the model answer earns full marks, and all else 0."""
    return mock.patch.object(Runner, "mark", by_text)


def quickly_graded(source, out, **options):
    """`grade`, with all of its steps but the running of notebooks. It takes real labs too."""
    with not_running():
        return grade(source, out, **options)


def total(out):
    """The first student's total, and how many of their answers wait for a marker."""
    row = rows(out / "totals.csv")[0]
    return float(row["total"]), int(row["unmarked"])
