"""Say what is wrong with an answer: the input, what came back, and the mistake behind it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from labkit.checks import inspection, versions
from labkit.checks.calls import DEF_LINE, PASSED_ON
from labkit.checks.exercises import (
    AS_ASKED,
    INDEX,
    MAIN,
    Case,
    Exercise,
    Facts,
    KnownMistake,
    is_frame,
    row_count,
    row_lists,
)
from labkit.checks.notices import block
from labkit.checks.tables import ROW
from labkit.checks.trials import FAULT, Trial, same
from labkit.checks.values import VALUE

PASSED, PARTIAL, FAILED, NOT_ATTEMPTED = "passed", "partial", "failed", "not-attempted"
UNKNOWN = "unrecognised mistake"
MOST_VALUES = 24
FIRST_ROWS = 5
"""What is shown of a frame with more rows than that."""


@dataclass(frozen=True)
class Diagnosis:
    outcome: str
    """`partial` means that the main idea is right and another rule is broken."""
    message: str = ""
    mistake: str = ""


def undefined(exercise: Exercise) -> Diagnosis:
    return Diagnosis(
        NOT_ATTEMPTED,
        f"There is no function called `{exercise.name}` yet. Keep that name, and run its cell.",
    )


def is_stub(found: Sequence[Trial]) -> bool:
    """Whether every call stops at the `raise` that an exercise starts with."""
    return all(t.fault and t.fault.kind == "NotImplementedError" for t in found)


def diagnose(
    function: Any, exercise: Exercise, found: Sequence[Trial], namespace: dict[str, Any]
) -> Diagnosis:
    """The diagnosis of trials that begin with the exercise's visible cases, in order."""
    if is_stub(found):
        return _not_implemented(function, exercise)
    # Passed-on work shows in one trial only, and outranks whatever the others show.
    for t in found:
        if t.fault and t.fault.kind == PASSED_ON:
            return Diagnosis(FAILED, str(t.fault), t.fault.kind)
    positions = to_show(exercise, found)
    if not positions:
        return Diagnosis(PASSED)

    causes = [_cause(function, exercise, found, position, namespace) for position in positions]
    parts = []
    for i, position in enumerate(positions):
        example = found[position]
        if causes[i][0] != DEF_LINE:
            parts += [
                f"{'Also, on' if i else 'On'} this input:",
                input_text(exercise, example.case),
            ]
        parts += [_evidence(example), "" if causes[i] in causes[:i] else causes[i][1]]
        if not i and example.printed.strip():
            parts.append("It printed:\n\n" + block(example.printed.strip()))
        rule = example.case.rule if example.failed and causes[i][0] != DEF_LINE else AS_ASKED
        if rule != MAIN:
            parts.append(f"The rule ({rule}): {exercise.rules[rule]}")
    lacks_main_idea = any(t.failed and t.case.rule == MAIN for t in found)
    if lacks_main_idea:
        parts.append(f"Revisit: {exercise.idea}")
    message = "\n\n".join(part for part in parts if part)
    return Diagnosis(FAILED if lacks_main_idea else PARTIAL, message, causes[0][0])


def to_show(exercise: Exercise, found: Sequence[Trial]) -> list[int]:
    """The positions of a few trials that, together, show everything that costs points."""

    def urgency(i: int) -> tuple[bool, bool, int]:
        t = found[i]
        return not t.failed, i >= len(exercise.cases), row_count(exercise, t.case)

    # Without the main idea no rule earns anything, so only the main idea's faults cost points.
    main = {i: t for i, t in enumerate(found) if t.failed and t.case.rule == MAIN}
    costs = {i: {FAULT} if t.fault else set(t.wrong) for i, t in main.items()} or {
        i: {t.case.rule} if t.failed else set(t.slips) for i, t in enumerate(found)
    }
    positions, told = [], set[str]()
    for i in sorted(costs, key=urgency):
        # After a fault or a wrong row, right columns earn nothing, so wrong ones cost no more.
        if costs[i] - told and not told & {FAULT, ROW}:
            positions.append(i)
            told |= costs[i]
    return positions


