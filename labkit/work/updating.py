"""Bring a started notebook up to the course's current text. No word of the student's is lost."""

import copy
import itertools
import shutil
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

from labkit.files import write
from labkit.work import cells
from labkit.work.editions import Edition
from labkit.work.notebook import SavedCell, parse
from labkit.work.rebuild import Rebuilt, Slot

BACKUPS = "my-backups"
RUN = ("outputs", "execution_count")


@dataclass(frozen=True)
class Update:
    notebook: NotebookNode
    notes: list[str]
    """What the student should look at afterwards."""


def updated(theirs: NotebookNode, rebuilt: Rebuilt, ours: NotebookNode) -> Update:
    """The course's cells in their order, with the student's answers and own cells among them."""
    current, slots = parse(ours).cells, [slot for slot in rebuilt.slots if not slot.restored]
    moved = [part.saved for slot in slots for part in slot.parts]
    for slot in slots:
        if slot.ours and not slot.name and any(slot.cell.saved is saved for saved in moved):
            slot.cell = slot.ours.unchanged()  # the answer that was typed into it moves out
    partners = _partners(slots, current)
    before, after = _own_cells(slots, partners, rebuilt.edition, len(current))
    merged = []
    for place, cell in enumerate(current):
        merged += [*before[place], *_in_place_of(cell, partners.get(place)), *after[place]]
    merged += before[len(current)]
    for position, node in enumerate(merged):
        node.id = node.get("id") or f"own-{position}"
    notes = [
        f'In "{rebuilt.section(slot)}", you had edited one of the course\'s cells. '
        "The course's cell is there, and yours follows it. Delete the one you do not need."
        for slot in slots
        if slot.ours and slot.changed and not slot.role and slot not in partners.values()
    ]
    if any(cell.id == cells.ID and place not in partners for place, cell in enumerate(current)):
        notes.append("Type your student id in the new cell at the top.")
    metadata = {**ours.metadata, **theirs.metadata, "labkit": ours.metadata.labkit}
    return Update(NotebookNode({**v4.new_notebook(), "cells": merged, "metadata": metadata}), notes)


def differs(one: NotebookNode, other: NotebookNode) -> bool:
    """Whether the two differ in their text, or in the names that marking goes by."""
    first, second = ([(c.digest, c.name) for c in parse(each).cells] for each in (one, other))
    return first != second


def save(path: Path, notebook: NotebookNode) -> Path:
    """Write the notebook over the file, and return where the file's backup is."""
    folder = path.parent / BACKUPS
    folder.mkdir(exist_ok=True)
    names = (folder / f"{path.stem}-{number}.ipynb" for number in itertools.count(1))
    backup = next(name for name in names if not name.exists())
    shutil.copy2(path, backup)
    write(path, f"{nbformat.writes(nbformat.from_dict(notebook))}\n".encode())
    return backup


def _partners(slots: list[Slot], current: list[SavedCell]) -> dict[int, Slot]:
    """The student's version of each current cell that their edition has too, by its place."""
    free: dict[str, list[Slot]] = defaultdict(list)
    for slot in slots:
        if ours := slot.ours:
            is_added = ours.id in (cells.SET_UP, cells.ID)
            free[ours.name or (ours.id if is_added else ours.digest)].append(slot)
    found = {}
    for place, cell in enumerate(current):
        if same := free[cell.name] or free[cell.id] or free[cell.digest]:
            found[place] = same.pop(0)
    return found


def _in_place_of(current: SavedCell, slot: Slot | None) -> list[NotebookNode]:
    """The student's version if they worked on it, or else the course's with their outputs."""
    ours = copy.deepcopy(NotebookNode(current.saved))
    if slot is None:
        return [ours]
    if slot.parts and slot.parts[0].is_code:
        return [ours, *map(_own, slot.parts)]  # as Markdown, a comment would be a heading
    if (slot.changed or cells.student_id(slot.cell.source)) and slot.cell.source.strip():
        first, *rest = slot.parts or [slot.cell]
        theirs = _own(replace(first, is_code=current.is_code))
        theirs.id = current.id
        theirs.metadata.update(ours.metadata)
        return [theirs, *map(_own, rest)]
    if current.is_code and slot.ours and slot.ours.digest == current.digest:
        ours.update({key: slot.cell.saved[key] for key in RUN if key in slot.cell.saved})
    return [ours]


def _own_cells(
    slots: list[Slot], partners: dict[int, Slot], edition: Edition, end: int
) -> tuple[dict[int, list[NotebookNode]], dict[int, list[NotebookNode]]]:
    """The student's own cells, by the place of the course's cell that they go before, and after."""
    places = {slots.index(slot): place for place, slot in partners.items()}
    before: dict[int, list[NotebookNode]] = defaultdict(list)
    after: dict[int, list[NotebookNode]] = defaultdict(list)
    for is_paired, group in itertools.groupby(range(len(slots)), places.__contains__):
        if is_paired:
            continue
        run = list(group)
        own = [_own(cell) for i in run if (cell := _kept(slots[i], edition))]
        # A note stays with the cell above it. Code may need what a rewritten cell defines.
        if run[0] == 0 and not any(slots[i].ours for i in run):
            before[0] += own
        elif run[0] and all(slots[i].is_note for i in run):
            after[places[run[0] - 1]] += own
        else:
            before[places.get(run[-1] + 1, end)] += own
    return before, after


def _kept(slot: Slot, edition: Edition) -> SavedCell | None:
    """What stays of a cell that has no partner. Old text of the course's can go."""
    if slot.role == cells.SET_UP or cells.student_id(slot.cell.source):
        return slot.cell
    if slot.role:
        own = cells.own_part(slot.cell.source)
        return replace(slot.cell, source=own) if own else None
    # A student may type a line that another edition has as a cell, such as tutor.progress().
    is_ours = slot.is_sealed or not slot.changed and slot.ours in edition.cells
    return None if is_ours or not slot.cell.source.strip() else slot.cell


def _own(cell: SavedCell) -> NotebookNode:
    """The cell, with nothing that would make it pass for one of the course's, or lock it."""
    node = copy.deepcopy(NotebookNode(cell.saved))
    if (node.cell_type == "code") != cell.is_code:
        node = v4.new_code_cell() if cell.is_code else v4.new_markdown_cell()
    for key in ("nbgrader", "id", "deletable", "editable"):
        node.metadata.pop(key, None)
    node.update(id=None, source=cell.source)
    return node
