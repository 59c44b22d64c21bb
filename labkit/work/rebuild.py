"""Rebuild a student's notebook onto the edition that they started on.

The student's cells keep their order and their text. Every check comes from the edition, and so
does any code, task or answer's cell that is missing.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from labkit.work import cells
from labkit.work.cells import check_id, functions_in
from labkit.work.editions import CourseCell, Edition
from labkit.work.notebook import CONFLICT, SavedCell

ONE_STRING = re.compile(r"""\s*('{3}|"{3})(?:(?!\1).)*\1\s*""", re.DOTALL)
HIDDEN_TESTS = re.compile(r"### BEGIN HIDDEN TESTS.*### END HIDDEN TESTS", re.DOTALL)


@dataclass(eq=False)
class Slot:
    """A cell of a rebuilt notebook."""

    cell: SavedCell
    ours: CourseCell | None = None
    """The course's cell that it stands for, of whichever edition. None if the student added it."""
    retyped: bool = False
    """Whether the student's cell was of another type, so that their kernel did not run it."""
    restored: bool = False
    """Whether it comes from the course alone: the student's notebook does not have it."""
    parts: list[SavedCell] = field(default_factory=list)
    """The cells that make up an answer which was found by its place."""

    @property
    def name(self) -> str:
        return self.ours.name if self.ours else ""

    @property
    def role(self) -> str:
        return self.cell.role

    @property
    def changed(self) -> bool:
        if not self.ours:
            return True
        theirs = self.cell.source
        if theirs == self.ours.source:
            return False
        if not self.ours.is_code:
            is_blank = self.name and not cells.written(theirs)
            return not is_blank and self.cell.digest != self.ours.digest
        if not self.name and self.role:
            return bool(cells.own_part(theirs))
        return cells.line_digests(theirs, True) != self.ours.lines

    @property
    def added(self) -> str:
        """The lines that the student wrote."""
        if not self.ours or not self.changed:
            return self.cell.source * self.changed
        ours, lines = self.ours, self.cell.source.splitlines()
        own = (line for line in lines if cells.line_digest(line, ours.is_code) not in ours.lines)
        return "\n".join(own).strip("\n")

    @property
    def is_sealed(self) -> bool:
        """Whether its id is the digest of its text, as in every edition, recorded or not.

        Anyone can make such an id, so this must never be a reason to trust the cell.
        """
        return self.cell.id[:8] == cells.id_from(self.cell.source)

    @property
    def is_note(self) -> bool:
        """Whether it has Markdown of the student's, outside an answer's cell."""
        return not (self.name or self.cell.is_code or self.is_sealed) and bool(self.added.strip())


@dataclass(frozen=True)
class Rebuilt:
    edition: Edition
    slots: list[Slot]
    repairs: list[str]
    never_had: list[str]
    """The exercises and questions of which the student's notebook has no trace."""

    def work(self) -> dict[str, str]:
        """What the student wrote for each exercise and question that they attempted."""
        items, found = {*self.edition.exercises, *self.edition.questions}, {}
        for slot in self.slots:
            if slot.changed:
                defined = functions_in(slot.cell.source) if slot.cell.is_code else set()
                for name in {slot.name, *defined} & items:
                    found[name] = " ".join(slot.cell.source.split())
        return found

    def slot(self, name: str) -> Slot:
        return next(slot for slot in self.slots if slot.name == name)

    def answer_cells(self, question: str) -> list[Slot]:
        """A question's cell, with the student's notes right above and below: it may go on there."""
        at = self.slots.index(answer := self.slot(question))
        earlier = [] if answer.parts else self.slots[:at][::-1]  # its parts include those
        above = list(takewhile(lambda slot: slot.is_note, earlier))
        return [*above[::-1], answer, *takewhile(lambda slot: slot.is_note, self.slots[at + 1 :])]

    def section(self, slot: Slot) -> str:
        """The course's heading above a cell."""
        above = self.slots[: self.slots.index(slot)]
        ours = (s.cell.source for s in above if s.ours and not (s.name or s.cell.is_code))
        headings = re.findall(r"(?m)^## +(.+?)(?: \([^()]*minutes\))? *$", "\n".join(ours))
        return headings[-1] if headings else "The start of the notebook"

    @property
    def is_outdated(self) -> bool:
        """Whether the course's text has changed since the student's copy was made."""
        return bool(self.edition.name) or any(s.is_sealed and not s.ours for s in self.slots)

    @property
    def sample_id(self) -> str:
        """The id that the student typed to get their personal sample of the data."""
        typed = (cells.student_id(slot.cell.source) for slot in self.slots if slot.cell.is_code)
        return ["", *filter(None, typed)][-1][:100]

    @property
    def has_conflict(self) -> bool:
        """Whether a cell holds git's conflict markers."""
        return any(CONFLICT.search(slot.cell.source) for slot in self.slots)


def rebuild(
    theirs: list[SavedCell], edition: Edition, found: dict[int, int], others: Sequence[Edition]
) -> Rebuilt:
    """`found` has the position in `theirs` of each of the edition's cells that is there."""
    slots = _merged(theirs, edition, found)
    for slot in (slot for slot in slots if slot.changed):
        slot.ours = _of_another_edition(slot, edition, others) or slot.ours
    never_had = _never_had(theirs, edition, found)
    repairs = _repairs(theirs, edition, found, never_had) + _restore_graded_cells(slots, edition)
    asked = [s for s in slots if s.name in edition.questions and s.name not in never_had]
    for slot in asked:
        if _find_answer(slot, slots):
            repairs.append(f"the written answer {slot.name} was found by its place")
    if deleted := [slot.name for slot in asked if slot.restored]:
        repairs.append(f"answer cells that were deleted: {_listed(deleted)}")
    return Rebuilt(edition, slots, repairs, never_had)


def _merged(theirs: list[SavedCell], edition: Edition, found: dict[int, int]) -> list[Slot]:
    """The student's cells, with each missing one of ours after the one that it followed."""
    ours, places = edition.cells, {position: place for place, position in found.items()}
    # Text that sets no task is not put back: it could come between a question and its answer.
    needed = {p for p, cell in enumerate(ours) if cell.is_code or cell.name}
    needed |= {place - 1 for place in edition.places.values()}

    def missing_after(place: int) -> list[Slot]:
        end = next((p for p in range(place + 1, len(ours)) if p in found), len(ours))
        missing = (ours[p] for p in range(place + 1, end) if p in needed)
        return [Slot(cell.unchanged(), cell, restored=True) for cell in missing]

    slots = missing_after(-1)
    for position, cell in enumerate(theirs):
        if position in places:
            slots += [Slot(cell, ours[places[position]]), *missing_after(places[position])]
        elif cell.source.strip():
            slots.append(Slot(cell))
    return slots


def _of_another_edition(slot: Slot, own: Edition, others: Sequence[Edition]) -> CourseCell | None:
    """An update by hand may have brought in such a cell, and only some releases have the roles."""
    if not slot.ours and slot.role in (cells.SET_UP, cells.ID):
        return CourseCell.of(SavedCell(True, cells.TEMPLATES[slot.role], slot.role))
    known = (e.by_digest[slot.cell.digest] for e in others if slot.cell.digest in e.by_digest)
    cell = next(known, None)
    return cell if cell and cell.name == slot.name and cell.digest not in own.by_digest else None


def _never_had(theirs: list[SavedCell], edition: Edition, found: dict[int, int]) -> list[str]:
    """Neither the answer's cell is there, nor its task, nor its check, in a notebook of ours."""
    if 2 * len(found) < len(edition.cells):
        return []
    places, defined = edition.places, functions_in("\n".join(cell.source for cell in theirs))
    return [
        name
        for name in (*edition.exercises, *edition.questions)
        if not {places[name], places[name] - 1, places.get(check_id(name))} & found.keys()
        and name not in defined
    ]


def _repairs(
    theirs: list[SavedCell], edition: Edition, found: dict[int, int], never_had: list[str]
) -> list[str]:
    positions = {name: found.get(place) for name, place in edition.places.items()}
    claimed = [cell.name for cell in theirs]
    repairs = []
    if any(theirs[i].name != name for name, i in positions.items() if i is not None):
        repairs.append("cell metadata was lost, and is restored")
    told_apart = {*edition.questions, *never_had, *map(check_id, never_had)}
    if missing := [name for name, i in positions.items() if i is None and name not in told_apart]:
        repairs.append(f"restored from the master: {_listed(missing)}")
    if copied := [name for name in positions if claimed.count(name) > 1]:
        repairs.append(f"duplicated cells, of which the last counts: {', '.join(copied)}")
    if elsewhere := [
        name
        for name in edition.exercises
        for position, cell in enumerate(theirs)
        if cell.is_code and position != positions[name] and cell.name != name
        if f"def {name}" in cell.source and name in functions_in(cell.source)
    ]:
        repairs.append(f"defined outside its answer cell: {', '.join(dict.fromkeys(elsewhere))}")
    return repairs


def _listed(names: list[str]) -> str:
    return ", ".join(names) if len(names) < 4 else f"{len(names)} graded cells"


def _restore_graded_cells(slots: list[Slot], edition: Edition) -> list[str]:
    """Put back each check, and the type of each answer's cell. Say what that took."""
    repairs = []
    for position in reversed(range(len(slots))):
        slot = slots[position]
        if slot.ours and slot.name in edition.checks:
            if extra := _added_to_check(slot):
                slots.insert(position, Slot(replace(slot.cell, source=extra, id="", name="")))
                repairs.append(f"{slot.name} was edited, and is restored")
            slot.cell = replace(slot.ours.unchanged(), saved=slot.cell.saved)
        elif slot.ours and slot.name and slot.cell.is_code != slot.ours.is_code:
            if slot.cell.is_code and slot.changed and not _is_prose(slot.cell):
                slots.insert(position, Slot(slot.cell))  # their kernel ran it
            slot.cell, slot.retyped = replace(slot.cell, is_code=slot.ours.is_code), True
            repairs.append(f"the cell of {slot.name} was of the wrong type")
    return repairs


def _added_to_check(slot: Slot) -> str:
    """The lines of a check cell that are the student's, which may be their answer."""
    source = HIDDEN_TESTS.sub("", slot.cell.source)
    if cells.role(source) == cells.CHECK:
        return cells.own_part(source)
    return Slot(SavedCell(True, source), slot.ours).added.strip()


def _find_answer(question: Slot, slots: list[Slot]) -> bool:
    """Give an unanswered question what the student wrote next to it."""
    if question.changed:
        return False
    start = slots.index(question)
    end = start + 1
    while start > 0 and not slots[start - 1].ours:
        start -= 1
    while end < len(slots) and not slots[end].ours:
        end += 1
    beside = [s for s in slots[start:end] if not (s.ours or s.is_sealed) and _is_prose(s.cell)]
    question.parts = [slot.cell for slot in beside if cells.written(slot.cell.source)]
    prompt = slots[max(start - 1, 0)]
    if prompt.ours and not prompt.name and not prompt.cell.is_code and prompt.added.strip():
        question.parts.insert(0, replace(prompt.cell, source=prompt.added))
    slots[start:end] = [slot for slot in slots[start:end] if slot not in beside]
    if question.parts:
        question.cell = SavedCell(False, "\n\n".join(p.source for p in question.parts).strip())
    question.restored &= not (beside or question.parts)
    return bool(question.parts)


def _is_prose(cell: SavedCell) -> bool:
    """Markdown, or a code cell of nothing but comments or one long string."""
    comments = all(line.lstrip()[:1] in ("", "#") for line in cell.source.splitlines())
    return not cell.is_code or comments or bool(ONE_STRING.fullmatch(cell.source))
