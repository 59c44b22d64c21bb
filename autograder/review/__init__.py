"""The instructor's side of the review lab: draw the marked cases, keep their key, and mark.

A draw is stored, and never made again from a seed. So no later version of this code, or of NumPy,
can mark a notebook against other cases than those that its student saw.
"""

import ast
import datetime
import hashlib
import json
import os
import re
import secrets
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from autograder.course.marks import Cause, Concern, Mark
from labkit import files, review
from labkit.checks.diagnosis import FAILED, NOT_ATTEMPTED, PARTIAL, PASSED
from labkit.errors import InputError
from labkit.review import answers, making
from labkit.review.cases import Case, Pool, generator, one_id
from labkit.review.making import Key

SETTINGS = Path(__file__).with_name("settings.toml")
CASES, HANDS = 480, 2**16
"""In one draw. With so many hands, two students of a class seldom have the same three cases."""
FOLDER_VARIABLE = "AUTOGRADER_SECRETS"
UNKNOWN = (
    "Its cases are unknown, because it does not have exactly one {name}. Ask the student to type "
    "the one that they answered, run all cells, and hand the notebook in again"
)


def secret(draw: str) -> Path:
    """The file with a draw's cases and key. It is outside the course, so nothing publishes it."""
    folder = os.environ.get(FOLDER_VARIABLE) or Path.home() / ".autograder"
    return Path(folder).expanduser() / f"review-secret.{draw}.zip"


def all_secrets() -> list[Path]:
    return sorted(secret("*").parent.glob(secret("*").name))


def new_draw() -> str:
    """Draw cases for a class, store them with their key, and return the draw's name."""
    rng, settings = generator(secrets.token_hex(32)), making.settings(SETTINGS)
    made = [making.make("", settings[place % len(settings)], rng) for place in range(CASES)]
    cases, keys = zip(*made, strict=True)
    # A hand has three settings, a sound file and a faulty one. Students receive the hands, so
    # these depend only on what the files themselves show, and never on which brief has a leak.
    faulty = np.array([key.problem in ("slice", "drift") for key in keys])
    hands = rng.randint(CASES, size=(4 * HANDS, len(review.NAMES)))
    varied = np.diff(np.sort(hands % len(settings))).all(axis=1)
    mixed = faulty[hands].any(axis=1) & ~faulty[hands].all(axis=1)
    public = Pool.packed(cases, hands[varied & mixed][:HANDS])
    draw = f"{datetime.date.today()}-{hashlib.sha256(public).hexdigest()[:4]}"
    files.keep_from_git(secret(draw).parent, secret("*").name)  # a home folder may be in git
    with files.replacing(secret(draw)) as draft, zipfile.ZipFile(draft, "w") as archive:
        draft.chmod(0o600)
        archive.writestr(Pool.file(draw), public)
        archive.writestr("key.json", json.dumps([asdict(key) for key in keys]))
    return draw


def opened(draw: str) -> tuple[bytes, list[Key]]:
    """A draw's file for students, and its key."""
    path = secret(re.sub(r"[^\w-]", "_", draw)[:40])
    try:
        with zipfile.ZipFile(path) as archive:
            keys = [Key(**fields) for fields in json.loads(archive.read("key.json"))]
            return archive.read(Pool.file(draw)), keys
    except (OSError, KeyError, zipfile.BadZipFile) as error:
        raise InputError(
            f"The secret of these review cases, {path}, is missing or damaged. Copy it from the "
            "computer that ran `autograder release`"
        ) from error


_unpacked = lru_cache(maxsize=2)(Pool.unpacked)


@dataclass(frozen=True)
class Paper:
    """The three cases that one notebook answers."""

    draw: str
    student: str
    """Empty unless the notebook has exactly one id. The cases are then only stand-ins."""
    cases: dict[str, tuple[Case, Key]]
    files: dict[str, bytes]
    """What the notebook's own call of `review.marked` must find beside it."""
    printed: str = ""
    """The notebook's saved outputs."""

    @classmethod
    def of(cls, student: str, draw: str, printed: str = "") -> "Paper":
        made, beside = [review.planted(number) for number in review.SAMPLE_NUMBERS], {}
        if draw != review.SAMPLE:
            public, keys = opened(draw)
            beside = {Pool.file(draw): public}
            if student:
                made = [(case, keys[i]) for i, case in _unpacked(public).hand(student).items()]
        return cls(draw, student, dict(zip(review.NAMES, made, strict=True)), beside, printed)

    @classmethod
    def named_in(cls, code: str, printed: str) -> "Paper":
        """By the id and the draw that a notebook has. Its code and its outputs must agree."""
        seen = re.findall(review.WHOSE.format(student=r"(\S+)", draw=r"([\w-]+)"), printed)
        calls = re.findall(r"(?m)^[^#\n]*\bmarked\(\s*(?:student *=)?([^,)]*)", code)
        ids = _typed("STUDENT_ID", code) | {_literal(c) for c in calls if c.strip() != "STUDENT_ID"}
        ids = (ids | {student for student, _ in seen}) - {""}
        draws = _typed("DRAW", code) | {draw for _, draw in seen}
        if len(draws) != 1 or None in draws:
            raise InputError(UNKNOWN.format(name="DRAW"))
        return cls.of((ids.pop() or "") if len(ids) == 1 else "", str(draws.pop()), printed)

    def concerns(self, marks: Mapping[str, Mark]) -> Iterator[Concern]:
        """Raises an `InputError` if these marks may be for other cases than the student's."""
        if all(mark.is_absent for mark in marks.values()):
            return
        if self.draw == review.SAMPLE:
            words = "it answers the sample cases, whose answers are public, and not a release's"
            yield Concern("review-sample", "", words)
        elif not self.student:
            raise InputError(UNKNOWN.format(name="STUDENT_ID"))
        for name, mark in marks.items():
            if better := mark.details.get("earlier points"):
                words = f"{name} is changed after its cell; the earlier answer would earn {better}"
                yield Concern("defined-again", name, words)
            for text in re.findall(
                review.ANSWERED.format(name=name, answers="(.*})"), self.printed
            ):
                saved = CaseMarker(self, name, mark.max_points).mark(_value(text)).points
                if saved > mark.points:  # their cells may have run in another order
                    words = f"the answers in {name}'s saved output would earn {saved:g}"
                    yield Concern("review-saved", name, words)


