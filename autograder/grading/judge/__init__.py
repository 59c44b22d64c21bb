"""The process that holds the model answers and hidden cases, and gives every mark.

It runs no student code, and no worker is forked from it. It is apart from the grader so that each
job has a core, and so that no result, however odd, can stop a class. This file has what the two
say to each other, as pickles.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import Enum, auto

from autograder.course.marks import Concern, Mark
from autograder.grading.worker import Request
from autograder.review import Paper


class RunError(Exception):
    """The notebook could not be marked, for a reason that may not be the student's."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 10
    """Processor time for one exercise, or for one statement of a cell."""
    megabytes: int = 2048
    unconfined: bool = False
    """Whether the instructor agrees to run students' code even if it cannot be confined."""

    @property
    def notebook_seconds(self) -> float:
        """Time on the clock for all the runs of one notebook."""
        return max(60 * self.seconds, 300)


@dataclass(frozen=True)
class Settings:
    """What a judge is told when it starts."""

    limits: Limits
    private: list[str]
    seed: str
    fork: bool
    data: str
    grader: int
    """Its process id."""
    confinement: str = ""

    def request(self, home: str, leading: list[str]) -> str:
        fields = self.limits.megabytes, self.confinement, self.data, self.private
        return json.dumps(asdict(Request(home, leading, *fields)))


class Author(Enum):
    STUDENT = auto()
    """The student wrote or changed it."""
    COURSE = auto()
    """Ours, as the student received it."""
    RESTORED = auto()
    """Ours, but missing from their notebook."""
    RETYPED = auto()
    """An answer cell that was saved as Markdown or Raw."""


@dataclass(frozen=True)
class Cell:
    source: str
    author: Author
    answer: str = ""
    """The exercise whose answer cell it is."""
    check: str = ""
    """The exercise whose check it is. Its source is then empty."""
    ran_at_home: bool = False
    """Whether its saved outputs show a run without an error."""

    @property
    def is_given(self) -> bool:
        return self.author in (Author.COURSE, Author.RESTORED) and not self.answer


@dataclass(frozen=True)
class Job:
    lab: str
    cells: list[Cell]
    """The code cells, in the student's order."""
    files: Mapping[str, bytes]
    """The lab's data and what was handed in with the notebook, each by its path from there."""
    given: list[str]
    """The code cells that students receive."""
    paper: Paper | None = None
    """In the review lab, the cases that the notebook answers, with their key."""


@dataclass(frozen=True)
class Result:
    marks: dict[str, Mark]
    notes: list[str]
    concerns: list[Concern]
