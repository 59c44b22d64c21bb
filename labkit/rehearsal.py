"""What a notebook that has just been run says about its exercises."""

import textwrap
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode, v4

from labkit import notebook as notebooks
from labkit.checks.diagnosis import PASSED
from labkit.checks.notices import MIME

STUB = "YOUR ANSWER HERE"
CHECK_ALL = """\
if "tutor" in globals():
    for _name in tutor.exercises:
        tutor.check(_name)"""


@dataclass(frozen=True)
class Rehearsal:
    checks: list[tuple[str, str]]
    """The outcome and the text of each exercise's check, once the whole notebook has run."""
    errors: list[str]
    unanswered: list[str]

    @property
    def ready(self) -> bool:
        return not self.errors and all(outcome == PASSED for outcome, _ in self.checks)

    def __str__(self) -> str:
        parts = [
            textwrap.indent(text, "    ").lstrip() + ("\n" if "\n" in text else "")
            for _, text in self.checks
        ]
        parts += self.errors
        if self.unanswered:
            parts.append(f"Written answers still to do: {', '.join(self.unanswered)}.")
        passed = sum(outcome == PASSED for outcome, _ in self.checks)
        count = f"{passed} of {len(self.checks)} exercises pass. " if self.checks else ""
        errors = f"{len(self.errors)} cell(s) stopped with an error."
        return "\n".join([*parts, "", count + (errors if self.errors else "Every cell ran.")])


def rehearse(path: Path, seconds_per_cell: int) -> Rehearsal:
    # The grader goes by each function's last definition, so check them all again at the end.
    ran = notebooks.run(path, seconds_per_cell, then=v4.new_code_cell(CHECK_ALL))
    notices = [output.data for output in ran.cells[-1].outputs if MIME in output.get("data", {})]
    return Rehearsal(
        checks=[(data[MIME]["kind"], data["text/plain"]) for data in notices],
        errors=[
            _error(cell, output, seconds_per_cell)
            for cell in ran.cells
            for output in cell.get("outputs", [])
            if output.output_type == "error"
        ],
        unanswered=[
            cell.metadata.get("nbgrader", {}).get("grade_id", "one without a name")
            for cell in ran.cells
            if cell.cell_type == "markdown" and cell.source.strip() == STUB
        ],
    )


def _error(cell: NotebookNode, output: NotebookNode, seconds: int) -> str:
    start = cell.source.strip().split("\n")[0][:60]
    what = f"stopped with {output.ename}: {output.evalue[:200]}"
    if output.ename == "KeyboardInterrupt":
        what = f"was still running after {seconds} seconds. Is there an endless loop?"
    elif output.ename == "NameError":
        what += "\n    If it worked before, the name came from a cell that is gone or further down."
    return f"The cell that starts `{start}` {what}"
