import io
import re
from pathlib import Path

import pytest
from nbformat import v4

import autograder
from autograder.checks.answers import model_answer
from autograder.course import masters
from autograder.course.labs import generated, labs
from autograder.demo.sample_class import answered
from autograder.grading.intake import download
from autograder.grading.intake.students import hand_ins
from autograder.grading.intake.submissions import submissions
from autograder.results.answers import is_untouched
from labkit.work import cells
from labkit.work.notebook import parse
from tests.grading.handing_in import (
    COST,
    WRONG,
    as_bytes,
    cost,
    folder_of,
    place,
    stripped,
    worked,
    zip_of,
)


def handed_in(tmp_path, files):
    with download.opened(folder_of(tmp_path / "in" / "sample1", files).parent) as found:
        return submissions(*hand_ins(found))


def rebuilt(notebook, lab="lab"):
    return masters.rebuilt(as_bytes(notebook), lab)


def test_one_students_bad_zip_is_their_problem_alone(tmp_path):
    bad = zip_of(io.BytesIO(), {"../lab.ipynb": worked()}).getvalue()
    [found] = handed_in(tmp_path, {"work.zip": bad})
    assert not found.content and "outside itself" in found.concerns[0].words


def test_a_file_past_the_limit_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "FILE_BYTES", 1000)
    [found] = handed_in(tmp_path, {"lab.ipynb": worked()})
    assert not found.content and "over the limit" in found.concerns[0].words


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "in" / "sample1").mkdir(parents=True)
    (tmp_path / "in" / "sample1" / "lab.ipynb").symlink_to(labs()["lab"].solved_path)
    [found] = handed_in(tmp_path, {})
    assert not found.content and "link" in found.concerns[0].words


@pytest.mark.parametrize("lab", labs())
def test_a_lab_is_told_by_its_content_alone(lab):
    for notebook in (answered(lab, {}), labs()[lab].solved()):
        assert masters.matcher().labs_in(parse(as_bytes(stripped(notebook)))) == [lab]


@pytest.mark.parametrize("lab", labs())
def test_a_sound_notebook_needs_no_repair(lab):
    assert rebuilt(answered(lab, {}), lab).work() == {}
    for notebook in (answered(lab, {}), labs()[lab].solved()):
        assert rebuilt(notebook, lab).repairs == []


@pytest.mark.parametrize("lab", ["lab", "credit-lab"])
def test_a_function_that_two_labs_have_is_told_by_its_arguments(lab):
    notebook = v4.new_notebook(cells=[v4.new_code_cell(model_answer(lab, "slice_report"))])
    assert masters.matcher().labs_in(parse(as_bytes(notebook))) == [lab]


def test_a_project_that_reuses_a_whole_lab_is_still_the_project():
    notebook = answered("project", {})
    notebook.cells += [v4.new_code_cell(model_answer("lab", n)) for n in labs()["lab"].exercises]
    assert masters.matcher().labs_in(parse(as_bytes(stripped(notebook)))) == ["project"]


def test_two_different_attempts_go_to_a_person(tmp_path):
    [found] = handed_in(tmp_path, {"a.ipynb": worked(), "b.ipynb": cost(WRONG)})
    assert list(map(str, found.concerns)) == [
        f"graded b.ipynb, but a.ipynb has other answers to {COST}"
    ]


@pytest.mark.parametrize(
    "odd",
    [
        [None, 3],
        [{"source": {"a": 1}, "metadata": 5, "id": []}],
        [{"cell_type": "code", "source": "x = \ud800"}],
    ],
)
def test_malformed_cells_do_no_harm(odd):
    notebook = worked()
    malformed = {**notebook, "cells": [*notebook.cells, *odd]}
    assert rebuilt(malformed).work() == rebuilt(worked()).work()


def test_written_answers_are_found_without_metadata():
    answers = {name: f"My answer to {name}." for name in labs()["lab"].questions}
    assert rebuilt(stripped(answered("lab", answers))).work() == answers


@pytest.mark.parametrize("cell", [v4.new_markdown_cell("Because."), v4.new_code_cell("# Because.")])
def test_an_answer_below_its_untouched_cell_counts(cell):
    question, notebook = next(iter(labs()["lab"].questions)), answered("lab", {})
    notebook.cells.insert(place(notebook, question) + 1, cell)
    assert rebuilt(notebook).work() == {question: cell.source}


@pytest.mark.parametrize("lab", labs())
def test_no_cell_of_a_release_is_the_students_own(lab):
    """Wherever it was published, with its set-up cell and the cell for a personal sample."""
    notebook = answered(lab, {})
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = cell.source.replace("](../", "](https://example.org/course/")
    added = (generated(cells.SET_UP, requirement="labkit"), generated(cells.ID, typed='"s 123"'))
    notebook.cells[:0] = added
    for copy in (rebuilt(notebook, lab), rebuilt(stripped(notebook), lab)):
        assert not any(slot.changed or slot.restored for slot in copy.slots)
        assert (copy.sample_id, is_untouched(copy)) == ("s 123", True)


def test_code_that_was_added_to_a_check_stays_whole():
    notebook, own = worked(), "if True:\n    x = 1\nelse:\n    x = 2"
    notebook.cells[place(notebook, f"check_{COST}")].source += f"\n{own}"
    assert [slot.cell.source for slot in rebuilt(notebook).slots if not slot.ours] == [own]


def test_an_answer_that_became_raw_keeps_its_text_and_says_so():
    notebook = cost(WRONG)
    notebook.cells[place(notebook, COST)].cell_type = "raw"
    [slot] = [slot for slot in rebuilt(notebook).slots if slot.retyped]
    assert (slot.name, slot.cell.source, slot.cell.is_code) == (COST, WRONG, True)


def test_a_deleted_cell_is_marked_as_restored():
    notebook = worked()
    first = next(cell for cell in notebook.cells if cell.cell_type == "code")
    notebook.cells.remove(first)
    assert [s.cell.source for s in rebuilt(notebook).slots if s.restored] == [first.source]


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        ("grading/intake", "grading.judge"),
        ("grading", "authoring"),
        ("results", "grading"),
        ("course", "grading"),
    ],
)
def test_imports_go_one_way(package, forbidden):
    above, _, name = f"autograder.{forbidden}".rpartition(".")
    imports = re.compile(rf"(from|import) {above}\.{name}\b|from {above} import .*\b{name}\b")
    files = list((Path(autograder.__path__[0]) / package).rglob("*.py"))
    assert files and [f.name for f in files if imports.search(f.read_text("utf-8"))] == []
