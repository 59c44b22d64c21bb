"""A results folder of 005ef18 opens, exports and regrades, and keeps the marks given by hand."""

import json
import shutil

import pytest

from autograder.cli import main
from autograder.grading.judge import Limits
from autograder.grading.pipeline import grade
from autograder.results.account import opened
from autograder.results.history import History
from autograder.results.records import Results
from labkit.errors import InputError
from tests.grading.handing_in import folder_of, rows
from tests.grading.small_course import quickly_graded
from tests.promises.samples import FORMAT_1

BOTH = ["credit-lab", "project"]
BY_HAND = {
    ("sample01_101", "rate_under_mix"): (1, ""),
    ("sample01_101", "for_whom"): (2.5, "Give *n* as well."),
    ("sample02_102", "costs"): (3, "Say who pays."),
    ("sample02_102", "card"): (4.5, "A clear card."),
}


@pytest.fixture
def out(tmp_path):
    shutil.unpack_archive(FORMAT_1 / "results.zip", tmp_path / "out")
    return tmp_path / "out"


def by_hand(out, waiting=False):
    with opened(out) as results:
        return {
            (record.key, entry.name): (entry.points, entry.comment)
            for record in results
            for entry in History(results).entries(record)
            if entry.by_hand and entry.waiting == waiting
        }


def columns(path, *names):
    return [[row[name] for name in ("student", "lab", *names)] for row in rows(path)]


def test_each_record_opens_whole(out):
    results, stored = Results(out), rows(out / "grades.csv")
    assert [(r.student.label, r.lab, r.score, r.status, r.note) for r in results] == [
        (r["student"], r["lab"], float(r["score"]) if r["score"] else None, r["status"], r["note"])
        for r in stored
    ]
    first, _, project, _ = results
    assert (first.origin.platform, first.origin.id) == ("canvas", "101")
    assert results.file(first, first.files[0]).read_text("utf-8").startswith("def twice(x):")
    assert "Setting prices." in results.file(project, project.card).read_text("utf-8")
    assert all(results.notebook(record).exists() for record in results if record.digest)


def test_an_export_gives_the_same_totals(out, tmp_path):
    before = columns(out / "totals.csv", "total", "late", "status")
    sheet = "Student,ID,Credit (7)\nSample 01,101,\nSample 02,102,\n"
    folder_of(tmp_path, {"sheet.csv": sheet})
    assert (
        main(
            [
                "export",
                str(out),
                "--sheet",
                str(tmp_path / "sheet.csv"),
                "--lab",
                "credit-lab",
                "--partial",
            ]
        )
        == 0
    )
    assert [row["Credit (7)"] for row in rows(out / "upload.csv")] == ["30.5", "15"]
    assert columns(out / "totals.csv", "total", "late", "status") == before
    assert by_hand(out) == BY_HAND


def test_the_marking_pages_can_be_made(out, tmp_path):
    assert main(["marks", str(out), "--out", str(tmp_path / "pages")]) == 0
    assert any("A sample answer." in p.read_text("utf-8") for p in tmp_path.glob("pages/**/*.html"))


def test_a_regrade_keeps_each_mark_by_hand_and_asks_for_none_again(out):
    assert quickly_graded(FORMAT_1 / "download.zip", out, for_labs=BOTH).marked == 3
    assert by_hand(out) == BY_HAND
    assert [r.origin.attachment_id for r in Results(out)] == ["501", "503", "504", "506"]
    assert [r.status for r in Results(out)] == ["graded"] * 3 + ["needs-attention"]


def test_records_are_regraded_without_their_download_and_only_in_its_lab(out, tmp_path):
    later = {"sample04_104_507_lab.ipynb": (FORMAT_1 / "started-credit-lab.ipynb").read_bytes()}
    assert quickly_graded(folder_of(tmp_path / "later", later), out).marked == 3
    assert by_hand(out) == BY_HAND


def test_an_answer_that_changes_after_the_upgrade_is_to_be_marked_again(out, tmp_path):
    shutil.unpack_archive(FORMAT_1 / "download.zip", tmp_path / "in")
    [path] = tmp_path.glob("in/*project.ipynb")
    path.write_bytes(path.read_bytes().replace(b"A sample answer.", b"A better answer."))
    quickly_graded(tmp_path / "in", out, for_labs=BOTH)
    assert ("sample02_102", "costs") in by_hand(out, waiting=True)
    assert ("sample01_101", "for_whom") in by_hand(out)


@pytest.mark.slow
def test_a_real_regrade_gives_the_same_scores(out):
    before = [(record.score, record.status) for record in Results(out)]
    tally = grade(FORMAT_1 / "download.zip", out, 1, Limits(10, 2048), for_labs=BOTH)
    assert (tally.marked, tally.changes) == (3, [])
    assert [(record.score, record.status) for record in Results(out)] == before
    assert by_hand(out) == BY_HAND


def test_a_newer_format_is_not_called_damaged(out):
    path = out / "records/sample01_101/credit-lab.json"
    path.write_text(json.dumps({"format": 99, "unheard_of": 1}))
    with pytest.raises(InputError, match="newer version of the course"):
        list(Results(out))
    path.write_text("{")
    with pytest.raises(InputError, match="is damaged"):
        list(Results(out))
