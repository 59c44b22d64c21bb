"""Build a Gradescope autograder. Run as a module, this is also what grades there."""

import io
import json
import re
import sys
import time
import zipfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from autograder.course.labs import SOLUTIONS, labs
from autograder.course.masters import master
from autograder.grading import pipeline as grading
from autograder.grading.intake import download, notebooks
from autograder.grading.intake.rebuild import rebuild
from autograder.grading.intake.students import HandIn, Student
from autograder.grading.intake.submissions import submissions
from autograder.grading.running import confinement
from autograder.grading.running.job import Limits
from autograder.grading.running.runner import Runner
from autograder.results.records import Record, write
from autograder.results.reports.summary import UNCONFINED
from labkit.errors import InputError

SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
# The base image's own Python may be too old for the course.
apt-get update && apt-get install -y python3-pip
python3 -m pip install --target .uv uv
.uv/bin/uv venv --python {python} .venv
.uv/bin/uv pip install --python .venv/bin/python --compile-bytecode -r requirements.txt
"""
RUN = """\
#!/usr/bin/env bash
set -euo pipefail
root="${{AUTOGRADER_ROOT:-/autograder}}"
export PYTHONPATH="$root/source/course"
exec "$root/source/.venv/bin/python" -m autograder.results.export.gradescope "$root" {labs}
"""
LIBRARIES = (
    "jupytext matplotlib nbgrader numpy pandas platformdirs psutil pyarrow requests "
    "scikit-learn scipy tqdm"
)


def build(path: Path, chosen: Sequence[str]) -> None:
    gradable = [name for name, lab in labs().items() if lab.exercises]
    if not chosen or not set(chosen) <= set(gradable):
        raise InputError(f"Say with --lab which labs the assignment has: {', '.join(gradable)}.")
    if not all(re.fullmatch(r"[\w.-]+", name) for name in chosen):
        raise InputError("A lab's name may hold only letters, digits, dots and dashes.")
    scripts = {
        "setup.sh": SETUP.format(python="{}.{}".format(*sys.version_info)),
        "run_autograder": RUN.format(labs=" ".join(dict.fromkeys(chosen))),
        # The versions with which the instructor tried the labs.
        "requirements.txt": "".join(f"{n}=={metadata.version(n)}\n" for n in LIBRARIES.split()),
    }
    content, packages = io.BytesIO(), Path(__file__).parents[3]
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in scripts.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100755 << 16
            archive.writestr(entry, text)
        for file in sorted([*packages.glob("labkit/**/*"), *packages.glob("autograder/**/*")]):
            inside = file.relative_to(packages)
            if file.is_file() and not {"__pycache__", "bundled"} & set(inside.parts):
                archive.write(file, f"course/{inside.as_posix()}")
        for name in labs():
            archive.write(SOLUTIONS / f"{name}.py", f"course/solutions/{name}.py")
    write(path, content.getvalue())


def results(root: Path, chosen: Sequence[str]) -> dict[str, Any]:
    """Gradescope's `results.json` for the files in `root/submission`."""
    began, student = time.monotonic(), Student("student")
    runner = Runner(Limits(), private=[root / "submission", root / "results"])
    records: dict[str, Record] = {}
    try:
        with download.opened(root / "submission") as files:
            found = submissions(HandIn(student, files))
        for submission in (s for s in found if s.lab in (*chosen, "")):
            record = grading.record_of(submission, student, student.key, late=False)
            if submission.content:
                rebuilt = rebuild(notebooks.read(submission.content), master(record.lab))
                record = grading.mark(record, rebuilt, runner)
            records[record.lab] = record
    finally:
        runner.close()

    notes = [f"{lab or 'Files'}: {record.note}." for lab, record in records.items() if record.note]
    tests: list[dict[str, Any]] = []
    for position, lab in enumerate(chosen, start=1):
        marks = records[lab].marks if lab in records else None
        if marks is None:
            notes.append(f"{lab} was NOT graded. Hand in its notebook again, as Jupyter saved it.")
        for count, (name, worth) in enumerate(labs()[lab].exercises.items(), start=1):
            mark = marks[name] if marks else None
            tests.append(
                {
                    "name": f"{lab}: {name}",
                    "number": f"{position}.{count}",
                    "score": mark.points if mark else 0,
                    "max_score": worth,
                    "status": "passed" if mark and mark.points == worth else "failed",
                    "output": mark.message
                    if mark
                    else "Not graded: there is no readable notebook.",
                    "output_format": "text",
                    "visibility": "after_published",  # or resubmitting would probe the hidden tests
                }
            )
    return {
        "score": round(sum(test["score"] for test in tests), 2),
        "execution_time": round(time.monotonic() - began),
        "output": "\n".join(notes) or "Your notebook was read and graded.",
        "output_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": tests,
    }


if __name__ == "__main__":
    if not confinement.available():
        print(UNCONFINED)
    folder = Path(sys.argv[1])
    write(folder / "results" / "results.json", json.dumps(results(folder, sys.argv[2:])).encode())
