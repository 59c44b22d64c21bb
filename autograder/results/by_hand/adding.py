"""Take in files of marks, from a marking page or a spreadsheet. Say what was left out, and why."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder import spreadsheets
from autograder.course.guides import guides
from autograder.course.labs import labs
from autograder.results import answers, gradebook
from autograder.results.account import Account
from autograder.results.account.roster import one_of
from autograder.results.by_hand import anonymity, versions
from autograder.results.gradebook import Entry
from autograder.results.records import Record
from labkit.errors import InputError

TAKE_BACK = "automatic"


@dataclass(frozen=True)
class TypedMark:
    where: str
    student: str
    lab: str
    item: str
    points: float | None
    """None takes back a mark that was given by hand."""
    comment: str
    marker: str
    criteria: tuple[int, ...]
    """The numbers of the criteria that were met, from 1."""
    version: str


@dataclass
class MarksFile:
    rows: list[TypedMark] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read(path: Path, encoding: str | None = None) -> MarksFile:
    table = spreadsheets.read_columns(path, ("student", "item", "points"), encoding)
    file, blank = MarksFile(notes=[table.note] if table.note else []), 0
    for row in table.rows:
        if row["automatic"] and not row["marker"]:
            continue  # the automatic marks of a marks.csv
        # `1,5` typed between commas has its 5 in the next column.
        is_split = row["points"].isdecimal() and row["comment"].isdecimal()
        try:
            if row.beyond or is_split and table.separator == ",":
                raise InputError(
                    f"A value seems to be split by {table.separator!r}. Put it in quotation marks."
                )
            if row["points"]:
                file.rows.append(_typed(row, path.stem))
            else:
                blank += 1
        except InputError as fault:
            file.faults.append(f"{row.where}: {fault}")
    if blank:
        file.notes.append(f"{path.name}: rows with no points are skipped ({blank:,}).")
    return file


def _typed(row: spreadsheets.Row, file_name: str) -> TypedMark:
    typed, points = row["points"], spreadsheets.quantity(row["points"])
    if (points is None or points < 0) and typed.casefold() != TAKE_BACK:
        raise InputError(f"{typed!r} is not a mark. Write a number from 0 up, such as 2 or 1.5.")
    return TypedMark(
        row.where,
        row["student"],
        row["lab"],
        row["item"],
        None if points is None else round(points, 2),
        row["comment"].replace("\r\n", "\n"),
        row["marker"] or file_name,
        tuple(map(int, re.findall(r"\d{1,3}", row["criteria"]))),
        row["version"].casefold(),
    )


@dataclass
class Added:
    taken: int = 0
    known: int = 0
    """Marks that the gradebook had already."""
    conflicts: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    """Marks for an answer that has changed since."""
    faults: list[str] = field(default_factory=list)


def add(account: Account, rows: Iterable[TypedMark], overwrite: bool = False) -> Added:
    """Take the rows in order, and commit them together."""
    adder = _Adder(account, overwrite)
    for row in rows:
        try:
            adder.add(row)
        except InputError as fault:
            adder.added.faults.append(f"{row.where}: {fault}")
    account.book.db.commit()
    return adder.added


class _Adder:
    def __init__(self, account: Account, overwrite: bool) -> None:
        self.results, self.book = account.results, account.book
        self.overwrite, self.added = overwrite, Added()
        self.handed_out = {} if overwrite else versions.handed_out(self.results)
        self.account = account
        self.coded = {anonymity.code(key): key for key in account.roster.students}
        self.records: dict[str, dict[str, Record]] = {}
        self.answers: dict[tuple[str, str], dict[str, answers.Answer]] = {}

    def add(self, row: TypedMark) -> None:
        record, entry = self._find(row)
        if row.points is not None and row.points > entry.max_points:
            raise InputError(f"{entry.name} has {entry.max_points:g} points, not {row.points:g}.")
        current = self._answer(record, entry.name)
        marked = row.version or self.handed_out.get(anonymity.answer_id(record, entry.name))
        is_outdated = bool(current and marked and not current.has_digest(marked))
        what = f"{record.student.label}, {record.lab}, {entry.name}"
        new = f"{_mark(row.points, row.comment)} from {row.marker} ({row.where})"
        old = entry.points if entry.impossible is None else entry.impossible
        both = f"{what}: {_mark(old, entry.comment)} from {entry.marker}, then {new}"
        # A row with no comment agrees with any comment, and a comment may be added to a mark.
        agrees = row.points == old and (row.comment in ("", entry.comment) or not entry.comment)

        if not entry.by_hand:
            self._take(record, entry, row)
            if is_outdated and row.points is not None:
                grade = self.book.find_grade(entry.name, record.lab, record.lab, record.key)
                grade.needs_manual_grade = True
                self.added.outdated.append(f"{what}: {new} counts until it is marked again")
        elif is_outdated or entry.waiting and agrees and not (row.version or self.overwrite):
            state = "waits to be marked again" if entry.waiting else "has a newer mark"
            self.added.outdated.append(f"{what}: {state}, so {new} changes nothing")
        elif agrees:
            self._confirm(record, entry, row)
        elif self.overwrite or entry.waiting and row.version:
            self._take(record, entry, row)
            self.added.replaced.append(both)
        else:
            self.added.conflicts.append(both)

    def _confirm(self, record: Record, entry: Entry, row: TypedMark) -> None:
        """The points stay. The row may bring a comment, other ticks, or a look at a new version."""
        row = replace(row, comment=row.comment or entry.comment)
        ticked = _criteria(record, entry, row)
        is_reticked = row.marker == entry.marker and ticked not in ((), entry.criteria)
        if entry.waiting or is_reticked:
            self._take(record, entry, row)
        elif row.comment != entry.comment:
            kept = entry.points, row.comment, entry.marker, entry.criteria
            gradebook.give(self.book, record, entry.name, *kept)
            self.added.taken += 1
        else:
            self.added.known += 1

    def _take(self, record: Record, entry: Entry, row: TypedMark) -> None:
        comment = row.comment if row.comment or entry.by_hand else None
        criteria = _criteria(record, entry, row)
        gradebook.give(self.book, record, entry.name, row.points, comment, row.marker, criteria)
        self.added.taken += 1

    def _find(self, row: TypedMark) -> tuple[Record, Entry]:
        """A mark for a partner is a mark for the work that they share."""
        key = self.coded.get(row.student.upper()) or self.account.roster.require(row.student)
        if key not in self.records:
            work = (statement.record for statement in self.account.of(key))
            self.records[key] = {r.lab: r for r in work if r.marks is not None}
        lab = one_of(row.lab, labs(), "lab") if row.lab else ""
        theirs = [record for record in self.records[key].values() if lab in ("", record.lab)]
        if not theirs:
            raise InputError(f"{row.student} has no graded notebook of {lab or 'any lab'}.")
        items = [(r, entry) for r in theirs for entry in gradebook.entries(self.book, r)]
        name = one_of(row.item, dict.fromkeys(entry.name for _, entry in items), "item")
        found = [(record, entry) for record, entry in items if entry.name == name]
        if len(found) > 1:
            raise InputError(f"Several labs have {name}. Say which, in a column called lab.")
        return found[0]

    def _answer(self, record: Record, item: str) -> answers.Answer | None:
        if (work := (record.key, record.lab)) not in self.answers:
            self.answers[work] = answers.of(self.results, record).questions
        return self.answers[work].get(item)


def _criteria(record: Record, entry: Entry, row: TypedMark) -> tuple[str, ...]:
    """Those ticked, unless they do not add up: someone has then typed other points over them."""
    guide = guides(record.lab).get(entry.name)
    met = [c for n, c in enumerate(guide.criteria if guide else (), start=1) if n in row.criteria]
    adds_up = math.isclose(sum(c.points for c in met), row.points or 0, abs_tol=0.005)
    return tuple(criterion.text for criterion in met) if adds_up else ()


def _mark(points: float | None, comment: str) -> str:
    said = f' "{" ".join(comment.split())[:40]}"' if comment else ""
    return ("the automatic mark" if points is None else f"{points:g}") + said
