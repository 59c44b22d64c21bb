"""Counts over the whole class, gathered one record at a time."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from autograder.results.gradebook import Entry
from autograder.results.records import ATTENTION, Record


@dataclass
class ExerciseCounts:
    max_points: float = 0
    points: float = 0
    outcomes: Counter[str] = field(default_factory=Counter)


@dataclass
class Mistake:
    exercise: str
    label: str
    example: str
    """What one of the students who made it was told."""
    students: int = 0


@dataclass
class LabCounts:
    scores: list[float] = field(default_factory=list)
    exercises: dict[str, ExerciseCounts] = field(
        default_factory=lambda: defaultdict(ExerciseCounts)
    )
    mistakes: dict[tuple[str, str], Mistake] = field(default_factory=dict)
    unmarked: int = 0

    @property
    def max_score(self) -> float:
        return sum(counts.max_points for counts in self.exercises.values())

    @property
    def commonest(self) -> list[Mistake]:
        return sorted(self.mistakes.values(), key=lambda mistake: -mistake.students)


@dataclass
class Overview:
    labs: dict[str, LabCounts] = field(default_factory=lambda: defaultdict(LabCounts))
    attention: list[tuple[str, str, float | None, str]] = field(default_factory=list)
    """Student, lab, score and note."""

    @property
    def largest_first(self) -> list[tuple[str, LabCounts]]:
        return sorted(self.labs.items(), key=lambda lab: (-len(lab[1].scores), lab[0]))

    def add(self, record: Record, entries: list[Entry]) -> None:
        if record.status == ATTENTION:
            self.attention.append((record.student.label, record.lab, record.score, record.note))
        if record.marks is None or record.score is None:
            return
        lab = self.labs[record.lab]
        lab.scores.append(record.score)
        lab.unmarked += sum(entry.waiting for entry in entries)
        for name, mark in record.marks.items():
            counts = lab.exercises[name]
            counts.max_points = mark.max_points
            counts.points += mark.points
            counts.outcomes[mark.outcome] += 1
            if mark.mistake:
                new = Mistake(name, mark.mistake, mark.message)
                lab.mistakes.setdefault((name, mark.mistake), new).students += 1
