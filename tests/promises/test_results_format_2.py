"""A results folder of be99d2e opens whole, and grading it again keeps every mark and decision."""

import json
import shutil

import pytest

from autograder.cli import main
from autograder.grading.pipeline import grade
from autograder.results import account
from autograder.results.records import Results
from labkit.errors import InputError
from tests.grading.handing_in import folder_of, rows
from tests.grading.small_course import quickly_graded
from tests.promises.samples import FORMAT_1, FORMAT_2

RESUBMITTED = "sample05_105"


@pytest.fixture
def out(tmp_path):
    shutil.unpack_archive(FORMAT_2 / "results.zip", tmp_path / "out")
    return tmp_path / "out"


def tables(out):
    """But for the student who has marks for earlier answers."""
    return {
        name: [row for row in rows(out / name) if row["student"] != RESUBMITTED]
        for name in ("totals.csv", "marks.csv")
    }


def assert_same_marks(out, stored):
    """Each stored row is there. A lab may have gained a question since."""
    now = tables(out)
    assert [row for row in stored["marks.csv"] if row not in now["marks.csv"]] == []
    columns = ("student", "lab", "total", "late", "status")
    assert [[row[name] for name in columns] for row in now["totals.csv"]] == [
        [row[name] for name in columns] for row in stored["totals.csv"]
    ]
    with account.opened(out) as opened:
        statements = [each for each in account.Account(opened) if each.lab == "credit-lab"]
    entries = {(each.key, entry.name): entry for each in statements for entry in each.entries}
    ticked = entries["sample01_101", "for_whom"]
    assert len(ticked.criteria) == 2 and not ticked.waiting
    changed, same = entries[RESUBMITTED, "for_whom"], entries[RESUBMITTED, "sign_off"]
    assert (changed.points, changed.waiting) == (1, True)
    assert (same.points, same.marker) == (2, "Marker 2")
    assert [each.settled.reason for each in statements if each.settled] == [
        "Marked on paper",
        "As it stands",
    ]


def test_it_opens_whole(out, capsys):
    stored = tables(out)
    assert main(["export", str(out)]) == 0
    assert tables(out) == stored
    said = capsys.readouterr().out
    assert "was returned" not in said
    assert f"{RESUBMITTED}, credit-lab, rate_under_mix: 3 counts, and not the 2" in said
    assert_same_marks(out, stored)
    assert "Left the course" in (out / "feedback/sample06_106/credit-lab.html").read_text("utf-8")
    assert "Sample 1 answers" in (out / "feedback/sample01_101/credit-lab.html").read_text("utf-8")


def test_the_answer_that_changed_is_handed_out(out, tmp_path):
    assert main(["marks", str(out), "--out", str(tmp_path / "pages")]) == 0
    [page] = tmp_path.glob("pages/*.html")
    assert "Sample 5 has a better answer" in page.read_text("utf-8")


def test_the_same_downloads_graded_again_keep_all_that_was_given_and_decided(out):
    """Notebooks are really run, because a settlement holds only for the same score."""
    stored, scores = tables(out), [record.score for record in Results(out)]
    assert grade(FORMAT_2 / "download.zip", out).marked >= 5
    grade(FORMAT_2 / "project.zip", out)
    assert [record.score for record in Results(out)] == scores
    assert_same_marks(out, stored)


def test_a_file_that_seemed_older_stays_in_doubt_until_another_comes(out):
    path = out / "records/sample01_101/credit-lab.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"may_be_older": True}))
    quickly_graded(FORMAT_2 / "download.zip", out)
    assert "seems older" in Results(out).of("sample01_101")[0].note
    newer = {"sample01_101_1_a.ipynb": (FORMAT_1 / "started-credit-lab.ipynb").read_bytes()}
    quickly_graded(folder_of(out.parent / "newer", newer), out, for_labs=["credit-lab"])
    record = Results(out).of("sample01_101")[0]
    assert record.file == "a.ipynb" and "seems older" not in record.note


def test_a_settlement_does_not_cover_other_work(out, tmp_path):
    later = {"sample03_103_600_my-credit-lab.ipynb": "{"}
    quickly_graded(folder_of(tmp_path / "later", later), out)
    [row] = (row for row in rows(out / "totals.csv") if row["student"] == "sample03_103")
    assert (row["total"], row["status"]) == ("", "needs-attention")


def test_once_it_has_been_opened_its_gradebook_can_be_rebuilt(out):
    stored = tables(out)
    assert main(["export", str(out)]) == 0
    shutil.rmtree(out / "course")
    assert main(["export", str(out)]) == 0
    assert tables(out) == stored
    assert_same_marks(out, stored)


@pytest.mark.parametrize(
    ("lost", "way"),
    [
        ("course/gradebook.db", "move marks.csv out of"),
        ("course/secret-seed.txt", "give --again"),
        ("records/sample01_101/project-*.ipynb", "Grade the download that had it again"),
    ],
)
def test_what_was_lost_before_there_was_a_backup_stops_the_grading(out, lost, way):
    stored = tables(out)
    next(out.glob(lost)).unlink()
    with pytest.raises(InputError, match=way):
        quickly_graded(FORMAT_2 / "download.zip", out)
    assert [row["points"] for row in tables(out)["marks.csv"]] == [
        row["points"] for row in stored["marks.csv"]
    ]


@pytest.mark.parametrize(
    ("lost", "said"),
    [
        ("decisions.json", "was returned, and it is now no total"),
        ("records/sample02_102/credit-lab.json", "sample02_102, credit-lab is missing"),
    ],
)
def test_a_decision_or_a_record_that_was_lost_by_then_is_said(out, lost, said, capsys):
    (out / lost).unlink()
    main(["export", str(out)])
    assert said in "".join(capsys.readouterr())
