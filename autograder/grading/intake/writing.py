"""Find all that a student added which could be a written answer, wherever they put it.

Nothing here judges whether text is prose. Only the plain code of an exercise is left out.
"""

import ast
import hashlib
import json
import threading
import warnings
from collections.abc import Sequence
from functools import cache, lru_cache

from autograder.course.masters import releases
from autograder.grading.intake.rebuild import Rebuilt
from autograder.grading.intake.slots import Slot
from autograder.results.records import KeptFile
from labkit.work import cells as generated

CODE = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_PARSING = threading.Lock()  # some versions of Python cannot build two syntax trees at once
_CELL = "<cell of a student>"
warnings.filterwarnings("ignore", module=_CELL)


def own_text(slot: Slot, rebuilt: Rebuilt) -> str:
    """The lines of a cell that are the student's own, and may hold an answer."""
    lab, source = rebuilt.master.lab, slot.cell.source
    if not slot.changed or slot.is_sealed:
        return ""
    if slot.name in lab.questions:
        return generated.written(source)
    source = generated.own_part(source) if slot.role else source
    plain = _plain_code(source) if slot.name in lab.exercises else set()
    given = _given_lines(lab.name)
    own = (
        line
        for number, line in enumerate(source.split("\n"), start=1)
        if number not in plain and _bare(line) not in given
    )
    return "\n".join(own)


def digests(rebuilt: Rebuilt, files: Sequence[KeptFile], card: KeptFile | None) -> dict[str, str]:
    """For each exercise and question that may have an answer, a digest of what a marker reads.

    A blank question is left out only if the student added no text and no file anywhere.
    """
    lab, work = rebuilt.master.lab, rebuilt.work()
    texts = [
        [slot.name, " ".join(text.split()), slot.cell.saved.get("attachments") or None]
        for slot in rebuilt.slots
        if (text := own_text(slot, rebuilt))
    ]
    documents = sorted(kept.digest for kept in files if kept.for_marker and kept != card)
    restored = {slot.name for slot in rebuilt.slots if slot.restored}
    for_card = [name for name in lab.questions if "card" in name] or lab.questions
    read: dict[str, object] = {name: work[name] for name in lab.exercises if name in work}
    for name in lab.questions:
        written = [text for text in texts if text[0] == name] or texts
        if written or documents or card or name in restored:
            read[name] = [written, documents, card.digest if card and name in for_card else ""]
    return {
        name: hashlib.sha256(json.dumps(what).encode()).hexdigest()[:16]
        for name, what in read.items()
    }


def _bare(line: str) -> str:
    """So that a line of ours stays ours when it is moved, or made a comment and back."""
    return generated.without_addresses(line).strip("# \t")


@cache
def _given_lines(lab: str) -> set[str]:
    """The lines that students received in any release, and those of the model answers' code."""
    cells = [cell for each in releases(lab) for cell in each.released.cells]
    cells += [c for each in releases(lab) for c in each.solved.cells if c.cell_type == "code"]
    return {"", *(_bare(line) for cell in cells for line in cell.source.split("\n"))}


@lru_cache(maxsize=256)
def _plain_code(source: str) -> set[int]:
    """The numbers of the lines in a definition with no comment, and no string but a single name."""
    try:
        with _PARSING:
            tree = ast.parse(source, _CELL)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()

    def span(node: ast.stmt | ast.expr) -> range:
        return range(node.lineno, (node.end_lineno or node.lineno) + 1)

    plain = {number for node in tree.body if isinstance(node, CODE) for number in span(node)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(text := node.value, str):
            plain -= set() if text.isascii() and text.isidentifier() else set(span(node))
    return plain - {number for number, line in enumerate(source.split("\n"), 1) if "#" in line}
