"""The grader's cost for each notebook apart from running it, and its memory as the class grows.

The peer is nbformat reading and writing the same notebook once, which stock nbgrader does twice.

    python benchmarks/intake.py 100
    python benchmarks/intake.py 1000
"""

import argparse
import base64
import io
import json
import random
import resource
import tempfile
import time
import zipfile
from pathlib import Path
from typing import Any
from unittest import mock

import nbformat
from PIL import Image

from autograder.course.labs import labs
from autograder.course.marks import Mark
from autograder.demo.sample_class import attempt
from autograder.grading import pipeline
from autograder.grading.pipeline import grade
from autograder.grading.runner import Result, Runner
from labkit.work.rebuild import Rebuilt

CHARTS = 15


def handed_in(seed: int) -> str:
    """An attempt at `lab` with as many saved charts, of about the same size, as a real one."""
    notebook, picture = attempt("lab", seed), io.BytesIO()
    Image.frombytes("L", (200, 200), random.Random(seed).randbytes(200 * 200)).save(picture, "PNG")
    data = {"image/png": base64.b64encode(picture.getvalue()).decode()}
    for cell in [cell for cell in notebook.cells if cell.cell_type == "code"][-CHARTS:]:
        cell.outputs = [{"output_type": "display_data", "data": data, "metadata": {}}]
    return json.dumps(notebook)


def full_marks(runner: Runner, rebuilt: Rebuilt, files: object) -> Result:
    worth = labs()[rebuilt.edition.lab].exercises
    return Result({name: Mark(n, n, "passed", "Right.", "") for name, n in worth.items()}, [], [])


def main(students: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        download, out = Path(folder, "download.zip"), Path(folder, "out")
        with zipfile.ZipFile(download, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for seed in range(students):
                archive.writestr(f"sample{seed}_{1000 + seed}_1_my-lab.ipynb", handed_in(seed))
        text, began = handed_in(0), time.process_time()
        for _ in range(10):
            nbformat.writes(nbformat.reads(text, 4))
        peer = (time.process_time() - began) / 10
        publish, spent = pipeline.publish, []

        def timed(*arguments: Any) -> list[str]:
            began = time.process_time()
            warnings = publish(*arguments)
            spent.append(time.process_time() - began)
            return warnings

        with mock.patch.object(Runner, "mark", full_marks):
            for run in ("first run", "nothing changed"):
                began = time.process_time()
                with mock.patch.object(pipeline, "publish", timed):
                    grade(download, out)
                each = (time.process_time() - began) / students
                print(
                    f"{run}: {1000 * each:.0f} ms of processor time a notebook, of which the "
                    f"reports {1000 * spent[-1] / students:.0f}; {each / peer:.1f} times the peer"
                )
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("students", type=int)
    main(parser.parse_args().students)
