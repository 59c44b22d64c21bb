import csv
import io
import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from autograder.cli import main
from autograder.course.labs import labs
from autograder.grading import grade
from autograder.results import gradebook
from tests.grading.handing_in import (
    COST,
    WRONG,
    cost,
    folder_of,
    full,
    grades,
    without_cost,
    worked,
    zip_of,
)

QUESTION = next(iter(labs()["lab"].questions))
MOST = full() + sum(labs()["lab"].questions.values())
TITLE = "Week 4 (77)"


def canvas(most=MOST):
    return [
        ["Student", "ID", "SIS Login ID", "Section", TITLE, "Current Score"],
        ["    Points Possible", "", "", "", f"{most:g}", "(read only)"],
        ["Échantillon, Zoé", "1", "zoe1", "A; B", "", ""],
        ["Échantillon, Zoé", "2", "zoe2", "A", "", ""],
        ["Sample, Broken", "3", "broken", "A", "", ""],
        ["Sample, Absent", "4", "absent", "A", "EX", ""],
        ["Sample, Folder", "5", "folder", "A", "", ""],
    ]


def moodle(header, word):
    students = [(8, "Zoé Sample"), (9, "Absent Sample")]
    return [header] + [[f"{word}{i}", name, "", f"{MOST:g}", "-", ""] for i, name in students]


def saved(table, separator=",", encoding="utf-8", above="", gap="", ending="\r\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(table)
    return (above + text.getvalue().replace("\n", ending + gap)).encode(encoding)


@pytest.fixture
def out(once, tmp_path):
    def make(folder):
        files = {
            "samplezoe_1_11_lab.ipynb": worked(**{QUESTION: "Because."}),
            "samplezoe_LATE_2_12_lab.ipynb": cost(WRONG),
            "samplebroken_3_13_lab.ipynb": "",
            "Zoé Sample_8_assignsubmission_file_/lab.ipynb": worked(**{QUESTION: "Because."}),
            "folder/lab.ipynb": worked(),
            "=1+1/lab.ipynb": "",
        }
        grade(zip_of(folder / "in.zip", files), folder / "out")
        with gradebook.opened(folder / "out" / "course") as book:
            mark = book.find_grade(QUESTION, "lab", "lab", "samplezoe_1")
            mark.manual_score, mark.needs_manual_grade = 0.5, False
            book.find_comment(QUESTION, "lab", "lab", "samplezoe_1").manual_comment = "Say <why>."
            book.db.commit()

    return shutil.copytree(once("for-export", make) / "out", tmp_path / "out")


def export(out, content, *options, separator=","):
    (out / "sheet.csv").write_bytes(content)
    if main(["export", str(out), "--sheet", str(out / "sheet.csv"), *options]) != 0:
        assert not (out / "upload.csv").exists()
        return None
    assert (out / "sheet.csv").read_bytes() == content
    with (out / "upload.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"separator": ";", "encoding": "utf-8-sig"},
        {"separator": ";", "encoding": "cp1252", "above": "sep=;\r\n", "gap": ";;;;;\r\n"},
        {"separator": "\t", "encoding": "utf-16"},
        {"above": "Week 4,,,,,\n\n", "gap": "\n", "ending": "\n"},
        {"ending": "\r"},
    ],
)
def test_a_canvas_sheet_however_it_was_saved(out, how):
    separator = how.get("separator", ",")
    expected = canvas()
    expected[2][4] = f"{full() + 0.5:g}".replace(".", "," if separator == ";" else ".")
    expected[3][4], expected[6][4] = f"{without_cost():g}", f"{full():g}"
    assert export(out, saved(canvas(), **how), separator=separator) == expected


