"""A small table that the instructor typed, and keeps in the folder of results."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from autograder.results.account.roster import folded
from labkit import text
from labkit.errors import InputError

MOST_BYTES = 5 * 2**20
ENDINGS = r"(\.(csv|tsv|txt|xlsx?|ods|numbers))*"
"""A file that was saved under a slightly wrong name must not be passed over in silence."""


@dataclass
class Remarks:
    errors: list[str] = field(default_factory=list)
    """Totals may be wrong until these are fixed, so nothing is exported."""
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Row:
    where: str
    """The file and the line, for a message."""
    cells: dict[str, str]
    """By the column's title, in lower case."""
    beyond: list[str]
    """Cells past the last title, as when a comma was typed without quotation marks."""


def rows(
    path: Path, needed: tuple[str, ...], encoding: str | None, remarks: Remarks
) -> Iterator[Row]:
    """There are none if there is no such file. `encoding` is for a file that is not Unicode."""

    def fit(row: list[str], below: list[str]) -> bool:
        return set(needed) <= set(map(folded, row))

    near = [
        p for p in path.parent.iterdir() if re.fullmatch(f"{path.stem}?{ENDINGS}", p.name.lower())
    ]
    named = [other for other in near if other.name.lower() == path.name]
    if not near:
        return
    if len(named) != 1:
        found = " and ".join(sorted(other.name for other in named or near))
        raise InputError(f"{found} is not read. Keep one file, in CSV, named {path.name}.")
    [path] = named
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path.name} is over the limit of {MOST_BYTES >> 20} MB.")
    content = path.read_bytes()
    source = text.decode(content, name=path.name)
    if source.is_guess and not encoding:
        remarks.warnings.append(
            f"{path.name} was read as {source.encoding}. If its letters look wrong in the "
            "feedback, save it as CSV UTF-8."
        )
    if not source.text.strip():
        return
    table = text.read_csv(content, path.name, fit, encoding if source.is_guess else None)
    if table is None:
        raise InputError(f"{path.name} must be CSV, with a header that has: {', '.join(needed)}.")
    titles = [folded(title) for title in table.header]
    while not titles[-1]:
        titles.pop()
    if twice := [title for title in titles if title and titles.count(title) > 1]:
        raise InputError(f"{path.name} has two columns called {twice[0]}. Rename or delete one.")
    for line, row in table.rows():
        if not fit(row, []):  # a header may come again, where two files were joined
            cells = [cell.strip() for cell in row] + [""] * len(titles)
            beyond = [cell for cell in cells[len(titles) :] if cell]
            yield Row(f"{path.name}, line {line}", dict(zip(titles, cells, strict=False)), beyond)
