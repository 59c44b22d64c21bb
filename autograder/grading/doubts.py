"""Signs in a saved notebook that a mark is not the one that the student earned."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from autograder.course.labs import check_id
from autograder.course.marks import Cause, Concern, Mark
from labkit.checks.diagnosis import PASSED
from labkit.checks.notices import MIME
from labkit.work.notebook import dig
from labkit.work.rebuild import Rebuilt, Slot


def doubts(rebuilt: Rebuilt, marks: Mapping[str, Mark]) -> Iterator[Concern]:
    for name, mark in marks.items():
        if mark.is_absent and any(_is_draft(slot, name) for slot in rebuilt.slots):
            yield Concern("draft", name, f"{name} gets 0, but it has code that never takes effect")
        elif mark.cause not in (Cause.NONE, Cause.WRONG_ON_HIDDEN) and _passed(name, rebuilt):
            words = f"{name} passed its check in the student's own run, but does not here"
            yield Concern("passed-for-student", name, words)


def ran_without_error(slot: Slot) -> bool:
    ran = isinstance(slot.cell.saved.get("execution_count"), int)
    return ran and not any(dig(output, "output_type") == "error" for output in _outputs(slot))


def _is_draft(slot: Slot, name: str) -> bool:
    """An answer that is misnamed, commented out, in Markdown, or behind a `raise`."""
    meant = slot.name == name or f"def {name.lower()}" in slot.cell.source.lower()
    return meant and bool(re.search(r"\breturn\b", slot.added))


def _passed(name: str, rebuilt: Rebuilt) -> bool:
    return any(
        dig(output, "data", MIME, "kind") == PASSED
        for slot in rebuilt.slots
        if slot.name == check_id(name)
        for output in _outputs(slot)
    )


def _outputs(slot: Slot) -> list[Any]:
    saved = slot.cell.saved.get("outputs")
    return saved if isinstance(saved, list) else []
