"""What is compared: a student's own words and functions, and ours."""

import hashlib
import keyword
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder.course.labs import SOLUTIONS, labs
from autograder.course.masters import editions
from autograder.results.answers import Answers
from autograder.results.pictures import PICTURE
from autograder.results.similar import passages
from labkit import card, course
from labkit.work.cells import written

MOST_CHARACTERS = 50_000
# Of a card that labkit wrote, the student's part is these rows, less the bullets in the last two.
WRITTEN_ROWS = ("Intended use", "Not for", "Where it fails", "Before using it")
CARD_ROW = re.compile(rf"^## ({'|'.join(card.ROWS)})\s*$(.*?)(?=^#+ |\Z)", re.MULTILINE | re.DOTALL)
BULLET = re.compile(r"^- .*", re.MULTILINE)
SHORT = 50
"""A function with fewer tokens has few right forms, so it is no evidence."""
SEVERAL, MOST = 3, 2 / 3
"""Some longer functions also come out alike, from the same hints. Several, and most, do not."""

UNREAD = re.compile(r"""("{3}|'{3}).*?\1|#[^\n]*""", re.DOTALL)
TOKEN = re.compile(r"""\.\w+|\w+|"[^"\n]*"|'[^'\n]*'|[^\s,]""")


@dataclass(frozen=True)
class Function:
    source: str
    shape: int
    """A hash of the body's tokens, with each name replaced by its order of appearance."""
    size: int


@dataclass(frozen=True)
class Work:
    texts: dict[str, str]
    functions: dict[str, Function]

    @property
    def digest(self) -> str:
        """The same for two notebooks with the same answers. Empty if that could be chance."""
        words = sum(len(text.split()) for text in self.texts.values())
        tokens = sum(function.size for function in self.functions.values())
        if words < 2 * passages.SHORTEST and tokens < 300:
            return ""
        parts = [*self.texts.values(), *(function.source for function in self.functions.values())]
        return hashlib.sha256("".join(" ".join(parts).split()).encode()).hexdigest()


def of_student(theirs: Answers, lab: str) -> Work:
    texts = {name: answer.text for name, answer in theirs.questions.items()}
    texts |= {"other cells": "\n\n".join(theirs.notes), "other files": "\n\n".join(theirs.pages)}
    own_texts = {place: own for place, text in texts.items() if (own := _written(text))}
    return Work(own_texts, _functions_in(theirs.code, labs()[lab].exercises))


def solutions(lab: str) -> list[Work]:
    """The model answers of each edition, with the worked model cards."""
    cards = {path.name: _written(path.read_text("utf-8")) for path in worked_cards()}
    return [
        Work(
            {cell.name: cell.solved for cell in each.cells if cell.name in each.questions} | cards,
            _functions_in((cell.solved for cell in each.cells), labs()[lab].exercises),
        )
        for each in editions(lab)
    ]


def lesson(lab: str) -> Work:
    return Work({path.name: path.read_text("utf-8") for path in lesson_pages(lab)}, {})


def course_phrases(lab: str) -> set[int]:
    """Of the text that every student's notebook and model card start with."""
    texts = [cell.source for edition in editions(lab) for cell in edition.cells]
    return {p for text in [*texts, card.render("", {})] for p in passages.phrases(text)}


def worked_cards() -> list[Path]:
    return sorted(SOLUTIONS.glob("MODEL_CARD*.md"))


def lesson_pages(lab: str) -> list[Path]:
    return sorted((course.ROOT / labs()[lab].week).glob("README.md"))


def _written(text: str) -> str:
    def row(match: re.Match[str]) -> str:
        if match[1] in WRITTEN_ROWS[:2]:
            return match[2]
        return BULLET.sub("", match[2]) if match[1] in WRITTEN_ROWS else ""

    words = card.without_prompts(written(PICTURE.sub("", text)))[:MOST_CHARACTERS]
    return CARD_ROW.sub(row, words).strip()


def _functions_in(cells: Iterable[str], exercises: Collection[str]) -> dict[str, Function]:
    """The last attempt at each exercise in these code cells."""
    found = {}
    for cell in (cell for cell in cells if "def " in cell):
        for match in re.finditer(r"^def (\w+)\([^:]*:(.*(?:\n(?:[ \t#].*)?$)*)", cell, re.M):
            tokens = TOKEN.findall(UNREAD.sub("", match[2]).replace("'", '"'))
            if match[1] in exercises and "NotImplementedError" not in tokens:
                found[match[1]] = Function(match[0].strip(), _shape(tokens), len(tokens))
    return found


def telling(own: Mapping[str, Function], usual: Collection[int]) -> dict[str, int]:
    """The shapes of the functions that are neither short nor written in a usual way."""
    return {name: f.shape for name, f in own.items() if f.size >= SHORT and f.shape not in usual}


def same_functions(
    theirs: Mapping[str, Function], other: Mapping[str, Function], usual: Collection[int]
) -> list[str]:
    """The names of the functions in common, or none if that could be chance."""
    both = [name for name in telling(theirs, usual=()) if name in other]
    same = [name for name in both if theirs[name].shape == other[name].shape]
    unusual = [name for name in same if theirs[name].shape not in usual]
    return same if len(unusual) >= SEVERAL and len(same) >= MOST * len(both) else []


def _shape(tokens: list[str]) -> int:
    names: dict[str, int] = {}
    for token in tokens:
        if token.isidentifier() and not keyword.iskeyword(token):
            names.setdefault(token, len(names))
    return hash(tuple(names.get(token, token) for token in tokens))