@pytest.mark.parametrize(
    ("header", "word"),
    [
        (
            "Identifier,Full name,Grade,Maximum Grade,Last modified (grade),Feedback comments",
            "Participant ",
        ),
        ("ID,Vollständiger Name,Bewertung,Bestwertung,Zuletzt geändert,Kommentar", "Teilnehmer/in"),
    ],
)
def test_a_moodle_worksheet_in_any_language(out, header, word, capsys):
    table = moodle(header.split(","), word)
    filled = export(out, saved(table))
    assert filled[1][:5] == [f"{word}8", "Zoé Sample", f"{full():g}", f"{MOST:g}", "-"]
    assert (filled[0], filled[2]) == (table[0], table[2])
    assert "INCOMPLETE" in capsys.readouterr().out


def test_everyone_who_is_left_out_or_late_is_named(out, capsys):
    export(out, saved(canvas()))
    said = capsys.readouterr().out
    assert "could not be graded:\n  samplebroken_3" in said
    assert "no points taken off:\n  samplezoe_2" in said
    assert "Zoé Sample_8" in said
    assert grades(out)["samplezoe_2", "lab"]["note"] == "late"
    assert "Say &lt;why&gt;." in (out / "feedback/samplezoe_1/lab.html").read_text(encoding="utf-8")


def test_another_maximum_is_never_guessed_at(out, capsys):
    assert export(out, saved(canvas(2 * MOST))) is None
    assert "--points scaled" in capsys.readouterr().err
    assert float(export(out, saved(canvas(2 * MOST)), "--points", "scaled")[6][4]) == 2 * full()
    assert float(export(out, saved(canvas(2 * MOST)), "--points", "raw")[6][4]) == full()


def test_of_two_assignments_the_instructor_chooses(out, capsys):
    table = [[*row, "Quiz (78)" if row[0] == "Student" else "3"] for row in canvas()]
    assert export(out, saved(table)) is None
    assert "'Quiz (78)'" in capsys.readouterr().err
    assert export(out, saved(table), "--column", "week 4")[6][4:] == [f"{full():g}", "", "3"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "neither a Canvas"),
        (b"PK\x03\x04", "Save the sheet as CSV"),
        (b"Student,ID,Lab (1)\nSample,99,\n", "No graded student"),
        (b"Student,ID,Lab (1)\nSample, Zoe,1,5\n", "more cells than the header"),
    ],
)
def test_a_wrong_sheet_is_named_as_that(out, content, cause, capsys):
    assert export(out, content) is None
    assert cause in capsys.readouterr().err


def test_a_formula_stays_text(out):
    table = canvas()
    table[2][0] = "=1+1"
    assert export(out, saved(table))[2][0] == "'=1+1"
    assert ("'=1+1", "lab") in grades(out)


@pytest.mark.skipif(sys.platform == "win32", reason="Gradescope runs Linux")
def test_the_gradescope_zip_grades_from_its_own_copy_of_the_course(tmp_path):
    path = tmp_path / "autograder.zip"
    assert main(["export", "--gradescope", str(path), "--lab", "lab", "--lab", "credit-lab"]) == 0
    with zipfile.ZipFile(path) as archive:
        archive.extractall(tmp_path / "source")
    subprocess.run(["bash", "-n", tmp_path / "source/setup.sh"], check=True)
    python = {"source/.venv/bin/python": f'#!/bin/sh\nexec "{sys.executable}" "$@"\n'}
    folder_of(tmp_path, python | {"submission/mine.ipynb": cost(WRONG)})
    (tmp_path / "source/.venv/bin/python").chmod(0o755)
    environment = os.environ | {"AUTOGRADER_ROOT": str(tmp_path)}
    subprocess.run(["bash", "source/run_autograder"], cwd=tmp_path, env=environment, check=True)

    results = json.loads((tmp_path / "results/results.json").read_bytes())
    assert results["score"] == without_cost()
    assert sum(test["max_score"] for test in results["tests"]) == full() + full("credit-lab")
    assert {t["name"]: t["status"] for t in results["tests"]}[f"lab: {COST}"] == "failed"
    assert "credit-lab was NOT graded" in results["output"]
