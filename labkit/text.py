"""Files that people saved: from bytes to text, and from text to rows."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise

from labkit.errors import InputError

SEPARATORS = ",;\t| "
HEADER_WITHIN = 100  # lines


@dataclass(frozen=True)
class Decoded:
    text: str = field(repr=False)
    encoding: str
    has_bom: bool
    is_guess: bool
    """True if the file is not Unicode and no encoding was given, so letters may be wrong."""

    @property
    def note(self) -> str:
        """What to tell the user, or "" if there is no doubt."""
        if not self.is_guess:
            return ""
        word = re.search(r"\w{0,20}[^\x00-\x7f][^\s,;|\"]{0,20}", self.text)
        example = f", which gives {word[0]!r}" if word else ""
        return f"Read as {self.encoding} text{example}. If names look wrong, give --encoding."

    def encode(self, text: str) -> bytes:
        """`text` saved as the file was. Its letters keep their bytes, even after a wrong guess."""
        try:
            return ("\ufeff" * self.has_bom + text).encode(self.encoding)
        except UnicodeEncodeError as error:
            letter = error.object[error.start]
            raise InputError(
                f"{letter!r} cannot be written in {self.encoding}. Save the file as UTF-8."
            ) from None


def decode(content: bytes, encoding: str | None = None, name: str = "The file") -> Decoded:
    """The text of a file. `encoding` overrides the choice, and `name` is for messages."""
    from bs4 import UnicodeDammit  # slow to import

    not_text = InputError(f"{name} is not text, or it needs another --encoding.")
    if encoding is not None or not content:
        try:
            text = content.decode(encoding or "utf-8")
        except LookupError:
            raise InputError(f"There is no encoding called {encoding!r}.") from None
        except UnicodeError:
            raise not_text from None
        return Decoded(
            text.removeprefix("\ufeff"), encoding or "utf-8", text[:1] == "\ufeff", False
        )
    # A byte-order mark decides, then this order. Detectors that count letters misread files
    # with a few accented names, such as "São Paulo" as Chinese.
    found = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
    text, used = found.unicode_markup or "", found.original_encoding
    if used is None or (text and found.contains_replacement_characters):
        raise not_text
    return Decoded(text, used, used == found.detector.sniffed_encoding, not used.startswith("utf"))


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

    def rows(self, keep_spaces: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each row under the header that is not blank, with the line that it starts on."""
        below = islice(self.lines(), self.header_line, None)
        reader = csv.reader(
            below, delimiter=self.separator, skipinitialspace=not keep_spaces, strict=True
        )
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
