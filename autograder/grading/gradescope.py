"""What grades one submission on Gradescope. `results/export/gradescope.py` builds its zip."""

import argparse
import contextlib
import json
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from autograder.course.labs import labs
from autograder.grading.intake import download
from autograder.grading.intake.recording import take_in
from autograder.grading.intake.students import HandIn
from autograder.grading.judge import Limits
from autograder.grading.notebook import marked
from autograder.grading.runner import Runner
from autograder.grading.worker import confinement
from autograder.results.course_directory import secret_seed
from autograder.results.records import Record, Results
from autograder.results.reports.summary import UNCONFINED
from autograder.students import Student
from labkit.files import write

UNFINISHED = (
    "{lab} was NOT graded: the grader ran out of time or memory. Look for a cell that is very slow "
    "or very large, and hand the notebook in again. If there is none, tell your instructor."
)
UNREADABLE = "{lab} was NOT graded. Hand in its notebook again, as Jupyter saved it."


def grade(root: Path, chosen: Sequence[str], megabytes: int, minutes: float) -> None:
    """Write `results.json` at the start and after each lab, so that a kill leaves a true one."""
    began, unfinished = time.monotonic(), set(chosen)
    records: dict[str, Record] = {}

    def report() -> None:
        content = _report(chosen, records, unfinished)
        content["execution_time"] = round(time.monotonic() - began)
        write(root / "results" / "results.json", json.dumps(content).encode())

    report()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        results = Results(Path(folder))
        results.records.mkdir()
        with download.opened(root / "submission") as files:
            take_in([HandIn(Student("student"), files)], results)
        records |= {record.lab: record for record in results if record.lab in (*chosen, "")}
        unfinished &= {lab for lab, record in records.items() if record.digest}
        report()
        seed = root / "source" / "secret"
        private = [root / "submission", root / "results", seed, results.root]
        runner = Runner(Limits(megabytes=megabytes), private, secret_seed(seed))
        deadline = threading.Timer(60 * minutes - (time.monotonic() - began), runner.stop)
        deadline.start()
        with contextlib.closing(runner), contextlib.ExitStack() as stack:
            stack.callback(deadline.cancel)
            for lab in [lab for lab in chosen if lab in unfinished]:
                records[lab] = marked(records[lab], results, runner).record
                if records[lab].marks is not None:
                    unfinished.remove(lab)
                report()


def _report(
    chosen: Sequence[str], records: Mapping[str, Record], unfinished: set[str]
) -> dict[str, Any]:
    """Students see `output` at once, so it speaks of their files alone, and never of a mark."""
    notes = [
        f"{lab or 'Files'}: {'; '.join(remarks)}."
        for lab, record in records.items()
        if (
            remarks := list(dict.fromkeys([*map(str, record.intake.concerns), *record.for_student]))
        )
    ]
    tests: list[dict[str, Any]] = []
    for position, lab in enumerate(chosen, start=1):
        marks = records[lab].marks if lab in records else None
        if marks is None:
            notes.append((UNFINISHED if lab in unfinished else UNREADABLE).format(lab=lab))
        for count, (name, worth) in enumerate(labs()[lab].exercises.items(), start=1):
            points, message = (marks[name].points, marks[name].message) if marks else (0, notes[-1])
            test = _test(f"{lab}: {name}", message, points == worth, "after_published")
            tests.append(
                test | {"number": f"{position}.{count}", "score": points, "max_score": worth}
            )
    score = round(sum(test["score"] for test in tests), 2)
    for lab, record in records.items():
        if record.concerns:
            tests.append(_test(f"{lab or 'Files'}: needs attention", record.note, False, "hidden"))
    return {
        "score": score,
        "output": "\n".join(notes) or "Your notebook was read and graded.",
        "output_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def _test(name: str, output: str, passed: bool, visibility: str) -> dict[str, Any]:
    """No test is visible at once, or resubmitting would probe the hidden cases."""
    return {
        "name": name,
        "score": 0,
        "max_score": 0,
        "status": "passed" if passed else "failed",
        "output": output,
        "output_format": "text",
        "visibility": visibility,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("root", type=Path)
    parser.add_argument("chosen", nargs="+")
    parser.add_argument("--megabytes", type=int, required=True)
    parser.add_argument("--minutes", type=float, required=True)
    if not confinement.available():
        print(UNCONFINED)
    grade(**vars(parser.parse_args()))
