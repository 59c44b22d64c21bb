"""A lab's deadline, and the loss for each day begun after it."""

import math
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from labkit.errors import InputError

DAY = timedelta(days=1)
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


def days_begun(due: datetime, handed_in: datetime) -> int:
    """All of the deadline's minute is on time."""
    return max(0, math.ceil((handed_in.replace(second=0, microsecond=0) - due) / DAY))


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


def written(moment: datetime) -> str:
    offset = f"{moment:%z}"
    return f"{moment:%Y-%m-%d %H:%M}" + f" UTC{offset[:3]}:{offset[3:]}" * bool(offset)
