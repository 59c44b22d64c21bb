"""Each written question's text, model answer and marking guide, read from the lab's source.

A question's cell holds the model answer, then `**Marking guide.**`, an optional note for the
marker, and a bullet for each criterion, such as `- 1: The choice needs costs.`
"""

import math
import re
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from autograder.course.labs import CRITERION, GUIDE, Criterion, criteria_in, labs
from autograder.course.masters import editions
from labkit.errors import InputError
from labkit.work import cells

WORTH = re.compile(r"\n\n\*\*([\d.]+ points?|For practice)\.\*\*.*", re.DOTALL)
"""What the build adds under a question."""
SOLUTION_MARK = re.compile(r"\s*<!-- (BEGIN|END) SOLUTION -->")


@dataclass(frozen=True)
class Guide:
    """Students may see the question and the criteria, and never the model answer or the note."""

    lab: str
    name: str
    points: float
    question: str
    model_answer: str
    note: str
    criteria: tuple[Criterion, ...]
    """Empty for a guide in prose, which is all in `note`. The marker then types the mark."""
    limit: str = ""
    """What the lab says beside the question's points."""
    edition: str = ""
    """Empty for today's guide."""

    @property
    def digest(self) -> str:
        """Of the criteria, whose numbers mean nothing without it."""
        return "g" + cells.digest(" ".join(each.text for each in self.criteria))

    @property
    def task(self) -> str:
        """The question, with any limit on its points."""
        return self.question + f"\n\n**{self.points:g} points.** {self.limit}" * bool(self.limit)


@cache
def guides(lab: str) -> dict[str, Guide]:
    """The guide to each of a lab's questions, in order. A question is asked in the cell above."""
    source, found = labs()[lab].source, {}
    for above, cell in pairwise(source.cells):
        if name := cell.metadata.get("question"):
            limits = filter(None, (source.metadata.get("limit"), cell.metadata.get("limit")))
            guide = read(lab, name, labs()[lab].questions[name], _asked(above.source), cell.source)
            found[name] = replace(guide, limit=" ".join(limits))
    return found


def as_asked(today: Guide, asking: str) -> Guide:
    """The guide for a student whose notebook has the cell `asking` above this question.

    Nobody is marked on what they were not asked, so a question or criteria that have changed since
    are those of their edition. The points are always today's.
    """
    for edition in editions(today.lab):
        place = edition.places[today.name]
        if edition.cells[place - 1].source == asking:
            break
    else:
        return today
    solved = SOLUTION_MARK.sub("", edition.cells[place].solved)
    total = sum(criterion.points for criterion in criteria_in(solved))
    then = read(today.lab, today.name, total, _asked(WORTH.sub("", asking)), solved)
    criteria = tuple(replace(c, points=c.points * today.points / total) for c in then.criteria)
    if not edition.name or (then.question, criteria) == (today.question, today.criteria):
        return today
    return replace(
        then, points=today.points, criteria=criteria, limit=today.limit, edition=edition.name
    )


def read(lab: str, name: str, points: float, question: str, cell: str) -> Guide:
    model_answer, _, guide = cell.partition(GUIDE)
    criteria = criteria_in(cell)
    total = sum(criterion.points for criterion in criteria)
    if criteria and not math.isclose(total, points):
        raise InputError(
            f"{lab}.py: the criteria of {name} add up to {total:g}, but the question has "
            f"{points:g} points. Write each criterion on a line of its own, as `- 1: text`."
        )
    note = CRITERION.sub("", guide).strip()
    return Guide(lab, name, points, question, model_answer.strip(), note, criteria)


def _asked(cell: str) -> str:
    """From the last paragraph that starts in bold, as `**What do you conclude?**` does."""
    return cell[cell.rfind("\n\n**") + 1 :].strip()
