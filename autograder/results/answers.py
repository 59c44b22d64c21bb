"""A student's written answers with their own figures and charts, and Markdown made safe to show.

All of it is read from the notebook that formgrader shows, so the two cannot disagree.
"""

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup

from autograder.course.labs import labs
from autograder.course.masters import master
from autograder.results.records import Record, Results

NO_RESPONSE = "YOUR ANSWER HERE"
PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.disable(["link", "autolink", "reference"])  # an address stays in view, as text

Cell = dict[str, Any]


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
    """Markdown that the student added in the same part of the notebook, or handed in beside it."""

    @property
    def fingerprint(self) -> str:
        """Changes when what there is to mark changes."""
        words = " ".join([self.text, *self.elsewhere]).split()
        return "v" + hashlib.sha256(" ".join(words).encode()).hexdigest()[:8]


def cells_of(results: Results, record: Record) -> list[Cell]:
    """The cells of the graded notebook. There are none if nothing could be graded."""
    path = results.course / "autograded" / record.key / record.lab / f"{record.lab}.ipynb"
    if record.marks is None or record.lab not in labs() or not path.exists():
        return []
    cells = json.loads(path.read_bytes())["cells"]
    # Formgrader's copy has a word joiner after each `<`, and `rendered` needs none.
    return [{**cell, "source": "".join(cell["source"]).replace("<\u2060", "<")} for cell in cells]


def answers(results: Results, record: Record) -> dict[str, Answer]:
    """The answer to each question of the record's lab."""
    found: dict[str, Answer] = {}
    outputs: list[Output] = []
    for cell in cells_of(results, record):
        name = cell["metadata"].get("nbgrader", {}).get("grade_id")
        if name in master(record.lab).lab.questions:
            found[name] = Answer(
                cell["source"].replace(NO_RESPONSE, "").strip(), tuple(outputs), ()
            )
            outputs = []
        elif not name:
            outputs += map(_output, cell.get("outputs", ()))
    return found


def rendered(markdown: str) -> Markup:
    """HTML in which nothing runs or loads. HTML in the Markdown is shown as text."""
    return Markup(
        nh3.clean(_MARKDOWN.render(markdown), url_schemes={"data"}, attribute_filter=_attribute)
    )


def _attribute(tag: str, name: str, value: str) -> str | None:
    return None if name == "src" and not PICTURE.fullmatch(value) else value


def _output(output: dict[str, Any]) -> Output:
    data = output.get("data", {})
    for kind in ("image/png", "image/jpeg"):
        if kind in data:
            return Output(picture=f"data:{kind};base64,{''.join(data[kind])}")
    return Output("".join(output.get("text") or data.get("text/plain", "")))
