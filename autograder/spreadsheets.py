"""The small tables that people type or save from a spreadsheet, and the text that we put in them.

`labkit.audit.reading` is for tables with millions of rows.
"""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.students import folded
from labkit import text
from labkit.errors import InputError

MOST_BYTES = 50 * 2**20
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d\d?)?")
FORMULA = r"\s*[=+@-]"


@dataclass(frozen=True)
class Row:
    where: str
    """The file and the line, for a message."""
    titles: list[str]
    """The header, folded."""
    cells: list[str]
    """One for each title, as it was saved."""
    beyond: list[str]
    """Cells past the last title, as when a comma was typed without quotation marks."""

    def __getitem__(self, column: int | str | None) -> str:
        """The text in the column with this place or title. Empty if there is no such column."""
        if isinstance(column, str):
            column = self.titles.index(folded(column)) if folded(column) in self.titles else None
        cell = "" if column is None or column >= len(self.cells) else self.cells[column]
        return re.sub(f"^'(?={FORMULA})", "", cell.strip())


@dataclass(frozen=True)
class Spreadsheet:
    header: list[str]
    rows: list[Row]
    separator: str
    note: str
    """What to tell the user if its letters may have been misread."""


def read(
    path: Path, fit: Callable[[list[str], list[str]], float], encoding: str | None = None
) -> Spreadsheet | None:
    """A CSV file, or the first sheet of a workbook. `fit` is as in `text.read_csv`."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path.name} is over the limit of {MOST_BYTES >> 20} MB.")
    content = path.read_bytes()
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf")):
        content, encoding = _first_sheet(content, path.name).encode(), "utf-8"
    if (table := text.read_csv(content, path.name, fit, encoding)) is None:
        return None
    titles, rows = list(map(folded, table.header)), []
    while not titles[-1]:
        titles.pop()
    for line, cells in table.rows():
        if list(map(folded, cells[: len(titles)])) != titles:  # where two files were joined
            beyond = [cell.strip() for cell in cells[len(titles) :] if cell.strip()]
            padded = (cells + [""] * len(titles))[: len(titles)]
            rows.append(Row(f"{path.name}, line {line}", titles, padded, beyond))
    return Spreadsheet(table.header[: len(titles)], rows, table.separator, table.source.note)


def read_columns(path: Path, needed: Sequence[str], encoding: str | None = None) -> Spreadsheet:
    """A table that has these columns, in any order, and perhaps others."""
    table = read(path, lambda row, _: set(needed) <= set(map(folded, row)), encoding)
    if table is None:
        raise InputError(f"{path.name} needs a header with the columns {', '.join(needed)}.")
    titles = list(map(folded, table.header))
    if twice := [title for title in titles if title and titles.count(title) > 1]:
        raise InputError(f"{path.name} has two columns called {twice[0]}. Rename or delete one.")
    return table


def quantity(cell: str) -> float | None:
    """The number in a cell, with a decimal point or comma, and any dash for its minus sign."""
    written = unicodedata.normalize("NFKC", cell).strip()
    written = re.sub(r"^[-\u2010-\u2014\u2212]\s*", "-", re.sub(r"^\+\s+", "+", written))
    return float(written.replace(",", ".")) if NUMBER.fullmatch(written) else None


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2) + 0:g}"


def as_text(value: str) -> str:
    """With an apostrophe before whatever a spreadsheet would run as a formula."""
    is_formula = re.match(rf"{FORMULA}|[\t\r]", value) and not re.fullmatch(r"[+-][\d.,]*", value)
    return f"'{value}" if is_formula else value


def _first_sheet(content: bytes, name: str) -> str:
    import openpyxl  # slow to import

    try:
        sheet = openpyxl.load_workbook(io.BytesIO(content), data_only=True).worksheets[0]
    except (zipfile.BadZipFile, KeyError, ValueError, OSError) as error:
        raise InputError(f"{name} is not CSV or .xlsx. Save the sheet as CSV.") from error
    csv.writer(saved := io.StringIO(), delimiter="\t").writerows(sheet.values)
    return saved.getvalue()
