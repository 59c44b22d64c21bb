"""Store what a release's users would have.

Run it with that release's code first on the path: `python make_samples.py FOLDER`.
The imports are those of 005ef18.
"""

import json
import os
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import nbformat
from autograder.labs import labs
from autograder.sample_class import answered, attempt
from nbformat import v4

from autograder import gradebook
from autograder.checks.answers import model_answer
from autograder.cli import main as autograder
from labkit import card
from labkit.audit.example import subscribers
from labkit.cli import main as labkit
from labkit.orders import store
from labkit.orders.simulate import simulate


def started(lab):
    """Half of the exercises and the first question are answered, beside a cell of one's own."""
    exercises = list(labs()[lab].exercises)
    answers = {name: model_answer(lab, name) for name in exercises[: (len(exercises) + 1) // 2]}
    notebook = answered(lab, answers | {next(iter(labs()[lab].questions)): "A sample answer."})
    notebook.cells.insert(3, v4.new_code_cell("my_own = 1 + 1", id="my-own"))
    return notebook


def results(folder):
    helpers = "def twice(x):\n    return 2 * x\n"
    files = {
        "sample01_101_501_my-credit-lab.ipynb": json.dumps(attempt("credit-lab", 1)),
        "sample01_101_502_helpers.py": helpers,
        "sample02_LATE_102_503_my-credit-lab.ipynb": json.dumps(attempt("credit-lab", 2)),
        "sample02_LATE_102_504_my-project.ipynb": json.dumps(started("project")),
        "sample02_LATE_102_505_MODEL_CARD.md": (folder / "MODEL_CARD.md").read_text("utf-8"),
        "sample03_103_506_my-credit-lab.ipynb": "",
    }
    with zipfile.ZipFile(folder / "download.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    autograder(["grade", str(folder / "download.zip"), "--out", "results", "--jobs", "1"])
    with gradebook.opened(Path("results/course")) as book:
        for student, lab, cell, points, comment in (
            ("sample01_101", "credit-lab", "for_whom", 2.5, "Give *n* as well."),
            ("sample01_101", "credit-lab", "check_rate_under_mix", 1, None),
            ("sample02_102", "project", "costs", 3, "Say who pays."),
            ("sample02_102", "project", "card", 4.5, "A clear card."),
        ):
            grade = book.find_grade(cell, lab, lab, student)
            grade.manual_score, grade.needs_manual_grade = points, False
            if comment:
                book.find_comment(cell, lab, lab, student).manual_comment = comment
        book.db.commit()
    autograder(["export", "results"])
    shutil.make_archive(folder / "results", "zip", "results")


def audit(folder):
    subscribers(600).to_csv(folder / "simulated-predictions.csv", index=False)
    rules = "threshold = 0.1\nmin_auc = 0.6\nmin_recall = 0.3\nmin_precision = 0.05\n"
    (folder / "gate.toml").write_text(rules + "max_gap = 0.25\nmin_n = 50\n")
    columns = ["--label", "cancelled", "--score", "score", "--slice", "plan"]
    predictions = str(shutil.copy(folder / "simulated-predictions.csv", "."))
    assert labkit(["evaluate", predictions, *columns, "--out", "report"]) == 0
    text = Path("report/MODEL_CARD.md").read_text("utf-8")
    edited = text.replace(f"*To do: {card.ROWS['Not for']}*", "Setting prices.")
    assert edited != text
    (folder / "MODEL_CARD.md").write_text(edited, "utf-8")


if __name__ == "__main__":
    samples = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["LABKIT_DATA"] = scratch
        for lab in labs():
            nbformat.write(started(lab), samples / f"started-{lab}.ipynb")
        audit(samples)
        results(samples)
        store.save(simulate().iloc[::100])
        shutil.copy(store.PREPARED, samples / "simulated-orders.parquet")
