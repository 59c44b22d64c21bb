"""Made-up classes, graded without running their notebooks, and marks for them."""

import base64
import contextlib
import copy
import csv
import io
import json
import random
import re
from functools import cache
from pathlib import Path

import nbclient
from nbformat import v4
from PIL import Image

from autograder.cli import main
from autograder.course.guides import guides
from autograder.course.masters import grade_id, master
from tests.grading.small_course import quickly_graded


def notebook(lab, outputs=None, **sources):
    """The students' notebook with these answers. `outputs` are by the number of their cell."""
    made = copy.deepcopy(master(lab).released)
    for number, cell in enumerate(made.cells):
        cell.source = sources.get(grade_id(cell), cell.source)
        if number in (outputs or {}):
            cell.outputs = outputs[number]
    return made


def place(made, name):
    return next(i for i, cell in enumerate(made.cells) if grade_id(cell) == name)


def showing(made, question, *outputs):
    """The notebook, with these outputs in the last given code cell above a question."""
    above = reversed(made.cells[: place(made, question)])
    next(cell for cell in above if cell.cell_type == "code").outputs = list(outputs)
    return made


def printed(text):
    return v4.new_output("stream", text=text)


def png(image=None, **options):
    (image or Image.new("RGB", (900, 500), "teal")).save(saved := io.BytesIO(), "PNG", **options)
    return base64.b64encode(saved.getvalue()).decode()


def chart(**options):
    return v4.new_output("display_data", data={"image/png": png(**options)})


def graded(folder, students):
    """The results for pairs of a name and a notebook, or of a name and several files by name."""
    for student, work in students.items() if isinstance(students, dict) else students:
        files = {f"my-{work.metadata.labkit.lab}.ipynb": work} if "cells" in work else work
        for name, content in files.items():
            path = folder / "download" / student / name
            path.parent.mkdir(parents=True, exist_ok=True)
            content = json.dumps(content) if isinstance(content, dict) else content
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    quickly_graded(folder / "download", folder / "results")
    return folder / "results"


def marks(*args):
    """The exit code of `autograder marks`, and all that it printed."""
    with contextlib.redirect_stdout(said := io.StringIO()), contextlib.redirect_stderr(said):
        return main(["marks", *map(str, args)]), said.getvalue()


def page_data(path):
    return json.loads(re.search(r'application/json">(.*?)</script>', path.read_text("utf-8"))[1])


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@cache
def independent():
    """The model-written answers, by question."""
    text = Path(__file__).with_name("independent_answers.md").read_text("utf-8")
    _, *parts = re.split(r"^# (\w+)$", text, flags=re.MULTILINE)
    return {
        name: body.strip().split("\n\n") for name, body in zip(parts[::2], parts[1::2], strict=True)
    }


@cache
def real_outputs(lab):
    """What the solved notebook shows, by the number of the cell. It runs in the current folder."""
    solved = copy.deepcopy(master(lab).solved)
    for cell in solved.cells:
        if "HIDDEN TESTS" in cell.source or "hand_in(" in cell.source:
            cell.source = ""
    nbclient.NotebookClient(solved).execute()
    return {i: cell.outputs for i, cell in enumerate(solved.cells) if cell.get("outputs")}


def large_class(lab, size, outputs, own_charts=True):
    """Students with these outputs, and answers about as long as the model answers."""
    for number in range(size):
        chance, written = random.Random(number), {}
        for name, guide in guides(lab).items():
            words = guide.model_answer.split()
            written[name] = " ".join(chance.choices(words, k=len(words)))
            if number < len(independent().get(name, ())):
                written[name] = independent()[name][number]
        own = {i: [_own(output, number) for output in shown] for i, shown in outputs.items()}
        yield f"Sample {number + 1:04}", notebook(lab, own if own_charts else outputs, **written)


def _own(output, number):
    """Bytes after the end of a PNG make it another file, at no cost."""
    if "image/png" not in output.get("data", {}):
        return output
    content = base64.b64decode(output.data["image/png"]) + str(number).encode()
    return v4.new_output("display_data", data={"image/png": base64.b64encode(content).decode()})
