"""Tell which lab a notebook is, and which of the master's cells each of its cells is."""

import re
from collections import Counter, defaultdict
from functools import cache

from autograder.intake.notebooks import Cell, Notebook
from autograder.labs import check_id, labs
from autograder.masters import Master, functions_in, grade_id, master

ENOUGH = 3
"""Evidence that makes a notebook a lab: three of its cells, or one of its functions."""


def squeezed(source: str) -> str:
    return " ".join(source.split())


def lab_of(notebook: Notebook) -> str:
    """The lab with the most evidence, or "". The file's name is no evidence."""
    signs = {sign for cell in notebook.cells for sign in (squeezed(cell.source), cell.grade_id)}
    defined = _functions(notebook)
    evidence = {
        name: len(signs & _own_signs()[name])
        + ENOUGH * len(defined & set(lab.exercises))
        + (ENOUGH - 1) * (notebook.lab == name)
        for name, lab in labs().items()
    }
    best = max(evidence, key=evidence.__getitem__, default="")
    return best if evidence.get(best, 0) >= ENOUGH else ""


def other_labs(notebook: Notebook, lab: str) -> list[str]:
    """The labs, besides its own, to which a notebook seems to hold answers."""
    extra = _functions(notebook) - functions_in("\n".join(master(lab).code))
    return [name for name, other in labs().items() if len(extra & set(other.exercises)) > 1]


def _functions(notebook: Notebook) -> set[str]:
    return functions_in("\n".join(cell.source for cell in notebook.cells if cell.is_code))


@cache
def _own_signs() -> dict[str, set[str]]:
    """For each lab, the cell texts and ids that no other lab has."""
    signs = {
        name: {s for c in master(name).released.cells for s in (squeezed(c.source), grade_id(c))}
        for name in labs()
    }
    counts = Counter(sign for each in signs.values() for sign in each)
    return {name: {s for s in each if s and counts[s] == 1} for name, each in signs.items()}


def match(cells: list[Cell], original: Master) -> dict[int, int]:
    """The position in `cells` of each master cell that is there, by its position in the master."""
    ours = original.released.cells
    claims = _claims(cells, original)
    found = {}
    for place, candidates in claims.items():
        name = grade_id(ours[place])
        worked = [
            i for i in candidates if squeezed(cells[i].source) != squeezed(ours[place].source)
        ]
        if name in original.lab.exercises:
            worked = [i for i in worked if name in functions_in(cells[i].source)] or worked
        # Of copies, the last that was worked on is the answer. Any other cell keeps its first.
        found[place] = (worked or candidates)[-1] if name else candidates[0]
    return found


def _claims(cells: list[Cell], original: Master) -> dict[int, list[int]]:
    ours = original.released.cells
    by_id = {cell.id: place for place, cell in enumerate(ours)}
    by_name = {grade_id(cell): place for place, cell in enumerate(ours) if grade_id(cell)}
    by_text = defaultdict(list)
    for place, cell in enumerate(ours):
        if grade_id(cell) not in original.lab.questions:  # unanswered, these all read alike
            by_text[squeezed(cell.source)].append(place)

    claims = defaultdict(list)
    unknown = []
    for position, cell in enumerate(cells):
        if (known := by_name.get(cell.grade_id, by_id.get(cell.id))) is None:
            unknown.append(position)
        else:
            claims[known].append(position)

    named = set(claims)
    for position in unknown:
        cell = cells[position]
        places = [p for p in by_text.get(squeezed(cell.source), ()) if p not in claims][:1]
        if cell.is_code and not places:
            names = sorted(functions_in(cell.source))
            if check := re.match(r"""\s*tutor\.check\(["'](\w+)["']\)\s*(#|$)""", cell.source):
                names = [check_id(check[1])]
            places = [by_name[n] for n in names if n in by_name and by_name[n] not in named]
        if places:
            claims[places[0]].append(position)
    return claims
