"""The generated notebooks, and `labkit check`."""

import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat import v4

from autograder.authoring import build
from autograder.checks.answers import model_answer
from autograder.course.guides import guides
from autograder.course.labs import labs
from autograder.demo.sample_class import answered
from labkit import cli
from labkit.work import cells, editions, notebook
from labkit.work.cells import FOR_PRACTICE
from tests.grading.outputs import notices, outputs_of, trouble

STARTED = Path(__file__).parents[1] / "promises" / "005ef18"


def test_the_generated_files_are_up_to_date():
    assert list(build.stale()) == []


def test_a_changed_source_makes_them_stale(monkeypatch):
    monkeypatch.setitem(labs()["lab"].exercises, "flag_top", 99)
    # Points are not in the visible checks, which are slow to compile.
    monkeypatch.setattr(
        build, "visible_checks", lambda lab: (build.VISIBLE / f"{lab}.jsonl").read_text("utf-8")
    )
    lab, earlier = labs()["lab"], [top / "lab.jsonl" for top in (editions.EARLIER, build.TEXTS)]
    assert set(build.stale()) == {lab.solved_path, lab.student_path, *earlier}


@pytest.mark.parametrize("lab", labs().values(), ids=labs())
def test_everything_that_is_marked_shows_its_points_and_limits(lab):
    given = notebook.read(lab.student_path).cells
    above = {b.id: a.source for a, b in zip(given, given[1:], strict=False)}
    for name, points in (lab.exercises | lab.questions).items():
        start = FOR_PRACTICE if name in lab.practice else f"**{points:g} point"
        worth = above[name].rpartition(f"\n\n{start}")[2]
        assert start in above[name]
        assert ("labkit.audit" in worth) == (name in lab.functions and name not in lab.practice)
        assert lab.name != "project" or "example" in worth
    for name, guide in guides(lab.name).items():
        assert all(f"\n- {criterion.text} (" in above[name] for criterion in guide.criteria)
        assert not guide.note or guide.note not in above[name]
    pointers = [cell for cell in given if f"../solutions/{lab.name}.ipynb" in cell.source]
    assert len(pointers) == bool(lab.questions)
    assert cells.role(given[-1].source) == cells.HAND_IN


@pytest.mark.parametrize("role", [cells.CHECK, cells.HINT])
def test_a_new_kernel_is_told_to_run_the_cells_above(role, capsys):
    exec(cells.TEMPLATES[role].format(exercise="flag_top"), {})
    assert "Run the cells above" in capsys.readouterr().out


def test_each_cell_that_waits_for_an_exercise_says_so_too(capsys):
    code = [c.source for lab in labs().values() for c in notebook.read(lab.student_path).cells]
    waiting = [source for source in code if "if tutor.ready(" in source]
    for source in waiting:
        exec(source, {})
    assert capsys.readouterr().out.count("Run the cells above") == len(waiting) > 20


def test_a_fault_in_the_input_is_shown_without_a_traceback(tmp_path):
    code = "from labkit.checks import Tutor\nTutor('no-lab', {})"
    ran = notebook.execute(v4.new_notebook(cells=[v4.new_code_cell(code)]), tmp_path / "a", 120)
    [error] = ran.cells[0].outputs
    assert error.traceback == [error.evalue] and "no-lab" in error.evalue


def test_the_set_up_cell_finds_a_user_site_folder_that_pip_has_just_made(tmp_path):
    pip = (
        "import pathlib, site; made = pathlib.Path(site.getusersitepackages(), 'labkit/orders'); "
        "made.mkdir(parents=True); (made / 'obtain.py').write_text('def if_needed(): pass')"
    )
    cell = cells.TEMPLATES[cells.SET_UP].replace('%pip install --quiet "{requirement}"', pip)
    env = {"PYTHONUSERBASE": str(tmp_path / "user")}
    said = subprocess.check_output([sys.executable, "-S", "-c", cell], cwd=tmp_path, env=env)
    assert b"is installed" in said


def test_the_set_up_cell_of_version_1_1_is_still_ours():
    lines = cells.TEMPLATES[cells.SET_UP].format(requirement="u").splitlines()
    source = "\n".join(line for line in lines if not line.strip().startswith("site"))
    assert (cells.role(source), cells.own_part(source)) == (cells.SET_UP, "")


