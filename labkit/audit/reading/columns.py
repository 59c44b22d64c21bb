"""What every kind of file is read into: the columns that were asked for, as text."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import pandas as pd
import pyarrow as pa

from labkit.audit import progress
from labkit.errors import InputError

MAX_ROWS = 10_000_000
MAX_TEXT_BYTES = 2**30
TEXT = pd.StringDtype("pyarrow")
_BATCH = 500  # rows at a time, because Python's own strings are ten times the size of Arrow's


@dataclass(frozen=True)
class Table:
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

    def found_in(self, row: Sequence[str]) -> float:
        """The share of the names that this row holds."""
        asked = set(map(fold, self.names))
        return len(asked & set(map(fold, row))) / len(asked)

    def positions(self, file: str, header: Sequence[str]) -> dict[str, int]:
        places = {name: _position(file, header, name) for name in self.names}
        if self.others:
            times, taken = Counter(map(fold, header)), set(places.values())
            for place, cell in enumerate(header):
                if fold(cell) and times[fold(cell)] == 1 and place not in taken:
                    places[cell.strip()] = place
        return places


def fold(name: str) -> str:
    """A name without the differences that nobody means: letter case, spacing, Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def check_length(file: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{file} has over {MAX_ROWS:,} rows. Evaluate a random sample of them.")


def check_size(file: str, size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise InputError(
            f"{file} holds over {MAX_TEXT_BYTES / 2**30:g} GB of text. "
            "Save only the columns that you need, or save it as Parquet."
        )


def column(text: pa.ChunkedArray, index: pd.Index, name: str) -> pd.Series:
    return pd.Series(text.fill_null(""), index, TEXT, name.strip()).str.strip()


def collect(
    file: str,
    header: Sequence[str],
    places: dict[str, int],
    rows: Iterator[tuple[int, list[str]]],
    numbered_as: str,
    expected: int,
) -> dict[str, pd.Series]:
    """Columns from about `expected` rows, each of which comes with its line or row number."""
    chunks: dict[int, list[pa.Array]] = {place: [] for place in places.values()}
    numbers: list[pa.Array] = []
    batches = iter(lambda: list(islice(rows, _BATCH)), [])
    shown = (
        progress.steps(batches, f"Reading {file}", expected // _BATCH + 1)
        if expected >= progress.MANY_ROWS
        else batches
    )
    for batch in shown:
        check_length(file, _BATCH * len(numbers) + len(batch))
        lines, cells = zip(*batch, strict=True)
        numbers.append(pa.array(lines, pa.int64()))
        by_column = list(zip(*cells, strict=False))
        for place, chunk in chunks.items():
            chunk.append(pa.array(by_column[place], pa.string()))
    index = pd.Index(pa.chunked_array(numbers, pa.int64()).to_numpy(), name=numbered_as)
    found = {
        place: column(
            pa.chunked_array(chunks.pop(place), pa.string()).combine_chunks(), index, header[place]
        )
        for place in list(chunks)
    }
    return {asked: found[place] for asked, place in places.items()}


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
