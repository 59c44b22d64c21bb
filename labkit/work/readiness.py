"""Run a saved notebook from the top, and say what is still open in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from nbformat import NotebookNode, v4

from labkit import card
from labkit.checks.diagnosis import NOT_ATTEMPTED, PASSED
from labkit.checks.notices import MIME, Notice, block
from labkit.work import cells, matching
from labkit.work import notebook as notebooks
from labkit.work.editions import Edition
from labkit.work.rebuild import Rebuilt, Slot

# The grader goes by each function's last definition, so they are all checked again at the end.
CHECK_ALL = """\
if "tutor" in globals():
    for _name in tutor.exercises:
        if _name not in {practice}:
            tutor.check(_name)"""
EXAMPLE = "simulated-subscribers"
"""The file of the project's example, which its model card names."""


@dataclass(frozen=True)
class Readiness:
    code_works: bool
    finished: bool
    text: str
    reasons: tuple[tuple[str, str], ...]
    """The title and the message of each attempt that does not pass."""

    @property
    def verdict(self) -> str:
        return "Ready to hand in" if self.finished else "Not finished yet"

    def __str__(self) -> str:
        reasons = [f"{title}\n{block(message)}" for title, message in self.reasons]
        return "\n\n".join([*reasons, self.text, f"{self.verdict}."])


def assess(
    notebook: NotebookNode, path: Path, seconds_per_cell: int = 120, lab: str = ""
) -> Readiness:
    """Run the notebook as if it were saved at `path`, and make its model card.

    `lab` says which to check, if the notebook joins several.
    """
    saved, matcher = notebooks.parse(notebook, path.name), matching.installed()
    if held := matcher.labs_in(saved):
        rebuilt = matcher.rebuilt(saved, lab if lab in held else held[0])
    else:
        rebuilt = Rebuilt(Edition("", []), list(map(Slot, saved.cells)), [], [])
    practice = matcher.editions[rebuilt.edition.lab][0].practice if held else []
    notebooks.execute(ran := _runnable(rebuilt, practice), path, seconds_per_cell)

    shown, errors = _shown(ran.cells[-1:]), notebooks.errors(ran, seconds_per_cell)
    checks = [Notice(data[MIME]["kind"], *data["text/plain"].split("\n\n", 1)) for data in shown]
    failed = [check for check in checks if check.kind != PASSED]
    is_review = "review_1" in rebuilt.edition.places  # its checks cannot say what is right
    done = "cases have complete answers" if is_review else "exercises pass"
    count = f"{len(checks) - len(failed)} of {len(checks)} {done}. " if checks else ""
    stopped = f"{len(errors)} cell{'s' * (len(errors) > 1)} stopped with an error."
    faults = [check.title for check in failed] + errors

    rows = {name: _rows(rebuilt, name) for name in rebuilt.edition.questions}
    draft = _draft(ran)
    written = {row: text for each in rows.values() for row, text in each.items()}
    has_card = bool(draft and draft.save(path.parent, written))
    counted = {name: rows[name] for name in rows if name not in practice}
    still_open = [*_cautions(rebuilt, draft, has_card), *_unanswered(rebuilt, counted)]
    paragraphs = [count + (stopped if errors else "Every cell ran."), _listed(faults), *still_open]
    if counted and not still_open:
        paragraphs.append("Your written answers are there. A person will mark them.")
    if practice:
        paragraphs.append('This leaves out the work that says "For practice".')
    if rebuilt.sample_id:
        paragraphs.append(f"The student id in this notebook is `{rebuilt.sample_id}`.")
    if draft and has_card:
        paragraphs.append(f"Your model card, `{draft.path}`, has your rows. It is yours to keep.")
    if rebuilt.is_outdated:
        paragraphs.append("The course has newer text. `labkit update` adds it to your work.")
    reasons = tuple((check.title, check.body) for check in failed if check.kind != NOT_ATTEMPTED)
    text = "\n\n".join(filter(None, paragraphs))
    return Readiness(not faults, not (faults or still_open), text, reasons)


def _runnable(rebuilt: Rebuilt, practice: list[str]) -> NotebookNode:
    """The student's code, with any of our leading cells that it lacks, as the grader has it."""
    leading = list(takewhile(lambda slot: not slot.name, rebuilt.slots))
    slots = (slot for slot in rebuilt.slots if not slot.restored or slot in leading)
    code = [slot.cell.source for slot in slots if slot.cell.is_code]
    code.append(CHECK_ALL.format(practice=practice))
    return v4.new_notebook(cells=list(map(v4.new_code_cell, code)))


def _listed(items: list[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _shown(ran: list[NotebookNode]) -> list[NotebookNode]:
    """The outputs of the checks and of the model card."""
    shown = (output.get("data", {}) for cell in ran for output in cell.get("outputs", []))
    return [data for data in shown if MIME in data]


def _rows(rebuilt: Rebuilt, question: str) -> dict[str, str]:
    """The rows of the card that a question asks for or gets, each with what the student wrote."""
    asked = rebuilt.edition.cells[rebuilt.edition.places[question]].lines
    wanted = {row: "" for row in card.ROWS if cells.line_digest(card.prompt(row), False) in asked}
    text = "\n\n".join(s.cell.source if s.name else s.added for s in rebuilt.answer_cells(question))
    return wanted and wanted | card.rows_in(text.replace(cells.NO_ANSWER, ""), wanted)


def _unanswered(rebuilt: Rebuilt, rows: dict[str, dict[str, str]]) -> list[str]:
    """Where each open question is, by the notebook's own headings."""
    found = []
    for question, written in rows.items():
        section = rebuilt.section(answer := rebuilt.slot(question))
        if answer.restored:
            found.append(f"{section} (the answer's cell is missing: add one under the question)")
        elif not answer.changed:
            found.append(section)
        elif empty := [f"`**{row}.**`" for row, text in written.items() if not text]:
            found.append(f"{section} (no text under {', '.join(empty)})")
    count = f"Written answers still to do: {len(found)} of {len(rows)}."
    return [count, _listed(found)] if found else []


def _draft(ran: NotebookNode) -> card.Draft | None:
    drafts = [data[MIME] for data in _shown(ran.cells) if data[MIME]["kind"] == "card"]
    return card.Draft(drafts[-1]["path"], drafts[-1]["text"]) if drafts else None


def _cautions(rebuilt: Rebuilt, draft: card.Draft | None, has_card: bool) -> Iterator[str]:
    if not rebuilt.edition.lab:
        yield "This notebook is none of the course's labs, so it would get no mark."
    asks_id = any(re.search(r"(?m)^STUDENT_ID *=", slot.cell.source) for slot in rebuilt.slots)
    if asks_id and not rebuilt.sample_id:
        yield "Your student id is missing. Type it after `STUDENT_ID =`, and run all cells."
    if draft and not has_card:
        yield (
            f"You edited `{draft.path}` by hand, so it was left as it is, and it lacks text that "
            "is in this notebook. Your marker reads the notebook. Copy what you want to keep into "
            "the notebook's rows, delete that file, and run this again."
        )
    if draft and EXAMPLE in draft.text:
        yield (
            "This notebook still uses the simulated example. Each answer then earns at most half "
            "of its points. Use your own data, unless your instructor has allowed the example."
        )
    untouched = (slot.cell.source for slot in rebuilt.slots if not slot.changed)
    if any("- **The decision.**" in text for text in untouched):
        yield "The problem card still has the example's answers. Replace them with your own."
