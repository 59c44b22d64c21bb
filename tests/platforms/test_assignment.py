"""A download changes only the labs that it is for, by the attempts that count."""

from dataclasses import replace
from unittest import mock

import pytest

from autograder.grading.intake.recording import RENAMED, STRAY
from autograder.results.records import Results
from autograder.students import Origin, Student
from labkit.errors import InputError
from tests.grading.handing_in import COST, WRONG, worked, zip_of
from tests.grading.small_course import SECOND, SMALL, quickly_graded, small_course  # noqa: F401
from tests.results.helpers import give, notebook, run, totals

NAMES = "ann", "bob", "cy", "dee"


def canvas(serial, *hand_ins):
    """A letter is a file: `w`rong or `r`ight first lab, `s`econd lab, or a `p`df."""
    content = {"w": worked(SMALL, **{COST: WRONG}), "r": worked(SMALL), "s": worked(SECOND)}
    names = {letter: f"{letter}.ipynb" for letter in content} | {"p": "p.pdf"}
    return {
        f"{NAMES[n]}_{101 + n}_{serial + 10 * n + at}_{names[letter]}": content.get(letter, "")
        for n, letters in enumerate(hand_ins)
        for at, letter in enumerate(letters)
    }


@pytest.fixture
def grade(tmp_path):
    def graded(files, **options):
        download = zip_of(tmp_path / "in.zip", files)
        return quickly_graded(download, tmp_path / "out", **options)

    return graded


def records(tmp_path, lab=SMALL):
    return [record for record in Results(tmp_path / "out") if record.lab == lab]


@pytest.mark.parametrize(
    "second", ["rs", "r s", "r r s", "rs rs rs", "rs rs rs s", "s p r s"], ids=str
)
def test_a_stray_notebook_replaces_nothing_however_small_the_class(grade, tmp_path, second):
    grade(canvas(500, *"w" * len(second.split())))
    before = records(tmp_path)
    for _ in range(2):
        intake = grade(canvas(900, *second.split()))
        assert (intake.labs, records(tmp_path)) == ([SECOND], before)
    assert len(intake.told[STRAY]) == second.count("r")
    assert len(records(tmp_path, SECOND)) == len(second.split())


def test_where_it_cannot_be_told_the_instructor_says(grade, tmp_path):
    grade(canvas(500, *"wwww"))
    before = records(tmp_path)
    with pytest.raises(InputError, match=f"--lab .* {SMALL} from 3, {SECOND} from 1 of 4"):
        grade(canvas(900, *"rrrs"))
    grade(canvas(900, *"rrrs"), for_labs=["Second Lab"])
    with pytest.raises(InputError, match="--lab"):
        grade(canvas(900, *"rrrs"))
    assert records(tmp_path) == before


def test_the_first_upload_to_the_next_assignment_is_not_taken_for_a_resubmission(grade, tmp_path):
    grade(canvas(500, *"www"))
    with pytest.raises(InputError, match="--lab"):
        grade(canvas(900, "r"))
    assert [record.score for record in records(tmp_path)] == [3, 3, 3]
    grade(canvas(900, "r"), for_labs=[SMALL])
    assert [record.score for record in records(tmp_path)] == [8, 3, 3]


@pytest.mark.parametrize(
    "name", ["{0}_10{1}_50{1}_a.ipynb", "{0}_{1}_assignsubmission_file/a.ipynb"]
)
def test_one_repaired_file_is_graded_under_its_name_in_the_download(grade, tmp_path, name):
    files = {name.format(who, n): worked(SMALL) for n, who in enumerate(NAMES)}
    grade(files | {name.format("ann", 0): "{"})
    grade({name.format("ann", 0): worked(SMALL)})
    assert [(r.score, r.status) for r in Results(tmp_path / "out")] == [(8, "graded")] * 4


def test_nbgraders_folders_say_which_lab_a_notebook_was_handed_in_for(grade, tmp_path):
    def collected(lab, content):
        folder = f"submitted/ann/{lab}"
        return {f"{folder}/a.ipynb": content, f"{folder}/timestamp.txt": "2026-10-01 09:00:00 UTC"}

    first = collected(SMALL, worked(SMALL, **{COST: WRONG}))
    grade(first)
    grade(first | collected(SECOND, worked(SMALL)))
    assert [(r.score, r.status) for r in records(tmp_path)] == [(3, "graded")]
    assert f"is {SMALL}, and was handed in for {SECOND}" in records(tmp_path, SECOND)[0].note


