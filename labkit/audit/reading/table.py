"""Take the named columns, as text, from a CSV, Excel or Parquet file, or a folder of parts."""

import gzip
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa

from labkit.audit.reading import columns
from labkit.audit.reading.columns import TEXT, Request, Table, check_length, check_size, fold
from labkit.audit.reading.delimited import read_delimited
from labkit.errors import InputError


def read_table(
    path: Path,
    wanted: Sequence[str],
    encoding: str | None = None,
    *,
    others: bool = False,
    sheet: str | None = None,
) -> Table:
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    request = Request(wanted, others, encoding, sheet)
    return _folder(path, request) if path.is_dir() else _file(path, path.name, request)


def _file(path: Path, name: str, request: Request) -> Table:
    try:
        with path.open("rb") as file:
            start = file.peek(4)[:4]
            if start == b"PAR1":
                return _parquet(path, name, request)
            check_size(name, path.stat().st_size)
            if start[:2] == b"\x1f\x8b":
                content = gzip.GzipFile(fileobj=file).read(columns.MAX_TEXT_BYTES + 1)
            else:
                content = file.read()
    except (EOFError, zlib.error, gzip.BadGzipFile, pa.ArrowException) as error:
        raise InputError(f"{name} is damaged or is not a table: {error}") from None
    check_size(name, len(content))
    if start == b"\xd0\xcf\x11\xe0":
        raise InputError(
            f"{name} is an .xls workbook, or has a password. Save the table as .xlsx or CSV."
        )
    if start == b"PK\x03\x04":
        from labkit.audit.reading.workbook import read_workbook  # openpyxl is slow to import

        return read_workbook(name, content, request)
    return read_delimited(name, content, request)


def _parquet(path: Path, name: str, request: Request) -> Table:
    from pyarrow.parquet import ParquetFile  # imported here, because every lab imports this package

    with ParquetFile(path) as file:
        check_length(name, file.metadata.num_rows)
        header = file.schema_arrow.names
        names = {asked: header[i] for asked, i in request.positions(name, header).items()}
        table = file.read(list(set(names.values())))
    index = pd.RangeIndex(1, table.num_rows + 1, name="row")
    found = {}
    for asked, own in names.items():
        values = table[own]
        if getattr(values.type, "tz", None):  # on Windows, Arrow has no time zones of its own
            values = pa.chunked_array([values.to_pandas().dt.tz_localize(None)])
        try:
            found[asked] = columns.column(values.cast(pa.string()), index, own)
        except pa.ArrowException:
            if asked in request.names:
                raise InputError(f"Column {own!r} holds {values.type}, not plain values.") from None
    return Table(found, ",", [])


def _folder(path: Path, request: Request) -> Table:
    """The parts that Spark and Dask write. Each must have every column that was asked for."""
    files = [file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file()]
    parts: list[Table] = []
    rows = 0
    for file in files:
        if not any(p.startswith(("_", ".")) for p in file.parts) and (path / file).stat().st_size:
            parts.append(_part(path, file, request))
            rows += len(parts[-1].columns[request.names[0]])
            check_length(path.name, rows)
            # Later parts must match the first, even in the columns that nobody named.
            request = replace(request, names=list(parts[0].columns), others=False)
    if not parts:
        raise InputError(f"The folder {path.name} holds no CSV or Parquet file.")
    index = pd.RangeIndex(1, rows + 1, name="row")
    found = {
        asked: pd.concat([part.columns[asked] for part in parts]).set_axis(index).rename(first.name)
        for asked, first in parts[0].columns.items()
    }
    notes = [f"Read {len(parts):,} files as one table."] * (len(parts) > 1)
    notes += dict.fromkeys(note for part in parts for note in part.notes)
    return Table(found, next((p.separator for p in parts if p.separator != ","), ","), notes[:5])


def _part(folder: Path, file: Path, request: Request) -> Table:
    """One part, with the columns that its path holds, as in `city=Lima/part-0.csv`."""
    keys = dict(unquote(name).split("=", 1) for name in file.parent.parts if "=" in name)
    own = {fold(key): key for key in keys}
    inside = [name for name in request.names if fold(name) not in own] or request.names
    table = _file(folder / file, f"{folder.name}/{file.as_posix()}", replace(request, names=inside))
    index = table.columns[inside[0]].index
    for asked in [*request.names, *(keys if request.others else [])]:
        if key := own.get(fold(asked)):
            value = keys[key].replace("__HIVE_DEFAULT_PARTITION__", "")
            table.columns[asked] = pd.Series(value, index, TEXT, key)
    return table
