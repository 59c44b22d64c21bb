"""A Canvas gradebook or a Moodle grading worksheet, however a spreadsheet saved it."""

import codecs
import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from autograder.results.records import write
from autograder.results.reports.tables import as_text
from labkit.errors import InputError

MOST_BYTES = 50 * 2**20
PARTICIPANT = re.compile(r"[^\W\d_][^\d,;\t]*?(\d+)")
"""Moodle's identifier in any language: `Participant 17`, `Teilnehmer/in17`."""
CANVAS_ASSIGNMENT = re.compile(r"(.*?)\s*\(\d+\)")


@dataclass
class Sheet:
    platform: str
    header: list[str]
    rows: list[list[str]]
    separator: str
    has_mark: bool
    """Whether it began with a byte-order mark."""

    def column(self, name: str) -> int | None:
        names = [plain(title) for title in self.header]
        return names.index(plain(name)) if plain(name) in names else None

    @property
    def students(self) -> list[tuple[str, list[str]]]:
        """The platform's id and the row of each student."""
        if self.platform == "moodle":
            column = self.column("Identifier") or _first_filled(self.header)
            found = [(PARTICIPANT.fullmatch(row[column].strip()), row) for row in self.rows]
        else:
            # A spreadsheet may have saved 1234 as 1234.0 or as 1,234.
            ids = (
                re.sub(r"[.,]0{1,2}$|[.,'\s]", "", r[self.column("ID") or 0].strip())
                for r in self.rows
            )
            found = [
                (re.fullmatch(r"(\d+)", i), row) for i, row in zip(ids, self.rows, strict=True)
            ]
        return [(match[1], row) for match, row in found if match]

    def spelled(self, points: float) -> str:
        """The number with the sheet's own decimal sign."""
        signs = {
            m[1] for row in self.rows for c in row if (m := re.fullmatch(r"\d+([.,])\d\d?", c))
        }
        comma = signs == {","} or not signs and self.separator == ";"
        return f"{round(points, 2):g}".replace(".", "," if comma else ".")

    def save(self, path: Path) -> None:
        text = io.StringIO()
        rows = [self.header, *self.rows]
        csv.writer(text, delimiter=self.separator).writerows(map(as_text, row) for row in rows)
        write(path, text.getvalue().encode("utf-8-sig" if self.has_mark else "utf-8"))


def plain(text: str) -> str:
    return " ".join(text.replace("_", " ").casefold().split())


def quantity(cell: str) -> float | None:
    found = re.fullmatch(r"\d+([.,]\d+)?", cell.strip())
    return float(found[0].replace(",", ".")) if found else None


def read(path: Path) -> Sheet:
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is over the limit of {MOST_BYTES >> 20} MB for a sheet.")
    content = path.read_bytes()
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf")):
        raise InputError(f"{path} is a workbook or a zip. Save the sheet as CSV.")
    text = UnicodeDammit(content or b"\n", user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    for separator in ",;\t|":
        try:
            lines = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
            rows = [row for row in lines if any(map(str.strip, row))]
        except csv.Error:
            continue
        for start, header in enumerate(rows):
            if platform := _platform(header, rows[start + 1 : start + 2]):
                body = [row + [""] * (len(header) - len(row)) for row in rows[start + 1 :]]
                _refuse_ragged(path, header, body)
                return Sheet(platform, header, body, separator, content.startswith(codecs.BOM_UTF8))
    raise InputError(
        f"{path} is neither a Canvas gradebook (with the columns Student and ID) nor a Moodle "
        "grading worksheet (whose first column is Identifier). Export it from the platform again."
    )


def _platform(header: list[str], below: list[list[str]]) -> str:
    names = {plain(title) for title in header}
    if "id" in names and names & {"student", "lastname"}:
        return "canvas"
    first = _first_filled(header)
    is_wide = len(names - {""}) > 2 and not PARTICIPANT.fullmatch(header[first].strip())
    cells = [row[first].strip() for row in below if len(row) > first]
    if is_wide and ("identifier" in names or any(map(PARTICIPANT.fullmatch, cells))):
        return "moodle"
    return ""


def _first_filled(row: list[str]) -> int:
    return next(place for place, cell in enumerate(row) if cell.strip())


def _refuse_ragged(path: Path, header: list[str], rows: list[list[str]]) -> None:
    for row in rows:
        if any(map(str.strip, row[len(header) :])):
            raise InputError(
                f"In {path}, the row of {row[0]!r} has more cells than the header, so a grade "
                "could land in the wrong column. Export the sheet from the platform again."
            )
