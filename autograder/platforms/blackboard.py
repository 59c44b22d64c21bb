"""Blackboard: a download has `Title_username_attempt_time_file`, and a receipt for each attempt."""

import os
import re
from collections.abc import Collection

from autograder.platforms.common import Download, Owner, Parts, Platform, Sheet, named_by
from autograder.spreadsheets import Row, quantity
from autograder.students import Origin, folded
from labkit.errors import InputError

NAME = "blackboard"
ENTRY = re.compile(
    r"(?P<head>.+?_.+?)_(?P<word>[^\W\d_]+)_(?P<day>\d{4}-\d\d-\d\d)-(?P<hour>\d\d-\d\d-\d\d)"
    r"(?:\.txt|_(?P<file>.+))"
)
RECEIPT = re.compile(r"[^:\n]*: *(?P<name>.*) \((?P<username>[^()\n]+)\)")
"""Its first line, as in `Name: Ann Sample (asample)`."""
COLUMN = re.compile(r"(?s)(?P<name>.*?) *\[[^]:]*: *(?P<most>[^]]*?) +(?P<shown>[^] ]+)\] *\|\d+")
"""As in `Lab 4 [Total Pts: 13 Score] |77`."""


def owners(download: Download, known: Collection[str]) -> dict[Parts, Owner]:
    """A title and a username may both hold `_`, so the name alone cannot say where one ends."""
    entries, receipts = dict(named_by(ENTRY, download)), {}
    for path, (match, own) in entries.items():
        receipt = None if own else RECEIPT.match(download[path]())
        if receipt and match["head"].endswith(f"_{receipt['username']}"):
            receipts[match["head"]] = receipt["name"], receipt["username"]
    # A translated site has another word for `attempt`. Only receipts show that it is Blackboard.
    entries = {path: e for path, e in entries.items() if receipts or e[0]["word"] == "attempt"}
    heads = [match["head"] for match, _ in entries.values()]
    users = {*known, *(user for _, user in receipts.values())}
    cuts = [at + 1 for at, sign in enumerate(os.path.commonprefix(heads)) if sign == "_"]
    cut = max(reversed(cuts), key=lambda at: sum(head[at:] in users for head in heads), default=0)
    found = {}
    for path, (match, own) in entries.items():
        head, time = match["head"], f"{match['day']}T{match['hour'].replace('-', ':')}"
        name, user = receipts.get(head) or ("", head[cut or head.index("_") + 1 :])
        title = head.removesuffix(f"_{user}")
        found[path] = Owner(Origin(NAME, name or user, user, assignment=title, time=time), own)
    return found


class GradeCenter(Sheet):
    PLATFORM = NAME
    DESCRIPTION = "a Blackboard Grade Center, with Username and a column like `Lab [...] |77`"
    IDENTITIES = ("Username", "Student ID")
    SEPARATORS = ",\t"
    ADVICE = "In Blackboard's Grade Center, choose Work Offline, then Upload."
    UNGRADED = r"(needs (grading|marking)|in progress|ready to (grade|mark)).*|-?"

    @staticmethod
    def fit(header: list[str], below: list[str]) -> int:
        titles = [title.strip() for title in header]
        return 3 * ("username" in map(folded, titles) and any(map(COLUMN.fullmatch, titles)))

    def id_of(self, row: Row) -> str:
        return row["Username"]

    def assignments(self) -> dict[int, str]:
        """A calculated column is out of `up to 13`, and takes no grade."""
        return {at: c["name"] for at, c in self._columns().items() if quantity(c["most"])}

    def out_of(self) -> float | None:
        column = self._columns().get(self.place)
        if column and column["shown"].lower() in ("percentage", "letter", "complete/incomplete"):
            raise InputError(f"{column[0]!r} does not hold points. Set its display to Score.")
        return quantity(column["most"]) if column else None

    def left_out(self) -> set[int]:
        return super().left_out() | set(self._columns()) - {self.place}

    def comments(self) -> int | None:
        return self.column("Feedback to Learner")

    def _columns(self) -> dict[int, re.Match[str]]:
        found = (COLUMN.fullmatch(title.strip()) for title in self.header)
        return {place: match for place, match in enumerate(found) if match}


ADVICE = "Blackboard takes no zip of feedback, so send each student the page in their folder."
PLATFORM = Platform(owners, GradeCenter, None, ADVICE)
