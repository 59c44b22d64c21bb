"""Later runs into the same folder."""

import dataclasses
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

from autograder import marking
from autograder.cli import main
from autograder.course.labs import check_id, labs
from autograder.course.masters import Master, master
from autograder.demo import sample_class
from autograder.grading import grade
from autograder.results import gradebook
from autograder.results.records import Results
from labkit.errors import InputError
from tests.grading.handing_in import (
    COST,
    WRONG,
    cost,
    folder_of,
    full,
    grades,
    place,
    rows,
    without_cost,
    worked,
)
from tests.grading.processes import survivors

QUESTION = next(iter(labs()["lab"].questions))


@pytest.fixture
def graded(once, tmp_path):
    """Both samples have full marks, and one written answer of sample1 has 1 point by hand."""

    def make(folder):
        notebook = worked(**{QUESTION: "Because."})
        folder_of(folder / "in", {"sample1/lab.ipynb": notebook, "sample2/lab.ipynb": notebook})
        grade(folder / "in", folder / "out")
        with gradebook.opened(folder / "out" / "course") as book:
            by_hand(book).manual_score, by_hand(book).needs_manual_grade = 1, False
            book.db.commit()

    shutil.copytree(once("two-graded", make), tmp_path, dirs_exist_ok=True)
    return tmp_path / "in", tmp_path / "out"


def by_hand(book):
    return book.find_grade(QUESTION, "lab", "lab", "sample1")


def total(out):
    row = rows(out / "totals.csv")[0]
    return float(row["total"]), int(row["unmarked"])


def test_nothing_is_marked_twice_and_no_original_is_altered(graded):
    source, out = graded
    before = {path: path.read_bytes() for path in source.rglob("*.*")}
    tally = grade(source, out)
    assert (tally.marked, tally.unchanged, tally.changes) == (0, 2, [])
    assert total(out) == (full() + 1, 0)
    assert {path: path.read_bytes() for path in source.rglob("*.*")} == before


def test_a_wrong_resubmission_gets_the_new_result_and_keeps_its_mark_by_hand(graded):
    source, out = graded
    folder_of(
        source, {"sample1/lab.ipynb": worked(**{COST: WRONG, QUESTION: "On second thought."})}
    )
    tally = grade(source, out)
    assert (tally.marked, tally.changes) == (1, [f"sample1, lab: {full():g} -> {without_cost():g}"])
    assert total(out) == (without_cost() + 1, 1)  # and the changed answer is to be seen again


def test_an_empty_resubmission_has_no_score_anywhere(graded):
    source, out = graded
    folder_of(source, {"sample1/lab.ipynb": ""})
    grade(source, out)
    assert grades(out)["sample1", "lab"]["score"] == ""
    assert "could not be graded" in (out / "feedback/sample1/lab.html").read_text(encoding="utf-8")
    with gradebook.opened(out / "course") as book:
        assert book.find_submission("lab", "sample1").score == by_hand(book).manual_score == 1


def test_an_unreadable_file_of_no_lab_puts_the_old_grade_in_doubt(graded, tmp_path):
    source, out = graded
    grade(folder_of(tmp_path / "later", {"sample1/final.ipynb": ""}), out)
    assert grades(out)["sample1", "lab"]["status"] == "needs-attention"
    assert grades(out)["sample2", "lab"]["status"] == "graded"
    grade(source, out)
    assert [row["status"] for row in grades(out).values()] == ["graded", "graded"]


def test_changed_checks_regrade_everyone_and_another_lab_adds_rows(graded, tmp_path, monkeypatch):
    _, out = graded
    monkeypatch.setattr(marking, "fingerprint", lambda lab: "changed")
    tally = grade(folder_of(tmp_path / "later", {"sample1/x.ipynb": worked("credit-lab")}), out)
    assert tally.marked == 3
    assert {key: (float(row["score"]), row["status"]) for key, row in grades(out).items()} == {
        ("sample1", "credit-lab"): (full("credit-lab"), "graded"),
        ("sample1", "lab"): (full(), "graded"),
        ("sample2", "lab"): (full(), "graded"),
    }


def without(name, check=None):
    solved = labs()["lab"].solved()
    for cell in filter(None, (name, check)):
        del solved.cells[place(solved, cell)]
    return Master(labs()["lab"], solved, solved)


def test_exercises_and_points_can_change_under_marks_given_by_hand(graded):
    source, out = graded
    sample1 = Results(out).of("sample1")[0]
    with gradebook.opened(out / "course") as book:
        most = gradebook.worth(book, ["lab"])
        gradebook.add_lab(book, without(COST, check_id(COST)))
        assert gradebook.total(gradebook.entries(book, sample1))[0] == without_cost() + 1

        dearer = labs()["lab"].solved()
        dearer.cells[place(dearer, QUESTION)].metadata.nbgrader.points += 5
        gradebook.add_lab(book, dataclasses.replace(master("lab"), solved=dearer))
        gradebook.enter(book, sample1, answered=[QUESTION], changed=[])
        assert gradebook.total(gradebook.entries(book, sample1)) == (full() + 1, most + 5)

        with pytest.raises(InputError, match="marks given by hand"):
            gradebook.add_lab(book, without(QUESTION))


def test_two_graders_do_not_share_a_folder(graded):
    source, out = graded
    with Results(out).locked(), pytest.raises(InputError, match="Another autograder"):
        grade(source, out)


def test_folders_that_would_be_overwritten_are_refused(graded, tmp_path, capsys):
    source, out = graded
    assert main(["grade", str(out / "course" / "submitted"), "--out", str(out)]) == 2
    mine = folder_of(tmp_path / "mine", {"grades.csv": "my own"})
    assert main(["grade", str(source), "--out", str(mine)]) == 2
    assert capsys.readouterr().err.count("another folder as --out") == 2
    assert (mine / "grades.csv").read_text(encoding="utf-8") == "my own"


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_a_killed_run_goes_on_to_the_same_grades(tmp_path):
    files = {f"s{seed}/lab.ipynb": sample_class.attempt("lab", seed) for seed in range(5)}
    source, out = folder_of(tmp_path / "in", files | {"z/lab.ipynb": cost(WRONG)}), tmp_path / "out"
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [sys.executable, "-m", "autograder", "grade", source, "--out", out, "--jobs", "1"]
    for ending, done in ((signal.SIGINT, 1), (signal.SIGKILL, 3)):
        with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as grader:
            while len(list(out.glob("course/submitted/*"))) < done and grader.poll() is None:
                time.sleep(0.01)
            grader.send_signal(ending)
        assert grader.returncode in (130, -signal.SIGKILL)
        assert survivors(str(scratch)) == []
        assert list(scratch.iterdir()) == []
        assert grades(out)["z", "lab"]["score"] == ""

    resumed = grade(source, out)
    assert resumed.unchanged >= 2 and resumed.marked >= 1
    grade(source, tmp_path / "whole", jobs=2)
    for name in ("grades.csv", "scores.csv", "totals.csv", "class-report.html"):
        assert (out / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()
