"""Tell which lab a notebook is, which edition, and which of the course's cells each cell is.

The hand-in cell, `labkit update` and the grader all go by these rules.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from labkit import course
from labkit.work import cells, editions
from labkit.work.cells import functions_in
from labkit.work.editions import CourseCell, Edition
from labkit.work.notebook import SavedCell, SavedNotebook, parse
from labkit.work.rebuild import Rebuilt, rebuild

ENOUGH = 3
"""Evidence that makes a notebook a lab: three of its cells, or one of its functions."""
WHOLE = 1 / 3
"""A notebook that has this share of a lab's cells is that lab, whatever else it holds."""
CHECK_CALL = re.compile(r"""\s*tutor\.check\(["'](\w+)["']\)\s*(#|else:|$)""")


class Matcher:
    def __init__(self, labs: Mapping[str, Sequence[Edition]]) -> None:
        """`labs` has the editions of each lab, today's first."""
        self.editions = labs
        self._exercises = {lab: set(each[0].exercises) for lab, each in labs.items()}
        signs = {lab: [_signs(*edition.cells) for edition in each] for lab, each in labs.items()}
        counts = Counter(sign for each in signs.values() for sign in set().union(*each))
        shared = {sign for sign, count in counts.items() if count > 1}
        self._own = {lab: [found - shared for found in each] for lab, each in signs.items()}
        """For each edition of each lab, the signs that no other lab has."""

    def labs_in(self, notebook: SavedNotebook) -> list[str]:
        """The labs that a notebook is: several if they were joined. Its name is no evidence."""
        signs, own = _signs(*notebook.cells), self._own
        if whole := [lab for lab in own if any(len(signs & o) > WHOLE * len(o) for o in own[lab])]:
            return whole
        defined = _functions(notebook)
        evidence = {
            lab: max(len(signs & each) for each in own[lab])
            + ENOUGH * len(defined & self._exercises[lab])
            + (ENOUGH - 1) * (notebook.lab == lab)
            for lab in own
        }
        most = max([ENOUGH, *evidence.values()])
        best = [lab for lab, count in evidence.items() if count == most]
        return best if len(best) == 1 else []

    def labs_answered(self, code: str) -> list[str]:
        """The labs of which this code answers most exercises. A few may be helpers."""
        defined = functions_in(code)
        return [lab for lab, own in self._exercises.items() if 2 * len(defined & own) > len(own)]

    def rebuilt(self, notebook: SavedNotebook, lab: str) -> Rebuilt:
        """The notebook's work on a lab, on the edition that it was started on."""
        joined = self.labs_in(notebook)
        theirs = self._part(notebook, lab, joined) if len(joined) > 1 else notebook.cells
        edition = _started_on(theirs, self.editions[lab])
        found = rebuild(theirs, edition, _positions(theirs, edition), self.editions[lab])
        if len(joined) > 1:
            found.repairs.append("taken out of a notebook that joins several labs")
        return found

    def _part(self, notebook: SavedNotebook, lab: str, joined: list[str]) -> list[SavedCell]:
        """One lab's cells from a notebook that joins several, with any helpers from the others."""
        kept, current = [], lab
        for cell in notebook.cells:
            signs = _signs(cell)
            owners = [name for name in joined if any(signs & each for each in self._own[name])]
            current = owners[0] if len(owners) == 1 else current
            if current == lab:
                kept.append(cell)
            elif (
                cell.is_code
                and not any(cell.digest in each.by_digest for each in self.editions[current])
                and not functions_in(cell.source) & self._exercises[lab]
            ):
                kept.append(SavedCell(True, cell.source))
        return kept


def installed() -> Matcher:
    """The matcher for the labs that this student has."""
    found = (editions.current(path.stem, parse(path.read_bytes())) for path in course.notebooks())
    return Matcher({today.lab: editions.with_earlier(today) for today in found})


def _functions(notebook: SavedNotebook) -> set[str]:
    return functions_in("\n".join(cell.source for cell in notebook.cells if cell.is_code))


