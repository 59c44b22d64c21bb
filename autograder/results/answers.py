"""A student's answers as data: what a marker reads, and a digest that changes when that does.

They are stored for each version of a submission, so the text behind an earlier digest stays.
Nothing here judges whether text is prose: all that a student added may be a written answer.
"""

import ast
import dataclasses
import hashlib
import json
import textwrap
import threading
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path, PurePosixPath

from autograder.course import masters
from autograder.course.guides import Guide, as_asked, guides
from autograder.course.labs import labs
from autograder.results import pictures
from autograder.results.records import KeptFile, Record, Results
from labkit import card
from labkit.files import write
from labkit.text import text_of
from labkit.work import cells
from labkit.work.notebook import SavedCell, dig, text
from labkit.work.rebuild import Rebuilt, Slot

FEW_WORDS = 12
OUTPUT_CHARACTERS, MOST_OUTPUTS = 5_000, 10
PAGE_CHARACTERS, MOST_PAGES = 200_000, 20
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp")
DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_PARSING = threading.Lock()  # some versions of Python cannot build two syntax trees at once
_CELL = "<cell of a student>"
warnings.filterwarnings("ignore", module=_CELL)


@dataclass(frozen=True)
class Output:
    """What a cell showed: printed text or a picture."""

    text: str = ""
    picture: str = ""
    """A `data:` address."""


@dataclass(frozen=True)
class Answer:
    digest: str
    question: str
    """The cell that asks it, in the edition that the student had."""
    text: str
    """Markdown. Empty if the answer's cell was left blank."""
    elsewhere: list[str]
    """Markdown from outside the answer's cell that may be the answer, or a part of it."""
    others: dict[str, str]
    """For a blank answer, the answers to the other questions, nearest first: it may be in one."""
    files: list[KeptFile]
    """The documents and pictures that came with the notebook."""
    outputs: list[Output]
    """What the student's notebook showed between the question before and this one."""

    def has_digest(self, digest: str) -> bool:
        """A marks file from version 1.1 has the digest of all that its page showed."""
        shown = [*self.elsewhere, *self.others.values(), *(kept.digest for kept in self.files)]
        return digest in (self.digest, _digest(self.text, *shown))


@dataclass(frozen=True)
class Answers:
    questions: dict[str, Answer] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)
    """Of each exercise that was attempted, and each question that may have an answer."""
    code: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Each other Markdown cell that the student wrote in, such as the problem card."""
    pages: list[str] = field(default_factory=list)
    """The Markdown files and pictures that came with the notebook."""
    course_text: list[str] = field(default_factory=list)
    last_outputs: list[Output] = field(default_factory=list)
    """What the notebook showed after its last question."""

    @property
    def outputs(self) -> list[Output]:
        return [o for answer in self.questions.values() for o in answer.outputs] + self.last_outputs

    def guides(self, lab: str) -> dict[str, Guide]:
        """The guide to each question, as this student was asked it."""
        asked = {name: answer.question for name, answer in self.questions.items()}
        today = guides(lab) if lab in labs() else {}
        return {name: as_asked(guide, asked.get(name, "")) for name, guide in today.items()}


def of(results: Results, record: Record) -> Answers:
    """There are none if nothing could be graded."""
    if record.marks is None or record.lab not in labs():
        return Answers()
    return _read(_path(results, record)) or store(results, record)


def upgraded(results: Results, record: Record) -> Record:
    """A record of format 1 or 2, with today's digests of the same answers."""
    return record if record.marks is None else replace(record, answers=of(results, record).digests)


def earlier(results: Results, record: Record, question: str, digest: str) -> Answer | None:
    """The version of an answer that has this digest."""
    paths = _path(results, record).parent.glob(f"{record.lab}-{'?' * 12}.json")
    versions = (each.questions.get(question) for each in map(_read, paths) if each)
    return next((answer for answer in versions if answer and answer.has_digest(digest)), None)


def store(results: Results, record: Record, rebuilt: Rebuilt | None = None) -> Answers:
    """Find the answers in the record's notebook, and keep them."""
    rebuilt = rebuilt or masters.rebuilt(results.notebook(record).read_bytes(), record.lab)
    found = find(rebuilt, results, record)
    write(_path(results, record), json.dumps(dataclasses.asdict(found)).encode())
    return found


