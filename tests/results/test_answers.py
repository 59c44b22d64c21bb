"""An answer's digest changes when that answer does, and its earlier text stays."""

import shutil

import pytest
from nbformat import v4

from autograder.results import answers
from autograder.results.records import Results
from tests.grading.handing_in import COST, RIGHT, folder_of, place, worked
from tests.grading.small_course import SMALL, quickly_graded, small_course  # noqa: F401

LONG = "A miss costs ten times as much as a false alarm, so the threshold should be low."
BOTH = {"the_cost": LONG, "the_advice": f"Use it. {LONG}"}


def handed_in(tmp_path, notebook, files=None):
    shutil.rmtree(tmp_path / "in", ignore_errors=True)
    folder_of(tmp_path / "in" / "sample", {"small-lab.ipynb": notebook} | (files or {}))
    quickly_graded(tmp_path / "in", tmp_path / "out")
    [record] = results = Results(tmp_path / "out")
    assert record.answers == answers.of(results, record).digests
    return record


def with_note(notebook, position):
    notebook.cells.insert(position, v4.new_markdown_cell("One more thought."))
    return notebook


def continued():
    return with_note(worked(SMALL, **BOTH), place(worked(SMALL), "the_cost") + 1)


def answered(**changes):
    return lambda: worked(SMALL, **BOTH | changes)


@pytest.mark.parametrize(
    ("first", "second", "files", "changed"),
    [
        (answered(), answered(the_cost=f"{LONG} Really."), {}, {"the_cost"}),
        (answered(), answered(the_cost=LONG.replace(" ", "\n")), {}, set()),
        (answered(), answered(), {"mine.pdf": "%PDF", "notes.md": "Notes."}, set()),
        (answered(), answered(**{COST: f"{RIGHT}# fixed"}), {}, {COST}),
        (answered(the_cost="Low."), answered(the_cost="Low.", **{COST: "# ?"}), {}, {COST}),
        (
            answered(the_cost="Low."),
            answered(the_cost="Low.", the_advice="No."),
            {},
            {"the_advice"},
        ),
        (answered(), lambda: with_note(answered()(), 1), {}, set()),
        (answered(), continued, {}, {"the_cost"}),
        *(
            (answered(the_cost=text), answered(the_cost=text), {"mine.pdf": "%PDF"}, {"the_cost"})
            for text in ("", "See my PDF.", f"{LONG} The rest is in mine.pdf.")
        ),
        (answered(the_cost=""), answered(the_cost="", the_advice="1. Low."), {}, set(BOTH)),
    ],
)
def test_what_a_resubmission_changes(tmp_path, first, second, files, changed):
    before, after = handed_in(tmp_path, first()), handed_in(tmp_path, second(), files)
    assert {
        name for name in after.answers if after.answers[name] != before.answers[name]
    } == changed


def test_each_earlier_text_is_found_by_its_digest(tmp_path):
    texts = [f"{LONG} Version {number}." for number in range(3)]
    records = [handed_in(tmp_path, worked(SMALL, the_cost=text)) for text in texts]
    results, latest = Results(tmp_path / "out"), records[-1]
    found = [answers.earlier(results, latest, "the_cost", r.answers["the_cost"]) for r in records]
    assert [answer.text for answer in found] == texts
    assert answers.earlier(results, latest, "the_cost", "v00000000") is None


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("{")])
def test_stored_answers_that_are_lost_are_found_again(tmp_path, damage):
    record, results = handed_in(tmp_path, continued()), Results(tmp_path / "out")
    stored = answers.of(results, record)
    [path] = results.records.glob("*/answers/*.json")
    damage(path)
    assert answers.of(results, record) == stored
    assert stored.questions["the_cost"].elsewhere == ["One more thought."]
