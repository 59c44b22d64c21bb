"""`history.jsonl`: all that people gave and decided, one line for each change, only appended to.

It owns the marks given by hand: an item's mark is its last line.
"""

import contextlib
import dataclasses
import getpass
import json
from dataclasses import dataclass, field, replace
from datetime import datetime

from autograder.results.records import Record, Results
from autograder.spreadsheets import number
from labkit.errors import InputError

FILE = "history.jsonl"
MARK, DECISION, RETURNED = "mark", "decision", "returned"
FORMGRADER, GRADEBOOK = "formgrader", "gradebook.db"
"""Sources of a mark. One from the gradebook was given before there was a history."""
UNKNOWN = "unknown"
"""The version of an answer that has since changed, where the gradebook alone says so."""


@dataclass(frozen=True, kw_only=True)
class Change:
    """One line: a mark, a decision in words, or a total that was returned."""

    time: str = field(default="", compare=False)
    kind: str = MARK
    student: str = ""
    """Their key. Empty for everyone."""
    lab: str = ""
    item: str = ""
    before: float | None = field(default=None, compare=False)
    points: float | None = None
    """None leaves the automatic mark in force."""
    extra_credit: float = 0
    marker: str = ""
    comment: str = ""
    criteria: tuple[str, ...] = ()
    """The text of each criterion that the marker ticked."""
    source: str = field(default="", compare=False)
    """The file and line that it came from, or formgrader."""
    user: str = field(default="", compare=False)
    """The login of whoever ran the command."""
    version: str = ""
    """The digest of the answer that was marked."""
    work: str = ""
    """The start of the digest of the submission that held it."""
    automatic: float | None = None

    def __str__(self) -> str:
        start = f"{self.time.replace('T', ' ')} {self.user}:"
        if self.kind != MARK:
            return f"{start} {'Returned: ' * (self.kind == RETURNED)}{self.comment}"
        old, new = (number(each) or "no mark" for each in (self.before, self.over(self.automatic)))
        who = f"by {self.marker or self.user} ({self.source})"
        said = [f"{start} {self.item}: {old} -> {new}, {who}"]
        said += [f"Met: {each}" for each in self.criteria]
        said += [f"Comment: {' '.join(self.comment.split())}"] * bool(self.comment)
        return "\n      ".join(said)

    @property
    def by_hand(self) -> bool:
        return self.points is not None or bool(self.extra_credit)

    def over(self, automatic: float | None) -> float | None:
        """The points that an item has with this mark."""
        base = automatic if self.points is None else self.points
        return None if base is None else base + self.extra_credit


@dataclass(frozen=True)
class Entry:
    """What one exercise or written answer counts for, once people have had their say."""

    name: str
    max_points: float
    automatic: float | None
    is_exercise: bool
    given: Change
    """The mark and the comment that are in force."""
    is_outdated: bool = False
    """Whether a written answer has changed since. Its mark counts until it is marked again."""
    ended: Change | None = None
    """An override that no longer counts, because the answer has changed."""

    @property
    def by_hand(self) -> bool:
        return self.given.by_hand

    @property
    def points(self) -> float | None:
        """None until it has a mark that can count."""
        is_possible = 0 <= (self.given.points or 0) <= self.max_points
        return self.given.over(self.automatic) if is_possible else None

    @property
    def waiting(self) -> bool:
        """Whether a person has yet to mark it, or to mark it again."""
        return self.points is None or self.is_outdated

    @property
    def marker(self) -> str:
        return self.given.marker if self.by_hand else ""

    @property
    def comment(self) -> str:
        return self.given.comment

    @property
    def criteria(self) -> tuple[str, ...]:
        return self.given.criteria

    @property
    def version(self) -> str:
        return self.given.version

    @property
    def fault(self) -> str:
        """What a person must correct before the total is final."""
        name, most, given = self.name, self.max_points, self.given
        if given.points is not None and self.points is None:
            return f"{name} was given {given.points:g} of {most:g} by hand, which does not count"
        if self.is_exercise and given.by_hand and given.source != GRADEBOOK and not given.comment:
            return f"{name} was overridden with no reason: give it again, with a comment"
        earlier = (self.ended and self.ended.over(self.ended.automatic)) or 0
        if earlier > (self.points or 0):
            return (
                f"{name} was overridden to {earlier:g}, and its new answer earns {self.points:g}: "
                "override it again, or give `automatic` as its points"
            )
        return ""