def find(rebuilt: Rebuilt, results: Results, record: Record) -> Answers:
    slots, edition = rebuilt.slots, rebuilt.edition
    beside = {path: kept for kept in record.files for path in kept.paths}
    images = {p: results.file(record, k).read_bytes() for p, k in beside.items() if _is_picture(p)}
    texts = {
        i: cells.written(markdown(slot, images))
        for i, slot in enumerate(slots)
        if slot.name in edition.questions
    }
    own = {i: own_text(slot, rebuilt).strip() for i, slot in enumerate(slots) if i not in texts}
    notes = {
        i: pictures.inlined(replace(slots[i].cell, source=words), images)
        for i, words in own.items()
        if words and not slots[i].cell.is_code
    }
    stray = {i: notes.get(i) or textwrap.indent(words, "    ") for i, words in own.items() if words}
    pages = list(pages_of(results, record))
    files = [kept for kept in record.files if kept.for_marker and kept != record.card]
    for_card = [i for i in texts if "card" in slots[i].name] or list(texts)[-1:]
    digests = {name: _digest(code) for name, code in rebuilt.work().items()}
    questions = {}
    for start, place in pairwise([-1, *texts]):
        name, words = slots[place].name, texts[place]
        together = [slots.index(slot) for slot in rebuilt.answer_cells(name)]
        elsewhere = [notes[i] for i in notes if start < i <= together[-1]]
        elsewhere += pages * (place == max(texts))  # a lab ends with its model card
        if is_short(words):
            elsewhere = list(dict.fromkeys([*elsewhere, *stray.values(), *pages]))
        nearest = sorted((abs(i - place), i) for i in texts if texts[i] and not words)
        others = {slots[i].name: texts[i] for _, i in nearest}

        # What the mark depends on. The less an answer says, the more it may stand for.
        basis = [texts.get(i) or notes.get(i, "") for i in together]
        if is_short(words):
            basis += [*(notes if words else stray).values(), *(kept.digest for kept in files)]
            basis += list(others.values()) * (2 * len(others) <= len(texts))
        else:
            basis += [kept.digest for kept in files if PurePosixPath(kept.name).name in words]
        basis += [record.card.digest] if record.card and place in for_card else []

        asked = edition.cells[edition.places[name] - 1].source
        shown = _outputs(slots[start + 1 : place])
        questions[name] = Answer(_digest(*basis), asked, words, elsewhere, others, files, shown)
        if words or elsewhere or others or files or slots[place].restored:
            digests[name] = questions[name].digest
    return Answers(
        questions,
        digests,
        code=[slot.cell.source for slot in slots if slot.cell.is_code],
        notes=[markdown(slots[i], images) for i in notes],
        pages=pages,
        course_text=[cell.source for cell in edition.cells if not (cell.is_code or cell.name)],
        last_outputs=_outputs(slots[max(texts, default=-1) + 1 :]),
    )


def is_short(answer: str) -> bool:
    """Whether an answer is blank, or like "See my PDF", and may stand for anything they wrote."""
    return len(card.without_prompts(answer).split()) < FEW_WORDS


def is_untouched(rebuilt: Rebuilt) -> bool:
    return not (rebuilt.work() or any(own_text(slot, rebuilt).strip() for slot in rebuilt.slots))


def own_text(slot: Slot, rebuilt: Rebuilt) -> str:
    """The lines of a cell that are the student's own, less the plain code of an exercise."""
    if not slot.changed or slot.is_sealed:
        return ""
    source = cells.own_part(slot.cell.source) if slot.role else slot.cell.source
    plain = _plain_code(source) if slot.name in rebuilt.edition.exercises else set()
    ours, lines = _our_lines(rebuilt.edition.lab), enumerate(source.split("\n"), start=1)
    return "\n".join(line for n, line in lines if n not in plain and _bare(line) not in ours)


