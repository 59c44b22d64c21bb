"""An automatic mark, why it is not full, and why a person should look at it."""

from dataclasses import dataclass, field
from enum import StrEnum

SEED_FILE = "secret-seed.txt"
"""In a course directory. The hidden cases are drawn from it."""


class Cause(StrEnum):
    """Why points were lost."""

    NONE = ""
    UNDEFINED = "undefined"
    STUB = "stub"
    WRONG = "wrong"
    """Something is wrong on a visible input, so the student's own check says so too."""
    WRONG_ON_HIDDEN = "wrong-on-hidden"
    SYNTAX_ERROR = "syntax-error"
    FAILED_STATEMENT = "failed-statement"
    TIME_LIMIT = "time-limit"
    MEMORY_LIMIT = "memory-limit"
    WAITED = "waited"
    PROCESS_ENDED = "process-ended"
    CHECK_BROKE = "check-broke"


@dataclass(frozen=True)
class Mark:
    points: float
    max_points: float
    outcome: str
    """`passed`, `partial`, `failed` or `not-attempted`."""
    message: str
    mistake: str
    cause: str = Cause.NONE
    """A `Cause`, for code to decide by. The message is for people alone."""
    details: dict[str, str] = field(default_factory=dict, hash=False)
    """For a case to review: its `draw`, the typed `id`, its `problem`, and what was `said`."""

    @property
    def is_absent(self) -> bool:
        """Whether there was no answer to try."""
        return self.cause in (Cause.UNDEFINED, Cause.STUB)


@dataclass(frozen=True)
class Concern:
    """A reason for a person to look at a submission.

    `autograder settle` stores the code and the details, so keep both once they are released.
    """

    code: str
    """The kind of reason, such as `unreadable`."""
    details: str
    """What it is about, such as an exercise or a file. Never a sentence, nor a measured time."""
    words: str = field(compare=False)
    """For people alone."""

    def __str__(self) -> str:
        return self.words