def _not_implemented(function: Any, exercise: Exercise) -> Diagnosis:
    if inspection.statements_with_stub(function) > exercise.stub_statements:
        return Diagnosis(
            FAILED,
            "Your function still has the line `raise NotImplementedError()`. Python stops at that "
            "line, so your answer is never returned. Delete the line, or the whole empty function "
            "if you wrote a new one. Check that yours ends with `return`, and run its cell again.",
            "`raise NotImplementedError()` left in",
        )
    return Diagnosis(
        NOT_ATTEMPTED,
        "Write your answer in place of `raise NotImplementedError()`, and run its cell.",
    )


def _evidence(example: Trial) -> str:
    if example.fault:
        return str(example.fault)
    if example.wrong:
        return _contrast(example.facts, example.case, example.wrong)
    return " ".join(example.slips.values())


def _cause(
    function: Any,
    exercise: Exercise,
    found: Sequence[Trial],
    position: int,
    namespace: dict[str, Any],
) -> tuple[str, str]:
    """A label to count by, and the sentence that explains it."""
    example = found[position]
    if example.fault and example.fault.kind == DEF_LINE:
        return DEF_LINE, ""
    if example.failed and (data := inspection.data_read(function, namespace)):
        return "reads a notebook variable", (
            f"Your function reads `{data[0]}` from the notebook, so it always uses that data, "
            "whatever arguments it gets. Use only its arguments."
        )
    if example.failed and any(warning.startswith(versions.CHAINED) for warning in example.warnings):
        return "chained assignment", (
            "Your function selects a column and then changes the selection, as in "
            "`table[column][rows] = value` or `table[column].fillna(..., inplace=True)`. In pandas "
            "3 this chained assignment changes only a copy. Assign to the table itself, with "
            "`table.loc[rows, column] = value` or `table[column] = ...`."
        )
    mistake = _best_match(exercise, found, position)
    misread = example.failed and inspection.missing_brackets(inspection.source(function))
    if mistake and (not misread or _fails_alike(mistake, found)):
        return mistake.label, mistake.message
    if misread:
        return "comparison without brackets", (
            f"Python reads your `{misread[0]}` as `{misread[1]}`, because it applies `&` and `|` "
            "before it compares. Put brackets around each comparison."
        )
    if not example.failed:
        return next((kind for kind in example.slips if kind != DEF_LINE), DEF_LINE), ""
    if example.fault and example.fault.kind == "None":
        return "returns None", ""
    if example.case.rule == INDEX and example.case.index is None:
        return "works only on Series", (
            "Your function is right on Series, but not on NumPy arrays. An array has no `.iloc` or "
            "`.values`, its mean does not skip NaN, and `is True` is False for all its elements."
        )
    if unused := inspection.unused_arguments(function):
        return "ignores an argument", f"Your function never uses its argument `{unused[0]}`."
    if example.fault:
        return example.fault.kind, ""
    if any(name not in example.facts for name in example.wrong):
        return "wrong columns", ""
    if position >= len(exercise.cases) and row_count(exercise, example.case) > MOST_VALUES:
        return "fails on large inputs", (
            "This input is large, like the real data. Does your function use only a part of the "
            "rows, limit the size of its result, or count in a type that is too small?"
        )
    return UNKNOWN, "Calculate this result by hand, and compare each step with your code."


def _fails_alike(mistake: KnownMistake, found: Sequence[Trial]) -> bool:
    """Whether an answer fails on exactly the visible cases on which this mistake does."""
    pairs = zip(found, mistake.signature, strict=False)
    return all(bool(t.signature) == bool(wrong) for t, wrong in pairs)


def _best_match(exercise: Exercise, found: Sequence[Trial], position: int) -> KnownMistake | None:
    """The known mistake that gives the result shown, and most of its other wrong results too.

    One equal value could be chance. All of them is too much to ask of an answer with two mistakes.
    """
    if position >= len(exercise.cases):
        return None
    best, best_fit = None, (0.5, float("inf"))
    for mistake in exercise.mistakes:
        matches = [
            [
                name in t.signature and same(t.signature[name], value, t.case.tolerance)
                for name, value in wrong.items()
            ]
            for t, wrong in zip(found, mistake.signature, strict=False)
        ]
        hits = sum(map(sum, matches))
        fit = hits / sum(map(len, matches)), hits
        if any(matches[position]) and fit > best_fit:
            best, best_fit = mistake, fit
    return best


