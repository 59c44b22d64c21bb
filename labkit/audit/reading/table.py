"""Take the named columns, as text, from a CSV, Excel or Parquet file, or a folder of parts."""

import gzip
import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import ParseError

import pandas as pd
import pyarrow as pa

from labkit.audit.reading import columns
from labkit.audit.reading.columns import TEXT, Request, TextColumns, column, fold
from labkit.errors import InputError
from labkit.text import HEADER_WITHIN


def read_table(
    source: Path | pd.DataFrame, wanted: Sequence[str], encoding: str | None = None, **options: Any
) -> TextColumns:
    """`options` are the other fields of a `Request`."""
    request = Request(wanted, encoding=encoding, **options)
    if isinstance(source, pd.DataFrame):
        return _frame(source, request)
    if not source.exists():
        raise InputError(f"There is no file {source}.")
    return _folder(source, request) if source.is_dir() else _file(source, source.name, request)


def _frame(frame: pd.DataFrame, request: Request) -> TextColumns:
    header = [str(name) for name in frame.columns]
    places = request.positions(
        "The DataFrame", header, frame.head(HEADER_WITHIN).to_numpy().tolist()
    )
    has_numbers = frame.index.is_unique and pd.api.types.is_integer_dtype(frame.index)
    index = (frame.index if has_numbers else pd.RangeIndex(len(frame))).rename("row")
    frame = frame.set_axis(index)
    found = {asked: column(frame.iloc[:, place], header[place]) for asked, place in places.items()}
    return TextColumns(found, ",", [])


def _file(path: Path, name: str, request: Request) -> TextColumns:
    try:
        with path.open("rb") as file:
            start = file.peek(4)[:4]
            if start == b"PAR1":
                return _parquet(path, name, request)
            columns.check_size(name, path.stat().st_size)
            if start[:2] == b"\x1f\x8b":
                content = gzip.GzipFile(fileobj=file).read(columns.MAX_TEXT_BYTES + 1)
            else:
                content = file.read()
    except (EOFError, zlib.error, gzip.BadGzipFile, pa.ArrowException) as error:
        raise InputError(f"{name} is damaged or is not a table: {error}") from None
    columns.check_size(name, len(content))
    if start == b"\xd0\xcf\x11\xe0":
        raise InputError(
            f"{name} is an .xls workbook, or has a password. Save the table as .xlsx or CSV."
        )
    if start == b"PK\x03\x04":
        return _workbook(name, content, request)
    return columns.read_delimited(name, content, request)


def _parquet(path: Path, name: str, request: Request) -> TextColumns:
    from pyarrow.parquet import ParquetFile  # imported here, because every lab imports this package

    with ParquetFile(path) as file:
        columns.check_length(name, file.metadata.num_rows)
        header = file.schema_arrow.names
        top = (list(row.values()) for rows in file.iter_batches(100) for row in rows.to_pylist())
        names = {asked: header[i] for asked, i in request.positions(name, header, top).items()}
        table = file.read(list(set(names.values())))
    index = pd.RangeIndex(1, table.num_rows + 1, name="row")
    found = {}
    for asked, own in names.items():
        values = table[own]
        if getattr(values.type, "tz", None):  # on Windows, Arrow has no time zones of its own
            values = pa.chunked_array([values.to_pandas().dt.tz_localize(None)])
        try:
            found[asked] = column(pd.Series(values.cast(pa.string()), index, TEXT), own)
        except pa.ArrowException:
            if asked in request.names:
                raise InputError(f"Column {own!r} holds {values.type}, not plain values.") from None
    return TextColumns(found, ",", [])


def _folder(path: Path, request: Request) -> TextColumns:
    """The parts that Spark and Dask write. Each must have every column that was asked for."""
    files = [file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file()]
    parts: list[TextColumns] = []
    rows = 0
    for file in files:
        if not any(p.startswith(("_", ".")) for p in file.parts) and (path / file).stat().st_size:
            parts.append(_part(path, file, request))
            rows += len(parts[-1].columns[request.names[0]])
            columns.check_length(path.name, rows)
            # Later parts must match the first, even in the columns that nobody named.
            request = replace(request, names=list(parts[0].columns), others=False, find_split=False)
    if not parts:
        raise InputError(f"The folder {path.name} holds no CSV or Parquet file.")
    index = pd.RangeIndex(1, rows + 1, name="row")
    found = {
        asked: pd.concat([part.columns[asked] for part in parts]).set_axis(index).rename(first.name)
        for asked, first in parts[0].columns.items()
    }
    notes = [f"Read {len(parts):,} files as one table."] * (len(parts) > 1)
    notes += dict.fromkeys(note for part in parts for note in part.notes)
    return TextColumns(
        found, next((p.separator for p in parts if p.separator != ","), ","), notes[:5]
    )


def _part(folder: Path, file: Path, request: Request) -> TextColumns:
    """One part, with the columns that its path holds, as in `city=Lima/part-0.csv`."""
    keys = dict(unquote(name).split("=", 1) for name in file.parent.parts if "=" in name)
    own = {fold(key): key for key in keys}
    inside = [name for name in request.names if fold(name) not in own] or request.names
    table = _file(folder / file, f"{folder.name}/{file.as_posix()}", replace(request, names=inside))
    index = table.columns[inside[0]].index
    for asked in [*request.names, *(keys if request.others or request.find_split else [])]:
        if key := own.get(fold(asked)):
            value = keys[key].replace("__HIVE_DEFAULT_PARTITION__", "")
            table.columns[asked] = pd.Series(value, index, TEXT, key)
    return table


def _workbook(file: str, content: bytes, request: Request) -> TextColumns:
    import openpyxl  # slow to import

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as parts, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and charts, which are not read
            columns.check_size(file, sum(part.file_size for part in parts.infolist()))
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            return _sheet(file, book.worksheets, request)
    except InputError:
        raise
    except (zipfile.BadZipFile, ParseError, LookupError, OSError, TypeError, ValueError):
        raise InputError(
            f"{file} is a damaged workbook, or a zip of another kind. "
            "Save the table as .xlsx or CSV."
        ) from None


def _sheet(file: str, sheets: list[Any], request: Request) -> TextColumns:
    titles = [sheet.title for sheet in sheets]
    if request.sheet is not None:
        sheets = [sheet for sheet in sheets if fold(sheet.title) == fold(request.sheet)]
        if not sheets:
            raise InputError(f"{file} has no sheet {request.sheet!r}. It has: {', '.join(titles)}.")
    tops = [(sheet, *row) for sheet in sheets for row in islice(_sheet_rows(sheet), HEADER_WITHIN)]
    if not tops:
        raise InputError(f"{file} is empty.")
    fitting = dict.fromkeys(sheet.title for sheet, _, row in tops if request.found_in(row) == 1)
    if len(fitting) > 1:
        raise InputError(
            f"Several sheets of {file} have these columns: {', '.join(map(repr, fitting))}. "
            "Choose one with --sheet NAME."
        )
    sheet, above, header = max(tops, key=lambda top: request.found_in(top[2]))
    places = request.positions(file, header, (r for s, n, r in tops if s is sheet and n > above))
    rows = (
        (n, row + [""] * (len(header) - len(row))) for n, row in _sheet_rows(sheet) if n > above
    )
    notes = [f"Read sheet {sheet.title!r}."] if len(titles) > 1 else []
    return TextColumns(columns.collect(file, header, places, rows, "row"), ",", notes)


def _sheet_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with its number."""
    sheet.reset_dimensions()  # some programs record too small a size, which would hide rows
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        row = ["" if value is None else str(value) for value in values]
        if any(map(str.strip, row)):
            yield number, row
