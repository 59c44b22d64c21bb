"""What else a Moodle worksheet says and takes: status, locked grades and comments."""

import re
from collections import Counter
from collections.abc import Iterator

from autograder.results.account import Statement
from autograder.results.export import columns
from autograder.results.export.sheets import Row, Sheet, plain
from autograder.results.reports.summary import section
from autograder.spreadsheets import number

COMMENT = "Marks by exercise: "
PART = r"\w+ (?:[\d.]+/[\d.]+|not marked yet)|adjusted by [-+][\d.]+%?"
OUR_COMMENT = re.compile(rf"(?:<p>)?{COMMENT}(?:{PART})(?:, (?:{PART}))*(?:</p>)?")
"""Once a person has added a word, the comment is theirs."""
TICK = '"Allow updating records that have been modified more recently"'


class Comments:
    def __init__(self, sheet: Sheet, place: int) -> None:
        self.column = columns.comments(sheet, place)

    def add(self, row: Row, statements: list[Statement]) -> Iterator[tuple[str, str]]:
        """List the marks in the row's comment, or say why not."""
        if self.column is None:
            return
        if (old := row[self.column].strip()) and not OUR_COMMENT.fullmatch(old):
            yield "Their comment was written by a person, and stays as it was", ""
            return
        parts = [
            f"{entry.name} not marked yet"
            if entry.points is None
            else f"{entry.name} {number(entry.points)}/{number(entry.max_points)}"
            for statement in statements
            for entry in statement.entries
        ]
        changes = (each for statement in statements for each in statement.adjustments)
        parts += [f"adjusted by {each.written}" for each in changes if each.change]
        row[self.column] = COMMENT + ", ".join(parts) if parts else ""


def skips(sheet: Sheet, row: Row, grade: float, maximum: float | None) -> tuple[str, str] | None:
    """Why Moodle would ignore this grade."""
    if plain(sheet.cell(row, "Grade can be changed")) == "no":
        return "NOT filled in: their grade is locked, or overridden in Moodle's gradebook", ""
    if maximum and grade > maximum:
        return f"NOT filled in: Moodle takes no grade above {maximum:g}", f"{grade:g}"
    return None


def status(sheet: Sheet, row: Row) -> Iterator[tuple[str, str]]:
    """Moodle's download does not say who was late, and it includes drafts."""
    said = sheet.cell(row, "Status")
    if re.search(r"\blate\b", said, re.IGNORECASE):
        yield "Late, says the worksheet. Only adjustments.csv takes points off", said
    if re.search(r"\b(draft|no submission|reopened)\b", said, re.IGNORECASE):
        yield "Filled in, but not submitted, says the worksheet", said


def advice(sheet: Sheet, place: int, filled: list[tuple[str, Row]]) -> Iterator[str]:
    if sheet.is_translated:
        yield from section(
            "The worksheet is not in English, and these rows differ from the rest. They may be "
            "late, drafts, or locked (which Moodle skips)",
            list(_unusual(sheet, place, filled)),
        )
    yield ""
    if (comments := columns.comments(sheet, place)) is not None:
        yield f"{sheet.header[comments]!r} lists each student's marks."
    if sheet.is_translated:
        yield "Moodle skips a row whose grade cannot be changed. In this language it also skips a"
        yield f"row that was ever graded, unless you tick {TICK}."
    else:
        yield "Moodle skips a row that was graded after you downloaded this sheet. Use a new sheet,"
        yield f"or tick {TICK}."
    if sheet.upload_separator != ",":
        yield f"On the upload form, set the separator to {sheet.upload_separator!r}."


def _unusual(sheet: Sheet, place: int, filled: list[tuple[str, Row]]) -> Iterator[str]:
    """The status is before the grade, and "can be changed" follows the maximum."""
    around = [*columns.groups(sheet, place), place + 2, place + 3]
    for column in (c for c in around if filled and c < len(sheet.header) - 1):
        [(usual, count)] = Counter(row[column] for _, row in filled).most_common(1)
        if 2 * count > len(filled):
            title = sheet.header[column]
            yield from (f"{who}: {title}: {r[column]}" for who, r in filled if r[column] != usual)