def _typed(name: str, code: str) -> set[str | None]:
    return {_literal(text) for text in re.findall(rf"(?m)^[ \t]*{name} *=([^=\n].*)", code)}


def _literal(text: str) -> str | None:
    return None if (value := _value(text)) is None else one_id(value)


def _value(text: str) -> Any:
    """None for a value that only running the code would tell."""
    try:
        return ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None


class CaseMarker:
    """Marks one case, as `marking.Marker` marks a function.

    The first answer that can be read counts. The best of several would let a student give two.
    """

    cases = ()

    def __init__(self, paper: Paper, name: str, worth: float) -> None:
        self.paper, self.name, self.worth = paper, name, worth
        self.best: Mark | None = None

    @property
    def is_full(self) -> bool:
        return self.best is not None and self.best.points == self.worth

    def try_in(self, notebook: Any, *_: object, **__: object) -> None:
        mark, best = self.mark(notebook.value(self.name)), self.best
        if best is None or best.is_absent or (best.cause == Cause.WRONG and not mark.is_absent):
            self.best = mark
        elif mark.points > best.points:
            self.best = replace(best, details=best.details | {"earlier points": f"{mark.points:g}"})

    def mark(self, typed: object) -> Mark:
        from labkit.review.feedback import Feedback  # the charts are slow to import

        (case, key), worth = self.paper.cases[self.name], self.worth
        found = answers.read(case.brief, typed)
        if found.is_blank:
            cause = Cause.UNDEFINED if typed is None else Cause.STUB
            return Mark(
                0.0, worth, NOT_ATTEMPTED, f"`{self.name}` has no answers.", "", cause.value
            )
        told = Feedback(case, key, found)
        share = told.points / told.max_points
        outcome = PASSED if share == 1 else PARTIAL if share else FAILED
        cause = Cause.NONE if share == 1 else Cause.WRONG if found.faults else Cause.WRONG_ON_HIDDEN
        details = {"draw": self.paper.draw, "id": self.paper.student, "problem": key.problem}
        details["said"] = found.given.get("problem", "")
        message = f"{case.brief.title}.\n\n{told.explanation()}"
        points = round(share * worth, 2)
        return Mark(points, worth, outcome, message, told.mistake, cause.value, details)


def mark_in(namespace: Mapping[str, Any], name: str, worth: float) -> Mark:
    """For a check in the solved notebook."""
    paper = Paper.of(one_id(namespace.get("STUDENT_ID")), one_id(namespace.get("DRAW")))
    return CaseMarker(paper, name, worth).mark(namespace.get(name))


def class_concerns(
    marks: Mapping[str, Mapping[str, Mark]], together: Callable[[str, str], bool]
) -> dict[str, list[Concern]]:
    """What only the whole class shows, from each student's marks in the review lab."""
    papers = {
        student: (mark.details["id"], mark.details["draw"])
        for student, theirs in marks.items()
        for mark in theirs.values()
        if mark.details.get("draw", review.SAMPLE) != review.SAMPLE
    }
    draws = Counter(draw for _, draw in papers.values())
    found: dict[str, list[Concern]] = {student: [] for student in marks}
    for student, (typed, draw) in papers.items():
        same = [other for other in papers if other != student and papers[other][0] == typed]
        if others := [other for other in same if not together(student, other)]:
            words = f"the student id {typed} was also used by {', '.join(others)}"
            found[student].append(Concern("review-id", " ".join(others), words))
        if 2 * draws[draw] <= len(papers):
            words = f"it answers the draw {draw}, and at least half of the class answered another"
            found[student].append(Concern("review-draw", draw, words))
    return found
