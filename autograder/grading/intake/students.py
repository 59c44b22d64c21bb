"""Tell whose each file of a download is, and which student in the results that is."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath

from autograder.course.labs import labs
from autograder.course.marks import Concern
from autograder.grading.intake.download import File, Unreadable
from autograder.platforms import PLATFORMS, brightspace, canvas, moodle
from autograder.platforms.common import Owner, Parts
from autograder.results.account.roster import Roster
from autograder.students import Origin, Student, folded
from labkit.text import text_of

CLASS_FOLDER = re.compile(r"submitted|submissions.*", re.IGNORECASE)


@dataclass
class HandIn:
    """All that one student or team handed in."""

    student: Student
    files: list[File] = field(default_factory=list)
    late: bool = False
    origin: Origin = field(default_factory=Origin)
    concerns: list[Concern] = field(default_factory=list)
    earlier: list["HandIn"] = field(default_factory=list)
    """Their other attempts in the same download, oldest first."""
    entry: str = ""
    """The platform's whole name for one of the files, or for their folder."""


def hand_ins(files: list[File], roster: Roster | None = None) -> list[HandIn]:
    """The last attempt of each student. `roster` has those who were in earlier downloads."""
    files = _unwrapped(files)
    owners = _platform_owners(files, roster or Roster([]))
    attempts: dict[Origin, dict[str, HandIn]] = defaultdict(dict)
    for file in files:
        if file.parts == (brightspace.INDEX,) and owners:
            continue
        owner = owners.get(file.parts) or _plain_owner(file)
        origin = replace(owner.origin, attachment_id="", attachment="")
        student = Student(_composed(origin.name), origin.platform, origin.id)
        # An id tells people apart, but Moodle's may be a group's. A folder has only its spelling.
        name = {"": origin.name, moodle.NAME: student.name}.get(origin.platform, "")
        theirs = attempts[Origin(origin.platform, name, origin.id)]
        hand_in = theirs.setdefault(
            origin.time, HandIn(student, origin=origin, entry=file.parts[0])
        )
        hand_in.late |= owner.late
        if file.opener and owner.parts:
            attachment = owner.origin.attachment_id, owner.origin.attachment
            parts = tuple(map(_composed, owner.parts))
            hand_in.files.append(replace(file, parts=parts, attachment=attachment))
    found = []
    for theirs in attempts.values():
        *earlier, last = (theirs[time] for time in sorted(theirs))
        found.append(replace(last, earlier=earlier))
    spellings = Counter(hand_in.student for hand_in in found)
    for hand_in in found:
        if spellings[hand_in.student] > 1:
            hand_in.student = Student(hand_in.origin.name)
            words = (
                "two folders have this name, with its accents encoded in different ways; "
                "they are graded as two students"
            )
            hand_in.concerns.append(Concern("same-name", "", words))
    return sorted(found, key=lambda hand_in: hand_in.student.label)


def doubts_about_names(everyone: Sequence[HandIn], roster: Roster) -> Iterator[tuple[str, str]]:
    """What was not understood, each with the title under which the instructor reads it."""
    plain = [each for each in everyone if not each.origin.platform]
    if len(plain) < len(everyone):
        title = "NOT named as the platform names files, so each is taken for a student of its own"
        yield from ((title, each.student.label) for each in plain)
    # From one of Moodle's assignments to the next, nothing lasts but the name.
    now = {
        each.student.name: each.origin.id
        for each in everyone
        if each.origin.platform == moodle.NAME
    }
    new = [name for name in now if not any(map(roster.people.called, (name, now[name])))]
    before = {each.name for each in roster.students.values() if each.platform == moodle.NAME}
    if before - set(now):
        title = "New students. If one was here under another name, join the two in pairs.csv"
        yield from ((title, name) for name in new)
    # What tells people apart is a word, or a long number, that little of the class shares.
    words = {each.student.label: _words(each.student.name) for each in plain}
    uses, few = Counter(word for own in words.values() for word in own), min(len(words), 5)
    alike: dict[object, list[str]] = defaultdict(list)
    for label, own in words.items():
        alike[frozenset(word for word in own if uses[word] < few)].append(label)
        for number in re.findall(r"(?<!\d)(?!20\d\d(?!\d))\d{4,}", label)[:1]:
            alike[number] += [label] if len(words) > 2 else []
    groups = [names for sign, names in alike.items() if sign and 1 < len(names) < 5]
    title = "Taken for different students. If they are one, put their files in one folder"
    yield from ((title, line) for line in dict.fromkeys(map(" and ".join, groups)))
    for each in everyone:
        names = [f.name for f in each.files if f.name.endswith(".ipynb") and len(f.parts) == 1]
        if sum(not named_lab(name) for name in names) > min(len(everyone), 3):
            title = "Taken for one student. If these are several, give each a folder"
            yield title, f"{each.student.label}: {', '.join(names[:4])}"


