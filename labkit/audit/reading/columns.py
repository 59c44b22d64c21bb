"""The columns that were asked for, as text, and how to take them from CSV.

The header is found by the names that were asked for, so nothing about the layout is guessed, and
every line after it is blank, or a row, or an error.
"""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute, csv
from tqdm import tqdm

from labkit.errors import InputError
from labkit.text import HEADER_WITHIN, Csv, read_csv

MAX_ROWS = 10_000_000
MAX_TEXT_BYTES = 2**30
TEXT = pd.StringDtype("pyarrow")
_PARTS = {
    "train": "train training",
    "validation": "validation valid validate val dev",
    "test": "test testing holdout",
}
_PART_WORDS = {word: part for part, words in _PARTS.items() for word in words.split()}
_MARKER = re.compile(
    r"(?=.* |train$)(?:is |in |used for )?(train|test|holdout)(?:ing)?(?: set| row)?"
)
_BATCH = 20_000  # rows at a time, because Python's own strings are ten times the size of Arrow's
_NUMERIC = r'[\s"-]*\d[\d.,]*[\s"]*'


@dataclass(frozen=True)
class TextColumns:
    columns: dict[str, pd.Series]
    """Text by the name asked for. A column has the file's own name, and line numbers as index."""
    separator: str
    notes: list[str]


@dataclass(frozen=True)
class Request:
    names: Sequence[str]
    others: bool = False
    """Whether to take every other named column too."""
    encoding: str | None = None
    sheet: str | None = None
    find_split: bool = False
    """Whether to take the columns too that may mark each row as train, validation or test."""

    def found_in(self, row: Sequence[str]) -> float:
        """The share of the names that this row holds."""
        asked = set(map(fold, self.names))
        return len(asked & set(map(fold, row))) / len(asked)

    def positions(
        self, file: str, header: Sequence[str], rows: Iterable[Sequence[object]]
    ) -> dict[str, int]:
        places = {name: _position(file, header, name) for name in self.names}
        times, taken = Counter(map(fold, header)), set(places.values())
        top = list(islice(rows, HEADER_WITHIN)) if self.find_split else []
        for place, name in enumerate(header):
            cells = {str(row[place]) for row in top if place < len(row)}
            is_free = fold(name) and times[fold(name)] == 1 and place not in taken
            if is_free and (self.others or (top and may_be_split(name, cells))):
                places[name.strip()] = place
        return places


