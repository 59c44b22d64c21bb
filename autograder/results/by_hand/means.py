"""Each marker's mean for each question, which shows a marker who is harder than the others."""

import statistics
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.course.labs import labs
from autograder.results.history import Entry
from autograder.results.records import Record


@dataclass(frozen=True)
class Mean:
    lab: str
    item: str
    marker: str
    n: int
    mean: float
    max_points: float


def marker_means(counted: Iterable[tuple[Record, list[Entry]]]) -> list[Mean]:
    """For the written questions, in the labs' order."""
    points: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for record, entries in counted:
        for entry in entries:
            if entry.by_hand and entry.points is not None:
                points[record.lab, entry.name][entry.marker].append(entry.points)
    return [
        Mean(lab.name, item, marker, len(marks), statistics.fmean(marks), most)
        for lab in labs().values()
        for item, most in lab.questions.items()
        for marker, marks in sorted(points[lab.name, item].items())
    ]
