"""Which labs a download is for, and which of a student's attempts counts for each."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from autograder.course.marks import Concern
from autograder.grading.intake.students import HandIn
from autograder.grading.intake.submissions import Submission, submissions
from autograder.results.records import ATTENTION, Record, Results
from autograder.students import Origin
from labkit.errors import InputError

WORK = re.compile(r".*(\.ipynb.*|\.zip|\.py|\.json)", re.IGNORECASE)
"""The files that may be, or hold, a notebook."""

Attempt = tuple[HandIn, Submission]


def last_attempts(hand_in: HandIn) -> dict[str, Attempt]:
    """By lab. A card or a chart may come in another attempt than its notebook, and goes with it."""
    attempts = [*hand_in.earlier, hand_in]
    others = {f.name: f for each in attempts for f in each.files if not WORK.fullmatch(f.name)}
    found: dict[str, Attempt] = {}
    for attempt in attempts:
        found.pop("", None)
        carried = [file for file in others.values() if file not in attempt.files]
        own = [file for file in attempt.files if others.get(file.name, file) == file]
        for submission in submissions(replace(attempt, files=own + carried)):
            found[submission.lab] = attempt, submission
    if hand_in.earlier and "" in found and len(found) > 1:
        del found[""]
        words = "the last attempt has no notebook that can be read, so an earlier one was graded"
        for _, submission in found.values():
            submission.concerns.append(Concern("earlier-attempt", "", words))
    return found


def labs_of(everyone: Sequence[HandIn], results: Results) -> list[str]:
    """A lab with grades is never chosen on a guess, because a stray notebook would replace one."""
    records = [record for record in results if record.lab]
    graded = Counter(record.lab for record in records if record.digest)
    by_id = {(record.lab, _who(record.origin)): record for record in records}
    names = {(record.lab, record.origin.name) for record in records if record.status != ATTENTION}
    held, returning, unchanged, at_stake = Counter[str](), Counter[str](), Counter[str](), set()
    for hand_in in everyone:
        for lab, (attempt, submission) in last_attempts(hand_in).items():
            held[lab] += 1
            if old := by_id.get((lab, _who(attempt.origin))):
                returning[lab] += 1
                unchanged[lab] += _is_on_record(submission, old, results)
            if (lab, (old or attempt).origin.name) in names:
                at_stake.add(lab)
    del held[""]
    common = {lab for lab, count in held.items() if 2 * count >= max(held.values())}
    # A platform's download is of one assignment. An instructor's own folder may hold any labs.
    is_own = not any(each.origin.platform for each in everyone)
    chosen = (set(held) if is_own else common) - set(graded)
    assignments = {each.origin.assignment for each in everyone} - {""}
    chosen |= {record.lab for record in records if record.origin.assignment in assignments}
    chosen |= {lab for lab in held if 2 * unchanged[lab] > min(graded[lab], len(everyone)) > 0}
    if len(common) == 1 and not chosen and set(held) <= set(graded):
        # An assignment's download has everyone who handed it in, and not only those who are new.
        [lab] = common
        if is_own or lab not in at_stake or 2 * returning[lab] > graded[lab]:
            chosen = common
    if held and not chosen & common:
        counts = ", ".join(f"{lab} from {count}" for lab, count in held.most_common())
        raise InputError(
            f"Say with --lab which lab this download is for. It has {counts} of {len(everyone)} "
            "students, and may be of another assignment than the grades that it would replace. "
            "Nothing was changed."
        )
    return sorted(chosen)


def _who(origin: Origin) -> tuple[str, ...]:
    return origin.platform, origin.id or origin.name, origin.assignment


def _is_on_record(submission: Submission, old: Record, results: Results) -> bool:
    """Whether this is the hand-in that was graded, and not the same notebook handed in again."""
    if old.origin.attachment_id and submission.file:
        return old.origin.attachment_id == submission.file.attachment[0]
    names = [each.file.name for each in submission.files]
    has_same_files = names == [kept.name for kept in old.files] or not old.file  # format 1
    path = results.notebook(old)
    graded = path.read_bytes() if path.exists() else b""
    return has_same_files and submission.content == graded
