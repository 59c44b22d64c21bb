"""Moodle: a download has `Full Name_id_assignsubmission_file`, and the sheet is the worksheet.

The id is a participant's, which differs for each assignment, or else a group's. Only the
worksheet can tell which.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property

from autograder.platforms import common
from autograder.platforms.common import Download, Match, Owner, Parts, Platform, Remark, Sheet
from autograder.spreadsheets import Row, quantity
from autograder.students import Origin, People, folded, spellings
from labkit.errors import InputError

NAME = "moodle"
BLIND = "Participant"
"""Everyone's name in blind marking."""
ENTRY = re.compile(r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
IDENTIFIER = re.compile(r"[^\W\d_][^\d,;\t]*?(\d+)")
"""In any language: `Participant 17`, `Teilnehmer/in17`."""
BY_NAME = "Matched by name: their participant id is of another assignment than this worksheet"
BY_ID = "Matched by participant id, although the worksheet has another name"
UNUSUAL = "The worksheet is not in English, and these rows differ: late, a draft, or locked?"
LATE_POLICY = "Use the assignment's Grade penalties, from Moodle 5.0 on, or adjustments.csv"


def owners(download: Download, known: Collection[str]) -> dict[Parts, Owner]:
    return {
        path: Owner(Origin(NAME, match["name"], match["id"]), own or path[-1:])
        for path, (match, own) in common.named_by(ENTRY, download)
    }


class Worksheet(Sheet):
    """Its titles are in the site's language, but its columns are always in the same order."""

    PLATFORM = NAME
    DESCRIPTION = "a Moodle grading worksheet, whose first column is Identifier"
    IDENTITIES = ("ID number",)
    SEPARATORS = ",;\t"
    ADVICE = (
        "In Moodle, choose Upload grading worksheet, with the separator {separator!r}. Moodle\n"
        "skips a row that was graded since the download (on a translated site, any graded row),\n"
        'unless you tick "Allow updating records that have been modified more recently".'
    )

    @staticmethod
    def fit(header: list[str], below: list[str]) -> int:
        titles, first = set(map(folded, header)) - {""}, _first_filled(header)
        if len(titles) < 3 or IDENTIFIER.fullmatch(header[first].strip()):
            return 0
        is_above_one = len(below) > first and IDENTIFIER.fullmatch(below[first].strip())
        return 2 if "identifier" in titles else int(bool(is_above_one))

    @cached_property
    def is_english(self) -> bool:
        return self.column("Identifier") is not None

    @cached_property
    def id_column(self) -> int:
        return (self.column("Identifier") or 0) if self.is_english else _first_filled(self.header)

    @cached_property
    def group_columns(self) -> list[int]:
        if self.is_english:
            return list(filter(None, [self.column("Group")]))
        return list(range(self.id_column + 2, self.place))

    @cached_property
    def groups(self) -> People[tuple[str, int]]:
        found: People[tuple[str, int]] = People()
        for position, row in enumerate(self.students):
            for column in self.group_columns:
                found.add((row[column], position), row[column])
        return found

    def id_of(self, row: Row) -> str:
        return match[1] if (match := IDENTIFIER.fullmatch(row[self.id_column])) else ""

    def name_of(self, row: Row) -> str:
        """Blind marking leaves the name out."""
        return row["Full name" if self.is_english else self.id_column + 1] or row[self.id_column]

    def assignments(self) -> dict[int, str]:
        if self.column("Scale") is not None:
            raise InputError("This assignment is graded on a scale. Set its grade type to Point.")
        if place := self.column("Grade"):
            return {place: "Grade"}
        # The grade comes just before the maximum grade.
        found = [place - 1 for place in range(2, len(self.header)) if self._same_number(place)]
        return {place: self.header[place] for place in found if place + 1 not in found}

    def out_of(self) -> float | None:
        return self._same_number(self.column("Maximum Grade") or self.place + 1)

    def left_out(self) -> set[int]:
        return super().left_out() - set(self.assignments())

    def has_ids_of(self, origins: list[Origin]) -> bool:
        return sum(1 if self._agrees(each) else -1 for each in origins if each.id in self.ids) > 0

    def match(self, origin: Origin, has_our_ids: bool) -> Match:
        # A group's folder has the group's id, which may be some other student's participant id.
        if members := self.groups.called(origin.name):
            rows, is_one = {row for _, row in members}, len({group for group, _ in members}) == 1
            return Match(rows, is_group=True) if is_one else Match(rows, common.SEVERAL_ROWS)
        if origin.platform and self._agrees(origin):
            return Match.person(self.ids[origin.id])
        named = self.people.called(origin.name)
        if has_our_ids:  # a row with their name and another id is a namesake's
            return Match.person(() if named else self.ids.get(origin.id, ()), BY_ID)
        return Match.person(named, BY_NAME if origin.platform else "")

    def comments(self) -> int | None:
        """They come last, after the maximum and a date that is `-` where there is none."""
        if self.is_english:
            return self.column("Feedback comments")
        last = len(self.header) - 1
        is_date = any(row[last] == "-" for row in self.students)
        return last if last > self.place + 2 and not is_date else None

    def refusal(self, row: Row, grade: float) -> Remark | None:
        if folded(row["Grade can be changed"]) == "no":
            return "NOT filled in: their grade is locked, or overridden in Moodle's gradebook", ""
        if self.maximum and grade > self.maximum:
            return f"NOT filled in: Moodle takes no grade above {self.maximum:g}", f"{grade:g}"
        return None

    def unsubmitted(self, row: Row) -> str:
        """Moodle's download includes drafts."""
        is_open = re.search(r"(?i)\b(draft|no submission|reopened)\b", row["Status"])
        return row["Status"] if is_open else ""

    def remarks(self, row: Row) -> Iterator[Remark]:
        if re.search(r"(?i)\blate\b", row["Status"]):
            yield f"Late, says the worksheet. {LATE_POLICY}", row["Status"]
        for column, usual in self._usual.items():
            if row[column] != usual:
                yield UNUSUAL, f"{self.header[column]}: {row[column]}"

    @cached_property
    def _usual(self) -> dict[int, str]:
        """What most rows say where the status and "can be changed" may be, if we cannot read it."""
        usual = {}
        for column in [*self.group_columns, self.place + 2, self.place + 3]:
            [(cell, count)] = Counter(row[column] for row in self.students).most_common(1)
            if 2 * count > len(self.students) and column < len(self.header) - 1:
                usual[column] = cell
        return {} if self.is_english else usual

    def _agrees(self, origin: Origin) -> bool:
        """Whether the row with this participant id has this name, or no name to compare."""
        # Moodle may put a group's name before the student's, as in `Red-Ann Lee`.
        ends = [origin.name[at + 1 :] for at, sign in enumerate(origin.name) if sign == "-"]
        return any(
            folded(row[self.id_column]) in map(folded, [origin.name + origin.id, self.name_of(row)])
            or set(map(folded, [origin.name, *ends])) & spellings(self.name_of(row))
            for row in (self.students[position] for position in self.ids.get(origin.id, ()))
        )

    def _same_number(self, place: int) -> float | None:
        values = {quantity(row[place]) for row in self.students}
        return values.pop() if len(values) == 1 else None


def _first_filled(row: list[str]) -> int:
    return next(place for place, cell in enumerate(row) if cell.strip())


def feedback_name(origin: Origin, page: str) -> str:
    """Moodle before 4.1 needs the last `_`, and later versions allow it."""
    name = re.sub(r"[_/\\]", " ", origin.name).lstrip(".~ ") or BLIND
    return f"{name}_{origin.id}_assignsubmission_file_/{page}"


ADVICE = (
    "In Moodle, upload the worksheet FIRST: after the zip, Moodle skips every grade in it. Then "
    'choose "Upload multiple feedback files in a zip". It needs Feedback files.'
)
PLATFORM = Platform(owners, Worksheet, feedback_name, ADVICE, LATE_POLICY)
