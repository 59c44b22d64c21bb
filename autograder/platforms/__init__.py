"""The learning platforms. Each module has one's file names, its grade sheet and its feedback."""

from pathlib import Path

from autograder import spreadsheets
from autograder.platforms import blackboard, brightspace, canvas, moodle
from autograder.platforms.common import Platform, Sheet
from labkit.errors import InputError

PLATFORMS = {each.NAME: each.PLATFORM for each in (moodle, blackboard, brightspace, canvas)}
"""A file is offered to each in this order. Canvas is last, because its names say the least."""


def late_policy(platform: str) -> str:
    """What to do about late work in a download that has no times."""
    return PLATFORMS.get(platform, Platform).late_policy


def read_sheet(path: Path, encoding: str | None, column: str | None, labs: list[str]) -> Sheet:
    """The sheet that a platform exported, with the column that takes the total of these labs."""
    kinds = [platform.sheet for platform in PLATFORMS.values()]
    table = spreadsheets.read(path, lambda *rows: max(k.fit(*rows) for k in kinds), encoding)
    if table is None:
        known = "; ".join(kind.DESCRIPTION for kind in kinds)
        raise InputError(f"{path} is none of these: {known}. Export it again.")
    if split := next((row for row in table.rows if row.beyond), None):
        raise InputError(
            f"{split.where} has more cells than the header, so a grade could land in the wrong "
            "column. Export the sheet from the platform again."
        )
    below = table.rows[0].cells if table.rows else []
    return max(kinds, key=lambda kind: kind.fit(table.header, below))(table, column, labs)
