"""Functions that are the same but for their names, comments and layout."""

import keyword
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

SHORT = 50
"""A function with fewer tokens has few right forms, so it is no evidence."""
SEVERAL = 3
"""One or two longer functions can also come out alike, from the same hints."""

UNREAD = re.compile(r"""("{3}|'{3}).*?\1|#[^\n]*""", re.DOTALL)
TOKEN = re.compile(r"""\.\w+|\w+|"[^"\n]*"|'[^'\n]*'|[^\s,]""")


@dataclass(frozen=True)
class Function:
    source: str
    shape: int
    """A hash of the body's tokens, with each name replaced by its order of appearance."""
    size: int


def functions(cells: Iterable[str], exercises: Collection[str]) -> dict[str, Function]:
    """The last attempt at each exercise in these code cells."""
    found = {}
    for cell in cells:
        for match in re.finditer(r"^def (\w+)\([^:]*:(.*(?:\n(?:[ \t#].*)?$)*)", cell, re.M):
            tokens = TOKEN.findall(UNREAD.sub("", match[2]).replace("'", '"'))
            if match[1] in exercises and "NotImplementedError" not in tokens:
                found[match[1]] = Function(match[0].strip(), _shape(tokens), len(tokens))
    return found


def _shape(tokens: list[str]) -> int:
    names: dict[str, int] = {}
    for token in tokens:
        if token.isidentifier() and not keyword.iskeyword(token):
            names.setdefault(token, len(names))
    return hash(tuple(names.get(token, token) for token in tokens))
