"""Store what a release's users would have, and the names that it offered them.

Run it with that release's code first on the path: `python make_samples.py FOLDER`.
The imports are those of 005ef18.
"""

import argparse
import dataclasses
import importlib
import inspect
import json
import os
import pkgutil
import re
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
from labkit import card, course
from labkit.audit.example import subscribers
from labkit.cli import main as labkit
from labkit.orders import store
from labkit.orders.simulate import simulate

REFERENCE = "audit plots card checks display metrics orders models credit"
IN_THE_DOCS = {
    "autograder.checks": "wrong_answers",
    "autograder.checks.draws": "any_index scores",
    "autograder.checks.spec": "Mistake Spec case",
    "autograder.cli": "main",
    "autograder.grading": "grade Tally Limits",
    "autograder.marking": "Mark mark points",
    "autograder.stock": "configure",
    "labkit.audit.example": "save_example",
    "labkit.checks.exercises": "MAIN Case",
    "labkit.checks.tables": "table",
    "labkit.checks.values": "flags interval number",
    "labkit.cli": "main",
    "labkit.errors": "InputError",
}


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
    shutil.copy("report/report.json", folder)
    text = Path("report/MODEL_CARD.md").read_text("utf-8")
    edited = text.replace(f"*To do: {card.ROWS['Not for']}*", "Setting prices.")
    assert edited != text
    (folder / "MODEL_CARD.md").write_text(edited, "utf-8")


def described(value):
    """A function's parameters with their plain defaults, or a class's, with its members."""
    if not (inspect.isroutine(value) or inspect.isclass(value)):
        return None
    found = {}
    if not (inspect.isclass(value) and issubclass(value, Exception)):
        plain = (bool, int, float, str, type(None))
        found["parameters"] = [
            [p.name, p.kind.name, *([repr(p.default)] if isinstance(p.default, plain) else [])]
            for p in inspect.signature(value).parameters.values()
        ]
    if inspect.isclass(value):
        fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
        members = dict.fromkeys(field.name for field in fields)
        members |= {n: described(getattr(value, n)) for n in vars(value) if n[0] != "_"}
        found["members"] = members
    return found


def names():
    offered = {module: set(names.split()) for module, names in IN_THE_DOCS.items()}
    for name in REFERENCE.split():
        module = importlib.import_module(f"labkit.{name}")
        own = [
            n for n, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__
        ]
        offered[module.__name__] = {n for n in getattr(module, "__all__", own) if n[0] != "_"}
    sources = "\n".join(path.read_text("utf-8") for path in course.ROOT.glob("solutions/*.py"))
    for name, used in re.findall(rf"\b({REFERENCE.replace(' ', '|')})\.(\w+)", sources):
        if hasattr(importlib.import_module(f"labkit.{name}"), used):
            offered[f"labkit.{name}"].add(used)
    for module, used in re.findall(r"^from (labkit\.[\w.]+) import (.+)", sources, re.MULTILINE):
        offered.setdefault(module, set()).update(used.split(", "))
    return {
        f"{module}:{name}": described(getattr(__import__(module, fromlist=[name]), name))
        for module in sorted(offered)
        for name in sorted(offered[module])
    }


def flags():
    found = {}
    for program in ("labkit", "autograder"):
        for command in pkgutil.iter_modules([str(course.ROOT / program / "commands")]):
            parser = argparse.ArgumentParser(add_help=False)
            importlib.import_module(f"{program}.commands.{command.name}").configure(parser)
            found[f"{program} {command.name}"] = [
                [action.option_strings, action.required, action.nargs, action.choices]
                for action in parser._actions
            ]
    return found


def one_to_a_line(path, entries):
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in entries.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    samples = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["LABKIT_DATA"] = scratch
        for lab in labs():
            nbformat.write(started(lab), samples / f"started-{lab}.ipynb")
        one_to_a_line(samples / "names.json", names())
        one_to_a_line(samples / "flags.json", flags())
        audit(samples)
        results(samples)
        store.save(simulate().iloc[::100])
        shutil.copy(store.PREPARED, samples / "simulated-orders.parquet")
