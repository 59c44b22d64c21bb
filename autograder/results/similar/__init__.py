"""Work that is like a classmate's or like ours. A person judges it, and it changes no mark."""

from collections import defaultdict
from dataclasses import dataclass

from autograder.results.answers import answers
from autograder.results.records import Record, Results


@dataclass(frozen=True)
class Passage:
    where: str
    theirs: str
    other: str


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


def likenesses(results: Results) -> list[Likeness]:
    first: dict[str, list[Record]] = defaultdict(list)
    found = []
    for record in results:
        written = {name: a.text for name, a in answers(results, record).items() if a.text}
        if written:
            passages = tuple(Passage(name, text, text) for name, text in written.items())
            for other in first[record.digest][:1]:
                who = record.student.label, record.key, record.lab, other.student.label, other.key
                found.append(Likeness(*who, "the notebooks are identical", passages))
            first[record.digest].append(record)
    return found
