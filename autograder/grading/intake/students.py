"""Tell whose each file of a download is, and which student in the results that is."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from autograder.course.labs import labs
from autograder.course.marks import Concern
from autograder.grading.intake.download import File
from autograder.platforms import PLATFORMS, canvas, moodle
from autograder.platforms.common import Owner, Parts
from autograder.results.account.roster import Roster
from autograder.students import Origin, Student

CLASS_FOLDER = re.compile(r"submitted|submissions.*", re.IGNORECASE)


@dataclass
class HandIn:
    """All that one student or team handed in."""

    student: Student
    files: list[File] = field(default_factory=list)
    late: bool = False
    origin: Origin = field(default_factory=Origin)
    concerns: list[Concern] = field(default_factory=list)


def hand_ins(files: list[File]) -> list[HandIn]:
    files = _unwrapped(files)
    owners = _platform_owners(files)
    found: dict[Origin, HandIn] = {}
    for file in files:
        owner = owners.get(file.parts) or _plain_owner(file)
        origin = replace(owner.origin, attachment_id="", attachment="")
        student = Student(_composed(origin.name), origin.platform, origin.id)
        # An id tells people apart. Without one, only the exact spelling of a name does.
        who = replace(origin, name=student.name) if origin.platform else origin
        hand_in = found.setdefault(who, HandIn(student, origin=origin))
        hand_in.late |= owner.late
        if file.opener:
            attachment = owner.origin.attachment_id, owner.origin.attachment
            parts = tuple(map(_composed, owner.parts))
            hand_in.files.append(replace(file, parts=parts, attachment=attachment))
    spellings = Counter(hand_in.student for hand_in in found.values())
    for hand_in in found.values():
        if spellings[hand_in.student] > 1:
            hand_in.student = Student(hand_in.origin.name)
            words = (
                "two folders have this name, with its accents encoded in different ways; "
                "they are graded as two students"
            )
            hand_in.concerns.append(Concern("same-name", "", words))
    return sorted(found.values(), key=lambda hand_in: hand_in.student.label)


def identify(
    hand_in: HandIn, roster: Roster, held: Collection[str], is_only_one: bool
) -> tuple[Student, str]:
    """Who handed in these labs, and their key. `is_only_one` with that name in the download."""
    student = hand_in.student
    if not student.platform and hand_in.origin.name in roster.keys:
        student = Student(hand_in.origin.name)  # this very spelling has been seen before
    if student.label in roster.keys:
        return student, roster.keys[student.label]
    if student.platform == moodle.NAME:
        # Moodle gives a person another id in each assignment, so only their name can join them.
        called = {key: roster.students[key] for key in roster.people.called(student.name)}
        same = [k for k, s in called.items() if replace(student, platform_id=s.platform_id) == s]
        for key in same:
            is_unique = is_only_one and len(same) == 1 and student.name != moodle.BLIND
            is_new = set(held).isdisjoint(filter(None, roster.handed_in[key]))
            if is_unique and is_new or key in roster.people.called(student.label):
                return called[key], key
    # Format 1 read Canvas's group `team_1` as a user called `team` with the id 1.
    misread = roster.students.get(roster.keys.get(student.name, ""))
    if misread and misread.platform == student.platform == canvas.NAME:
        return student, roster.keys.pop(student.name)
    key, taken = student.key, set(map(str.casefold, roster.students))
    while key.casefold() in taken:
        key += "_"  # Windows and macOS ignore letter case in folder names
    roster.students[key] = student
    return student, key


def named_lab(file: str) -> str:
    """The lab after which a file is named, as in `my-lab (1).ipynb`, or ""."""
    stem = re.sub(r"^my-|[ -]*(\(\d+\)|\d+|copy\d*)$", "", PurePosixPath(file).stem.lower())
    return stem if stem in labs() else ""


def _composed(name: str) -> str:
    """One spelling of each accent: macOS writes another."""
    return unicodedata.normalize("NFC", name)


def _platform_owners(files: list[File]) -> dict[Parts, Owner]:
    found: dict[Parts, Owner] = {}
    for platform in PLATFORMS.values():
        found |= platform.owners([file.parts for file in files if file.parts not in found])
    return found


def _plain_owner(file: File) -> Owner:
    """A folder is a student, and so is a file that is in none."""
    top, *rest = file.parts
    if rest or not file.opener:
        return Owner(Origin(name=top), tuple(rest))
    return Owner(Origin(name=PurePosixPath(top).stem), file.parts)


def _unwrapped(files: list[File]) -> list[File]:
    """Without the folders that hold the whole class."""
    below = defaultdict(list)
    for file in files:
        if len(file.parts) > 1:
            below[file.parts[0]].append(replace(file, parts=file.parts[1:]))
    is_course = any(file.parts == ("nbgrader_config.py",) for file in files) or "source" in below
    if "submitted" in below and is_course:
        return below["submitted"]
    if len(below) != 1 or any(f.name.endswith(".ipynb") for f in files if len(f.parts) == 1):
        return files
    [(top, inside)] = below.items()
    if _platform_owners([File((top,), None)]):
        return files
    # One folder alone is either the class or its only student.
    ours = {name for lab in labs().values() for name in (lab.name, lab.week)}
    loose = [file.name for file in inside if len(file.parts) == 1]
    folders = {file.parts[0] for file in inside if len(file.parts) > 1}
    # Beside a notebook, a folder with none is for that notebook's cards, charts or data.
    homes = {file.parts[0] for file in inside if file.name.endswith(".ipynb")}
    students = folders if homes <= folders else folders & homes
    is_class = (
        CLASS_FOLDER.fullmatch(top)
        or "submitted" in folders
        or any(owner.origin.name not in ours for owner in _platform_owners(inside).values())
        or sum(name.endswith(".ipynb") and not named_lab(name) for name in loose) > 2
        or (len(students) > 1 and not folders & ours)
    )
    beside = [file for file in files if len(file.parts) == 1]
    return _unwrapped(inside) + beside if is_class else files
