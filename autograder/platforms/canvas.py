"""Canvas: a download has `lastfirst_userid_attachmentid_file`, and the sheet is the gradebook."""

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import PurePosixPath

from autograder.platforms.common import Download, Match, Owner, Parts, Platform, Sheet
from autograder.spreadsheets import Row, quantity
from autograder.students import Origin, folded

NAME = "canvas"
_AFTER_NAME = (
    r"(?P<late>_(?:LATE|late))?_(?P<id>\d+)_"
    r"(?:(?P<attachment>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
QUIZ = re.compile(
    r"(?P<name>.*?)(?P<late>)(?P<id>\d+)_question_\d+_(?P<attachment>\d+)_(?P<file>.+)"
)
ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^_]+)_(?:(?P<attachment>\d+)_)?(?P<file>.+)"
)
PERSON = re.compile(r"(?P<name>.*?)" + _AFTER_NAME)
NUMBERED_GROUP = re.compile(r"(?P<name>.*?_\d+)" + _AFTER_NAME)
NUMBERING = re.compile(r"\d\d?|20\d\d")
"""More likely the number of a team or a week, or a year, than a user's id."""
NO_ANONYMOUS_IDS = (
    "NOT filled in: the download was anonymous, and Canvas's sheet has no anonymous ids. Enter "
    "their totals in SpeedGrader, or grade a download with names"
)


def owners(download: Download, known: Collection[str]) -> dict[Parts, Owner]:
    """`team_1_1001_501_lab.ipynb` may be user 1001 in Team_1, or user 1 with `501_lab.ipynb`.

    The attachments of one assignment have ids that lie close together, which tells the two apart.
    """
    read = {
        path: match
        for path in download
        if len(path) == 1
        if (match := QUIZ.fullmatch(*path) or ANONYMOUS.fullmatch(*path) or PERSON.fullmatch(*path))
    }
    groups = {
        path: group
        for path, person in read.items()
        if person.re is PERSON and (group := NUMBERED_GROUP.fullmatch(*path))
        if group["name"] == f"{person['name']}_{person['id']}"
    }
    sure = [int(m["attachment"]) for p, m in read.items() if p not in groups and m["attachment"]]
    people = {(read[path]["name"], read[path]["id"]) for path in groups}
    has_repeats = any(len(set(part)) < len(people) for part in zip(*people, strict=True))

    def distance(match: re.Match[str]) -> int:
        return min(abs(int(match["attachment"] or other) - other) for other in sure)

    for path, group in groups.items():
        number = read[path]["id"]
        if sure:
            is_group = distance(group) < distance(read[path])
        else:
            is_likely = number not in known and bool(NUMBERING.fullmatch(number))
            is_group = has_repeats or group["id"] in known or is_likely
        if is_group:
            read[path] = group
    # In Canvas's own download an id has one name. Otherwise these numbers are something else.
    names = defaultdict(set)
    for match in read.values():
        names[match["id"]].add(folded(match["name"]))
    return {path: _owner(match) for path, match in read.items() if len(names[match["id"]]) == 1}


def _owner(match: re.Match[str]) -> Owner:
    file = match["file"] or match[0].rsplit("_", 1)[1]
    # Canvas takes no feedback on a quiz's file.
    attachment = match["attachment"] or "", file * bool(match["attachment"] and match.re != QUIZ)
    origin = Origin(NAME, match["name"], match["id"], match.re is ANONYMOUS, *attachment)
    return Owner(origin, (file,), bool(match["late"]))


class Gradebook(Sheet):
    PLATFORM = NAME
    DESCRIPTION = "a Canvas gradebook, with the columns Student and ID"
    IDENTITIES = ("ID", "SIS User ID", "SIS Login ID")
    SEPARATORS = ",;"
    ADVICE = "In Canvas, choose Grades, then Import."
    SHARED_GRADES = (
        "CHECK before you upload: these partners have different grades. In a group assignment, "
        'Canvas copies each grade to the whole group, unless "Assign Grades to Each Student '
        'Individually" is ticked'
    )

    @staticmethod
    def fit(header: list[str], below: list[str]) -> int:
        titles = set(map(folded, header))
        return 2 * ("id" in titles and bool(titles & {"student", "lastname"}))

    def id_of(self, row: Row) -> str:
        """A spreadsheet may have saved 1234 as 1234.0 or as 1,234."""
        digits = re.sub(r"[.,]0{1,2}$|[.,'\s]", "", row["ID"])
        return digits if digits.isdecimal() else ""

    def name_of(self, row: Row) -> str:
        return row["Student"] or super().name_of(row)

    def assignments(self) -> dict[int, str]:
        found = (re.fullmatch(r"(?s)(.*?)\s*\(\d+\)", title.strip()) for title in self.header)
        return {place: match[1] for place, match in enumerate(found) if match}

    def out_of(self) -> float | None:
        rows = (row for row in self.table.rows if "pointspossible" in map(folded, row.cells))
        return next((quantity(row[self.place]) for row in rows), None)

    def match(self, origin: Origin, has_our_ids: bool) -> Match:
        return Match(remark=NO_ANONYMOUS_IDS) if origin.anonymous else super().match(origin, True)


def feedback_name(origin: Origin, page: str) -> str:
    """A student gets the feedback under the name of their own file, so the type must match."""
    # Canvas takes the first two parts that are all digits for the ids.
    name = "anon" if origin.anonymous else re.sub(r"[\W\d_]", "", origin.name).lower() or "student"
    ending = PurePosixPath(origin.attachment).suffix.lower()
    return ending and f"{name}_{origin.id}_{origin.attachment_id}_feedback{ending}"


ADVICE = "In Canvas, open the assignment and choose Re-Upload Submissions."
LATE_POLICY = "Use Late Policies, in the settings of Canvas's gradebook, or adjustments.csv"
PLATFORM = Platform(owners, Gradebook, feedback_name, ADVICE, LATE_POLICY)
