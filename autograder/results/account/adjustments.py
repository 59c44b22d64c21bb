"""`adjustments.csv`: points that the instructor adds or takes off, each with its reason."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from autograder.course.labs import labs
from autograder.results.account.roster import Remarks, Roster, kept_rows
from autograder.spreadsheets import Row, quantity
from autograder.students import folded
from labkit.errors import InputError

FILE = "adjustments.csv"
EVERYONE = "*"
UNIT = re.compile(r"(%|points?|pts?)$", re.IGNORECASE)


@dataclass(frozen=True)
class Adjustment:
    change: float
    is_percent: bool
    reason: str

    @property
    def written(self) -> str:
        return f"{self.change:+g}{'%' * self.is_percent}" if self.change else "0"

    def points(self, earned: float) -> float:
        """A percentage is of the marks earned, so the order of the rows does not matter."""
        return earned * self.change / 100 if self.is_percent else self.change


def read(folder: Path, roster: Roster, remarks: Remarks) -> dict[tuple[str, str], list[Adjustment]]:
    """By the student's key, or EVERYONE, and the lab."""
    found: dict[tuple[str, str], list[Adjustment]] = defaultdict(list)
    for row in kept_rows(folder / FILE, ("student", "change", "reason"), remarks):
        try:
            lab = roster.lab(row["lab"])
            adjustment, who = _adjustment(row, lab), row["student"]
            if who == EVERYONE or folded(who) == "everyone":
                key = EVERYONE
            elif adjustment.change or roster.find(who):
                key = roster.require(who)
            else:  # an extension is often granted before anything is handed in
                remarks.warnings.append(f"{row.where}: {who} has handed in nothing yet.")
                continue
            if adjustment in found[key, lab]:
                raise InputError("It repeats an earlier row. Delete it, or give another reason.")
            found[key, lab].append(adjustment)
        except InputError as error:
            remarks.errors.append(f"{row.where}: {error}")
    return dict(found)


def _adjustment(row: Row, lab: str) -> Adjustment:
    written, reason = row["change"], row["reason"]
    if row.beyond and (row.titles[-1] != "reason" or quantity(UNIT.sub("", reason)) is not None):
        raise InputError("It has more cells than the header. Put quotation marks around a comma.")
    change, is_percent = quantity(UNIT.sub("", written)), written.endswith("%")
    if change is None:
        raise InputError(
            f"The change {written!r} is not like -3, +2 or -10%. For an extension, write 0."
        )
    if not reason:
        raise InputError("Give a reason. The student reads it in their feedback.")
    if lab in labs():
        worth = sum(labs()[lab].exercises.values()) + sum(labs()[lab].questions.values())
        if abs(change) > (100 if is_percent else worth):
            raise InputError(f"The change {written!r} is more than all {worth:g} points of {lab}.")
    return Adjustment(change, is_percent, ", ".join([reason, *row.beyond]))
