"""The editions of a lab: each text of it that a student may have started on.

`autograder build` records them in `earlier/<lab>.jsonl`. Students receive that file, and an earlier
text may give an answer away, so it holds digests alone. Those are enough to match a notebook.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from labkit.work import cells
from labkit.work.notebook import SavedCell, SavedNotebook

EARLIER = Path(__file__).with_name("earlier")


@dataclass(frozen=True)
class CourseCell:
    """A cell as students received it."""

    is_code: bool
    id: str
    name: str
    digest: str
    lines: list[str]
    headers: list[str]
    source: str = ""
    """Empty for a cell of an earlier edition, except in the grader."""
    solved: str = ""
    """With its model answer, if it has one. Only the grader has it."""

    @classmethod
    def of(cls, cell: SavedCell, solved: str = "") -> "CourseCell":
        lines = cells.line_digests(cell.source, cell.is_code)
        shape = cell.is_code, cell.id, cell.name, cell.digest, lines, cell.headers
        return cls(*shape, cell.source, solved)

    def unchanged(self) -> SavedCell:
        return SavedCell(self.is_code, self.source, name=self.name)


@dataclass(frozen=True, eq=False)
class Edition:
    lab: str
    cells: list[CourseCell]
    name: str = ""
    """Empty for today's."""

    @cached_property
    def places(self) -> dict[str, int]:
        """Where each exercise, check and question is."""
        return {cell.name: place for place, cell in enumerate(self.cells) if cell.name}

    @cached_property
    def exercises(self) -> list[str]:
        return [name for name in self.places if cells.check_id(name) in self.places]

    @cached_property
    def checks(self) -> dict[str, str]:
        """The exercise that each check marks, by the check's name."""
        return {cells.check_id(name): name for name in self.exercises}

    @cached_property
    def questions(self) -> list[str]:
        return [cell.name for cell in self.cells if cell.name and not cell.is_code]

    @property
    def practice(self) -> list[str]:
        """The exercises and questions whose task says that they do not count."""
        tasks = {name: self.cells[place - 1].source for name, place in self.places.items()}
        return [name for name, task in tasks.items() if cells.FOR_PRACTICE in task]

    @cached_property
    def by_digest(self) -> dict[str, CourseCell]:
        return {cell.digest: cell for cell in self.cells}

    @property
    def code(self) -> list[str]:
        return [cell.source for cell in self.cells if cell.is_code]


def current(lab: str, released: SavedNotebook, solved: SavedNotebook | None = None) -> Edition:
    """The edition of one of the course's notebooks, less the cells that only some releases add."""
    answers = {cell.id: cell.source for cell in solved.cells if cell.name} if solved else {}
    ours = (cell for cell in released.cells if cell.id not in (cells.SET_UP, cells.ID))
    return Edition(lab, [CourseCell.of(cell, answers.get(cell.id, "")) for cell in ours])


def with_earlier(today: Edition, texts: Mapping[str, Sequence[str]] | None = None) -> list[Edition]:
    """Today's edition and then the others, newest first. `texts` has `source` and `solved`."""
    rows = rows_in(EARLIER / f"{today.lab}.jsonl")
    known = {}
    for row in (row for row in rows if "cell" in row):
        same = today.by_digest.get(row["digest"])
        text = (texts or {}).get(row["cell"], [same.source] if same else [])
        shape = row["is_code"], row["id"], row["name"], row["digest"]
        known[row["cell"]] = CourseCell(*shape, row["lines"].split(), row["headers"], *text)
    recorded = {row["edition"]: row["cells"].split() for row in rows[::-1] if "edition" in row}
    earlier = (
        _with_todays_items([known[key] for key in keys if key in known], name, today)
        for name, keys in recorded.items()
    )
    return [today, *earlier]


def rows_in(path: Path) -> list[Any]:
    """One row on each line, so that git can merge two people's additions."""
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []


def _with_todays_items(then: list[CourseCell], name: str, today: Edition) -> Edition:
    """What earns points is always today's. An item that was added since goes at the end."""
    ours = [cell if cell.name in today.places else replace(cell, name="") for cell in then]
    had = {cell.name for cell in ours}
    for item, place in today.places.items():
        if item not in had:
            ours += today.cells[place - (item not in today.checks) : place + 1]  # with its task
    return Edition(today.lab, ours, name)
