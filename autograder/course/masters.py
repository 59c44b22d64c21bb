"""The master copy of each lab, in the forms that grading needs. Callers must not change them."""

import copy
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nbformat import NotebookNode
from nbgrader import preprocessors

from autograder.course.labs import Lab, labs
from labkit.work.editions import Edition, current, rows_in, with_earlier
from labkit.work.matching import Matcher
from labkit.work.notebook import parse
from labkit.work.rebuild import Rebuilt

TEXTS = Path(__file__).with_name("earlier")
"""For each cell that `labkit.work.editions` records: its key, its text and its solved text."""


class ClearSolutions(preprocessors.ClearSolutions):
    """A cell may bring its own `blank`. Outside a function, nbgrader's stub would stop the run."""

    def preprocess_cell(self, cell: NotebookNode, resources: dict, index: int) -> tuple:
        cell, resources = super().preprocess_cell(cell, resources, index)
        cell.source = cell.metadata.pop("blank", cell.source)
        return cell, resources


# What `nbgrader generate_assignment` runs, less the steps that need a gradebook.
RELEASE_STEPS = (
    preprocessors.LockCells,
    ClearSolutions,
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


@dataclass(frozen=True)
class Master:
    lab: Lab
    solved: NotebookNode
    released: NotebookNode
    """What students receive. It has the same cells as `solved`, in the same order."""

    def edition(self) -> Edition:
        return current(self.lab.name, parse(self.released), parse(self.solved))


@cache
def master(lab: str) -> Master:
    solved = labs()[lab].solved()
    return Master(labs()[lab], solved, for_students(solved))


@cache
def editions(lab: str) -> list[Edition]:
    """Every text of a lab that students may have started on, today's first."""
    texts = {key: text for key, *text in rows_in(TEXTS / f"{lab}.jsonl")}
    return with_earlier(master(lab).edition(), texts)


def matcher() -> Matcher:
    return _matcher(*labs())


@cache
def _matcher(*names: str) -> Matcher:
    return Matcher({name: editions(name) for name in names})


def rebuilt(content: bytes, lab: str) -> Rebuilt:
    """A notebook that was handed in, on the edition that it was started on."""
    return matcher().rebuilt(parse(content), lab)


def grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")
