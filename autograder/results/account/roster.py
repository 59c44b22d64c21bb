"""Who is in the results, whom an instructor means by a name, and who works with whom."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from autograder import spreadsheets
from autograder.course.labs import labs
from autograder.results.backup import saved_as
from autograder.results.records import Record
from autograder.students import Origin, People, Student, folded, safe_name
from labkit.errors import InputError

PAIRS = "pairs.csv"


@dataclass
class Remarks:
    errors: list[str] = field(default_factory=list)
    """Totals may be wrong until these are fixed, so nothing is exported."""
    warnings: list[str] = field(default_factory=list)
    unplaced: list[tuple[str, str, str]] = field(default_factory=list)
    """The row, the name and the lab of each extension that is for nobody in the results."""


def one_of(typed: str, names: Collection[str], kind: str) -> str:
    """The lab, exercise or question that was meant."""
    found = [name for name in names if folded(name) == folded(typed)]
    if len(found) != 1:
        raise InputError(f"{typed!r} is no {kind} here. There are: {', '.join(names)}.")
    return found[0]


class Roster:
    """Students by their key."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.students: dict[str, Student] = {}
        self.handed_in: dict[str, list[str]] = defaultdict(list)
        """Each student's labs. The name is empty for a file whose lab could not be told."""
        self.keys: dict[str, str] = {}
        """By the `student` of the grade files."""
        self.origins: dict[str, dict[str, Origin]] = defaultdict(dict)
        """What each download called each student, by key and lab."""
        self.people: People[str] = People()
        for record in records:
            self._enter(record.key, record.student)
            origin = self.origins[record.key][record.lab] = record.origin
            self.people.add(record.key, origin.name, origin.id, f"{origin.name}_{origin.id}")
            self.handed_in[record.key].append(record.lab)
        self.labs = sorted({lab for own in self.handed_in.values() for lab in own} - {""})

    def find(self, typed: str) -> str | None:
        """The key for a `student` of the grade files, an id, or a name that only one person has."""
        typed = typed.strip().removeprefix("'")
        if typed in self.keys or typed in self.students:
            return self.keys.get(typed, typed)
        found = self.people.called(typed)
        if len(found) > 1:
            choices = " or ".join(sorted(self.students[key].label for key in found))
            raise InputError(f"{typed!r} could be {choices}. Write it as grades.csv does.")
        return min(found, default=None)

    def require(self, typed: str) -> str:
        if (key := self.find(typed)) is None:
            raise InputError(f"No student here is called {typed!r}. Write it as grades.csv does.")
        return key

    def admit(self, name: str) -> str:
        """The key of a partner, who may have handed in nothing."""
        if (key := self.find(name)) is None:
            self._enter(key := safe_name(name), Student(name))
        return key

    def lab(self, typed: str | None) -> str:
        """The lab that was named, or the only one that was graded."""
        if typed:
            return one_of(typed, list(dict.fromkeys([*self.labs, *labs()])), "lab")
        if len(self.labs) != 1:
            raise InputError(f"Say which lab it is. Graded here: {', '.join(self.labs)}.")
        return self.labs[0]

    def chosen(self, typed: Iterable[str]) -> list[str]:
        """The graded labs that were named, or all of them."""
        named = [one_of(name, self.labs, "graded lab") for name in typed]
        return list(dict.fromkeys(named)) or self.labs

    def _enter(self, key: str, student: Student) -> None:
        self.students.setdefault(key, student)
        self.keys[student.label] = key
        self.people.add(key, student.label, student.name, student.platform_id)


def kept_rows(path: Path, needed: tuple[str, ...], remarks: Remarks) -> list[spreadsheets.Row]:
    """The rows of a table that the instructor may keep in the folder of results."""
    # A file that was saved under a slightly wrong name must not be passed over in silence.
    if not (near := saved_as(path)):
        return []
    named = [other for other in near if other.name.lower() == path.name]
    if len(named) != 1:
        found = " and ".join(sorted(other.name for other in named or near))
        raise InputError(f"{found} is not read. Keep one file, in CSV, named {path.name}.")
    table = spreadsheets.read_columns(named[0], needed)
    if table.note:
        remarks.warnings.append(
            f"{path.name} is not Unicode. If its letters look wrong in the feedback, "
            "save it as CSV UTF-8."
        )
    return table.rows


def read_pairs(folder: Path, roster: Roster, remarks: Remarks) -> dict[str, dict[str, list[str]]]:
    """The team of each student who has one, by key and lab. Rows that share a student join up."""
    teams: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for row in kept_rows(folder / PAIRS, ("student", "partner"), remarks):
        partners = [row[title] for title in row.titles if title.startswith("partner")]
        names = [name for name in (row["student"], *partners) if name]
        try:
            if row.beyond:
                raise InputError(
                    "It has more cells than the header. Put quotation marks around a name with "
                    "a comma, and give each partner a row."
                )
            chosen = [roster.lab(row["lab"])] if row["lab"] else roster.labs
            if len(names) < 2:
                continue  # a list of the whole class has students who work alone
            if not any(map(roster.find, names)):
                remarks.warnings.append(f"{row.where}: nothing is from {' or '.join(names)}.")
                continue
            keys = [roster.admit(name) for name in names]
        except InputError as error:
            remarks.errors.append(f"{row.where}: {error}")
            continue
        for lab in chosen:
            team = list(dict.fromkeys(each for key in keys for each in teams[key].get(lab, [key])))
            for key in team:
                teams[key][lab] = team
    return dict(teams)
