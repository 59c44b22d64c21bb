"""What a marking page shows of one student's answers, as data for its script."""

import base64
import hashlib
import re
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from autograder.results import answers, pictures
from autograder.results.answers import Answer, Output
from autograder.results.by_hand import anonymity, figures
from autograder.results.gradebook import Entry
from autograder.results.pictures import PICTURE
from autograder.results.records import KeptFile, Record, Results
from autograder.results.rendering import rendered
from labkit import card

MOST_CHARACTERS = 20_000
FILE_BYTES, ALL_FILES_BYTES = 5_000_000, 50_000_000
CUT = "\n\n*The rest is cut. Formgrader shows all of it.*"


@dataclass(frozen=True)
class Shown:
    item: str
    words: str
    """What is compared to put similar answers together."""
    data: dict[str, Any]


@dataclass
class Gatherer:
    """Reads one notebook at a time, and keeps each chart and file once, by its digest."""

    results: Results
    with_names: bool
    pool: Executor
    charts: dict[str, Future[str]] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)

    def answers(self, record: Record, wanted: Collection[Entry]) -> Iterator[Shown]:
        theirs = answers.of(self.results, record)
        found, own = theirs.questions, _figures(theirs)
        blanked: Callable[[str], str] = str if self.with_names else anonymity.Blanker(record)
        student = record.student.label if self.with_names else anonymity.code(record.key)

        def prose(markdown: str) -> str:
            html = str(rendered(_prepared(markdown, blanked)))
            return figures.pointed_out(html, own) if own else html

        for entry in wanted:
            answer = found[entry.name]
            words = PICTURE.sub("", " ".join([answer.text, *answer.elsewhere]))[:MOST_CHARACTERS]
            printed = (blanked(o.text.strip("\n")) for o in answer.outputs if o.text.strip())
            data = {
                "id": anonymity.answer_id(record, entry.name),
                "student": student,
                "version": answer.digest,
                "text": prose(answer.text),
                "elsewhere": list(map(prose, answer.elsewhere)),
                "others": [[name, prose(text)] for name, text in answer.others.items()],
                "printed": [figures.quoted(words, text) for text in printed],
                "charts": [self._chart(o) for o in answer.outputs if o.picture],
                "files": [self._file(record, answer, kept) for kept in answer.files],
                "earlier": entry.points if entry.by_hand else None,
            }
            yield Shown(entry.name, words, data)

    def _chart(self, output: Output) -> str:
        digest = hashlib.sha256(output.picture.encode()).hexdigest()[:16]
        if digest not in self.charts:
            self.charts[digest] = self.pool.submit(pictures.small_chart, output.picture)
        return digest

    def _file(self, record: Record, answer: Answer, kept: KeptFile) -> dict[str, str]:
        path, name = self.results.file(record, kept), PurePosixPath(kept.name).name
        if not self.with_names:
            name = f"{anonymity.code(record.key)}-{answer.files.index(kept) + 1}{path.suffix}"
        # A class's PDF copies of their notebooks would make the page too large to send.
        room = min(FILE_BYTES, ALL_FILES_BYTES - sum(map(len, self.files.values())))
        is_needed = answers.is_short(answer.text) and kept.digest not in self.files
        if is_needed and path.exists() and path.stat().st_size <= room:
            self.files[kept.digest] = base64.b64encode(path.read_bytes()).decode()
        return {"name": name, "digest": kept.digest}


def _figures(theirs: answers.Answers) -> figures.Figures | None:
    """Those in the student's output, or in our text. None if no output was saved."""
    shown = [output.text or pictures.words_on(output.picture) for output in theirs.outputs]
    return figures.Figures([*shown, *theirs.course_text]) if shown else None


def _prepared(markdown: str, blanked: Callable[[str], str]) -> str:
    """With smaller pictures, no name, and none of the text that a model card starts with."""
    for row in card.ROWS:
        markdown = markdown.replace(card.prompt(row), f"**{row}.**")
    parts = re.split(f"({PICTURE.pattern})", re.sub(r"<!-- labkit .*? -->", "", markdown))
    parts[1::2] = map(pictures.small_picture, parts[1::2])
    parts[::2] = (
        blanked(text[:MOST_CHARACTERS]) + CUT * (len(text) > MOST_CHARACTERS) for text in parts[::2]
    )
    return "".join(parts)
