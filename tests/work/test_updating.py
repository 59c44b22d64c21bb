"""`labkit update`: the course's newer text arrives, and nothing of the student's is lost."""

import copy
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat import v4

from autograder.authoring import variants
from autograder.course.labs import labs
from labkit import course
from labkit.cli import main
from labkit.work import cells, notebook, workspace
from tests.grading.handing_in import answer_name

FIRST_RELEASE = Path(__file__).parents[1] / "promises" / "005ef18"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    """An empty folder to work in, and a copy of the course that a test may correct."""
    shutil.copytree(course.ROOT / "week-04", tmp_path / "course" / "week-04")
    monkeypatch.setattr(course, "ROOT", tmp_path / "course")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


def current(lab="lab"):
    return nbformat.reads(workspace.own_copy(course.ROOT / "week-04" / f"{lab}.ipynb"), 4)


def publish(changed):
    nbformat.write(changed, course.ROOT / "week-04" / "lab.ipynb")


def reword(cell, text):
    cell.source, cell.id = text, cells.id_from(text)


def place(given, name):
    return [answer_name(cell) for cell in given.cells].index(name)


def answer_all(given):
    for cell in given.cells:
        if name := answer_name(cell):
            mine = cell.source.replace("raise NotImplementedError()", f"return 'my {name}'")
            cell.source = mine if cell.cell_type == "code" else f"My answer to {name}: 5% à 7%."
    return answers(given)


def answers(given):
    return {answer_name(cell): cell.source for cell in given.cells if answer_name(cell)}


def sources(given):
    return [cell.source for cell in given.cells]


def as_saved(given):
    return given


def without_metadata(given):
    given.metadata, given.nbformat_minor = {}, 0
    for cell in given.cells:
        cell.metadata = {}
        del cell["id"]
    return given


def with_new_ids(given):
    for number, cell in enumerate(without_metadata(given).cells):
        cell.metadata = {"id": f"colab{number}"}
    return given


EDITORS = pytest.mark.parametrize("saved", [as_saved, without_metadata, with_new_ids])


def update(given, lab="lab"):
    path = Path(f"my-{lab}.ipynb")
    nbformat.write(copy.deepcopy(given), path)
    before = path.read_bytes()
    assert main(["update"]) == 0
    after = path.read_bytes()
    assert after == before or Path(f"my-backups/my-{lab}-1.ipynb").read_bytes() == before
    assert main(["update"]) == 0 and path.read_bytes() == after
    nbformat.validate(result := notebook.read(path))
    return result


def told_of_newer_text(capsys):
    capsys.readouterr()
    main(["lab", "--no-open"])
    return "newer text" in capsys.readouterr().out


@EDITORS
@pytest.mark.parametrize("lab", ["lab", "credit-lab", "drift-lab", "project"])
def test_a_notebook_started_on_the_first_release(lab, saved):
    started = notebook.read(FIRST_RELEASE / f"started-{lab}.ipynb")
    written = answer_all(started)
    for cell in started.cells:
        cell.source = cell.source.replace("# tutor.hint", " tutor.hint")
    started.cells.append(v4.new_markdown_cell("A note to myself."))
    result, own = update(saved(started), lab), ["my_own = 1 + 1", "A note to myself."]
    expected = [written.get(answer_name(cell), cell.source) for cell in current(lab).cells]
    assert [text for text in sources(result) if text not in own] == expected
    assert [text for text in sources(result) if text in own] == own
    assert answers(result).items() >= written.items()


def test_an_untouched_notebook_of_the_first_release_becomes_the_current_one():
    started = notebook.read(FIRST_RELEASE / "started-project.ipynb")
    del started.cells[3]
    started.cells[place(started, "costs")].source = cells.NO_ANSWER
    assert update(without_metadata(started), "project") == current("project")


@EDITORS
def test_a_correction_is_announced_and_merged(saved, capsys):
    mine, corrected = current(), current()
    written = answer_all(mine)
    at = place(mine, "cost_per_order")
    mine.cells[at].outputs = [v4.new_output("stream", text="kept")]
    mine.cells.insert(at, v4.new_code_cell("def helper(): ..."))
    nbformat.write(saved(copy.deepcopy(mine)), "my-lab.ipynb")
    assert not told_of_newer_text(capsys)
    reword(corrected.cells[place(corrected, "the_trade") - 1], "A question in other words.")
    corrected.cells.insert(at, v4.new_markdown_cell("A new paragraph."))
    del corrected.cells[2]
    publish(corrected)
    assert told_of_newer_text(capsys)
    result = update(saved(mine))
    assert not told_of_newer_text(capsys)
    expected = [written.get(answer_name(cell), cell.source) for cell in corrected.cells]
    expected.insert(at, "def helper(): ...")
    assert sources(result) == expected and answers(result) == written
    assert result.cells[place(result, "cost_per_order")].outputs[0].text == "kept"


