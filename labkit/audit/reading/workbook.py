"""Columns from an Excel workbook (.xlsx)."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any
from xml.etree.ElementTree import ParseError

import openpyxl

from labkit.audit.reading.columns import Request, Table, check_size, collect, fold
from labkit.errors import InputError
from labkit.text import HEADER_WITHIN


def read_workbook(file: str, content: bytes, request: Request) -> Table:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as parts, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and charts, which are not read
            check_size(file, sum(part.file_size for part in parts.infolist()))
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            return _table(file, book.worksheets, request)
    except InputError:
        raise
    except (zipfile.BadZipFile, ParseError, LookupError, OSError, TypeError, ValueError):
        raise InputError(
            f"{file} is a damaged workbook, or a zip of another kind. "
            "Save the table as .xlsx or CSV."
        ) from None


def _table(file: str, sheets: list[Any], request: Request) -> Table:
    sizes = {sheet.title: sheet.max_row or 0 for sheet in sheets}
    if request.sheet is not None:
        sheets = [sheet for sheet in sheets if fold(sheet.title) == fold(request.sheet)]
        if not sheets:
            raise InputError(f"{file} has no sheet {request.sheet!r}. It has: {', '.join(sizes)}.")
    tops = [(sheet, *row) for sheet in sheets for row in islice(_rows(sheet), HEADER_WITHIN)]
    if not tops:
        raise InputError(f"{file} is empty.")
    fitting = dict.fromkeys(sheet.title for sheet, _, row in tops if request.found_in(row) == 1)
    if len(fitting) > 1:
        raise InputError(
            f"Several sheets of {file} have these columns: {', '.join(map(repr, fitting))}. "
            "Choose one with --sheet NAME."
        )
    sheet, above, header = max(tops, key=lambda top: request.found_in(top[2]))
    places = request.positions(file, header)
    rows = ((n, row + [""] * (len(header) - len(row))) for n, row in _rows(sheet) if n > above)
    notes = [f"Read sheet {sheet.title!r}."] if len(sizes) > 1 else []
    return Table(collect(file, header, places, rows, "row", sizes[sheet.title]), ",", notes)


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with its number."""
    sheet.reset_dimensions()  # some programs record too small a size, which would hide rows
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        row = ["" if value is None else str(value) for value in values]
        if any(map(str.strip, row)):
            yield number, row
