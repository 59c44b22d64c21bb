"""A download changes only the labs that it is for, by the attempts that count."""

import pytest

from autograder.grading.intake.recording import STRAY
from autograder.results.records import Results
from labkit.errors import InputError
from tests.grading.handing_in import COST, WRONG, worked, zip_of
from tests.grading.small_course import SECOND, SMALL, quickly_graded, small_course  # noqa: F401
from tests.results.helpers import run, totals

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
        return quickly_graded(download, tmp_path / "out", **options).intake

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
    assert records(tmp_path) == before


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
    assert [(r.timestamp, r.origin.time) for r in records(tmp_path)] == [
        ("", "2026-10-09T13:00:00")
    ]


@pytest.mark.parametrize(
    "name", ["{0}_1001_50{1}_a.ipynb", "{0}_7_assignsubmission_file/a{1}.ipynb"]
)
def test_a_changed_name_is_the_same_student(grade, tmp_path, name):
    grade({name.format("doejane", 1): worked(SMALL, **{COST: WRONG})})
    [[line]] = grade({name.format("smithjane", 2): worked(SMALL)}).told.values()
    assert line.startswith("smithjane") and " is doejane" in line
    assert [(r.student.name, r.score) for r in Results(tmp_path / "out")] == [("doejane", 8)]