@pytest.mark.parametrize("role", cells.TEMPLATES)
def test_a_generated_cell_is_told_from_what_a_student_adds_to_it(role):
    source = cells.TEMPLATES[role].format(exercise="f", lab="a-b", typed='"s 1"', requirement="u")
    own = "def f(x):\n    if x:\n        return 1\n    else:\n        return 2"
    assert (cells.role(source), cells.own_part(source), cells.role(own)) == (role, "", "")
    assert cells.own_part(f"{source}\n\n{own}".replace('"', "'")) == own


@pytest.mark.parametrize("typed", ['"012a"', "' 012a '  # me", "012a", '""012a', "“012a”"])
def test_an_id_is_read_without_running_its_cell(typed):
    assert cells.student_id(cells.TEMPLATES[cells.ID].format(typed=typed)) == "012a"
    assert cells.student_id(cells.TEMPLATES[cells.ID].format(typed='""')) == ""


@pytest.mark.slow
@pytest.mark.parametrize("name", labs())
def test_an_untouched_lab_is_calm(name, tmp_path):
    copy = shutil.copyfile(labs()[name].student_path, tmp_path / "mine.ipynb")
    outputs = outputs_of(notebook.run(copy))
    assert trouble(outputs) == []
    assert notices(outputs).count("not-attempted") == len(labs()[name].exercises)
    assert not {"passed", "partial", "failed"} & set(notices(outputs))


@pytest.mark.slow
@pytest.mark.parametrize("started", sorted(STARTED.glob("started-*.ipynb")), ids=lambda p: p.stem)
def test_a_notebook_started_on_the_first_release_still_runs(started, tmp_path):
    path = shutil.copy(started, tmp_path)
    if "project" in started.name:  # it draws charts that are gone, so it needs the update
        assert cli.main(["update", str(path)]) == 0
    outputs = outputs_of(notebook.run(Path(path)))
    assert trouble(outputs) == [] and not {"partial", "failed"} & set(notices(outputs))
    assert any("image/png" in output.get("data", {}) for output in outputs)


def check(added, tmp_path, capsys, *options):
    """`labkit check` on the credit lab's exercises, without the cells that draw."""
    work = answered(
        "credit-lab", {n: model_answer("credit-lab", n) for n in labs()["credit-lab"].exercises}
    )
    first = next(cell for cell in work.cells if cell.cell_type == "code")
    is_own = [cell.metadata.get("nbgrader", {}).get("solution") for cell in work.cells]
    own = [c for c, mine in zip(work.cells, is_own, strict=True) if mine or "## " in c.source]
    work.cells = [first, *own, *map(v4.new_code_cell, added)]
    nbformat.write(work, path := tmp_path / "mine.ipynb")
    before = path.read_bytes()
    code = cli.main(["check", str(path), *options])
    assert path.read_bytes() == before
    return code, capsys.readouterr().out


def test_labkit_check_passes_finished_work(tmp_path, capsys):
    code, out = check([], tmp_path, capsys)
    assert code == 0
    assert "3 of 3 exercises pass. Every cell ran." in out
    assert "still to do: 2 of 2" in out and "\n- 1. " in out and "for_whom" not in out
    assert out.endswith("Not finished yet.\n")


@pytest.mark.slow
def test_labkit_check_finds_work_that_ran_by_luck(tmp_path, capsys):
    redefined = "def add_interactions(frame): return frame"
    code, out = check(["print(later)", "later = 1", redefined], tmp_path, capsys)
    assert code == 1
    assert "The cell that starts `print(later)` stopped with NameError" in out
    assert "Not yet: `add_interactions`" in out
    assert "2 of 3 exercises pass" in out


@pytest.mark.parametrize("text", ["", "<<<<<<< HEAD\n{}", "[]", None])
def test_labkit_check_names_a_file_that_it_cannot_read(text, tmp_path, capsys):
    path = tmp_path / "broken.ipynb"
    if text is not None:
        path.write_text(text)
    assert cli.main(["check", str(path)]) == 2
    assert "broken.ipynb" in capsys.readouterr().err
