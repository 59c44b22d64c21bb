"""Put a download into the records, so that no earlier submission is lost or silently replaced."""

import contextlib
import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from nbgrader import utils
from tqdm import tqdm

from autograder.course import masters
from autograder.course.marks import Concern
from autograder.grading.intake.download import File, Unreadable
from autograder.grading.intake.students import HandIn, identify
from autograder.grading.intake.submissions import Submission, submissions
from autograder.results import answers
from autograder.results.account.roster import Roster
from autograder.results.records import Findings, KeptFile, Record, Results
from autograder.students import Student
from labkit.files import write
from labkit.text import text_of

HANDED_IN = "student late intake digest origin file files card timestamp saved_at"
"""The fields of a record that come from the download."""
SAME_MOMENT = 60
"""Seconds within which the times of two files say nothing about their order."""
# SQLite holds an interval as a date, counted from 1970.
DUE = """
    SELECT name, '', duedate, NULL FROM assignment WHERE duedate IS NOT NULL
    UNION SELECT name, student_id, duedate, extension
    FROM assignment JOIN submitted_assignment ON assignment_id = assignment.id
    WHERE duedate IS NOT NULL AND extension IS NOT NULL
"""

Deadlines = dict[tuple[str, str], str]
"""By lab and student, written as `Record.timestamp` is. An empty student is everyone else."""


def take_in(
    everyone: Sequence[HandIn],
    results: Results,
    deadlines: Deadlines | None = None,
    take_older: bool = False,
) -> list[str]:
    """Record each submission. Return those that were set aside, as older than the one on record."""
    roster, set_aside, due = Roster(results), [], deadlines or {}
    names = Counter(hand_in.student.name for hand_in in everyone)
    covered: set[str] = set()
    left_over: list[tuple[str, str, bool]] = []
    for hand_in in tqdm(everyone, "Reading", unit=" students", disable=None, leave=False):
        found = submissions(hand_in)
        held = {submission.lab for submission in found}
        student, key = identify(hand_in, roster, held, names[hand_in.student.name] == 1)
        earlier = {record.lab: record for record in results.of(key)}
        for submission in found:
            record = _record(submission, hand_in, student, key, results)
            deadline = due.get((record.lab, student.label)) or due.get((record.lab, ""))
            if deadline and record.timestamp > deadline:
                record = replace(record, late=True)
            old = earlier.pop(record.lab, None)
            if old and old.digest and _is_older(record, old) and not take_older:
                set_aside.append(f"{student.label}, {record.lab}")
                continue
            if old:
                record = _following(old, record, results, submission.content, take_older)
            if record.digest and not results.notebook(record).exists():
                write(results.notebook(record), submission.content)
            if record != old:
                results.save(record)
        if "" in earlier:
            results.forget(earlier.pop(""))
        covered |= held
        left_over += [(key, lab, "" in held) for lab in earlier]
    # A download of another assignment says nothing about this lab. Otherwise a person decides.
    for key, lab, unclear in left_over:
        for record in results.of(key) if unclear or lab in covered else ():
            if record.lab == lab and not record.not_in_latest:
                results.save(replace(record, not_in_latest=True))
    return set_aside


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
    return Record(
        student,
        key,
        submission.lab,
        hand_in.late,
        Findings(submission.notes, submission.repairs, concerns),
        hashlib.sha256(submission.content + listing).hexdigest() if submission.content else "",
        origin=replace(hand_in.origin, attachment_id=attachment_id, attachment=attachment),
        file=file.name if file else "",
        files=[kept for kept, _ in files],
        card=_fullest((kept, to_do) for kept, to_do in files if to_do is not None),
        timestamp=_timestamp(submission.timestamp),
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
    if new.timestamp and old.timestamp:
        return new.timestamp < old.timestamp
    ids = new.origin.attachment_id, old.origin.attachment_id
    # A student may hand in an earlier attachment again. Late after on time is the newer.
    return all(ids) and int(ids[0]) < int(ids[1]) and new.late <= old.late


def _following(old: Record, new: Record, results: Results, content: bytes, wanted: bool) -> Record:
    """The new record, with all of the old one that still holds."""
    kept = replace(
        old,
        **{name: getattr(new, name) for name in HANDED_IN.split()},
        answers=old.answers if old.file else _format_1_answers(old, new, results),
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
    if (new.timestamp, new.origin.attachment_id) != (old.timestamp, old.origin.attachment_id):
        return old.late and not new.late
    return results.notebook(new).exists() or new.saved_at < old.saved_at - SAME_MOMENT


def _format_1_answers(old: Record, new: Record, results: Results) -> dict[str, str]:
    """Format 1 kept no digests of the answers, and few of the files: take those as unchanged."""
    if not old.digest:
        return {}
    rebuilt = masters.rebuilt(results.notebook(old).read_bytes(), old.lab)
    files = [kept for kept in new.files if kept != new.card] + [old.card]
    return answers.find(rebuilt, results, replace(old, files=list(filter(None, files)))).digests
