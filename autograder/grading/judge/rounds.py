"""Mark one notebook, in up to four rounds. Each is a new run, and the best mark counts.

The first is Restart and Run All, with the marking at the end. The others are kindnesses, for the
exercises that still lack points: marking at each check, before a later cell can spoil an answer;
and both again in a forgiving run, in which a broken statement costs only what needs it.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

from autograder.course.labs import labs
from autograder.grading.judge import Job, Origin, Result, RunError, given, known
from autograder.grading.judge.evidence import Evidence, Stop
from autograder.grading.judge.given import Place
from autograder.grading.judge.processes import Workers
from autograder.grading.judge.remote import Needs, Remote, State
from autograder.grading.line import Broken
from autograder.marking import Marker

MOST_TOUCHES = 6
"""New starts, after which all our statements run. A loop over `globals()` would touch each."""


class Rounds:
    def __init__(self, job: Job, workers: Workers, seed: str) -> None:
        self.job, self.workers, self.seed = job, workers, seed
        self.markers = {name: Marker(job.lab, name, seed) for name in labs()[job.lab].exercises}
        known.expect(case for marker in self.markers.values() for case in marker.cases)
        self.checks = {cell.check: i for i, cell in enumerate(job.cells) if cell.check}
        self.seen = Evidence()
        self.needed: set[Place] = set()
        self.touches = 0
        self.stopped: dict[Place, str] = {}
        self.defined: dict[str, int] = {}
        self.retyped: set[str] = set()
        """The exercises whose only answer is in a cell of the wrong type."""

    def result(self) -> Result:
        self._both_rounds(forgiving=False)
        answers = {cell.answer for cell in self.job.cells if cell.origin is Origin.RETYPED}
        self.retyped = {name for name in answers & set(self.markers) if self._is_absent(name)}
        restored = any(cell.origin is Origin.RESTORED for cell in self.job.cells)
        seen = self.seen
        if restored or self.retyped or seen.failures or seen.lacks or any(seen.undefined.values()):
            self._both_rounds(forgiving=True)
        return seen.result(self.job, self.markers)

    def _both_rounds(self, forgiving: bool) -> None:
        end = len(self.job.cells) - 1
        lacking = [name for name, marker in self.markers.items() if not marker.is_full]
        self._round({name: end for name in lacking if name not in self.seen.stops}, forgiving)
        again = [
            name
            for name in lacking
            if not self.markers[name].is_full and not self._is_absent(name)
            if name not in self.seen.stops or self._is_redefined(name)
        ]
        self._round({name: self.checks[name] for name in again}, forgiving, at_checks=True)

    def _round(self, waiting: dict[str, int], forgiving: bool, at_checks: bool = False) -> None:
        """Mark each exercise after its cell, starting again without whatever ends a run."""
        while waiting:
            with self.workers.started(
                _texts(given.leading(self.job.cells)), self.job.files
            ) as worker:
                remote, name = Remote(worker), ""
                try:
                    for name in self._walk(remote, waiting, forgiving, at_checks):
                        if name:
                            self._mark(remote, name, waiting, at_checks)
                            del waiting[name]
                except Needs as needs:
                    self._add(needs.place)
                except Broken:
                    if name:
                        del waiting[name]
                        self.seen.stops[name] = Stop(worker.ending, worker.cause, remote.returned)
                    elif remote.place is None or remote.place in self.stopped:
                        raise RunError(f"the run {worker.ending} outside any answer") from None
                    else:
                        self.stopped[remote.place] = worker.ending

    def _walk(
        self, remote: Remote, waiting: dict[str, int], forgiving: bool, at_checks: bool
    ) -> Iterator[str]:
        """Run the cells, and name each exercise in its turn. An empty name precedes more cells."""
        remote.ask("begin", list(self.markers), _own_code(self.job), forgiving)
        done = len(given.leading(self.job.cells)) if remote.worker.prepared else 0
        steps = list(self._imports()) if forgiving else []
        for moment in sorted(set(waiting.values())):
            yield ""
            steps += [step for i in range(done, moment + 1) for step in self._steps(i, forgiving)]
            remote.run(steps)
            steps, done = [], max(done, moment + 1)
            state = self._hear(remote)
            if not at_checks:
                self.defined = state.defined
            yield from [name for name in self.markers if waiting.get(name) == moment]

    def _imports(self) -> Iterator[tuple[Any, ...]]:
        """All of the lab's, so that a slip in the cell of imports costs nothing."""
        for source in self.job.given:
            found = given.statements_of(source)
            yield from (("given", (-1, -1), each.text) for each in found if each.is_import)

    def _steps(self, position: int, forgiving: bool) -> Iterator[tuple[Any, ...]]:
        cell = self.job.cells[position]
        if cell.origin is Origin.RESTORED and (cell.answer or not forgiving):
            return
        if cell.origin is Origin.RETYPED and not (forgiving and cell.answer in self.retyped):
            return
        if not given.is_given(cell):
            stopped = {n: why for (at, n), why in self.stopped.items() if at == position}
            yield "cell", position, cell.source, stopped
            return
        for number, statement in enumerate(given.statements_of(cell.source)):
            place = position, number
            if place in self.stopped:
                self.seen.lacks.setdefault(f"time for our own cell, which {self.stopped[place]}")
            elif statement.is_import or place in self.needed:
                yield "given", place, statement.text
            elif statement.binds:
                yield "skip", place, sorted(statement.binds)

    def _add(self, place: Place) -> None:
        inside = 0 <= place[0] < len(self.job.cells)
        more = given.needed_for(place, self.job.cells) if inside else set()
        if place in self.needed or place not in more:
            raise RunError("the run asked for a statement that is not there")
        self.needed |= more
        self.touches += 1
        if self.touches == MOST_TOUCHES:
            self.needed |= given.places(self.job.cells)

    def _mark(self, remote: Remote, name: str, waiting: dict[str, int], at_checks: bool) -> None:
        marker = self.markers[name]
        if at_checks and self._is_redefined(name):
            marker = self.seen.superseded.setdefault(name, Marker(self.job.lab, name, self.seed))
        passed = [other for other, each in self.markers.items() if each.is_full]
        before = marker.best
        # A model answer is never lent to a process that has yet to be asked the same question.
        remote.start_clock()
        with self._guarded(name):
            marker.try_in(remote, passed, withheld=waiting)
        if marker.is_full:
            return
        state = self._hear(remote)
        if marker.best is not before:
            self.seen.undefined[name] = state.undefined
        if state.shadowed:
            remote.start_clock()
            with self._guarded(name), remote.changed("unshadow"):
                marker.try_in(remote, passed, withheld=waiting)
            self._hear(remote)

    @contextlib.contextmanager
    def _guarded(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # Its text could quote a hidden test. The worker's state is unknown, so the run ends.
            self.seen.broke[name] = type(error).__name__
            raise Broken from error

    def _hear(self, remote: Remote) -> State:
        remote.worker.next_step()
        try:
            state = remote.state()
        except Exception as error:
            raise Broken from error
        self.seen.lacks |= dict.fromkeys(state.lacks)
        self.seen.failures |= state.failures
        return state

    def _is_absent(self, name: str) -> bool:
        best = self.markers[name].best
        return best is not None and best.is_absent

    def _is_redefined(self, name: str) -> bool:
        return self.defined.get(name, -1) > self.checks[name]


def _texts(sources: list[str]) -> list[str]:
    return [each.text for source in sources for each in given.statements_of(source) if each.binds]


def _own_code(job: Job) -> str:
    cells = [cell.source for cell in job.cells if cell.origin is Origin.STUDENT]
    modules = [content for name, content in job.files.items() if name.endswith(".py")]
    return "\n".join([*cells, *(content.decode(errors="replace") for content in modules)])
