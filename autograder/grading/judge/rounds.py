"""Mark one notebook. Each round is a new run, and the best mark counts.

The first is Restart and Run All, with the marking at the end. The others are kindnesses, for the
exercises that still lack points: marking at each check, before a later cell can spoil an answer;
and both again in a forgiving run, in which a broken statement costs only what needs it.

Our own cells fit models, resample and draw, and an answer seldom needs any of that. So these runs
are fast ones, with only our leading cells and our imports. An exercise that lacks points, and that
may need what was left out, then gets a full run.
"""

import contextlib
from itertools import takewhile
from typing import Any

from autograder.course.labs import labs
from autograder.grading.judge import Author, Job, Result, RunError
from autograder.grading.judge.evidence import Evidence, Stop
from autograder.grading.judge.process import Workers
from autograder.grading.judge.remote import Remote, expect
from autograder.grading.line import Broken
from autograder.grading.statements import Place, statements_of
from autograder.marking import Marker
from autograder.review import CaseMarker


class Rounds:
    def __init__(self, job: Job, workers: Workers, seed: str) -> None:
        self.job, self.workers, self.seed = job, workers, seed
        self.markers = {name: self._marker(name) for name in labs()[job.lab].exercises}
        expect(case for marker in self.markers.values() for case in marker.cases)
        self.checks = {cell.check: i for i, cell in enumerate(job.cells) if cell.check}
        # They give everybody the same, so a server runs them once.
        ours = takewhile(lambda cell: cell.author is Author.COURSE and not cell.answer, job.cells)
        self.leading = [cell.source for cell in ours]
        self.seen = Evidence(job, list(self.markers))
        self.is_fast = True
        self.left_out: set[Place] = set()
        self.stopped: set[Place] = set()
        self.retyped: set[str] = set()
        """The exercises whose only answer is in a cell of the wrong type."""

    def result(self) -> Result:
        self._rounds(list(self.markers))
        # A file that was asked for in vain may be one that a cell of ours writes.
        missed = self.left_out and self.left_out | self.seen.refusals.keys()
        in_doubt = [n for n in self._lacking() if missed and missed & {*self.seen.reaching(n)}]
        self.is_fast = False
        for name in in_doubt:
            self.seen.stops.pop(name, None)
        self._rounds(in_doubt)
        return self.seen.result(self.markers)

    def _marker(self, name: str) -> Marker | CaseMarker:
        if self.job.paper:
            return CaseMarker(self.job.paper, name, labs()[self.job.lab].exercises[name])
        return Marker(self.job.lab, name, self.seed)

    def _rounds(self, names: list[str]) -> None:
        self._both_rounds(names, forgiving=False)
        answers = {cell.answer for cell in self.job.cells if cell.author is Author.RETYPED}
        self.retyped |= {name for name in answers & set(names) if self._is_absent(name)}
        restored = any(cell.author is Author.RESTORED for cell in self.job.cells)
        if not (restored or self.retyped):
            names = [n for n in self._lacking() if n in names and self.seen.was_hindered(n)]
        self._both_rounds(names, forgiving=True)

    def _both_rounds(self, names: list[str], forgiving: bool) -> None:
        waiting = [n for n in self._lacking() if n in names and n not in self.seen.stops]
        for name in waiting:
            # If this run has the name, its message is the true one, even with no more points.
            if self.seen.undefined.get(name) and (m := self.markers[name].best) and not m.points:
                self.markers[name] = self._marker(name)
        self._round(dict.fromkeys(waiting, len(self.job.cells) - 1), forgiving)
        again = [
            name
            for name in self._lacking()
            if name in names and not self._is_absent(name)
            if name not in self.seen.stops or self._is_redefined(name)
            if self.seen.may_be_spoiled(name, self.checks[name])
        ]
        self._round({name: self.checks[name] for name in again}, forgiving, at_checks=True)

    def _round(self, waiting: dict[str, int], forgiving: bool, at_checks: bool = False) -> None:
        """Mark each exercise after its cell, starting again without whatever ends a run."""
        leading = [s.text for source in self.leading for s in statements_of(source).values()]
        while waiting:
            with self.workers.started(leading, self.job.files) as worker:
                self.seen.listen(worker.next_step, at_checks)
                remote = Remote(worker, self.seen.hear)
                try:
                    self._walk(remote, waiting, forgiving, at_checks)
                except Broken:
                    if name := self.seen.exercise:
                        del waiting[name]
                        self.seen.stops[name] = Stop(worker.ending, worker.cause, remote.returned)
                    elif self.seen.place is None or self.seen.place in self.stopped:
                        raise RunError(f"the run {worker.ending} outside any answer") from None
                    else:
                        self.stopped.add(self.seen.place)
                        self.seen.stopped(worker.ending)

    def _walk(
        self, remote: Remote, waiting: dict[str, int], forgiving: bool, at_checks: bool
    ) -> None:
        remote.ask("begin", list(self.markers), forgiving)
        done = len(self.leading) if remote.worker.prepared else 0
        # All of the lab's imports, so that a slip in the cell of imports costs nothing.
        given = [s for source in self.job.given for s in statements_of(source).values()]
        imports = "\n".join(s.text for s in given if s.is_import)
        cells = [self._cell(-1, imports)] if forgiving else []
        for moment in sorted(set(waiting.values())):
            self.seen.turn_to("")
            cells += [cell for i in range(done, moment + 1) for cell in self._cells(i, forgiving)]
            remote.ask("run", cells)
            cells, done = [], max(done, moment + 1)
            for name in [name for name in self.markers if waiting.get(name) == moment]:
                self.seen.turn_to(name)
                self._mark(remote, name, waiting, at_checks)
                del waiting[name]

    def _cells(self, position: int, forgiving: bool) -> list[tuple[Any, ...]]:
        """What a worker is to run of the cell, if anything."""
        cell = self.job.cells[position]
        if cell.author is Author.RESTORED and (cell.answer or not forgiving):
            return []
        if cell.author is Author.RETYPED and not (forgiving and cell.answer in self.retyped):
            return []
        if not cell.is_given or cell.source and not self.is_fast:
            return [self._cell(position, cell.source)]
        found = statements_of(cell.source)
        left_out = [number for number, statement in found.items() if not statement.is_import]
        self.left_out |= {(position, number) for number in left_out}
        return [self._cell(position, cell.source, *left_out)] * (len(left_out) < len(found))

    def _cell(self, position: int, source: str, *left_out: int) -> tuple[Any, ...]:
        return position, source, left_out, [n for at, n in self.stopped if at == position]

    def _mark(self, remote: Remote, name: str, waiting: dict[str, int], at_checks: bool) -> None:
        marker = self.markers[name]
        if at_checks and self._is_redefined(name):
            marker = self.seen.superseded.setdefault(name, self._marker(name))
        passed = [other for other, each in self.markers.items() if each.is_full]
        before = marker.best
        try:
            for context in (contextlib.nullcontext(True), remote.changed("unshadow")):
                if marker.is_full:
                    break
                remote.start_clock()
                with context as is_worth_a_try:
                    if is_worth_a_try:
                        # No model answer is lent to a process that has yet to be asked the same.
                        marker.try_in(remote, passed, withheld=waiting)
        except Exception as error:
            # Its text could quote a hidden test. The worker's state is unknown, so the run ends.
            self.seen.broke[name] = type(error).__name__
            raise Broken from error
        if marker.best is not before and (self.seen.lacked or name in self.seen.undefined):
            self.seen.undefined[name] = self.seen.lacked

    def _lacking(self) -> list[str]:
        return [name for name, marker in self.markers.items() if not marker.is_full]

    def _is_absent(self, name: str) -> bool:
        best = self.markers[name].best
        return best is not None and best.is_absent

    def _is_redefined(self, name: str) -> bool:
        return self.seen.defined.get(name, -1) > self.checks[name]
