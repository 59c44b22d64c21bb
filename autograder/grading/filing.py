"""The rebuilt notebook as nbgrader keeps it, and as formgrader and the marking pages show it."""

from collections.abc import Iterator, Mapping

from nbformat import NotebookNode

from autograder.grading.intake import display, writing
from autograder.grading.intake.download import text_of
from autograder.grading.intake.notebooks import Cell
from autograder.grading.intake.rebuild import Rebuilt
from autograder.results.records import Record, Results
from labkit import card

PAGE_BYTES = 200_000
MOST_SHOWN = 20
"""Of the Markdown files and pictures that came with a notebook. All the files are listed."""
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp")


def rebuilt_notebook(rebuilt: Rebuilt, files: Mapping[str, bytes]) -> NotebookNode:
    """With the student's saved outputs. `metadata.labkit.added` is their own text in a cell."""
    cells: dict[str, NotebookNode] = {}
    for number, slot in enumerate(rebuilt.slots):
        name = slot.ours.id if slot.ours else f"{'given' if slot.is_sealed else 'added'}-{number}"
        cell = NotebookNode(
            cell_type="code" if slot.cell.is_code else "markdown",
            id=f"given-{number}" if name in cells else name,
            metadata=NotebookNode(slot.ours.metadata if slot.ours else {}),
            source=slot.cell.source,
        )
        if slot.cell.is_code:
            cell.update(execution_count=None, outputs=display.outputs(slot.cell))
        elif slot.ours and not slot.changed:
            cell.source = slot.ours.source
        else:
            cell.source = display.inert(display.with_pictures(slot.cell, files))
        if own := writing.own_text(slot, rebuilt):
            if not slot.cell.is_code:
                own = display.with_pictures(Cell(False, own, saved=slot.cell.saved), files)
            cell.metadata["labkit"] = {"added": own}
        cells[cell.id] = cell
    return NotebookNode({**rebuilt.master.released, "cells": list(cells.values())})


def without_outputs(notebook: NotebookNode) -> NotebookNode:
    cells = [{**cell, "outputs": []} if "outputs" in cell else cell for cell in notebook.cells]
    return NotebookNode({**notebook, "cells": cells})


def for_markers(
    notebook: NotebookNode, rebuilt: Rebuilt, record: Record, results: Results
) -> NotebookNode:
    """With our verdict under each check, and at the end what else was handed in."""
    cells, checks = [], rebuilt.master.checks
    for cell in notebook.cells:
        if record.marks and (exercise := checks.get(cell.id)):
            mark = record.marks[exercise]
            verdict = f"{mark.points:g} of {mark.max_points:g} points. {mark.message}"
            cell = {**cell, "outputs": [display.printed(verdict)]}
        cells.append(cell)
    for kind, text in _also_handed_in(record, results):
        source = display.inert(f"---\n\n{text}")
        name = f"{kind}-{len(cells)}"
        cells.append({"cell_type": "markdown", "id": name, "metadata": {}, "source": source})
    return NotebookNode({**notebook, "cells": cells})


def _also_handed_in(record: Record, results: Results) -> Iterator[tuple[str, str]]:
    files = sorted((k for k in record.files if k.for_marker), key=lambda kept: kept != record.card)
    shown = [k for k in files if k.name.lower().endswith((".md", *PICTURES))]
    for kept in [kept for kept in shown if not kept.name.endswith("README.md")][:MOST_SHOWN]:
        content = results.file(record, kept).read_bytes()
        title = f"**Also handed in: {card.plain(kept.name)}**"
        if kept.name.lower().endswith(".md"):
            yield "file", f"{title}\n\n{text_of(content)[:PAGE_BYTES]}"
        else:
            yield "picture", f"{title}\n\n{display.picture(content) or display.NOT_SHOWN}"
    if files:
        names = ", ".join(card.plain(kept.name) for kept in files)
        folder = card.plain(f"records/{record.key}/files")
        yield "listing", f"**Handed in with this notebook**, and kept in {folder}: {names}"
