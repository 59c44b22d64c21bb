"""Put a download into the records, so that no earlier submission is lost or silently replaced."""

import contextlib
import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

from nbgrader import utils
from tqdm import tqdm

from autograder.course.labs import labs as course_labs
from autograder.course.marks import Concern
from autograder.grading.intake.assignment import Attempt, labs_of, last_attempts
from autograder.grading.intake.belongings import Belonging
from autograder.grading.intake.download import File, Unreadable
from autograder.grading.intake.students import HandIn, doubts_about_names, identify
from autograder.grading.intake.submissions import Submission
from autograder.results.account import decisions
from autograder.results.account.roster import Roster, one_of
from autograder.results.records import Findings, KeptFile, Record, Results
from autograder.students import Student
from labkit.text import text_of

HANDED_IN = "student late intake digest origin file files card timestamp saved_at"
"""The fields of a record that come from the download."""
SAME_MOMENT = 60
"""Seconds within which the times of two files say nothing about their order."""
OLDER = "NOT graded, being older than what was graded before (--take-older grades them)"
STRAY = "NOT graded, being of another lab than this download (--lab says which labs it is for)"
RENAMED = "The same id under another name, so the same student"
# SQLite holds an interval as a date, counted from 1970.
DUE = """
    SELECT name, '', duedate, NULL FROM assignment WHERE duedate IS NOT NULL
    UNION SELECT name, student_id, duedate, extension
    FROM assignment JOIN submitted_assignment ON assignment_id = assignment.id
    WHERE duedate IS NOT NULL AND extension IS NOT NULL
"""

Deadlines = dict[tuple[str, str], str]
"""By lab and student, written as `Record.timestamp` is. An empty student is everyone else."""


@dataclass
class Intake:
    """What became of a download."""

    labs: list[str]
    """Those that it is for. No other lab's records were changed."""
    told: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """What the instructor must know: the lines under each title."""


def take_in(
    everyone: Sequence[HandIn],
    results: Results,
    deadlines: Deadlines | None = None,
    take_older: bool = False,
    labs: Sequence[str] = (),
) -> Intake:
    """Record each submission of these labs. With none, the download tells which they are."""
    named = [one_of(lab, course_labs(), "lab") for lab in labs]
    intake = Intake(sorted(set(named)) or labs_of(everyone, results))
    roster, settled, due = Roster(results), decisions.load(results).settled, deadlines or {}
    for title, line in doubts_about_names(everyone, roster):
        intake.told[title].append(line)
    for hand_in in tqdm(everyone, "Reading", unit=" students", disable=None, leave=False):
        student, key = identify(hand_in, roster, set(intake.labs), everyone)
        if student.name != hand_in.student.name and student.platform:
            intake.told[RENAMED].append(f"{hand_in.student.label} is {student.label}")
        earlier = {record.lab: record for record in results.of(key)}
        found = _counted(last_attempts(hand_in), student, earlier, intake)
        for attempt, submission in found:
            record = _record(submission, attempt, student, key, results)
            deadline = due.get((record.lab, student.label)) or due.get((record.lab, ""))
            if deadline and record.timestamp > deadline:
                record = replace(record, late=True)
            old = earlier.pop(record.lab, None)
            if old and old.digest and _is_older(record, old) and not take_older:
                intake.told[OLDER].append(f"{student.label}, {record.lab}")
                continue
            if old:
                record = _following(old, record, results, submission.content, take_older)
            if record.digest and not results.notebook(record).exists():
                results.store(results.notebook(record), submission.content)
            if record != old:
                results.save(record)
        for lab, old in earlier.items():
            # An instructor's own folder with nothing readable in it could be for any lab.
            if lab in intake.labs or lab and not (intake.labs or student.platform):
                results.save(replace(old, not_in_latest=True))
            elif not lab and getattr(settled(old), "lab", "") in ("", *intake.labs):
                results.forget(old)
    return intake


def _counted(
    attempts: dict[str, Attempt], student: Student, earlier: dict[str, Record], intake: Intake
) -> list[Attempt]:
    """A student's submissions of the download's labs. Whatever else they handed in is listed."""
    counted = [attempts[lab] for lab in attempts if lab in intake.labs]
    rest = [attempts[lab] for lab in attempts if lab not in intake.labs]
    for _, stray in rest:
        name = stray.file.name if stray.file else ""
        words = f"{name} is {stray.lab}, which is not this assignment, and was not graded"
        if stray.lab:
            intake.told[STRAY].append(f"{student.label}: {name} is {stray.lab}")
            stray.concerns = [Concern("other-lab", name, words)]
            for _, submission in counted:
                submission.notes.append(words)
    if counted or any(earlier[lab].digest for lab in intake.labs if lab in earlier):
        return counted + [each for each in rest if not each[1].lab]
    attempt, first = rest[0]
    files = [Belonging(first.file, for_marker=False)] if first.content and first.file else []
    lab = intake.labs[0] if len(intake.labs) == 1 else ""
    return [(attempt, replace(first, lab=lab, content=b"", files=files + first.files))]


