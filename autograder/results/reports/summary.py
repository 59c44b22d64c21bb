"""What the terminal says after a run."""

import os
import shlex
import subprocess
from collections import Counter
from collections.abc import Iterator

from autograder.results.account import Account
from autograder.results.records import ATTENTION, GRADED, REPAIRED, Results
from autograder.results.reports.tables import max_score
from autograder.spreadsheets import number

MOST_LINES = 30
"""Of the students who need attention. The class report has them all."""


def summary(results: Results, marked: int, unchanged: int, changes: list[str]) -> Iterator[str]:
    statuses: Counter[str] = Counter()
    attention, untouched, late, unmarked = [], [], 0, 0
    for statement in (each for each in Account(results) if each.is_own):
        statuses[statement.status] += 1
        late += statement.late
        unmarked += statement.unmarked
        who = ", ".join(filter(None, (statement.student.label, statement.lab)))
        if statement.status == ATTENTION:
            score = statement.record.score
            points = "no score" if score is None else f"{score:g} automatic points"
            attention.append(f"{who} ({points}): {statement.note}")
        elif statement.record.untouched:
            untouched.append(who)
    if len(attention) > MOST_LINES:
        attention[MOST_LINES:] = [f"and {len(attention) - MOST_LINES} more, in the class report"]
    counts = ", ".join(f"{statuses[status]} {status}" for status in (GRADED, REPAIRED, ATTENTION))
    yield f"{statuses.total()} submissions: {counts}; {late} late."
    yield f"Marked {marked} now; {unchanged} unchanged since an earlier run."
    yield from section("Scores that changed", changes)
    yield from section("Handed in untouched, and given 0", untouched)
    yield from section("Needs your attention", attention)
    yield f"\nRead {results.root / 'class-report.html'}. The grade files are beside it."
    if unmarked:
        command = f"autograder marks {quoted(results.root)} --out marking"
        yield f"Answers to mark by hand: {unmarked}. Run: {command}"


def section(title: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield f"\n{title}:"
        yield from (f"  {line}" for line in lines)


def quoted(word: object) -> str:
    """As one argument of a command that the instructor will paste."""
    return subprocess.list2cmdline([str(word)]) if os.name == "nt" else shlex.quote(str(word))


def grade_table(results: Results) -> Iterator[str]:
    rows = [("student", "lab", "automatic score", "status")] + [
        (
            record.student.label,
            record.lab,
            f"{record.score:g}/{number(max_score(record))}" if record.marks else "",
            record.status,
        )
        for record in results
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
