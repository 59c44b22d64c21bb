"""Brightspace: a download has `userid-assignmentid - Full Name - time` for each attempt.

Its sheet has other ids than its download, so only a student's name can find their row.
"""

import contextlib
import re
from collections.abc import Collection
from datetime import datetime

from autograder.platforms.common import Download, Match, Owner, Parts, Platform, Sheet, named_by
from autograder.spreadsheets import Row, quantity
from autograder.students import Origin, folded

NAME = "brightspace"
ENTRY = re.compile(
    r"(?P<head>(?P<id>\d+)-(?P<assignment>\d+) - (?P<name>.+?) - "
    r"(?P<day>(?:(?! - ).)*?\b20\d\d\b(?:(?! - ).)*?)\s"
    r"(?P<hour>\d\d?)\D?(?P<minute>\d\d)\s?(?P<half>[AaPp]\.?\s?[Mm]\.?)?)(?: - (?P<file>.+))?"
)
DAYS = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d")
"""As a site may write a day. One such as `01-10-2026` could be either of two, and is not read."""
COLUMN = re.compile(r"(?is)(?P<name>.*?) Points Grade(?: *<[^:]*:(?P<most>[\d.,]+).*)?")
"""As in `Lab 4 Points Grade <Numeric MaxPoints:13 Weight:10>`."""
INDEX = "index.html"
"""A list of the attempts, which Brightspace adds to the download."""
LAST = "End-of-Line Indicator"


def owners(download: Download, known: Collection[str]) -> dict[Parts, Owner]:
    found = {}
    for path, (match, own) in named_by(ENTRY, download):
        start = match["head"] + (" - " if match["file"] else "/")
        about = {"attachment": start, "assignment": match["assignment"], "time": _time(match)}
        found[path] = Owner(Origin(NAME, match["name"], match["id"], False, **about), own)
    return found


def _time(match: re.Match[str]) -> str:
    hour, day = int(match["hour"]), " ".join(re.sub(r"[.,]", " ", match["day"]).split())
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"][0] in "Pp")
    for form in DAYS:
        with contextlib.suppress(ValueError):
            return datetime.strptime(f"{day} {hour}:{match['minute']}", f"{form} %H:%M").isoformat()
    return ""


class Grades(Sheet):
    PLATFORM = NAME
    DESCRIPTION = f"Brightspace's grades, whose last column is {LAST}"
    IDENTITIES = ("OrgDefinedId", "Username")
    SEPARATORS = ","
    ADVICE = "In Brightspace, choose Grades, then Import. Students may see the grades at once."

    @staticmethod
    def fit(header: list[str], below: list[str]) -> int:
        return 3 * (folded(LAST) in map(folded, header))

    def id_of(self, row: Row) -> str:
        return (row["Username"] or row["OrgDefinedId"]).removeprefix("#")

    def assignments(self) -> dict[int, str]:
        found = (COLUMN.fullmatch(title.strip()) for title in self.header)
        return {place: match["name"] for place, match in enumerate(found) if match}

    def out_of(self) -> float | None:
        match = COLUMN.fullmatch(self.header[self.place].strip())
        return quantity(match["most"] or "") if match else None

    def left_out(self) -> set[int]:
        """Brightspace imports no column but these."""
        wanted = {self.place, *map(self.column, (*self.IDENTITIES, LAST))}
        return set(range(len(self.header))) - wanted

    def match(self, origin: Origin, has_our_ids: bool) -> Match:
        if origin.platform and self.column("Last Name") is None:
            return Match(remark="Export it with Last Name and First Name, which find the students")
        return Match.person(self.people.called(origin.name))


def feedback_name(origin: Origin, page: str) -> str:
    return origin.attachment and origin.attachment + page


ADVICE = "In Brightspace, open the assignment's submissions and choose Add Feedback Files."
PLATFORM = Platform(owners, Grades, feedback_name, ADVICE)
