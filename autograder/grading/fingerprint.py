"""What decides that a notebook is unchanged since the last run, and need not be marked again."""

import hashlib
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

import autograder
import labkit
from autograder.course.masters import master
from autograder.grading.judge import Limits
from autograder.results.records import Record

PACKAGES: tuple[ModuleType, ...] = (autograder, labkit)
NOT_CODE = {"__pycache__", "bundled"}
"""`bundled` is a wheel's copy of the labs, each of which has a fingerprint of its own."""


def of_labs(labs: Iterable[str], limits: Limits, seed: str) -> dict[str, str]:
    """For each lab, a digest that changes whenever the same notebook could get another mark."""
    shared = _digest(code_digests(), _libraries(), float(limits.seconds), limits.megabytes, seed)
    return {lab: _digest(shared, master(lab).solved) for lab in labs}


def of_record(record: Record, lab: str) -> str:
    """`lab` is the fingerprint of the record's lab."""
    return _digest(lab, record.digest)


def code_digests() -> dict[str, str]:
    """Every file of both packages, so that no move or new file can be missed."""
    found = {}
    for package in PACKAGES:
        root = Path(package.__path__[0])
        for path in root.rglob("*"):
            inside = path.relative_to(root.parent)
            if NOT_CODE.isdisjoint(inside.parts) and path.name[0] != "." and path.is_file():
                found[inside.as_posix()] = hashlib.sha256(path.read_bytes()).hexdigest()
    return found


def _libraries() -> list[str]:
    """Python's version, and the name and version of all that is installed."""
    installed = {path.name for folder in sys.path for path in Path(folder).glob("*.*-info")}
    return [sys.version, *sorted(installed)]


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
