"""What `grade` decides for a lab as a whole: its deadline, and what is only for practice."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from autograder.course.labs import FOR_PRACTICE, labs
from autograder.platforms import late_policy
from autograder.results.account import adjustments, deadlines, decisions
from autograder.results.account.deadlines import Deadline
from autograder.results.account.decisions import PRACTICE, Drop
from autograder.results.history import History
from autograder.results.records import Results
from labkit.errors import InputError

NO_DEADLINE = "none"


def check(results: Results, due: str | None, penalty: str | None) -> None:
    """Refuse a wrong option before anything is changed."""
    if due is not None and due.lower() != NO_DEADLINE:
        deadlines.moment(due)
    if penalty is not None:
        _loss(penalty)
        if due is None and not decisions.load(results).deadlines:
            raise InputError('--late-penalty needs a deadline, such as --due "2026-10-01 23:59".')


def set_deadline(results: Results, lab: str, due: str | None, penalty: str | None) -> Iterator[str]:
    """Remember what is new. Say which rule holds, by which clock, and whom it cannot reach."""
    decided = decisions.load(results)
    old = new = decided.deadlines.pop(lab, None)
    records = [record for record in results if record.lab == lab]
    times = [datetime.fromisoformat(r.origin.time) for r in records if r.origin.time]
    if due is not None:
        moment = None if due.lower() == NO_DEADLINE else deadlines.moment(due)
        new = replace(old or Deadline(""), due=moment.isoformat()) if moment else None
    if new and penalty is not None:
        new = Deadline(new.due, *_loss(penalty))
    clock = ""
    if new and not new.moment.tzinfo and any(time.tzinfo for time in times):
        new = replace(new, due=new.moment.astimezone().isoformat())
        clock = "That zone is this computer's. For another, end --due with it: +02:00, Asia/Tokyo."
    elif new and not all(time.tzinfo for time in times):
        clock = "The download's times have no zone, and are read by the same clock as the deadline."
    rule = f"{lab} has no deadline, so no late penalty."
    if new:
        decided.deadlines[lab] = new
        loss = f"loses {new.for_a_day} for each day begun"
        loss = loss if new.loss else "loses nothing, unless you give --late-penalty"
        rule = f"{lab} is due at {deadlines.written(new.moment)}. Later work {loss}."
    if new != old:
        decided.save(results)
        History(results).decide(rule, lab=lab)
    if new or old or penalty is not None:
        yield from filter(None, (rule, clock))
    if new and (untimed := [record for record in records if not record.origin.time]):
        names = ", ".join(record.student.label for record in untimed) if times else "anyone"
        advice = late_policy(untimed[0].origin.platform)
        yield f"NO penalty is applied to {names}: the download has no hand-in time. {advice}."


def leave_out_practice(results: Results, lab: str) -> Iterator[str]:
    """Before a lab is first marked, drop what its notebook says does not count.

    A class that started on an edition which counted everything keeps it all.
    """
    records = [record for record in results if record.lab == lab and record.digest]
    if any(record.marks is not None or record.earlier_score is not None for record in records):
        return
    notebooks = (results.notebook(record).read_bytes() for record in records)
    practice = labs()[lab].practice
    if practice and any(FOR_PRACTICE.encode() in notebook for notebook in notebooks):
        decided = decisions.load(results)
        drops = [Drop(None, lab, item, PRACTICE) for item in practice]
        decided.drops += [drop for drop in drops if drop not in decided.drops]
        decided.save(results)
        said = f"These are for practice, and do not count in {lab}: {', '.join(practice)}."
        History(results).decide(said, lab=lab)
        yield f"{said} To count one: autograder drop DIR --lab {lab} --item NAME --undo"


def _loss(penalty: str) -> tuple[float, bool]:
    loss, is_percent = adjustments.amount(penalty)
    if loss is None or abs(loss) > 100:
        raise InputError(f"--late-penalty is like 10% or 2 (points), and not {penalty!r}.")
    return abs(loss), is_percent
