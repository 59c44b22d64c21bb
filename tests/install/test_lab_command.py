"""`labkit lab`: the student's own copies, and the JupyterLab that opens them."""

import os
import sys

import pytest

from labkit import course
from labkit.cli import main
from labkit.work import workspace


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_copies_are_made_once_and_never_overwritten(here, capsys):
    assert main(["lab", "--no-open"]) == 0
    assert "SIMULATED" in capsys.readouterr().out
    copies = {f"my-{path.name}": workspace.own_copy(path).encode() for path in course.notebooks()}
    assert b"](my-credit-lab.ipynb)" in copies["my-lab.ipynb"]
    assert {path.name: path.read_bytes() for path in here.iterdir()} == copies
    (here / "my-lab.ipynb").write_text("my work", encoding="utf-8")
    (here / "my-credit-lab.ipynb").unlink()
    assert main(["lab", "--no-open"]) == 0
    assert (here / "my-lab.ipynb").read_text(encoding="utf-8") == "my work"
    assert (here / "my-credit-lab.ipynb").read_bytes() == copies["my-credit-lab.ipynb"]


def test_an_installed_course_brings_its_corrected_lesson_and_keeps_the_old(here, monkeypatch):
    monkeypatch.setattr(course, "IS_CLONE", False)
    assert main(["lab", "--no-open"]) == 0
    (lesson := here / "week-04" / "README.md").write_text("Old, with my notes.", encoding="utf-8")
    os.utime(lesson, (0, 0))
    assert main(["update"]) == 0
    assert lesson.read_bytes() == (course.ROOT / "week-04" / "README.md").read_bytes()
    assert lesson.with_name("my-0-README.md").read_text(encoding="utf-8") == "Old, with my notes."


@pytest.mark.parametrize("name", ["credit", "Credit-Lab", "my-credit-lab.ipynb"])
def test_a_lab_by_any_of_its_names(name):
    assert workspace.find(name).name == "credit-lab.ipynb"


def test_an_unknown_lab_lists_the_known_ones(here, capsys):
    assert main(["lab", "cerdit"]) == 2
    assert "credit-lab" in capsys.readouterr().err
    assert not list(here.iterdir())


def test_the_wrong_folder_gets_advice(here, monkeypatch, capsys):
    main(["lab", "--no-open"])
    (here / "my-card").mkdir()
    monkeypatch.chdir(here / "my-card")
    assert main(["check", "my-lab.ipynb"]) == main(["update"]) == 2
    said = capsys.readouterr().err
    assert said.count(f" in {here}. ") == 2 and "Errno" not in said
    assert f'"{os.path.join("..", "my-lab.ipynb")}"' in said


def test_without_jupyterlab_it_says_what_to_open(here, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "jupyterlab", None)
    assert main(["lab", "credit"]) == 0
    assert "Open my-credit-lab.ipynb in your editor" in capsys.readouterr().out
