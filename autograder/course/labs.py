"""The labs, read from their one source each: `solutions/<lab>.py`."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jupytext
from nbformat import NotebookNode, v4

from labkit import course
from labkit.errors import InputError

SOLUTIONS = course.ROOT / "solutions"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}

TEST_CELL = """\
tutor.check("{exercise}")
### BEGIN HIDDEN TESTS
from autograder.marking import points

points("{lab}", "{exercise}", globals())
### END HIDDEN TESTS"""

HINT_CELL = """\
# Stuck? Remove the # below and run this cell. Run it again for the next hint.
# tutor.hint("{exercise}")"""


@dataclass(frozen=True)
class Lab:
    name: str
    week: str
    exercises: dict[str, float]
    """Autograded points by function name, in the lab's order."""
    questions: dict[str, float]
    """Points for each written answer, which a person marks."""
    source: NotebookNode
    """The cells as written, before nbgrader's metadata and the check cells are added."""

    @property
    def solved_path(self) -> Path:
        return SOLUTIONS / f"{self.name}.ipynb"

    @property
    def student_path(self) -> Path:
        return course.ROOT / self.week / f"{self.name}.ipynb"

    def solution(self, exercise: str) -> str:
        """The source of an exercise's cell, with the model answer in it."""
        return next(c.source for c in self.source.cells if c.metadata.get("exercise") == exercise)

    def solved(self) -> NotebookNode:
        """A new copy of the master notebook, as nbgrader wants its source."""
        cells = [cell for written in self.source.cells for cell in self._expand(written)]
        seen: Counter[str] = Counter()
        for cell in cells:
            # An id comes from the cell's own name or text, so editing one cell moves no other id.
            digest = hashlib.sha256(cell.source.encode()).hexdigest()[:8]
            name = cell.metadata.get("nbgrader", {}).get("grade_id", digest)
            cell.id = f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1
        metadata = {
            "kernelspec": KERNEL,
            "language_info": {"name": "python"},
            "labkit": {"lab": self.name},
        }
        return v4.new_notebook(cells=cells, metadata=metadata)

    def _expand(self, cell: NotebookNode) -> Iterator[NotebookNode]:
        if name := cell.metadata.get("exercise"):
            yield v4.new_code_cell(cell.source, metadata=_graded(name, solution=True))
            yield v4.new_code_cell(
                TEST_CELL.format(lab=self.name, exercise=name),
                metadata=_graded(check_id(name), solution=False, points=self.exercises[name]),
            )
            yield v4.new_code_cell(HINT_CELL.format(exercise=name))
        elif name := cell.metadata.get("question"):
            metadata = _graded(name, solution=True, points=self.questions[name])
            yield v4.new_markdown_cell(cell.source, metadata=metadata)
        elif cell.cell_type == "code":
            yield v4.new_code_cell(cell.source)
        else:
            yield v4.new_markdown_cell(cell.source)


def check_id(exercise: str) -> str:
    """nbgrader's id for the test cell of an exercise. The answer's cell has the exercise's name."""
    return f"check_{exercise}"


def _graded(name: str, solution: bool, points: float | None = None) -> dict[str, Any]:
    fields = {"grade_id": name, "solution": solution, "locked": not solution, "task": False}
    marks = {"grade": False} if points is None else {"grade": True, "points": points}
    return {"nbgrader": {**fields, **marks, "schema_version": 3}}


def _points(source: NotebookNode, kind: str, path: Path) -> dict[str, float]:
    found: dict[str, float] = {}
    for cell in source.cells:
        if name := cell.metadata.get(kind):
            points = cell.metadata.get("points")
            if name in found or not isinstance(points, int | float) or points <= 0:
                raise InputError(
                    f"{path.name}: the {kind} {name} needs a name of its own and points above 0, "
                    f'as in: # %% {kind}="{name}" points=5'
                )
            found[name] = points
    return found


@cache
def labs() -> dict[str, Lab]:
    """Every lab by name. A lab is a file in `solutions/` whose header names its week."""
    found = {}
    for path in sorted(SOLUTIONS.glob("*.py")):
        source = jupytext.read(path, fmt="py:percent")
        if week := source.metadata.get("week"):
            exercises, questions = (_points(source, k, path) for k in ("exercise", "question"))
            found[path.stem] = Lab(path.stem, week, exercises, questions, source)
    return found
