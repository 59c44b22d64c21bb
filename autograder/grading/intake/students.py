"""Tell whose each file is, from the names that Canvas, Moodle and people give them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.course.labs import labs
from autograder.grading.intake.download import File
from autograder.results.students import Student

CANVAS = re.compile(
    r"(?P<name>.*?)(?P<late>_(?:LATE|late))?_(?P<id>\d+)_(?:\d+_(?P<file>.+)|(?:text|link)\.html)"
)
CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^_]+)_(?:\d+_)?(?P<file>.+)")
MOODLE = re.compile(r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
CLASS_FOLDER = re.compile(r"submitted|submissions.*", re.IGNORECASE)


@dataclass
class HandIn:
    """All that one student handed in."""

    student: Student
    files: list[File] = field(default_factory=list)
    late: bool = False


def hand_ins(files: list[File]) -> list[HandIn]:
    found: dict[Student, HandIn] = {}
    for file in _unwrapped(files):
        student, parts, late = _owner(file)
        hand_in = found.setdefault(student, HandIn(student))
        hand_in.late |= late
        if file.opener:
            hand_in.files.append(File(parts, file.opener))
    return sorted(found.values(), key=lambda hand_in: hand_in.student.label)


def named_lab(file: str) -> str:
    """The lab after which a file is named, as in `my-lab (1).ipynb`, or ""."""
    stem = re.sub(r"^my-|[ -]*(\(\d+\)|\d+|copy\d*)$", "", PurePosixPath(file).stem.lower())
    return stem if stem in labs() else ""


def _owner(file: File) -> tuple[Student, tuple[str, ...], bool]:
    """The student, the file's path as they know it, and whether the platform calls it late."""
    for depth, part in enumerate(file.parts):
        if match := MOODLE.fullmatch(part):
            own = (*filter(None, [match["file"]]), *file.parts[depth + 1 :])
            return Student(match["name"], "moodle", match["id"]), own or (part,), False
    top, *rest = file.parts
    if rest or not file.opener:
        return Student(top), tuple(rest), False
    if match := _canvas(top):
        student = Student(match["name"], "canvas", match["id"])
        return student, (match["file"] or top.rsplit("_", 1)[1],), bool(match["late"])
    return Student(PurePosixPath(top).stem), file.parts, False


def _canvas(name: str) -> re.Match[str] | None:
    return CANVAS_ANONYMOUS.fullmatch(name) or CANVAS.fullmatch(name)


def _unwrapped(files: list[File]) -> list[File]:
    """Without the folders that hold the whole class."""
    below = defaultdict(list)
    for file in files:
        if len(file.parts) > 1:
            below[file.parts[0]].append(File(file.parts[1:], file.opener))
    is_course = any(file.parts == ("nbgrader_config.py",) for file in files) or "source" in below
    if "submitted" in below and is_course:
        return below["submitted"]
    if len(below) != 1 or any(f.name.endswith(".ipynb") for f in files if len(f.parts) == 1):
        return files
    [(top, inside)] = below.items()
    if MOODLE.fullmatch(top):
        return files
    # One folder alone is either the class or its only student.
    ours = {name for lab in labs().values() for name in (lab.name, lab.week)}
    loose = [file.name for file in inside if len(file.parts) == 1]
    folders = {file.parts[0] for file in inside if len(file.parts) > 1}
    is_class = (
        CLASS_FOLDER.fullmatch(top)
        or "submitted" in folders
        or any((match := _canvas(name)) and match["name"] not in ours for name in loose)
        or sum(name.endswith(".ipynb") and not named_lab(name) for name in loose) > 2
        or (len(folders) > 1 and not folders & ours)
    )
    beside = [file for file in files if len(file.parts) == 1]
    return _unwrapped(inside) + beside if is_class else files
