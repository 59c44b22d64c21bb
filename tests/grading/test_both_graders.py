"""The solved labs earn full marks and the untouched ones none, here and under stock nbgrader."""

import subprocess
import sys

import nbformat
import pytest
from nbformat import v4
from nbgrader.utils import determine_grade

from autograder import stock
from autograder.cli import main
from autograder.course.labs import check_id, labs
from autograder.course.masters import master
from tests.grading.handing_in import COST, folder_of, full, grades, place, rows, worked
from tests.grading.outputs import notices, outputs_of, trouble

AUTOGRADED = [name for name, lab in labs().items() if lab.exercises]


@pytest.fixture(params=["simulated_data", "real_data"])
def data(request, monkeypatch):
    monkeypatch.setenv("LABKIT_DATA", str(request.getfixturevalue(request.param)))
    return request.param


def nbgrader(course, *words):
    done = subprocess.run(
        [sys.executable, "-m", "nbgrader", *words],
        cwd=course,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr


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
    assert found == {key: (score, "graded") for key, score in expected.items()}


def assert_ran_well(folder, simulated):
    """Stock nbgrader runs every cell, so its run also shows what a student would see."""
    notebook = nbformat.read(folder / f"{folder.name}.ipynb", 4)
    outputs = outputs_of(notebook)
    assert trouble(outputs) == []
    assert set(notices(outputs)) - {"hint", "card"} == {"passed"}
    drawing = [c for c in notebook.cells if c.cell_type == "code" and "plots." in c.source]
    assert len(drawing) >= 5
    for cell in drawing:
        assert any("image/png" in output.get("data", {}) for output in cell.outputs), cell.source
    assert ("Simulated" in outputs[0].text) == simulated
    if folder.name == "lab":
        card = (folder / "my-card" / "MODEL_CARD.md").read_text(encoding="utf-8")
        assert ("simulated" in card) == simulated
        assert card.count("To do:") == 4


def assert_calm(folder):
    outputs = outputs_of(nbformat.read(folder / f"{folder.name}.ipynb", 4))
    assert trouble(outputs) == []
    assert notices(outputs).count("not-attempted") == len(labs()[folder.name].exercises)
    assert not {"passed", "partial", "failed"} & set(notices(outputs))


@pytest.mark.slow
def test_stock_autograde(data, tmp_path):
    assert main(["course", str(tmp_path)]) == 0
    # The credit lab reads no orders, so one run of it is enough.
    names = [lab for lab in AUTOGRADED if lab != "credit-lab" or data == "simulated_data"]
    hand_in(tmp_path / "submitted", names)
    nbgrader(tmp_path, "autograde", "*")
    nbgrader(tmp_path, "export")
    found = {(r["student_id"], r["assignment"]): r["score"] for r in rows(tmp_path / "grades.csv")}
    for lab in names:
        assert_ran_well(tmp_path / "autograded/solved" / lab, simulated=data == "simulated_data")
        assert_calm(tmp_path / "autograded/untouched" / lab)
        assert (float(found["solved", lab]), float(found["untouched", lab])) == (full(lab), 0)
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


def check_with(*outputs):
    notebook = labs()["lab"].solved()
    cell = notebook.cells[place(notebook, check_id(COST))]
    cell.outputs = list(outputs)
    return cell


def test_under_stock_nbgrader_only_a_check_that_ran_earns_points():
    warning = v4.new_output("stream", name="stderr", text="careful")
    warned = check_with(warning, v4.new_output("execute_result", {"text/plain": "1.0"}))
    for cell, points in ((check_with(), 0), (warned, 1)):
        assert determine_grade(stock.RequirePoints().preprocess_cell(cell, {}, 0)[0])[0] == points


def test_stock_feedback_has_no_traceback_of_a_check():
    cell = check_with(v4.new_output("error", ename="Timeout", evalue="", traceback=["secret"]))
    assert "secret" not in str(stock.HideTracebacks().preprocess_cell(cell, {}, 0)[0])
