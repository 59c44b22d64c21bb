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
    copies = {f"my-{path.name}": path.read_bytes() for path in course.notebooks()}
    assert "my-lab.ipynb" in copies
    assert {path.name: path.read_bytes() for path in here.iterdir()} == copies
    (here / "my-lab.ipynb").write_text("my work", encoding="utf-8")
    (here / "my-credit-lab.ipynb").unlink()
    assert main(["lab", "--no-open"]) == 0
    assert (here / "my-lab.ipynb").read_text(encoding="utf-8") == "my work"
    assert (here / "my-credit-lab.ipynb").read_bytes() == copies["my-credit-lab.ipynb"]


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
