"""The rebuilt notebook as nbgrader keeps it, and as formgrader shows it. Nothing reads it back."""

import re
from collections.abc import Mapping
from typing import Any

from nbformat import NotebookNode

from autograder.course.masters import grade_id, master
from autograder.results import answers
from autograder.results.answers import Output
from autograder.results.records import Record, Results
from labkit import card
from labkit.work.rebuild import Rebuilt


def notebooks(
    rebuilt: Rebuilt, files: Mapping[str, bytes], record: Record, results: Results
) -> dict[str, NotebookNode]:
    """For each of nbgrader's steps. `autograded` has the outputs, our verdicts and the files."""
    released = master(record.lab).released
    graded = {grade_id(cell): cell.metadata for cell in released.cells if grade_id(cell)}
    submitted, autograded = [], []
    for number, slot in enumerate(rebuilt.slots):
        cell = {"id": slot.name or f"cell-{number}", "metadata": graded.get(slot.name, {})}
        if slot.cell.is_code:
            cell |= {"cell_type": "code", "source": slot.cell.source, "execution_count": None}
            shown = list(answers.outputs_of(slot.cell))
            if record.marks and (exercise := rebuilt.edition.checks.get(slot.name)):
                mark = record.marks[exercise]
                shown = [Output(f"{mark.points:g} of {mark.max_points:g} points. {mark.message}")]
            submitted.append(cell | {"outputs": []})
            autograded.append(cell | {"outputs": list(map(_output, shown))})
        else:
            ours = slot.ours.source if slot.ours and not slot.changed else ""
            text = ours or _inert(answers.markdown(slot, files))
            submitted.append(cell | {"cell_type": "markdown", "source": text})
            autograded.append(submitted[-1])
    pages = list(answers.pages_of(results, record))
    if names := ", ".join(card.plain(kept.name) for kept in record.files if kept.for_marker):
        folder = card.plain(f"records/{record.key}/files")
        pages.append(f"**Handed in with this notebook**, and kept in {folder}: {names}")
    for number, page in enumerate(pages):
        cell = {"id": f"file-{number}", "metadata": {}, "source": _inert(f"---\n\n{page}")}
        autograded.append(cell | {"cell_type": "markdown"})
    steps = {"submitted": submitted, "autograded": autograded}
    return {step: NotebookNode({**released, "cells": cells}) for step, cells in steps.items()}


def _inert(markdown: str) -> str:
    """Markdown in which no HTML tag opens: formgrader trusts its pages."""
    # An invisible word joiner, unlike `&lt;`, also reads rightly in code and in mathematics.
    return re.sub(r"<(?=[A-Za-z/!?])", "<\u2060", markdown)


def _output(output: Output) -> dict[str, Any]:
    if not output.picture:
        return {"output_type": "stream", "name": "stdout", "text": output.text}
    kind, _, data = output.picture.removeprefix("data:").partition(";base64,")
    return {"output_type": "display_data", "data": {kind: data}, "metadata": {}}
