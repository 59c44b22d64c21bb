"""Take the named columns from a CSV or Parquet file, as text.

The header is found by the names that were asked for, so nothing about the layout is guessed, and
every line after it is blank, or a row, or an error.
"""

import csv
import difflib
import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa

from labkit.errors import InputError

MAX_ROWS = 10_000_000
MAX_TEXT_BYTES = 2**30
HEADER_WITHIN = 100  # lines
SEPARATORS = ",;\t| "
_NUMERIC = r'[\s"-]*\d[\d.,]*[\s"]*'
TEXT = pd.StringDtype("pyarrow")


@dataclass(frozen=True)
class Table:
    columns: dict[str, pd.Series]
    """Text by the name asked for. A column has the file's own name, and line numbers as index."""
    separator: str
    notes: list[str]


def fold(name: str) -> str:
    """A name without the differences that nobody means: letter case, spacing, Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def read_table(path: Path, wanted: Sequence[str], encoding: str | None = None) -> Table:
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    try:
        if path.is_dir():  # as Spark and Dask write Parquet
            return _parquet(path, wanted)
        with path.open("rb") as file:
            start = file.peek(4)[:4]
            if start == b"PAR1":
                return _parquet(path, wanted)
            if start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
                raise InputError(f"{path.name} is a workbook or a zip. Save the table as CSV.")
            if path.stat().st_size > MAX_TEXT_BYTES:
                raise _too_big(path)
            packed = start[:2] == b"\x1f\x8b"
            content = (
                gzip.GzipFile(fileobj=file).read(MAX_TEXT_BYTES + 1) if packed else file.read()
            )
    except (EOFError, zlib.error, gzip.BadGzipFile, pa.ArrowException) as error:
        raise InputError(f"{path.name} is damaged or is not a table: {error}") from None
    if len(content) > MAX_TEXT_BYTES:
        raise _too_big(path)
    return _delimited(path.name, content, wanted, encoding)


def _too_big(path: Path) -> InputError:
    return InputError(
        f"{path.name} holds over {MAX_TEXT_BYTES / 2**30:g} GB of text. "
        "Save only the columns that you need, or save it as Parquet."
    )


def _not_text(name: str) -> InputError:
    return InputError(f"{name} is not a CSV or Parquet file, or it needs another --encoding.")


def _check_length(name: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{name} has over {MAX_ROWS:,} rows. Evaluate a random sample of them.")


def _parquet(path: Path, wanted: Sequence[str]) -> Table:
    from pyarrow.dataset import dataset  # imported here, because every lab imports this package

    files = dataset(path, format="parquet", partitioning="hive" if path.is_dir() else None)
    _check_length(path.name, files.count_rows())
    header = files.schema.names
    names = {name: header[_position(path.name, header, name)] for name in wanted}
    table = files.to_table(columns=list(set(names.values())))
    index = pd.RangeIndex(1, table.num_rows + 1, name="row")
    columns = {}
    for asked, name in names.items():
        values = table[name]
        if getattr(values.type, "tz", None):  # on Windows, Arrow has no time zones of its own
            values = pa.chunked_array([values.to_pandas().dt.tz_localize(None)])
        try:
            columns[asked] = _column(values.cast(pa.string()), index, name)
        except pa.ArrowException:
            raise InputError(f"Column {name!r} holds {values.type}, not plain values.") from None
    return Table(columns, ",", [])


def _column(text: pa.ChunkedArray, index: pd.Index, name: str) -> pd.Series:
    return pd.Series(text.fill_null(""), index, TEXT, name.strip()).str.strip()


def _delimited(name: str, content: bytes, wanted: Sequence[str], encoding: str | None) -> Table:
    from bs4 import UnicodeDammit

    notes = []
    if encoding is None:
        # A byte-order mark decides. Then UTF-8, then what Excel writes in the Americas and Europe.
        encoding = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).original_encoding
        if encoding and not encoding.startswith("utf"):
            notes.append(f"Read as {encoding} text. If names look garbled, give --encoding.")

    def lines() -> Iterator[str]:
        text = io.TextIOWrapper(io.BytesIO(content), encoding or "utf-8")
        yield text.readline().removeprefix("\ufeff")
        yield from text

    csv.field_size_limit(MAX_TEXT_BYTES)  # a column may hold whole documents
    try:
        top = list(islice(lines(), HEADER_WITHIN))
        separator, above, header = _find_header(name, top, wanted)
        positions = [_position(name, header, column) for column in wanted]
        for number, line in enumerate(top[: above - 1], 1):
            pieces = line.split(separator)
            if len(pieces) >= len(header) and any(
                re.fullmatch(_NUMERIC, pieces[i]) for i in positions
            ):
                notes.append(f"Line {number} looks like data, but all above the header is skipped.")
                break
        rows = _rows(name, islice(lines(), above, None), separator, above, header)
        chunks: list[list[pa.Array]] = [[] for _ in positions]
        numbers: list[pd.Index] = []
        # A few thousand rows at a time, because Python's own strings are ten times the size.
        while batch := list(islice(rows, 5_000)):
            numbers.append(pd.Index([line for line, _ in batch]))
            _check_length(name, 5_000 * (len(numbers) - 1) + len(batch))
            for chunk, position in zip(chunks, positions, strict=True):
                chunk.append(pa.array([row[position] for _, row in batch], pa.string()))
    except LookupError:
        raise InputError(f"There is no encoding called {encoding!r}.") from None
    except UnicodeError:
        raise _not_text(name) from None
    index = pd.Index([], dtype=int).append(numbers).rename("line")
    columns = {
        asked: _column(pa.chunked_array(chunk, pa.string()), index, header[position])
        for asked, chunk, position in zip(wanted, chunks, positions, strict=True)
    }
    return Table(columns, separator, notes)


def _find_header(name: str, top: list[str], wanted: Sequence[str]) -> tuple[str, int, list[str]]:
    """The separator, the number of lines down to the header's last, and the header."""
    if not "".join(top).strip():
        raise InputError(f"{name} is empty.")
    if re.match(r'\s*\[?\s*\{\s*"', "".join(top[:3])):
        raise InputError(f"{name} is JSON. Save the table as CSV or Parquet.")
    asked = {fold(column) for column in wanted}
    best, found = (0, False, 0), None
    for separator in SEPARATORS:
        reader = csv.reader(top, delimiter=separator, skipinitialspace=True)
        try:
            for row in reader:
                named = len(asked & {fold(cell) for cell in row})
                # With every name in hand the first such line wins; if not, the widest is likeliest.
                rank = (named, separator != " ", len(row) if named < len(asked) else 0)
                if rank > best:
                    best, found = rank, (separator, reader.line_num, row)
        except csv.Error:
            continue
    if found is None or any("\0" in cell for cell in found[2]):
        raise _not_text(name)
    return found


