"""What the grader remembers between runs: a record for each student and lab, and their files."""

import contextlib
import dataclasses
import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

import filelock

from autograder.course.marks import Concern, Mark
from autograder.results import migrations
from autograder.results.backup import Backup
from autograder.students import Origin, Student, safe_name
from labkit.errors import InputError
from labkit.files import write

GRADED, REPAIRED, ATTENTION = "graded", "repaired", "needs-attention"
NO_LAB = "unknown"
HANDED_OUT = ".versions-handed-out.json"
"""Which version of each answer the markers last received, for marks that do not say."""
NOT_IN_LATEST = Concern("not-in-latest", "", migrations.ABSENT)
MAY_BE_OLDER = Concern(
    "may-be-older",
    "",
    "this is the grade of an earlier download; the latest has another file, which seems older "
    "and was not graded (--take-older grades it)",
)


@dataclass(frozen=True)
class Findings:
    notes: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)


@dataclass(frozen=True)
class KeptFile:
    """A file that was handed in. `Results.file` says where it is kept."""

    name: str
    """Its path in what the student handed in."""
    digest: str
    paths: list[str] = field(default_factory=list)
    """Where the student's code finds it, from the notebook. A platform may have renamed it."""
    for_marker: bool = True
    """False for another lab's notebook or card, and for an untouched copy of this lab."""


@dataclass(frozen=True)
class Record:
    """Changing a field needs a step in `migrations`."""

    student: Student
    key: str
    """The student's folder, and their id in the gradebook."""
    lab: str
    late: bool
    intake: Findings
    digest: str = ""
    """Of the notebook and its files. Empty if there is nothing to grade."""
    origin: Origin = field(default_factory=Origin)
    file: str = ""
    """The name under which the notebook was handed in."""
    files: list[KeptFile] = field(default_factory=list)
    """All else that came with it, and whatever could not be graded."""
    card: KeptFile | None = None
    """This lab's model card, if it came as a file of its own."""
    sample_id: str = ""
    """What the student typed to get their personal sample of the data."""
    answers: dict[str, str] = field(default_factory=dict)
    """For each exercise and question that may have an answer, a digest of what a marker reads."""
    questions: dict[str, float] = field(default_factory=dict)
    """What each written question was worth when this was marked."""
    practice: list[str] = field(default_factory=list)
    """The exercises and questions that the student's own notebook says do not count."""
    untouched: bool = False
    graded_as: str = ""
    """A digest of all that the marks depend on. Empty until they are final."""
    marks: dict[str, Mark] | None = None
    grading: Findings = field(default_factory=Findings)
    earlier_score: float | None = None
    """The automatic score before it was marked again, until a run has listed the new one."""
    saved_at: float = 0
    """When the notebook's file was last changed, in seconds since 1970. 0 if that is unknown."""

    @property
    def score(self) -> float | None:
        return None if self.marks is None else round(sum(m.points for m in self.marks.values()), 2)

    @property
    def worth(self) -> dict[str, float]:
        """The points of each exercise, and then of each question. Empty until it is marked."""
        if self.marks is None:
            return {}
        return {name: mark.max_points for name, mark in self.marks.items()} | self.questions

    @property
    def concerns(self) -> list[Concern]:
        return self.intake.concerns + self.grading.concerns

    @property
    def for_student(self) -> list[str]:
        """The remarks that the student may read: about their files, and never about a mark."""
        unreadable = [] if self.digest else [each.words for each in self.intake.concerns]
        return unreadable + self.intake.repairs + self.grading.repairs + self.intake.notes

    @property
    def status(self) -> str:
        if self.marks is None or self.concerns:
            return ATTENTION
        return REPAIRED if self.intake.repairs or self.grading.repairs else GRADED

    @property
    def note(self) -> str:
        remarks = [*map(str, self.concerns), *self.intake.repairs, *self.grading.repairs]
        remarks += [*self.intake.notes, *self.grading.notes]
        if self.marks is None and self.digest and not self.grading.concerns:
            remarks.insert(0, "not graded yet: run `autograder grade` again")
        if self.marks is None and self.earlier_score is not None:
            remarks.append(f"the earlier automatic score was {self.earlier_score:g}")
        return "; ".join(["late"] * self.late + remarks)

    def unmarked(self) -> "Record":
        """The record without its marks, which are out of date. It remembers their sum."""
        earlier = self.score if self.earlier_score is None else self.earlier_score
        return replace(self, marks=None, grading=Findings(), graded_as="", earlier_score=earlier)

    def doubted(self, concern: Concern) -> "Record":
        """With this concern, until a download has this student's lab again."""
        concerns = [each for each in self.intake.concerns if each != concern]
        return replace(self, intake=replace(self.intake, concerns=[*concerns, concern]))