class History:
    def __init__(self, results: Results) -> None:
        self.backup, self.path = results.backup, results.root / FILE
        self._content = self.path.read_bytes() if self.path.exists() else b""
        self.changes: list[Change] = []
        self._last: dict[tuple[str, str, str, str], Change] = {}
        self._unsaved: list[Change] = []
        for place, line in enumerate(self._content.splitlines(), start=1):
            try:
                fields = json.loads(line)
                self._note(Change(**fields | {"criteria": tuple(fields.get("criteria", ()))}))
            except (ValueError, TypeError, AttributeError) as error:
                raise InputError(
                    f"{self.path} is damaged at line {place}, and has no backup. Put back a copy "
                    "of your own. Or move it away, and the marks are taken from the gradebook."
                ) from error

    @property
    def is_new(self) -> bool:
        return not self._content

    def last(self, kind: str, key: str, lab: str, item: str = "") -> Change | None:
        return self._last.get((kind, key, lab, item))

    def entries(self, record: Record) -> list[Entry]:
        """The record's marks: the exercises, and then the questions."""
        return [self.entry(record, name) for name in record.worth]

    def entry(self, record: Record, name: str) -> Entry:
        blank = Change(student=record.key, lab=record.lab, item=name)
        given = self.last(MARK, record.key, record.lab, name) or blank
        is_changed = given.version != record.answers.get(name, "")
        if (mark := (record.marks or {}).get(name)) is None:
            automatic = None if name in record.answers or record.marks is None else 0
            most = record.questions.get(name, 0)
            return Entry(name, most, automatic, False, given, is_changed and given.by_hand)
        # The answer to an exercise may also change in another cell, or in a file beside it.
        if is_changed or given.work != record.digest[:12] and given.automatic != mark.points:
            ended = given if given.by_hand else None
            return Entry(name, mark.max_points, mark.points, True, blank, ended=ended)
        return Entry(name, mark.max_points, mark.points, True, given)

    def give(self, record: Record, item: str, **fields: object) -> None:
        """Change these fields of an item's mark. Unless they name a version, it stays the same."""
        entry = self.entry(record, item)
        now = {"work": record.digest[:12], "automatic": entry.automatic}
        now["version"] = entry.version if entry.is_outdated else record.answers.get(item, "")
        before = entry.given.over(entry.automatic)
        change = replace(entry.given, **now | fields, before=before)  # type: ignore[arg-type]
        if change != self.last(MARK, record.key, record.lab, item):
            self.add(change)

    def add(self, change: Change) -> None:
        """It is in force at once, and in the file after `save`."""
        time, user = datetime.now().astimezone().isoformat(timespec="seconds"), ""
        with contextlib.suppress(KeyError, OSError):  # a container's user may have no name
            user = getpass.getuser()
        self._unsaved.append(replace(change, time=time, user=user))
        self._note(self._unsaved[-1])

    def save(self) -> None:
        if added := "".join(map(_line, self._unsaved)).encode(errors="backslashreplace"):
            self._content, self._unsaved = self._content + added, []
            self.backup.keep(self.path, self._content)
            with self.path.open("ab") as file:
                file.write(added)

    def of(self, keys: set[str], lab: str) -> list[Change]:
        """What concerns these students in this lab."""
        about = [each for each in self.changes if each.student or each.lab]
        return [each for each in about if each.student in ("", *keys) and each.lab in ("", lab)]

    def _note(self, change: Change) -> None:
        self.changes.append(change)
        self._last[change.kind, change.student, change.lab, change.item] = change


def _line(change: Change) -> str:
    fields = dataclasses.asdict(change).items()
    said = {name: value for name, value in fields if value not in ("", (), None)}
    if not change.extra_credit:
        del said["extra_credit"]
    return json.dumps(said, ensure_ascii=False) + "\n"
