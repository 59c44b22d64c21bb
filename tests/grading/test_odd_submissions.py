"""One class in which everybody did something odd, graded once."""

import html
import re

import nbformat
import pytest

from autograder.course.labs import labs
from autograder.course.masters import master
from autograder.grading.judge import Limits
from autograder.grading.pipeline import grade
from tests.grading.handing_in import COST, RIGHT, folder_of, full, grades, marks, rows, without_cost
from tests.grading.odd_class import DOUBTFUL, FULL_MARKS, LOSES_ONE, NO_SCORE, TWO_LABS

pytestmark = pytest.mark.slow

EVERYONE = (
    FULL_MARKS
    | TWO_LABS
    | {name: case[0] for name, case in (LOSES_ONE | DOUBTFUL | NO_SCORE).items()}
)


@pytest.fixture(scope="module")
def out(once):
    def make(folder):
        for student, maker in EVERYONE.items():
            made = maker()
            folder_of(folder / "in" / student, {"lab.ipynb": made} if "cells" in made else made)
        grade(folder / "in", folder / "out", jobs=2, limits=Limits(seconds=5, megabytes=600))

    return once("odd-class", make) / "out"


@pytest.mark.parametrize("student", FULL_MARKS)
def test_full_marks(out, student):
    row = grades(out)[student, "lab"]
    lost = [m["message"] for m in marks(out, student).values() if m["outcome"] != "passed"]
    assert not lost
    assert float(row["score"]) == float(row["max_score"]) == full()
    assert row["status"] != "needs-attention", row["note"]


@pytest.mark.parametrize("student", LOSES_ONE)
def test_only_the_broken_exercise_is_lost(out, student):
    assert LOSES_ONE[student][1] in marks(out, student)[COST]["message"]
    assert marks(out, student)[COST]["outcome"] == "failed"
    assert float(grades(out)[student, "lab"]["score"]) == without_cost()


@pytest.mark.parametrize("student", TWO_LABS)
def test_each_lab_is_graded_as_itself(out, student):
    found = {lab: row for (name, lab), row in grades(out).items() if name == student}
    assert {lab: float(row["score"]) for lab, row in found.items()} == {
        lab: full(lab) for lab in ("lab", "credit-lab")
    }
    assert [row["note"] for row in found.values() if row["status"] == "needs-attention"] == []


@pytest.mark.parametrize("student", DOUBTFUL)
def test_a_mark_that_may_be_unfair_goes_to_a_person(out, student):
    row = grades(out)[student, "lab"]
    assert (float(row["score"]), row["status"]) == (without_cost(), "needs-attention")
    assert DOUBTFUL[student][1] in row["note"]


@pytest.mark.parametrize("student", NO_SCORE)
def test_no_score_and_the_cause_named(out, student):
    [row] = [row for (name, _), row in grades(out).items() if name == student]
    assert (row["score"], row["status"]) == ("", "needs-attention")
    assert NO_SCORE[student][1] in row["note"]


@pytest.mark.parametrize(
    ("student", "status", "note"),
    [
        ("plain", "graded", "^$"),
        ("duplicated cells", "repaired", f"duplicated.*{COST}"),
        ("beside the untouched", "repaired", "graded my-lab.ipynb; lab.ipynb is untouched"),
        ("metadata lost", "repaired", "^cell metadata was lost, and is restored$"),
        ("check deleted", "repaired", f"restored.*check_{COST}"),
        ("endless loop", "graded", f"{COST} was stopped at the time limit"),
        ("wrong at last", "needs-attention", "defined again after its check"),
        ("missing library", "needs-attention", "not_installed is not installed here"),
    ],
)
def test_status_and_note(out, student, status, note):
    row = grades(out)[student, "lab"]
    assert row["status"] == status
    assert re.search(note, row["note"])


def test_a_blank_answer_gets_0_unseen_only_if_it_cannot_be_elsewhere(out):
    unmarked = {row["student"]: int(row["unmarked"]) for row in rows(out / "totals.csv")}
    assert unmarked["plain"] == 0
    for student in ("written answers at the end", "written answers in a file"):
        assert unmarked[student] == len(labs()["lab"].questions)


def test_the_grade_files_have_their_columns_and_a_row_for_everyone(out):
    assert ",".join(rows(out / "grades.csv")[0]) == "student,lab,score,max_score,status,note"
    assert (
        ",".join(rows(out / "scores.csv")[0])
        == "student,lab,exercise,points,max_points,outcome,message"
    )
    assert len(rows(out / "grades.csv")) == len(EVERYONE) + len(TWO_LABS)


def test_feedback_has_the_diagnosis_and_no_test_or_answer(out):
    pages = {p.parent.name: p.read_text(encoding="utf-8") for p in out.glob("feedback/*/*.html")}
    assert len(pages) == len(EVERYONE)
    assert "time limit" in pages["endless loop"]
    everything = html.unescape("".join(pages.values()))
    secrets = ["HIDDEN TESTS", "autograder", "Traceback", "Marking guide"]
    assert [secret for secret in secrets if secret in everything] == []
    # A page shows the student's own code. Theirs is the model answer, except for this exercise.
    solution = labs()["lab"].solution(COST).split("BEGIN SOLUTION")[1].splitlines()
    lines = [line.strip() for line in solution if len(line.strip()) > 30]
    lines = [line for line in lines if line not in RIGHT]
    assert lines
    for student in LOSES_ONE:
        assert [line for line in lines if line in html.unescape(pages[student])] == []


def test_a_students_text_stays_text(out):
    for page in (out / "feedback/markup/lab.html", out / "class-report.html"):
        assert "<script" not in page.read_text(encoding="utf-8")
    assert "&lt;script&gt;" in (out / "feedback/markup/lab.html").read_text(encoding="utf-8")


def test_output_is_cut(out):
    assert (out / "course/autograded/huge output/lab/lab.ipynb").stat().st_size < 500_000


def test_every_rebuilt_notebook_is_valid_and_has_each_graded_cell_once(out):
    def names(notebook):
        return sorted(
            c.metadata.nbgrader.grade_id for c in notebook.cells if "nbgrader" in c.metadata
        )

    paths = list(out.glob("course/autograded/*/lab/lab.ipynb"))
    assert len(paths) == len(EVERYONE) - len(NO_SCORE)
    for path in paths:
        notebook = nbformat.read(path, 4)
        nbformat.validate(notebook)
        assert names(notebook) == names(master("lab").released)


def test_the_class_report_counts_mistakes(out):
    report = (out / "class-report.html").read_text(encoding="utf-8")
    assert re.search(rf'"n">2</td><td><code>{COST}</code></td>\s*.*<summary>syntax error', report)
    assert "conflict markers" in report
