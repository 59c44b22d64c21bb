"""Generate everything that follows from the lab sources."""

from pathlib import Path

import nbformat

from autograder.checks.compiling import visible_checks
from autograder.course.labs import labs
from autograder.course.masters import for_students
from labkit.checks.exercises import VISIBLE
from labkit.work import editions


def generated() -> dict[Path, str]:
    """The text that each generated file should have."""
    files, released = {}, {}
    for lab in labs().values():
        solved = lab.solved()
        files[lab.solved_path] = nbformat.writes(solved) + "\n"
        released[lab.name] = editions.stamped(for_students(solved))
        files[lab.student_path] = nbformat.writes(released[lab.name]) + "\n"
        if lab.exercises:
            files[VISIBLE / f"{lab.name}.jsonl"] = visible_checks(lab.name)
    return files | {editions.RECORD: editions.record(released)}


def stale() -> dict[Path, str]:
    """The generated files that are missing or out of date, with the text they should have."""
    return {
        path: text
        for path, text in generated().items()
        if not path.exists() or path.read_text(encoding="utf-8") != text
    }
