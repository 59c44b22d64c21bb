"""Choose the statements that each answer depends on, and the moments at which to mark it.

The lab's own statements are known to change only what they visibly change. A student's statement
is taken to change every object that it mentions, itself or through a function that it calls.
"""

import re
from collections import defaultdict
from dataclasses import dataclass

from autograder.grading.running.job import Job
from autograder.grading.running.statements import Statement, parse

# Settings made through these modules can matter to an answer that never mentions them.
AMBIENT = {"sys", "os", "np", "pd"}


@dataclass(frozen=True, eq=False)
class Line:
    """A statement at its place in the notebook."""

    cell: int
    statement: Statement
    own: bool
    """Whether the student wrote it."""


@dataclass(frozen=True)
class Route:
    """The way to one exercise's mark. A moment is the position of a cell that has just run."""

    lines: frozenset[Line]
    moments: tuple[int, ...]
    """When to mark. The best counts: a helper may come later, and a scratch cell may spoil one."""
    superseded: int | None
    """The moment of its check, if the function is defined again after that."""
    names: frozenset[str]
    """The global names that it may need."""
    syntax_error: str
    """Why part of a cell that it needs cannot run, if there is one."""


def lines_of(job: Job, given: list[str]) -> list[Line]:
    ours = {statement.text for source in given for statement in parse(source).statements}
    lines = [
        Line(cell, statement, statement.text not in ours)
        for cell, source in enumerate(job.cells)
        for statement in parse(source).statements
    ]
    # A stub that was left behind does not undo an answer written elsewhere.
    answered = {name for x in lines if not x.statement.is_stub for name in x.statement.defines}
    return [x for x in lines if not (x.statement.is_stub and x.statement.defines <= answered)]


def routes(job: Job, lines: list[Line]) -> dict[str, Route]:
    changers = _changers(lines)
    always = [
        line
        for line in lines
        if line.statement.is_import or line.own and (job.thorough or line.statement.opaque)
    ]
    shared, _ = _closure(AMBIENT, always, changers, job)
    found = {}
    for exercise, check in job.checks.items():
        needed, names = _closure({exercise}, [], changers, job)
        definitions = [x.cell for x in lines if exercise in x.statement.defines]
        first = max([check, *definitions])
        later = [x.cell for x in needed | {x for x in shared if x.own} if x.cell > first]
        found[exercise] = Route(
            frozenset(needed | shared),
            moments=(first, max(later)) if later else (first,),
            superseded=check if definitions and definitions[0] < check < first else None,
            names=frozenset(names),
            syntax_error=_syntax_error(job, exercise, names),
        )
    return found


def _changers(lines: list[Line]) -> dict[str, list[Line]]:
    """For each name, the lines that may give it a value or change its object."""
    functions = defaultdict(list)
    objects: set[str] = set()
    for line in lines:
        statement = line.statement
        if not (statement.is_import or statement.is_constant):
            for name in statement.binds:
                functions[name].append(line)
            if not statement.is_function:
                objects |= statement.binds

    changers = defaultdict(list)
    for line in lines:
        statement = line.statement
        changed = set(statement.binds)
        if not statement.is_function:
            changed |= statement.alters | statement.pokes & objects
        if line.own and not statement.is_function:
            seen, waiting = set(), set(statement.reads)
            while waiting:
                seen.add(name := waiting.pop())
                for callee in (x.statement for x in functions.get(name, ()) if x.own):
                    changed |= callee.alters | callee.binds - {name}
                    waiting |= callee.reads - seen
            changed |= seen & objects
        for name in changed:
            changers[name].append(line)
    return changers


def _closure(
    names: set[str], lines: list[Line], changers: dict[str, list[Line]], job: Job
) -> tuple[set[Line], set[str]]:
    """These lines and the ones that make these names, with all that they need in turn."""
    needed, seen = set(), set(names)
    waiting = [*lines, *(line for name in names for line in changers.get(name, ()))]
    while waiting:
        line = waiting.pop()
        if line not in needed:
            needed.add(line)
            # `tutor.ready("name")` reaches an answer by its name.
            named = {name for name in job.answers if f"'{name}'" in line.statement.text}
            for name in (line.statement.reads | named) - seen:
                seen.add(name)
                waiting += changers.get(name, ())
    return needed, seen


def _syntax_error(job: Job, exercise: str, names: set[str]) -> str:
    for cell, source in enumerate(job.cells):
        if error := parse(source).error:
            bound = re.findall(r"^\s*(?:def|class)\s+(\w+)|^(\w+)\s*=", source, re.MULTILINE)
            if cell == job.answers[exercise] or names & {a or b for a, b in bound}:
                return error
    return ""
