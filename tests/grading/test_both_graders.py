"""The solved labs earn full marks and the untouched ones none, here and under stock nbgrader."""

import re
import subprocess
import sys

import pytest

from autograder.cli import main
from autograder.course.labs import labs
from autograder.course.masters import master
from autograder.results import gradebook
from labkit.work import notebook as kernel
from tests.grading.handing_in import (
    COST,
    cost,
    cost_that,
    folder_of,
    full,
    grades,
    rows,
    stripped,
    without_cost,
    worked,
)
from tests.grading.outputs import notices, outputs_of, trouble

AUTOGRADED = [name for name, lab in labs().items() if lab.exercises]


@pytest.fixture(params=["simulated_data", "real_data"])
def data(request, monkeypatch):
    monkeypatch.setenv("LABKIT_DATA", str(request.getfixturevalue(request.param)))
    return request.param


def nbgrader(course, *words, may_fail=False):
    done = subprocess.run(
        [sys.executable, "-m", "nbgrader", *words],
        cwd=course,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0 or may_fail, done.stderr
    return done.stderr


def hand_in(folder, names):
    for lab in names:
        both = {"solved": master(lab).solved, "untouched": master(lab).released}
        folder_of(folder, {f"{who}/{lab}/{lab}.ipynb": notebook for who, notebook in both.items()})
    return folder


@pytest.mark.slow
def test_autograder_grade(data, tmp_path):
    assert (
        main(["grade", str(hand_in(tmp_path / "in", labs())), "--out", str(tmp_path / "out")]) == 0
    )
    found = {key: (r["score"], r["status"]) for key, r in grades(tmp_path / "out").items()}
    expected = {("untouched", lab): "0" for lab in labs()}
    expected |= {("solved", lab): f"{full(lab):g}" for lab in AUTOGRADED}
    expected["solved", "project"] = ""  # no score until a person has marked it
    status = {("solved", "review-lab"): "needs-attention"}  # it answers the public sample cases
    assert found == {key: (score, status.get(key, "graded")) for key, score in expected.items()}


def in_a_kernel(notebook, folder, lab):
    path = folder_of(folder, {f"{lab}.ipynb": notebook}) / f"{lab}.ipynb"
    return kernel.run(path)


def assert_ran_well(folder, lab, simulated):
    notebook = in_a_kernel(master(lab).solved, folder, lab)
    outputs = outputs_of(notebook)
    assert trouble(outputs) == []
    if labs()[lab].is_review:  # its answers are read, and not judged, before they are handed in
        return
    assert set(notices(outputs)) - {"hint", "card"} == {"passed"}
    code = [c for c in notebook.cells if c.cell_type == "code" and not c.source.startswith("def ")]
    drawing = [cell for cell in code if re.search(r"plots\.|_chart\(", cell.source)]
    assert len(drawing) >= 5
    for cell in drawing:
        assert any("image/png" in output.get("data", {}) for output in cell.outputs), cell.source
    assert ("Simulated" in outputs[0].text) == simulated
    if lab == "lab":
        card = (folder / "my-card" / "MODEL_CARD.md").read_text(encoding="utf-8")
        assert ("simulated" in card) == simulated
        assert card.count("To do:") == 4


def assert_calm(folder, lab):
    outputs = outputs_of(in_a_kernel(master(lab).released, folder, lab))
    assert trouble(outputs) == []
    assert notices(outputs).count("not-attempted") == len(labs()[lab].exercises)
    assert not {"passed", "partial", "failed"} & set(notices(outputs))


@pytest.mark.slow
def test_what_a_student_sees(data, tmp_path):
    # The other labs read no orders, so one run of each is enough.
    for lab in AUTOGRADED:
        if data == "simulated_data" or lab not in ("credit-lab", "review-lab"):
            assert_ran_well(tmp_path / "solved" / lab, lab, simulated=data == "simulated_data")
        if data == "real_data" and lab not in ("credit-lab", "review-lab"):
            assert_calm(tmp_path / "untouched" / lab, lab)


@pytest.mark.slow
def test_stock_autograde(tmp_path):
    assert main(["course", str(tmp_path)]) == 0
    hand_in(tmp_path / "submitted", AUTOGRADED)
    nbgrader(tmp_path, "autograde", "*")
    nbgrader(tmp_path, "export")
    found = {(r["student_id"], r["assignment"]): r["score"] for r in rows(tmp_path / "grades.csv")}
    for lab in AUTOGRADED:
        counted = full(lab) - sum(labs()[lab].exercises.get(n, 0) for n in labs()[lab].practice)
        assert (float(found["solved", lab]), float(found["untouched", lab])) == (counted, 0)
    with gradebook.opened(tmp_path) as book:
        assert book.find_assignment("credit-lab").max_code_score == float(
            found["solved", "credit-lab"]
        )
    nbgrader(tmp_path, "generate_feedback", "lab", "--student", "untouched")
    page = (tmp_path / "feedback/untouched/lab/lab.html").read_text(encoding="utf-8")
    assert COST in page
    assert not any(secret in page for secret in ("HIDDEN TESTS", "SOLUTION", "MARK SCHEME"))


@pytest.mark.slow
def test_the_stock_commands_work_on_what_grade_leaves(tmp_path):
    files = {
        "sample1/lab/lab.ipynb": worked(),
        "sample1/lab/timestamp.txt": "2025-03-01 10:00:00 UTC",
    }
    source, course = folder_of(tmp_path / "submitted", files), tmp_path / "out" / "course"
    assert main(["grade", str(source), "--out", str(course.parent)]) == 0
    nbgrader(course, "generate_assignment", "lab")
    nbgrader(course, "generate_feedback", "lab")
    nbgrader(course, "export")
    assert "HIDDEN" not in (course / "release/lab/lab.ipynb").read_text(encoding="utf-8")
    assert (course / "feedback/sample1/lab/lab.html").exists()
    [row] = rows(course / "grades.csv")
    assert (float(row["score"]), row["timestamp"]) == (full(), "2025-03-01 10:00:00")


@pytest.mark.slow
def test_stock_autograde_needs_consent_to_run_unconfined_and_flags_a_doubt(tmp_path):
    assert main(["course", str(tmp_path)]) == 0
    with (tmp_path / "nbgrader_config.py").open("a") as config:
        config.write("from autograder.grading.worker import confinement as c0\nc0.methods = list")
    answer = cost_that("miss_cost = int(open('costs.txt').read())")
    folder_of(tmp_path / "submitted", {"sample1/lab/lab.ipynb": stripped(cost(answer))})
    assert "--unconfined" in nbgrader(tmp_path, "autograde", "lab", may_fail=True)
    assert not (tmp_path / "autograded").exists()

    assert main(["course", str(tmp_path), "--unconfined"]) == 0
    said = nbgrader(tmp_path, "autograde", "lab")
    assert "UNCONFINED" in said and "the file costs.txt is not here" in said
    with gradebook.opened(tmp_path) as book:
        handed_in = book.find_submission_notebook("lab", "lab", "sample1")
        assert (handed_in.score, handed_in.flagged) == (without_cost(), True)
