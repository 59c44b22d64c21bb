"""What a notebook says is for practice stays out of totals, marking pages and exports."""

import contextlib
import shutil

import pytest

from autograder.results import gradebook
from tests.grading.handing_in import COST, WRONG, folder_of, rows
from tests.grading.small_course import SMALL, not_running, small_course  # noqa: F401
from tests.results.helpers import add, feedback, labs_in, notebook, run, table, totals, under


@pytest.fixture
def count_fewer(small_course, tmp_path):  # noqa: F811
    """From the call on, `cost_per_order` and `the_advice` are for practice."""

    def change():
        folder = shutil.copytree(small_course, tmp_path / "labs")
        (folder / "counted.toml").write_text(f'{SMALL} = ["break_even_precision", "the_cost"]')
        stack.enter_context(labs_in(folder))

    with contextlib.ExitStack() as stack:
        yield change


def grade(tmp_path, **notebooks):
    source = folder_of(tmp_path / "in", {f"{n}/lab.ipynb": each for n, each in notebooks.items()})
    with not_running():
        assert run("grade", source, "--out", tmp_path / "out") == 0
    return tmp_path / "out"


def test_practice_is_left_out_and_still_gets_feedback(count_fewer, tmp_path, capsys):
    count_fewer()
    out = grade(tmp_path, ann=notebook(**{COST: WRONG}))
    said = capsys.readouterr().out
    assert f"do not count in {SMALL}: {COST}, the_advice." in said and "Warnings" not in said
    run("marks", out, "--out", tmp_path / "pages")
    assert under(capsys.readouterr().out, "marker-1.html") == [f"{SMALL}: the_cost (1)"]
    add(out, "ann,the_cost,2,,Kim")
    folder_of(tmp_path, {"sheet.csv": "Student,ID,Lab (7)\nPoints Possible,,5\nann,1,\n"})
    assert run("export", out, "--sheet", tmp_path / "sheet.csv") == 0
    assert rows(out / "upload.csv")[-1]["Lab (7)"] == "5"
    assert table(out, "totals")["ann"]["max_total"] == "5"
    with gradebook.opened(out / "course") as book:
        theirs = book.find_submission(SMALL, "ann")
        assert (theirs.score, theirs.max_score, theirs.needs_manual_grade) == (5, 5, False)
    told = feedback(out, "ann")
    assert "it is for practice" in told and "That is not the result." in told


def test_the_instructor_can_count_it_after_all(count_fewer, tmp_path):
    count_fewer()
    out = grade(tmp_path, ann=notebook())
    assert run("drop", out, "--item", COST, "--undo") == 0
    assert totals(grade(tmp_path, bob=notebook())) == {"ann": "8", "bob": "8"}
    with gradebook.opened(out / "course") as book:
        assert book.find_assignment(SMALL).max_score == 10


def test_a_class_that_was_told_that_it_counts_keeps_the_points(count_fewer, tmp_path):
    started = notebook()
    count_fewer()
    assert totals(grade(tmp_path, ann=started)) == {"ann": "8"}


@pytest.mark.parametrize("is_graded_before", [False, True])
def test_whoever_was_told_otherwise_is_named(count_fewer, is_graded_before, tmp_path, capsys):
    started = notebook()
    if is_graded_before:
        grade(tmp_path, ann=started)
    count_fewer()
    out = grade(tmp_path, ann=started, bob=notebook())
    capsys.readouterr()
    assert set(totals(out).values()) == {"8" if is_graded_before else "3"}
    told = "counts, but is for practice" if is_graded_before else "is left out, but counts"
    who = "bob" if is_graded_before else "ann"
    assert f"{COST} {told} in the notebooks of {who}." in capsys.readouterr().out
