from autograder.cli import main
from autograder.commands import demo
from tests.grading.handing_in import rows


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
    assert len({row["score"] for row in graded}) > 5
