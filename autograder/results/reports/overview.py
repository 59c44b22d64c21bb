"""What the class report shows, counted from the students' statements."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.results.account import Statement
from autograder.results.account.decisions import Drop


@dataclass
class ItemCounts:
    max_points: float = 0
    points: float = 0
    marked: int = 0
    by_hand: int = 0
    waiting: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    """Of the automatic check. Empty for a written answer."""


class LabOverview:
    """Work that partners share is counted once."""

    def __init__(self, name: str, rows: list[Statement]) -> None:
        self.name, self.rows = name, rows
        self.totals = [row.total for row in rows if row.total is not None]
        self.items: dict[str, ItemCounts] = defaultdict(ItemCounts)
        self.reviews: list[tuple[str, str]] = []
        """For each reviewed case, the problem that it had and the one that was named."""
        made: dict[tuple[str, str], list[Statement]] = defaultdict(list)
        for row, entry in ((own, entry) for own in rows if own.is_own for entry in own.entries):
            counts = self.items[entry.name]
            counts.max_points = entry.max_points
            counts.points += entry.points or 0
            counts.marked += entry.points is not None
            counts.by_hand += entry.by_hand
            counts.waiting += entry.waiting
            if mark := (row.record.marks or {}).get(entry.name):
                counts.outcomes[mark.outcome] += 1
                if mark.details.get("said"):
                    self.reviews.append((mark.details["problem"], mark.details["said"]))
                if mark.mistake:
                    made[entry.name, mark.mistake].append(row)
        self.unmarked = sum(counts.waiting for counts in self.items.values())
        self.mistakes = sorted(made.items(), key=lambda each: -len(each[1]))
        """Each exercise and label, with those who made that mistake. The commonest is first."""

    def judgement(self) -> Iterator[tuple[str, list[bool], list[bool], Counter[str]]]:
        """For each problem: was it missed, case by case; was it imagined; what was said instead."""
        for kind in ("slice", "drift", "leak"):
            missed = [said != kind for had, said in self.reviews if had == kind]
            imagined = [said == kind for had, said in self.reviews if had != kind]
            instead = Counter(said for had, said in self.reviews if had == kind != said)
            yield kind, missed, imagined, instead


def by_lab(statements: list[Statement]) -> list[LabOverview]:
    """The lab with the most students first."""
    rows = defaultdict(list)
    for each in statements:
        if each.lab and not each.dropped:
            rows[each.lab].append(each)
    return [LabOverview(lab, rows[lab]) for lab in sorted(rows, key=lambda n: (-len(rows[n]), n))]


def notes(statement: Statement, drops: list[Drop]) -> str:
    """What is special about one student's total."""
    found = [statement.note] if statement.is_own else ["late"] * statement.late
    if not statement.is_own:
        found.append(f"the work was handed in by {statement.record.student.label}")
    found += [f"adjusted by {each.written}: {each.reason}" for each in statement.adjustments]
    found += [
        f"{name} is dropped: {reason}"
        for name, reason in statement.dropped_items.items()
        if Drop(None, statement.lab, name) not in drops
    ]
    return "; ".join(filter(None, found))
