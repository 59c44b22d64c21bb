"""Canvas: a download has `lastfirst_userid_attachmentid_file`, and the sheet is the gradebook."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from autograder.platforms.common import Match, Owner, Parts, Platform, Sheet, UndeliverableError
from autograder.spreadsheets import Row, quantity
from autograder.students import Origin, folded

NAME = "canvas"
_AFTER_NAME = (
    r"(?P<late>_(?:LATE|late))?_(?P<id>\d+)_"
    r"(?:(?P<attachment>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
PERSON = re.compile(r"(?P<name>.*?)" + _AFTER_NAME)
NUMBERED_GROUP = re.compile(r"(?P<name>.*?_\d{1,2})" + _AFTER_NAME)
ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^_]+)_(?:(?P<attachment>\d+)_)?(?P<file>.+)"
)
NO_ANONYMOUS_IDS = (
    "NOT filled in: the download was anonymous, and Canvas's sheet has no anonymous ids. Enter "
    "their totals in SpeedGrader, or grade a download with names"
)


def owners(paths: list[Parts]) -> dict[Parts, Owner]:
    """Read `team_1_1001_501_lab.ipynb` as user 1001 in Team_1, or as user 1 with `501_lab.ipynb`.

    It is the team, unless the download shows that this site's user ids are as short as that.
    """
    names = [path[0] for path in paths if len(path) == 1]
    people = {n: match for n in names if (match := ANONYMOUS.fullmatch(n) or PERSON.fullmatch(n))}
    teams = {
        name: team
        for name, person in people.items()
        if person.re is PERSON and (team := NUMBERED_GROUP.fullmatch(name))
        if team["name"] == f"{person['name']}_{person['id']}"
    }
    sure = {match["id"]: match["name"] for name, match in people.items() if name not in teams}
    ids = defaultdict(set)
    for name in teams:
        ids[people[name]["name"]].add(people[name]["id"])
    for name, team in teams.items():
        person, short = people[name]["name"], people[name]["id"]
        if short in sure:
            is_team = sure[short] != person
        else:
            is_team = len(ids[person]) > 1 or all(len(known) > 2 for known in sure)
        if is_team:
            people[name] = team
    return {(name,): _owner(match) for name, match in people.items()}


def _owner(match: re.Match[str]) -> Owner:
    file = match["file"] or match[0].rsplit("_", 1)[1]
    attachment = (match["attachment"], file) if match["attachment"] else ("", "")
    origin = Origin(NAME, match["name"], match["id"], match.re is ANONYMOUS, *attachment)
    return Owner(origin, (file,), bool(match["late"]))


class Gradebook(Sheet):
    PLATFORM = NAME
    DESCRIPTION = "a Canvas gradebook, with the columns Student and ID"
    IDENTITIES = ("ID", "SIS User ID", "SIS Login ID")
    SEPARATORS = ",;"

    @staticmethod
    def fit(header: list[str], below: list[str]) -> int:
        titles = set(map(folded, header))
        return 2 * ("id" in titles and bool(titles & {"student", "lastname"}))

    def id_of(self, row: Row) -> str:
        """A spreadsheet may have saved 1234 as 1234.0 or as 1,234."""
        digits = re.sub(r"[.,]0{1,2}$|[.,'\s]", "", row["ID"])
        return digits if digits.isdecimal() else ""

    def name_of(self, row: Row) -> str:
        return row["Student"] or f"{row['LastName']}, {row['FirstName']}"

    def assignments(self) -> dict[int, str]:
        found = (re.fullmatch(r"(?s)(.*?)\s*\(\d+\)", title.strip()) for title in self.header)
        return {place: match[1] for place, match in enumerate(found) if match}

    def out_of(self) -> float | None:
        rows = (row for row in self.table.rows if "pointspossible" in map(folded, row.cells))
        return next((quantity(row[self.place]) for row in rows), None)

    def match(self, origin: Origin, has_our_ids: bool) -> Match:
        return Match(remark=NO_ANONYMOUS_IDS) if origin.anonymous else super().match(origin, True)

    def advice(self) -> Iterator[str]:
        yield "In Canvas, choose Grades, then Import."


def feedback_name(origin: Origin, page: str) -> str:
    """A student gets the feedback under the name of their own file, so the type must match."""
    if not origin.attachment_id:
        raise UndeliverableError("Canvas delivers only to a file of their own, and none is known")
    # Canvas takes the first two parts that are all digits for the ids.
    name = "anon" if origin.anonymous else re.sub(r"[\W\d_]", "", origin.name).lower() or "student"
    ending = PurePosixPath(origin.attachment).suffix.lower()
    return f"{name}_{origin.id}_{origin.attachment_id}_feedback{ending}"


ADVICE = "In Canvas, open the assignment and choose Re-Upload Submissions."
PLATFORM = Platform(NAME, owners, Gradebook, feedback_name, ADVICE)
