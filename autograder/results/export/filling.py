"""Put each student's total in the right cell of the instructor's own sheet."""

import html
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from nbgrader.api import Gradebook

from autograder.grading.intake.students import Student
from autograder.results import gradebook
from autograder.results.export.sheets import CANVAS_ASSIGNMENT, Sheet, plain, quantity
from autograder.results.gradebook import Entry
from autograder.results.records import ATTENTION, Record, Results
from autograder.results.reports.summary import section
from autograder.results.reports.tables import number
from labkit.errors import InputError

IDENTITIES = (
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Student",
    "Full name",
    "Email address",
    "ID number",
)
"""The columns in which a student who is known by a folder's name is looked for."""
COMMENT = "Marks by exercise: "


@dataclass
class Total:
    """One student's marks for the labs that go in one column."""

    student: Student
    records: list[Record] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)


def totals(
    results: Results, book: Gradebook, wanted: Sequence[str]
) -> tuple[list[Total], list[str]]:
    """The totals, and the labs that they add up."""
    present = sorted({record.lab for record in results if record.lab})
    if not set(wanted) <= set(present) or not wanted and len(present) != 1:
        raise InputError(
            f"Say with --lab which lab goes in the column. Graded here: {', '.join(present)}."
        )
    chosen = list(dict.fromkeys(wanted)) or present
    found: dict[str, Total] = {}
    for record in results:
        if record.lab in (*chosen, ""):
            total = found.setdefault(record.key, Total(record.student))
            total.records.append(record)
            total.entries += gradebook.entries(book, record)
    return list(found.values()), chosen


def fill(
    sheet: Sheet,
    marks: list[Total],
    labs: list[str],
    most: float,
    column: str | None,
    points: str | None,
) -> Iterator[str]:
    """Fill the sheet in, and say what was done. `most` is what the labs are worth together."""
    place = _grade_column(sheet, column, labs)
    maximum = _sheet_maximum(sheet, place)
    factor = _factor(maximum, most, points)
    rows = _rows(sheet, [total.student for total in marks])
    comments = sheet.column("Feedback comments")
    told: dict[str, list[str]] = defaultdict(list)
    filled = 0
    for total in marks:
        who, row = total.student.label, rows.get(total.student)
        if row is None:
            told["NOT filled in: no single row of the sheet is theirs"].append(who)
        elif not total.entries or any(r.marks is None for r in total.records if r.lab):
            told["NOT filled in: their work could not be graded"].append(who)
        elif all(entry.waiting and not entry.by_hand for entry in total.entries):
            told["NOT filled in: nothing of theirs is marked yet"].append(who)
        else:
            row[place] = sheet.spelled(gradebook.total(total.entries)[0] * factor)
            if comments is not None and (not row[comments] or row[comments].startswith(COMMENT)):
                row[comments] = _comment(total)
            filled += 1
            for title, line in _remarks(total, labs):
                told[title].append(line)
    scaled = f", times {factor:.4g}" if factor != 1 else ""
    yield (
        f"Filled in {sheet.header[place]!r} for {filled} of the sheet's {len(sheet.students)} "
        f"students: {' + '.join(labs)}, out of {most:g}{scaled}. The other rows are as they were."
    )
    if not maximum:
        yield f"The sheet does not say what that column is out of. Check that it is {most:g}."
    for title in sorted(told):
        yield from section(title, told[title])


def _remarks(total: Total, labs: list[str]) -> Iterator[tuple[str, str]]:
    who = total.student.label
    if waiting := sum(entry.waiting for entry in total.entries):
        yield (
            "INCOMPLETE: answers still to mark in formgrader, or to mark again",
            f"{who}: {waiting}",
        )
    if missing := sorted(set(labs) - {record.lab for record in total.records}):
        yield "Not handed in, and counted as 0", f"{who}: {', '.join(missing)}"
    if any(record.late for record in total.records):
        yield "Late, with no points taken off", who
    for record in total.records:
        if record.status == ATTENTION:
            yield "Filled in, but needs your attention", f"{who}: {record.note}"


