"""Points that are added or taken off, each with its reason: `adjustments.csv`, and lateness."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.course.labs import labs
from autograder.results.account.roster import Remarks, Roster, kept_rows
from autograder.spreadsheets import Row, quantity
from autograder.students import folded
from labkit.errors import InputError

FILE = "adjustments.csv"
EVERYONE = "*"
DAYS = re.compile(r"\+? *(\d{1,3}) *days?", re.IGNORECASE)
UNIT = re.compile(r"(%|points?|pts?)$", re.IGNORECASE)
MOMENT = re.compile(
    r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ T]+(\d\d?):(\d\d)(?::\d\d)?)?"
    r" *(?:(?:UTC|GMT)? *([-+]\d\d:?(?:\d\d)?|Z)|(UTC|[A-Za-z]+/[\w/+-]+))?"
)


@dataclass(frozen=True)
class Deadline:
    due: str
    """In ISO format. With no offset from UTC, it is by the platform's own clock."""
    loss: float = 0
    is_percent: bool = True

    @property
    def moment(self) -> datetime:
        return datetime.fromisoformat(self.due)

    @property
    def for_a_day(self) -> str:
        return f"{self.loss:g}{'%' if self.is_percent else ' points'}"

    def on_its_clock(self, moment: datetime) -> datetime:
        """A time with no zone is read by the deadline's clock, which `grade` says."""
        zone = self.moment.tzinfo
        return (moment.astimezone(zone) if moment.tzinfo else moment).replace(tzinfo=zone)


@dataclass(frozen=True)
class Adjustment:
    change: float
    is_percent: bool
    reason: str
    extension: datetime | timedelta | None = None
    """A later deadline, or more time. A change of 0 with neither lifts the late penalty."""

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
                remarks.warnings.append(
                    f"{row.where}: {who} has handed in nothing, or is misspelled."
                )
                remarks.unplaced.append((row.where, who, lab))
                continue
            if adjustment in found[key, lab]:
                raise InputError("It repeats an earlier row. Delete it, or give another reason.")
            found[key, lab].append(adjustment)
        except InputError as error:
            remarks.errors.append(f"{row.where}: {error}")
    return dict(found)


def amount(written: str) -> tuple[float | None, bool]:
    """The number in `-3`, `2 points` or `10%`, and whether it is a percentage."""
    return quantity(UNIT.sub("", written.strip())), written.strip().endswith("%")


def moment(typed: str) -> datetime:
    """The year must come first, because 01/10 is two dates. A date alone is its last minute."""
    try:
        if match := MOMENT.fullmatch(typed.strip()):
            year, month, day, hour, minute, offset, zone = match.groups()
            written = f"{year}-{month:0>2}-{day:0>2} {hour or 23:0>2}:{minute or 59}{offset or ''}"
            found = datetime.fromisoformat(written)
            return found.replace(tzinfo=ZoneInfo(zone)) if zone else found
    except (ValueError, KeyError, OSError):
        pass
    raise InputError(
        f'{typed!r} is not a time like "2026-10-01 23:59", with the year first. A zone may '
        "follow, such as UTC, +02:00 or Europe/Berlin."
    )


def written_time(moment: datetime) -> str:
    offset = f"{moment:%z}"
    return f"{moment:%Y-%m-%d %H:%M}" + f" UTC{offset[:3]}:{offset[3:]}" * bool(offset)


def lateness(
    deadline: Deadline, handed_in: datetime, theirs: list[Adjustment], worth: float
) -> tuple[int, list[Adjustment]]:
    """The days begun after a student's own deadline, and the penalty if there is one."""
    handed_in, extensions = deadline.on_its_clock(handed_in), [a for a in theirs if not a.change]
    later = [
        deadline.moment + more if isinstance(more, timedelta) else deadline.on_its_clock(more)
        for each in extensions
        if (more := each.extension) is not None
    ]
    due = max([deadline.moment, *later])
    overdue = handed_in.replace(second=0, microsecond=0) - due  # all of the last minute is on time
    days = max(0, math.ceil(overdue / timedelta(days=1)))
    if not days or not deadline.loss or len(later) < len(extensions):
        return days, []
    reason = (
        f"it was due at {written_time(due)} and handed in at {handed_in:%Y-%m-%d %H:%M}, "
        f"so {days} day{'s' * (days > 1)} late, at {deadline.for_a_day} for each day begun"
    )
    loss = min(days * deadline.loss, 100 if deadline.is_percent else worth)
    return days, [Adjustment(-loss, deadline.is_percent, reason)]


def _adjustment(row: Row, lab: str) -> Adjustment:
    written, reason = row["change"], row["reason"]
    if row.beyond and (row.titles[-1] != "reason" or amount(reason)[0] is not None):
        raise InputError("It has more cells than the header. Put quotation marks around a comma.")
    if not reason:
        raise InputError("Give a reason. The student reads it in their feedback.")
    reason = ", ".join([reason, *row.beyond])
    if days := DAYS.fullmatch(written):
        return Adjustment(0, False, f"{reason} (extension: {written})", timedelta(int(days[1])))
    if MOMENT.fullmatch(written):
        return Adjustment(0, False, f"{reason} (extension to {written})", moment(written))
    change, is_percent = amount(written)
    if change is None:
        raise InputError(
            f"The change {written!r} is not like -3, +2 or -10%. For an extension, write 2 days, "
            "a time such as 2026-10-03 23:59, or 0 for no late penalty at all."
        )
    if lab in labs():
        worth = sum(labs()[lab].exercises.values()) + sum(labs()[lab].questions.values())
        if abs(change) > (100 if is_percent else worth):
            raise InputError(f"The change {written!r} is more than all {worth:g} points of {lab}.")
    return Adjustment(change, is_percent, reason)
