"""Inputs and results as a few lines of text. An indented line is shown as code."""

import math
import textwrap
from functools import partial
from typing import Any

import pandas as pd

from labkit.checks import inputs
from labkit.checks.exercises import Case, Exercise, Facts
from labkit.checks.tables import ROW
from labkit.checks.values import VALUE

MOST_VALUES = 24


def block(text: str) -> str:
    return textwrap.indent(text, "    ", lambda _: True)


def value(thing: Any, digits: int = 6) -> str:
    if isinstance(thing, list):
        shown = [value(item, digits) for item in thing[:MOST_VALUES]]
        if len(thing) > MOST_VALUES:
            shown[-3:] = ["...", value(thing[-1], digits) + f" ({len(thing):,} values)"]
        return f"[{', '.join(shown)}]"
    if isinstance(thing, float):
        return "NaN" if math.isnan(thing) else f"{thing:.{digits}g}"
    return "NaN" if thing is None else str(thing)[:120]


def given(exercise: Exercise, case: Case) -> str:
    lines, rows = [], inputs.row_lists(exercise, case)
    exact = partial(value, digits=10)  # or a score just under its threshold would look equal to it
    for name, thing in case.args.items():
        if inputs.is_frame(thing):
            frame = pd.DataFrame({k: map(exact, v) for k, v in thing.items()}, index=case.index)
            lines += [f"{name} =", block(frame.to_string(max_rows=MOST_VALUES))]
        else:
            lines.append(f"{name} = {repr(thing) if isinstance(thing, str) else exact(thing)}")
    if rows:
        form = "NumPy arrays" if case.index is None else f"Series with index {value(case.index)}"
        lines.append(
            f"# {', '.join(rows)}: {form if rows[1:] else form.replace('arrays', 'array')}"
        )
    return block("\n".join(lines))


def contrast(got: Facts, right: Facts, wrong: list[str]) -> str:
    """What came back beside what should have, for the wrong facts alone."""
    if wrong == [VALUE]:
        return f"You returned {value(got[VALUE])}. It should be {value(right[VALUE])}."
    if absent := [name for name in wrong if name not in got]:
        return f"Your table has no column {', '.join(f'`{name}`' for name in absent)}."
    shown = [name for name in wrong if name in (ROW, "n")] if ROW in wrong else wrong
    width = max(map(len, shown))
    lines = (
        [f"{'rows':{width}}            {value(right[ROW])}"]
        if ROW in set(right) - set(shown)
        else []
    )
    for name in shown:
        lines.append(
            f"{'rows' if name == ROW else name:{max(width, 4)}}  yours     {value(got[name])}"
        )
        lines.append(f"{'':{max(width, 4)}}  should be {value(right[name])}")
    return "This is where your result differs:\n\n" + block("\n".join(lines))
