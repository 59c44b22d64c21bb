"""Take in files of marks, from a marking page or a spreadsheet. Say what was left out, and why."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from autograder import spreadsheets
from autograder.course.guides import as_asked, guides
from autograder.course.labs import labs
from autograder.results import answers
from autograder.results.account import Account
from autograder.results.account.roster import one_of
from autograder.results.by_hand import anonymity
from autograder.results.history import Entry
from autograder.results.records import HANDED_OUT, Record, Results
from labkit.errors import InputError

TAKE_BACK = "automatic"


@dataclass(frozen=True)
class TypedMark:
    where: str
    student: str
    lab: str
    item: str
    points: float | None
    """None leaves the automatic mark."""
    comment: str
    marker: str
    criteria: tuple[int, ...]
    """The numbers of the criteria that were met, from 1."""
    version: str
    guide: str
    only_comments: bool
    """Whether the points were left as they were, or empty."""
    is_copied: bool
    """Whether it is a row of our own `marks.csv`, which nobody need have looked at."""


@dataclass
class MarksFile:
    rows: list[TypedMark] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read(path: Path, encoding: str | None = None) -> MarksFile:
    table = spreadsheets.read_columns(path, ("student", "item", "points"), encoding)
    file = MarksFile(notes=[table.note] if table.note else [])
    skipped: Counter[str] = Counter()
    for row in table.rows:
        # `1,5` typed between commas has its 5 in the next column.
        is_split = row["points"].isdecimal() and row["comment"].isdecimal()
        try:
            if row.beyond or is_split and table.separator == ",":
                raise InputError(
                    f"A value seems to be split by {table.separator!r}. Put it in quotation marks."
                )
            typed = _typed(row, path.stem)
            if not typed.only_comments or typed.comment:
                file.rows.append(typed)
            elif typed.criteria:
                raise InputError("It has criteria, but no points.")
            else:
                skipped[
                    "that repeat the automatic mark" if row["points"] else "with no points"
                ] += 1
        except InputError as fault:
            file.faults.append(f"{row.where}: {fault}")
    file.notes += [f"{path.name}: rows {why} are skipped ({n:,})." for why, n in skipped.items()]
    return file


def _typed(row: spreadsheets.Row, file_name: str) -> TypedMark:
    typed, points = row["points"], spreadsheets.quantity(row["points"])
    if (points is None or points < 0) and typed.casefold() not in ("", TAKE_BACK):
        raise InputError(f"{typed!r} is not a mark. Write a number from 0 up, such as 2 or 1.5.")
    automatic = None if row["marker"] else spreadsheets.quantity(row["automatic"])
    only_comments = not typed or points is not None and points == automatic
    return TypedMark(
        row.where,
        row["student"],
        row["lab"],
        row["item"],
        None if points is None or only_comments else round(points, 2),
        row["comment"].replace("\r\n", "\n"),
        row["marker"] or file_name,
        tuple(map(int, re.findall(r"\d{1,3}", row["criteria"]))),
        row["version"].casefold(),
        row["guide"].casefold(),
        only_comments,
        is_copied="automatic" in row.titles,
    )


def note_handed_out(account: Account, chosen: Collection[str]) -> None:
    """Remember the version of each answer that the marking pages now hold."""
    versions = _handed_out(account.results) | {
        anonymity.answer_id(record, entry.name): record.answers[entry.name]
        for record, entries in account.counted()
        for entry in entries
        if record.lab in chosen and entry.waiting and entry.name in record.answers
    }
    account.results.store(account.results.records / HANDED_OUT, json.dumps(versions).encode())


def _handed_out(results: Results) -> dict[str, str]:
    path = results.records / HANDED_OUT
    return json.loads(path.read_bytes()) if path.exists() else {}


@dataclass
class Added:
    taken: int = 0
    known: int = 0
    """Marks that were there already."""
    conflicts: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    """Marks for an answer that has changed since."""
    faults: list[str] = field(default_factory=list)


def add(account: Account, rows: Iterable[TypedMark], overwrite: bool = False) -> Added:
    """Take the rows in order, and save them together."""
    adder = _Adder(account, overwrite)
    for row in rows:
        try:
            adder.add(row)
        except InputError as fault:
            adder.added.faults.append(f"{row.where}: {fault}")
    account.history.save()
    return adder.added


class _Adder:
    def __init__(self, account: Account, overwrite: bool) -> None:
        self.results, self.history = account.results, account.history
        self.overwrite, self.added = overwrite, Added()
        self.handed_out = {} if overwrite else _handed_out(self.results)
        self.account = account
        self.coded = {anonymity.code(key): key for key in account.roster.students}
        self.records: dict[str, dict[str, Record]] = {}
        self.answers: dict[tuple[str, str], dict[str, answers.Answer]] = {}

    def add(self, row: TypedMark) -> None:
        record, entry = self._find(row)
        given = entry.ended or entry.given
        old = given.over(given.automatic) if given.by_hand else None
        if row.points is not None and row.points > entry.max_points and row.points != old:
            raise InputError(f"{entry.name} has {entry.max_points:g} points, not {row.points:g}.")
        answer = self._answer(record, entry.name)
        marked = row.version or self.handed_out.get(anonymity.answer_id(record, entry.name), "")
        earlier = marked if answer and marked and not answer.has_digest(marked) else ""
        what = f"{record.student.label}, {record.lab}, {entry.name}"
        new = f"{_mark(row.points, row.comment)} from {row.marker} ({row.where})"
        both = f"{what}: {_mark(old, given.comment)} from {given.marker}, then {new}"
        # A row with no comment agrees with any comment, and a comment may be added to a mark.
        agrees = row.comment in ("", given.comment) or not given.comment
        agrees = agrees and (row.only_comments or row.points == old)
        is_looked_at = bool(row.version) or self.overwrite and not row.is_copied

        if row.only_comments:
            if agrees or self.overwrite:
                self._give(record, entry, row, comment=row.comment)
            else:
                self.added.conflicts.append(f"{what}: another comment is there ({row.where})")
        elif not given.by_hand or entry.ended and not agrees:
            self._take(record, entry, row, earlier)
            if earlier and row.points is not None:
                self.added.outdated.append(f"{what}: {new} counts until it is marked again")
        elif earlier or (entry.is_outdated or entry.ended) and agrees and not is_looked_at:
            state = "waits to be marked again" if entry.waiting else "has a newer mark"
            self.added.outdated.append(f"{what}: {state}, so {new} changes nothing")
        elif agrees and not (entry.is_outdated or entry.ended):
            self._confirm(record, entry, row)
        elif self.overwrite or entry.waiting and row.version:
            self._take(record, entry, row)
            self.added.replaced += [both] * (not agrees)
        else:
            self.added.conflicts.append(both)

    def _confirm(self, record: Record, entry: Entry, row: TypedMark) -> None:
        """The points stay. The row may bring a comment, or its marker's later ticks."""
        if row.version and row.marker == entry.marker:
            self._take(record, entry, row)
        else:
            self._give(record, entry, row, comment=row.comment or entry.comment)

    def _take(self, record: Record, entry: Entry, row: TypedMark, earlier: str = "") -> None:
        guide = guides(record.lab).get(entry.name) if record.lab in labs() else None
        if guide and (answer := self._answer(record, entry.name)):
            guide = as_asked(guide, answer.question)
        is_same = guide and row.guide in ("", guide.digest)  # or other criteria were ticked
        criteria = enumerate(guide.criteria if guide and is_same else (), start=1)
        self._give(
            record,
            entry,
            row,
            points=row.points,
            extra_credit=0,
            marker=row.marker,
            comment=row.comment or ("" if entry.by_hand or row.version else entry.comment),
            criteria=tuple(each.text for number, each in criteria if number in row.criteria),
            version=earlier or record.answers.get(entry.name, ""),
        )

    def _give(self, record: Record, entry: Entry, row: TypedMark, **fields: object) -> None:
        if not entry.ended and all(getattr(entry.given, k) == v for k, v in fields.items()):
            self.added.known += 1
        else:
            self.history.give(record, entry.name, **fields, source=row.where)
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
        items = [(r, entry) for r in theirs for entry in self.history.entries(r)]
        name = one_of(row.item, dict.fromkeys(entry.name for _, entry in items), "item")
        found = [(record, entry) for record, entry in items if entry.name == name]
        if len(found) > 1:
            raise InputError(f"Several labs have {name}. Say which, in a column called lab.")
        return found[0]

    def _answer(self, record: Record, item: str) -> answers.Answer | None:
        if (work := (record.key, record.lab)) not in self.answers:
            self.answers[work] = answers.of(self.results, record).questions
        return self.answers[work].get(item)


def _mark(points: float | None, comment: str) -> str:
    said = f' "{" ".join(comment.split())[:40]}"' if comment else ""
    return ("the automatic mark" if points is None else f"{points:g}") + said
