"""Tell whose each file is, from the names that Canvas, Moodle and people give them."""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from autograder.course.labs import labs
from autograder.course.marks import Concern
from autograder.grading.intake.download import File
from autograder.students import CANVAS, MOODLE, Origin, Student

_AFTER_NAME = (
    r"(?P<late>_(?:LATE|late))?_(?P<id>\d+)_"
    r"(?:(?P<attachment>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
CANVAS_PERSON = re.compile(r"(?P<name>.*?)" + _AFTER_NAME)
CANVAS_NUMBERED_GROUP = re.compile(r"(?P<name>.*?_\d{1,2})" + _AFTER_NAME)
CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^_]+)_(?:(?P<attachment>\d+)_)?(?P<file>.+)"
)
MOODLE_ENTRY = re.compile(r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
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
    canvas = _canvas_names([file.name for file in files if len(file.parts) == 1])
    found: dict[Origin, HandIn] = {}
    for file in files:
        origin, own, late = _owner(file, canvas.get(file.name))
        student = Student(_composed(origin.name), origin.platform, origin.id)
        # An id tells people apart. Without one, only the exact spelling of a name does.
        who = replace(origin, name=student.name) if origin.platform else origin
        hand_in = found.setdefault(who, HandIn(student, origin=origin))
        hand_in.late |= late
        if file.opener:
            hand_in.files.append(replace(own, parts=tuple(map(_composed, own.parts))))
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


def named_lab(file: str) -> str:
    """The lab after which a file is named, as in `my-lab (1).ipynb`, or ""."""
    stem = re.sub(r"^my-|[ -]*(\(\d+\)|\d+|copy\d*)$", "", PurePosixPath(file).stem.lower())
    return stem if stem in labs() else ""


def _composed(name: str) -> str:
    """One spelling of each accent: macOS writes another."""
    return unicodedata.normalize("NFC", name)


def _owner(file: File, canvas: re.Match[str] | None) -> tuple[Origin, File, bool]:
    """The owner, the file under the path that they know, and whether the platform calls it late."""
    for depth, part in enumerate(file.parts):
        if match := MOODLE_ENTRY.fullmatch(part):
            own = (*filter(None, [match["file"]]), *file.parts[depth + 1 :]) or (part,)
            return Origin(MOODLE, match["name"], match["id"]), replace(file, parts=own), False
    top, *rest = file.parts
    if rest or not file.opener:
        return Origin(name=top), replace(file, parts=tuple(rest)), False
    if canvas:
        name = canvas["file"] or top.rsplit("_", 1)[1]
        attachment = (canvas["attachment"], name) if canvas["attachment"] else ("", "")
        origin = Origin(CANVAS, canvas["name"], canvas["id"], canvas.re is CANVAS_ANONYMOUS)
        return origin, replace(file, parts=(name,), attachment=attachment), bool(canvas["late"])
    return Origin(name=PurePosixPath(top).stem), file, False


def _canvas(name: str) -> re.Match[str] | None:
    return CANVAS_ANONYMOUS.fullmatch(name) or CANVAS_PERSON.fullmatch(name)


def _canvas_names(names: list[str]) -> dict[str, re.Match[str]]:
    """Read `team_1_1001_501_lab.ipynb` as user 1001 in Team_1, or as user 1 with `501_lab.ipynb`.

    It is the team, unless the download shows that this site's user ids are as short as that.
    """
    people = {name: match for name in names if (match := _canvas(name))}
    teams = {
        name: team
        for name, person in people.items()
        if person.re is CANVAS_PERSON and (team := CANVAS_NUMBERED_GROUP.fullmatch(name))
        if team["name"] == f"{person['name']}_{person['id']}"
    }
    sure = [match for name, match in people.items() if name not in teams]
    owners = {match["id"]: match["name"] for match in sure}
    ids = defaultdict(set)
    for name in teams:
        ids[people[name]["name"]].add(people[name]["id"])
    for name, team in teams.items():
        person, short = people[name]["name"], people[name]["id"]
        if short in owners:
            is_team = owners[short] != person
        else:
            is_team = len(ids[person]) > 1 or all(len(known) > 2 for known in owners)
        if is_team:
            people[name] = team
    return people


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
    if MOODLE_ENTRY.fullmatch(top):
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
        or any((match := _canvas(name)) and match["name"] not in ours for name in loose)
        or sum(name.endswith(".ipynb") and not named_lab(name) for name in loose) > 2
        or (len(students) > 1 and not folders & ours)
    )
    beside = [file for file in files if len(file.parts) == 1]
    return _unwrapped(inside) + beside if is_class else files
