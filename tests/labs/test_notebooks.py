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
from labkit.checks.notices import MIME

LABS = [name for name, lab in labs().items() if lab.exercises]


def outputs_of(path, folder):
    ran = notebook.run(shutil.copyfile(path, folder / path.name))
    return [output for cell in ran.cells for output in cell.get("outputs", [])]


def notices(outputs):
    return [output.data[MIME]["kind"] for output in outputs if MIME in output.get("data", {})]


def trouble(outputs):
    return [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]


def test_the_generated_files_are_up_to_date():
    assert list(build.stale()) == []


def test_a_changed_source_makes_them_stale(monkeypatch):
    monkeypatch.setitem(labs()["lab"].exercises, "flag_top", 99)
    assert set(build.stale()) == {labs()["lab"].solved_path, labs()["lab"].student_path}


@pytest.mark.parametrize("name", LABS)
def test_an_untouched_lab_is_calm(name, tmp_path):
    outputs = outputs_of(labs()[name].student_path, tmp_path)
    assert trouble(outputs) == []
    assert notices(outputs).count("not-attempted") == len(labs()[name].exercises)
    assert not {"passed", "partial", "failed"} & set(notices(outputs))


@pytest.mark.parametrize(
    ("name", "data"),
    [(name, "simulated_data") for name in LABS] + [("lab", "real_data")],
)
def test_a_solved_lab_runs_and_says_where_its_data_came_from(
    name, data, request, tmp_path, monkeypatch
):
    monkeypatch.setenv("LABKIT_DATA", str(request.getfixturevalue(data)))
    outputs = outputs_of(labs()[name].solved_path, tmp_path)
    assert trouble(outputs) == []
    assert set(notices(outputs)) == {"passed"}
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 6
    assert ("Simulated" in outputs[0].text) == (data == "simulated_data")
    if name == "lab":
        card = (tmp_path / "my-card" / "MODEL_CARD.md").read_text(encoding="utf-8")
        assert ("simulated" in card) == (data == "simulated_data")
        assert card.count("To do:") == 4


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
