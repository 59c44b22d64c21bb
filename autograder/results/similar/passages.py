"""Long passages that two texts share, whatever their figures, case and punctuation.

A text is the set of its phrases: each run of five words. A passage is a stretch of shared phrases
with only small gaps, so a word changed here and there does not hide it.
"""

import re
from collections.abc import Iterable, Mapping, Set
from typing import NamedTuple

PHRASE = 5
GAP = 3
SHORTEST = 12
"""Words in a passage that is worth showing."""
LONG, IN_ALL = 25, 45
"""Words in one passage, or in all of them, that two people do not write alike by chance."""
WORD = re.compile(r"[^\W\d_]+")

Texts = Mapping[str, str]
"""One author's texts, by the place where each was written."""


class Passage(NamedTuple):
    where: str
    theirs: str
    other: str


def phrases(text: str) -> list[int]:
    """A hash of the phrase that starts at each word."""
    words = " ".join(WORD.findall(text)).casefold().split()
    return list(map(hash, zip(*(words[i:] for i in range(PHRASE)), strict=False)))


def phrases_in(texts: Texts) -> set[int]:
    return {phrase for text in texts.values() for phrase in phrases(text)}


def shared(theirs: Texts, other: Texts, free: Set[int]) -> tuple[int, list[Passage]]:
    """The words in common and their passages, or none if that could be chance.

    Words of the `free` phrases, which anyone may use, do not count.
    """
    of_other = {place: phrases(text) for place, text in other.items()}
    known = {phrase for found in of_other.values() for phrase in found}
    sizes, passages = [], []
    for where, text in theirs.items():
        own = phrases(text)
        free_words = _words(i for i, phrase in enumerate(own) if phrase in free)
        for run in _runs(own, known):
            if (size := len(_words(run) - free_words)) >= SHORTEST:
                wanted = {own[i] for i in run}
                runs = ((r, p) for p, found in of_other.items() for r in _runs(found, wanted))
                match, place = max(runs, key=lambda pair: len(pair[0]))
                sizes.append(size)
                passages.append(Passage(where, _quote(text, run), _quote(other[place], match)))
    is_evidence = sizes and (max(sizes) >= LONG or sum(sizes) >= IN_ALL)
    return (sum(sizes), passages) if is_evidence else (0, [])


def _runs(own: list[int], known: Set[int]) -> list[list[int]]:
    """Where the known phrases start, in groups that are close together."""
    runs: list[list[int]] = []
    for start in (i for i, phrase in enumerate(own) if phrase in known):
        if not runs or start - runs[-1][-1] > PHRASE + GAP:
            runs.append([])
        runs[-1].append(start)
    return runs


def _words(starts: Iterable[int]) -> set[int]:
    return {start + i for start in starts for i in range(PHRASE)}


def _quote(text: str, run: list[int]) -> str:
    """The run's words, with the figures and punctuation on either side of them."""
    words = list(WORD.finditer(text))
    before, after = run[0] - 1, run[-1] + PHRASE
    start = words[before].end() if before >= 0 else 0
    end = words[after].start() if after < len(words) else len(text)
    return " ".join(text[start:end].split()).lstrip(".,;:!?) ")
