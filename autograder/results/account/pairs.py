"""`pairs.csv`: students who work together, so that one submission counts for them all."""

from collections import defaultdict
from pathlib import Path

from autograder.results.account import typed
from autograder.results.account.roster import Roster
from labkit.errors import InputError

FILE = "pairs.csv"


def read(
    folder: Path, roster: Roster, encoding: str | None, remarks: typed.Remarks
) -> dict[str, dict[str, list[str]]]:
    """The team of each student who has one, by key and lab. Rows that share a student join up."""
    teams: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for row in typed.rows(folder / FILE, ("student", "partner"), encoding, remarks):
        partners = [cell for title, cell in row.cells.items() if title.startswith("partner")]
        names = [name for name in (row.cells["student"], *partners) if name]
        try:
            if row.beyond:
                raise InputError(
                    "It has more cells than the header. Put quotation marks around a name with "
                    "a comma, and give each partner a row."
                )
            labs = [roster.lab(row.cells["lab"])] if row.cells.get("lab") else roster.labs
            if len(names) < 2:
                continue  # a list of the whole class has students who work alone
            if not any(map(roster.find, names)):
                remarks.warnings.append(f"{row.where}: nothing is from {' or '.join(names)}.")
                continue
            keys = [roster.admit(name) for name in names]
        except InputError as error:
            remarks.errors.append(f"{row.where}: {error}")
            continue
        for lab in labs:
            team = list(dict.fromkeys(each for key in keys for each in teams[key].get(lab, [key])))
            for key in team:
                teams[key][lab] = team
    return dict(teams)