def _as_text(thing: Any, digits: int = 6) -> str:
    if isinstance(thing, list):
        texts = [_as_text(item, digits) for item in thing[:MOST_VALUES]]
        if len(thing) > MOST_VALUES:
            texts[-3:] = ["...", _as_text(thing[-1], digits) + f" ({len(thing):,} values)"]
        return f"[{', '.join(texts)}]"
    if isinstance(thing, float):
        return "NaN" if math.isnan(thing) else f"{thing:.{digits}g}"
    return "NaN" if thing is None else str(thing)[:120]


def input_text(exercise: Exercise, case: Case) -> str:
    lines, rows = [], row_lists(exercise, case)
    exact = partial(_as_text, digits=10)  # or a score just under a threshold looks equal to it
    for name, thing in case.args.items():
        if is_frame(thing):
            size = len(next(iter(thing.values())))
            count = size if size <= MOST_VALUES else FIRST_ROWS
            top = {k: map(exact, column[:count]) for k, column in thing.items()}
            frame = pd.DataFrame(top, index=case.index and case.index[:count])
            lines += [f"{name} =", block(frame.to_string())]
            if size > count:
                lines.append(block(f"... ({size:,} rows)"))
        else:
            lines.append(f"{name} = {repr(thing) if isinstance(thing, str) else exact(thing)}")
    if rows:
        form = "NumPy arrays" if case.index is None else f"Series with index {_as_text(case.index)}"
        lines.append(
            f"# {', '.join(rows)}: {form if rows[1:] else form.replace('arrays', 'array')}"
        )
    lines += [f"# {name} has the dtype {dtype}" for name, dtype in case.dtypes.items()]
    return block("\n".join(lines))


def _contrast(got: Facts, case: Case, wrong: list[str]) -> str:
    """What came back beside what should have, for the wrong facts alone."""
    right = case.expected[0]
    if absent := [name for name in wrong if name not in got]:
        return f"Your table has no column {', '.join(f'`{name}`' for name in absent)}."
    # If the rows themselves are wrong, the other columns would only repeat that.
    labels = [name for name in wrong if name in (ROW, "n") and isinstance(right[name], list)]
    counts = next(((len(got[name]), len(right[name])) for name in labels), (0, 0))
    listed = labels if ROW in wrong or counts[0] != counts[1] else wrong
    first = min(_first_difference(got[name], right[name], case.tolerance) for name in listed)
    start = 0 if first < MOST_VALUES - 3 else first
    pairs = {name: _pair(got[name], right[name], start) for name in listed}
    where = f", from position {start:,} on" if start else ""
    if wrong == [VALUE]:
        return "You returned {1}{0}. It should be {2}.".format(where, *pairs[VALUE])
    width, lines = max(4, *map(len, listed)), []
    if ROW in set(right) - set(listed):
        lines.append(f"{'rows':{width}}            {_as_text(right[ROW][start:])}")
    for name, (yours, should) in pairs.items():
        lines.append(f"{'rows' if name == ROW else name:{width}}  yours     {yours}")
        lines.append(f"{'':{width}}  should be {should}")
    sentence = f"This is where your result differs{where}:"
    if counts[0] != counts[1]:
        sentence = f"The number of rows is {counts[0]:,}. It should be {counts[1]:,}. {sentence}"
    return f"{sentence}\n\n" + block("\n".join(lines))


def _first_difference(got: Any, right: Any, tolerance: float) -> int:
    if not (isinstance(got, list) and isinstance(right, list)):
        return 0
    pairs = enumerate(zip(got, right, strict=False))
    return next((i for i, pair in pairs if not same(*pair, tolerance)), min(len(got), len(right)))


def _pair(got: Any, right: Any, start: int) -> tuple[str, str]:
    """Both as text, with enough digits to look different."""
    if start:
        got, right = got[start:], right[start:]
    digits = 6 if _as_text(got) != _as_text(right) else 10
    return _as_text(got, digits), _as_text(right, digits)
