"""The hidden tests: turn a student's function into points and a diagnosis."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from autograder.checks.compiling import Key, hidden_cases, keys
from autograder.checks.shrinking import shrink
from autograder.course.labs import labs
from labkit.checks import swaps
from labkit.checks.diagnosis import FAILED, PARTIAL, Verdict, diagnose, undefined
from labkit.checks.exercises import AS_ASKED, MAIN, Case, Exercise, visible
from labkit.checks.probes import NEAR_FAULTS
from labkit.checks.tables import ROW
from labkit.checks.trials import Trial, trials
from labkit.errors import InputError

MAIN_SHARE = 0.6
"""Of an exercise's points. The other rules share the rest, once the main idea is right."""
COLUMNS_SHARE = 0.4
"""The most that a result can earn for its right columns, while others are wrong."""
NEAR_SHARE = 0.5
"""For a main idea that holds on every visible input and on most hidden ones, but not on all."""


@dataclass(frozen=True)
class Mark:
    points: float
    max_points: float
    outcome: str
    """`passed`, `partial`, `failed` or `not-attempted`."""
    message: str
    mistake: str
    cause: str = ""
    """Why points were lost, for code to decide by. The message is for people alone."""


@cache
def _keys(lab: str) -> dict[str, Key]:
    found = keys(lab)
    if found and list(found) != list(visible(lab)):
        raise InputError(f"The checks of {lab} are out of date. Run `autograder build`.")
    return found


@cache
def _hidden(lab: str, exercise: str, seed: str = "") -> list[Case]:
    key = _keys(lab)[exercise]
    return [key.solve(case) for case in hidden_cases(lab, key, seed)]


def preload(lab: str) -> None:
    """Do all the reading now, so that marking can go on where the answers cannot be read."""
    for exercise in _keys(lab):
        _hidden(lab, exercise)


def attempts(lab: str, exercise: str, namespace: dict[str, Any], seed: str = "") -> Iterator[Mark]:
    """Marks for one exercise, none worse than the one before. The last is the result.

    A grader with a time limit keeps the last that it got, so an endless loop in an earlier
    exercise cannot cost this one its points.
    """
    marked, key = visible(lab)[exercise], _keys(lab)[exercise]
    worth = labs()[lab].exercises[exercise]
    function = swaps.own_function(namespace, exercise)
    if function is None:
        yield _mark(undefined(marked), 0, worth)
        return
    cases = [*marked.cases, *_hidden(lab, exercise, seed)]
    earlier = list(_keys(lab))[: list(_keys(lab)).index(exercise)]
    right = {name: _keys(lab)[name].right[0] for name in earlier}

    def judge(found: Sequence[Trial]) -> Mark:
        return _mark(diagnose(function, marked, found, namespace), _share(marked, found), worth)

    with swaps.swapped(namespace, right) as called:
        found = trials(function, marked, cases)
    best = judge(found)
    yield best

    # The student's earlier function may differ from ours in a way that this one relies on.
    if called and best.points < worth:
        own = judge(trials(function, marked, cases))
        if own.points > best.points:
            yield own
            return

    failing = [t for t in found[len(marked.cases) :] if t.failed]
    if failing and key.spec.shrinks and not any(t.failed for t in found[: len(marked.cases)]):
        with swaps.swapped(namespace, right):
            small = shrink(function, key, min(failing, key=lambda t: t.case.rule != MAIN))
        yield judge([*found, small])


def mark(lab: str, exercise: str, namespace: dict[str, Any], seed: str = "") -> Mark:
    return list(attempts(lab, exercise, namespace, seed))[-1]


def points(lab: str, exercise: str, namespace: dict[str, Any]) -> float:
    """The last line of a test cell. nbgrader takes its value as the cell's points."""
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
        return COLUMNS_SHARE if faults <= set(NEAR_FAULTS) else 0
    wrong, facts = {name for t in main for name in t.wrong}, set(main[0].case.expected[0]) - {ROW}
    return 0 if ROW in wrong else COLUMNS_SHARE * len(facts - wrong) / len(facts)


def _mark(verdict: Verdict, share: float, worth: float) -> Mark:
    earned = float(worth) if share == 1 else round(share * worth, 2)
    outcome = PARTIAL if verdict.outcome == FAILED and earned else verdict.outcome
    return Mark(float(earned), worth, outcome, verdict.message, verdict.mistake)
