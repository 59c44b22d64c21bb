"""The labs, read from their one source each: `solutions/<lab>.py`."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jupytext
from nbformat import NotebookNode, v4

from labkit import card, course
from labkit.errors import InputError
from labkit.work import cells

SOLUTIONS = course.ROOT / "solutions"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}

HIDDEN_TESTS = """
### BEGIN HIDDEN TESTS
from autograder.marking import points

points("{lab}", "{exercise}", globals())
### END HIDDEN TESTS"""

EXERCISE_LIMIT = "An answer that calls `labkit.audit` earns none of them."
BEFORE_HAND_IN = """\
## Before you hand in

Save this notebook (**Ctrl+S**, or **Cmd+S** on a Mac). Then run the cell below. It runs the saved
notebook from top to bottom, and tells you what is not finished and where your file is. This
notebook is the only file that you hand in."""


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
    path: Path
    """The source's file."""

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
        notebook = v4.new_notebook(
            metadata={
                "kernelspec": KERNEL,
                "language_info": {"name": "python"},
                "labkit": {"lab": self.name},
            }
        )
        for written in self.source.cells:
            if worth := self._worth(written):
                last = notebook.cells[-1] if notebook.cells else None
                if last and last.cell_type == "markdown" and not last.metadata:
                    last.source += f"\n\n{worth}"
                else:
                    notebook.cells.append(v4.new_markdown_cell(worth))
            notebook.cells += self._expand(written)
        notebook.cells.append(v4.new_markdown_cell(BEFORE_HAND_IN))
        notebook.cells.append(generated(cells.HAND_IN, lab=self.name))
        seen: Counter[str] = Counter()
        for cell in notebook.cells:
            name = cell.metadata.get("nbgrader", {}).get("grade_id", cells.id_from(cell.source))
            cell.id = f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1
        return notebook

    def _worth(self, cell: NotebookNode) -> str:
        """The line that gives an exercise's or a question's points, and what limits them."""
        if name := cell.metadata.get("exercise"):
            points, limit = self.exercises[name], EXERCISE_LIMIT
        elif name := cell.metadata.get("question"):
            points, limit = self.questions[name], self.source.metadata.get("limit", "")
        else:
            return ""
        parts = (f"**{points:g} point{'s' * (points != 1)}.**", limit, cell.metadata.get("limit"))
        return " ".join(filter(None, parts))

    def _expand(self, cell: NotebookNode) -> Iterator[NotebookNode]:
        if name := cell.metadata.get("exercise"):
            yield v4.new_code_cell(cell.source, metadata=_graded(name, solution=True))
            check = generated(cells.CHECK, exercise=name)
            check.source += HIDDEN_TESTS.format(lab=self.name, exercise=name)
            check.metadata.update(_graded(check_id(name), False, points=self.exercises[name]))
            yield check
            yield generated(cells.HINT, exercise=name)
        elif name := cell.metadata.get("question"):
            metadata = _graded(name, solution=True, points=self.questions[name])
            text = self._card_rows(cell.source) if cell.metadata.get("card") else cell.source
            yield v4.new_markdown_cell(text, metadata=metadata)
        elif cell.cell_type == "code":
            yield v4.new_code_cell(cell.source)
        else:
            # A link to a page of the week must also work from a copy in the course's top folder.
            text = re.sub(r"\]\((?=[\w-]+\.md[#)])", f"](../{self.week}/", cell.source)
            yield v4.new_markdown_cell(text)

    def _card_rows(self, answer: str) -> str:
        """Each row under its prompt, marked so that nbgrader leaves students only the prompts."""
        if not (rows := card.rows_in(answer)):
            raise InputError(
                f"{self.path.name}: a question with card=true needs rows of the model card, "
                "as in: **Intended use.** To rank new orders."
            )
        return "\n\n".join(
            f"{card.prompt(row)}\n\n<!-- BEGIN SOLUTION -->\n\n{text}\n\n<!-- END SOLUTION -->"
            for row, text in rows.items()
        )


def generated(role: str, **fields: str) -> NotebookNode:
    """One of the code cells that the course adds to a lab's source."""
    return v4.new_code_cell(cells.TEMPLATES[role].format(**fields), id=role)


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


def labs() -> dict[str, Lab]:
    """Every lab by name: the files in `solutions/`, or $LABKIT_LABS, whose header names a week."""
    return _labs_in(Path(os.environ.get("LABKIT_LABS") or SOLUTIONS))


@cache
def _labs_in(folder: Path) -> dict[str, Lab]:
    found = {}
    for path in sorted(folder.glob("*.py")):
        source = jupytext.read(path, fmt="py:percent")
        if week := source.metadata.get("week"):
            exercises, questions = (_points(source, k, path) for k in ("exercise", "question"))
            found[path.stem] = Lab(path.stem, week, exercises, questions, source, path)
    return found