def nbgrader_deadlines(source: Path) -> Deadlines:
    """The due dates, if `source` is an nbgrader course directory or its `submitted` folder."""
    course = source.resolve().parent if source.resolve().name == "submitted" else source.resolve()
    address, found = f"{(course / 'gradebook.db').as_uri()}?mode=ro", {}
    with (
        contextlib.suppress(sqlite3.Error, ValueError),
        contextlib.closing(sqlite3.connect(address, uri=True)) as book,
    ):
        for lab, student, due, more in book.execute(DUE):
            extra = datetime.fromisoformat(more) - datetime(1970, 1, 1) if more else timedelta()
            found[lab, student] = (datetime.fromisoformat(due) + extra).isoformat()
    return found


def _timestamp(file: File | None) -> str:
    """The time in the `timestamp.txt` of `nbgrader collect`."""
    try:
        return utils.parse_utc(text_of(file.read(200)).strip()).isoformat() if file else ""
    except (Unreadable, ValueError, OverflowError):
        return ""


def _record(
    submission: Submission, hand_in: HandIn, student: Student, key: str, results: Results
) -> Record:
    concerns = list(submission.concerns)
    files = list(_kept(submission, key, results, concerns))
    listing = json.dumps([(kept.name, kept.digest) for kept, _ in files]).encode()
    file = submission.file
    attachment_id, attachment = file.attachment if file else ("", "")
    # On a platform, a `timestamp.txt` is a file that the student wrote.
    timestamp = "" if hand_in.origin.platform else _timestamp(submission.timestamp)
    time = f"{timestamp}+00:00" if timestamp else hand_in.origin.time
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
        files=[kept for kept, _ in files],
        card=_fullest((kept, to_do) for kept, to_do in files if to_do is not None),
        timestamp=timestamp,
        saved_at=file.saved_at if file else 0,
    )


def _kept(
    submission: Submission, key: str, results: Results, concerns: list[Concern]
) -> Iterator[tuple[KeptFile, int | None]]:
    """Store each file. For a model card, also count the rows that are still to do."""
    for each in submission.files:
        try:
            content = each.file.read()
        except Unreadable as error:
            trouble = Concern("unreadable", each.file.name, f"{each.file.name} {error}")
            if trouble not in concerns:
                concerns.append(trouble)
            continue
        digest = results.keep(key, each.file.name, content)
        kept = KeptFile(each.file.name, digest, list(each.paths), each.for_marker)
        yield kept, content.count(b"*To do:") if each.is_card else None


def _fullest(cards: Iterable[tuple[KeptFile, int]]) -> KeptFile | None:
    return min(cards, key=lambda card: card[1], default=(None, 0))[0]


def _is_older(new: Record, old: Record) -> bool:
    """Whether that is certain. Canvas numbers its attachments in the order they arrive."""
    if not new.digest and 0 < new.saved_at < old.saved_at - SAME_MOMENT:
        return True  # the broken file that the instructor has since replaced with a good one
    if all(times := [each.timestamp or each.origin.time for each in (new, old)]):
        return times[0] < times[1]
    ids = new.origin.attachment_id, old.origin.attachment_id
    # A student may hand in an earlier attachment again. Late after on time is the newer.
    return all(ids) and int(ids[0]) < int(ids[1]) and new.late <= old.late


def _following(old: Record, new: Record, results: Results, content: bytes, wanted: bool) -> Record:
    """The new record, with all of the old one that still holds."""
    kept = replace(
        old,
        **{name: getattr(new, name) for name in HANDED_IN.split()},
        not_in_latest=False,
        may_be_older=old.may_be_older and not wanted,
    )
    if old.digest == new.digest:
        is_filed = old.timestamp == new.timestamp
        kept = replace(kept, graded_as=old.graded_as if is_filed else "")
        return replace(kept, late=new.late or old.late and kept.may_be_older)
    is_doubtful = not wanted and (_is_older(new, old) or _seems_older(new, old, results, content))
    return replace(
        kept.unmarked(), may_be_older=is_doubtful, late=new.late or old.late and is_doubtful
    )


def _seems_older(new: Record, old: Record, results: Results, content: bytes) -> bool:
    """Where no platform gives the order: by its date, its lateness, or as one seen before."""
    if not (old.digest and new.digest) or results.notebook(old).read_bytes() == content:
        return False
    if old.may_be_older:
        return False  # this is the remedy
    if (new.origin.time, new.origin.attachment_id) != (old.origin.time, old.origin.attachment_id):
        return old.late and not new.late
    return results.notebook(new).exists() or new.saved_at < old.saved_at - SAME_MOMENT
