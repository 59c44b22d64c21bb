"""A student who is in several downloads stays one student, and loses nothing."""

import os
import unicodedata

import pytest

from autograder.cli import main
from autograder.grading.intake.recording import OLDER
from autograder.results import gradebook
from autograder.results.records import Results
from tests.grading.handing_in import COST, WRONG, folder_of, grades, rows, worked, zip_of
from tests.grading.small_course import (  # noqa: F401
    SECOND,
    SMALL,
    not_running,
    quickly_graded,
    small_course,
    total,
)
from tests.results.helpers import give


def downloads(tmp_path, *each):
    for number, files in enumerate(each):
        quickly_graded(zip_of(tmp_path / f"{number}.zip", files), tmp_path / "out")
    return list(Results(tmp_path / "out"))


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/lab.ipynb"


@pytest.mark.parametrize(("answer", "unmarked"), [("Because.", 1), ("On second thought.", 2)])
def test_a_wrong_resubmission_gets_the_new_result_and_keeps_its_mark_by_hand(
    graded, answer, unmarked
):
    source, out = graded
    folder_of(source, {"sample1/lab.ipynb": worked(SMALL, the_cost=answer, **{COST: WRONG})})
    tally = quickly_graded(source, out)
    assert (tally.marked, tally.changes) == (1, [f"sample1, {SMALL}: 8 -> 3"])
    assert total(out) == (3 + 1, unmarked)  # an answer that changed is to be seen again
    assert len(list(out.glob("records/sample1/*.ipynb"))) == 2


def test_a_corrupt_resubmission_has_no_score_but_shows_the_earlier_one(graded):
    source, out = graded
    good = (source / "sample1/lab.ipynb").read_bytes()
    folder_of(source, {"sample1/lab.ipynb": good[:-50]})
    for _ in range(2):
        assert quickly_graded(source, out).changes == [f"sample1, {SMALL}: 8 -> no score"]
        row = grades(out)["sample1", SMALL]
        assert (row["score"], row["status"]) == ("", "needs-attention")
        assert "cut short" in row["note"] and "earlier automatic score was 8" in row["note"]
    with gradebook.opened(out / "course") as book:
        assert book.find_submission(SMALL, "sample1").score == 1  # the mark by hand

    quickly_graded(folder_of(source, {"sample1/lab.ipynb": good}), out)
    assert grades(out)["sample1", SMALL]["status"] == "graded" and total(out) == (9, 1)


def test_a_broken_file_does_not_undo_the_good_one_that_came_after_it(graded):
    source, out = graded
    os.utime(folder_of(source, {"sample1/small-lab.ipynb": ""}) / "sample1/small-lab.ipynb", (1, 1))
    (source / "sample1/lab.ipynb").unlink()
    assert quickly_graded(source, out).told[OLDER] == [f"sample1, {SMALL}"]
    assert total(out) == (9, 1)


def test_an_unreadable_file_of_no_lab_puts_the_old_grade_in_doubt(graded, tmp_path):
    source, out = graded
    quickly_graded(folder_of(tmp_path / "later", {"sample1/final.ipynb": ""}), out)
    assert grades(out)["sample1", SMALL]["status"] == "needs-attention"
    assert grades(out)["sample2", SMALL]["status"] == "graded"
    quickly_graded(source, out)
    assert [row["status"] for row in grades(out).values()] == ["graded", "graded"]


def test_a_resubmitted_card_is_to_be_marked_again(tmp_path):
    files = {"s/a.ipynb": worked(SECOND, model_card="See my card."), "s/MODEL_CARD.md": "First."}
    [record] = downloads(tmp_path, files)
    give(tmp_path / "out", record.key, SECOND, model_card=2)
    for text, unmarked in (("First.", 0), ("Second.", 1)):
        downloads(tmp_path, files | {"s/MODEL_CARD.md": text})
        assert total(tmp_path / "out") == (3 + 2, unmarked)


def test_canvas_shows_that_a_download_is_older(tmp_path, capsys):
    downloads(tmp_path, {"s_LATE_101_502_a.ipynb": worked(SMALL)})
    older = zip_of(tmp_path / "older.zip", {"s_101_501_a.ipynb": worked(SMALL, **{COST: WRONG})})
    command = ["grade", str(older), "--out", str(tmp_path / "out")]
    with not_running():
        assert main(command) == 0
        assert f"--take-older grades them):\n  s_101, {SMALL}" in capsys.readouterr().out
        assert [(r.score, r.late) for r in Results(tmp_path / "out")] == [(8, True)]
        assert main([*command, "--take-older"]) == 0
    assert [(r.score, r.late, r.status) for r in Results(tmp_path / "out")] == [
        (3, False, "graded")
    ]


