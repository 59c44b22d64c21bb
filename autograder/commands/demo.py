"""Run the solved labs from top to bottom, then grade a sample class and print its grades."""

import argparse
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from autograder.commands.grade import default_jobs, grade_class
from autograder.grading.judge import Limits

SECONDS = 3.0
"""The time limit. One sample student has an endless loop, and nobody wants to wait for it."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="for the results (default: a new temporary folder)"
    )


def run(args: argparse.Namespace) -> int:
    from autograder.course.labs import labs
    from autograder.demo import sample_class
    from autograder.results.records import Results
    from autograder.results.reports.summary import grade_table
    from labkit import orders

    print(f"Running the solved labs. {orders.load().source}", flush=True)
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the labs run side by side
    sound = True
    with ThreadPoolExecutor(default_jobs()) as pool:
        longest_first = sorted(labs(), key=lambda name: -len(labs()[name].exercises))
        for passed, line in pool.map(_run_solved, longest_first):
            print(f"  {line}", flush=True)
            sound &= passed

    out = args.out or Path(tempfile.mkdtemp(prefix="autograder-demo-"))
    out.mkdir(parents=True, exist_ok=True)
    download = out / "sample-class.zip"
    sample_class.write_download(download)
    chosen = [name for name, lab in labs().items() if lab.exercises]
    command = " --lab ".join([f"autograder grade {download} --out {out}", *chosen])
    print(f"\nGrading a made-up class, as in: {command}\n", flush=True)
    limits = Limits(SECONDS, unconfined=True)  # all the code is our own
    summary = grade_class(download, out, default_jobs(), limits, for_labs=chosen)
    print(*grade_table(Results(out)), "", *summary, sep="\n")
    print("The samples are made from our own solutions, so similar.csv lists most of them.")
    return 0 if sound else 1


def _run_solved(name: str) -> tuple[bool, str]:
    import nbformat
    from nbgrader import utils

    from autograder.course.labs import labs
    from labkit.work import notebook

    lab, began = labs()[name], time.monotonic()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, f"{name}.ipynb")
        path.write_text(nbformat.writes(lab.solved()), encoding="utf-8")
        code = [cell for cell in notebook.run(path).cells if cell.cell_type == "code"]
    errors = [out.ename for cell in code for out in cell.outputs if out.output_type == "error"]
    points = sum(utils.determine_grade(cell)[0] or 0 for cell in code if utils.is_grade(cell))
    most = sum(lab.exercises.values())
    said = [f"{points:g} of {most:g} points"] if most else []
    said += [
        f"FAILED with {errors[0]}" if errors else "no errors",
        f"{time.monotonic() - began:.0f} s",
    ]
    return not errors and points == most, f"{name}: {', '.join(said)}"
