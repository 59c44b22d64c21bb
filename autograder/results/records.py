"""What the grader remembers between runs: a record and a notebook for each student and lab."""

import contextlib
import dataclasses
import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from autograder.grading.intake.students import Student
from autograder.marking import Mark
from labkit.errors import InputError

GRADED, REPAIRED, ATTENTION = "graded", "repaired", "needs-attention"
NO_LAB = "unknown"


@dataclass(frozen=True)
class Findings:
    notes: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)
    """Reasons for a person to look."""


@dataclass(frozen=True)
class Record:
    student: Student
    key: str
    """The student's folder, and their id in the gradebook."""
    lab: str
    late: bool
    intake: Findings
    digest: str = ""
    """Of the notebook and its companions. Empty if there is nothing to grade."""
    companions: dict[str, str] = field(default_factory=dict)
    has_documents: bool = False
    graded_as: str = ""
    """A digest of all that the marks depend on. Empty until they are safely in the gradebook."""
    marks: dict[str, Mark] | None = None
    grading: Findings = field(default_factory=Findings)

    @property
    def score(self) -> float | None:
        return None if self.marks is None else round(sum(m.points for m in self.marks.values()), 2)

    @property
    def status(self) -> str:
        if self.marks is None or self.intake.concerns or self.grading.concerns:
            return ATTENTION
        return REPAIRED if self.intake.repairs or self.grading.repairs else GRADED

    @property
    def note(self) -> str:
        both = (self.intake, self.grading)
        remarks = [
            r for kind in ("concerns", "repairs", "notes") for f in both for r in vars(f)[kind]
        ]
        if self.digest and self.marks is None and not self.grading.concerns:
            remarks.insert(0, "not graded yet: run `autograder grade` again")
        return "; ".join(["late"] * self.late + remarks)


class Results:
    """The folder given as `--out`."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.course = self.root / "course"
        self.records = self.root / "records"
        self.feedback = self.root / "feedback"

    def students(self) -> list[str]:
        """The key of each student."""
        return sorted(path.name for path in self.records.iterdir() if path.is_dir())

    def __iter__(self) -> Iterator[Record]:
        for key in self.students():
            yield from self.of(key)

    def of(self, key: str) -> list[Record]:
        return [_load(path) for path in sorted((self.records / key).glob("*.json"))]

    def save(self, record: Record) -> None:
        write(self._path(record), json.dumps(dataclasses.asdict(record)).encode())

    def forget(self, record: Record) -> None:
        self._path(record).unlink()

    def notebook(self, record: Record) -> Path:
        """The notebook as it was handed in. Earlier versions stay beside it."""
        return self._path(record).with_name(f"{record.lab}-{record.digest[:12]}.ipynb")

    def _path(self, record: Record) -> Path:
        return self.records / record.key / f"{record.lab or NO_LAB}.json"

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """SQLite's lock works on every system, and ends with the process that holds it."""
        with contextlib.closing(sqlite3.connect(self.records / ".lock", timeout=0)) as lock:
            try:
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                raise InputError(f"Another autograder is at work in {self.root}.") from error
            yield


def write(path: Path, content: bytes) -> None:
    """Write a file whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    draft.write_bytes(content)
    draft.replace(path)


def _load(path: Path) -> Record:
    try:
        fields = json.loads(path.read_bytes())
        fields["student"] = Student(**fields["student"])
        for name in ("intake", "grading"):
            fields[name] = Findings(**fields[name])
        if fields["marks"] is not None:
            fields["marks"] = {name: Mark(**mark) for name, mark in fields["marks"].items()}
        return Record(**fields)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged. Delete it, and grade that download again.") from error
