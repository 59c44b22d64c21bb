"""Work that is like a classmate's or like ours. A person judges it, and it changes no mark."""

import contextlib
import dataclasses
import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from autograder.course.labs import labs
from autograder.course.masters import editions
from autograder.results.records import Record, Results
from autograder.results.similar import work
from autograder.results.similar.comparing import Likeness, compare
from autograder.results.similar.passages import Passage
from labkit.files import write

__all__ = ["Likeness", "Passage", "likenesses"]


def likenesses(
    results: Results,
    records: Iterable[Record] | None = None,
    together: Callable[[str, str, str], bool] = lambda key, other, lab: False,
) -> list[Likeness]:
    """Among these records, or all of them, but for students who worked `together` on a lab."""
    by_lab = defaultdict(list)
    for record in results if records is None else records:
        if record.marks is not None and record.lab in labs() and results.filed(record).exists():
            by_lab[record.lab].append(record)
    return [
        found
        for lab in sorted(by_lab)
        for found in _remembered(results, by_lab[lab])
        if not (found.like_key and together(found.key, found.like_key, lab))
    ]


def _remembered(results: Results, records: list[Record]) -> list[Likeness]:
    """A lab is compared again only when something that the comparison reads has changed."""
    path, basis = results.records / f".similar-{records[0].lab}.json", _basis(results, records)
    with contextlib.suppress(OSError, ValueError):
        saved_basis, rows = json.loads(path.read_bytes())
        if saved_basis == basis:
            return [_restored(**row) for row in rows]
    found = list(compare(results, records))
    write(path, json.dumps([basis, [dataclasses.asdict(each) for each in found]]).encode())
    return found


def _restored(passages: list[dict[str, str]], **texts: str) -> Likeness:
    return Likeness(**texts, passages=tuple(Passage(**each) for each in passages))


def _basis(results: Results, records: list[Record]) -> str:
    lab = records[0].lab
    files = [*sorted(Path(__file__).parent.glob("*.py")), *work.worked_cards()]
    files += [*work.lesson_pages(lab), *map(results.filed, records)]
    parts = (
        [(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, files)],
        [(record.student.label, record.digest, record.sample_id) for record in records],
        [(cell.source, cell.solved) for edition in editions(lab) for cell in edition.cells],
    )
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
