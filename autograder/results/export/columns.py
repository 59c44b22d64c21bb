"""Which column of a sheet takes the grade, what it is out of, and what stands around it."""

import re

from autograder.results.export.sheets import Sheet, plain, quantity
from autograder.students import CANVAS, MOODLE
from labkit.errors import InputError

CANVAS_ASSIGNMENT = re.compile(r"(.*?)\s*\(\d+\)", re.DOTALL)


def grade(sheet: Sheet, asked: str | None, labs: list[str]) -> int:
    titles = _assignments(sheet)
    if asked:
        found = [p for p, title in enumerate(sheet.header) if plain(title) == plain(asked)]
        found = found or [p for p, title in titles.items() if plain(title) == plain(asked)]
    elif sheet.platform == CANVAS:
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
    if found[0] == sheet.id_column:
        raise InputError(f"{asked!r} says who each student is, so it cannot take the grade.")
    if sheet.platform == MOODLE and sheet.column("Scale") is not None:
        raise InputError("This assignment is graded on a scale. Set its grade type to Point.")
    return found[0]


def maximum(sheet: Sheet, place: int) -> float | None:
    if sheet.platform == MOODLE:
        return _same_number(sheet, sheet.column("Maximum Grade") or place + 1)
    possible = (row for row in sheet.rows if "points possible" in map(plain, row))
    return next((quantity(row[place]) for row in possible), None)


def other_grades(sheet: Sheet, place: int) -> set[int]:
    """Canvas imports every assignment in a sheet, so an older sheet would undo newer grades."""
    return set(_assignments(sheet)) - {place} if sheet.platform == CANVAS else set()


def comments(sheet: Sheet, place: int) -> int | None:
    """Moodle puts them last, after the maximum and a date that is `-` where there is none."""
    if not sheet.is_translated:
        return sheet.column("Feedback comments") if sheet.platform == MOODLE else None
    last = max(at for at, title in enumerate(sheet.header) if title.strip())
    is_date = any(row[last].strip() == "-" for row in sheet.rows)
    return last if last > place + 2 and not is_date else None


def full_name(sheet: Sheet) -> int | None:
    """In a Moodle worksheet. Blind marking leaves it out."""
    return sheet.id_column + 1 if sheet.is_translated else sheet.column("Full name")


def student(sheet: Sheet) -> int:
    """What each student is called, on either platform."""
    return full_name(sheet) or sheet.column("Student") or 0


def groups(sheet: Sheet, place: int) -> list[int]:
    """Where a Moodle worksheet may name each student's group."""
    if sheet.is_translated:
        return list(range(sheet.id_column + 2, place))
    found = sheet.column("Group") if sheet.platform == MOODLE else None
    return [] if found is None else [found]


def _assignments(sheet: Sheet) -> dict[int, str]:
    found = (CANVAS_ASSIGNMENT.fullmatch(title.strip()) for title in sheet.header)
    return {place: match[1] for place, match in enumerate(found) if match}


def _same_number(sheet: Sheet, place: int) -> float | None:
    if place >= len(sheet.header):
        return None
    values = {quantity(row[place]) for _, row in sheet.students}
    return values.pop() if len(values) == 1 else None
