"""The hand-in cell, `labkit update` and the grader find the same things in a notebook."""

import pytest
from nbformat import v4

from autograder.course import masters
from autograder.course.labs import labs
from autograder.course.masters import grade_id
from labkit.work import matching, notebook, readiness, updating
from tests.grading import odd_class
from tests.grading.handing_in import COST, RIGHT, WRONG, as_bytes, cost, place, stripped, worked
from tests.promises.samples import FORMAT_1

QUESTION = "the_trade"


def under_the_placeholder():
    mine = worked()
    mine.cells.insert(place(mine, QUESTION) + 1, v4.new_markdown_cell("First half. Second half."))
    return mine


def typed_into_the_question():
    mine = worked()
    mine.cells[place(mine, QUESTION) - 1].source += "\n\nFirst half. Second half."
    return mine


def in_two_cells():
    mine = worked(**{QUESTION: "First half."})
    mine.cells.insert(place(mine, QUESTION) + 1, v4.new_markdown_cell("Second half."))
    return mine


def as_released():
    mine = worked(**{QUESTION: "First half. Second half."})
    del mine.cells[place(mine, QUESTION) + 1]  # the cell that points to the model answers
    return mine


ELSEWHERE = [under_the_placeholder, typed_into_the_question, in_two_cells, as_released]


def odd_notebooks():
    rows = odd_class.LOSES_ONE | odd_class.DOUBTFUL
    makers = odd_class.FULL_MARKS | odd_class.TWO_LABS | {k: row[0] for k, row in rows.items()}
    makers |= {make.__name__: make for make in ELSEWHERE}
    del makers["huge output"]
    for name, make in makers.items():
        made = make()
        for file, content in {".ipynb": made}.items() if "cells" in made else made.items():
            if file.endswith(".ipynb"):
                yield name, as_bytes(content)
    for path in FORMAT_1.parent.glob("*/started-*.ipynb"):
        yield path.name, path.read_bytes()


def bare(content):
    """As an editor saves it that drops all metadata."""
    kinds = {True: "code", False: "markdown"}
    found = notebook.parse(content).cells
    return as_bytes({"cells": [{"cell_type": kinds[c.is_code], "source": c.source} for c in found]})


def findings(matcher, content):
    saved = notebook.parse(content)
    rebuilt = [matcher.rebuilt(saved, lab) for lab in sorted(matcher.labs_in(saved))]
    return [
        (each.edition.lab, each.edition.name, each.work(), each.repairs, each.never_had)
        for each in rebuilt
    ]


def test_a_student_with_digests_alone_finds_what_the_grader_finds_in_every_odd_notebook():
    student, count = matching.installed(), 0
    for name, content in odd_notebooks():
        for each in (content, bare(content)):
            assert findings(student, each) == findings(masters.matcher(), each) != [], name
            count += 1
    assert count > 150


@pytest.fixture
def ran(monkeypatch):
    """The notebook that the hand-in cell would run."""
    kept = []
    monkeypatch.setattr(notebook, "execute", lambda runnable, *_: kept.append(runnable))
    return kept


def after_update(mine):
    ours = notebook.read(labs()["lab"].student_path)
    rebuilt = matching.installed().rebuilt(notebook.parse(mine), "lab")
    return updating.updated(mine, rebuilt, ours).notebook


@pytest.mark.parametrize("saved", [lambda mine: mine, stripped])
@pytest.mark.parametrize("make", ELSEWHERE)
def test_an_answer_outside_its_cell_is_done_and_whole_for_all_three(make, saved, ran, tmp_path):
    mine = saved(make())
    assert "still to do: 7 of 8" in readiness.assess(mine, tmp_path / "my.ipynb").text
    for version in (mine, after_update(mine)):
        slots = masters.rebuilt(as_bytes(version), "lab").answer_cells(QUESTION)
        assert " ".join(slot.cell.source for slot in slots).split() == [
            *("First", "half.", "Second", "half.")
        ]


def test_of_two_definitions_without_metadata_the_last_is_the_answer():
    mine = stripped(cost(WRONG, after=[RIGHT]))
    assert masters.rebuilt(as_bytes(mine), "lab").slot(COST).cell.source == RIGHT
    assert [c.source for c in after_update(mine).cells if grade_id(c) == COST] == [RIGHT]


def test_the_functions_alone_are_the_lab_and_are_run_with_its_imports(ran, tmp_path):
    found = readiness.assess(odd_class.answers_alone(), tmp_path / "my.ipynb")
    assert "still to do: 8 of 8" in found.text
    code = [cell.source for cell in ran[0].cells]
    assert 'Tutor("lab"' in code[0] and not any("NotImplementedError" in text for text in code)


def test_a_notebook_that_is_no_lab_is_run_and_is_not_ready(ran, tmp_path):
    found = readiness.assess(v4.new_notebook(cells=[v4.new_code_cell("1")]), tmp_path / "a.ipynb")
    assert ran[0].cells[0].source == "1" and "none of the course's labs" in str(found)
    assert found.code_works and not found.finished


def test_an_edited_cell_of_ours_is_known_without_metadata():
    mine = worked()
    next(cell for cell in mine.cells if cell.cell_type == "code").source += "\nimport math"
    slots = masters.rebuilt(as_bytes(stripped(mine)), "lab").slots
    assert not any(slot.restored for slot in slots)
    assert [slot.added for slot in slots if slot.changed and not slot.name] == ["import math"]
