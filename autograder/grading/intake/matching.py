"""Tell which lab a notebook is, and which of the master's cells each of its cells is."""

import re
from collections import Counter, defaultdict
from functools import cache

from nbformat import NotebookNode

from autograder.course.labs import check_id, labs
from autograder.course.masters import Master, functions_in, grade_id, releases
from autograder.grading.intake.notebooks import Cell, Notebook
from labkit.work.cells import CHECK, role, without_addresses

ENOUGH = 3
"""Evidence that makes a notebook a lab: three of its cells, or one of its functions."""
WHOLE = 1 / 3
"""A notebook that has this share of a lab's cells is that lab, whatever else it holds."""
CHECK_CALL = re.compile(r"""\s*tutor\.check\(["'](\w+)["']\)\s*(#|else:|$)""")


def squeezed(source: str) -> str:
    """The text less what differs between copies of one cell: spacing, and where links lead."""
    return " ".join((without_addresses(source) if "](" in source else source).split())


def labs_in(notebook: Notebook) -> list[str]:
    """The labs that a notebook is: several if they were joined. The file's name is no evidence."""
    signs = {sign for cell in notebook.cells for sign in _signs(cell)}
    own = _own_signs(*labs())
    if whole := [name for name in own if any(len(signs & o) > WHOLE * len(o) for o in own[name])]:
        return whole
    defined = _functions(notebook)
    evidence = {
        name: max(len(signs & each) for each in own[name])
        + ENOUGH * len(defined & set(lab.exercises))
        + (ENOUGH - 1) * (notebook.lab == name)
        for name, lab in labs().items()
    }
    best = [name for name, count in evidence.items() if count == max(ENOUGH, *evidence.values())]
    return best if len(best) == 1 else []


def other_labs(notebook: Notebook, own: list[str]) -> list[str]:
    """The labs that a notebook is not, though it answers most of them. A few may be helpers."""
    defined = _functions(notebook)
    return [
        name
        for name, lab in labs().items()
        if name not in own and 2 * len(defined & set(lab.exercises)) > len(lab.exercises)
    ]


def part(notebook: Notebook, lab: str) -> list[Cell]:
    """One lab's cells from a notebook that joins several, with any helpers from the others."""
    joined = labs_in(notebook)
    if len(joined) < 2:
        return notebook.cells
    kept, current, own = [], lab, _own_signs(*labs())
    for cell in notebook.cells:
        owners = [name for name in joined if any(_signs(cell) & each for each in own[name])]
        current = owners[0] if len(owners) == 1 else current
        if current == lab:
            kept.append(cell)
        elif (
            cell.is_code
            and not any(cell.source in each.code for each in releases(current))
            and not functions_in(cell.source) & set(labs()[lab].exercises)
        ):
            kept.append(Cell(True, cell.source))
    return kept


def _functions(notebook: Notebook) -> set[str]:
    return functions_in("\n".join(cell.source for cell in notebook.cells if cell.is_code))


def _signs(cell: Cell) -> set[str]:
    """Its text, its id and its `def` lines: two labs may have a function of the same name."""
    headers = re.findall(r"^def .*:", cell.source, re.MULTILINE)
    return {squeezed(text) for text in (cell.source, cell.grade_id, *headers)} - {""}


@cache
def _own_signs(*names: str) -> dict[str, list[set[str]]]:
    """For each release of each of these labs, the signs that no other lab has."""
    signs = {
        name: [
            {sign for cell in each.released.cells for sign in _signs(as_cell(cell))}
            for each in releases(name)
        ]
        for name in names
    }
    counts = Counter(sign for each in signs.values() for sign in set().union(*each))
    return {
        name: [{sign for sign in release if counts[sign] == 1} for release in each]
        for name, each in signs.items()
    }


@cache
def given_cells(lab: str) -> list[dict[str, NotebookNode]]:
    """For each release of a lab, the cells that students received, by their squeezed text."""
    return [{squeezed(cell.source): cell for cell in each.released.cells} for each in releases(lab)]


def started_on(cells: list[Cell], lab: str) -> Master:
    """The release with which these cells have most in common. On a tie it is today's."""
    texts = {squeezed(cell.source) for cell in cells}
    shared = [len(texts & given.keys()) for given in given_cells(lab)]
    return releases(lab)[shared.index(max(shared))]


def as_cell(ours: NotebookNode) -> Cell:
    return Cell(ours.cell_type == "code", ours.source, grade_id=grade_id(ours))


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
        # A copy of a cell keeps its name, though it may have become something else.
        is_code = ours[place].cell_type == "code"
        worked = [i for i in worked if cells[i].is_code == is_code] or worked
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
            find = CHECK_CALL.search if role(cell.source) == CHECK else CHECK_CALL.match
            if check := find(cell.source):
                names = [check_id(check[1])]
            places = [by_name[n] for n in names if n in by_name and by_name[n] not in named]
        if places:
            claims[places[0]].append(position)
    return claims
