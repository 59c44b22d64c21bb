"""The one account of every mark. Totals, report, feedback and export are all read from it.

It joins the automatic marks in the records, the marks given by hand in the gradebook, and what
the instructor decided: adjustments, pairs, and work that was settled or dropped.
"""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from nbgrader.api import Gradebook

from autograder.course.labs import labs
from autograder.results import gradebook
from autograder.results.account import adjustments, decisions
from autograder.results.account.adjustments import Adjustment
from autograder.results.account.decisions import Drop, Settlement
from autograder.results.account.roster import PAIRS, Remarks, Roster, read_pairs
from autograder.results.gradebook import Entry
from autograder.results.records import ATTENTION, GRADED, Record, Results
from autograder.students import Student
from labkit.errors import InputError

Found = TypeVar("Found")


@contextlib.contextmanager
def opened(folder: Path) -> Iterator[tuple[Results, Gradebook]]:
    """A folder of results, locked, and its gradebook."""
    results = Results(folder)
    if not results.records.is_dir() or not (results.course / gradebook.FILE).exists():
        raise InputError(f"{folder} holds no grades. Give the --out of `autograder grade`.")
    with results.locked(), gradebook.opened(results.course) as book:
        yield results, book


@dataclass(frozen=True)
class Statement:
    """Where one student stands in one lab."""

    student: Student
    key: str
    record: Record
    """The work that counts for them: their own, or a partner's."""
    entries: list[Entry]
    """The marks that count."""
    max_total: float | None
    dropped_items: dict[str, str]
    """The reason for each exercise or question that does not count."""
    adjustments: list[Adjustment]
    partners: list[str]
    late: bool
    settled: Settlement | None
    dropped: str
    """Why none of this work counts. Empty if it counts."""

    @property
    def lab(self) -> str:
        return self.record.lab

    @property
    def is_own(self) -> bool:
        return self.key == self.record.key

    @property
    def unmarked(self) -> int:
        return sum(entry.waiting for entry in self.entries)

    @property
    def earned(self) -> float | None:
        """The sum of the marks. None while nothing has been graded, by us or by a person."""
        if self.settled and self.settled.points is not None:
            return self.settled.points
        has_marks = self.record.marks or any(
            e.marker and e.points is not None for e in self.entries
        )
        if not self.entries or self.unmarked and not has_marks:
            return None
        return round(sum(entry.points or 0 for entry in self.entries), 2)

    @property
    def total(self) -> float | None:
        """After adjustments, and never below 0."""
        if (earned := self.earned) is None:
            return None
        return max(0, round(earned + sum(each.points(earned) for each in self.adjustments), 2))

    @property
    def impossible(self) -> list[str]:
        return [
            f"{entry.name} was given {entry.impossible:g} of {entry.max_points:g} by hand, "
            "which does not count"
            for entry in self.entries
            if entry.impossible is not None
        ]

    @property
    def status(self) -> str:
        if self.impossible:
            return ATTENTION
        return GRADED if self.settled else self.record.status

    @property
    def is_final(self) -> bool:
        """Whether nothing waits for a person, so that the total may be returned."""
        return self.total is not None and not self.unmarked and self.status != ATTENTION

    @property
    def note(self) -> str:
        """For the instructor."""
        remarks = ["late"] * (self.late and not self.record.late) + self.impossible
        remarks.append(self.record.note)
        if self.settled:
            remarks.append(f"settled: {self.settled.reason}")
        return "; ".join(filter(None, remarks))


