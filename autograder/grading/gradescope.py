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
from autograder.grading.judge import Limits
from autograder.grading.notebook import marked, received
from autograder.grading.runner import Runner
from autograder.results.course_directory import secret_seed
from autograder.results.records import Record, Results
from labkit.errors import InputError
from labkit.files import write

UNFINISHED = (
    "{lab} was NOT graded: the grader ran out of time or memory. Look for a cell that is very slow "
    "or very large, and hand the notebook in again. If there is none, tell your instructor."
)
UNREADABLE = "{lab} was NOT graded. Hand in its notebook again, as Jupyter saved it."
NO_CASES = (
    "{lab} was NOT graded. Check that STUDENT_ID is your id and that DRAW is unchanged, run all "
    "cells, and hand the notebook in again. If this message comes again, tell your instructor."
)
CONSENT = "build the zip again with `autograder export --gradescope ... --unconfined`"


def grade(
    root: Path, chosen: Sequence[str], megabytes: int, minutes: float, unconfined: bool = False
) -> None:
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
        records |= received(root / "submission", results, chosen)
        unfinished &= {lab for lab, record in records.items() if record.digest}
        report()
        seed = root / "source" / "secret"
        private = [root / name for name in ("submission", "submission_metadata.json", "results")]
        limits = Limits(megabytes=megabytes, unconfined=unconfined)
        runner = Runner(limits, [*private, seed, results.root], secret_seed(seed))
        try:
            print(runner.warning(CONSENT))
        except InputError as error:
            # Gradescope then says that the autograder failed, and blames no student.
            (root / "results" / "results.json").unlink()
            raise SystemExit(str(error)) from error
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
            stopped = NO_CASES if labs()[lab].is_review else UNFINISHED
            notes.append((stopped if lab in unfinished else UNREADABLE).format(lab=lab))
        for count, (name, worth) in enumerate(labs()[lab].exercises.items(), start=1):
            points, message = (marks[name].points, marks[name].message) if marks else (0, notes[-1])
            test = _test(f"{lab}: {name}", message, points == worth, "after_published")
            if name not in labs()[lab].practice:
                test |= {"score": points, "max_score": worth}
            tests.append(test | {"number": f"{position}.{count}"})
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
    parser.add_argument("--unconfined", action="store_true")
    grade(**vars(parser.parse_args()))
