"""A student's written answers with their own figures and charts, and Markdown made safe to show.

All of it is read from the notebook that formgrader shows, so the two cannot disagree.
"""

import hashlib
import json
import re
import textwrap
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup

from autograder.course.labs import labs
from autograder.results.records import KeptFile, Record, Results
from labkit import card
from labkit.work.cells import role, written

FEW_WORDS = 12
PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.disable(["link", "autolink", "reference"])  # an address stays in view, as text


@dataclass(frozen=True)
class Output:
    """What a cell showed: printed text or a picture."""

    text: str = ""
    picture: str = ""
    """A `data:` address."""


@dataclass(frozen=True)
class Answer:
    text: str
    """Markdown. Empty if the answer's cell was left blank."""
    outputs: tuple[Output, ...]
    """What the student's notebook showed between the question before and this one."""
    elsewhere: tuple[str, ...]
    """Markdown from outside the answer's cell that may be the answer, or a part of it."""
    others: dict[str, str]
    """For a blank answer, the answers to the other questions, nearest first: it may be in one."""
    files: tuple[KeptFile, ...]
    """The documents and pictures that came with the notebook."""

    @property
    def version(self) -> str:
        """Changes with what there is to mark. It starts with a letter, for spreadsheets' sake."""
        parts = [self.text, *self.elsewhere, *self.others.values(), *(f.digest for f in self.files)]
        return "v" + hashlib.sha256(" ".join(" ".join(parts).split()).encode()).hexdigest()[:8]


@dataclass(frozen=True)
class Cell:
    name: str
    """nbgrader's id, for the cell of an exercise, a check or a question."""
    is_code: bool
    source: str
    added: str
    """The student's own text, if this is not a question's cell."""
    is_file: bool
    """Whether it stands for a file that was handed in: a picture, or Markdown such as a card."""
    outputs: tuple[Output, ...]


def cells_of(results: Results, record: Record) -> list[Cell]:
    """The cells of the graded notebook. There are none if nothing could be graded."""
    path = results.filed(record)
    if record.marks is None or record.lab not in labs() or not path.exists():
        return []
    return [_cell(saved) for saved in json.loads(path.read_bytes())["cells"]]


def answers(results: Results, record: Record) -> dict[str, Answer]:
    """The answer to each question of the record's lab."""
    return answers_in(cells_of(results, record), record)


def answers_in(cells: list[Cell], record: Record) -> dict[str, Answer]:
    """The same, from cells that are already read."""
    texts = {
        i: written(c.source) for i, c in enumerate(cells) if c.name in labs()[record.lab].questions
    }
    stray = {i: _as_markdown(c) for i, c in enumerate(cells) if c.added and i not in texts}
    files = tuple(file for file in record.files if file.for_marker and file != record.card)
    found = {}
    for start, place in pairwise([-1, *texts]):
        text, end = texts[place], place + 1
        while end in stray and not (cells[end].is_code or cells[end].is_file):
            end += 1  # an answer may go on in a new cell
        near = [i for i in stray if start < i < end and not cells[i].is_code]
        if place == max(texts):  # a lab ends with its model card
            near += [i for i in stray if cells[i].is_file]
        shown = dict.fromkeys([*near, *stray] if is_short(text) else near)
        others = [] if text else sorted((abs(i - place), i) for i in texts if texts[i])
        found[cells[place].name] = Answer(
            text,
            tuple(output for c in cells[start + 1 : end] if not c.name for output in c.outputs),
            tuple(stray[i] for i in shown),
            {cells[i].name: texts[i] for _, i in others},
            files,
        )
    return found


def is_short(text: str) -> bool:
    """Whether an answer is blank, or like "See my PDF", and may stand for anything they wrote."""
    return len(card.without_prompts(text).split()) < FEW_WORDS


def rendered(markdown: str) -> Markup:
    """HTML in which nothing runs or loads. HTML in the Markdown is shown as text."""
    return Markup(
        nh3.clean(_MARKDOWN.render(markdown), url_schemes={"data"}, attribute_filter=_attribute)
    )


def _attribute(tag: str, name: str, value: str) -> str | None:
    return None if name == "src" and not PICTURE.fullmatch(value) else value


def _cell(saved: dict[str, Any]) -> Cell:
    def plain(text: str | list[str]) -> str:
        return _joined(text).replace("<\u2060", "<")  # formgrader's guard against HTML

    metadata, source = saved["metadata"], plain(saved["source"])
    is_code, is_file = saved["cell_type"] == "code", saved["id"].startswith(("file-", "picture-"))
    # Version 1.0 did not note the student's own text, which was then in cells with such ids.
    is_theirs = is_file or not is_code and saved["id"].startswith("added-")
    added = plain(metadata.get("labkit", {}).get("added", source if is_theirs else ""))
    name = metadata.get("nbgrader", {}).get("grade_id", "")
    is_generated = (
        saved.get("outputs") and not name and role(source)
    )  # such as a hint, or the personal id
    outputs = () if is_generated else tuple(map(_output, saved.get("outputs", ())))
    return Cell(name, is_code, source, added.removeprefix("---\n").strip(), is_file, outputs)


def _joined(text: str | list[str]) -> str:
    return text if isinstance(text, str) else "".join(text)


def _as_markdown(cell: Cell) -> str:
    return textwrap.indent(cell.added, "    ") if cell.is_code else cell.added


def _output(output: dict[str, Any]) -> Output:
    data = output.get("data", {})
    for kind in ("image/png", "image/jpeg"):
        if kind in data:
            return Output(picture=f"data:{kind};base64,{_joined(data[kind])}")
    return Output(_joined(output.get("text") or data.get("text/plain", "")))
