"""Put a download into the records, so that no earlier submission is lost or silently replaced."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from nbgrader import utils
from tqdm import tqdm

from autograder.course.marks import Concern
from autograder.grading.intake.assignment import Attempt, last_attempts
from autograder.grading.intake.belongings import Belonging
from autograder.grading.intake.download import File, Unreadable
from autograder.grading.intake.students import HandIn, doubts_about_names, identify
from autograder.grading.intake.submissions import Submission
from autograder.results.account import decisions
from autograder.results.account.roster import Roster
from autograder.results.migrations import REPLACED
from autograder.results.records import (
    MAY_BE_OLDER,
    NOT_IN_LATEST,
    Findings,
    KeptFile,
    Record,
    Results,
)
from autograder.students import Student
from labkit.text import text_of

HANDED_IN = "student late intake digest origin file files card saved_at"
"""The fields of a record that come from the download."""
SAME_MOMENT = 60
"""Seconds within which the times of two files say nothing about their order."""
OLDER = "NOT graded, being or seeming older than what was graded before (--take-older grades them)"
STRAY = "NOT graded, being of another lab than this download (--lab says which labs it is for)"
RENAMED = "The same id under another name, so the same student"

Told = dict[str, list[str]]
"""What the instructor must know: the lines under each title."""


def take_in(
    everyone: Sequence[HandIn], results: Results, labs: Sequence[str], take_older: bool = False
) -> Told:
    """Record each submission of these labs. No other lab's records are changed."""
    roster, settled = Roster(results), decisions.load(results).settled
    told: Told = defaultdict(list)
    for title, line in doubts_about_names(everyone, roster):
        told[title].append(line)
    for hand_in in tqdm(everyone, "Reading", unit=" students", disable=None, leave=False):
        student, key = identify(hand_in, roster, set(labs), everyone)
        if student.name != hand_in.student.name and student.platform:
            told[RENAMED].append(f"{hand_in.student.label} is {student.label}")
        earlier = {record.lab: record for record in results.of(key)}
        for attempt, submission in _counted(last_attempts(hand_in), student, earlier, labs, told):
            new = _record(submission, attempt, student, key, results)
            old = earlier.pop(new.lab, None)
            if old and not take_older and (kept := _unless_newer(old, new, submission, results)):
                told[OLDER].append(f"{student.label}, {new.lab}")
                new = kept
            elif new.digest and not results.notebook(new).exists():
                results.store(results.notebook(new), submission.content)
            if (new := _following(old, new) if old else new) != old:
                results.save(new)
        for lab, old in earlier.items():
            # An instructor's own folder with nothing readable in it could be for any lab.
            if lab in labs or lab and not (labs or student.platform):
                results.save(old.doubted(NOT_IN_LATEST))
            elif not lab and getattr(settled(old), "lab", "") in ("", *labs):
                results.forget(old)
    return told


def _counted(
    attempts: dict[str, Attempt],
    who: Student,
    earlier: dict[str, Record],
    labs: Sequence[str],
    told: Told,
) -> list[Attempt]:
    """A student's submissions of the download's labs. Whatever else they handed in is listed."""
    counted = [attempts[lab] for lab in attempts if lab in labs]
    rest = [attempts[lab] for lab in attempts if lab not in labs]
    for _, stray in rest:
        name = stray.file.name if stray.file else ""
        words = f"{name} is {stray.lab}, which is not this assignment, and was not graded"
        if stray.lab:
            told[STRAY].append(f"{who.label}: {name} is {stray.lab}")
            stray.concerns = [Concern("other-lab", name, words)]
            for _, submission in counted:
                submission.notes.append(words)
    if counted or any(earlier[lab].digest for lab in labs if lab in earlier):
        return counted + [each for each in rest if not each[1].lab]
    attempt, first = rest[0]
    files = [Belonging(first.file, for_marker=False)] if first.content and first.file else []
    lab = labs[0] if len(labs) == 1 else ""
    return [(attempt, replace(first, lab=lab, content=b"", files=files + first.files))]


def _timestamp(file: File | None) -> str:
    """The time in the `timestamp.txt` of `nbgrader collect`."""
    try:
        stamp = utils.parse_utc(text_of(file.read(200)).strip()) if file else None
        return f"{stamp.isoformat()}+00:00" if stamp else ""
    except (Unreadable, ValueError, OverflowError):
        return ""


def _record(
    submission: Submission, hand_in: HandIn, student: Student, key: str, results: Results
) -> Record:
    concerns, to_do = list(submission.concerns), {}
    files: list[KeptFile] = []
    for each in submission.files:
        try:
            content = each.file.read()
        except Unreadable as error:
            trouble = Concern("unreadable", each.file.name, f"{each.file.name} {error}")
            concerns += [] if trouble in concerns else [trouble]
            continue
        if each.is_card:  # of several cards, the fullest counts
            to_do[len(files)] = content.count(b"*To do:")
        digest = results.keep(key, each.file.name, content)
        files.append(KeptFile(each.file.name, digest, list(each.paths), each.for_marker))
    listing = json.dumps([(kept.name, kept.digest) for kept in files]).encode()
    file = submission.file
    attachment_id, attachment = file.attachment if file else ("", "")
    # On a platform, a `timestamp.txt` is a file that the student wrote.
    time = hand_in.origin.time if hand_in.origin.platform else _timestamp(submission.timestamp)
    return Record(
        student,
        key,
        submission.lab,
        hand_in.late,
        Findings(submission.notes, submission.repairs, concerns),
        hashlib.sha256(submission.content + listing).hexdigest() if submission.content else "",
        origin=replace(
            hand_in.origin, attachment_id=attachment_id, attachment=attachment, time=time
        ),
        file=file.name if file else "",
        files=files,
        card=files[min(to_do, key=to_do.__getitem__)] if to_do else None,
        saved_at=file.saved_at if file else 0,
    )


def _unless_newer(old: Record, new: Record, given: Submission, results: Results) -> Record | None:
    """The record that stays in place of an older file. Where the order is in doubt, it says so."""
    if not old.digest or any(each.code == REPLACED for each in old.concerns):
        return None
    times = new.origin.time, old.origin.time
    ids = new.origin.attachment_id, old.origin.attachment_id
    is_dated_before = 0 < new.saved_at < old.saved_at - SAME_MOMENT
    if not new.digest and is_dated_before:
        return old  # the broken file that the instructor has since replaced with a good one
    if all(times) and times[0] != times[1]:
        return old if times[0] < times[1] else None
    # Canvas numbers its attachments as they arrive, but a student may hand in an earlier one again.
    if all(ids) and int(ids[0]) < int(ids[1]) and new.late <= old.late:
        return old
    if new.digest in ("", old.digest) or results.notebook(old).read_bytes() == given.content:
        return None
    if ids[0] != ids[1] or times[0] != times[1]:
        seems_older = old.late and not new.late
    else:
        seems_older = is_dated_before or results.notebook(new).exists()
    return old.doubted(MAY_BE_OLDER) if seems_older else None


def _following(old: Record, new: Record) -> Record:
    """The new record, with all of the old one that still holds."""
    kept = replace(old, **{name: getattr(new, name) for name in HANDED_IN.split()})
    if old.digest != new.digest:
        return kept.unmarked()
    doubt = next((each for each in old.concerns if each.code == REPLACED), None)
    return kept.doubted(doubt) if doubt else kept
