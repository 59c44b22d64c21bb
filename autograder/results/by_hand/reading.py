"""Read a file of marks, as a marking page or a spreadsheet saved it."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from autograder import spreadsheets
from labkit.errors import InputError

TAKE_BACK = "automatic"


@dataclass(frozen=True)
class Row:
    where: str
    student: str
    lab: str
    item: str
    points: float | None
    """None takes back a mark that was given by hand."""
    comment: str
    marker: str
    criteria: tuple[int, ...]
    """The numbers of the criteria that were met, from 1."""
    version: str


@dataclass
class File:
    rows: list[Row] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read(path: Path, encoding: str | None = None) -> File:
    table = spreadsheets.read_columns(path, ("student", "item", "points"), encoding)
    file, blank = File(notes=[table.note] if table.note else []), 0
    for row in table.rows:
        if row["automatic"] and not row["marker"]:
            continue  # the automatic marks of a marks.csv
        # `1,5` typed between commas has its 5 in the next column.
        is_split = row["points"].isdecimal() and row["comment"].isdecimal()
        try:
            if row.beyond or is_split and table.separator == ",":
                raise InputError(
                    f"A value seems to be split by {table.separator!r}. Put it in quotation marks."
                )
            if row["points"]:
                file.rows.append(_mark(row, path.stem))
            else:
                blank += 1
        except InputError as fault:
            file.faults.append(f"{row.where}: {fault}")
    if blank:
        file.notes.append(f"{path.name}: rows with no points are skipped ({blank:,}).")
    return file


def _mark(row: spreadsheets.Row, file_name: str) -> Row:
    typed, points = row["points"], spreadsheets.quantity(row["points"])
    if (points is None or points < 0) and typed.casefold() != TAKE_BACK:
        raise InputError(f"{typed!r} is not a mark. Write a number from 0 up, such as 2 or 1.5.")
    return Row(
        row.where,
        row["student"],
        row["lab"],
        row["item"],
        None if points is None else round(points, 2),
        row["comment"].replace("\r\n", "\n"),
        row["marker"] or file_name,
        tuple(map(int, re.findall(r"\d{1,3}", row["criteria"]))),
        row["version"].casefold(),
    )