class Results:
    """The folder given as `--out`."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.course = self.root / "course"
        self.records = self.root / "records"
        self.feedback = self.root / "feedback"
        self.backup = Backup(self.root)

    def exists(self) -> bool:
        return self.records.is_dir() or self.backup.folder.is_dir()

    def students(self) -> list[str]:
        """The key of each student."""
        return sorted(path.name for path in self.records.iterdir() if path.is_dir())

    def __iter__(self) -> Iterator[Record]:
        for key in self.students():
            yield from self.of(key)

    def of(self, key: str) -> list[Record]:
        return [self._load(path) for path in sorted((self.records / key).glob("*.json"))]

    def save(self, record: Record) -> None:
        fields = {"format": migrations.FORMAT, **dataclasses.asdict(record)}
        self.store(self._path(record), json.dumps(fields).encode())

    def store(self, path: Path, content: bytes) -> None:
        """Write a file that could not be made again. If it is lost, it will be restored."""
        self.backup.keep(path, content)
        write(path, content)

    def stored(self) -> Iterator[Path]:
        """The records, and all that was handed in."""
        for pattern in ("*/*.json", "*/*.ipynb", "*/files/[!.]*", HANDED_OUT):
            yield from self.records.glob(pattern)

    def require_files(self) -> None:
        """Stop at a file that was lost before it had a backup."""
        for record in self:
            files = [self.file(record, kept) for kept in record.files]
            for path in files + [self.notebook(record)] * bool(record.digest):
                if not path.exists():
                    raise InputError(f"{path} is missing. Grade the download that had it again.")

    def forget(self, record: Record) -> None:
        self.backup.forget(self._path(record))
        self._path(record).unlink()

    def notebook(self, record: Record) -> Path:
        """The notebook as it was handed in. Earlier versions stay beside it."""
        return self._path(record).with_name(f"{record.lab}-{record.digest[:12]}.ipynb")

    def filed(self, record: Record) -> Path:
        """The rebuilt notebook in the course directory, which is what a marker reads."""
        return self.course / "autograded" / record.key / record.lab / f"{record.lab}.ipynb"

    def file(self, record: Record, kept: KeptFile) -> Path:
        return self._kept(record.key, kept.name, kept.digest)

    def beside(self, record: Record) -> dict[str, bytes]:
        """The files that the student's code can find, by their paths from the notebook."""
        return {
            p: self.file(record, kept).read_bytes() for kept in record.files for p in kept.paths
        }

    def keep(self, key: str, name: str, content: bytes) -> str:
        """Store a file of this student's, beside any earlier version, and return its digest."""
        digest = hashlib.sha256(content).hexdigest()
        if not (path := self._kept(key, name, digest)).exists():
            self.store(path, content)
        return digest

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        self.records.mkdir(parents=True, exist_ok=True)
        try:
            held = filelock.FileLock(self.records / ".lock").acquire(blocking=False)
        except filelock.Timeout as error:
            raise InputError(f"Another autograder is at work in {self.root}.") from error
        with held:
            yield

    def _path(self, record: Record) -> Path:
        return self.records / record.key / f"{record.lab or NO_LAB}.json"

    def _kept(self, key: str, name: str, digest: str) -> Path:
        path = PurePosixPath(name)
        ending = path.suffix if re.fullmatch(r"\.\w{1,10}", path.suffix) else ""
        return self.records / key / "files" / f"{digest[:12]}-{safe_name(path.stem)}{ending}"

    def _load(self, path: Path) -> Record:
        try:
            return _record(migrations.up_to_date(json.loads(path.read_bytes()), path, self.keep))
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{path} is damaged. Delete it, and grade that download again."
            ) from error


def _record(fields: dict[str, Any]) -> Record:
    for name, kind in {"student": Student, "origin": Origin, "card": KeptFile}.items():
        fields[name] = fields[name] and kind(**fields[name])
    for name in ("intake", "grading"):
        concerns = [Concern(**each) for each in fields[name].pop("concerns")]
        fields[name] = Findings(**fields[name], concerns=concerns)
    fields["files"] = [KeptFile(**kept) for kept in fields["files"]]
    if fields["marks"] is not None:
        fields["marks"] = {name: Mark(**mark) for name, mark in fields["marks"].items()}
    return Record(**fields)
