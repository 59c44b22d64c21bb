"""Rebuild a student's notebook onto the master copy of the release that they started on.

The student's cells keep their order and their text. Every check, and all of nbgrader's metadata,
comes from the master, and so does any cell that is missing.
"""

import re
from dataclasses import dataclass, field, replace

from nbformat import NotebookNode

from autograder.course.labs import check_id
from autograder.course.marks import Concern
from autograder.course.masters import Master, functions_in, grade_id
from autograder.grading.intake import display, matching
from autograder.grading.intake.matching import as_cell, squeezed
from autograder.grading.intake.notebooks import CONFLICT, Cell, Notebook
from autograder.grading.intake.slots import Slot
from labkit.work import cells as generated

ONE_STRING = re.compile(r"""\s*('{3}|"{3})(?:(?!\1).)*\1\s*""", re.DOTALL)
HIDDEN_TESTS = re.compile(r"### BEGIN HIDDEN TESTS.*### END HIDDEN TESTS", re.DOTALL)


@dataclass(frozen=True)
class Rebuilt:
    master: Master
    slots: list[Slot]
    repairs: list[str]
    concerns: list[Concern]
    never_had: list[str] = field(default_factory=list)
    """The exercises and questions of which the student's notebook has no trace."""

    def work(self) -> dict[str, str]:
        """What the student wrote for each exercise and question that they attempted."""
        lab = self.master.lab
        found = {}
        for slot in self.slots:
            if slot.changed:
                defined = functions_in(slot.cell.source) if slot.cell.is_code else set()
                for name in {slot.name, *defined} & {*lab.exercises, *lab.questions}:
                    found[name] = " ".join(slot.cell.source.split())
        return found

    @property
    def sample_id(self) -> str:
        """The id that the student typed to get their personal sample of the data."""
        typed = (generated.student_id(s.cell.source) for s in self.slots if s.cell.is_code)
        return ["", *filter(None, typed)][-1][:100]


def rebuild(notebook: Notebook, master: Master) -> Rebuilt:
    """`master` is today's. The result has the master of the notebook's own release."""
    cells = matching.part(notebook, master.lab.name)
    if (started := matching.started_on(cells, master.lab.name)).release:
        master = started
    found = matching.match(cells, master)
    slots = _merged(cells, master, found)
    never_had = _never_had(cells, master, found)
    repairs = _repairs(cells, master, found, never_had)
    if cells is not notebook.cells:
        repairs.append("taken out of a notebook that joins several labs")
    repairs += _restore_graded_cells(slots, master)
    questions = [slot for slot in slots if slot.name in master.lab.questions]
    for slot in questions:
        if slot.name not in never_had and _find_answer(slot, slots):
            repairs.append(f"the written answer {slot.name} was found by its place")
    if deleted := [slot.name for slot in questions if slot.restored and slot.name not in never_had]:
        repairs.append(f"answer cells that were deleted: {_listed(deleted)}")
    concerns = []
    if any(CONFLICT.search(cell.source) for cell in cells):
        concerns.append(Concern("conflict", "", "a cell holds git conflict markers (<<<<<<<)"))
    return Rebuilt(master, slots, repairs, concerns, never_had)


def _merged(cells: list[Cell], master: Master, found: dict[int, int]) -> list[Slot]:
    """The student's cells, with each missing one of the master's after the one that it followed."""
    ours, places = master.released.cells, {position: place for place, position in found.items()}

    def missing_after(place: int) -> list[Slot]:
        end = next((p for p in range(place + 1, len(ours)) if p in found), len(ours))
        return [Slot(as_cell(cell), cell, restored=True) for cell in ours[place + 1 : end]]

    slots = missing_after(-1)
    for position, cell in enumerate(cells):
        if position in places:
            slots += [Slot(cell, ours[places[position]]), *missing_after(places[position])]
        elif cell.source.strip():
            slots.append(Slot(cell))
    # A notebook may also have cells of another release, from an update that was made by hand.
    in_this_release = {cell.source for cell in ours}
    for slot in (slot for slot in slots if slot.changed):
        text = squeezed(slot.cell.source)
        known = [given[text] for given in matching.given_cells(master.lab.name) if text in given]
        if known and grade_id(known[0]) == slot.name and known[0].source not in in_this_release:
            slot.ours = known[0]
        elif not slot.ours and slot.role in (generated.SET_UP, generated.ID):
            source = generated.TEMPLATES[slot.role]  # only some releases have these two
            slot.ours = NotebookNode(cell_type="code", id=slot.role, metadata={}, source=source)
    return slots