def _signs(*some: SavedCell | CourseCell) -> set[str]:
    """The text, name and `def` lines of some cells."""
    return {sign for cell in some for sign in (cell.digest, cell.name, *cell.headers)} - {""}


def _started_on(theirs: list[SavedCell], options: Sequence[Edition]) -> Edition:
    """The edition with which these cells have most in common. On a tie it is the newest."""
    seen = {sign for cell in theirs for sign in (cell.digest, cell.id)}

    def fit(edition: Edition) -> tuple[int, float]:
        same = sum(cell.digest in seen for cell in edition.cells)
        edited = sum(c.id in seen and c.digest not in seen and not c.name for c in edition.cells)
        # Cells that a whole notebook lacks were more likely added to the lab than deleted from it.
        share = (same + edited) / len(edition.cells)
        return same + edited, max(share, 0.5)

    return max(options, key=fit)


def _positions(theirs: list[SavedCell], edition: Edition) -> dict[int, int]:
    """The position in `theirs` of each of our cells that is there, by its place in the edition."""
    found = {}
    for place, candidates in _claims(theirs, edition).items():
        ours = edition.cells[place]
        worked = [i for i in candidates if theirs[i].digest != ours.digest]
        # A copy of a cell keeps its name, though it may have become something else.
        worked = [i for i in worked if theirs[i].is_code == ours.is_code] or worked
        if ours.name in edition.exercises:
            worked = [i for i in worked if ours.name in functions_in(theirs[i].source)] or worked
        # Of copies, the last that was worked on is the answer. Any other cell keeps its first.
        found[place] = (worked or candidates)[-1] if ours.name else candidates[0]
    return found


def _claims(theirs: list[SavedCell], edition: Edition) -> dict[int, list[int]]:
    """Names and ids decide where they survive. Then the text, what it defines, and its lines."""
    by_id = {cell.id: place for place, cell in enumerate(edition.cells)}
    by_text = defaultdict(list)
    for place, ours in enumerate(edition.cells):
        if ours.name not in edition.questions:  # unanswered, these all read alike
            by_text[ours.digest].append(place)

    claims, nameless, unknown = defaultdict(list), [], []
    for position, cell in enumerate(theirs):
        if (known := edition.places.get(cell.name, by_id.get(cell.id))) is None:
            nameless.append(position)
        else:
            claims[known].append(position)

    unclaimed = {name: place for name, place in edition.places.items() if place not in claims}
    for position in nameless:
        cell = theirs[position]
        places = [place for place in by_text.get(cell.digest, ()) if place not in claims]
        if cell.is_code and not places:
            places = [unclaimed[name] for name in _names(cell, edition) if name in unclaimed]
        if places:
            claims[places[0]].append(position)
        else:
            unknown.append(position)

    for place, ours in enumerate(edition.cells):
        if place not in claims and not ours.name:
            for position in [i for i in unknown if _is_edited(theirs[i], ours)][:1]:
                claims[place].append(position)
                unknown.remove(position)
    return claims


def _names(cell: SavedCell, edition: Edition) -> list[str]:
    """The check that a code cell calls, or else the exercises that it may answer."""
    find = CHECK_CALL.search if cell.role == cells.CHECK else CHECK_CALL.match
    if check := find(cell.source):
        return [cells.check_id(check[1])]
    assigned = re.findall(r"(?m)^(\w+) *=(?!=)", cell.source)
    values = [name for name in assigned if name in edition.exercises]
    values = [name for name in values if not edition.cells[edition.places[name]].headers]
    return [*sorted(functions_in(cell.source)), *values]


def _is_edited(cell: SavedCell, ours: CourseCell) -> bool:
    """Whether it has most of our cell's lines. A whole answer may be typed under a question."""
    if cell.is_code != ours.is_code or cell.role:
        return False
    shared = len(cell.lines & set(ours.lines))
    return 2 * shared > max(len(set(ours.lines)), len(cell.lines) * cell.is_code)
