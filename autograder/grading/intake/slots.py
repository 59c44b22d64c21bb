"""A cell of a rebuilt notebook, and which of its text is the student's."""

import hashlib
from dataclasses import dataclass

from nbformat import NotebookNode

from autograder.course.masters import grade_id
from autograder.grading.intake.matching import squeezed
from autograder.grading.intake.notebooks import Cell
from labkit.work import cells as generated


@dataclass
class Slot:
    cell: Cell
    ours: NotebookNode | None = None
    """The course's cell that it stands for, of whichever release. None if the student added it."""
    retyped: bool = False
    """Whether the student's cell was of another type, so that their kernel did not run it."""
    restored: bool = False
    """Whether it comes from the master alone: the student's notebook does not have it."""

    @property
    def name(self) -> str:
        return grade_id(self.ours) if self.ours else ""

    @property
    def role(self) -> str:
        """Which of the cells that the build adds to a lab this is, if any."""
        return generated.role(self.cell.source) if self.cell.is_code else ""

    @property
    def changed(self) -> bool:
        if not self.ours:
            return True
        theirs, given = self.cell.source, self.ours["source"]
        if theirs == given:
            return False
        if self.ours["cell_type"] == "markdown":
            is_blank = self.name and not generated.written(theirs)
            return not is_blank and squeezed(theirs) != squeezed(given)
        if not self.name and self.role and self.role == generated.role(given):
            return bool(generated.own_part(theirs))
        return _code(theirs) != _code(given)

    @property
    def added(self) -> str:
        """The lines that the student wrote."""
        if not self.changed:
            return ""
        given = set(self.ours.source.splitlines()) if self.ours else set()
        return "\n".join(line for line in self.cell.source.splitlines() if line not in given)

    @property
    def is_sealed(self) -> bool:
        """Whether its id is the digest of its text, as in every release of the course.

        That shows a cell whose text the instructor has edited since. Anyone can make such an id,
        so this must never be a reason to trust the cell.
        """
        return self.cell.id[:8] == hashlib.sha256(self.cell.source.encode()).hexdigest()[:8]


def _code(source: str) -> list[str]:
    """Less the spacing that means nothing. Indentation does."""
    return [line.rstrip() for line in source.splitlines() if line.strip()]
