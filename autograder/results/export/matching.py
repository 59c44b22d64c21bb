"""Which rows of a sheet a piece of work is for. A grade is never put in a row on a guess."""

import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass

from autograder.results.account import Statement
from autograder.results.export import columns
from autograder.results.export.sheets import Sheet, plain
from autograder.students import CANVAS, MOODLE, Origin, folded, spellings

IDENTITIES = ("ID", "SIS User ID", "SIS Login ID", "Student", "Email address", "ID number")
"""With the full name, the columns in which a folder's name or a partner is looked for."""

NO_ROW = "NOT filled in: no row of the sheet is theirs"
SEVERAL_ROWS = "NOT filled in: several rows of the sheet could be theirs"
ANONYMOUS = (
    "NOT filled in: the download was anonymous, and Canvas's sheet has no anonymous ids. Enter "
    "their totals in SpeedGrader, or grade a download with names"
)
BY_NAME = "Matched by name: their participant id is of another assignment than this worksheet"
BY_ID = "Matched by participant id, although the worksheet has another name"


@dataclass(frozen=True)
class Match:
    rows: frozenset[int] = frozenset()
    """Positions in `Sheet.students`."""
    is_group: bool = False
    remark: str = ""
    """What the instructor is told."""

    @property
    def is_sure(self) -> bool:
        return self.is_group or len(self.rows) == 1


def origin_of(statement: Statement) -> Origin:
    """How the platform knows the student. A partner's own submission is not in the download."""
    student = statement.student
    if statement.is_own:
        return statement.record.origin
    return Origin(student.platform, student.name, student.platform_id)


def matches(sheet: Sheet, place: int, statements: list[Statement]) -> list[Match]:
    """One for each statement. `place` is the column of the grade."""
    index, origins = _Index(sheet, place), [origin_of(each) for each in statements]
    # Moodle's ids differ for each assignment. Names tell whose ids this worksheet has.
    agreement: Counter[str] = Counter()
    for statement, origin in zip(statements, origins, strict=True):
        if statement.is_own and origin.platform == MOODLE and origin.id in index.ids:
            agreement[statement.lab] += 1 if index.agrees(origin) else -1
    return [
        index.match(
            origin, origin.name or each.student.name, each.is_own and agreement[each.lab] > 0
        )
        for each, origin in zip(statements, origins, strict=True)
    ]


class _Index:
    def __init__(self, sheet: Sheet, place: int) -> None:
        self.sheet, self.name_column = sheet, columns.full_name(sheet)
        self.ids: dict[str, set[int]] = defaultdict(set)
        self.exact: dict[str, set[int]] = defaultdict(set)
        self.loose: dict[str, set[int]] = defaultdict(set)
        self.groups: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        identities = [self.name_column, *map(sheet.column, IDENTITIES)]
        group_columns = columns.groups(sheet, place)
        for position, (platform_id, row) in enumerate(sheet.students):
            self.ids[platform_id].add(position)
            addresses = [cell for cell in row if "@" in cell and " " not in cell.strip()]
            names = [row[column] for column in identities if column is not None]
            for name in (*names, *addresses, *(address.split("@")[0] for address in addresses)):
                self.exact[_words(name)].add(position)
                for spelling in spellings(name):
                    self.loose[spelling].add(position)
            for spelling in spellings(row[columns.student(sheet)]):  # as the grade files have it
                self.loose[folded(f"{spelling}_{platform_id}")].add(position)
            for group in (row[column] for column in group_columns if folded(row[column])):
                self.groups[folded(group)][plain(group)].add(position)

    def match(self, origin: Origin, name: str, has_our_ids: bool) -> Match:
        if origin.platform not in ("", self.sheet.platform):
            return Match(remark=NO_ROW)
        if origin.anonymous:
            return Match(remark=ANONYMOUS)
        if origin.platform == CANVAS:
            return _person(self.ids.get(origin.id, set()))
        # A group's folder has the group's id, which may be some other student's participant id.
        if alike := self.groups.get(folded(name)):
            if len(alike) == 1 or plain(name) in alike:
                return Match(frozenset(alike.get(plain(name)) or min(alike.values())), True)
            return Match(frozenset().union(*alike.values()), remark=SEVERAL_ROWS)
        if origin.platform and self.agrees(origin):
            return _person(self.ids[origin.id])
        named = self.exact.get(_words(name)) or self.loose.get(folded(name), set())
        if has_our_ids and not named:
            return _person(self.ids.get(origin.id, set()), BY_ID)
        if has_our_ids:  # a namesake's row: this student's own would have their id
            return Match(remark=NO_ROW)
        return _person(named, BY_NAME if origin.platform else "")

    def agrees(self, origin: Origin) -> bool:
        """Whether the row with this participant id has this name, or no name to compare."""
        for position in self.ids.get(origin.id, ()):
            _, row = self.sheet.students[position]
            is_blind = folded(row[self.sheet.id_column]) == folded(origin.name + origin.id)
            if is_blind or self.name_column is None:
                return True
            # Moodle may put a group's name before the student's, as in `Red-Ann Lee`.
            ends = [origin.name[at + 1 :] for at, sign in enumerate(origin.name) if sign == "-"]
            if set(map(folded, [origin.name, *ends])) & spellings(row[self.name_column]):
                return True
        return False


def _person(rows: set[int], remark: str = "") -> Match:
    if len(rows) == 1:
        return Match(frozenset(rows), remark=remark)
    return Match(frozenset(rows), remark=SEVERAL_ROWS if rows else NO_ROW)


def _words(name: str) -> str:
    """`Last, First` and `first_last` alike."""
    return plain(unicodedata.normalize("NFC", " ".join(reversed(name.split(",")))))
