"""Time `autograder grade` on made-up students who each hand in a different attempt at a lab.

python benchmarks/grading.py stock    against `nbgrader autograde` on one core
python benchmarks/grading.py jobs     200 submissions on one core, then on more
python benchmarks/grading.py scale    time and memory for 100 and for 1,000 submissions

Each time is of a whole command, from a cold start, so run nothing else meanwhile. It needs Linux,
to pin a command to one core.
"""

import argparse
import contextlib
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
from nbformat import v4

from autograder.course.labs import check_id, labs
from autograder.course.marks import SEED_FILE
from autograder.demo import sample_class
from autograder.results import gradebook
from autograder.results.course_directory import secret_seed
from labkit import orders

CORES = sorted(os.sched_getaffinity(0))
SCRATCH = (
    "valid.describe()",
    'valid.groupby("customer_state")["late"].mean().sort_values()',
    'cost_per_order(valid["late"], valid["score"] >= 0.5)',
    'valid["score"].hist(bins=30)',
)


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    """The peak over all of the command's processes, with shared pages counted once."""

    def line(self, name: str, count: int) -> str:
        return (
            f"{name:32} {self.seconds:7.1f} s {self.seconds / count:6.2f} s each "
            f"{self.megabytes:5.0f} MB"
        )


def measure(words: list[str], folder: Path, cores: int) -> Cost:
    os.sched_setaffinity(0, CORES[:cores])
    began = time.monotonic()
    with tempfile.TemporaryFile() as log:
        command = psutil.Popen([sys.executable, "-m", *words], cwd=folder, stdout=log, stderr=log)
        os.sched_setaffinity(0, CORES)
        peak = 0
        while command.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [command, *command.children(recursive=True)]
                peak = max(peak, sum(process.memory_full_info().pss for process in family))
            with contextlib.suppress(psutil.TimeoutExpired):
                command.wait(1)
        if command.returncode:
            log.seek(0)
            raise subprocess.CalledProcessError(command.returncode, words, log.read())
    return Cost(time.monotonic() - began, peak / 2**20)


def hand_in(folder: Path, lab: str, count: int) -> None:
    for seed in range(count):
        path = folder / "submitted" / f"sample{seed:04}" / lab / f"{lab}.ipynb"
        path.parent.mkdir(parents=True)
        notebook = sample_class.attempt(lab, seed)
        if lab == "lab":  # students look at the data in cells of their own
            place = len(notebook.cells) * (1 + seed % 3) // 4
            notebook.cells.insert(place, v4.new_code_cell(SCRATCH[seed % len(SCRATCH)]))
        path.write_text(json.dumps(notebook), encoding="utf-8")


def grade(folder: Path, jobs: int) -> tuple[Cost, dict[tuple[str, str], float]]:
    """With the secret seed of the course directory in `folder`, so that marks can be compared."""
    out = folder / f"out-{jobs}"
    (out / "records").mkdir(parents=True)
    (out / "course").mkdir()
    (out / "course" / SEED_FILE).write_text(secret_seed(folder), encoding="utf-8")
    words = ["autograder", "grade", "submitted", "--out", str(out), "--jobs", str(jobs)]
    cost = measure(words, folder, cores=jobs)
    with (out / "scores.csv").open(encoding="utf-8", newline="") as file:
        return cost, {
            (r["student"], r["exercise"]): float(r["points"]) for r in csv.DictReader(file)
        }


def against_stock(folder: Path, lab: str, count: int) -> None:
    measure(["autograder", "course", "."], folder, cores=1)
    hand_in(folder, lab, count)
    stock = measure(["nbgrader", "autograde", lab], folder, cores=1)
    print(stock.line("nbgrader autograde", count), flush=True)
    with gradebook.opened(folder) as book:
        expected = {
            (student.id, name): book.find_grade(check_id(name), lab, lab, student.id).auto_score
            for student in book.students
            for name in labs()[lab].exercises
        }
    cost, marks = grade(folder, jobs=1)
    print(cost.line("autograder grade --jobs 1", count))
    print(f"{stock.seconds / cost.seconds:.1f} times as fast.")
    if marks != expected:
        sys.exit(f"The marks differ: {sorted(marks.items() ^ expected.items())}")
    short = sum(points < labs()[lab].exercises[name] for (_, name), points in expected.items())
    print(f"All {len(expected)} marks agree; {short} of them are below full marks.")


def more_jobs(folder: Path, lab: str, count: int) -> None:
    hand_in(folder, lab, count)
    alone, expected = grade(folder, jobs=1)
    print(alone.line("--jobs 1", count), flush=True)
    for jobs in (n for n in (2, 4, 8) if n <= len(CORES)):
        cost, marks = grade(folder, jobs)
        print(cost.line(f"--jobs {jobs}", count), f"  {alone.seconds / cost.seconds:.2f} times")
        if marks != expected:
            sys.exit("The marks differ.")


def scale(folder: Path, lab: str, counts: list[int]) -> None:
    for count in counts:
        hand_in(folder / str(count), lab, count)
        cost, marks = grade(folder / str(count), len(CORES))
        print(cost.line(f"{count} submissions, --jobs {len(CORES)}", count), flush=True)
        if len(marks) != count * len(labs()[lab].exercises):
            sys.exit("Some submissions were not graded.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["stock", "jobs", "scale"])
    parser.add_argument("--lab", default="lab")
    parser.add_argument("--count", type=int, nargs="+", help="default: 40; 200; or 100 1000")
    args = parser.parse_args()
    print(orders.load().source, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        if args.what == "stock":
            against_stock(Path(scratch), args.lab, (args.count or [40])[0])
        elif args.what == "jobs":
            more_jobs(Path(scratch), args.lab, (args.count or [200])[0])
        else:
            scale(Path(scratch), args.lab, args.count or [100, 1000])
