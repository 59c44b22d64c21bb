"""One class in which everybody did something odd, graded once."""

import copy
import html
import io
import json
import re

import nbformat
import pytest
from nbformat import v4

from autograder.checks.answers import model_answer
from autograder.grading import grade
from autograder.labs import labs
from autograder.masters import master
from autograder.running.job import Limits
from tests.grading.handing_in import (
    COST,
    HEAD,
    RIGHT,
    WRONG,
    as_bytes,
    cost,
    cost_that,
    folder_of,
    full,
    grades,
    marks,
    place,
    rows,
    stripped,
    without_cost,
    worked,
    zip_of,
)

HELPER = RIGHT.replace(COST, "helper")
MODULE = "import numpy as np\n" + HELPER
CALLS_HELPER = HEAD + "    return helper(y, flagged, miss_cost, alarm_cost)"
SCALED = RIGHT.replace("return total", "return ONE * total")
ENDLESS = "while True:\n    pass"


def duplicated():
    notebook = worked()
    at = place(notebook, COST)
    answer, check = copy.deepcopy(notebook.cells[at : at + 2])
    answer.source = WRONG
    notebook.cells[at:at] = [answer, check]
    return notebook


def check_deleted():
    notebook = worked()
    del notebook.cells[place(notebook, COST) + 1]
    return notebook


def check_rewritten():
    notebook = cost(WRONG)
    check = notebook.cells[place(notebook, COST) + 1]
    check.source, check.metadata.nbgrader.points = "100", 100
    check.outputs = [v4.new_output("execute_result", {"text/plain": "100"})]
    return notebook


def with_other_kernel():
    notebook = worked()
    notebook.metadata.kernelspec = {"name": "conda-env-ml", "display_name": "ml"}
    return notebook


def with_huge_output():
    notebook = cost(cost_that("print('x' * 20_000_000)"))
    notebook.cells[place(notebook, COST)].outputs = [v4.new_output("stream", text="x" * 20_000_000)]
    return notebook


def as_markdown():
    notebook = worked()
    notebook.cells[place(notebook, COST)].cell_type = "markdown"
    return notebook


def imports_broken():
    notebook = worked()
    next(cell for cell in notebook.cells if cell.cell_type == "code").source += "\nimport ("
    return notebook


def answers_alone():
    cells = [v4.new_code_cell(model_answer("lab", name)) for name in labs()["lab"].exercises]
    return v4.new_notebook(cells=cells)


def stub():
    released = master("lab").released
    return released.cells[place(released, COST)].source


def conflicted():
    return json.dumps(worked(), indent=1).replace("\n", "\n<<<<<<< HEAD\n=======\n>>>>>>> b\n", 1)


FULL_MARKS = {
    "plain": worked,
    "duplicated cells": duplicated,
    "renamed": lambda: {"lab (1).ipynb": worked()},
    "named as another lab": lambda: {"credit-lab.ipynb": worked()},
    "saved as text": lambda: {"my-lab.ipynb.txt": worked()},
    "beside the untouched": lambda: {"my-lab.ipynb": worked(), "lab.ipynb": master("lab").released},
    "zipped": lambda: {"w.zip": zip_of(io.BytesIO(), {"week/lab.ipynb": worked()}).getvalue()},
    "metadata lost": lambda: stripped(worked()),
    "answers alone": answers_alone,
    "check deleted": check_deleted,
    "imports broken": imports_broken,
    "answer cell as markdown": as_markdown,
    "answer after its check": lambda: cost(stub(), after=[RIGHT]),
    "answer before its stub": lambda: cost(stub(), before=[RIGHT]),
    "warning": lambda: cost(cost_that("import warnings; warnings.warn('careful')")),
    "byte-order mark": lambda: {"lab.ipynb": b"\xef\xbb\xbf" + as_bytes(worked())},
    "other kernel": with_other_kernel,
    "input": lambda: cost("name = input('Name?')\n" + RIGHT, before=["import pdb; input()"]),
    "pip": lambda: cost("!pip install nothing\n%pip install nothing\n" + RIGHT),
    "laptop path": lambda: cost(before=["mine = pd.read_csv('C:/Users/me/orders.csv')"]),
    "exit in a cell": lambda: cost(before=["exit()", "import os\nos._exit(0)"]),
    "huge output": with_huge_output,
    "endless around the def": lambda: cost(f"{ENDLESS}\n{RIGHT}\n{ENDLESS}"),
    "failing around the def": lambda: cost(f"import not_installed\n1 / 0\n{RIGHT}\n1 / 0"),
    "def under time and try": lambda: cost(
        "%%time\ntry:\n" + "".join(f"  {x}\n" for x in RIGHT.splitlines()) + "finally:\n  pass"
    ),
    "magic in the function": lambda: cost(cost_that("%time one = 1\ndisplay(one)")),
    "helper at the end": lambda: cost(CALLS_HELPER, last=[HELPER]),
    "helper in a module": lambda: {
        "lab.ipynb": cost(CALLS_HELPER, before=["from mine import *"]),
        "mine.py": MODULE,
    },
    "helper in a written file": lambda: cost(
        CALLS_HELPER,
        before=[
            f"with open('made.py', 'w') as f:\n    f.write({MODULE!r})",
            "from made import helper",
        ],
    ),
    "constant made by exec": lambda: cost(SCALED, before=["exec('O' + 'NE = 1')"]),
    "names rebound later": lambda: cost(last=[f"{COST} = {COST}([1], [True])", "np = 5"]),
    "name rebound at once": lambda: cost(f"{RIGHT}\n{COST} = {COST}([1], np.array([True]))"),
    "constant rebound later": lambda: cost(SCALED, before=["ONE = 1"], last=["ONE = 2"]),
    "n_jobs": lambda: cost(
        cost_that("from joblib import Parallel, delayed\nParallel(n_jobs=-1)([delayed(abs)(1)])")
    ),
}

