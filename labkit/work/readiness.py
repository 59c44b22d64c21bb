"""Run a saved notebook from the top, and say what is still open in it."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from nbformat import NotebookNode, v4

from labkit import card
from labkit.checks.diagnosis import NOT_ATTEMPTED, PASSED
from labkit.checks.notices import MIME
from labkit.work import cells, matching
from labkit.work import notebook as notebooks
from labkit.work.editions import Edition
from labkit.work.rebuild import Rebuilt, Slot

# The grader goes by each function's last definition, so they are all checked again at the end.
CHECK_ALL = """\
if "tutor" in globals():
    for _name in tutor.exercises:
        tutor.check(_name)"""
EXAMPLE = "simulated-subscribers"
"""The file of the project's example, which its model card names."""


@dataclass(frozen=True)
class Check:
    passed: bool
    title: str
    message: str
    """Why an attempt does not pass."""


@dataclass(frozen=True)
class Readiness:
    lab: str
    """Empty if the notebook is none of the course's labs."""
    checks: list[Check]
    has_functions: bool
    """Otherwise its exercises are cases to review, whose checks cannot say what is right."""
    errors: list[str]
    questions: int
    unanswered: dict[str, str]
    """Where each open question is, by the notebook's own headings."""
    student_id: str | None
    """None if the lab asks for none."""
    card: str
    """The path of the model card, if the lab has one and it has the notebook's rows."""
    cautions: list[str]
    """What else should keep a student from handing in."""
    newer: bool

    @property
    def code_works(self) -> bool:
        return not self.errors and all(check.passed for check in self.checks)

    @property
    def finished(self) -> bool:
        is_open = self.unanswered or self.student_id == "" or self.cautions
        return self.code_works and not is_open

    @property
    def verdict(self) -> str:
        return "Ready to hand in" if self.finished else "Not finished yet"

    def paragraphs(self) -> Iterator[str]:
        passed = sum(check.passed for check in self.checks)
        done = "exercises pass" if self.has_functions else "cases have complete answers"
        count = f"{passed} of {len(self.checks)} {done}. " if self.checks else ""
        stopped = f"{len(self.errors)} cell{'s' * (len(self.errors) > 1)} stopped with an error."
        yield count + (stopped if self.errors else "Every cell ran.")
        yield from _listed([check.title for check in self.checks if not check.passed] + self.errors)
        yield from self.cautions
        if self.unanswered:
            yield f"Written answers still to do: {len(self.unanswered)} of {self.questions}."
            yield from _listed(list(self.unanswered.values()))
        elif self.questions:
            yield "Every question has a written answer. A person will mark those."
        if self.student_id == "":
            yield "Your student id is missing. Type it in the cell at the top, and run all cells."
        elif self.student_id:
            yield f"The student id in this notebook is `{self.student_id}`."
        if self.card:
            yield f"Your model card, `{self.card}`, has your rows. It is yours to keep."
        if self.newer:
            yield "The course has newer text for this lab. `labkit update` adds it to your work."

    def __str__(self) -> str:
        checks = [
            f"{check.title}\n{textwrap.indent(check.message, '    ')}\n"
            for check in self.checks
            if check.message
        ]
        return "\n".join([*checks, *self.paragraphs(), "", f"{self.verdict}."]).strip()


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
    edition, ran = rebuilt.edition, _runnable(rebuilt)
    notebooks.execute(ran, path, seconds_per_cell)
    asks_id = any(re.search(r"(?m)^STUDENT_ID *=", cell.source) for cell in ran.cells)
    rows = {name: _rows(rebuilt, name) for name in edition.questions}
    draft = _draft(ran)
    written = {row: text for each in rows.values() for row, text in each.items()}
    is_current = bool(draft and draft.save(path.parent, written))
    return Readiness(
        lab=edition.lab,
        checks=[_check(data) for data in _notices(ran.cells[-1:])],
        has_functions=any(cell.name and cell.headers for cell in edition.cells) or not edition.lab,
        errors=notebooks.errors(ran, seconds_per_cell),
        questions=len(rows),
        unanswered={n: where for n in rows if (where := _still_to_do(rebuilt, n, rows[n]))},
        student_id=rebuilt.sample_id if asks_id else None,
        card=draft.path if draft and is_current else "",
        cautions=list(_cautions(rebuilt, draft, is_current)),
        newer=rebuilt.is_outdated,
    )


def _runnable(rebuilt: Rebuilt) -> NotebookNode:
    """The student's code, with any of our leading cells that it lacks, as the grader has it."""
    leading = list(takewhile(lambda slot: not slot.name, rebuilt.slots))
    slots = (slot for slot in rebuilt.slots if not slot.restored or slot in leading)
    code = [slot.cell.source for slot in slots if slot.cell.is_code]
    return v4.new_notebook(cells=list(map(v4.new_code_cell, [*code, CHECK_ALL])))


def _listed(items: list[str]) -> list[str]:
    return ["\n".join(f"- {item}" for item in items)] if items else []


def _notices(ran: list[NotebookNode]) -> list[NotebookNode]:
    shown = (output.get("data", {}) for cell in ran for output in cell.get("outputs", []))
    return [data for data in shown if MIME in data]


def _check(data: NotebookNode) -> Check:
    title, _, message = data["text/plain"].partition("\n\n")
    outcome = data[MIME]["kind"]
    return Check(outcome == PASSED, title, "" if outcome in (PASSED, NOT_ATTEMPTED) else message)


def _rows(rebuilt: Rebuilt, question: str) -> dict[str, str]:
    """The rows of the card that a question asks for or gets, each with what the student wrote."""
    asked = rebuilt.edition.cells[rebuilt.edition.places[question]].lines
    wanted = {row: "" for row in card.ROWS if cells.line_digest(card.prompt(row), False) in asked}
    text = "\n\n".join(s.cell.source if s.name else s.added for s in rebuilt.answer_cells(question))
    return wanted and wanted | card.rows_in(text.replace(cells.NO_ANSWER, ""), wanted)


def _still_to_do(rebuilt: Rebuilt, question: str, rows: dict[str, str]) -> str:
    answer = rebuilt.slot(question)
    section = rebuilt.section(answer)
    if answer.restored:
        return f"{section} (the answer's cell is missing: add a Markdown cell under the question)"
    if not answer.changed:
        return section
    if empty := [row for row, text in rows.items() if not text]:
        return f"{section} (no text under {', '.join(f'`**{row}.**`' for row in empty)})"
    return ""


def _draft(ran: NotebookNode) -> card.Draft | None:
    drafts = [data[MIME] for data in _notices(ran.cells) if data[MIME]["kind"] == "card"]
    return card.Draft(drafts[-1]["path"], drafts[-1]["text"]) if drafts else None


def _cautions(rebuilt: Rebuilt, draft: card.Draft | None, is_current: bool) -> Iterator[str]:
    if not rebuilt.edition.lab:
        yield "This notebook is none of the course's labs, so it would get no mark."
    if draft and not is_current:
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
