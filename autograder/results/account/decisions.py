"""What `autograder settle` and `autograder drop` keep: `decisions.json`."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from autograder.results.records import Record
from labkit.errors import InputError
from labkit.files import write

FILE = "decisions.json"
FORMAT = 1


@dataclass(frozen=True)
class Drop:
    """Work that does not count. A field that is None means all of them."""

    key: str | None
    lab: str | None = None
    item: str | None = None
    reason: str = field(default="", compare=False)


@dataclass(frozen=True)
class Settlement:
    """A person has looked at work that needed attention."""

    key: str
    lab: str
    state: str = field(default="", compare=False)
    """The `state_of` the record that they saw."""
    reason: str = field(default="", compare=False)
    points: float | None = field(default=None, compare=False)
    """For all of the work, where none of it could be graded."""


@dataclass
class Decisions:
    drops: list[Drop] = field(default_factory=list)
    settlements: list[Settlement] = field(default_factory=list)

    def dropped(self, key: str, lab: str, item: str | None = None) -> str:
        """Why this student's lab, or one item of it, does not count. Empty if it counts."""
        for drop in self.drops:
            if drop.key in (None, key) and drop.lab in (None, lab) and drop.item == item:
                return drop.reason
        return ""

    def settled(self, record: Record) -> Settlement | None:
        """A settlement holds only while the work and the causes are the ones that were seen."""
        for settlement in self.settlements:
            is_theirs = settlement.key == record.key and record.lab in ("", settlement.lab)
            if is_theirs and settlement.state == state_of(record):
                return settlement
        return None

    def save(self, folder: Path) -> None:
        fields = {"format": FORMAT, **dataclasses.asdict(self)}
        write(folder / FILE, json.dumps(fields, indent=1, ensure_ascii=False).encode())


def state_of(record: Record) -> str:
    work = [record.digest, sorted(kept.digest for kept in record.files), record.score]
    causes = sorted((each.code, each.details) for each in record.concerns)
    return hashlib.sha256(json.dumps([work, causes]).encode()).hexdigest()[:16]


def load(folder: Path) -> Decisions:
    path = folder / FILE
    if not path.exists():
        return Decisions()
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] == FORMAT:
            drops = [Drop(**fields) for fields in saved["drops"]]
            return Decisions(drops, [Settlement(**fields) for fields in saved["settlements"]])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged. Delete it, and settle and drop again.") from error
    raise InputError(f"{path} was written by a newer version of the course. Use that version.")
