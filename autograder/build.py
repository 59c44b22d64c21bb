"""Generate everything that follows from the lab sources."""

import copy
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors

from autograder.checks.compiling import visible_checks
from autograder.labs import labs
from labkit.checks.exercises import VISIBLE

# What `nbgrader generate_assignment` runs, less the steps that need a gradebook.
RELEASE_STEPS = (
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearOutput,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ComputeChecksums,
    preprocessors.CheckCellMetadata,
)


def for_students(solved: NotebookNode) -> NotebookNode:
    """The solved notebook without its answers and hidden tests."""
    notebook = copy.deepcopy(solved)
    for step in RELEASE_STEPS:
        notebook, _ = step().preprocess(notebook, {})
    return notebook


def generated() -> dict[Path, str]:
    """The text that each generated file should have."""
    files = {}
    for lab in labs().values():
        solved = lab.solved()
        files[lab.solved_path] = nbformat.writes(solved) + "\n"
        files[lab.student_path] = nbformat.writes(for_students(solved)) + "\n"
        if lab.exercises:
            files[VISIBLE / f"{lab.name}.jsonl"] = visible_checks(lab.name)
    return files


def stale() -> dict[Path, str]:
    """The generated files that are missing or out of date, with the text they should have."""
    return {
        path: text
        for path, text in generated().items()
        if not path.exists() or path.read_text(encoding="utf-8") != text
    }