def test_a_file_that_was_replaced_before_is_in_doubt_until_the_newer_is_back(tmp_path):
    old, new = {moodle("A", 5): worked(SMALL, **{COST: WRONG})}, {moodle("A", 5): worked(SMALL)}
    [record] = downloads(tmp_path, old, new, old, old)
    assert (record.score, record.status) == (8, "needs-attention")
    assert record.note.count("seems older") == 1
    assert [(r.score, r.status) for r in downloads(tmp_path, new)] == [(8, "graded")]


def test_a_file_with_an_earlier_date_replaces_nothing_until_the_instructor_says(graded):
    source, out = graded
    folder_of(source, {"sample1/lab.ipynb": worked(SMALL, **{COST: WRONG})})
    os.utime(source / "sample1/lab.ipynb", (1e9, 1e9))
    quickly_graded(source, out)
    row = grades(out)["sample1", SMALL]
    assert (row["score"], row["status"]) == ("8", "needs-attention")
    assert "--take-older" in row["note"]
    assert quickly_graded(source, out, take_older=True).changes == [f"sample1, {SMALL}: 8 -> 3"]
    assert grades(out)["sample1", SMALL]["status"] == "graded"


def test_nbgraders_times_meet_the_deadline_and_order_the_versions(tmp_path):
    files = {"nbgrader_config.py": ""}
    for student, hour in (("early", 11), ("late", 13)):
        files[f"submitted/{student}/{SMALL}/a.ipynb"] = worked(SMALL)
        files[f"submitted/{student}/{SMALL}/timestamp.txt"] = f"2025-03-01 {hour}:00:00.1 UTC"
    source = folder_of(tmp_path / "course", files)
    assert "To set one, give --due" in str(quickly_graded(source, tmp_path / "out").told)
    quickly_graded(source / "submitted", tmp_path / "out", due="2025-03-01 12:00 UTC")
    assert [row["late"] for row in rows(tmp_path / "out/totals.csv")] == ["", "late"]

    folder_of(source, {f"submitted/late/{SMALL}/timestamp.txt": "2025-03-01 09:00:00 UTC"})
    assert quickly_graded(source, tmp_path / "out").told[OLDER] == [f"late, {SMALL}"]


def test_moodles_ids_for_two_assignments_are_one_person(tmp_path):
    second = {moodle("A Sample", 41): worked(SECOND)}
    records = downloads(tmp_path, {moodle("A Sample", 5): worked(SMALL)}, second, second)
    assert [(r.student.label, r.lab, r.origin.id) for r in records] == [
        ("A Sample_5", SECOND, "41"),
        ("A Sample_5", SMALL, "5"),
    ]


@pytest.mark.parametrize(
    ("name", "first", "second", "lab"),
    [
        ("A Sample", [5, 6], [41], SECOND),
        ("A Sample", [5], [41, 42], SECOND),
        ("A Sample", [5], [6], SMALL),
        ("Participant", [5], [41], SECOND),
    ],
)
def test_namesakes_are_never_joined(tmp_path, name, first, second, lab):
    earlier = {moodle(name, number): worked(SMALL) for number in first}
    downloads(tmp_path, earlier)
    later = zip_of(tmp_path / "later.zip", {moodle(name, number): worked(lab) for number in second})
    quickly_graded(later, tmp_path / "out", for_labs=[lab])
    records = Results(tmp_path / "out")
    assert len({record.key for record in records}) == len(first) + len(second)


def test_two_spellings_of_a_name_in_one_download_are_two_students_with_a_warning(tmp_path):
    one, other = (unicodedata.normalize(form, "Zoé") for form in ("NFC", "NFD"))
    both = {f"{one}/a.ipynb": worked(SMALL), f"{other}/a.ipynb": worked(SMALL, **{COST: WRONG})}
    assert all("two folders" in record.note for record in downloads(tmp_path, both))
    records = downloads(tmp_path, {f"{other}/a.ipynb": worked(SMALL, break_even_precision="")})
    assert {record.student.name: record.score for record in records} == {one: 8, other: 5}


def test_two_spellings_in_two_downloads_are_one_student(tmp_path):
    each = ({unicodedata.normalize(f, "Zoé/a.ipynb"): worked(SMALL)} for f in ("NFD", "NFC", "NFD"))
    assert [(r.student.name, r.status) for r in downloads(tmp_path, *each)] == [("Zoé", "graded")]
