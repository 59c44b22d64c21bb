"""Read a file of marks, as a marking page or a spreadsheet saved it."""

import csv
import io
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from labkit import text
from labkit.errors import InputError

NEEDED = ("student", "item", "points")
COLUMNS = (*NEEDED, "lab", "comment", "marker", "criteria", "version", "automatic")
TAKE_BACK = "automatic"
MOST_BYTES = 50_000_000
NUMBER = re.compile(r"\+?(?:\d+[.,]?\d*|[.,]\d+)")
GUARD = re.compile(r"^'(?=\s*[=+@-])")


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
    table = _table(path, encoding)
    names = _names(table.header)
    if twice := [name for name in COLUMNS if names.count(name) > 1]:
        raise InputError(f"{path.name} has two columns called {twice[0]}. Delete one of them.")
    file, blank = File(), 0
    for line, values in table.rows():
        cells = dict.fromkeys(COLUMNS, "")
        cells |= {n: GUARD.sub("", value.strip()) for n, value in zip(names, values, strict=False)}
        where = f"{path.name}, line {line}"
        if _is_header(values) or cells["automatic"] and not cells["marker"]:
            continue  # files joined end to end, or the automatic marks of a marks.csv
        try:
            if any(map(str.strip, values[len(names) :])) or _is_split(cells, table.separator):
                raise InputError(
                    f"A value seems to be split by {table.separator!r}. Put it in quotation marks."
                )
            if cells["points"]:
                file.rows.append(_row(where, cells, path.stem))
            else:
                blank += 1
        except InputError as fault:
            file.faults.append(f"{where}: {fault}")
    if table.source.note:
        file.notes.append(f"{path.name}: {table.source.note}")
    if blank:
        file.notes.append(f"{path.name}: rows with no points are skipped ({blank:,}).")
    return file


def _table(path: Path, encoding: str | None) -> text.Csv:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path.name} is over the limit of {MOST_BYTES // 1_000_000} MB.")
    content = path.read_bytes()
    if path.suffix.lower() == ".xlsx":
        content, encoding = _first_sheet(path).encode(), "utf-8"
    table = text.read_csv(content, path.name, lambda row, _: _is_header(row), encoding)
    if table is None:
        raise InputError(
            f"{path.name} is not a file of marks. It must be CSV or .xlsx, with the header "
            "student, lab, item, points, comment, marker. A marking page writes one when you "
            'press "Save marks".'
        )
    return table


def _first_sheet(path: Path) -> str:
    import openpyxl

    try:
        sheet = openpyxl.load_workbook(path, data_only=True).worksheets[0]
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{path.name} cannot be read as a workbook. Save it as CSV.") from error
    csv.writer(saved := io.StringIO(), delimiter="\t").writerows(sheet.values)
    return saved.getvalue()


def _names(header: list[str]) -> list[str]:
    return [name.strip().casefold() for name in header]


def _is_header(row: list[str]) -> bool:
    return set(NEEDED) <= set(_names(row))


def _is_split(cells: dict[str, str], separator: str) -> bool:
    """Whether `1,5` was typed between commas, so that its 5 is in the next column."""
    return separator == "," and cells["points"].isdecimal() and cells["comment"].isdecimal()


def _row(where: str, cells: dict[str, str], file_name: str) -> Row:
    typed, points = cells["points"], None
    if NUMBER.fullmatch(typed):
        points = round(float(typed.replace(",", ".")), 2)
    elif typed.casefold() != TAKE_BACK:
        raise InputError(f"{typed!r} is not a mark. Write a number from 0 up, such as 2 or 1.5.")
    return Row(
        where,
        cells["student"],
        cells["lab"],
        cells["item"],
        points,
        cells["comment"].replace("\r\n", "\n"),
        cells["marker"] or file_name,
        tuple(map(int, re.findall(r"\d{1,3}", cells["criteria"]))),
        cells["version"].casefold(),
    )
