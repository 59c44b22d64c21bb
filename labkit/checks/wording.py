"""Inputs and results as a few lines of text. An indented line is shown as code."""

import math
import textwrap
from functools import partial
from typing import Any

import pandas as pd

from labkit.checks import inputs
from labkit.checks.exercises import Case, Exercise, Facts
from labkit.checks.tables import ROW
from labkit.checks.trials import same
from labkit.checks.values import VALUE

MOST_VALUES = 24
FIRST_ROWS = 5
"""What is shown of a frame with more rows than that."""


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
        form = "NumPy arrays" if case.index is None else f"Series with index {value(case.index)}"
        lines.append(
            f"# {', '.join(rows)}: {form if rows[1:] else form.replace('arrays', 'array')}"
        )
    lines += [f"# {name} has the dtype {dtype}" for name, dtype in case.dtypes.items()]
    return block("\n".join(lines))


def contrast(got: Facts, case: Case, wrong: list[str]) -> str:
    """What came back beside what should have, for the wrong facts alone."""
    right = case.expected[0]
    if absent := [name for name in wrong if name not in got]:
        return f"Your table has no column {', '.join(f'`{name}`' for name in absent)}."
    # If the rows themselves are wrong, the other columns would only repeat that.
    labels = [name for name in wrong if name in (ROW, "n") and isinstance(right[name], list)]
    counts = next(((len(got[name]), len(right[name])) for name in labels), (0, 0))
    shown = labels if ROW in wrong or counts[0] != counts[1] else wrong
    first = min(_first_difference(got[name], right[name], case.tolerance) for name in shown)
    start = 0 if first < MOST_VALUES - 3 else first
    pairs = {name: _pair(got[name], right[name], start) for name in shown}
    where = f", from position {start:,} on" if start else ""
    if wrong == [VALUE]:
        return "You returned {1}{0}. It should be {2}.".format(where, *pairs[VALUE])
    width, lines = max(4, *map(len, shown)), []
    if ROW in set(right) - set(shown):
        lines.append(f"{'rows':{width}}            {value(right[ROW][start:])}")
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
    digits = 6 if value(got) != value(right) else 10
    return value(got, digits), value(right, digits)