def _position(name: str, header: Sequence[str], wanted: str) -> int:
    exact = [i for i, cell in enumerate(header) if cell.strip() == wanted]
    places = exact or [i for i, cell in enumerate(header) if fold(cell) == fold(wanted)]
    if len(places) > 1:
        raise InputError(f"{name} has {len(places)} columns named {wanted!r}. Rename all but one.")
    if not places:
        names = {fold(cell): cell.strip()[:40] for cell in header if cell.strip()}
        close = difflib.get_close_matches(fold(wanted), names, n=1)
        hint = f" Did you mean {names[close[0]]!r}?" if close else ""
        listed = ", ".join(map(repr, islice(names.values(), 30))) + ", ..." * (len(names) > 30)
        raise InputError(f"{name} has no column {wanted!r}.{hint} Its header has: {listed}.")
    return places[0]


def _rows(
    name: str, lines: Iterator[str], separator: str, above: int, header: list[str]
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line that it starts on."""
    named = max(i for i, cell in enumerate(header) if cell.strip()) + 1
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line, usual = above + 1, None
    try:
        for row in reader:
            if (row and row[0].strip()) or "".join(row).strip():
                usual = usual or len(row)
                # Some programs end every row, or only the header, with a spare separator.
                if len(row) != len(header) and (
                    len(row) != usual or len(row) < named or "".join(row[named:]).strip()
                ):
                    remedy = f"A value with {separator!r} in it needs quotes"
                    if len(row) < len(header):
                        remedy = "Complete it, or delete it if it is not data"
                    raise InputError(
                        f"Line {line:,} of {name} does not have the header's {len(header)} values "
                        f"but {len(row)}: {separator.join(row)[:60]!r}. {remedy}."
                    )
                yield line, row
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"Line {line:,} of {name} cannot be split into values ({error}). "
            "Is a quotation mark left open?"
        ) from None
