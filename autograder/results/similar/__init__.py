"""Work that is like a classmate's or like ours. A person judges it, and it changes no mark."""

import contextlib
import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from autograder.course.labs import labs
from autograder.course.masters import editions
from autograder.results import answers
from autograder.results.records import Record, Results
from autograder.results.similar import passages, work
from autograder.results.similar.passages import Passage
from autograder.results.similar.work import SEVERAL, Work
from labkit.files import write
from labkit.personal import plain_id

SOLUTIONS, LESSON = "our solutions", "the lesson"
MOST_LIKE = 5
"""Classmates named for each kind of evidence. A larger ring is still linked from end to end."""
FEW = 5
"""A function that more students wrote, and over 5% of the class, is a usual way to write it."""
HOLDERS = 20
"""What more students share leads only to the first of them, so the work grows linearly."""
FEWEST_PHRASES = passages.LONG // passages.PHRASE


class Likeness(NamedTuple):
    student: str
    key: str
    lab: str
    like: str
    like_key: str
    """Empty if the work is like ours, and not like a classmate's."""
    evidence: str
    passages: list[Passage]


@dataclass(frozen=True)
class _Author:
    record: Record
    work: Work
    digest: str
    printed: frozenset[int]
    """The phrases that they quote from their own output, which is like everyone's."""


def likenesses(
    results: Results,
    records: Iterable[Record],
    together: Callable[[str, str, str], bool] = lambda key, other, lab: False,
) -> list[Likeness]:
    """Among these records, but for students who worked `together` on a lab."""
    graded = [record for record in records if record.marks is not None]
    return [
        found
        for lab in sorted({record.lab for record in graded} & set(labs()))
        for found in _remembered(results, lab, [each for each in graded if each.lab == lab])
        if not (found.like_key and together(found.key, found.like_key, lab))
    ]


def _remembered(results: Results, lab: str, records: list[Record]) -> list[Likeness]:
    """A lab is compared again only when something that the comparison reads has changed."""
    code = sorted(Path(__file__).parent.glob("*.py"))
    read = (
        [path.read_text("utf-8") for path in code + work.worked_cards() + work.lesson_pages(lab)],
        [(record.student.label, record.key, record.digest, record.sample_id) for record in records],
        [(cell.source, cell.solved) for edition in editions(lab) for cell in edition.cells],
    )
    digest = hashlib.sha256(json.dumps(read).encode()).hexdigest()
    path = results.records / f".similar-{lab}.json"
    with contextlib.suppress(OSError, ValueError):
        saved, rows = json.loads(path.read_bytes())
        if saved == digest:
            return [Likeness._make([*who, [*map(Passage._make, quoted)]]) for *who, quoted in rows]
    found = list(compare(results, records))
    write(path, json.dumps([digest, found]).encode())
    return found


def compare(results: Results, records: Sequence[Record]) -> Iterator[Likeness]:
    lab = records[0].lab
    authors = [_author(results, record) for record in records]
    ours = [*((SOLUTIONS, each) for each in work.solutions(lab)), (LESSON, work.lesson(lab))]
    course_text = work.course_phrases(lab)
    our_phrases = [passages.phrases_in(each.texts) - course_text for _, each in ours]
    # Two students who copied from us are not thereby like each other.
    public = course_text.union(*our_phrases)
    shapes = Counter(f.shape for author in authors for f in author.work.functions.values())
    usual = {shape for shape, n in shapes.items() if n > max(FEW, len(authors) / 20)}
    usual |= {function.shape for _, each in ours for function in each.functions.values()}

    for author, others in zip(authors, _candidates(authors, public, usual), strict=True):
        record, own = author.record, passages.phrases_in(author.work.texts)
        who = record.student.label, record.key, lab
        best: dict[str, tuple[list[str], list[Passage]]] = defaultdict(lambda: ([], []))
        for (name, each), phrases in zip(ours, our_phrases, strict=True):
            texts = each.texts if len(own & phrases) >= FEWEST_PHRASES else {}
            free = course_text | author.printed if texts else course_text
            found = _in_common(author.work, Work(texts, each.functions), free, usual=set())
            best[name] = max(best[name], found, key=lambda pair: len(pair[1]))
        for name, (reasons, quoted) in best.items():
            if reasons:
                yield Likeness(*who, name, "", "; ".join(reasons), quoted)
        free = own & public | author.printed
        for other in others:
            reasons, quoted = _with_classmate(author, other, free, usual)
            if reasons:
                like = other.record.student.label, other.record.key
                yield Likeness(*who, *like, "; ".join(reasons), quoted)


