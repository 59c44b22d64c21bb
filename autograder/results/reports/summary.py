"""What the terminal says after a run."""

from collections import Counter
from collections.abc import Iterator

from autograder.results.records import ATTENTION, GRADED, REPAIRED, Results
from autograder.results.reports.tables import max_score, number

UNCONFINED = (
    "UNCONFINED: this system cannot confine student code (that takes Linux with Landlock).\n"
    "It runs with your rights: it can read the solutions, change your files and use the network."
)
MOST_LINES = 30


def summary(results: Results, marked: int, unchanged: int, changes: list[str]) -> Iterator[str]:
    statuses: Counter[str] = Counter()
    attention, untouched, late = [], [], 0
    for record in results:
        statuses[record.status] += 1
        late += record.late
        who = ", ".join(filter(None, (record.student.label, record.lab)))
        if record.status == ATTENTION:
            score = "no score" if record.score is None else f"{record.score:g} points"
            attention.append(f"{who} ({score}): {record.note}")
        elif "nothing was attempted" in record.grading.notes:
            untouched.append(who)
    counts = ", ".join(f"{statuses[status]} {status}" for status in (GRADED, REPAIRED, ATTENTION))
    yield f"{statuses.total()} submissions: {counts}; {late} late."
    yield f"Marked {marked} now; {unchanged} unchanged since an earlier run."
    yield from section("Scores that changed", changes)
    yield from section("Handed in untouched, and given 0", untouched)
    yield from section("Needs your attention", attention)
    yield f"\nIn {results.root}: grades.csv, scores.csv, class-report.html and feedback."
    yield f"To mark the written answers, run: autograder formgrader {results.root}"


def section(title: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield f"\n{title}:"
        yield from (f"  {line}" for line in lines[:MOST_LINES])
        if len(lines) > MOST_LINES:
            yield f"  and {len(lines) - MOST_LINES} more"


def grade_table(results: Results) -> Iterator[str]:
    rows = [("student", "lab", "score", "status")] + [
        (
            record.student.label,
            record.lab,
            "" if record.score is None else f"{record.score:g}/{number(max_score(record))}",
            record.status,
        )
        for record in results
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
