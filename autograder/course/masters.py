"""The master copy of each lab, in the forms that grading needs. Callers must not change them."""

import copy
import re
from dataclasses import dataclass
from functools import cache

from nbformat import NotebookNode
from nbgrader import preprocessors

from autograder.course.labs import Lab, check_id, labs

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


@dataclass(frozen=True)
class Master:
    lab: Lab
    solved: NotebookNode
    released: NotebookNode
    """What students received. It has the same cells as `solved`, in the same order."""

    @property
    def checks(self) -> dict[str, str]:
        """The exercise that each check cell marks, by the cell's id."""
        return {check_id(name): name for name in self.lab.exercises}

    @property
    def code(self) -> list[str]:
        return [cell.source for cell in self.released.cells if cell.cell_type == "code"]


@cache
def master(lab: str) -> Master:
    solved = labs()[lab].solved()
    return Master(labs()[lab], solved, for_students(solved))


def grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def functions_in(source: str) -> set[str]:
    """The names after `def`, also where the cell has a syntax error."""
    return set(re.findall(r"^[ \t]*def[ \t]+(\w+)", source, re.MULTILINE))
