"""A notebook that was started on a release is graded by today's checks, on its own text."""

import json

import nbformat
import pytest

from autograder.course import masters
from autograder.course.labs import labs
from autograder.course.masters import grade_id, master
from autograder.grading.pipeline import grade
from autograder.results.answers import own_text
from autograder.results.records import Results
from labkit.cli import main
from labkit.work.notebook import parse
from tests.grading.handing_in import as_bytes, folder_of, place, stripped
from tests.grading.small_course import quickly_graded
from tests.promises.samples import FORMAT_1, FORMAT_2

STARTED = {
    (folder.name, path.stem.removeprefix("started-")): path
    for folder in (FORMAT_1, FORMAT_2)
    for path in sorted(folder.glob("started-*.ipynb"))
}


def started(release, lab):
    return nbformat.v4.reads(STARTED[release, lab].read_text("utf-8"))


def answered_in(work):
    return [
        grade_id(cell)
        for cell in work.cells
        if cell.metadata.get("nbgrader", {}).get("solution")
        and "NotImplementedError" not in cell.source
        and "YOUR ANSWER HERE" not in cell.source
        and "*To do:" not in cell.source
    ]


@pytest.mark.parametrize("lose_metadata", [False, True])
@pytest.mark.parametrize(("release", "lab"), STARTED)
def test_only_the_students_own_cells_count_as_theirs(release, lab, lose_metadata):
    answers = answered_in(started(release, lab))
    read = parse(
        as_bytes(stripped(started(release, lab)) if lose_metadata else started(release, lab))
    )
    assert masters.matcher().labs_in(read) == [lab]
    rebuilt = masters.matcher().rebuilt(read, lab)
    assert [s.name or s.cell.source for s in rebuilt.slots if s.changed] == [
        "my_own = 1 + 1",
        *answers,
    ]
    assert set(filter(None, (own_text(slot, rebuilt) for slot in rebuilt.slots))) == {
        "my_own = 1 + 1",
        "A sample answer.",
    }
    assert lose_metadata or rebuilt.repairs == []
    # What would run is what their kernel had, in its order.
    theirs = [cell.source for cell in read.cells if cell.is_code]
    assert [slot.cell.source for slot in rebuilt.slots if slot.cell.is_code] == theirs


@pytest.mark.parametrize(("release", "lab"), STARTED)
def test_the_exercises_and_questions_keep_their_names_and_points(release, lab):
    cells = [cell.metadata.get("nbgrader", {}) for cell in started(release, lab).cells]
    then = {
        cell["grade_id"].removeprefix("check_"): cell["points"]
        for cell in cells
        if cell.get("grade")
    }
    assert then.items() <= (labs()[lab].exercises | labs()[lab].questions).items()


def test_the_marker_sees_the_question_that_the_student_saw(tmp_path):
    quickly_graded(
        folder_of(tmp_path / "in", {"s/my-lab.ipynb": started(FORMAT_1.name, "lab")}),
        tmp_path / "out",
    )
    results = Results(tmp_path / "out")
    [record] = results
    filed, theirs = (
        nbformat.from_dict(json.loads(results.filed(record).read_bytes())),
        started(FORMAT_1.name, "lab"),
    )
    nbformat.validate(filed)
    never_had = masters.rebuilt(results.notebook(record).read_bytes(), "lab").never_had
    for name in record.answers.keys() & labs()["lab"].questions.keys() - set(never_had):
        assert (
            filed.cells[place(filed, name) - 1].source
            == theirs.cells[place(theirs, name) - 1].source
        )


def test_cells_of_two_releases_in_one_notebook_are_all_ours():
    today, earlier = master("lab").released, started(FORMAT_1.name, "lab")
    texts = {cell.source for cell in today.cells}
    old = [
        c
        for c in earlier.cells
        if c.source not in texts and c.cell_type == "markdown" and not grade_id(c)
    ][:5]
    mixed = {**today, "cells": [*today.cells, *old]}
    rebuilt = masters.rebuilt(as_bytes(mixed), "lab")
    assert len(old) == 5 and not any(slot.changed for slot in rebuilt.slots)


@pytest.mark.slow
@pytest.mark.parametrize("release", [FORMAT_1.name, FORMAT_2.name])
def test_each_started_notebook_earns_what_it_answered(release, tmp_path):
    for lab in (lab for name, lab in STARTED if name == release):
        source = folder_of(tmp_path / lab, {f"s/my-{lab}.ipynb": started(release, lab)})
        grade(source, out := tmp_path / f"{lab}-results")
        earned = sum(
            labs()[lab].exercises.get(name, 0) for name in answered_in(started(release, lab))
        )
        assert [(record.score, record.status) for record in Results(out)] == [(earned, "graded")]


@pytest.mark.parametrize(("release", "lab"), STARTED)
def test_after_an_update_it_is_todays_notebook_with_the_same_work(release, lab, tmp_path):
    path = folder_of(tmp_path, {f"my-{lab}.ipynb": started(release, lab)}) / f"my-{lab}.ipynb"
    before = masters.rebuilt(path.read_bytes(), lab)
    assert main(["update", str(path)]) == 0
    after = masters.rebuilt(path.read_bytes(), lab)
    assert before.edition.name in (release, "") and after.edition.name == ""
    assert (after.work(), after.repairs, after.never_had) == (before.work(), [], [])
    assert [slot.cell.source for slot in after.slots if not slot.ours] == ["my_own = 1 + 1"]
