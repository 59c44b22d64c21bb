"""Models to review: a new practice case for every number, and three marked cases for each id."""

import numbers
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from IPython.display import display

from labkit.checks.diagnosis import FAILED, NOT_ATTEMPTED, PASSED
from labkit.checks.notices import Notice
from labkit.errors import InputError
from labkit.personal import StudentId
from labkit.review import answers, making
from labkit.review.cases import Case, Pool, generator, one_id

if TYPE_CHECKING:
    from labkit.review.feedback import Feedback

__all__ = ["Tutor", "marked", "practice"]

SAMPLE = "sample"
"""The draw of a course that has no instructor: its marked cases are three practice cases."""
SAMPLE_NUMBERS = (111, 107, 106)
WHOSE = "These are the cases of {student}, from the draw {draw}."
ANSWERED = "Your answers in {name}: {answers}"
"""The grader reads both lines from a notebook's outputs, to learn what the student saw."""
NO_ID = "Type your student id in the cell that has STUDENT_ID, and run that cell."
NAMES = ("review_1", "review_2", "review_3")


@dataclass(frozen=True, eq=False, repr=False)
class Practice(Case):
    """A case that can check your answers."""

    _key: making.Key

    def check(self, **given: Any) -> "Feedback | Notice":
        """Commit to `threshold`, `saving`, `calibrated`, `problem`, `where` and `act`."""
        from labkit.review.feedback import Feedback  # the charts are slow to import

        found = answers.read(self.brief, given or None)
        if found.is_blank:
            return Notice("hint", "No answers yet", "Replace each `...`, and run this cell again.")
        if found.faults:
            raise InputError("\n".join(["Nothing was checked yet.", *found.faults.values()]))
        return Feedback(self, self._key, found)


def practice(number: int) -> Practice:
    """A case for any whole number. The same number always gives the same case."""
    if not isinstance(number, numbers.Integral):
        raise InputError(f"Give a whole number, as in review.practice(7), and not {number!r}.")
    case, key = planted(int(number))
    return Practice(case.name, case.brief, case.codes, key)


@lru_cache(maxsize=8)
def planted(number: int) -> tuple[Case, making.Key]:
    """A practice case and its key. Numbers that follow each other have different settings."""
    setting = making.settings()[number % len(making.settings())]
    return making.make(f"Practice case {number}", setting, generator("practice", number))


def marked(student: StudentId, draw: str | None = None) -> tuple[Case | Notice, ...]:
    """Your three cases. `draw` names the instructor's set: by default, the one that you have."""
    # The grader puts a notebook's own draw beside it.
    files = [*Path(__file__).parent.glob(Pool.file("*")), *Path().glob(Pool.file("*"))]
    draws = {path.name.split(".")[1]: path for path in files}
    newest = max(draws, default=SAMPLE)
    draw = newest if draw is None else one_id(draw)
    if draw not in (draws or [SAMPLE]):
        advice = "Get the newest files of your instructor's course, and restart the kernel."
        if draws:
            advice = (
                f'It has those of "{newest}". To answer them, type DRAW = "{newest}" above. Any '
                "answers that you have already given would not fit them: keep a copy of this "
                "notebook first, if you must still hand those in."
            )
        raise InputError(f'Your copy of the course does not have the cases of "{draw}".\n{advice}')
    if draw == SAMPLE:
        print("No instructor has drawn cases for this copy, so these are three practice cases.")
        print("Check your answers by each case's number: review.practice(111).check(**review_1)")
        return tuple(replace(planted(number)[0]) for number in SAMPLE_NUMBERS)
    if not one_id(student):  # answers to any other cases would be marked against the id's own
        print(NO_ID)
        return (Notice("waiting", "No case yet", NO_ID),) * len(NAMES)
    print(WHOSE.format(student=one_id(student), draw=draw))
    return tuple(Pool.unpacked(draws[draw].read_bytes()).hand(student).values())


class Tutor:
    """Says whether the answers to a marked case can be read. It cannot know if they are right."""

    exercises = NAMES

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace

    def check(self, name: str) -> None:
        case = self._namespace.get(name.replace("review", "case"))
        if not isinstance(case, Case):
            display(Notice(NOT_ATTEMPTED, f"Not attempted: `{name}`", NO_ID))
            return
        found = answers.read(case.brief, self._namespace.get(name))
        if found.is_blank:
            display(Notice(NOT_ATTEMPTED, f"Not attempted: `{name}`", "Replace each `...` above."))
        elif found.faults:
            faults = "\n".join(f"- {fault}" for fault in found.faults.values())
            display(Notice(FAILED, f"Not complete: `{name}`", faults))
        else:
            print(ANSWERED.format(name=name, answers=found.given))
            body = "All the answers can be read. You learn whether they are right after marking."
            display(Notice(PASSED, f"Complete: `{name}`", body))
