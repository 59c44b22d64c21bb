"""The master copy of each lab, in the forms that grading needs. Callers must not change them."""

import copy
import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors

from autograder.course.labs import Lab, check_id, labs

EARLIER = Path(__file__).with_name("earlier")
"""A folder for each earlier release, with its solved notebooks."""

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
    release: str = ""
    """The earlier release whose text this is. The points and the checks are always today's."""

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


@cache
def releases(lab: str) -> list[Master]:
    """Every text of a lab that students may have started on, today's first."""
    return [master(lab), *(_earlier(path) for path in sorted(EARLIER.glob(f"*/{lab}.ipynb")))]


def _earlier(path: Path) -> Master:
    """That release's cells, and after them each exercise or question that has been added since."""
    today = master(path.stem)
    solved = nbformat.v4.to_notebook(json.loads(path.read_bytes()))
    cells = today.solved.cells
    places = {grade_id(cell): place for place, cell in enumerate(cells) if grade_id(cell)}
    for cell in filter(grade_id, solved.cells):
        if (place := places.pop(grade_id(cell), None)) is not None:
            cell.metadata = cells[place].metadata
    for name, place in places.items():
        solved.cells += cells[place - (name not in today.checks) : place + 1]  # with its task
    released = for_students(solved)
    counted = set(map(grade_id, cells))
    for cell in (*solved.cells, *released.cells):
        if grade_id(cell) not in counted:
            cell.metadata = NotebookNode()  # it counts for nothing today
    return Master(today.lab, solved, released, path.parent.name)


def grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def functions_in(source: str) -> set[str]:
    """The names after `def`, also where the cell has a syntax error."""
    return set(re.findall(r"^[ \t]*def[ \t]+(\w+)", source, re.MULTILINE))