def _never_had(cells: list[Cell], master: Master, found: dict[int, int]) -> list[str]:
    """Neither the answer's cell is there, nor its task, nor its check, in a notebook of ours."""
    ours = master.released.cells
    if 2 * len(found) < len(ours):
        return []
    places = {grade_id(cell): place for place, cell in enumerate(ours)}
    defined = functions_in("\n".join(cell.source for cell in cells))
    return [
        name
        for name in (*master.lab.exercises, *master.lab.questions)
        if not {places[name], places[name] - 1, places.get(check_id(name))} & found.keys()
        and name not in defined
    ]


def _repairs(
    cells: list[Cell], master: Master, found: dict[int, int], never_had: list[str]
) -> list[str]:
    names = {place: grade_id(c) for place, c in enumerate(master.released.cells) if grade_id(c)}
    claimed = [cell.grade_id for cell in cells]
    repairs = []
    if any(cells[found[p]].grade_id != name for p, name in names.items() if p in found):
        repairs.append("cell metadata was lost, and is restored")
    told_apart = {*master.lab.questions, *never_had, *map(check_id, never_had)}
    if missing := [name for p, name in names.items() if p not in found and name not in told_apart]:
        repairs.append(f"restored from the master: {_listed(missing)}")
    if copied := [name for name in names.values() if claimed.count(name) > 1]:
        repairs.append(f"duplicated cells, of which the last counts: {', '.join(copied)}")
    answers = {name: found.get(place) for place, name in names.items()}
    if elsewhere := [
        name
        for name in master.lab.exercises
        for position, cell in enumerate(cells)
        if cell.is_code and position != answers[name] and cell.grade_id != name
        if f"def {name}" in cell.source and name in functions_in(cell.source)
    ]:
        repairs.append(f"defined outside its answer cell: {', '.join(dict.fromkeys(elsewhere))}")
    return repairs


def _listed(names: list[str]) -> str:
    return ", ".join(names) if len(names) < 4 else f"{len(names)} graded cells"


def _restore_graded_cells(slots: list[Slot], master: Master) -> list[str]:
    """Put back each check, and the type of each answer's cell. Say what that took."""
    repairs, checks = [], master.checks
    for position in reversed(range(len(slots))):
        slot = slots[position]
        if slot.ours and slot.name in checks:
            if extra := _added_to_check(slot):
                slots.insert(position, Slot(replace(slot.cell, source=extra, id="", grade_id="")))
                repairs.append(f"{slot.name} was edited, and is restored")
            slot.cell = replace(as_cell(slot.ours), saved=slot.cell.saved)
        elif slot.ours and slot.name and slot.cell.is_code != (slot.ours.cell_type == "code"):
            if slot.cell.is_code and slot.changed and not _is_prose(slot.cell):
                slots.insert(position, Slot(slot.cell))  # their kernel ran it
            slot.cell, slot.retyped = replace(slot.cell, is_code=not slot.cell.is_code), True
            repairs.append(f"the cell of {slot.name} was of the wrong type")
    return repairs


def _added_to_check(slot: Slot) -> str:
    """The lines of a check cell that are the student's, which may be their answer."""
    source = HIDDEN_TESTS.sub("", slot.cell.source)
    if generated.role(source) == generated.CHECK:
        return generated.own_part(source)
    return Slot(Cell(True, source), slot.ours).added.strip()


def _find_answer(question: Slot, slots: list[Slot]) -> bool:
    """Give an unanswered question what the student wrote next to it."""
    if question.changed:
        return False
    position = next(i for i, slot in enumerate(slots) if slot is question)
    start, end = position, position + 1
    while start > 0 and not slots[start - 1].ours:
        start -= 1
    while end < len(slots) and not slots[end].ours:
        end += 1
    beside = [s for s in slots[start:end] if not (s.ours or s.is_sealed) and _is_prose(s.cell)]
    texts = [display.with_pictures(s.cell) for s in beside if generated.written(s.cell.source)]
    prompt = slots[max(start - 1, 0)]
    if prompt.ours and not prompt.name and not prompt.cell.is_code and prompt.changed:
        texts.insert(0, display.with_pictures(replace(prompt.cell, source=prompt.added)))
    slots[start:end] = [s for s in slots[start:end] if not any(s is b for b in beside)]
    if answer := "\n\n".join(texts).strip():
        question.cell = Cell(False, answer)
    question.restored &= not (beside or answer)
    return bool(answer)


def _is_prose(cell: Cell) -> bool:
    """Markdown, or a code cell of nothing but comments or one long string."""
    comments = all(line.lstrip()[:1] in ("", "#") for line in cell.source.splitlines())
    return not cell.is_code or comments or bool(ONE_STRING.fullmatch(cell.source))
