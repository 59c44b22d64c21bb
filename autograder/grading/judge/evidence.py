"""What the runs of a notebook showed, and what follows for its marks, notes and concerns.

Whatever differs from the student's own run is a doubt. A person is told of it if it can reach an
exercise that lost points.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from autograder.course.marks import Cause, Concern, Mark
from autograder.grading.judge import Job, Result
from autograder.grading.line import Broken
from autograder.grading.statements import WHOLE_CELL, Place, Reach, Statement, statements_of
from autograder.marking import Marker
from autograder.review import CaseMarker
from labkit.checks.diagnosis import FAILED

MESSAGE_CHARACTERS = 4_000
ABOUT_THE_KERNEL = re.compile(r"get_ipython\(\)(?!\.(run_\w+|system|getoutput)\b)|get_backend")


@dataclass(frozen=True)
class Stop:
    """How a run ended while an exercise was being marked."""

    ending: str
    cause: Cause
    returned: int
    """How many calls had returned by then."""


class Evidence:
    def __init__(self, job: Job, exercises: list[str]) -> None:
        self.job = job
        self.calls = {name: (len(job.cells), number) for number, name in enumerate(exercises)}
        """The marking of an exercise counts as a statement after the last cell."""
        self.refusals: dict[Place, str] = {}
        self.failures: dict[Place, tuple[str, str]] = {}
        """The statement's first line, which is empty for a syntax error, and why it failed."""
        self.defined: dict[str, int] = {}
        """The cell in which the student last defined each exercise's function."""
        self.undefined: dict[str, set[str]] = {}
        """By exercise, the names that its function lacked."""
        self.stops: dict[str, Stop] = {}
        self.broke: dict[str, str] = {}
        """By exercise, the kind of error that our own check raised."""
        self.superseded: dict[str, Marker | CaseMarker] = {}
        """For a function that is defined again after its check, the earlier one's mark."""

    def listen(self, next_step: Callable[[], None], at_checks: bool) -> None:
        """A new run begins."""
        self._next_step, self._at_checks = next_step, at_checks
        self.turn_to("")

    def turn_to(self, exercise: str) -> None:
        """What is heard next is about this exercise or, with no name, about the cells."""
        self.exercise, self.place, self.lacked = exercise, self.calls.get(exercise), set[str]()

    def hear(self, *note: Any) -> None:
        """Take a worker's note. What a statement does now replaces what it did in earlier runs."""
        match note:
            case "step", int(cell), int(number) if not self.exercise:
                self.place = cell, number
                self._next_step()
                if number != WHOLE_CELL:  # a forgiving run hides a syntax error
                    self.failures.pop(self.place, None)
                    self.refusals.pop(self.place, None)
            case "failed", str(statement), str(why) if self.place:
                self.failures[self.place] = statement, why
            case "refused", str(cause):
                self.refusals.setdefault(self.place or (-1, 0), cause)
            case "undefined", str(name):
                self.lacked.add(name)
            case "defined", str(name):
                if self.place and not self._at_checks:
                    self.defined[name] = self.place[0]
            case _:
                raise Broken

    def stopped(self, ending: str) -> None:
        """The running statement ended the run."""
        statement = self._statement(self.place).text.partition("\n")[0][:120]
        self.hear("failed", statement or "...", ending)

    @cached_property
    def _reach(self) -> Reach:
        cells = enumerate(statements_of(cell.source) for cell in self.job.cells)
        found = {(i, number): each for i, cell in cells for number, each in cell.items()}
        found |= {at: Statement(name, reads=frozenset([name])) for name, at in self.calls.items()}
        given = [*self.job.given, *(cell.source for cell in self.job.cells if cell.is_given)]
        return Reach(found, {s.text for source in given for s in statements_of(source).values()})

    def _statement(self, place: Place | None) -> Statement:
        return self._reach.statements.get(place or (-1, 0), Statement(""))

    def reaching(self, name: str) -> list[Place]:
        """The statements that can affect this exercise, the nearest first."""
        return self._reach.despite(self.failures, self.calls[name])

    def was_hindered(self, name: str) -> bool:
        """Whether the exercise lacked a name, or may need a cell that did not run as it should."""
        cells = {cell for cell, _ in (*self.failures, *self.refusals)}
        return name in self.undefined or any(cell in cells for cell, _ in self.reaching(name))

    def may_be_spoiled(self, name: str, check: int) -> bool:
        """Whether a cell below its check, or the marking of another exercise, can affect it."""
        return any(at[0] > check for at in self.reaching(name) if at != self.calls[name])

    def result(self, markers: Mapping[str, Marker | CaseMarker]) -> Result:
        marks = {name: self._mark(name, marker) for name, marker in markers.items()}
        lost = {name: mark for name, mark in marks.items() if mark.points < mark.max_points}
        stops = {name: stop for name, stop in self.stops.items() if name not in self.broke}
        notes = [f"{name} {stop.ending}" for name, stop in stops.items() if name in lost]
        reached, concerns = defaultdict(list), []
        for name in lost:
            reached[next(self._doubts(name), ("", ""))].append(name)
        for (code, cause), names in reached.items():
            words = f"{', '.join(names)} lost points, perhaps because {cause}"
            concerns += [Concern(code, " ".join(names), words)] if code else []
        for name, mark in lost.items():
            concerns += [Concern(code, name, words) for code, words in self._about(name, mark)]
        marks = {
            name: replace(mark, message=_clean(mark.message), mistake=_clean(mark.mistake)[:100])
            for name, mark in marks.items()
        }
        return Result(marks, notes, [replace(c, words=_clean(c.words)[:400]) for c in concerns])

    def _mark(self, name: str, marker: Marker | CaseMarker) -> Mark:
        mark = marker.best
        if name in self.stops and (mark is None or mark.is_absent):
            if name in self.broke:
                told = "The check could not judge this answer."
                return Mark(0.0, marker.worth, FAILED, told, "", Cause.CHECK_BROKE.value)
            ending, cause = self.stops[name].ending, self.stops[name].cause
            return Mark(0.0, marker.worth, FAILED, f"Your function {ending}.", ending, cause.value)
        assert mark
        if mark.cause == Cause.MEMORY_LIMIT:
            told = "That is past the grader's memory limit."
            return replace(mark, message=f"{mark.message}\n\n{told}")
        return mark if marker.is_full else self._explained(name, mark)

    def _explained(self, name: str, mark: Mark) -> Mark:
        """Add what the checks cannot see: that code which the answer needs did not run."""
        absent = mark.is_absent
        missing = {name} if absent else self.undefined.get(name, set())
        own = {position for position, cell in enumerate(self.job.cells) if cell.answer == name}
        for place, (statement, why) in sorted(self.failures.items(), reverse=True):
            needed = bool(self._statement(place).defines & missing)
            if statement and needed:
                told = f"Your statement `{statement}` {why}"
                label, cause = "needs a statement that failed", Cause.FAILED_STATEMENT.value
            elif not statement and (needed or place[0] in own):
                told = f"Part of a cell cannot run, because of a {why}"
                label, cause = "syntax error", Cause.SYNTAX_ERROR.value
            else:
                continue
            if absent:
                return Mark(0.0, mark.max_points, FAILED, told, label, cause)
            mark = replace(mark, message=f"{mark.message}\n\n{told}")
            return replace(mark, mistake=label, cause=cause) if missing else mark
        return mark

    def _doubts(self, name: str) -> Iterator[tuple[str, str]]:
        """The code and the cause of each that can reach this exercise, the nearest first."""
        places = self.reaching(name)
        yield from (("refused", self.refusals[at]) for at in places if at in self.refusals)
        for place in places:
            statement, why = self.failures.get(place, ("", ""))
            if statement:
                yield "statement-fails", f"the statement `{statement}` {why}"
            elif why and self.job.cells[place[0]].ran_at_home:
                yield "statement-fails", f"a cell that ran for the student has a {why}"
            elif ABOUT_THE_KERNEL.search(self._statement(place).text):
                yield "refused", "the notebook asks about its kernel, and has no real kernel here"
        for used in map(self._statement, places):
            for name in self._reach.uncertain_packages(used):
                yield "refused", f"it uses `{name}`, which may do something else on another machine"

    def _about(self, name: str, mark: Mark) -> Iterator[tuple[str, str]]:
        stop = self.stops.get(name)
        if name in self.broke:
            yield "check-broke", f"the check of {name} broke on this answer ({self.broke[name]})"
        elif stop and stop.cause is not Cause.TIME_LIMIT:
            yield "stopped", f"{name} {stop.ending}, which may not happen on the student's machine"
        elif stop and stop.returned:  # else it never ends on the first input, which has a few rows
            yield "slow", f"{name} works on a small input, and may need a longer --time-limit"
        earlier = self.superseded[name].best if name in self.superseded else None
        if earlier and earlier.points > mark.points:
            words = f"{name} is defined again after its check, and that last definition counts"
            yield "defined-again", f"{words}; the earlier one would earn {earlier.points:g}"


def _clean(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]", "?", text[:MESSAGE_CHARACTERS])
