import pytest

from autograder.cli import main
from autograder.commands import demo
from autograder.course.labs import labs
from autograder.demo import sample_class
from tests.grading.handing_in import rows
from tests.grading.small_course import quickly_graded


def test_the_sample_class_has_every_lab_with_exercises_and_every_status(tmp_path):
    sample_class.write_download(tmp_path / "class.zip")
    chosen = [name for name, lab in labs().items() if lab.exercises]
    quickly_graded(tmp_path / "class.zip", tmp_path / "out", for_labs=chosen)
    graded = rows(tmp_path / "out/grades.csv")
    assert {row["lab"] for row in graded} == {"", *chosen}
    assert {row["status"] for row in graded} == {"graded", "repaired", "needs-attention"}


@pytest.mark.slow
def test_the_demo_shows_a_spread_of_marks_and_mishaps(tmp_path, capsys, monkeypatch):
    run_solved = demo._run_solved  # the other labs run in a kernel in other tests
    monkeypatch.setattr(
        demo, "_run_solved", lambda lab: run_solved(lab) if lab == "credit-lab" else (True, lab)
    )
    assert main(["demo", "--out", str(tmp_path)]) == 0
    said, graded = capsys.readouterr().out, rows(tmp_path / "grades.csv")
    assert "points, no errors" in said and "conflict markers" in said
    assert all(row["student"] in said for row in graded)
    assert {row["status"] for row in graded} == {"graded", "repaired", "needs-attention"}
    assert {row["lab"] for row in graded} >= {"lab", "credit-lab", "review-lab"}
    assert len({row["score"] for row in graded}) > 5
