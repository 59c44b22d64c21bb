"""Compare each student's work on one lab with ours, and with their classmates'."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import islice

import numpy as np

from autograder.results import answers
from autograder.results.records import Record, Results
from autograder.results.similar import functions, passages, work
from autograder.results.similar.functions import SEVERAL
from autograder.results.similar.passages import Passage
from autograder.results.similar.work import Work
from labkit.personal import plain_id

SOLUTIONS, LESSON = "our solutions", "the lesson"
MOST_LIKE = 5
"""Classmates named for each kind of evidence. A larger ring is still linked from end to end."""
FEW = 5
"""A function that more students wrote, and over 5% of the class, is a usual way to write it."""


@dataclass(frozen=True)
class Likeness:
    student: str
    key: str
    lab: str
    like: str
    like_key: str
    """Empty if the work is like ours, and not like a classmate's."""
    evidence: str
    passages: tuple[Passage, ...]


@dataclass(frozen=True)
class _Author:
    record: Record
    work: Work
    digest: str
    printed: frozenset[int]
    """The phrases that they quote from their own output, which is like everyone's."""


def compare(results: Results, records: Sequence[Record]) -> Iterator[Likeness]:
    lab = records[0].lab
    authors = [_author(results, record) for record in records]
    ours = [*((SOLUTIONS, each) for each in work.solutions(lab)), (LESSON, work.lesson(lab))]
    given = work.given_phrases(lab)
    our_phrases = [passages.phrases_in(each.texts) - given for _, each in ours]
    # Two students who copied from us are not thereby like each other.
    public = given.union(*our_phrases)
    shapes = Counter(f.shape for author in authors for f in author.work.functions.values())
    usual = {shape for shape, n in shapes.items() if n > max(FEW, len(authors) / 20)}
    usual |= {function.shape for _, each in ours for function in each.functions.values()}

    for author, others in zip(authors, _candidates(authors, public, usual), strict=True):
        record, own = author.record, passages.phrases_in(author.work.texts)
        who = record.student.label, record.key, lab
        best: dict[str, tuple[list[str], list[Passage]]] = defaultdict(lambda: ([], []))
        for (name, each), known in zip(ours, our_phrases, strict=True):
            texts = each.texts if len(own & known) >= passages.LONG // passages.PHRASE else {}
            free = given | author.printed if texts else given
            found = _in_common(author.work, Work(texts, each.functions), free, usual=set())
            best[name] = max(best[name], found, key=lambda pair: len(pair[1]))
        for name, (reasons, shown) in best.items():
            if reasons:
                yield Likeness(*who, name, "", "; ".join(reasons), tuple(shown))
        free = own & public | author.printed
        for other in others:
            reasons, shown = _with_classmate(author, other, free, usual)
            if reasons:
                like = other.record.student.label, other.record.key
                yield Likeness(*who, *like, "; ".join(reasons), tuple(shown))


def _author(results: Results, record: Record) -> _Author:
    theirs = answers.of(results, record)
    own = work.of_student(theirs, record.lab)
    printed = " ".join(output.text for output in theirs.outputs)
    quoted = passages.phrases_in(own.texts).intersection(passages.phrases(printed))
    return _Author(record, own, "" if record.untouched else own.digest, frozenset(quoted))


def _candidates(
    authors: list[_Author], public: Set[int], usual: Set[int]
) -> Iterator[list[_Author]]:
    """The few classmates who are worth comparing with each author, found without trying all."""

    def holders(keys: Iterable[Iterable[Hashable]]) -> Iterator[Counter[int]]:
        """For each author, how many of their keys each of a few others has."""
        listed = [[key for key in own if key] for own in keys]
        index = defaultdict(list)
        for number, own in enumerate(listed):
            for key in own:
                index[key].append(number)
        for number, own in enumerate(listed):
            others = ((n for n in index[key] if n != number) for key in own)
            yield Counter(n for each in others for n in islice(each, MOST_LIKE))

    phrases = (passages.phrases_in(a.work.texts) - public - a.printed for a in authors)
    by_phrase = passages.closest([np.fromiter(own, np.int64) for own in phrases], MOST_LIKE)
    by_whole = holders((a.digest, plain_id(a.record.sample_id)) for a in authors)
    by_shape = holders(functions.telling(a.work.functions, usual).values() for a in authors)
    for near, same, shapes in zip(by_phrase, by_whole, by_shape, strict=True):
        coded = [number for number, count in shapes.items() if count >= SEVERAL]
        yield [authors[number] for number in dict.fromkeys([*same, *near, *coded])]


def _with_classmate(
    author: _Author, other: _Author, free: Set[int], usual: Set[int]
) -> tuple[list[str], list[Passage]]:
    if author.digest and author.digest == other.digest:
        texts = author.work.texts or {n: f.source for n, f in author.work.functions.items()}
        reasons = ["identical notebooks: every answer is the same"]
        shown = [Passage(where, text, text) for where, text in islice(texts.items(), SEVERAL)]
    else:
        reasons, shown = _in_common(author.work, other.work, free, usual)
    ids = author.record.sample_id, other.record.sample_id
    if plain_id(ids[0]) and plain_id(ids[0]) == plain_id(ids[1]):
        reasons.append(f"both have the personal id {ids[0]}")
        shown.append(Passage("personal id", *ids))
    return reasons, shown


def _in_common(
    theirs: Work, other: Work, free: Set[int], usual: Set[int]
) -> tuple[list[str], list[Passage]]:
    reasons = []
    words, shown = passages.shared(theirs.texts, other.texts, free) if other.texts else (0, [])
    if shown:
        places = ", ".join(dict.fromkeys(passage.where for passage in shown))
        reasons.append(f"{words} words in shared passages, in {places}")
    if names := functions.shared(theirs.functions, other.functions, usual):
        reasons.append(f"the same code, but for names and comments, in {', '.join(names)}")
        shown += [Passage(n, theirs.functions[n].source, other.functions[n].source) for n in names]
    return reasons, shown
