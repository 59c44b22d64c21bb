"""Each written question's text, model answer and marking guide, read from the lab's source.

A question's cell holds the model answer, then `**Marking guide.**`, an optional note for the
marker, and a bullet for each criterion, such as `- 1: The choice needs costs.`
"""

import math
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from autograder.course.labs import CRITERION, GUIDE, Criterion, criteria_in, labs
from labkit.errors import InputError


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


@cache
def guides(lab: str) -> dict[str, Guide]:
    """The guide to each of a lab's questions, in order. A question is asked in the cell above."""
    source, found = labs()[lab].source, {}
    for above, cell in pairwise(source.cells):
        if name := cell.metadata.get("question"):
            limits = filter(None, (source.metadata.get("limit"), cell.metadata.get("limit")))
            question = " ".join([_asked(above.source), *limits])
            found[name] = read(lab, name, labs()[lab].questions[name], question, cell.source)
    return found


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
