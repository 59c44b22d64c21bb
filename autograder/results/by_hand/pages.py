"""Write a self-contained page for each marker, with the answers that wait for a mark."""

import base64
import difflib
import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

import jinja2
from tqdm import tqdm

from autograder.course.guides import Guide
from autograder.course.labs import labs
from autograder.results import answers, pictures
from autograder.results.account import Account
from autograder.results.answers import Answer
from autograder.results.by_hand import anonymity, figures, sharing
from autograder.results.history import Entry
from autograder.results.pictures import PICTURE
from autograder.results.records import KeptFile, Record, Results
from autograder.results.rendering import direction, rendered
from labkit import card
from labkit.files import write

SOURCE = Path(__file__).with_name("page")
MOST_CHARACTERS = 20_000
FILE_BYTES, ALL_FILES_BYTES = 5_000_000, 50_000_000
CUT = "\n\n*The rest is cut. Formgrader shows all of it.*"

Data = dict[str, Any]
"""For the page's script."""


@dataclass(frozen=True)
class Page:
    path: Path
    answers: dict[str, int]
    """How many it holds of each question, by its title."""


def write_pages(
    account: Account,
    folder: Path,
    markers: int = 1,
    only: Collection[str] = (),
    with_names: bool = False,
) -> list[Page]:
    """The pages of `only` these labs, or of all. A marker who would have no answer gets none."""
    chosen = account.roster.chosen(only)
    asked = [(lab, name) for lab in labs() if lab in chosen for name in labs()[lab].questions]
    waiting: dict[Guide, list[Data]] = defaultdict(list)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        gatherer = _Gatherer(account.results, with_names, pool)
        for record, entries in tqdm(list(account.counted()), "Reading", disable=None, leave=False):
            if wanted := [e for e in entries if e.waiting and (record.lab, e.name) in asked]:
                for guide, answer in gatherer.answers(record, wanted):
                    waiting[guide].append(answer)
                wait(list(gatherer.charts.values())[-100:-50])  # or their originals fill the memory
    questions = sorted(waiting, key=lambda g: (asked.index((g.lab, g.name)), g.edition))
    ids = sorted(answer["id"] for found in waiting.values() for answer in found)
    # The browser keeps marks under this name, so a newer page finds those of an older one.
    course = hashlib.sha256(os.fsencode(account.results.root)).hexdigest()[:12]
    words = [[answer.pop("words") for answer in waiting[guide]] for guide in questions]
    pages = []
    for number, share in enumerate(filter(any, sharing.shared_out(words, markers)), start=1):
        own = [
            _question(guide, [waiting[guide][i] for i in order])
            for guide, order in zip(questions, share, strict=True)
            if order
        ]
        data = {"course": course, "number": number, "waiting": ids, "questions": own}
        path = folder / f"marker-{number}.html"
        write(path, _html(data | gatherer.used_by(own)).encode())
        pages.append(Page(path, {q["title"]: len(q["answers"]) for q in own}))
    return pages