@EDITORS
def test_a_cell_that_both_changed_is_kept_twice_and_the_students_runs_last(saved, capsys):
    mine, corrected = current(), current()
    at = next(i for i, cell in enumerate(mine.cells) if "Tutor(" in cell.source)
    mine.cells[at].source += "\nimport math"
    edited = mine.cells[at].source
    reword(corrected.cells[at], corrected.cells[at].source + "\nimport json")
    reword(corrected.cells[0], "# Another title")
    publish(corrected)
    assert sources(update(saved(mine)))[at : at + 2] == [corrected.cells[at].source, edited]
    assert "you had edited" in capsys.readouterr().out


def test_an_edit_stays_in_place_where_the_course_changed_nothing():
    mine, corrected = current(), current()
    mine.cells[1].source += "\n# mine"
    reword(corrected.cells[0], "# Another title")
    publish(corrected)
    assert sources(update(mine)) == ["# Another title", *sources(mine)[1:]]


def test_an_up_to_date_notebook_is_not_rewritten(capsys):
    mine = current()
    answer_all(mine)
    mine.cells[1].source += "\n# mine"
    mine.cells.insert(5, nbformat.from_dict(mine.cells[0] | {"id": "a-copy"}))
    assert update(mine) == mine and not Path("my-backups").exists()


def test_copies_additions_and_lines_that_the_course_once_had_are_kept():
    mine = notebook.read(FIRST_RELEASE / "started-lab.ipynb")
    at = place(mine, "threshold_table")
    first_try = mine.cells[at].source
    second_try = nbformat.from_dict(mine.cells[at] | {"id": "b", "source": f"{first_try} # 2"})
    mine.cells[at + 1].source += "\nprint('by the check')"
    mine.cells[at + 2].source += "\nprint('by the hint')"
    mine.cells.insert(at + 1, second_try)
    mine.cells.insert(2, v4.new_code_cell("tutor.progress()"))
    result = update(mine)
    assert answers(result)["threshold_table"] == second_try.source
    assert sources(result).index(first_try) < place(result, "threshold_table")
    assert "tutor.progress()" in sources(result)
    assert sum(text.count("print('by the") for text in sources(result)) == 2


def test_an_answer_in_two_cells_stays_whole():
    mine = current()
    answer_all(mine)
    mine.cells.insert(place(mine, "the_trade"), v4.new_markdown_cell("A thought."))
    texts = sources(mine)
    result = update(without_metadata(mine))
    assert sources(result) == texts and answers(result)["the_trade"] == "A thought."


@EDITORS
def test_an_answer_that_was_typed_into_its_question_moves_to_its_own_cell(saved):
    mine = current()
    mine.cells[place(mine, "the_trade") - 1].source += "\n\nPrecision rises."
    expected = sources(current())
    expected[place(mine, "the_trade")] = "Precision rises."
    assert sources(update(saved(mine))) == expected


@EDITORS
def test_a_typed_id_is_kept(saved):
    path = course.ROOT / "week-04" / "lab.ipynb"
    path.write_bytes(variants.notebook(labs()["lab"], variants.Variant((), personal=True)))
    mine, corrected = current(), current()
    for cell in mine.cells:
        cell.source = cell.source.replace('STUDENT_ID = ""', 'STUDENT_ID = "s-01"')
    texts = sources(mine)
    reword(corrected.cells[0], "# Another title")
    publish(corrected)
    assert sources(update(saved(mine))) == ["# Another title", *texts[1:]]


def test_a_file_that_is_no_lab_is_left_alone_and_stops_no_other(capsys):
    Path("my-broken.ipynb").write_text("<<<<<<<")
    nbformat.write(v4.new_notebook(cells=[v4.new_code_cell("1")]), "my-notes.ipynb")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    shutil.copy(FIRST_RELEASE / "started-drift-lab.ipynb", "my-renamed.ipynb")
    assert main(["update"]) == 2
    assert {path: path.read_bytes() for path in before} == before
    assert "my-renamed.ipynb: updated" in capsys.readouterr().out
