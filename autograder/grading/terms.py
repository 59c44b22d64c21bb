"""What `grade` decides for a lab as a whole: its deadline, and what is only for practice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from autograder.course.labs import labs
from autograder.platforms import late_policy
from autograder.results.account import decisions
from autograder.results.account.adjustments import Deadline, amount, moment, written_time
from autograder.results.account.decisions import PRACTICE, Drop
from autograder.results.records import Results
from labkit.errors import InputError
from labkit.work.cells import FOR_PRACTICE

NO_DEADLINE = "none"


def deadlines_of(
    results: Results, chosen: Sequence[str], due: str | None, penalty: str | None
) -> dict[str, Deadline | None]:
    """Each lab's deadline as it is remembered, with what these options change. Nothing is saved."""
    found = {lab: decisions.load(results).deadlines.get(lab) for lab in chosen}
    for lab, rule in found.items():
        if due is not None and due.lower() == NO_DEADLINE:
            rule = None
        elif due is not None:
            rule = replace(rule or Deadline(""), due=moment(due).isoformat())
        if penalty is not None:
            loss, is_percent = amount(penalty)
            if loss is None or abs(loss) > 100:
                raise InputError(f"--late-penalty is like 10% or 2 (points), and not {penalty!r}.")
            if not rule:
                raise InputError(
                    '--late-penalty needs a deadline, such as --due "2026-10-01 23:59".'
                )
            rule = Deadline(rule.due, abs(loss), is_percent)
        found[lab] = rule
    return found


def set_deadline(results: Results, lab: str, new: Deadline | None) -> Iterator[str]:
    """Remember it. Say which rule holds, by which clock, and whom it cannot reach."""
    decided, records = decisions.load(results), [each for each in results if each.lab == lab]
    old = decided.deadlines.pop(lab, None)
    times = [datetime.fromisoformat(r.origin.time) for r in records if r.origin.time]
    rule, notes = f"{lab} has no deadline, so no late penalty. To set one, give --due.", []
    if new:
        if not new.moment.tzinfo and any(time.tzinfo for time in times):
            new = replace(new, due=new.moment.astimezone().isoformat())
            notes.append("That zone is this computer's. For another, end --due with it: +02:00.")
        elif not all(time.tzinfo for time in times):
            notes.append("The download's times have no zone. Give --due by the same clock.")
        if untimed := [record for record in records if not record.origin.time]:
            names = ", ".join(record.student.label for record in untimed) if times else "anyone"
            how = late_policy(untimed[0].origin.platform)
            notes.append(f"NO penalty is applied to {names}: the download gives no time. {how}.")
        decided.deadlines[lab] = new
        loss = f"{new.for_a_day} for each day begun" if new.loss else "nothing: see --late-penalty"
        rule = f"{lab} is due at {written_time(new.moment)}. Later work loses {loss}."
    if new != old:
        decided.announce(results, rule, None, lab)
    if new or old or times:
        yield from (rule, *notes)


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
        said = f"These are for practice, and do not count in {lab}: {', '.join(practice)}."
        decided.announce(results, said, None, lab)
        yield f"{said} To count one: autograder drop DIR --lab {lab} --item NAME --undo"
