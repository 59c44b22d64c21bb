"""The `tutor` of a lab: checks, hints and progress."""

import os
from dataclasses import replace
from typing import Any

from IPython.display import display

from labkit.checks import inspection, swaps, versions
from labkit.checks.diagnosis import (
    FAILED,
    NOT_ATTEMPTED,
    PARTIAL,
    PASSED,
    Diagnosis,
    diagnose,
    undefined,
)
from labkit.checks.exercises import Exercise, load_exercises, stand_ins
from labkit.checks.notices import Notice, block
from labkit.checks.trials import Trial, trials
from labkit.errors import InputError

WAITING = "waiting"
WORDS = {
    PASSED: "Right",
    PARTIAL: "Nearly",
    FAILED: "Not yet",
    NOT_ATTEMPTED: "Not attempted",
    WAITING: "Waiting",
}
OUTDATED = (
    "Your results are right here. But your work may be marked with newer libraries than yours, and "
    "your code uses something that they remove or change. Change your code so that it does not "
    "cause this warning:\n\n{}"
)
ONLY_PANDAS_2 = (
    "Your function works with your pandas 2, but your work is marked with pandas 3. There, a "
    "change to a selected column never changes its table, `astype(str)` leaves a missing value "
    "missing, a text column has its own dtype, and `groupby(...).apply` leaves out the columns "
    "that you group by. This is what pandas 3 would do:"
)


class Tutor:
    """Looks up your functions by name in `namespace`, and tries them on small inputs."""

    def __init__(self, lab: str, namespace: dict[str, Any]) -> None:
        self.exercises = load_exercises(lab)
        self._namespace = namespace

    def check(self, name: str) -> None:
        """Say whether an exercise is right and, if it is not, why."""
        verdict = self.verdict(name)
        lead = "The main idea is right. " if verdict.outcome == PARTIAL else ""
        title = f"{WORDS[verdict.outcome]}: `{name}`"
        display(Notice(verdict.outcome, title, lead + verdict.message))
        if verdict.outcome != PASSED and os.environ.get("NBGRADER_EXECUTION") == "validate":
            raise AssertionError(f"{title}\n{verdict.message}")  # all that `validate` listens to

    def hints(self, name: str) -> None:
        """Offer every hint, each closed, so that running all cells gives nothing away."""
        hints = self._exercise(name).hints
        folded = tuple((f"Hint {i} of {len(hints)}", hint) for i, hint in enumerate(hints, start=1))
        display(Notice("hint", f"Hints for `{name}`: open one at a time", folded=folded))

    def ready(self, *exercises: str) -> bool:
        """Whether these exercises pass, so that a cell can use them. If not, say so calmly."""
        verdicts = {name: self.verdict(name) for name in exercises}
        if open_ones := [name for name, v in verdicts.items() if v.outcome != PASSED]:
            listed = " and ".join(f"`{name}`" for name in open_ones)
            body = "Come back to it then. The later parts of the lab work without it."
            display(Notice(WAITING, f"This cell waits for {listed} to pass", body))
        return not open_ones

    def progress(self) -> None:
        """Check every exercise as it stands now."""
        outcomes = {name: self.verdict(name).outcome for name in self.exercises}
        table = "\n".join(f"{WORDS[outcome]:14} {name}" for name, outcome in outcomes.items())
        done = sum(outcome == PASSED for outcome in outcomes.values())
        title = f"{done} of {len(outcomes)} exercises pass"
        body = f"{block(table)}\n\nThis count leaves out your written answers."
        display(Notice("hint", title, body))

    def verdict(self, name: str) -> Diagnosis:
        """The result of a check, as data."""
        exercise, namespace = self._exercise(name), self._namespace
        function = swaps.own_function(namespace, name)
        if function is None:
            return undefined(exercise)
        namespace[name] = function
        verdict = self._try(function, exercise)
        if verdict.outcome == PASSED:
            return verdict

        earlier = list(self.exercises)[: list(self.exercises).index(name)]
        used = [other for other in inspection.globals_read(function, namespace) if other in earlier]
        stuck = [other for other in used if self.verdict(other).outcome != PASSED]
        if not stuck:
            return verdict
        note = f"This calls your `{stuck[0]}`, which does not pass yet"
        available = stand_ins(self.exercises)
        if not set(stuck) <= set(available):
            advice = "Finish that one first. When you are marked, its mistakes cost nothing here."
            return Diagnosis(WAITING, f"{note}. {advice}")
        right = {other: available[other] for other in stuck}
        with swaps.swapped(namespace, right):
            verdict = self._try(function, exercise)
        if verdict.outcome == PASSED:
            namespace[name] = swaps.Helped(function, namespace, right)
        note += ", so a working one stands in for it."
        return replace(verdict, message=f"{verdict.message}\n\n{note}".strip())

    def _try(self, function: swaps.Function, exercise: Exercise) -> Diagnosis:
        found = trials(function, exercise, exercise.cases)
        warned = [w for t in found for w in t.warnings if not w.startswith(versions.CHAINED)]
        if _all_right(found) and warned:
            return Diagnosis(FAILED, OUTDATED.format(warned[0]))
        if _all_right(found) and versions.PANDAS_2:
            with versions.text_like_pandas_3():
                found = trials(function, exercise, exercise.cases)
        verdict = diagnose(function, exercise, found, self._namespace)
        if verdict.outcome != PASSED and versions.PANDAS_2:
            with versions.as_installed():
                if _all_right(trials(function, exercise, exercise.cases)):
                    return replace(verdict, message=f"{ONLY_PANDAS_2}\n\n{verdict.message}")
        return verdict

    def _exercise(self, name: str) -> Exercise:
        if name not in self.exercises:
            raise InputError(f"No exercise is called {name!r}. Try: {', '.join(self.exercises)}.")
        return self.exercises[name]


def _all_right(found: list[Trial]) -> bool:
    return not any(t.failed or t.slips for t in found)
