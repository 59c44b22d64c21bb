"""What the runs of a notebook showed, and what follows for its marks, notes and concerns."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from autograder.course.marks import Cause, Concern, Mark
from autograder.grading.judge import MESSAGE_CHARACTERS, Job, Result
from autograder.grading.judge.given import Place
from autograder.grading.judge.remote import Failure
from autograder.marking import Marker
from labkit.checks.diagnosis import FAILED


@dataclass(frozen=True)
class Stop:
    """How a run ended while an exercise was being marked."""

    ending: str
    cause: Cause
    returned: int
    """How many calls had returned by then."""

    @property
    def is_endless(self) -> bool:
        """It used all its processor time on the first input, which has only a few rows."""
        return self.cause is Cause.TIME_LIMIT and not self.returned


@dataclass
class Evidence:
    lacks: dict[str, None] = field(default_factory=dict)
    """What the notebook asked for and did not get, in order."""
    failures: dict[Place, Failure] = field(default_factory=dict)
    undefined: dict[str, set[str]] = field(default_factory=dict)
    """By exercise, the names that its function lacked."""
    stops: dict[str, Stop] = field(default_factory=dict)
    broke: dict[str, str] = field(default_factory=dict)
    """By exercise, the kind of error that our own check raised."""
    superseded: dict[str, Marker] = field(default_factory=dict)
    """For a function that is defined again after its check, the earlier one's mark."""

    def result(self, job: Job, markers: Mapping[str, Marker]) -> Result:
        marks = {name: self._mark(job, name, marker) for name, marker in markers.items()}
        lost = {name: mark for name, mark in marks.items() if mark.points < mark.max_points}
        stops = {name: stop for name, stop in self.stops.items() if name not in self.broke}
        notes = [f"{name} {stop.ending}" for name, stop in stops.items() if name in lost]
        concerns = [*self._about_notebook(job)][:1] if lost else []
        concerns += [each for name, mark in lost.items() for each in self._about(name, mark)]
        marks = {
            name: replace(mark, message=_clean(mark.message), mistake=_clean(mark.mistake)[:100])
            for name, mark in marks.items()
        }
        return Result(marks, notes, [replace(c, words=_clean(c.words)[:400]) for c in concerns])

    def _mark(self, job: Job, name: str, marker: Marker) -> Mark:
        mark = marker.best
        if name in self.stops and (mark is None or mark.is_absent):
            if name in self.broke:
                told = "The check could not judge this answer."
                return Mark(0.0, marker.worth, FAILED, told, "", Cause.CHECK_BROKE.value)
            ending, cause = self.stops[name].ending, self.stops[name].cause
            return Mark(0.0, marker.worth, FAILED, f"Your function {ending}.", ending, cause.value)
        assert mark
        if mark.cause == Cause.MEMORY_LIMIT:
            return replace(
                mark, message=f"{mark.message}\n\nThat is past the grader's memory limit."
            )
        return mark if marker.is_full else self._explained(job, name, mark)

    def _explained(self, job: Job, name: str, mark: Mark) -> Mark:
        """Add what the checks cannot see: that code which the answer needs did not run."""
        absent = mark.is_absent
        missing = {name} if absent else self.undefined.get(name, set())
        own = {position for position, cell in enumerate(job.cells) if cell.answer == name}
        for (cell, _), failure in sorted(self.failures.items(), reverse=True):
            needed = bool(failure.binds & missing)
            if failure.statement and needed:
                told = f"Your statement `{failure.statement}` {failure.why}"
                label, cause = "needs a statement that failed", Cause.FAILED_STATEMENT.value
            elif not failure.statement and (needed or cell in own):
                told = f"Part of a cell cannot run, because of a {failure.why}"
                label, cause = "syntax error", Cause.SYNTAX_ERROR.value
            else:
                continue
            if absent:
                return Mark(0.0, mark.max_points, FAILED, told, label, cause)
            mark = replace(mark, message=f"{mark.message}\n\n{told}")
            return replace(mark, mistake=label, cause=cause) if missing else mark
        return mark

    def _about_notebook(self, job: Job) -> Iterator[Concern]:
        """Whatever differs from the student's own run may be why any exercise lost points."""
        for lack in self.lacks:
            yield Concern(
                "refused", lack, f"points were lost, and the grader lacks or refuses {lack}"
            )
        for (cell, _), failure in sorted(self.failures.items()):
            if 0 <= cell < len(job.cells) and job.cells[cell].ran_at_home:
                what = f"`{failure.statement}` {failure.why}" if failure.statement else failure.why
                words = f"points were lost, and a cell that ran for the student fails here: {what}"
                yield Concern("cell-fails", str(cell), words)

    def _about(self, name: str, mark: Mark) -> Iterator[Concern]:
        stop = self.stops.get(name)
        if name in self.broke:
            yield Concern(
                "check-broke",
                name,
                f"the check of {name} broke on this answer ({self.broke[name]})",
            )
        elif stop and stop.cause is Cause.TIME_LIMIT and not stop.is_endless:
            yield Concern(
                "slow", name, f"{name} works on a small input, and may need a longer --time-limit"
            )
        elif stop and not stop.is_endless:
            yield Concern(
                "stopped",
                name,
                f"{name} {stop.ending}, which may not happen on the student's machine",
            )
        elif mark.cause == Cause.FAILED_STATEMENT:
            yield Concern("statement-fails", name, f"{name} needs a statement that fails here")
        earlier = self.superseded[name].best if name in self.superseded else None
        if earlier and earlier.points > mark.points:
            yield Concern(
                "defined-again",
                name,
                f"{name} is defined again after its check, and that last definition counts; "
                f"the earlier one would earn {earlier.points:g}",
            )


def _clean(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]", "?", text[:MESSAGE_CHARACTERS])
