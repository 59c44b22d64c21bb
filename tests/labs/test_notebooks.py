"""The generated notebooks, and `labkit check`. Whole labs run in grading/test_both_graders.py."""

import nbformat
import pytest
from nbformat import v4

from autograder.authoring import build
from autograder.checks.answers import model_answer
from autograder.course.labs import labs
from autograder.demo.sample_class import answered
from labkit import cli


def test_the_generated_files_are_up_to_date():
    assert list(build.stale()) == []


def test_a_changed_source_makes_them_stale(monkeypatch):
    monkeypatch.setitem(labs()["lab"].exercises, "flag_top", 99)
    # Points are not in the visible checks, which are slow to compile.
    monkeypatch.setattr(
        build, "visible_checks", lambda lab: (build.VISIBLE / f"{lab}.jsonl").read_text("utf-8")
    )
    assert set(build.stale()) == {labs()["lab"].solved_path, labs()["lab"].student_path}


def check(cells, tmp_path, capsys, *options):
    """`labkit check` on the credit lab's exercises, without the cells that draw."""
    work = answered(
        "credit-lab", {n: model_answer("credit-lab", n) for n in labs()["credit-lab"].exercises}
    )
    first = next(cell for cell in work.cells if cell.cell_type == "code")
    own = [cell for cell in work.cells if cell.metadata.get("nbgrader", {}).get("solution")]
    work.cells = [first, *own, *map(v4.new_code_cell, cells)]
    nbformat.write(work, path := tmp_path / "mine.ipynb")
    before = path.read_bytes()
    code = cli.main(["check", str(path), *options])
    assert path.read_bytes() == before
    return code, capsys.readouterr().out


def test_labkit_check_passes_finished_work(tmp_path, capsys):
    code, out = check([], tmp_path, capsys)
    assert code == 0
    assert "6 of 6 exercises pass. Every cell ran." in out
    assert "Written answers still to do: for_whom" in out


def test_labkit_check_finds_work_that_ran_by_luck(tmp_path, capsys):
    redefined = "def rate_under_mix(rates, mix): return rates.mean()"
    code, out = check(["print(later)", "later = 1", redefined], tmp_path, capsys)
    assert code == 1
    assert "The cell that starts `print(later)` stopped with NameError" in out
    assert "Not yet: `rate_under_mix`" in out
    assert "5 of 6 exercises pass" in out


@pytest.mark.parametrize("text", ["", "<<<<<<< HEAD\n{}", "[]", None])
def test_labkit_check_names_a_file_that_it_cannot_read(text, tmp_path, capsys):
    path = tmp_path / "broken.ipynb"
    if text is not None:
        path.write_text(text)
    assert cli.main(["check", str(path)]) == 2
    assert "broken.ipynb" in capsys.readouterr().err