def _comment(total: Total) -> str:
    marks = (f"{e.name} {number(e.points)}/{number(e.max_points)}" for e in total.entries)
    return COMMENT + html.escape(", ".join(marks))


def _grade_column(sheet: Sheet, asked: str | None, labs: list[str]) -> int:
    titles = {
        place: match[1]
        for place, title in enumerate(sheet.header)
        if (match := CANVAS_ASSIGNMENT.fullmatch(title.strip()))
    }
    if asked:
        found = [p for p, title in enumerate(sheet.header) if plain(title) == plain(asked)]
        found = found or [p for p, title in titles.items() if plain(title) == plain(asked)]
    elif sheet.platform == "canvas":
        named = [p for p, title in titles.items() if [plain(title)] == [plain(n) for n in labs]]
        found = named or list(titles)
    elif (place := sheet.column("Grade")) is not None:
        found = [place]
    else:  # in every language, the grade comes just before the maximum grade
        found = [place - 1 for place in range(2, len(sheet.header)) if _same_number(sheet, place)]
        found = [place for place in found if place + 1 not in found]
    if len(found) != 1:
        choices = ", ".join(repr(sheet.header[p]) for p in titles or range(len(sheet.header)))
        raise InputError(f"Say with --column which column takes the grade. There are: {choices}.")
    return found[0]


def _same_number(sheet: Sheet, place: int | None) -> float | None:
    if place is None or place >= len(sheet.header):
        return None
    values = {quantity(row[place]) for _, row in sheet.students}
    return values.pop() if len(values) == 1 else None


def _sheet_maximum(sheet: Sheet, place: int) -> float | None:
    if sheet.platform == "moodle":
        return _same_number(sheet, sheet.column("Maximum Grade") or place + 1)
    possible = (row for row in sheet.rows if "points possible" in map(plain, row))
    return next((quantity(row[place]) for row in possible), None)


def _factor(maximum: float | None, most: float, points: str | None) -> float:
    if points == "scaled" and not maximum:
        raise InputError(
            "The sheet does not say what the column is out of, so it cannot be scaled."
        )
    if not maximum or maximum == most or points == "raw":
        return 1
    if points is None:
        raise InputError(
            f"The column is out of {maximum:g}, and the work is out of {most:g}, written answers "
            "included. Add `--points scaled` to convert, or `--points raw` to keep the points."
        )
    return maximum / most


def _rows(sheet: Sheet, students: list[Student]) -> dict[Student, list[str]]:
    """The row of each student who has just one, and shares it with nobody."""
    listed = sheet.students
    columns = [place for name in IDENTITIES if (place := sheet.column(name)) is not None]
    by_id, by_name = defaultdict(set), defaultdict(set)
    for position, (platform_id, row) in enumerate(listed):
        by_id[sheet.platform, platform_id].add(position)
        addresses = [cell for cell in row if "@" in cell and " " not in cell.strip()]
        for name in (*(row[c] for c in columns), *addresses, *(a.split("@")[0] for a in addresses)):
            by_name[_words(name)].add(position)
    claims = defaultdict(list)
    for student in students:
        found = (
            by_id[student.platform, student.platform_id]
            if student.platform
            else by_name[_words(student.name)]
        )
        if len(found) == 1:
            claims[min(found)].append(student)
    if not claims:
        raise InputError(
            "No graded student is in this sheet. Is it of another course or assignment? Students "
            "are matched by the platform's id, or a folder's name by id, login, email or name."
        )
    return {who[0]: listed[position][1] for position, who in claims.items() if len(who) == 1}


def _words(name: str) -> str:
    """`Last, First` and `first_last` alike."""
    return plain(unicodedata.normalize("NFC", " ".join(reversed(name.split(",")))))
