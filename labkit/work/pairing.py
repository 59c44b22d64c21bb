"""Pair the cells of a student's notebook with those of the course's current one."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from nbformat import NotebookNode

from labkit import course
from labkit.work import cells, editions
from labkit.work import notebook as notebooks
from labkit.work.editions import answer_name, digest

SIMILAR = 0.6
"""The share of their words that two cells need in common, to be versions of one cell."""
ENOUGH = 3
"""A notebook is a lab if it has this many of the lab's cells."""


class Pairing:
    """Names and ids are used where they survive. Otherwise a cell's text or its place decides."""

    def __init__(self, theirs: NotebookNode, ours: NotebookNode, lab: str) -> None:
        self.theirs, self.ours, self.lab = theirs, ours, lab
        self._known = editions.known(lab, ours)
        self.partner: dict[int, int] = {}
        """The position of a cell in the student's notebook, by its place in the course's."""
        self.unsure: list[int] = []
        """The places of the questions under which several cells might be the answer."""
        self._answers = {answer_name(c): p for p, c in enumerate(ours.cells) if answer_name(c)}
        self._by_name()
        self._by_text()
        self._by_function()
        self._by_likeness([i for i in self._free() if self.untouched(theirs.cells[i])])
        self._under_questions()
        self._by_likeness([i for i in self._free() if not self.untouched(theirs.cells[i])])
        self._under_questions()

    def untouched(self, cell: NotebookNode) -> bool:
        """Whether a cell holds nothing but the course's text, of this edition or an earlier one."""
        if cell.cell_type == "code" and cells.role(cell.source):
            return not cells.own_part(cell.source) and not cells.student_id(cell.source)
        return digest(cell.source) in self._known

    def newer(self) -> bool:
        """Whether the course's text has changed since the student's copy was made."""
        if stamp := editions.stamp(self.theirs):
            return stamp != editions.edition(self.ours)
        current = {digest(cell.source) for cell in self.ours.cells}
        return len(self.partner) < len(self.ours.cells) or any(
            digest(cell.source) in self._known.keys() - current for cell in self.theirs.cells
        )

    def cell_at(self, place: int) -> NotebookNode | None:
        return self.theirs.cells[self.partner[place]] if place in self.partner else None

    def section(self, place: int) -> str:
        """The heading above a cell, in the student's notebook if the cell is there."""
        above = self.ours.cells[:place]
        if place in self.partner:
            above += self.theirs.cells[: self.partner[place]]
        text = "\n".join(cell.source for cell in above if self._is_lesson(cell))
        headings = re.findall(r"^## +(.+?)(?: \(\d+ minutes\))? *$", text, re.MULTILINE)
        return headings[-1] if headings else "The start of the notebook"

    def _is_lesson(self, cell: NotebookNode) -> bool:
        return cell.cell_type == "markdown" and self.untouched(cell)

    def _free(self) -> list[int]:
        taken = set(self.partner.values())
        return [position for position in range(len(self.theirs.cells)) if position not in taken]

    def _by_name(self) -> None:
        names = dict(enumerate(map(_names, self.theirs.cells)))
        for place, ours in enumerate(self.ours.cells):
            wanted = _names(ours)
            found = [position for position in names if names[position] & wanted]
            if name := answer_name(ours):
                # A copy of a cell keeps its name. The last copy that was worked on is the answer.
                found.sort(key=lambda i: self._worked_on(self.theirs.cells[i], name))
                found.reverse()
            if found:
                self.partner[place] = found[0]
                del names[found[0]]

    def _worked_on(self, cell: NotebookNode, name: str) -> tuple[bool, bool]:
        return _defines(cell, name), not self.untouched(cell) and bool(cell.source.strip())

    def _by_text(self) -> None:
        free = {position: digest(self.theirs.cells[position].source) for position in self._free()}
        for place, ours in enumerate(self.ours.cells):
            # Questions that are not answered all read alike.
            if place not in self.partner and not answer_name(ours):
                text = digest(ours.source)
                if (same := next((i for i in free if free[i] == text), None)) is not None:
                    self.partner[place] = same
                    del free[same]

    def _by_function(self) -> None:
        for name, place in self._answers.items():
            found = [i for i in self._free() if _defines(self.theirs.cells[i], name)]
            if found and place not in self.partner:
                self.partner[place] = found[0]

    def _by_likeness(self, positions: Iterable[int]) -> None:
        """Pair cells that read alike, if they stand between the same paired neighbours."""
        for position in positions:
            cell = self.theirs.cells[position]
            places = {i: place for place, i in self.partner.items()}
            start = places.get(max((i for i in places if i < position), default=-1), -1)
            end = places.get(min((i for i in places if i > position), default=-1))
            likeness = {
                place: SequenceMatcher(None, _words(cell), _words(ours), autojunk=False).ratio()
                for place, ours in list(enumerate(self.ours.cells))[start + 1 : end]
                if place not in self.partner and not answer_name(ours)
                if ours.cell_type == cell.cell_type
            }
            if max(likeness.values(), default=0) >= SIMILAR:
                self.partner[max(likeness, key=likeness.__getitem__)] = position

    def _under_questions(self) -> None:
        """An answer without a name is the text under its question."""
        asked = [self._known.get(digest(cell.source)) for cell in self.theirs.cells]
        for name, place in self._answers.items():
            if place in self.partner or self.ours.cells[place].cell_type == "code":
                continue
            question = asked.index(name) if name in asked else self.partner.get(place - 1)
            if question is not None and (under := self._texts_under(question)):
                self.partner[place] = under[0]
                if len(under) > 1:
                    self.unsure.append(place)

    def _texts_under(self, question: int) -> list[int]:
        free, found = self._free(), []
        for position in range(question + 1, len(self.theirs.cells)):
            cell = self.theirs.cells[position]
            is_answer = not self.untouched(cell) or cells.NO_ANSWER in cell.source
            # A cell that starts a section is the course's next cell, which the student has edited.
            if position not in free or not is_answer or re.match(r"## \d+\. ", cell.source):
                break
            if cell.cell_type != "code":
                found.append(position)
        written = [i for i in found if cells.written(self.theirs.cells[i].source)]
        return written or found[:1]


