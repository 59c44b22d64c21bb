"""What the instructor decided with `settle`, `drop` and `--due`, kept in `decisions.json`.

Giving no reason undoes a decision.
"""

import dataclasses
import hashlib
import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from autograder.results import migrations
from autograder.results.account.adjustments import Deadline
from autograder.results.account.roster import one_of
from autograder.results.history import DECISION, Change, History
from autograder.results.records import ATTENTION, MAY_BE_OLDER, NOT_IN_LATEST, Record, Results
from autograder.students import folded
from labkit.errors import InputError

if TYPE_CHECKING:
    from autograder.results.account import Account

FILE = "decisions.json"
FORMAT = 2
PRACTICE = "it is for practice"
"""The reason for dropping what a lab's notebook says does not count."""


@dataclass(frozen=True)
class Drop:
    """Work that does not count. A field that is None means all of them."""

    key: str | None
    lab: str | None = None
    item: str | None = None
    reason: str = field(default="", compare=False)


@dataclass(frozen=True)
class Settlement:
    """A person has looked at work that needed attention."""

    key: str
    lab: str
    work: str = field(default="", compare=False)
    """A digest of the files and the automatic score that they saw."""
    causes: list[list[str]] = field(default_factory=list, compare=False)
    """The code and the details of each concern that they saw."""
    reason: str = field(default="", compare=False)
    points: float | None = field(default=None, compare=False)
    """For all of the work, where none of it could be graded."""

    def holds_for(self, record: Record) -> bool:
        """Only while the work is the one that was seen, and gives no new cause to look."""
        if self.key != record.key or record.lab not in ("", self.lab) or self.work != _work(record):
            return False
        new = [each for each in record.concerns if [each.code, each.details] not in self.causes]
        if any(code == migrations.NO_CODE for code, _ in self.causes):
            # A stored sentence has no code to compare. It stands for what this same work raises.
            return MAY_BE_OLDER not in new and NOT_IN_LATEST not in new
        return not new


Decision = TypeVar("Decision", Drop, Settlement)


@dataclass
class Decisions:
    drops: list[Drop] = field(default_factory=list)
    settlements: list[Settlement] = field(default_factory=list)
    deadlines: dict[str, Deadline] = field(default_factory=dict)

    def dropped(self, key: str, lab: str, item: str | None = None) -> str:
        """Why this student's lab, or one item of it, does not count. Empty if it counts."""
        for drop in self.drops:
            if drop.key in (None, key) and drop.lab in (None, lab) and drop.item == item:
                return drop.reason
        return ""

    def settled(self, record: Record) -> Settlement | None:
        return next((each for each in self.settlements if each.holds_for(record)), None)

    def save(self, results: Results) -> None:
        fields = {"format": FORMAT, **dataclasses.asdict(self)}
        results.store(results.root / FILE, json.dumps(fields, indent=1).encode())

    def announce(self, results: Results, words: str, key: str | None, lab: str | None) -> None:
        """Save them, and add what is new to the history."""
        self.save(results)
        history = History(results)
        history.add(Change(kind=DECISION, student=key or "", lab=lab or "", comment=words))
        history.save()


def _work(record: Record) -> str:
    work = [record.digest, sorted(kept.digest for kept in record.files), record.score]
    return hashlib.sha256(json.dumps(work).encode()).hexdigest()[:16]


def _causes(record: Record) -> list[list[str]]:
    return [[concern.code, concern.details] for concern in record.concerns]


def load(results: Results) -> Decisions:
    """Load them before any record changes: a settlement of format 1 needs the one that was seen."""
    path = results.root / FILE
    if not path.exists():
        return Decisions()
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] > FORMAT:
            raise InputError(f"{path} was written by a newer version of the course. Use that one.")
        for fields in saved["settlements"] if saved["format"] == 1 else ():
            seen = migrations.settled_record(fields.pop("state"), results.of(fields["key"]))
            fields |= {"work": _work(seen), "causes": _causes(seen)} if seen else {}
        drops = [Drop(**fields) for fields in saved["drops"]]
        decisions = Decisions(drops, [Settlement(**fields) for fields in saved["settlements"]])
        decisions.deadlines = {lab: Deadline(**d) for lab, d in saved.get("deadlines", {}).items()}
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged. Delete it, and settle and drop again.") from error
    if saved["format"] < FORMAT:
        decisions.save(results)
    return decisions


def settle(
    account: "Account", student: str, lab: str | None, points: float | None, reason: str | None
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
            raise InputError(f"{statement.impossible[0]}. Correct that mark first.")
        _check_points(account, who, lab, record.marks is not None, points)
        if lab != record.lab and lab in account.roster.handed_in[key]:
            raise InputError(
                f"{who} has another submission for {lab}. Settle this without --points."
            )
    settlement = Settlement(key, lab, _work(record), _causes(record), reason or "", points)
    what = ", ".join(filter(None, (who, lab, "" if points is None else f"{points:g} points")))
    said = f"{what} needs attention again." if reason is None else f"Settled: {what}."
    return _keep(account, account.decisions.settlements, settlement, reason, said)


def _check_points(
    account: "Account", who: str, lab: str, is_graded: bool, points: float | None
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
    account: "Account", student: str | None, lab: str | None, item: str | None, reason: str | None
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
    what = " in ".join(filter(None, (item, lab))) or "all work"
    who = roster.students[key].label if key else "everyone"
    said = f"{'Counted again' if reason is None else 'Dropped'}: {what}, for {who}."
    decision = Drop(key, lab or None, item or None, reason or "")
    return _keep(account, account.decisions.drops, decision, reason, said)


def _keep(
    account: "Account", kept: list[Decision], decision: Decision, reason: str | None, said: str
) -> str:
    if reason is not None and not folded(reason):
        raise InputError("Write the --reason in words. The student reads it in their feedback.")
    if decision in kept:
        kept.remove(decision)
    elif reason is None:
        raise InputError("There is no such decision to undo. Give the options that made it.")
    if reason is not None:
        kept.append(decision)
    why = f" The reason: {reason}" * bool(reason)
    account.decisions.announce(account.results, said + why, decision.key, decision.lab)
    return said
