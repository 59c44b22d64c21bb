"""Files that people saved: from bytes to text, and from text to rows."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise

from labkit.errors import InputError

SEPARATORS = ",;\t| "
HEADER_WITHIN = 100  # lines


@dataclass(frozen=True)
class Decoded:
    text: str = field(repr=False)
    note: str
    """What to tell the user if the letters may have been misread, or "" if there is no doubt."""


def decode(content: bytes, encoding: str | None = None, name: str = "The file") -> Decoded:
    """A byte-order mark decides, then `encoding` or else UTF-8 and Windows-1252.

    If those cannot read it, the library guesses from its letters, and the note says so.
    """
    from bs4 import UnicodeDammit  # slow to import

    if not content:
        return Decoded("", "")
    expected = [encoding] if encoding else ["utf-8", "cp1252"]
    found = UnicodeDammit(content, user_encodings=expected)
    text, used = found.unicode_markup or "", found.original_encoding or "utf-8"
    if text and found.contains_replacement_characters:
        raise InputError(f"{name} is not text, or it needs another --encoding.")
    is_sure = used.startswith("utf") or used == (encoding or "").lower()
    doubt = f"{name} was read as {used} text. If names look wrong, give its --encoding."
    return Decoded(text, "" if is_sure else doubt)


def text_of(content: bytes) -> str:
    """A file's text, with plain line ends. Empty if it is not text."""
    try:
        return decode(content).text.replace("\r\n", "\n")
    except InputError:
        return ""


@dataclass(frozen=True)
class Csv:
    name: str
    source: Decoded
    separator: str
    header: list[str]
    header_line: int
    """The number of the header's last line, from 1."""

    def lines(self) -> Iterator[str]:
        return _lines(self.source.text)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row under the header that is not blank, with the line that it starts on."""
        below = islice(self.lines(), self.header_line, None)
        reader = csv.reader(below, delimiter=self.separator, skipinitialspace=True, strict=True)
        line = self.header_line + 1
        try:
            for row in reader:
                if (row and row[0].strip()) or any(map(str.strip, row)):
                    yield line, row
                line = self.header_line + reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"Line {line:,} of {self.name} cannot be split into values ({error}). "
                "Is a quotation mark left open?"
            ) from None


def read_csv(
    content: bytes,
    name: str,
    fit: Callable[[list[str], list[str]], float],
    encoding: str | None = None,
) -> Csv | None:
    """A table with any common separator, and perhaps titles above its header.

    `fit(row, row_below)` says how well a row would do as the header, and 0 is not at all. The
    best fit decides the separator. On a tie the first wins, and if nothing fits there is no table.
    """
    source = decode(content, encoding, name)
    csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document
    top = list(islice(_lines(source.text), HEADER_WITHIN + 1))
    best, found = 0.0, None
    for separator in SEPARATORS:
        reader = csv.reader(top, delimiter=separator, skipinitialspace=True)
        rows = [(reader.line_num, row) for row in reader if any(map(str.strip, row))]
        for (line, row), (_, below) in pairwise([*rows, (0, [])]):
            if line <= HEADER_WITHIN and (score := fit(row, below)) > best:
                best, found = score, Csv(name, source, separator, row, line)
    return found


def _lines(text: str) -> Iterator[str]:
    # io.StringIO would take four bytes a letter.
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
