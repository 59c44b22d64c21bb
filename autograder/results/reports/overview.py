"""What the class report shows, gathered one statement at a time and holding no student's work."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from autograder.results.account import Statement
from autograder.results.account.decisions import Drop
from autograder.results.records import ATTENTION, Record


@dataclass(frozen=True, slots=True)
class Standing:
    """One student in one lab."""

    student: str
    key: str
    lab: str
    total: float | None
    max_total: float | None
    automatic: float | None
    unmarked: int
    status: str
    remarks: list[str]
    work: Record
    """Without its marks."""


@dataclass(frozen=True)
class Attention:
    row: Standing
    why: str
    kind: str
    """`impossible`, `unreadable`, `ungraded` or `doubtful`: it decides what to do."""


@dataclass
class ItemCounts:
    max_points: float = 0
    points: float = 0
    marked: int = 0
    by_hand: int = 0
    waiting: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    """Of the automatic check. Empty for a written answer."""


@dataclass
class Mistake:
    exercise: str
    label: str
    example: str
    """What one of the students who made it was told."""
    students: list[Standing] = field(default_factory=list)


@dataclass
class LabCounts:
    rows: list[Standing] = field(default_factory=list)
    items: dict[str, ItemCounts] = field(default_factory=lambda: defaultdict(ItemCounts))
    mistakes: dict[tuple[str, str], Mistake] = field(default_factory=dict)
    problems: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """For each problem that a reviewed case had, how often students gave each answer."""

    @property
    def totals(self) -> list[float]:
        return [row.total for row in self.rows if row.total is not None]

    @property
    def unmarked(self) -> int:
        return sum(counts.waiting for counts in self.items.values())

    @property
    def judgement(self) -> Iterator[tuple[str, int, int, int, int, list[tuple[str, int]]]]:
        """For each problem: missed, of how many; imagined, of how many; what was said instead."""
        said = sum(self.problems.values(), Counter())
        for kind in ("slice", "drift", "leak"):
            answers = self.problems.get(kind, Counter())
            found, present = answers[kind], answers.total()
            instead = [each for each in answers.most_common() if each[0] != kind]
            yield (
                kind,
                present - found,
                present,
                said[kind] - found,
                said.total() - present,
                instead,
            )

    @property
    def commonest(self) -> list[Mistake]:
        return sorted(self.mistakes.values(), key=lambda mistake: -len(mistake.students))


@dataclass
class Overview:
    drops: list[Drop]
    labs: dict[str, LabCounts] = field(default_factory=lambda: defaultdict(LabCounts))
    attention: list[Attention] = field(default_factory=list)
    dropped: list[tuple[Standing, str]] = field(default_factory=list)

    @property
    def largest_first(self) -> list[tuple[str, LabCounts]]:
        return sorted(self.labs.items(), key=lambda lab: (-len(lab[1].rows), lab[0]))

    def add(self, statement: Statement) -> None:
        row = _row(statement, self.drops)
        if statement.dropped:
            self.dropped.append((row, statement.dropped))
            return
        if statement.status == ATTENTION and statement.is_own:
            self.attention.append(Attention(row, statement.note, _kind(statement)))
        if not statement.lab:
            return
        lab = self.labs[statement.lab]
        lab.rows.append(row)
        for entry in statement.entries if statement.is_own else ():
            counts = lab.items[entry.name]
            counts.max_points = entry.max_points
            counts.points += entry.points or 0
            counts.marked += entry.points is not None
            counts.by_hand += entry.by_hand
            counts.waiting += entry.waiting
            if mark := (statement.record.marks or {}).get(entry.name):
                counts.outcomes[mark.outcome] += 1
                if mark.details.get("said"):
                    lab.problems[mark.details["problem"]][mark.details["said"]] += 1
                if mark.mistake:
                    new = Mistake(entry.name, mark.mistake, mark.message)
                    lab.mistakes.setdefault((entry.name, mark.mistake), new).students.append(row)


def _row(statement: Statement, drops: list[Drop]) -> Standing:
    record = statement.record
    remarks = [statement.note] if statement.is_own else ["late"] * statement.late
    if not statement.is_own:
        remarks.append(f"the work was handed in by {record.student.label}")
    remarks += [f"adjusted by {each.written}: {each.reason}" for each in statement.adjustments]
    remarks += [
        f"{name} is dropped: {reason}"
        for name, reason in statement.dropped_items.items()
        if Drop(None, statement.lab, name) not in drops
    ]
    return Standing(
        statement.student.label,
        statement.key,
        statement.lab,
        statement.total,
        statement.max_total,
        record.score if record.marks else None,
        statement.unmarked,
        statement.status,
        [remark for remark in remarks if remark],
        replace(record, marks=None, answers={}),
    )


def _kind(statement: Statement) -> str:
    if statement.impossible:
        return "impossible"
    if statement.record.marks is not None:
        return "doubtful"
    return "ungraded" if statement.record.digest else "unreadable"
