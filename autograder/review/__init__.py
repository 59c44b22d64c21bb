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
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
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


def secret(draw: str) -> Path:
    """The file with a draw's cases and key. It is outside the course, so nothing publishes it."""
    folder = os.environ.get(FOLDER_VARIABLE) or Path.home() / ".autograder"
    return Path(folder).expanduser() / f"review-secret.{draw}.zip"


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
    with files.replacing(secret(draw)) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(Pool.file(draw), public)
        archive.writestr("key.json", json.dumps([asdict(key) for key in keys]))
    if FOLDER_VARIABLE not in os.environ:  # some people keep their home folder in git
        files.keep_from_git(secret(draw).parent)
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
            "computer that ran `autograder release`."
        ) from error


_unpacked = lru_cache(maxsize=2)(Pool.unpacked)


@dataclass(frozen=True)
class Paper:
    """The three cases that one notebook answers."""

    draw: str
    student: str
    """Empty unless the notebook has exactly one id."""
    cases: dict[str, tuple[Case, Key]]
    files: dict[str, bytes]
    """What the notebook's own call of `review.marked` must find beside it."""

    @classmethod
    def of(cls, student: str, draw: str) -> "Paper":
        made, beside = [review.planted(number) for number in review.SAMPLE_NUMBERS], {}
        if draw != review.SAMPLE:
            public, keys = opened(draw)
            beside = {Pool.file(draw): public}
            if student:
                made = [(case, keys[i]) for i, case in _unpacked(public).hand(student).items()]
        return cls(draw, student, dict(zip(review.NAMES, made, strict=True)), beside)

    @classmethod
    def named_in(cls, code: str) -> "Paper":
        """By the id and the draw that are typed in a notebook's code."""
        calls = re.findall(r"(?m)^[^#\n]*\bmarked\(\s*(?:student *=)?([^,)]*)", code)
        ids = _typed("STUDENT_ID", code) | {_literal(c) for c in calls if c.strip() != "STUDENT_ID"}
        ids, draws = ids - {""}, _typed("DRAW", code)
        if len(draws) != 1 or None in draws:
            raise InputError("The notebook does not name one DRAW, so its cases are unknown.")
        return cls.of(ids.pop() or "" if len(ids) == 1 else "", str(draws.pop()))

    def concerns(self, marks: Mapping[str, Mark]) -> Iterator[Concern]:
        """Raises an `InputError` if these marks may be for other cases than the student's."""
        if all(mark.is_absent for mark in marks.values()):
            return
        if self.draw == review.SAMPLE:
            words = (
                "answered the sample cases, whose answers are public, and not those of a release"
            )
            yield Concern("review-sample", "", words)
        elif not self.student:
            raise InputError(
                "The notebook does not have exactly one typed student id, so its cases are "
                "unknown. Ask which id was used, type it as STUDENT_ID, and grade again."
            )
        for name, mark in marks.items():
            if better := mark.details.get("earlier points"):
                words = f"{name} is changed after its cell; the earlier answer would earn {better}"
                yield Concern("review-changed", name, words)


def _typed(name: str, code: str) -> set[str | None]:
    return {_literal(text) for text in re.findall(rf"(?m)^[ \t]*{name} *=([^=\n].*)", code)}


def _literal(text: str) -> str | None:
    """None for a value that only running the code would tell."""
    try:
        return one_id(ast.literal_eval(text.strip()))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None


def mark(paper: Paper, name: str, typed: object, worth: float) -> Mark:
    """`typed` is the value that the student gave to `name`."""
    from labkit.review.feedback import Feedback  # the charts are slow to import

    case, key = paper.cases[name]
    found = answers.read(case.brief, typed)
    if found.is_blank:
        cause = Cause.UNDEFINED if typed is None else Cause.STUB
        return Mark(0.0, worth, NOT_ATTEMPTED, f"`{name}` has no answers.", "", cause.value)
    feedback = Feedback(case, key, found)
    share, said = feedback.points / feedback.max_points, found.given.get("problem", "")
    outcome = PASSED if share == 1 else PARTIAL if share else FAILED
    cause = Cause.NONE if share == 1 else Cause.WRONG if found.faults else Cause.WRONG_ON_HIDDEN
    details = {"draw": paper.draw, "id": paper.student, "problem": key.problem, "said": said}
    message = f"{case.brief.title}.\n\n{feedback.explanation()}"
    return Mark(
        round(share * worth, 2), worth, outcome, message, feedback.mistake, cause.value, details
    )


def mark_in(namespace: Mapping[str, Any], name: str, worth: float) -> Mark:
    """For a hidden test in a kernel, which can hand no doubt to a person, and so refuses."""
    paper = Paper.of(one_id(namespace.get("STUDENT_ID")), one_id(namespace.get("DRAW")))
    marks = {name: mark(paper, name, namespace.get(name), worth)}
    for concern in paper.concerns(marks):
        if any(secret("").parent.glob(secret("*").name)):
            raise InputError(f"This notebook {concern}.")
    return marks[name]
