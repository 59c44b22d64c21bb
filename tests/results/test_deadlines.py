"""`--due` and `--late-penalty`."""

import shutil
import time

import pytest

from tests.grading.handing_in import folder_of
from tests.grading.small_course import SMALL, not_running, small_course  # noqa: F401
from tests.results.helpers import feedback, notebook, run, table, totals, under

TIMES = {"ann": "2026-10-01 23:59:59", "bob": "2026-10-02 00:00:00", "cy": "2026-10-04 09:00:00"}
RULE = ("--due", "2026-10-01 23:59 UTC", "--late-penalty", "10%")


def grade(out, *options, source="in"):
    with not_running():
        return run("grade", out.parent / source, "--out", out, *options)


@pytest.fixture
def out(once, tmp_path):
    """Each has 8 points, and is 0, 1 or 3 days late."""

    def make(folder):
        for name, at in TIMES.items():
            files = {"lab.ipynb": notebook(), "timestamp.txt": f"{at} UTC"}
            folder_of(folder / "in" / name, files)
        assert grade(folder / "out", *RULE) == 0

    return shutil.copytree(once("deadlines", make), tmp_path, dirs_exist_ok=True) / "out"


def test_each_day_begun_costs_and_the_rule_is_remembered(out, capsys):
    assert grade(out) == 0
    assert under(capsys.readouterr().out, "Deadlines") == [
        f"{SMALL} is due at 2026-10-01 23:59 UTC+00:00. Later work loses 10% for each day begun."
    ]
    assert totals(out) == {"ann": "8", "bob": "7.2", "cy": "5.6"}
    assert [row["late"] for row in table(out, "totals").values()] == ["", "late", "late"]
    told = feedback(out, "cy")
    assert "add up to 8" in told and "-30%, which is -2.4 points" in told
    assert "handed in at 2026-10-04 09:00, so 3 days late, at 10% for each day" in told


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--due", "2026-10-03 UTC"], ["8", "8", "7.2"]),
        (["--due", "2026-10-01 23:59 Europe/Berlin"], ["7.2", "7.2", "5.6"]),
        (["--due", "2026-10-01T23:59-05:00"], ["8", "8", "5.6"]),
        (["--due", "none"], ["8", "8", "8"]),
        (["--late-penalty", "1,5"], ["8", "6.5", "3.5"]),
        (["--late-penalty", "50%"], ["8", "4", "0"]),
    ],
)
def test_moving_the_deadline_moves_the_penalties(out, options, expected):
    assert grade(out, *options) == 0
    assert list(totals(out).values()) == expected


@pytest.mark.parametrize(
    ("change", "total"),
    [("0", "8"), ("2 days", "7.2"), ("+3 Days", "8"), ("0 days", "5.6"), ("2026-10-02", "6.4")],
)
def test_an_extension_is_one_row(out, change, total):
    (out / "adjustments.csv").write_text(f"student,change,reason\ncy,{change},Illness\n")
    assert totals(out) == {"ann": "8", "bob": "7.2", "cy": total}
    assert "Illness" in feedback(out, "cy")


@pytest.mark.parametrize(("who", "code"), [("cyy", 2), ("cy@example.org", 2), ("dee", 0)])
def test_an_extension_that_reaches_nobody_stops_the_upload(out, who, code, capsys):
    (out / "adjustments.csv").write_text(f"student,change,reason\n{who},3 days,Illness\n")
    sheet = out.parent / "sheet.csv"
    sheet.write_text(
        "Student,ID,SIS Login ID,Lab (7)\nPoints Possible,,,13\ncy,3,cy@example.org,\ndee,4,,\n"
    )
    assert run("export", out, "--sheet", sheet, "--partial") == code
    assert ("whose extension" in capsys.readouterr().err) == bool(code)
    assert (out / "upload.csv").exists() != bool(code)


def test_a_late_penalty_that_was_also_typed_stops_the_export(out, capsys):
    (out / "adjustments.csv").write_text("student,change,reason\nbob,-10%,One day late\n")
    assert run("export", out) == 2
    assert f"bob would lose points twice for a late {SMALL}" in capsys.readouterr().err
    (out / "adjustments.csv").write_text("student,change,reason\nbob,-10%,Copied a template\n")
    assert totals(out)["bob"] == "6.4"


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="sets the computer's time zone")
def test_a_zone_that_was_not_given_is_said_and_then_stays(out, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        grade(out, "--due", "2026-10-01 23:59")
    time.tzset()
    rule, zone = under(capsys.readouterr().out, "Deadlines")
    assert "23:59 UTC+09:00" in rule and "this computer's" in zone
    assert totals(out)["ann"] == "7.2"


def test_a_platforms_own_clock_is_the_deadlines(tmp_path, capsys):
    name = "Lab 4_jdoe_attempt_2026-10-02-00-30-00_my-lab.ipynb"
    folder_of(tmp_path / "in", {name: notebook()})
    grade(tmp_path / "out", "--due", "2026-10-01 23:59", "--late-penalty", "10%")
    assert "times have no zone" in capsys.readouterr().out
    assert list(totals(tmp_path / "out").values()) == ["7.2"]


def test_a_download_with_no_times_is_said_to_have_no_penalty(tmp_path, capsys):
    folder_of(tmp_path / "in", {"sampleann_LATE_1_11_lab.ipynb": notebook()})
    grade(tmp_path / "out", *RULE)
    said = under(capsys.readouterr().out, "Deadlines")[-1]
    assert "NO penalty is applied to anyone" in said and "late polic" in said.lower()
    assert totals(tmp_path / "out") == {"sampleann_1": "8"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--due", "01/10/2026"], "year first"),
        (["--due", "2026-13-01 23:59"], "year first"),
        (["--due", "2026-10-01 11:59 pm"], "23:59"),
        (["--due", "2026-10-01 23:59 Mars/Base"], "Europe/Berlin"),
        (["--due", "2026-10-01", "--late-penalty", "half"], "like 10%"),
        (["--late-penalty", "10%"], "needs a deadline"),
    ],
)
def test_a_wrong_option_is_refused_before_anything_is_graded(tmp_path, options, cause, capsys):
    folder_of(tmp_path / "in", {"ann/lab.ipynb": notebook()})
    assert grade(tmp_path / "out", *options) == 2
    assert cause in capsys.readouterr().err and not list(tmp_path.glob("out/records/*/*"))
