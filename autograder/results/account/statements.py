"""Where one student stands in one lab."""

from dataclasses import dataclass

from autograder.results.account.adjustments import Adjustment
from autograder.results.account.decisions import Settlement
from autograder.results.gradebook import Entry
from autograder.results.records import ATTENTION, GRADED, Record
from autograder.students import Student


@dataclass(frozen=True)
class Statement:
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
    def note(self) -> str:
        """For the instructor."""
        remarks = ["late"] * (self.late and not self.record.late) + self.impossible
        remarks.append(self.record.note)
        if self.settled:
            remarks.append(f"settled: {self.settled.reason}")
        return "; ".join(filter(None, remarks))