def markdown(slot: Slot, files: Mapping[str, bytes]) -> str:
    """A Markdown cell, with its pictures in it."""
    return "\n\n".join(pictures.inlined(cell, files) for cell in slot.parts or [slot.cell])


def outputs_of(cell: SavedCell) -> Iterator[Output]:
    """The plain text and the pictures that the student saw, cut to size."""
    saved = cell.saved.get("outputs")
    for output in saved[:MOST_OUTPUTS] if isinstance(saved, list) else ():
        chart = dig(output, "data", "image/png") or dig(output, "data", "image/jpeg")
        said = text(
            dig(output, "text") or dig(output, "data", "text/plain") or dig(output, "ename")
        )
        if chart and (picture := pictures.kept(text(chart))):
            yield Output(picture=picture)
        elif said:
            cut = "\n[output cut]" if len(said) > OUTPUT_CHARACTERS else ""
            yield Output(said[:OUTPUT_CHARACTERS] + cut)


def pages_of(results: Results, record: Record) -> Iterator[str]:
    """The model card, and the other Markdown files and pictures, each under its name."""
    files = sorted((k for k in record.files if k.for_marker), key=lambda kept: kept != record.card)
    shown = [k for k in files if _is_picture(k.name) or k.name.lower().endswith(".md")]
    for kept in [kept for kept in shown if not kept.name.endswith("README.md")][:MOST_PAGES]:
        content = results.file(record, kept).read_bytes()
        is_picture = _is_picture(kept.name)
        body = pictures.as_markdown(content) if is_picture else text_of(content)[:PAGE_CHARACTERS]
        yield f"**Also handed in: {card.plain(kept.name)}**\n\n{body}".strip()


def _outputs(slots: list[Slot]) -> list[Output]:
    """Not those of an exercise, a check, a hint or the personal id."""
    shown = (slot.cell for slot in slots if slot.cell.is_code and not (slot.name or slot.role))
    return [output for cell in shown for output in outputs_of(cell)]


def _is_picture(name: str) -> bool:
    return name.lower().endswith(PICTURES)


def _digest(*parts: str) -> str:
    """Spacing does not count. It starts with a letter, for spreadsheets' sake."""
    return "v" + hashlib.sha256(" ".join(" ".join(parts).split()).encode()).hexdigest()[:8]


def _path(results: Results, record: Record) -> Path:
    notebook = results.notebook(record)
    return notebook.parent / "answers" / f"{notebook.stem}.json"


def _read(path: Path) -> Answers | None:
    try:
        fields = json.loads(path.read_bytes())
        for name, answer in fields["questions"].items():
            answer["files"] = [KeptFile(**kept) for kept in answer["files"]]
            answer["outputs"] = [Output(**output) for output in answer["outputs"]]
            fields["questions"][name] = Answer(**answer)
        fields["last_outputs"] = [Output(**output) for output in fields["last_outputs"]]
        return Answers(**fields)
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return None  # lost or damaged: they are found again in the notebook


def _bare(line: str) -> str:
    """So that a line of ours stays ours when it is moved, or made a comment and back."""
    return cells.without_addresses(cells.without_draw(line)).strip("# \t")


@cache
def _our_lines(lab: str) -> set[str]:
    """The lines that students received in any edition, and those of the model answers' code."""
    ours = [cell for edition in masters.editions(lab) for cell in edition.cells]
    texts = {cell.source for cell in ours} | {cell.solved for cell in ours if cell.is_code}
    return {"", *(_bare(line) for source in texts for line in source.split("\n"))}


@lru_cache(maxsize=256)
def _plain_code(source: str) -> set[int]:
    """The numbers of the lines in a definition with no comment, and no string but a single name."""
    try:
        with _PARSING:
            tree = ast.parse(source, _CELL)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()

    def span(node: ast.stmt | ast.expr) -> range:
        return range(node.lineno, (node.end_lineno or node.lineno) + 1)

    plain = {number for node in tree.body if isinstance(node, DEFINITIONS) for number in span(node)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(string := node.value, str):
            plain -= set() if string.isascii() and string.isidentifier() else set(span(node))
    return plain - {number for number, line in enumerate(source.split("\n"), 1) if "#" in line}
