"""Rebuild a student's notebook onto the master copy.

The student's cells keep their order and their text. Every check, and all of nbgrader's metadata,
comes from the master, and so does any cell that is missing.
"""

import re
from dataclasses import dataclass, replace

from nbformat import NotebookNode

from autograder.course.masters import Master, functions_in, grade_id
from autograder.grading.intake import display
from autograder.grading.intake.matching import as_cell, match, part, squeezed
from autograder.grading.intake.notebooks import CONFLICT, Cell, Notebook

NO_RESPONSE = "YOUR ANSWER HERE"
SENTENCE = re.compile(r"(?:\b[^\W\d_]{1,30},? ){6}")
ONE_STRING = re.compile(r"""\s*('{3}|"{3})(?:(?!\1).)*\1\s*""", re.DOTALL)


@dataclass
class Slot:
    """A cell of the rebuilt notebook."""

    cell: Cell
    ours: NotebookNode | None = None
    """The master's cell that it stands for. None if the student added it."""
    retyped: bool = False
    """Whether the student's cell was of another type, so that their kernel did not run it."""

    @property
    def name(self) -> str:
        return grade_id(self.ours) if self.ours else ""

    @property
    def changed(self) -> bool:
        if not self.ours:
            return True
        theirs, given = self.cell.source, self.ours["source"]
        return theirs != given and squeezed(theirs) != squeezed(given)

    @property
    def added(self) -> str:
        """The lines that the student wrote."""
        given = set(self.ours.source.splitlines()) if self.ours else set()
        return "\n".join(line for line in self.cell.source.splitlines() if line not in given)


@dataclass(frozen=True)
class Rebuilt:
    master: Master
    slots: list[Slot]
    repairs: list[str]
    concerns: list[str]

    def work(self) -> dict[str, str]:
        """What the student wrote for each exercise and question that they attempted."""
        lab = self.master.lab
        found = {}
        for slot in self.slots:
            if slot.changed:
                defined = functions_in(slot.cell.source) if slot.cell.is_code else set()
                for name in {slot.name, *defined} & {*lab.exercises, *lab.questions}:
                    found[name] = squeezed(slot.cell.source)
        return found

    def has_stray_prose(self) -> bool:
        """Whether the student wrote words away from the answer cells, which may be answers."""
        return any(
            SENTENCE.search(slot.added) if slot.cell.is_code else slot.added.strip()
            for slot in self.slots
            if not slot.name
        )

    def notebook(self, outputs: bool) -> NotebookNode:
        cells = []
        for number, slot in enumerate(self.slots):
            cell = NotebookNode(
                cell_type="code" if slot.cell.is_code else "markdown",
                id=slot.ours.id if slot.ours else f"added-{number}",
                metadata=slot.ours.metadata if slot.ours else {},
                source=slot.ours.source if slot.ours and not slot.changed else slot.cell.source,
            )
            if slot.cell.is_code:
                cell.execution_count = None
                cell.outputs = display.outputs(slot.cell) if outputs else []
            elif slot.changed:
                cell.source = display.prose(slot.cell)
            cells.append(cell)
        return NotebookNode({**self.master.released, "cells": cells})


def rebuild(notebook: Notebook, master: Master) -> Rebuilt:
    cells, ours = part(notebook, master.lab.name), master.released.cells
    found = match(cells, master)
    slots = _merged(cells, ours, found)
    repairs = _repairs(cells, master, found)
    if cells is not notebook.cells:
        repairs.append("taken out of a notebook that joins several labs")
    for position in reversed(range(len(slots))):
        slot = slots[position]
        if slot.ours and slot.name in master.checks:
            if extra := _added_to_check(slot, master):
                slots.insert(position, Slot(Cell(True, extra)))
                repairs.append(f"{slot.name} was edited, and is restored")
            slot.cell = replace(as_cell(slot.ours), saved=slot.cell.saved)
        elif slot.ours and slot.name and slot.cell.is_code != (slot.ours.cell_type == "code"):
            if slot.cell.is_code and functions_in(slot.cell.source):
                slots.insert(
                    position, Slot(slot.cell)
                )  # code in a written answer's cell still runs
            slot.cell, slot.retyped = Cell(not slot.cell.is_code, slot.cell.source), True
            repairs.append(f"the cell of {slot.name} was of the wrong type")
    for slot in [slot for slot in slots if slot.name in master.lab.questions]:
        if _find_answer(slot, slots):
            repairs.append(f"the written answer {slot.name} was found by its place")
    concerns = []
    if any(CONFLICT.search(cell.source) for cell in cells):
        concerns.append("a cell holds git conflict markers (<<<<<<<)")
    return Rebuilt(master, slots, repairs, concerns)