@dataclass
class _Gatherer:
    """Reads one notebook at a time, and keeps once what several answers show."""

    results: Results
    with_names: bool
    pool: Executor
    charts: dict[str, Future[str]] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    writing: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    """All that is written in a notebook: its notes, and its answers with their names."""

    def answers(self, record: Record, wanted: Collection[Entry]) -> Iterator[tuple[Guide, Data]]:
        theirs, code = answers.of(self.results, record), anonymity.code(record.key)
        outputs = [output.text or pictures.words_on(output.picture) for output in theirs.outputs]
        own = figures.Figures([*outputs, *theirs.course_text])
        blanked: Callable[[str], str] = str if self.with_names else anonymity.Blanker(record)

        @cache
        def prose(markdown: str) -> str:
            html = str(rendered(_prepared(markdown, blanked)))
            return figures.pointed_out(html, own) if outputs else html

        notebook = f"{code} {record.lab}"
        self.writing[notebook] = [("", prose(note)) for note in theirs.notes] + [
            (name, prose(answer.text)) for name, answer in theirs.questions.items() if answer.text
        ]
        guides = theirs.guides(record.lab)
        for entry in wanted:
            guide, answer = guides[entry.name], theirs.questions[entry.name]
            words = PICTURE.sub("", " ".join([answer.text, *answer.elsewhere]))[:MOST_CHARACTERS]
            printed = [o.text.strip("\n") for o in answer.outputs if o.text.strip()]
            rows = [text for text in printed if text.startswith("**") and card.rows_in(text)]
            data: Data = {
                "id": anonymity.answer_id(record, entry.name),
                "student": record.student.label if self.with_names else code,
                "version": answer.digest,
                "notebook": notebook,
                "words": words,
                "text": prose(answer.text),
                "elsewhere": list(map(prose, answer.elsewhere)),
                "cardRows": list(map(prose, rows)),
                "printed": [figures.quoted(words, blanked(t)) for t in printed if t not in rows],
                "charts": [self._chart(o.picture) for o in answer.outputs if o.picture],
                "files": [self._file(record, answer, kept) for kept in answer.files],
            }
            if entry.by_hand:
                before = answers.earlier(self.results, record, entry.name, entry.version)
                data["earlier"] = _earlier(entry, guide, before, answer, blanked)
            yield guide, data

    def used_by(self, questions: list[Data]) -> Data:
        shown = [answer for question in questions for answer in question["answers"]]
        return {
            "charts": {c: self.charts[c].result() for answer in shown for c in answer["charts"]},
            "files": {f["digest"]: self.files.get(f["digest"]) for a in shown for f in a["files"]},
            "writing": {answer["notebook"]: self.writing[answer["notebook"]] for answer in shown},
        }

    def _chart(self, picture: str) -> str:
        if (digest := _digest(picture)) not in self.charts:
            self.charts[digest] = self.pool.submit(pictures.small_chart, picture)
        return digest

    def _file(self, record: Record, answer: Answer, kept: KeptFile) -> dict[str, str]:
        path, name = self.results.file(record, kept), PurePosixPath(kept.name).name
        if not self.with_names:
            name = f"{anonymity.code(record.key)}-{answer.files.index(kept) + 1}{path.suffix}"
        # A class's PDF copies of their notebooks would make the page too large to send.
        room = min(FILE_BYTES, ALL_FILES_BYTES - sum(map(len, self.files.values())))
        is_needed = answers.is_short(answer.text) or PurePosixPath(kept.name).name in answer.text
        is_new = is_needed and kept.digest not in self.files
        if is_new and path.exists() and path.stat().st_size <= room:
            self.files[kept.digest] = base64.b64encode(path.read_bytes()).decode()
        return {"name": name, "digest": kept.digest}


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


def _earlier(
    entry: Entry, guide: Guide, before: Answer | None, answer: Answer, blanked: Callable[[str], str]
) -> Data:
    """The mark that an earlier version was given, and what has changed since."""
    criteria = [each.text for each in guide.criteria]
    return {
        "points": entry.points,
        "marker": entry.marker,
        "met": [n for n, text in enumerate(criteria, start=1) if text in entry.criteria],
        "reworded": [text for text in entry.criteria if text not in criteria],
        "comment": entry.comment,
        "direction": direction(answer.text),
        "changes": _changes(_plain(before, blanked), _plain(answer, blanked)) if before else [],
    }


def _plain(answer: Answer, blanked: Callable[[str], str]) -> list[str]:
    """An answer's words. A picture or a file is a short code, which changes when it does."""
    files = (f"[file:{kept.digest[:6]}]" for kept in answer.files)
    text = " ".join([answer.text, *answer.elsewhere, *files])
    return _prepared(PICTURE.sub(lambda found: _digest(found[0])[:6], text), blanked).split()


def _changes(old: list[str], new: list[str]) -> list[tuple[str, str]]:
    """Both texts as one. Each part has its HTML tag: it was kept, taken out, or added."""
    parts, steps = [], difflib.SequenceMatcher(None, old, new).get_opcodes()
    for kind, start, end, new_start, new_end in steps:
        parts.append(("span" if kind == "equal" else "del", old[start:end]))
        parts.append(("ins", [] if kind == "equal" else new[new_start:new_end]))
    return [(tag, " ".join(words)) for tag, words in parts if words]


def _digest(picture: str) -> str:
    return hashlib.sha256(picture.encode()).hexdigest()[:16]


def _question(guide: Guide, waiting: list[Data]) -> Data:
    return {
        "title": f"{guide.lab}: {guide.name}" + f", edition {guide.edition}" * bool(guide.edition),
        "item": guide.name,
        "guide": guide.digest,
        "points": guide.points,
        "question": rendered(guide.task),
        "modelAnswer": rendered(guide.model_answer),
        "note": rendered(guide.note),
        "criteria": [{"points": c.points, "text": rendered(c.text)} for c in guide.criteria],
        "answers": waiting,
    }


def _html(data: Data) -> str:
    def source(name: str) -> str:
        return (SOURCE / name).read_text(encoding="utf-8")

    script = "\n".join(map(source, ("marks.js", "view.js", "keys.js")))
    return jinja2.Template(source("page.html")).render(
        number=data["number"],
        style=source("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )
