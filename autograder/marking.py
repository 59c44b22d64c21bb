"""The hidden tests: turn a student's function into points and a diagnosis."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from autograder import review
from autograder.checks.compiling import Key, hidden_cases, keys
from autograder.course.labs import labs
from autograder.course.marks import Cause, Mark
from labkit.checks import swaps
from labkit.checks.diagnosis import (
    FAILED,
    NOT_ATTEMPTED,
    PARTIAL,
    Diagnosis,
    diagnose,
    is_stub,
    to_show,
    undefined,
)
from labkit.checks.exercises import (
    AS_ASKED,
    MAIN,
    Case,
    Exercise,
    is_frame,
    load_exercises,
    row_count,
    row_lists,
)
from labkit.checks.probes import NEAR_FAULTS
from labkit.checks.tables import ROW
from labkit.checks.trials import Trial, trial, trials
from labkit.errors import InputError

MAIN_SHARE = 0.6
"""Of an exercise's points. The other rules share the rest, once the main idea is right."""
COLUMNS_SHARE = 0.4
"""The most that a result can earn for its right columns, while others are wrong."""
NEAR_SHARE = 0.5
"""For a main idea that holds on every visible input and on most hidden ones, but not on all."""
MOST_TRIALS = 60
"""To make one answer's failing cases small enough to follow, however large they are."""
MOST_ROWS = 50_000
"""In all the trials of one case: a fault that needs many rows cannot be made small."""


@cache
def _keys(lab: str) -> dict[str, Key]:
    found = keys(lab)
    if found and list(found) != list(load_exercises(lab)):
        raise InputError(f"The checks of {lab} are out of date. Run `autograder build`.")
    return found


@cache
def _hidden(lab: str, exercise: str, seed: str) -> list[Case]:
    key = _keys(lab)[exercise]
    return [key.solve(case) for case in hidden_cases(lab, key, seed)]


def preload(lab: str, seed: str = "") -> None:
    """Work out what each hidden case should give. An `InputError` says what is wrong with them."""
    for exercise in _keys(lab):
        _hidden(lab, exercise, seed)


class Marker:
    """Marks one exercise, in one state of a notebook or in several. The best mark counts.

    `best` is kept up to date, so it still holds if an endless loop ends a later try.
    """

    def __init__(self, lab: str, exercise: str, seed: str = "") -> None:
        self.exercise, self._key = load_exercises(lab)[exercise], _keys(lab)[exercise]
        self.worth = labs()[lab].exercises[exercise]
        self.best: Mark | None = None
        self.cases = [*self.exercise.cases, *_hidden(lab, exercise, seed)]
        earlier = list(_keys(lab))[: list(_keys(lab)).index(exercise)]
        self._right = {name: _keys(lab)[name].right[0] for name in earlier}
        self._found: Sequence[Trial] = []

    @property
    def is_full(self) -> bool:
        return self.best is not None and self.best.points == self.worth

    def try_in(
        self, namespace: Any, passed: Collection[str] = (), withheld: Collection[str] = ()
    ) -> None:
        """Try the function that `namespace` has, with ours in place of its earlier ones too.

        Earlier ones that have `passed` are replaced only as a last try, and `withheld` ones never.
        """
        function = swaps.own_function(namespace, self.exercise.name)
        if function is None:
            self._keep(self._mark(undefined(self.exercise), 0, Cause.UNDEFINED), [])
            return
        right = {name: each for name, each in self._right.items() if name not in withheld}
        lent = {name: each for name, each in right.items() if name not in passed}
        with swaps.swapped(namespace, lent) as called:
            if self._found and not self._differs(function) and not called:
                return
            self._try(function, namespace)
        # The student's earlier function may differ from ours in a way that this one relies on.
        if called and not self.is_full and self._try(function, namespace):
            lent = {}
        if len(right) > len(lent) and not self.is_full:
            with swaps.swapped(namespace, right) as called:
                if self._differs(function) and self._try(function, namespace):
                    lent = right
        with swaps.swapped(namespace, lent):
            self._explain(function, namespace)

    def _try(self, function: swaps.Function, namespace: Any) -> bool:
        found = trials(function, self.exercise, self.cases)
        return self._keep(self._judge(function, found, namespace), found)

    def _differs(self, function: swaps.Function) -> bool:
        """Whether it behaves otherwise than it did, on the first input that broke each rule."""
        amiss = [t for t in self._found if t.failed or t.slips]
        first = {(t.case.rule, t.failed): t for t in reversed(amiss)}.values()
        return any(
            repr(trial(function, self.exercise, t.case, t is self._found[0]).signature)
            != repr(t.signature)
            for t in first
        )

    def _explain(self, function: swaps.Function, namespace: Any) -> None:
        """Where the message shows a hidden input, make that input small. The points stay."""
        small = _with_small_inputs(function, self._key, self._found)
        if self.best and small is not self._found:
            told = diagnose(function, self.exercise, small, namespace)
            self.best = replace(self.best, message=told.message, mistake=told.mistake)

    def _keep(self, mark: Mark, found: Sequence[Trial]) -> bool:
        """Of equal marks the first stays, unless it says less about the answer."""

        def rank(mark: Mark, found: Sequence[Trial]) -> tuple[float, bool, bool, bool]:
            returned = any(not (t.fault and t.fault.raised) for t in found)
            return mark.points, returned, mark.outcome != NOT_ATTEMPTED, bool(found)

        if better := self.best is None or rank(mark, found) > rank(self.best, self._found):
            self.best, self._found = mark, found
        return better

    def _judge(self, function: swaps.Function, found: Sequence[Trial], namespace: Any) -> Mark:
        told = diagnose(function, self.exercise, found, namespace)
        cause = Cause.WRONG_ON_HIDDEN
        if is_stub(found):
            cause = Cause.STUB
        elif any(t.fault and t.fault.kind == MemoryError.__name__ for t in found):
            cause = Cause.MEMORY_LIMIT
        elif any(t.failed or t.slips for t in self._split(found)[0]):
            cause = Cause.WRONG
        return self._mark(told, _share(self.exercise, found), cause)

    def _split(self, found: Sequence[Trial]) -> tuple[Sequence[Trial], Sequence[Trial]]:
        return found[: len(self.exercise.cases)], found[len(self.exercise.cases) :]

    def _mark(self, told: Diagnosis, share: float, cause: Cause) -> Mark:
        earned = float(self.worth if share == 1 else round(share * self.worth, 2))
        outcome = PARTIAL if told.outcome == FAILED and earned else told.outcome
        cause = Cause.NONE if share == 1 else cause
        return Mark(earned, self.worth, outcome, told.message, told.mistake, cause.value)


def mark(lab: str, exercise: str, namespace: Mapping[str, Any], seed: str = "") -> Mark:
    """Mark a function in this process, which has no protection from it."""
    if labs()[lab].is_review:
        return review.mark_in(namespace, exercise, labs()[lab].exercises[exercise])
    marker = Marker(lab, exercise, seed)
    marker.try_in(namespace)
    assert marker.best
    return marker.best


def points(lab: str, exercise: str, namespace: Mapping[str, Any]) -> float:
    """The last line of a check in a solved notebook. No student's mark comes from it."""
    result = mark(lab, exercise, namespace)
    print(f"Hidden tests: {result.points:g} of {result.max_points:g} points.")
    return result.points


def _share(exercise: Exercise, found: Sequence[Trial]) -> float:
    main = [t for t in found if t.case.rule == MAIN]
    if any(t.failed for t in main):
        seen = sum(case.rule == MAIN for case in exercise.cases)
        return _without_main_idea(main[:seen], main[seen:])
    broken = {t.case.rule for t in found if t.failed}
    # A slip that comes with a wrong value is part of that mistake, and is not charged again.
    if any(t.slips and not t.failed for t in found):
        broken.add(AS_ASKED)
    return 1 - (1 - MAIN_SHARE) * len(broken) / len(exercise.rules)


def _without_main_idea(seen: Sequence[Trial], unseen: Sequence[Trial]) -> float:
    if not any(t.failed for t in seen) and 2 * sum(t.failed for t in unseen) < len(unseen):
        return NEAR_SHARE
    main = [*seen, *unseen]
    if faults := {t.fault.kind for t in main if t.fault}:
        if any(t.fault and t.fault.raised for t in main):
            return 0
        return COLUMNS_SHARE if faults <= set(NEAR_FAULTS) else 0
    wrong, facts = {name for t in main for name in t.wrong}, set(main[0].case.expected[0]) - {ROW}
    return 0 if ROW in wrong else COLUMNS_SHARE * len(facts - wrong) / len(facts)


def _with_small_inputs(
    function: swaps.Function, key: Key, found: Sequence[Trial]
) -> Sequence[Trial]:
    """`found`, with the hidden cases that its diagnosis will show made smaller. Not for scoring."""
    exercise = replace(key.exercise, cases=list(key.spec.visible))
    hidden = [i for i in to_show(exercise, found) if i >= len(exercise.cases) and found[i].failed]
    if not (hidden and key.spec.shrinks):
        return found
    small = {i: _shrink(function, key, found[i], MOST_TRIALS // len(hidden)) for i in hidden}
    return [small.get(i, t) for i, t in enumerate(found)]


def _shrink(function: swaps.Function, key: Key, failing: Trial, tries: int) -> Trial:
    """Try to drop half of the rows, then a quarter, and so on down to single rows."""
    size = end = row_count(key.exercise, failing.case)
    step, rows_left = size // 2, MOST_ROWS
    while step and tries and rows_left > 0:
        start = max(0, end - step)
        smaller = _solve_and_try(function, key, _without(key, failing.case, start, end))
        tries, rows_left = tries - 1, rows_left - (size - (end - start))
        if smaller and _shows_as_much(smaller, failing):
            failing, size = smaller, size - (end - start)
        end = start
        if step > size // 2 or not end:
            step, end = min(size // 2, step if end else step // 2), size
    return failing


def _solve_and_try(function: swaps.Function, key: Key, case: Case) -> Trial | None:
    try:
        return trial(function, key.exercise, key.solve(case))
    except InputError:  # The smaller input is one that the exercise does not define.
        return None


def _shows_as_much(smaller: Trial, failing: Trial) -> bool:
    """Each wrong column costs points, so a smaller input must not hide any of them."""
    has_columns = set(failing.wrong) <= set(smaller.wrong)
    return smaller.failed and has_columns and _fault(smaller) == _fault(failing)


def _fault(found: Trial) -> str | None:
    return found.fault.kind if found.fault else None


def _without(key: Key, case: Case, start: int, end: int) -> Case:
    def cut(values: list[Any]) -> list[Any]:
        return values[:start] + values[end:]

    args = case.args | {name: cut(case.args[name]) for name in row_lists(key.exercise, case)}
    for name, value in case.args.items():
        if is_frame(value):
            args[name] = {column: cut(values) for column, values in value.items()}
    return replace(case, args=args, index=case.index and cut(case.index))
