"""A Canvas gradebook or a Moodle grading worksheet, however a spreadsheet saved it."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder import spreadsheets
from autograder.students import CANVAS, MOODLE
from labkit.errors import InputError
from labkit.files import write

MOST_BYTES = 50 * 2**20
PARTICIPANT = re.compile(r"[^\W\d_][^\d,;\t]*?(\d+)")
"""Moodle's identifier in any language: `Participant 17`, `Teilnehmer/in17`."""
FOREIGN_WORD = re.compile(r"[^\x00-\x7f]{4,}")
"""A sign that the encoding was guessed wrongly, which would change people's comments."""
SEPARATORS = {CANVAS: ",;", MOODLE: ",;\t"}
"""Those that each platform can import."""

Row = list[str]


@dataclass
class Sheet:
    platform: str
    header: Row
    rows: list[Row]
    separator: str
    source: spreadsheets.Spreadsheet

    def column(self, name: str) -> int | None:
        names = [plain(title) for title in self.header]
        return names.index(plain(name)) if plain(name) in names else None

    def cell(self, row: Row, name: str) -> str:
        """Empty if the sheet has no such column."""
        place = self.column(name)
        return "" if place is None else row[place].strip()

    @cached_property
    def id_column(self) -> int:
        place = self.column("Identifier" if self.platform == MOODLE else "ID")
        return _first_filled(self.header) if self.is_translated or place is None else place

    @cached_property
    def is_translated(self) -> bool:
        """Moodle's titles are in the site's language. Canvas imports only its English ones."""
        return self.platform == MOODLE and self.column("Identifier") is None

    @cached_property
    def students(self) -> list[tuple[str, Row]]:
        """The platform's id and the row of each student."""
        cells = [row[self.id_column].strip() for row in self.rows]
        if self.platform == MOODLE:
            found = [PARTICIPANT.fullmatch(cell) for cell in cells]
        else:  # a spreadsheet may have saved 1234 as 1234.0 or as 1,234
            found = [re.fullmatch(r"(\d+)", re.sub(r"[.,]0{1,2}$|[.,'\s]", "", c)) for c in cells]
        return [(match[1], row) for match, row in zip(found, self.rows, strict=True) if match]

    @cached_property
    def decimal_sign(self) -> str:
        numbers = (re.fullmatch(r"\d+([.,])\d\d?", cell) for row in self.rows for cell in row)
        signs = {match[1] for match in numbers if match}
        return "," if signs == {","} or not signs and self.separator == ";" else "."

    @property
    def upload_separator(self) -> str:
        if self.separator in SEPARATORS[self.platform]:
            return self.separator
        return ";" if self.decimal_sign == "," else ","

    def save(self, path: Path, without: set[int]) -> None:
        """In UTF-8, which both platforms expect."""
        table = io.StringIO()
        csv.writer(table, delimiter=self.upload_separator).writerows(
            [cell for place, cell in enumerate(row) if place not in without]
            for row in (self.header, *self.rows)
        )
        write(path, table.getvalue().encode("utf-8-sig"))


def plain(words: str) -> str:
    return " ".join(words.replace("_", " ").casefold().split())


def quantity(cell: str) -> float | None:
    written = unicodedata.normalize("NFKC", cell).strip()
    found = re.fullmatch(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d\d?)?", written)
    return float(found[0].replace(",", ".")) if found else None


def read(path: Path, encoding: str | None = None) -> Sheet:
    table = spreadsheets.read(path, _fit, encoding)
    if table is None:
        raise InputError(
            f"{path} is neither a Canvas gradebook (with the columns Student and ID) nor a Moodle "
            "grading worksheet (whose first column is Identifier). Export it again."
        )
    for row in (row for row in table.rows if row.beyond):
        raise InputError(f"{row.where} has more cells than the header. Export the sheet again.")
    header, rows = table.header, [row.cells for row in table.rows]
    return Sheet(CANVAS if _is_canvas(header) else MOODLE, header, rows, table.separator, table)


def _is_canvas(header: Row) -> bool:
    names = set(map(plain, header))
    return "id" in names and bool(names & {"student", "lastname"})


def _fit(header: Row, below: Row) -> int:
    names, first = set(map(plain, header)) - {""}, _first_filled(header)
    if _is_canvas(header) or "identifier" in names and len(names) > 2:
        return 2
    is_title = len(names) > 2 and not PARTICIPANT.fullmatch(header[first].strip())
    return is_title and len(below) > first and bool(PARTICIPANT.fullmatch(below[first].strip()))


def _first_filled(row: Row) -> int:
    return next(place for place, cell in enumerate(row) if cell.strip())
