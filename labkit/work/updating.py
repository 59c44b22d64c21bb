"""Bring a started notebook up to the course's current text. No word of the student's is lost."""

import copy
import itertools
import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

from labkit.files import write
from labkit.work import cells, editions
from labkit.work.editions import answer_name, digest
from labkit.work.pairing import Pairing

BACKUPS = "my-backups"


@dataclass(frozen=True)
class Update:
    notebook: NotebookNode
    notes: list[str]
    """What the student should look at afterwards."""


def updated(pairing: Pairing) -> Update:
    """The course's cells in their order, with the student's answers and own cells among them."""
    theirs, ours, newer = pairing.theirs, pairing.ours, pairing.newer()
    before, after = _own_cells(pairing)
    merged, notes = [], []
    for place, current in enumerate(ours.cells):
        versions = list(_versions(pairing, place, newer))
        if len(versions) > 1:
            notes.append(
                f'In "{pairing.section(place)}", you had edited one of the course\'s cells. '
                "The course's cell is there, and yours follows it. Delete the one you do not need."
            )
        if place in pairing.unsure:
            notes.append(
                f'In "{pairing.section(place)}", several of your cells are under the question. '
                "The first is marked as your answer, so put the whole answer in that cell."
            )
        if current.get("id") == cells.ID and place not in pairing.partner:
            notes.append("Type your student id in the new cell at the top.")
        merged += [*before[place], *versions, *after[place]]
    merged += before[len(ours.cells)]
    for position, cell in enumerate(merged):
        cell.id = cell.get("id") or f"own-{position}"
    stamp = {**ours.metadata.labkit, "edition": editions.edition(ours)}
    metadata = {**ours.metadata, **theirs.metadata, "labkit": stamp}
    return Update(NotebookNode({**v4.new_notebook(), "cells": merged, "metadata": metadata}), notes)


def differs(one: NotebookNode, other: NotebookNode) -> bool:
    """Whether the two differ in their text, or in the names that marking goes by."""
    first, second = ([(c.source, answer_name(c)) for c in each.cells] for each in (one, other))
    return first != second or editions.stamp(one) not in ("", editions.stamp(other))


def replace(path: Path, notebook: NotebookNode) -> Path:
    """Write the notebook over the file, and return where the file's backup is."""
    folder = path.parent / BACKUPS
    folder.mkdir(exist_ok=True)
    names = (folder / f"{path.stem}-{number}.ipynb" for number in itertools.count(1))
    backup = next(name for name in names if not name.exists())
    shutil.copy2(path, backup)
    write(path, f"{nbformat.writes(nbformat.from_dict(notebook))}\n".encode())
    return backup


def _versions(pairing: Pairing, place: int, newer: bool) -> Iterator[NotebookNode]:
    """What stands at one of the course's places: its cell, the student's, or both."""
    current, theirs = pairing.ours.cells[place], pairing.cell_at(place)
    if theirs is None or pairing.untouched(theirs) or not theirs.source.strip():
        same = theirs is not None and digest(theirs.source) == digest(current.source)
        if theirs is not None and same and theirs.cell_type == current.cell_type:
            yield _in_place_of(current, NotebookNode({**theirs, "source": current.source}))
        else:
            yield copy.deepcopy(current)
    elif answer_name(current) or cells.student_id(theirs.source) or not newer:
        yield _in_place_of(current, theirs)
    elif not current.metadata and theirs.get("id") == current.get("id"):
        # Such an id comes from the text, so the course has not changed this cell.
        yield _in_place_of(current, theirs)
    else:
        # The student's version runs second, so that their settings hold.
        yield from (copy.deepcopy(current), _own(theirs))


def _own_cells(pairing: Pairing) -> tuple[dict[int, list], dict[int, list]]:
    """The student's own cells, by the place of the course's cell that they go before, and after."""
    places = {position: place for place, position in pairing.partner.items()}
    before: dict[int, list[NotebookNode]] = defaultdict(list)
    after: dict[int, list[NotebookNode]] = defaultdict(list)
    theirs = pairing.theirs.cells
    for is_paired, group in itertools.groupby(range(len(theirs)), places.__contains__):
        run = list(group)
        if is_paired:
            continue
        own = [_own(theirs[i]) for i in run if _is_own(theirs[i], pairing)]
        # A note stays with the cell above it. Code may need what a rewritten cell defines.
        is_note = len(own) == len(run) and all(cell.cell_type != "code" for cell in own)
        if run[0] == 0:
            before[0] += own
        elif is_note:
            after[places[run[0] - 1]] += own
        else:
            before[places.get(run[-1] + 1, len(pairing.ours.cells))] += own
    return before, after


def _is_own(cell: NotebookNode, pairing: Pairing) -> bool:
    """Whether a cell without a partner is the student's, or old text that can go."""
    if not pairing.untouched(cell) or cells.role(cell.source) == cells.SET_UP:
        return True
    if any(cell.source == ours.source for ours in pairing.ours.cells if not answer_name(ours)):
        return True  # a second copy of a current cell
    # A student may type a line that the course once had, such as tutor.progress().
    is_one_line = cell.cell_type == "code" and "\n" not in cell.source
    has_ids = any(map(_has_its_id, pairing.theirs.cells))
    return is_one_line and has_ids and not (_has_its_id(cell) or "nbgrader" in cell.metadata)


def _has_its_id(cell: NotebookNode) -> bool:
    return cell.get("id", "").startswith(cells.id_from(cell.source))


def _in_place_of(current: NotebookNode, theirs: NotebookNode) -> NotebookNode:
    cell = copy.deepcopy(theirs)
    cell.id = current.get("id")
    cell.metadata.pop("id", None)
    cell.metadata.update(copy.deepcopy(current.metadata))
    return cell


def _own(theirs: NotebookNode) -> NotebookNode:
    """The cell, with nothing that would make it pass for one of the course's, or lock it."""
    cell = copy.deepcopy(theirs)
    for key in ("nbgrader", "id", "deletable", "editable"):
        cell.metadata.pop(key, None)
    cell.id = None
    return cell