@pytest.mark.parametrize(
    ("name", "misread"),
    [
        ("ann101_question_77_501_a.ipynb", ("ann101_question", "canvas", "77")),
        ("cohort_2026_101_501_a.ipynb", ("cohort", "canvas", "2026")),
        ("12-67 - Ann Sample - Oct 1, 2026 100 PM/a.ipynb", None),
        ("Lab 4_ann_attempt_2026-10-01-12-00-00_a.ipynb", None),
    ],
)
def test_a_student_whose_name_an_earlier_version_misread_keeps_their_marks(
    grade, tmp_path, name, misread
):
    """`misread` is what version 1.1 stored. It took the other names for a folder's or a file's."""
    student = Student(*misread or [name.removesuffix(".ipynb").split("/")[0]])
    origin = Origin(student.platform, student.name, student.platform_id)
    with mock.patch("autograder.grading.intake.recording.identify") as identify:
        identify.return_value = student, student.key
        grade({name: notebook()})
    Results(tmp_path / "out").save(replace(records(tmp_path)[0], origin=origin))
    give(tmp_path / "out", student.key, the_cost=2, the_advice=3)
    for _ in range(2):
        grade({name: notebook()})
        assert list(totals(tmp_path / "out").values()) == ["13"]


def test_one_student_who_is_early_with_the_next_lab_does_not_start_it(grade):
    assert grade(canvas(500, "w", "ws", "w")).labs == [SMALL]


def test_an_assignment_of_two_labs_takes_a_resubmission_of_either(grade, tmp_path):
    first = canvas(500, "ws", "ws", "w")
    assert grade(first).labs == [SECOND, SMALL]
    again = {name: c for name, c in first.items() if "ann" not in name} | canvas(900, "rs")
    grade(again | canvas(500, "", "", "", "rs"))
    assert [record.score for record in records(tmp_path)] == [8, 3, 3, 8]


@pytest.mark.parametrize(
    "name",
    [
        "Ann Sample_{0}_assignsubmission_file/a.ipynb",
        "Lab {0}_ann_attempt_2026-10-0{1}-12-00-00_a.ipynb",
        "12-{0} - Ann Sample - Oct {1}, 2026 100 PM/a.ipynb",
    ],
)
def test_a_download_of_one_student_is_a_resubmission_only_in_its_own_assignment(
    grade, tmp_path, name
):
    grade({name.format(4, 1): worked(SMALL, **{COST: WRONG})})
    with pytest.raises(InputError, match="--lab"):
        grade({name.format(5, 2): worked(SMALL)})
    assert [record.score for record in records(tmp_path)] == [3]
    grade({name.format(4, 3): worked(SMALL)})
    assert [(record.score, record.status) for record in records(tmp_path)] == [(8, "graded")]


def test_a_total_that_was_settled_for_a_pdf_outlives_the_next_download(grade, tmp_path):
    grade(canvas(500, "p"))
    options = "--student", "ann", "--lab", SMALL, "--points", 6, "--reason", "Read it"
    assert run("settle", tmp_path / "out", *options) == 0
    grade(canvas(900, "s"))
    assert totals(tmp_path / "out") == {"ann_101": "6"}


def attempts(*each):
    return {
        f"12-67 - Ann Sample - Oct {day}, 2026 100 PM/{name}": content
        for day, files in enumerate(each, start=9)
        for name, content in files.items()
    }


def test_the_last_attempt_counts_with_a_card_from_an_earlier_one(grade, tmp_path):
    first = {"a.ipynb": worked(SECOND, flag_top=""), "MODEL_CARD.md": "Mine."}
    grade(attempts(first, {"b.ipynb": worked(SECOND)}))
    [record] = records(tmp_path, SECOND)
    assert (record.score, record.status, record.origin.time) == (3, "graded", "2026-10-10T13:00:00")
    assert [kept.name for kept in record.files] == ["MODEL_CARD.md"]
    assert any("older" in title for title in grade(attempts(first)).told)
    assert records(tmp_path, SECOND) == [record]


@pytest.mark.parametrize("last", [{"chart.png": "x"}, {"b.ipynb": "{"}])
def test_a_last_attempt_with_no_notebook_goes_to_a_person(grade, tmp_path, last):
    grade(attempts({"a.ipynb": worked(SMALL)}, last))
    [record] = Results(tmp_path / "out")
    assert (record.score, [each.code for each in record.concerns]) == (8, ["earlier-attempt"])


def test_a_student_cannot_write_their_own_time_of_hand_in(grade, tmp_path):
    grade(attempts({"a.ipynb": worked(SMALL), "timestamp.txt": "2020-01-01 00:00:00 UTC"}))
    assert [r.origin.time for r in records(tmp_path)] == ["2026-10-09T13:00:00"]


@pytest.mark.parametrize(
    "name", ["{0}_1001_50{1}_a.ipynb", "{0}_7_assignsubmission_file/a{1}.ipynb"]
)
def test_a_changed_name_is_the_same_student(grade, tmp_path, name):
    grade({name.format("doejane", 1): worked(SMALL, **{COST: WRONG})})
    [line] = grade({name.format("smithjane", 2): worked(SMALL)}).told[RENAMED]
    assert line.startswith("smithjane") and " is doejane" in line
    assert [(r.student.name, r.score) for r in Results(tmp_path / "out")] == [("doejane", 8)]
