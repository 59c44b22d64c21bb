"""Point out the figures in an answer that the student's own notebook does not show."""

import re
from collections.abc import Iterable

import numpy as np

FIGURE = re.compile(r"(?<![\w.])(?P<digits>\.?\d+(?:[.,]\d+)*)(?P<percent> ?(?:%|per ?cent))?")
# People also write 5 237. In a printed table, that is two figures.
WRITTEN = re.compile(
    FIGURE.pattern.replace("<digits>", r"<digits>\d{1,3}(?:\s\d{3})+\b(?![.,]\d|%)|")
)
THOUSANDS = {mark: re.compile(rf"[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+") for mark in ",."}
TAG_OR_ENTITY = re.compile(r"""(<(?:[^>"]|"[^"]*")*>|&#?\w+;)""")
LONGEST = 20  # characters


class Figures:
    """The figures of some texts, to look a quoted figure up in."""

    def __init__(self, texts: Iterable[str]) -> None:
        found = {match.groups() for text in texts for match in FIGURE.finditer(text)}
        self.values = np.sort([value for groups in found for value in _shown(*groups)])

    def holds(self, digits: str, percent: str | None) -> bool:
        """Whether one of them rounds to this figure, as it stands or as a percentage."""
        return any(
            np.searchsorted(self.values, low) < np.searchsorted(self.values, high)
            for low, high in _ranges(digits, percent)
        )


def pointed_out(html: str, own: Figures) -> str:
    """The HTML with a `<mark>` on each figure that is not among the student's own."""

    def marked(match: re.Match[str]) -> str:
        is_theirs = not _is_result(*match.groups()) or own.holds(*match.groups())
        return match[0] if is_theirs else f"<mark>{match[0]}</mark>"

    parts = TAG_OR_ENTITY.split(html)
    parts[::2] = (WRITTEN.sub(marked, text) for text in parts[::2])
    return "".join(parts)


def quoted(answer: str, output: str) -> list[str]:
    """The output, split so that every second part is a figure which the answer quotes."""
    figures = {match.groups() for match in WRITTEN.finditer(answer) if _is_result(*match.groups())}
    ranges = [each for groups in figures for each in _ranges(*groups)]
    parts, done = [], 0
    for match in FIGURE.finditer(output) if ranges else ():
        if any(low <= value < high for value in _shown(*match.groups()) for low, high in ranges):
            parts += [output[done : match.start()], match[0]]
            done = match.end()
    return [*parts, output[done:]]


def _is_result(digits: str, percent: str | None) -> bool:
    """Not a year, or a small count as in "2 reasons"."""
    return bool(percent) or not re.fullmatch(r"1?\d|(19|20)\d\d", digits)


def _shown(digits: str, percent: str | None) -> list[float]:
    """Our output is in English, so the first reading is the right one."""
    return [value / 100 if percent else value for value, _ in _readings(digits)[:1]]


def _ranges(digits: str, percent: str | None) -> list[tuple[float, float]]:
    """The values that round to this figure. Without a sign, 23.5 may also mean 23.5%."""
    ranges = []
    for value, unit in _readings(digits):
        for scale in [100] if percent else [1, 100] if 2 <= value <= 100 else [1]:
            half = unit * 0.500001
            ranges.append(((value - half) / scale, (value + half) / scale))
    return ranges


def _readings(digits: str) -> list[tuple[float, float]]:
    """Each value that the digits can mean, with the unit of its last digit: 5,237 has two."""
    found = []
    for decimal, thousands in (".,", ",.") if len(digits) <= LONGEST else ():
        whole, _, fraction = "".join(digits.split()).partition(decimal)
        if THOUSANDS[thousands].fullmatch(whole):
            whole = whole.replace(thousands, "")
        if (whole + fraction).isdecimal():
            # "About 5,200" is rounded to hundreds.
            zeros = len(whole) - len(whole.rstrip("0")) if len(whole) > 2 else 0
            unit = 10.0 ** (-len(fraction) or min(zeros, max(len(whole) - 2, 0)))
            found.append((float(f"0{whole}.{fraction}"), unit))
    return found
