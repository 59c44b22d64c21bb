"""Store what the users of be99d2e would have. Every student is a sample, and all data is simulated.

Run it with that release's code first on the path: `python make_samples.py FOLDER`.
"""

import json
import os
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import nbformat
from nbformat import v4

from autograder.checks import wrong_answers
from autograder.checks.answers import model_answer
from autograder.cli import main
from autograder.course.labs import labs
from autograder.demo.sample_class import answered
from autograder.results import gradebook
from labkit import card
from labkit.audit.example import subscribers
from labkit.cli import main as labkit

LAB = "credit-lab"
MARKS = """\
student,lab,item,points,comment,marker,criteria
sample01_101,credit-lab,for_whom,2,Give *n* as well.,Marker 1,1 3
sample01_101,credit-lab,sign_off,3,,Marker 1,1 2 3
sample01_101,credit-lab,rate_under_mix,1.5,The idea is right.,Instructor,
sample01_101,project,costs,3,Say who pays.,Marker 2,
sample05_105,credit-lab,for_whom,1,Name the segment.,Marker 1,2
sample05_105,credit-lab,sign_off,2,,Marker 2,1 2
sample05_105,credit-lab,rate_under_mix,2,Nearly.,Instructor,
sample06_106,credit-lab,for_whom,3,,Marker 1,1 2 3
"""
ADJUSTMENTS = """\
student,lab,change,reason
sample02_102,credit-lab,-10%,One day late
sample05_105,credit-lab,0,Extension to Friday
everyone,credit-lab,+1,Question 3 was unclear
"""


def autograder(*words):
    assert main([str(word) for word in words]) == 0


def started(lab):
    """Half of the exercises and the first question are answered, beside a cell of one's own."""
    exercises = list(labs()[lab].exercises)
    answers = {name: model_answer(lab, name) for name in exercises[: (len(exercises) + 1) // 2]}
    notebook = answered(lab, answers | {next(iter(labs()[lab].questions)): "A sample answer."})
    notebook.cells.insert(3, v4.new_code_cell("my_own = 1 + 1", id="my-own"))
    return notebook


def work(number, more="", **changes):
    answers = {name: model_answer(LAB, name) for name in labs()[LAB].exercises}
    for name in ("for_whom", "pricing", "sign_off"):
        answers[name] = f"Sample {number} answers {name} here, " + "in a few plain words, " * 3
    notebook = answered(LAB, answers | changes)
    notebook.cells += [v4.new_code_cell(more, id="more")] * bool(more)
    return json.dumps(notebook)


def download(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    autograder("grade", path, "--out", "results", "--jobs", "1")


def results(folder):
    wrong, *_ = wrong_answers(LAB)["rate_under_mix"].values()
    others = {
        "sample01_101_501_my-credit-lab.ipynb": work(1, rate_under_mix=wrong),
        "sample01_101_502_helpers.py": "def twice(x):\n    return 2 * x\n",
        "sample02_LATE_102_503_my-credit-lab.ipynb": work(2),
        "sample03_103_504_my-credit-lab.ipynb": "",
        "sample04_104_505_my-credit-lab.ipynb": work(4, more=wrong),
        "sample04_104_506_notes.ipynb": "{",
        "sample06_106_508_my-credit-lab.ipynb": work(6),
    }
    first = {"sample05_105_507_my-credit-lab.ipynb": work(5, rate_under_mix=wrong)}
    download("first.zip", others | first)
    project = {
        "sample01_101_601_my-project.ipynb": json.dumps(started("project")),
        "sample01_101_602_MODEL_CARD.md": (folder / "MODEL_CARD.md").read_text("utf-8"),
    }
    download(folder / "project.zip", project)
    autograder("marks", "results", "--out", "marking")
    Path("marks.csv").write_text(MARKS)
    autograder("marks", "results", "--add", "marks.csv")
    with gradebook.opened(Path("results/course")) as book:  # as formgrader does
        for cell, points, extra in (("for_whom", 2.5, None), ("sign_off", 3, 0.5)):
            grade = book.find_grade(cell, LAB, LAB, "sample02_102")
            grade.manual_score, grade.extra_credit, grade.needs_manual_grade = points, extra, False
        for cell, comment in (("for_whom", "Which segment?"), ("slice_report", "Neat code.")):
            book.find_comment(cell, LAB, LAB, "sample02_102").manual_comment = comment
        book.db.commit()
    second = work(5, for_whom="Sample 5 has a better answer, " + "in a few plain words, " * 3)
    download(folder / "download.zip", others | {"sample05_105_509_my-credit-lab.ipynb": second})
    Path("results/adjustments.csv").write_text(ADJUSTMENTS)
    Path("results/pairs.csv").write_text(f'student,partner,lab\n101,"Sample, Seven",{LAB}\n')
    autograder("drop", "results", "--item", "pricing", "--reason", "For practice")
    autograder("drop", "results", "--student", "106", "--reason", "Left the course")
    points = ["--lab", LAB, "--points", "12"]
    autograder("settle", "results", "--student", "103", *points, "--reason", "Marked on paper")
    autograder("settle", "results", "--student", "104", "--reason", "The last one counts")
    autograder("settle", "results", "--student", "104", "--lab", LAB, "--reason", "As it stands")
    Path("results/class-report.html").unlink()  # it names the folder in which it was made
    shutil.make_archive(folder / "results", "zip", "results")


def audit(folder):
    subscribers(600).to_csv("simulated-predictions.csv", index=False)
    columns = ["--label", "cancelled", "--score", "score", "--slice", "plan"]
    assert labkit(["evaluate", "simulated-predictions.csv", *columns, "--out", "report"]) == 0
    shutil.copy("report/gate.toml", folder)
    text = Path("report/MODEL_CARD.md").read_text("utf-8")
    edited = text.replace(f"*To do: {card.ROWS['Not for']}*", "Setting prices.")
    assert edited != text
    (folder / "MODEL_CARD.md").write_text(edited, "utf-8")


def release(folder):
    """The record of a release, with a few of its files: a later release needs no more."""
    autograder("release", "release", "--lab", "lab", "--no-lesson")
    with zipfile.ZipFile(folder / "release.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in (".release.json", "README.md", "week-04/lab.ipynb", "labkit/cells.py"):
            archive.write(Path("release", name), name)


if __name__ == "__main__":
    samples = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["LABKIT_DATA"] = scratch
        for lab in labs():
            nbformat.write(started(lab), samples / f"started-{lab}.ipynb")
        audit(samples)
        release(samples)
        results(samples)
        autograder("course", "course")
        shutil.copy("course/nbgrader_config.py", samples / "nbgrader_config.txt")