def identify(
    hand_in: HandIn, roster: Roster, chosen: Set[str], everyone: Sequence[HandIn]
) -> tuple[Student, str]:
    """Who handed in these labs, and their key.

    Someone who was in an earlier download stays under their first name and id.
    """
    student, names = hand_in.student, [each.student.name for each in everyone]
    if not student.platform and hand_in.origin.name in roster.keys:
        student = Student(hand_in.origin.name)  # this very spelling has been seen before
    if student.label in roster.keys:
        return student, roster.keys[student.label]
    for key in roster.people.called(student.platform_id):
        for lab, old in roster.origins[key].items():
            # Moodle's id means one person only within one assignment.
            is_theirs = old.name == hand_in.origin.name or lab in chosen and old.name not in names
            is_same = (old.platform, old.id) == (student.platform, student.platform_id)
            if is_same and (is_theirs or old.platform != moodle.NAME):
                return roster.students[key], key
    if student.platform == moodle.NAME and student.name != moodle.BLIND:
        called = {key: roster.students[key] for key in roster.people.called(student.name)}
        same = [k for k, s in called.items() if replace(student, platform_id=s.platform_id) == s]
        if len(same) == names.count(student.name) == 1 and chosen.isdisjoint(
            roster.origins[same[0]]
        ):
            return called[same[0]], same[0]
    # A version that misread the platform's names took the start of one, such as `team_1`, for them.
    for end in re.finditer(r"[_.]|$", hand_in.entry if student.platform else ""):
        if (label := hand_in.entry[: end.start()]) in roster.keys and re.search(r"\d", label):
            sharers = [each for each in everyone if f"{each.entry}_".startswith(label + end[0])]
            if len(sharers) == 1:
                return student, roster.keys[label]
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


def _words(name: str) -> set[str]:
    """Those of a name that may be a person's. `attempt2` is a word and a number, `jd12` is not."""
    ours = {"my", "copy", "model", "card", *re.split(r"\W", " ".join(labs()))}
    found = map(folded, re.split(r"[\W_]+|(?<=[^\W\d]{4})(?=\d)", name))
    return {word for word in found if word and not word.isdecimal()} - ours


def _platform_owners(files: list[File], roster: Roster) -> dict[Parts, Owner]:
    found: dict[Parts, Owner] = {}
    origins = [origin for own in roster.origins.values() for origin in own.values()]
    for name, platform in PLATFORMS.items():
        rest = {file.parts: partial(_start, file) for file in files if file.parts not in found}
        found |= platform.owners(rest, {each.id for each in origins if each.platform == name})
    # Any name with two numbers in it reads as Canvas's: `lab_4_1001_ann.ipynb` is not user 4's.
    starts: dict[tuple[str, str], list[Parts]] = defaultdict(list)
    for path, owner in found.items():
        if owner.origin.platform == canvas.NAME:
            starts[owner.origin.name, owner.origin.id].append(path)
    ours = {folded(name) for lab in labs().values() for name in (lab.name, lab.week)}
    for (name, number), paths in starts.items():
        kinds = [named_lab(*found[path].parts) for path in paths if path[0].endswith(".ipynb")]
        is_shared = len(set(kinds)) < len(kinds) > 3 * (len(starts) - 1)
        is_unlikely = len(kinds) > 3 or canvas.NUMBERING.fullmatch(number)
        if folded(name) in ours or is_shared and is_unlikely and not roster.people.called(number):
            found = {path: owner for path, owner in found.items() if path not in paths}
    return found


def _start(file: File) -> str:
    try:
        return text_of(file.read(2_000).partition(b"\n")[0])
    except Unreadable:
        return ""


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
    if _platform_owners([File((top, ""), None)], Roster([])):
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
        or _platform_owners(inside, Roster([]))
        or sum(name.endswith(".ipynb") and not named_lab(name) for name in loose) > 2
        or (len(students) > 1 and not folders & ours)
    )
    beside = [file for file in files if len(file.parts) == 1]
    return _unwrapped(inside) + beside if is_class else files
