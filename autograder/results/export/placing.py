"""Gather the work of each row of a sheet, and name everyone for whom that is not possible."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from autograder.results.account import Statement
from autograder.results.export import columns
from autograder.results.export.matching import ANONYMOUS, Match, matches
from autograder.results.export.sheets import Row, Sheet
from labkit.errors import InputError

NO_WORK = "Left as they were: no work of theirs counts in these results"
UNCLEAR = "NOT filled in: it is not clear which work belongs in their row"

Claim = tuple[Statement, Match]


class Placed(NamedTuple):
    who: str
    platform_id: str
    row: Row
    statements: list[Statement]
    """At most one for each lab."""


def placed(
    sheet: Sheet, place: int, statements: list[Statement], told: dict[str, list[str]]
) -> Iterator[Placed]:
    """The rows about which there is no doubt. All others are added to `told`, under a title."""
    found = matches(sheet, place, statements)
    if statements and all(match.remark == ANONYMOUS for match in found):
        raise InputError(f"{ANONYMOUS}. Feedback can still be returned, with --feedback alone.")
    if not any(match.rows for match in found):
        raise InputError(
            "No graded student is in this sheet. Is it of another course or assignment? Students "
            "are matched by the platform's id, Moodle's groups by the worksheet's Group column, "
            "and a folder's name by id, login, email or name."
        )
    claims: dict[int, dict[str, list[Claim]]] = defaultdict(lambda: defaultdict(list))
    for statement, match in zip(statements, found, strict=True):
        if match.remark and told[match.remark][-1:] != [statement.student.label]:
            told[match.remark].append(statement.student.label)
        for position in match.rows:
            claims[position][statement.lab].append((statement, match))
    name = columns.student(sheet)
    for position, (platform_id, row) in enumerate(sheet.students):
        listed = f"{row[name].strip()} ({platform_id})"
        best = [claim for rivals in claims[position].values() for claim in _strongest(rivals)]
        labels = ", ".join(dict.fromkeys(statement.student.label for statement, _ in best))
        if not best:
            told[NO_WORK].append(listed)
        elif len(best) > len(claims[position]) or not all(match.is_sure for _, match in best):
            told[UNCLEAR].append(f"{listed}: {labels}")
        else:
            who = f"{listed} in {labels}" if any(match.is_group for _, match in best) else labels
            yield Placed(who, platform_id, row, [statement for statement, _ in best])


def _strongest(rivals: list[Claim]) -> list[Claim]:
    """A student who is named in their own right goes before their group."""
    sure = [(statement, match) for statement, match in rivals if match.is_sure]
    return [(statement, match) for statement, match in sure if not match.is_group] or sure or rivals
