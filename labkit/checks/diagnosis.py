"""Say what is wrong with an answer: the input, what came back, and the mistake behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from labkit.checks import inputs, names, wording
from labkit.checks.exercises import INDEX, MAIN, Exercise, KnownMistake
from labkit.checks.trials import Trial, same

PASSED, PARTIAL, FAILED, NOT_ATTEMPTED = "passed", "partial", "failed", "not-attempted"
UNKNOWN = "unrecognised mistake"


@dataclass(frozen=True)
class Diagnosis:
    outcome: str
    """`partial` means that the main idea is right and another rule is broken."""
    message: str = ""
    mistake: str = ""


Verdict = Diagnosis


def undefined(exercise: Exercise) -> Diagnosis:
    return Diagnosis(
        NOT_ATTEMPTED,
        f"There is no function called `{exercise.name}` yet. Keep that name, and run its cell.",
    )


def diagnose(
    function: Any, exercise: Exercise, found: Sequence[Trial], namespace: dict[str, Any]
) -> Diagnosis:
    """The diagnosis of trials that begin with the exercise's visible cases, in order."""
    if all(t.fault and t.fault.kind == "NotImplementedError" for t in found):
        return Diagnosis(
            NOT_ATTEMPTED,
            "Write your answer in place of `raise NotImplementedError()`, and run its cell.",
        )
    amiss = [i for i, t in enumerate(found) if t.failed or t.slips]
    if not amiss:
        return Diagnosis(PASSED)

    def urgency(i: int) -> tuple[bool, bool, bool, int]:
        t = found[i]
        return not t.failed, t.case.rule != MAIN, i >= len(exercise.cases), _size(exercise, t)

    # Passed-on work shows in one trial only, and outranks whatever the others show.
    passed_on = [i for i in amiss if (f := found[i].fault) and f.kind == "passed to labkit"]
    position = min(passed_on or amiss, key=urgency)
    shown = found[position]
    outcome = FAILED if shown.failed and shown.case.rule == MAIN else PARTIAL
    if passed_on:
        return Diagnosis(outcome, str(shown.fault), "passed to labkit")

    label, why = _cause(function, exercise, found, position, namespace)
    parts = [_evidence(exercise, shown), why]
    if shown.printed.strip():
        parts.append("It printed:\n\n" + wording.block(shown.printed.strip()))
    if shown.failed and shown.case.rule != MAIN:
        parts.append(f"The rule ({shown.case.rule}): {exercise.rules[shown.case.rule]}")
    elif shown.failed:
        parts.append(f"Revisit: {exercise.idea}")
    return Diagnosis(outcome, "\n\n".join(part for part in parts if part), label)


def _size(exercise: Exercise, trial: Trial) -> int:
    return inputs.size(exercise, trial.case)


def _evidence(exercise: Exercise, shown: Trial) -> str:
    if shown.fault:
        result = str(shown.fault)
    elif shown.wrong:
        result = wording.contrast(shown.facts, shown.case.expected[0], shown.wrong)
    else:
        result = " ".join(shown.slips.values())
    return f"On this input:\n\n{wording.given(exercise, shown.case)}\n\n{result}"


def _cause(
    function: Any,
    exercise: Exercise,
    found: Sequence[Trial],
    position: int,
    namespace: dict[str, Any],
) -> tuple[str, str]:
    """A label to count by, and the sentence that explains it."""
    shown = found[position]
    if shown.failed and (data := names.data_read(function, namespace)):
        return "reads a notebook variable", (
            f"Your function reads `{data[0]}` from the notebook, so it answers for that data "
            "whatever it is given. Use only its arguments."
        )
    if known := _best_match(exercise, found, position):
        return known.label, known.message
    if not shown.failed:
        return next(iter(shown.slips)), ""
    if shown.fault and shown.fault.kind == "None":
        return "returns None", ""
    if shown.case.rule == INDEX and shown.case.index is None:
        return "works only on Series", (
            "Your function is right on Series, but not on NumPy arrays. An array has no `.iloc` or "
            "`.values`, its mean skips no NaN, and `is True` never holds for its elements."
        )
    if unused := names.unused_arguments(function):
        return "ignores an argument", f"Your function never uses its argument `{unused[0]}`."
    if shown.fault:
        return shown.fault.kind, ""
    if any(name not in shown.facts for name in shown.wrong):
        return "wrong columns", ""
    return UNKNOWN, "Work this input out by hand, and compare it with your code, line by line."


def _best_match(exercise: Exercise, found: Sequence[Trial], position: int) -> KnownMistake | None:
    """The known mistake that gives the result shown, and most of its other wrong results too.

    One equal value could be chance. All of them is too much to ask of an answer with two mistakes.
    """
    if position >= len(exercise.cases):
        return None
    best, best_fit = None, (0.5, float("inf"))
    for known in exercise.mistakes:
        matches = [
            [
                name in t.signature and same(t.signature[name], value, t.case.tolerance)
                for name, value in wrong.items()
            ]
            for t, wrong in zip(found, known.signature, strict=False)
        ]
        hits = sum(map(sum, matches))
        fit = hits / sum(map(len, matches)), hits
        if any(matches[position]) and fit > best_fit:
            best, best_fit = known, fit
    return best
