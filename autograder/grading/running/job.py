"""What the grader and a worker say to each other, and the limits of a run."""

from dataclasses import dataclass, field

JOB_FILE = "job.json"
EVENTS_FILE = "events.jsonl"
WORK_FOLDER = "work"
"""The student's current folder, and the only place that their code may write."""

MEGABYTE = 2**20
FILE_MEGABYTES = 50
MESSAGE_CHARACTERS = 2_000
WAITING = 3
"""A step may wait this many times its limit, so that a busy machine costs nobody a mark."""
STEPS = 60
"""A whole notebook may take this many times the limit of one step."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 10
    """Processor time for one exercise, or for one statement that an answer depends on."""
    megabytes: int = 2048


@dataclass(frozen=True)
class Job:
    cells: list[str]
    """The code cells, in the student's order."""
    answers: dict[str, int]
    """The position in `cells` of the answer to each exercise."""
    checks: dict[str, int]
    """The position in `cells` of the check of each exercise that is still to be marked."""
    thorough: bool = False
    """Run all that the student wrote, whether or not an answer seems to depend on it."""
    probing: bool = False
    """Only see whether each function returns on one small input: is it slow, or endless?"""
    stopped: dict[str, str] = field(default_factory=dict)
    """The steps that ended an earlier run, and why. They are not tried again."""


@dataclass(frozen=True)
class Request:
    """All that a server learns of a run. It never sees a student's work, so no fork inherits it."""

    folder: str
    lab: str
    given: list[str]
    """The code cells that students received."""
    seconds: float
    megabytes: int
    fork: bool
    confine: bool
    private: list[str]
    """The download and the results, which a student may neither read nor list."""