def _author(results: Results, record: Record) -> _Author:
    theirs = answers.of(results, record)
    own = work.of_student(theirs, record.lab)
    printed = " ".join(output.text for output in theirs.outputs)
    own_output = passages.phrases_in(own.texts).intersection(passages.phrases(printed))
    return _Author(record, own, "" if record.untouched else own.digest, frozenset(own_output))


def _candidates(
    authors: list[_Author], public: Set[int], usual: Set[int]
) -> Iterator[list[_Author]]:
    """The few classmates who are worth comparing with each author, found without trying all."""
    phrases = (passages.phrases_in(a.work.texts) - public - a.printed for a in authors)
    for found in zip(
        closest({a.digest} - {""} for a in authors),
        closest({plain_id(a.record.sample_id)} - {""} for a in authors),
        closest(phrases, FEWEST_PHRASES),
        closest((work.telling(a.work.functions, usual).items() for a in authors), SEVERAL),
        strict=True,
    ):
        yield [authors[number] for number in dict.fromkeys(chain(*found))]


def closest(authors: Iterable[Set[Hashable]], fewest: int = 1) -> Iterator[list[int]]:
    """For each author's set, the others who share most of it, and at least `fewest`."""
    hashes = [np.fromiter(map(hash, own), np.int64) for own in authors]
    rows = np.repeat(np.arange(len(hashes)), [len(own) for own in hashes])
    distinct, columns = np.unique(np.concatenate(hashes), return_inverse=True)
    shape = len(hashes), len(distinct)
    holds = sparse.csr_array((np.ones(len(rows), np.int32), (rows, columns)), shape)
    holders = holds.T.tocsr()
    rank = np.arange(holders.nnz) - np.repeat(holders.indptr[:-1], np.diff(holders.indptr))
    holders.data[rank >= HOLDERS] = 0
    holders.eliminate_zeros()
    for author, counts in enumerate((holds @ holders).toarray()):
        counts[author] = 0
        best = np.argsort(-counts, kind="stable")[:MOST_LIKE]
        yield [int(other) for other in best if counts[other] >= fewest]


def _with_classmate(
    author: _Author, other: _Author, free: Set[int], usual: Set[int]
) -> tuple[list[str], list[Passage]]:
    if author.digest and author.digest == other.digest:
        texts = author.work.texts or {n: f.source for n, f in author.work.functions.items()}
        reasons = ["identical notebooks: every answer is the same"]
        quoted = [Passage(where, text, text) for where, text in islice(texts.items(), SEVERAL)]
    else:
        reasons, quoted = _in_common(author.work, other.work, free, usual)
    ids = author.record.sample_id, other.record.sample_id
    if plain_id(ids[0]) and plain_id(ids[0]) == plain_id(ids[1]):
        reasons.append(f"both have the personal id {ids[0]}")
        quoted.append(Passage("personal id", *ids))
    return reasons, quoted


def _in_common(
    theirs: Work, other: Work, free: Set[int], usual: Set[int]
) -> tuple[list[str], list[Passage]]:
    reasons = []
    words, quoted = passages.shared(theirs.texts, other.texts, free) if other.texts else (0, [])
    if quoted:
        places = ", ".join(dict.fromkeys(passage.where for passage in quoted))
        reasons.append(f"{words} words in shared passages, in {places}")
    if names := work.same_functions(theirs.functions, other.functions, usual):
        reasons.append(f"the same code, but for names and comments, in {', '.join(names)}")
        quoted += [Passage(n, theirs.functions[n].source, other.functions[n].source) for n in names]
    return reasons, quoted
