"""Who is in the results, and which of them an instructor means by what they typed."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable

from autograder.course.labs import labs
from autograder.results.records import Record
from autograder.results.students import Student, safe_name
from labkit.errors import InputError


def folded(text: str) -> str:
    """Without case, accents, spaces and punctuation. Numbers stay apart: `1_2` is not `12`."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    return ".".join(
        re.sub(r"[\W_]", "", part) for part in re.split(r"(?<=\d)[\W_]+(?=\d)", letters)
    )


def spellings(name: str) -> set[str]:
    """A name with either end first: Canvas's `leeann` is `Ann Lee` and `Lee, Ann`."""
    words = re.split(r"[\s,_]+", name)
    orders = (words[at:] + words[:at] for at in range(len(words)))
    return {folded(" ".join(order)) for order in orders} - {""}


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
        self._exact: dict[str, set[str]] = defaultdict(set)
        self._loose: dict[str, set[str]] = defaultdict(set)
        for record in records:
            self._enter(record.key, record.student)
            self._enter(record.key, Student(record.origin.name, "origin", record.origin.id))
            self.handed_in[record.key].append(record.lab)
        self.labs = sorted({lab for own in self.handed_in.values() for lab in own} - {""})

    def find(self, typed: str) -> str | None:
        """The key for a `student` of the grade files, an id, or a name that only one person has."""
        typed = typed.strip().removeprefix("'")
        if typed in self.students:
            return typed
        found = self._exact.get(typed) or {
            key for spelling in spellings(typed) for key in self._loose.get(spelling, ())
        }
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
        self._exact[student.label].add(key)
        for word in (student.label, student.name, student.platform_id):
            self._loose[folded(word)].add(key)
