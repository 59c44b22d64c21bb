"""Time `autograder grade` on made-up students who each hand in a different attempt at a lab.

python benchmarks/grading.py stock    processor time beside `nbgrader autograde` with its own kernel
python benchmarks/grading.py jobs     200 submissions on one core, then on more
python benchmarks/grading.py scale    time and memory for 100 and for 1,000 submissions

Each time is of a whole command, from a cold start, so run nothing else meanwhile. It needs Linux,
to pin a command to one core.
"""

import argparse
import contextlib
import csv
import ctypes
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
from autograder.demo import sample_class
from autograder.results import gradebook
from labkit import orders

CORES = sorted(os.sched_getaffinity(0))
SET_CHILD_SUBREAPER = 36
OWN_KERNEL = """
from nbgrader.converters import Autograde
c.Autograde.autograde_preprocessors = Autograde.autograde_preprocessors.default()
c.Autograde.pre_convert_hook = lambda **_: None
c.Execute.timeout = 120
"""
SCRATCH = (
    "valid.describe()",
    'valid.groupby("customer_state")["late"].mean().sort_values()',
    'cost_per_order(valid["late"], valid["score"] >= 0.5)',
    'valid["score"].hist(bins=30)',
)


@dataclass(frozen=True)
class Cost:
    seconds: float
    processor: float
    megabytes: float
    """The peak over all of the command's processes, with shared pages counted once."""

    def line(self, name: str, count: int) -> str:
        return (
            f"{name:32} {self.seconds:7.1f} s {self.seconds / count:6.2f} s each "
            f"{self.processor / count:6.2f} s of processor each {self.megabytes:5.0f} MB"
        )


def measure(words: list[str], folder: Path, cores: int) -> Cost:
    os.sched_setaffinity(0, CORES[:cores])
    began, used = time.monotonic(), sum(os.times()[2:4])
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
    seconds = time.monotonic() - began
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()  # for orphans, whose time would otherwise go uncounted
    return Cost(seconds, sum(os.times()[2:4]) - used, peak / 2**20)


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
    out = folder / f"out-{jobs}"
    words = ["autograder", "grade", "submitted", "--out", str(out), "--jobs", str(jobs)]
    cost = measure(words, folder, cores=jobs)
    with (out / "scores.csv").open(encoding="utf-8", newline="") as file:
        return cost, {
            (r["student"], r["exercise"]): float(r["points"]) for r in csv.DictReader(file)
        }


def against_stock(folder: Path, lab: str, count: int, peers: int) -> None:
    """nbgrader gets the first `peers` students of the class."""
    course = folder / "course"
    measure(["autograder", "course", "course"], folder, cores=1)
    with (course / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write(OWN_KERNEL)
    hand_in(course, lab, peers)
    hand_in(folder, lab, count)
    stock = measure(["nbgrader", "autograde", lab], course, cores=1)
    print(stock.line("nbgrader autograde", peers), flush=True)
    with gradebook.opened(course) as book:
        expected = {
            (student.id, name): book.find_grade(check_id(name), lab, lab, student.id).auto_score
            for student in book.students
            for name in labs()[lab].exercises
        }
    cost, marks = grade(folder, jobs=1)
    print(cost.line("autograder grade --jobs 1", count))
    print(f"{stock.processor / peers / (cost.processor / count):.1f} times as fast.")
    short = {who for (who, name), points in marks.items() if points < labs()[lab].exercises[name]}
    print(f"{len(short)} of {count} students lose points.")
    if differing := {key: (it, marks[key]) for key, it in expected.items() if it != marks[key]}:
        sys.exit(f"The marks differ: {differing}")
    print(f"All {len(expected)} of nbgrader's marks agree with ours.")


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
    parser.add_argument("--count", type=int, nargs="+", help="default: 200, or 100 1000")
    parser.add_argument("--peers", type=int, default=20, help="students for nbgrader")
    args = parser.parse_args()
    ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    print(orders.load().source, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        if args.what == "stock":
            against_stock(Path(scratch), args.lab, (args.count or [200])[0], args.peers)
        elif args.what == "jobs":
            more_jobs(Path(scratch), args.lab, (args.count or [200])[0])
        else:
            scale(Path(scratch), args.lab, args.count or [100, 1000])