def fold(name: str) -> str:
    """A name without the differences that nobody means: letter case, spacing, Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def names_a_split(column: str) -> bool:
    return bool(re.search(r"\b(split|set|subset|dataset|part|partition|sample)$", fold(column)))


def may_be_split(column: str, first_cells: Iterable[str]) -> bool:
    return names_a_split(column) or any(part_named(text, column) for text in first_cells)


def part_named(text: str, column: str) -> str:
    """The part that a cell names ("Train set", or a 1 under `is_train`), or "" if none."""
    words = re.findall(r"[a-z]+|^[01](?=(?:\.0)?$)", fold(text[:40]))
    marker = _MARKER.fullmatch(fold(column))
    if marker and words in (["1"], ["true"], ["yes"], ["0"], ["false"], ["no"]):
        is_train = (marker[1] == "train") == (words[0] in ("1", "true", "yes"))
        return "train" if is_train else "test"
    found = {_PART_WORDS[word] for word in words if word in _PART_WORDS}
    return found.pop() if len(found) == 1 and len(words) <= 2 else ""


def check_length(file: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{file} has over {MAX_ROWS:,} rows. Evaluate a random sample of them.")


def check_size(file: str, size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise InputError(
            f"{file} holds over {MAX_TEXT_BYTES / 2**30:g} GB of text. "
            "Save only the columns that you need, or save it as Parquet."
        )


def column(text: pd.Series, name: str) -> pd.Series:
    return text.astype(TEXT).fillna("").str.strip().rename(name.strip())


def collect(
    file: str, header: Sequence[str], places: dict[str, int], rows: Iterable, numbered_as: str
) -> dict[str, pd.Series]:
    """Columns from rows that each come with their line or row number."""
    bar = tqdm(rows, f"Reading {file}", unit=" rows", disable=None, leave=False, delay=0.5)
    kept = ([number, *(row[place] for place in places.values())] for number, row in bar)
    batches: list[pd.DataFrame] = []
    while not batches or len(batches[-1]) == _BATCH:
        batch = pd.DataFrame(islice(kept, _BATCH), columns=[0, *places])
        batches.append(batch.set_index(0).astype(TEXT))
        check_length(file, sum(map(len, batches)))
    table = pd.concat(batches).rename_axis(numbered_as)
    return {asked: column(table[asked], header[place]) for asked, place in places.items()}


def _position(file: str, header: Sequence[str], wanted: str) -> int:
    exact = [i for i, cell in enumerate(header) if cell.strip() == wanted]
    places = exact or [i for i, cell in enumerate(header) if fold(cell) == fold(wanted)]
    if len(places) > 1:
        raise InputError(f"{file} has {len(places)} columns named {wanted!r}. Rename all but one.")
    if not places:
        names = {fold(cell): cell.strip()[:40] for cell in header if cell.strip()}
        close = difflib.get_close_matches(fold(wanted), names, n=1)
        hint = f" Did you mean {names[close[0]]!r}?" if close else ""
        listed = ", ".join(map(repr, islice(names.values(), 30))) + ", ..." * (len(names) > 30)
        raise InputError(f"{file} has no column {wanted!r}.{hint} Its header has: {listed}.")
    return places[0]


def read_delimited(file: str, content: bytes, request: Request) -> TextColumns:
    def fit(row: list[str], _below: list[str]) -> float:
        # With every name in hand the first such line wins. If not, the widest is likeliest.
        share = request.found_in(row)
        return share + 1e-9 * len(row) * (share < 1)

    found = read_csv(content, file, fit, request.encoding)
    if found is None:
        raise InputError(f"{file} is empty.")
    if re.match(r'\s*\[?\s*\{\s*"', found.source.text):
        raise InputError(f"{file} is JSON. Save the table as CSV or Parquet.")
    if any("\0" in cell for cell in found.header):
        raise InputError(f"{file} is not a CSV or Parquet file, or it needs another --encoding.")
    notes = [found.source.note] if found.source.note else []
    *above, first = islice(chain(found.lines(), [""]), found.header_line + 1)
    header, top = found.header, [row for _, row in islice(found.rows(), HEADER_WITHIN)]
    if _has_row_names(found, top, first):
        header = ["", *header]
        notes.append("Each row starts with a value that has no column name: read as R's row names.")
    places = request.positions(file, header, top)
    for number, line in enumerate(above[:-1], 1):
        pieces = line.split(found.separator)
        if len(pieces) >= len(header) and any(
            re.fullmatch(_NUMERIC, pieces[place]) for place in places.values()
        ):
            notes.append(f"Line {number} looks like data, but all above the header is skipped.")
            break
    body = found.source.text[sum(map(len, above)) :].rstrip("\r\n").encode()
    columns = _at_once(found, body, header, places)
    columns = columns or collect(file, header, places, _rows(found, header), "line")
    return TextColumns(columns, found.separator, notes)


def _at_once(found: Csv, body: bytes, header: list[str], places: dict[str, int]) -> dict | None:
    """The columns by Arrow's reader, ten times as fast, if every line is one well-formed row.

    Arrow gives no line numbers and accepts stray quotation marks, so any other file is None.
    """
    mark = found.separator
    cell = rf'(?:[^"{mark}\r\n]*|"(?:[^"\r\n]|"")*")'
    well_formed = rf"^{cell}(?:(?:[{mark}]|\r?\n){cell})*$"
    if mark == " ":
        return None
    if b'"' in body and not compute.match_substring_regex(pa.scalar(body), well_formed).as_py():
        return None
    names = [str(place) for place in range(len(header))]
    types = {str(place): pa.string() for place in places.values()}
    try:
        table = csv.read_csv(
            pa.BufferReader(body),
            csv.ReadOptions(column_names=names, use_threads=False),
            csv.ParseOptions(delimiter=mark, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=types, include_columns=list(types)),
        )
    except pa.ArrowInvalid:
        return None
    check_length(found.name, len(table))
    index = pd.RangeIndex(len(table), name="line") + found.header_line + 1
    columns = {
        name: column(pd.Series(table[str(place)], index, TEXT), header[place])
        for name, place in places.items()
    }
    has_blank_row = np.all([cells == "" for cells in columns.values()], axis=0).any()
    return None if has_blank_row else columns


def _has_row_names(found: Csv, top: list[list[str]], first_line: str) -> bool:
    """R's `write.table` starts every line but the header with a name that never repeats."""
    return (
        all(len(row) == len(found.header) + 1 for row in top)
        and any(row[-1].strip() for row in top)
        and len({row[0] for row in top}) == len(top)
        # Between commas, a decimal comma would give every row one more value too.
        and (found.separator != "," or first_line.startswith('"'))
    )


def _rows(found: Csv, header: list[str]) -> Iterator[tuple[int, list[str]]]:
    named = max(i for i, cell in enumerate(header) if cell.strip()) + 1
    width, usual = len(header), None
    for line, row in found.rows():
        usual = usual or len(row)
        # Some programs end every row, or only the header, with a spare separator.
        if len(row) != width and (
            len(row) != usual or len(row) < named or "".join(row[named:]).strip()
        ):
            remedy = f"A value with {found.separator!r} in it needs quotes"
            if len(row) < width:
                remedy = "Complete it, or delete it if it is not data"
            raise InputError(
                f"Line {line:,} of {found.name} does not have the header's {width} values "
                f"but {len(row)}: {found.separator.join(row)[:60]!r}. {remedy}."
            )
        yield line, row
