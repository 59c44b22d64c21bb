"""The one account of every mark. Totals, report, feedback and export are all read from it.

It joins the automatic marks in the records, the marks given by hand in the history, and what the
instructor decided: deadlines, adjustments, pairs, and work that was settled or dropped.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

from autograder.course.labs import labs
from autograder.course.marks import Concern
from autograder.results import gradebook
from autograder.results.account import adjustments, decisions
from autograder.results.account.adjustments import Adjustment
from autograder.results.account.decisions import PRACTICE, Drop, Settlement
from autograder.results.account.roster import PAIRS, Remarks, Roster, read_pairs
from autograder.results.history import RETURNED, Change, Entry, History
from autograder.results.opening import opened
from autograder.results.records import ATTENTION, GRADED, Record, Results
from autograder.spreadsheets import number
from autograder.students import Student
from labkit.errors import InputError

__all__ = ["Account", "Statement", "opened"]

Found = TypeVar("Found")
NO_TOTAL = "no total"


@dataclass(frozen=True)
class Statement:
    """Where one student stands in one lab."""

    student: Student
    key: str
    record: Record
    """The work that counts for them: their own, or a partner's."""
    entries: list[Entry]
    """The marks that count."""
    uncounted: list[Entry]
    """The marks of what is dropped, or for practice. They are only for the feedback."""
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
    def out_of(self) -> str:
        if self.total is None or self.dropped:
            return NO_TOTAL
        return f"{number(self.total)} of {number(self.max_total)}"

    @property
    def impossible(self) -> list[str]:
        """The marks that a person must correct."""
        return [entry.fault for entry in self.entries if entry.fault]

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

    def __init__(self, results: Results) -> None:
        self.results, self.remarks = results, Remarks()
        self.decisions, self.history = decisions.load(results), History(results)
        self._from_class: dict[tuple[str, str], list[Concern]] = {}
        records = [record for key in results.students() for record in self._own(key).values()]
        self.roster = Roster(records)
        self._points = {record.lab: record.worth for record in records if record.worth}
        self._teams = self._read(read_pairs) or {}
        self._adjustments = self._read(adjustments.read) or {}
        self.remarks.errors += self._twice_late()
        if not self.remarks.errors:
            results.backup.keep_edits()
        self._from_class = dict(self._compare_reviews())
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

    def overrides(self, chosen: Collection[str], only_ended: bool = False) -> Iterator[str]:
        """The automatic marks that a person replaced, and why."""
        for statement in (each for each in self if each.is_own and each.lab in chosen):
            for entry in (entry for entry in statement.entries if entry.is_exercise):
                what = f"{statement.student.label}, {statement.lab}, {entry.name}"
                points, automatic = number(entry.points), number(entry.automatic)
                if entry.ended:
                    earlier = number(entry.ended.over(entry.ended.automatic))
                    yield f"{what}: {points} counts, and not the {earlier} for an earlier answer"
                elif entry.by_hand and not only_ended:
                    why = " ".join(entry.comment.split()) or "no reason was given"
                    yield f"{what}: {points} in place of {automatic}, by {entry.marker}: {why}"

    def note_returned(self, chosen: Collection[str], partial: bool) -> None:
        """Remember the totals that go out, so that any later change is said."""
        now = {(each.key, each.lab): each for each in self if each.lab in chosen}
        returned = self._returned()
        for key, lab in sorted({*now, *(each for each in returned if each[1] in chosen)}):
            statement = now.get((key, lab))
            total = statement.out_of if statement else NO_TOTAL
            goes_out = not statement or statement.is_final or partial
            if goes_out and total != returned.get((key, lab), NO_TOTAL):
                self.history.add(Change(kind=RETURNED, student=key, lab=lab, comment=total))
        self.history.save()

    def write_gradebook(self) -> None:
        own = (record for key in self.results.students() for record in self.results.of(key))
        totals = ((record, self._statement(record.key, record).total) for record in own)
        worth = {
            (lab, name): 0 if self.decisions.dropped("", lab, name) else points
            for lab in self.roster.labs
            for name, points in self.items(lab).items()
        }
        with gradebook.opened(self.results.course) as book:
            gradebook.write(book, self.history, totals, worth)

    def surprises(self) -> Iterator[str]:
        """Where a total is not what the student was told, or has reason to expect."""
        returned = self._returned()
        misled: dict[tuple[str, str, str, str], list[str]] = defaultdict(list)
        for each in self:
            who, lab, record = each.student.label, each.lab, each.record
            if (then := returned.pop((each.key, lab), NO_TOTAL)) not in (NO_TOTAL, each.out_of):
                yield f"{who}, {lab}: {then} was returned, and it is now {each.out_of}."
            for name in record.worth:
                reason = each.dropped_items.get(name)
                if name in record.practice and not reason:
                    misled[lab, name, "counts, but is for practice", "--reason TEXT"].append(who)
                elif reason == PRACTICE and name in record.answers and name not in record.practice:
                    misled[lab, name, "is left out, but counts", "--undo"].append(who)
        for (key, lab), then in returned.items():
            if then != NO_TOTAL:
                yield f"{key}, {lab}: {then} was returned, and there is now {NO_TOTAL}."
        for (lab, name, what, how), students in misled.items():
            yield (
                f"{lab}: {name} {what} in the notebooks of {', '.join(students)}. To follow "
                f"those: autograder drop DIR --lab {lab} --item {name} {how}"
            )

    def _twice_late(self) -> Iterator[str]:
        """A row that was typed for late work before there was a `--late-penalty`."""
        for key, lab in (each for each in self._adjustments if each[1] in self.decisions.deadlines):
            losses = [
                a for s in self.of(key) if s.lab == lab for a in s.adjustments if a.change < 0
            ]
            if sum(bool(re.search(r"(?i)\blate", each.reason)) for each in losses) > 1:
                yield (
                    f"{adjustments.FILE}: {self.roster.students[key].label} would lose points "
                    f"twice for a late {lab}. Delete their row, or give another reason."
                )

    def _returned(self) -> dict[tuple[str, str], str]:
        return {(c.student, c.lab): c.comment for c in self.history.changes if c.kind == RETURNED}

    def _read(self, read: Callable[[Path, Roster, Remarks], Found]) -> Found | None:
        try:
            return read(self.results.root, self.roster, self.remarks)
        except InputError as error:
            self.remarks.errors.append(f"{error} Deleting it brings back the last good copy.")
            return None

    def _team(self, key: str, lab: str) -> list[str]:
        return self._teams.get(key, {}).get(lab, [key])

    def _own(self, key: str) -> dict[str, Record]:
        """By lab. A file whose lab could not be told has the lab that it was settled for."""
        records = {record.lab: record for record in self.results.of(key)}
        for lab, record in records.items():
            if more := self._from_class.get((key, lab)):
                found = replace(record.grading, concerns=record.grading.concerns + more)
                records[lab] = replace(record, grading=found)
        settled = self.decisions.settled(records[""]) if "" in records else None
        if settled and settled.lab not in records:
            records[settled.lab] = replace(records.pop(""), lab=settled.lab)
        return records

    def _compare_reviews(self) -> Iterator[tuple[tuple[str, str], list[Concern]]]:
        for lab in (name for name in self.roster.labs if name in labs() and labs()[name].is_review):
            from autograder.review import class_concerns  # slow to import

            authors = (key for key in self.roster.students if self._author(key, lab) == key)
            marks = {key: self._own(key)[lab].marks or {} for key in authors}
            for key, concerns in class_concerns(marks, partial(self.together, lab=lab)).items():
                yield (key, lab), concerns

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
        lab, entries = record.lab, self.history.entries(record)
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
        changes = [
            adjustment
            for owner in (adjustments.EVERYONE, *owners)
            for adjustment in self._adjustments.get((owner, lab), ())
        ]
        late = record.late
        if (deadline := self.decisions.deadlines.get(lab)) and record.origin.time:
            handed_in = datetime.fromisoformat(record.origin.time)
            days, penalty = adjustments.lateness(deadline, handed_in, changes, most)
            late, changes = days > 0, changes + penalty
        return Statement(
            self.roster.students[key],
            key,
            record,
            [entry for entry in entries if entry.name not in dropped],
            [entry for entry in entries if entry.name in dropped],
            max_total=round(most, 2) if lab else None,
            dropped_items=dropped,
            adjustments=changes,
            partners=[self.roster.students[k].name for k in self._team(key, lab) if k != key],
            late=late,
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