def _merged(cells: list[Cell], ours: list[NotebookNode], found: dict[int, int]) -> list[Slot]:
    """The student's cells, with each missing one of the master's after the one that it followed."""
    places = {position: place for place, position in found.items()}

    def missing_after(place: int) -> list[Slot]:
        end = next((p for p in range(place + 1, len(ours)) if p in found), len(ours))
        return [Slot(as_cell(cell), cell) for cell in ours[place + 1 : end]]

    slots = missing_after(-1)
    for position, cell in enumerate(cells):
        if position in places:
            slots += [Slot(cell, ours[places[position]]), *missing_after(places[position])]
        elif cell.source.strip():
            slots.append(Slot(cell))
    return slots


def _repairs(cells: list[Cell], master: Master, found: dict[int, int]) -> list[str]:
    names = {place: grade_id(c) for place, c in enumerate(master.released.cells) if grade_id(c)}
    claimed = [cell.grade_id for cell in cells]
    repairs = []
    if any(cells[found[p]].grade_id != name for p, name in names.items() if p in found):
        repairs.append("cell metadata was lost, and is restored")
    missing = [name for place, name in names.items() if place not in found]
    if missing := [name for name in missing if name not in master.lab.questions]:
        listed = ", ".join(missing) if len(missing) < 4 else f"{len(missing)} graded cells"
        repairs.append(f"restored from the master: {listed}")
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


def _added_to_check(slot: Slot, master: Master) -> str:
    """The lines of a check cell that are the student's, which may be their answer."""
    if not slot.changed or not slot.cell.is_code:
        return ""
    solved = next(cell for cell in master.solved.cells if grade_id(cell) == slot.name)
    ours = set(solved.source.splitlines())
    return "\n".join(line for line in slot.cell.source.splitlines() if line not in ours).strip()


def _find_answer(question: Slot, slots: list[Slot]) -> bool:
    """Give an unanswered question what the student wrote next to it, or nobody would mark that."""
    if question.changed and question.cell.source.strip():
        return False
    position = next(i for i, slot in enumerate(slots) if slot is question)
    start, end = position, position + 1
    while start > 0 and not slots[start - 1].ours:
        start -= 1
    while end < len(slots) and not slots[end].ours:
        end += 1
    beside = [slot for slot in slots[start:end] if not slot.ours and _is_prose(slot.cell)]
    texts = [slot.cell.source for slot in beside if slot.cell.source.strip() != NO_RESPONSE]
    prompt = slots[max(start - 1, 0)]
    if prompt.ours and not prompt.name and not prompt.cell.is_code and prompt.changed:
        texts.insert(0, prompt.added)
    answer = "\n\n".join(texts).strip()
    slots[start:end] = [s for s in slots[start:end] if not any(s is b for b in beside)]
    assert question.ours
    saved = beside[0].cell.saved if beside else {}
    question.cell = Cell(False, answer, saved=saved) if answer else as_cell(question.ours)
    return bool(answer)


def _is_prose(cell: Cell) -> bool:
    """Markdown, or a code cell of nothing but comments or one long string."""
    comments = all(line.lstrip()[:1] in ("", "#") for line in cell.source.splitlines())
    return not cell.is_code or comments or bool(ONE_STRING.fullmatch(cell.source))
