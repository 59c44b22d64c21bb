"""The notebooks, run as a student runs them."""

import shutil

import nbformat
import pytest
from nbformat import v4

from autograder import build
from autograder.checks.answers import model_answer
from autograder.labs import labs
from autograder.sample_class import answered
from labkit import cli, notebook
from tests.labs.outputs import notices, outputs_of, trouble

LABS = [name for name, lab in labs().items() if lab.exercises]


def test_the_generated_files_are_up_to_date():
    assert list(build.stale()) == []


def test_a_changed_source_makes_them_stale(monkeypatch):
    monkeypatch.setitem(labs()["lab"].exercises, "flag_top", 99)
    assert set(build.stale()) == {labs()["lab"].solved_path, labs()["lab"].student_path}


@pytest.mark.parametrize("name", LABS)
def test_an_untouched_lab_is_calm(name, tmp_path):
    copy = shutil.copyfile(labs()[name].student_path, tmp_path / "mine.ipynb")
    outputs = outputs_of(notebook.run(copy))
    assert trouble(outputs) == []
    assert notices(outputs).count("not-attempted") == len(labs()[name].exercises)
    assert not {"passed", "partial", "failed"} & set(notices(outputs))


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