class Account:
    """It holds names and decisions, and reads the marks one student at a time."""

    def __init__(self, results: Results, book: Gradebook) -> None:
        self.results, self.book, self.remarks = results, book, Remarks()
        self.decisions = decisions.load(results)
        self.roster = Roster(r for key in results.students() for r in self._own(key).values())
        self._overdue = gradebook.overdue(book)
        self._points = gradebook.points(book)
        self._teams = self._read(read_pairs) or {}
        self._adjustments = self._read(adjustments.read) or {}
        self.remarks.warnings += self._loose_ends()

    def __iter__(self) -> Iterator[Statement]:
        """Every statement that counts."""
        for key in sorted(self.roster.students):
            yield from (statement for statement in self.of(key) if not statement.dropped)

    def of(self, key: str) -> list[Statement]:
        """A student's statements, dropped ones too. There is at most one for each lab."""
        records = self._own(key)
        for lab in self._teams.get(key, {}):
            if (author := self._author(key, lab)) and author != key:
                records[lab] = self._own(author)[lab]
        return [self._statement(key, records[lab]) for lab in sorted(records)]

    def counted(self) -> Iterator[tuple[Record, list[Entry]]]:
        """Each submission that counts for anyone, once, with its marks that count."""
        for key in self.results.students():
            for lab, record in self._own(key).items():
                if any(self._author(member, lab) == key for member in self._team(key, lab)):
                    yield record, self._statement(key, record).entries

    def together(self, key: str, other: str, lab: str) -> bool:
        """Whether these two are declared to work together on this lab."""
        return other in self._team(key, lab)

    def max_total(self, lab: str) -> float:
        """The lab's points, but for those dropped for everyone."""
        worth = self.items(lab).items()
        return round(sum(most for n, most in worth if not self.decisions.dropped("", lab, n)), 2)

    def items(self, lab: str) -> dict[str, float]:
        """What each exercise and question is worth."""
        current = labs()[lab].exercises | labs()[lab].questions if lab in labs() else {}
        return self._points.get(lab) or current

    def _read(self, read: Callable[[Path, Roster, Remarks], Found]) -> Found | None:
        try:
            return read(self.results.root, self.roster, self.remarks)
        except InputError as error:
            self.remarks.errors.append(str(error))
            return None

    def _team(self, key: str, lab: str) -> list[str]:
        return self._teams.get(key, {}).get(lab, [key])

    def _own(self, key: str) -> dict[str, Record]:
        """By lab. A file whose lab could not be told has the lab that it was settled for."""
        records = {record.lab: record for record in self.results.of(key)}
        settled = self.decisions.settled(records[""]) if "" in records else None
        if settled and settled.lab not in records:
            records[settled.lab] = replace(records.pop(""), lab=settled.lab)
        return records

    def _has_work(self, key: str, lab: str) -> bool:
        """The work of a student who has left the course still counts for their partners."""
        return lab in self.roster.handed_in[key] and Drop(key, lab) not in self.decisions.drops

    def _author(self, key: str, lab: str) -> str | None:
        """Whose work counts for this student: their own if they have any, or else a partner's."""
        left_out = Drop(key) if lab in self.roster.handed_in[key] else Drop(key, lab)
        if Drop(key) in self.decisions.drops or left_out in self.decisions.drops:
            return None
        return next((k for k in (key, *self._team(key, lab)) if self._has_work(k, lab)), None)

    def _statement(self, key: str, record: Record) -> Statement:
        lab, entries = record.lab, gradebook.entries(self.book, record)
        # What is decided about a piece of work holds for everyone who shares it.
        worth = self.items(lab)
        owners = list(dict.fromkeys([record.key, key]))
        dropped = {
            name: reason
            for name in worth
            for owner in owners
            if (reason := self.decisions.dropped(owner, lab, name))
        }
        most = sum(points for name, points in worth.items() if name not in dropped)
        return Statement(
            self.roster.students[key],
            key,
            record,
            [entry for entry in entries if entry.name not in dropped],
            max_total=round(most, 2) if lab else None,
            dropped_items=dropped,
            adjustments=[
                adjustment
                for owner in (adjustments.EVERYONE, *owners)
                for adjustment in self._adjustments.get((owner, lab), ())
            ],
            partners=[self.roster.students[k].name for k in self._team(key, lab) if k != key],
            late=record.late or (record.key, lab) in self._overdue,
            settled=self.decisions.settled(record),
            dropped=self.decisions.dropped(key, lab) if key == record.key else "",
        )

    def _loose_ends(self) -> Iterator[str]:
        for key, lab in self._adjustments:
            if key != adjustments.EVERYONE and self._author(key, lab) is None:
                who = self.roster.students[key].label
                yield f"{adjustments.FILE}: {who} has no {lab} that counts, so nothing is adjusted."
        for key, teams in self._teams.items():
            for lab, team in teams.items():
                authors = [self.roster.students[k].label for k in team if self._has_work(k, lab)]
                if len(authors) > 1 and key == team[0]:
                    yield (
                        f"{PAIRS}: {' and '.join(authors)} each handed in {lab}, and each "
                        "has their own marks. For one submission to count for all, set the others "
                        f"aside with `autograder drop DIR --student NAME --lab {lab}`."
                    )
