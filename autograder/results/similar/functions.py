"""Functions that are the same but for their names, comments and layout."""

import keyword
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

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


def written_in(cells: Iterable[str], exercises: Collection[str]) -> dict[str, Function]:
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


def shared(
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