def with_course(theirs: NotebookNode) -> Pairing | None:
    """The notebook, paired with the lab that it is a copy of. None if it is no lab."""
    texts = {digest(cell.source) for cell in theirs.cells}
    labs = {path.stem: notebooks.read(path) for path in course.notebooks()}
    known = {lab: editions.known(lab, ours).keys() for lab, ours in labs.items()}
    # Text that several labs have is no evidence.
    shared = {
        lab: len((texts & known[lab]).difference(*(known[o] for o in labs if o != lab)))
        + ENOUGH * (theirs.metadata.get("labkit", {}).get("lab") == lab)
        for lab in labs
    }
    if max(shared.values(), default=0) < ENOUGH:
        return None
    lab = max(shared, key=shared.__getitem__)
    return Pairing(theirs, labs[lab], lab)


def _names(cell: NotebookNode) -> set[str]:
    """Whatever names a cell. Colab keeps the id in the metadata, and two roles occur only once."""
    role = cells.role(cell.source) if cell.cell_type == "code" else ""
    found = [cell.get("id"), cell.metadata.get("id"), role * (role in (cells.SET_UP, cells.ID))]
    found.append(cell.metadata.get("nbgrader", {}).get("grade_id"))
    return {name for name in found if name}


def _defines(cell: NotebookNode, function: str) -> bool:
    return cell.cell_type == "code" and bool(re.search(rf"(?m)^def +{function}\b", cell.source))


def _words(cell: NotebookNode) -> list[str]:
    return re.findall(r"\w+", cell.source)
