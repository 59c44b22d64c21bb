"""Check a decision against the account, keep it, and say what it does. No reason undoes one."""

from typing import TypeVar

from autograder.results.account import Account
from autograder.results.account.decisions import Drop, Settlement, state_of
from autograder.results.account.roster import one_of
from autograder.results.records import ATTENTION
from autograder.students import folded
from labkit.errors import InputError

Decision = TypeVar("Decision", Drop, Settlement)


def settle(
    account: Account, student: str, lab: str | None, points: float | None, reason: str | None
) -> str:
    key = account.roster.require(student)
    who, lab = account.roster.students[key].label, lab and account.roster.lab(lab)
    own = [each for each in account.of(key) if each.is_own and not each.dropped]
    if lab:  # a file whose lab could not be told may stand for one that is missing
        own = [each for each in own if each.lab == lab] or [each for each in own if not each.lab]
    found = [each for each in own if reason is not None and each.status == ATTENTION]
    found = found or [each for each in own if each.settled]
    if not found:
        state = "is settled" if reason is None else "needs attention"
        raise InputError(f"Nothing that {who} handed in{f' for {lab}' if lab else ''} {state}.")
    statement = min(found, key=lambda each: each.lab)
    if len(found) > 1 and statement.lab:
        raise InputError(f"Say with --lab which it is: {', '.join(each.lab for each in found)}.")
    record = statement.record
    lab = record.lab or ("" if points is None else account.roster.lab(lab))
    if reason is not None:
        if statement.impossible:
            raise InputError(f"{statement.impossible[0]}. Give that mark again first.")
        _check_points(account, who, lab, record.marks is not None, points)
        if lab != record.lab and lab in account.roster.handed_in[key]:
            raise InputError(
                f"{who} has another submission for {lab}. Settle this without --points."
            )
    settlement = Settlement(key, lab, state_of(record), reason or "", points)
    _keep(account, account.decisions.settlements, settlement, reason)
    what = ", ".join(filter(None, (who, lab)))
    return f"{what} needs attention again." if reason is None else f"Settled: {what}."


def _check_points(
    account: Account, who: str, lab: str, is_graded: bool, points: float | None
) -> None:
    if is_graded and points is not None:
        raise InputError(
            f"{who} has marks in {lab}, so --points is not for them. Override a mark with "
            "`autograder marks --add`, or change the total in adjustments.csv."
        )
    if lab and not is_graded and points is None:
        raise InputError(
            f"{who} has no score in {lab}. Give the total with --points, or leave the work out "
            "with `autograder drop`."
        )
    if points is not None and not 0 <= points <= account.max_total(lab):
        raise InputError(f"--points must be from 0 to {account.max_total(lab):g}.")


def drop(
    account: Account, student: str | None, lab: str | None, item: str | None, reason: str | None
) -> str:
    if not student and not item:
        raise InputError("Say what to drop, with --student, --item or both.")
    roster = account.roster
    key = roster.require(student) if student else None
    if item:
        having = [n for n in roster.labs if folded(item) in map(folded, account.items(n))]
        lab = having[0] if len(having) == 1 and not lab else roster.lab(lab)
        item = one_of(item, account.items(lab), f"exercise or question of {lab}")
        others = [name for name in account.items(lab) if name != item]
        if reason and all(account.decisions.dropped(key or "", lab, name) for name in others):
            raise InputError(f"Nothing of {lab} would count. At least one item must stay.")
    elif lab:
        lab = roster.lab(lab)
    _keep(
        account, account.decisions.drops, Drop(key, lab or None, item or None, reason or ""), reason
    )
    what = " in ".join(filter(None, (item, lab))) or "all work"
    who = roster.students[key].label if key else "everyone"
    return f"{'Counted again' if reason is None else 'Dropped'}: {what}, for {who}."


def _keep(account: Account, kept: list[Decision], decision: Decision, reason: str | None) -> None:
    if reason is not None and not folded(reason):
        raise InputError("Write the --reason in words. The student reads it in their feedback.")
    if decision in kept:
        kept.remove(decision)
    elif reason is None:
        raise InputError("There is no such decision to undo. Give the options that made it.")
    if reason is not None:
        kept.append(decision)
    account.decisions.save(account.results.root)
