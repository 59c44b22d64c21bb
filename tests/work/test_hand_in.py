"""What the hand-in cell says in each editor. The notebook's own run is left out, to be quick."""

import os
import shutil
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from nbformat import v4
from traitlets.config import Config

from autograder.checks.answers import model_answer
from autograder.course.labs import labs
from autograder.demo.sample_class import answered
from labkit import card, course, hand_in
from labkit.work import cells, notebook
from labkit.work.readiness import assess
from tests.grading.handing_in import answer_name


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / ".ipython"))
    monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / "my-lab.ipynb"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}))
    shell.shown = []
    monkeypatch.setattr(hand_in, "get_ipython", lambda: shell)
    monkeypatch.setattr(hand_in, "display", lambda shown, **_: shell.shown.append(shown))
    monkeypatch.setattr(hand_in, "clear_output", lambda wait: None)
    monkeypatch.setattr(notebook, "execute", lambda *args: None)
    return shell


def work(**changed):
    """The lab with every question answered, but for the ones given here. None deletes the cell."""
    mine = notebook.read(course.ROOT / "week-04" / "lab.ipynb")
    for cell in mine.cells:
        if name := answer_name(cell):
            cell.source = changed.get(name, cell.source.replace(cells.NO_ANSWER, "Mine."))
    mine.cells = [cell for cell in mine.cells if cell.source is not None]
    return mine


def save(mine, name="my-lab.ipynb", ago=0):
    nbformat.write(mine, name)
    os.utime(name, (time.time() - ago,) * 2)


def said(shell, *args):
    hand_in.hand_in("lab", *args)
    return str(shell.shown[-1])


def test_finished_work_is_ready_and_the_file_is_named(shell, tmp_path):
    save(work(), ago=200)
    text = said(shell)
    assert text.startswith("Ready to hand in")
    assert f"`{tmp_path / 'my-lab.ipynb'}`" in text and "File > Download" in text


@pytest.mark.parametrize("keeps_metadata", [True, False])
def test_open_answers_are_listed_by_move(shell, keeps_metadata):
    rows = "**Intended use.** Calls.\n\n**Not for.** YOUR ANSWER HERE"
    mine = work(the_trade=cells.NO_ANSWER, the_threshold=" \n", how_sure=None, model_card=rows)
    for number, cell in enumerate([] if keeps_metadata else mine.cells):
        cell.metadata, cell.id = {}, f"new-{number}"
    save(mine)
    text = said(shell)
    assert text.startswith("Not finished yet") and "still to do: 4 of 8" in text
    listed = [line for line in text.splitlines() if line.startswith("- ")]
    assert [line[2:5] for line in listed] == ["1. ", "2. ", "6. ", "8. "]
    assert "Not for" in listed[-1] and "Intended use" not in listed[-1]


@pytest.fixture
def watched(shell, monkeypatch):
    """`watched(act)` puts a person at the screen, who does that while the cell waits."""
    shell.parent_header = {"content": {"allow_stdin": True}}
    return lambda act: monkeypatch.setattr(hand_in.time, "sleep", lambda _: act())


def test_it_is_never_ready_unless_the_file_was_saved_after_the_cell_began(shell, watched):
    save(work(), ago=200)
    watched(lambda: None)
    text = said(shell)
    assert text.startswith("Not saved") and "Nothing was checked" in text
    assert shell.shown[0].title == "Save this notebook now"
    watched(lambda: save(work(the_trade="")))
    assert said(shell).startswith("Not finished")


def test_after_save_as_the_copy_that_gets_saved_is_checked(shell, watched):
    save(work(the_trade=""), ago=9)
    save(work(the_trade=""), "final.ipynb", ago=9)
    watched(lambda: save(work(), "final.ipynb"))
    text = said(shell)
    assert text.startswith("Ready") and "final.ipynb`" in text


@pytest.mark.parametrize("bullet", ["- Data:", "- **Data:**", "Data:", "**Data.**", "1. Data:"])
def test_a_line_that_starts_with_a_rows_name_stays_in_its_row(bullet):
    own = f"These:\n\n{bullet} other shops.\n- Model: any other."
    text = f"{card.prompt('Not for')}\n\n{own}\n\nBefore using it: Test."
    found = card.rows_in(text, wanted=["Not for", "Before using it"])
    assert found == {"Not for": own, "Before using it": "Test."}


