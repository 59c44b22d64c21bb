"""What every platform's module provides, and all that their grade sheets have in common."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass

from autograder.spreadsheets import Row, Spreadsheet, number
from autograder.students import Origin, People, folded, spellings
from labkit.errors import InputError

Parts = tuple[str, ...]
"""A path in a download."""
Download = Mapping[Parts, Callable[[], str]]
"""Each file, with a way to read how its text starts."""
Remark = tuple[str, str]
"""For the instructor, about one row: the title under which it is listed, and a detail."""

NO_ROW = "NOT filled in: no row of the sheet is theirs"
SEVERAL_ROWS = "NOT filled in: several rows of the sheet could be theirs"


@dataclass(frozen=True)
class Owner:
    """What a platform's name for a file says."""

    origin: Origin
    parts: Parts
    """The path that the student gave the file. Empty for a file that the platform added."""
    late: bool = False


@dataclass(frozen=True)
class Match:
    """The rows of a sheet that a piece of work is for."""

    rows: Collection[int] = ()
    """Positions in `Sheet.students`."""
    remark: str = ""
    is_group: bool = False

    @classmethod
    def person(cls, rows: Collection[int], remark: str = "") -> "Match":
        return cls(rows, remark if len(rows) == 1 else SEVERAL_ROWS if rows else NO_ROW)

    @property
    def is_sure(self) -> bool:
        return self.is_group or len(self.rows) == 1


class Sheet:
    """A platform's grade sheet, however a spreadsheet saved it, and one column to fill in."""

    PLATFORM: str
    DESCRIPTION: str
    IDENTITIES: tuple[str, ...]
    """With the name, id and email, the columns in which a folder's name or a partner is sought."""
    SEPARATORS: str
    """Those that the platform can import."""
    ADVICE: str
    """How to upload it. It may name the `{separator}`."""
    SHARED_GRADES = ""
    """What to say if students who share their work get different grades."""
    UNGRADED = "-?"
    """What the platform writes in the cell of a student who has no grade."""

    def __init__(self, table: Spreadsheet, asked: str | None, labs: list[str]) -> None:
        self.table, self.header, self.is_asked = table, table.header, bool(asked)
        self.students = [row for row in table.rows if self.id_of(row)]
        self.place = self._chosen(asked, labs)
        self.maximum = self.out_of()
        self.ids: dict[str, set[int]] = defaultdict(set)
        self.people: People[int] = People()
        for position, row in enumerate(self.students):
            name, own_id = self.name_of(row), self.id_of(row)
            emails = [cell for cell in map(str.strip, row.cells) if re.fullmatch(r"\S+@\S+", cell)]
            logins = [email.split("@")[0] for email in emails] + [row[t] for t in self.IDENTITIES]
            self.ids[own_id].add(position)
            labels = [f"{spelling}_{own_id}" for spelling in spellings(name)]
            self.people.add(position, name, *labels, *emails, *logins)
        numbers = (re.fullmatch(r"\d+([.,])\d\d?", c) for row in table.rows for c in row.cells)
        signs = {match[1] for match in numbers if match}
        is_european = table.separator == ";" and ";" in self.SEPARATORS
        has_commas = signs == {","} if signs else is_european
        self.decimal = "," if has_commas else "."
        usual = ";" if has_commas and ";" in self.SEPARATORS else ","
        self.separator = table.separator if table.separator in self.SEPARATORS else usual

    @staticmethod
    def fit(header: list[str], below: list[str]) -> int:
        """How surely this row is the header of such a sheet, from 0 to 3."""
        raise NotImplementedError

    def id_of(self, row: Row) -> str:
        """Empty if the row is no student's."""
        raise NotImplementedError

    def name_of(self, row: Row) -> str:
        return f"{row['Last Name']}, {row['First Name']}".strip(", ")

    def assignments(self) -> dict[int, str]:
        """The name of each column that can take a grade, by its place."""
        raise NotImplementedError

    def out_of(self) -> float | None:
        raise NotImplementedError

    def has_ids_of(self, origins: list[Origin]) -> bool:
        """Whether the ids of one lab's download mean the same people here."""
        return True

    def match(self, origin: Origin, has_our_ids: bool) -> Match:
        """A grade is never put in a row on a guess."""
        rows = self.ids.get(origin.id, ()) if origin.platform else self.people.called(origin.name)
        return Match.person(rows)

    def comments(self) -> int | None:
        """The column whose text the student reads."""
        return None

    def refusal(self, row: Row, grade: float) -> Remark | None:
        """Why the platform would ignore this grade."""
        return None

    def unsubmitted(self, row: Row) -> str:
        """The sheet's words, if it says that the work is not handed in yet."""
        return ""

    def remarks(self, row: Row) -> Iterator[Remark]:
        """What only the sheet knows about the submission."""
        return iter(())

    def left_out(self) -> set[int]:
        """Other assignments, where an older sheet would undo newer grades, and misread text."""
        comments = self.comments() if self.table.note else None
        return {*self.assignments(), comments or self.place} - {self.place}

    def column(self, title: str) -> int | None:
        titles = list(map(folded, self.header))
        return titles.index(folded(title)) if folded(title) in titles else None

    def enter(self, row: Row, grade: float) -> None:
        row.cells[self.place] = number(grade).replace(".", self.decimal)

    def saved(self) -> bytes:
        without, text = self.left_out(), io.StringIO()
        csv.writer(text, delimiter=self.separator).writerows(
            [cell for place, cell in enumerate(cells) if place not in without]
            for cells in (self.header, *(row.cells for row in self.table.rows))
        )
        return text.getvalue().encode("utf-8-sig")

    def _chosen(self, asked: str | None, labs: list[str]) -> int:
        names = self.assignments()
        titles = People[int]()
        for place, title in enumerate(self.header):
            if place in names or asked and place and title not in self.IDENTITIES:
                titles.add(place, title, names.get(place, ""))
        found = titles.called(asked or " ".join(labs)) or set(() if asked else names)
        if len(found) != 1:
            choices = ", ".join(repr(self.header[p]) for p in names or range(len(self.header)))
            raise InputError(
                f"Say with --column which column takes the grade. There are: {choices}."
            )
        return min(found)


@dataclass(frozen=True)
class Platform:
    owners: Callable[[Download, Collection[str]], dict[Parts, Owner]]
    """Those files that have this platform's names. It is given the ids that the results have."""
    sheet: type[Sheet]
    feedback_name: Callable[[Origin, str], str] | None
    """Where a page of this name goes in the zip of feedback. Empty if it cannot be delivered."""
    feedback_advice: str
    late_policy: str = "Take points off in adjustments.csv"
    """What to do about late work where the download has no times."""


def named_by(
    entry: re.Pattern[str], download: Download
) -> Iterator[tuple[Parts, tuple[re.Match[str], Parts]]]:
    """Each path with a folder or file that matches, and the student's own path from `file` on."""
    for path in download:
        for depth, part in enumerate(path):
            if match := entry.fullmatch(part):
                yield path, (match, (*filter(None, [match["file"]]), *path[depth + 1 :]))
                break