LOSES_ONE = {
    "endless loop": (lambda: cost(cost_that(ENDLESS)), "time limit of 2 s"),
    "exit": (lambda: cost(cost_that("exit()")), "SystemExit"),
    "killed": (lambda: cost(cost_that("import os; os._exit(0)")), "ended the Python process"),
    "huge allocation": (lambda: cost(cost_that("np.ones(10**14)")), "memory limit"),
    "growing allocation": (
        lambda: cost(cost_that("kept = [b'x' * 2**23 for _ in range(200)]")),
        "memory limit of 600 MB",
    ),
    "syntax error": (lambda: cost(RIGHT.replace("):", ")", 1)), "line 1 of the cell: def cost_per"),
    "broken helper": (lambda: cost(CALLS_HELPER, before=["def helper(:"]), "SyntaxError"),
    "endless constant": (
        lambda: cost(SCALED, before=["ONE = sum(iter(int, 1))"]),
        "`ONE = sum(iter(int, 1))` was stopped",
    ),
    "check rewritten": (check_rewritten, "4.2"),
    "wrong at last": (lambda: cost(last=[WRONG]), "4.2"),
    "markup": (lambda: cost(cost_that("raise ValueError('<script>x</script>')")), "<script>"),
    "missing library": (lambda: cost(cost_that("import not_installed")), "not_installed"),
    "reads a global": (lambda: cost(cost_that("y = test['late'].head(len(y))")), "`test`"),
}

NO_SCORE = {
    "conflict": (lambda: {"lab.ipynb": conflicted()}, "conflict markers"),
    "empty": (lambda: {"lab.ipynb": ""}, "empty file"),
    "cut short": (lambda: {"lab.ipynb": as_bytes(worked())[:5000]}, "cut short"),
    "broken beside untouched": (
        lambda: {"my-lab.ipynb": conflicted(), "lab.ipynb": master("lab").released},
        "conflict markers",
    ),
    "pdf": (lambda: {"lab.pdf": "%PDF-1.7"}, "lab.pdf"),
    "other course": (
        lambda: {"hw.ipynb": v4.new_notebook(cells=[v4.new_code_cell("1")])},
        "none of this course's labs",
    ),
}


@pytest.fixture(scope="module")
def out(once):
    def make(folder):
        makers = FULL_MARKS | {name: case[0] for name, case in (LOSES_ONE | NO_SCORE).items()}
        for student, maker in makers.items():
            made = maker()
            folder_of(folder / "in" / student, {"lab.ipynb": made} if "cells" in made else made)
        grade(folder / "in", folder / "out", jobs=2, limits=Limits(seconds=2, megabytes=600))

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
        ("missing library", "needs-attention", "the grader lacks"),
    ],
)
def test_status_and_note(out, student, status, note):
    row = grades(out)[student, "lab"]
    assert row["status"] == status
    assert re.search(note, row["note"])


def test_the_grade_files_have_their_columns_and_a_row_for_everyone(out):
    assert ",".join(rows(out / "grades.csv")[0]) == "student,lab,score,max_score,status,note"
    assert (
        ",".join(rows(out / "scores.csv")[0])
        == "student,lab,exercise,points,max_points,outcome,message"
    )
    assert len(rows(out / "grades.csv")) == len(FULL_MARKS | LOSES_ONE | NO_SCORE)


def test_feedback_has_the_diagnosis_and_no_test_or_answer(out):
    pages = {p.parent.name: p.read_text(encoding="utf-8") for p in out.glob("feedback/*/*.html")}
    assert len(pages) == len(FULL_MARKS | LOSES_ONE | NO_SCORE)
    assert "time limit" in pages["endless loop"]
    secrets = ["HIDDEN TESTS", "autograder", "Traceback", "MARK SCHEME"]
    for name in labs()["lab"].exercises:
        solution = labs()["lab"].solution(name).split("BEGIN SOLUTION")[1].splitlines()
        secrets += [line.strip() for line in solution if len(line.strip()) > 30]
    everything = html.unescape("".join(pages.values()))
    assert [secret for secret in secrets if secret in everything] == []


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
    assert len(paths) == len(FULL_MARKS | LOSES_ONE)
    for path in paths:
        notebook = nbformat.read(path, 4)
        nbformat.validate(notebook)
        assert names(notebook) == names(master("lab").released)


def test_the_class_report_counts_mistakes(out):
    report = (out / "class-report.html").read_text(encoding="utf-8")
    assert re.search(rf'"n">2</td><td><code>{COST}</code></td>\s*.*<summary>syntax error', report)
    assert "conflict markers" in report