@pytest.mark.slow
def test_the_project_on_its_example_is_not_ready(tmp_path):
    mine = notebook.read(course.ROOT / "week-04" / "project.ipynb")
    for cell in mine.cells:
        cell.source = cell.source.replace(cells.NO_ANSWER, "Mine.")
    found = assess(mine, tmp_path / "my-project.ipynb")
    assert (
        found.code_works and "still to do" not in found.text and found.verdict == "Not finished yet"
    )
    assert "at most half" in str(found) and "problem card still has" in str(found)

    problem = next(cell for cell in mine.cells if "**The decision.**" in cell.source)
    problem.source = problem.source.replace("Example:", "Mine:")
    shutil.copy(next(tmp_path.glob("*/simulated-*.csv")), tmp_path / "mine.csv")
    for cell in mine.cells:
        cell.source = cell.source.replace("save_example(OUT)", '"mine.csv"')
    assert assess(mine, tmp_path / "my-project.ipynb").verdict == "Ready to hand in"


@pytest.mark.slow
def test_the_core_path_alone_is_ready(tmp_path):
    lab = labs()["credit-lab"]
    core = {name: model_answer(lab.name, name) for name in lab.exercises}
    core |= dict.fromkeys(lab.questions, "Mine.")
    mine = answered(lab.name, {name: core[name] for name in core if name not in lab.practice})
    found = assess(mine, tmp_path / "my-credit-lab.ipynb")
    assert lab.practice and found.verdict == "Ready to hand in" and "For practice" in found.text


@pytest.mark.parametrize(("typed", "title"), [('""', "Not finished"), ('"s-01"', "Ready")])
def test_a_personal_lab_needs_an_id(shell, typed, title):
    mine = work()
    mine.cells.insert(1, v4.new_code_cell(cells.TEMPLATES[cells.ID].format(typed=typed)))
    save(mine)
    assert said(shell).startswith(title) and "student id" in said(shell)


def test_the_card_is_made_from_the_notebooks_rows(shell, monkeypatch):
    def draft(ran, *args):
        shown = card.draft("my-card/MODEL_CARD.md", card.render("x", {"Data": "9 rows."}))
        ran.cells[-2].outputs = [v4.new_output("display_data", shown._repr_mimebundle_())]

    monkeypatch.setattr(notebook, "execute", draft)
    save(work())
    assert "has your rows" in said(shell)
    rows = card.rows_in((path := Path("my-card/MODEL_CARD.md")).read_text(encoding="utf-8"))
    assert (rows["Data"], rows["Not for"], rows["Before using it"]) == ("9 rows.", "Mine.", "Mine.")
    path.write_text("By hand.", encoding="utf-8")
    assert "by hand, so it was left" in said(shell) and said(shell).startswith("Not finished")
    assert [file.read_text() for file in path.parent.iterdir()] == ["By hand."]


def test_on_a_hub(shell, monkeypatch):
    monkeypatch.setenv("JUPYTERHUB_USER", "sample01")
    monkeypatch.setenv("JPY_SESSION_NAME", "course/my-lab.ipynb")
    save(work())
    assert "on the hub" in said(shell) and "Your file is" in said(shell)


def test_in_vs_code(shell, tmp_path):
    save(work(the_trade=""), ago=9)
    save(work(), "final.ipynb")
    shell.user_ns["__vsc_ipynb_file__"] = str(tmp_path / "final.ipynb")
    assert said(shell).startswith("Ready") and "Explorer" in said(shell)


def test_on_colab(shell, monkeypatch):
    reply = {"ipynb": work(the_trade="")}
    message = SimpleNamespace(blocking_request=lambda *args, **options: reply)
    monkeypatch.setitem(sys.modules, "google", SimpleNamespace())
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace(_message=message))
    text = said(shell)
    assert "1 of 8" in text and "cannot tell whether Colab has saved" in text
    assert "Download .ipynb" in text
    reply.clear()
    assert "cannot tell which file" in said(shell) and "Download .ipynb" in said(shell)


def test_an_editor_that_names_no_file(shell, monkeypatch):
    monkeypatch.delenv("JPY_SESSION_NAME")
    save(work(), "one.ipynb")
    assert "does not name the open file" in said(shell)
    save(work(), "two.ipynb")
    assert said(shell).startswith("This cell cannot tell which file is open")
    assert said(shell, "two.ipynb").startswith("Ready")
    assert said(shell, "three.ipynb").startswith("The notebook could not be checked")


@pytest.mark.parametrize("variable", [notebook.UNATTENDED, "NBGRADER_EXECUTION"])
def test_it_does_nothing_while_a_notebook_is_checked_or_graded(shell, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    hand_in.hand_in("lab")
    assert shell.shown == []
