"""The course's own cells in a student's notebook: which of their statements need to run.

They fit models, resample and draw, and an answer seldom needs any of it. So a statement that binds
names is left out, and a `Skipped` object takes the place of each. If any code touches one, the run
starts again with that statement in it. What only displays never runs.
"""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from autograder.grading import statements
from autograder.grading.judge import Cell, Origin

Place = tuple[int, int]
"""A cell's position, and a statement's position in it."""


@dataclass(frozen=True)
class Statement:
    text: str
    binds: frozenset[str]
    reads: frozenset[str]
    is_import: bool


@lru_cache(maxsize=1000)
def statements_of(source: str) -> list[Statement]:
    return [
        Statement(
            ast.unparse(node),
            frozenset(statements.binds(node)),
            frozenset(statements.reads(node)),
            isinstance(node, ast.Import | ast.ImportFrom),
        )
        for node in statements.parse(source) or ()
    ]


def is_given(cell: Cell) -> bool:
    return cell.origin in (Origin.COURSE, Origin.RESTORED) and not cell.answer


def leading(cells: Sequence[Cell]) -> list[str]:
    """Our cells before the student's first. They give everybody the same, so they run once."""
    found = []
    for cell in cells:
        if cell.origin is not Origin.COURSE or cell.answer:
            break
        found.append(cell.source)
    return found


def places(cells: Sequence[Cell]) -> set[Place]:
    """Those of all our statements that bind a name."""
    return {
        (position, number)
        for position, cell in enumerate(cells)
        for number, statement in enumerate(statements_of(cell.source) if is_given(cell) else ())
        if statement.binds
    }


def needed_for(place: Place, cells: Sequence[Cell]) -> set[Place]:
    """This statement, and those of ours that it needs. Any that this misses is found by touch."""
    needed, names = set(), set[str]()
    for position in range(place[0], -1, -1):
        found = statements_of(cells[position].source) if is_given(cells[position]) else []
        for number, statement in reversed(list(enumerate(found))):
            here = position, number
            if here == place or here < place and statement.binds & names:
                needed.add(here)
                names = names - statement.binds | statement.reads
    return needed
