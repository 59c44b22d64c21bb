"""The model card: its rows, its Markdown, and saving it without losing anyone's writing."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labkit.errors import InputError
from labkit.files import is_edited, write_unless_edited

ROWS = {
    "What it predicts": "Which outcome, for which cases, and at what moment is the score made?",
    "Intended use": "Who acts on a flag, and what do they do?",
    "Not for": "For which uses, people or places do you have no evidence that it works?",
    "Data": "Where did the rows come from, how many are there, and what was left out?",
    "Split": "How were train, validation and test divided? How many positives are in each?",
    "Features": "What does the model see, and is all of it known when the score is made?",
    "Model": "What kind of model is it, and can its scores be read as probabilities?",
    "Performance": "What is the test score, with its interval and its gain over a baseline?",
    "Where it fails": "In which slices does the model work worst? Give n for each.",
    "Decision": "Which threshold, chosen how, at which costs? What did it cost on test?",
    "Before using it": "What must be checked first, what will be monitored, and when do you stop?",
}
"""Each row's name, in order, and the question that it answers."""

_SEAL = "{text}\n<!-- labkit replaces this card only while it is unedited: {digest} -->\n"
_TO_DO = re.compile(r"^\*To do: .*\*$", re.MULTILINE)
_NAMES = "|".join(ROWS)
# A row may start at its name: as a heading, in bold, or before a colon.
_ROW = re.compile(
    rf"^[ \t]*(?P<item>[-+*] +|\d+\. +)?(?=(?P<heading>#)|(?P<bold>\*\*|__)|(?:{_NAMES}):)"
    rf"#* *[*_]*(?P<name>{_NAMES})(?:[*_]*[.:][*_]*|[*_]+|[ \t]*$)",
    re.MULTILINE | re.IGNORECASE,
)


def render(title: str, rows: Mapping[str, str]) -> str:
    """The card as Markdown. A row that is not given, or is blank, shows its question as a to-do."""
    if unknown := [name for name in rows if name not in ROWS]:
        raise InputError(f"A card has no row {unknown[0]!r}. Its rows are: {', '.join(ROWS)}.")
    sections = [
        f"## {name}\n\n{rows.get(name, '').strip() or f'*To do: {question}*'}\n"
        for name, question in ROWS.items()
    ]
    return "\n".join([f"# Model card: {title}\n", *sections])


def save(path: str | Path, text: str) -> Path:
    """Write a card, and return where it went.

    A card that `save` wrote and nobody has touched is replaced. Any other file is kept, and the
    new card goes beside it: `MODEL_CARD.new.md`, or `MODEL_CARD.new2.md` if that was edited too.
    """
    return write_unless_edited(Path(path), text, _SEAL)


def prompt(row: str) -> str:
    """The line under which a student writes a row in a notebook."""
    return f"**{row}.** *{ROWS[row]}*"


def without_prompts(text: str) -> str:
    for row in ROWS:
        text = text.replace(prompt(row), "")
    return text


def rows_in(text: str, wanted: Collection[str] = ()) -> dict[str, str]:
    """The rows that a text names, each with what is written under its name.

    Only the most prominent names start rows: under "Not for", a bullet "- Data: ..." is text.
    A `wanted` row that is not among them may be named in a plainer way, outside a list.
    """
    text, spelt = re.sub(r"<!--.*?-->", "", text), {row.lower(): row for row in ROWS}
    names = [(spelt[name["name"].lower()], name) for name in _ROW.finditer(text)]
    top = max((_prominence(*each) for each in names), default=0)
    missing = set(wanted) - {row for row, name in names if _prominence(row, name) == top}
    starts = [
        (row, name)
        for row, name in names
        if _prominence(row, name) == top or row in missing and not name["item"]
    ]
    found: dict[str, str] = {}
    for number, (row, name) in enumerate(starts, start=1):
        body = text[name.end() : starts[number][1].start() if starts[number:] else None]
        body = _TO_DO.sub("", body.replace(f"*{ROWS[row]}*", "")).strip()
        found[row] = f"{found.get(row, '')}\n\n{body}".strip()
    return found


def _prominence(row: str, name: re.Match[str]) -> int:
    if name["heading"] or name.string.startswith(prompt(row), name.start()):
        return 3
    return 0 if name["item"] else 2 if name["bold"] else 1


@dataclass(frozen=True)
class Draft:
    """A card with the rows that a notebook computes. The student's own rows complete it."""

    path: str
    text: str

    def completed(self, written: Mapping[str, str]) -> str:
        """The card with each written row after the computed one, in place of its to-do."""
        title, *sections = re.split(r"^(?=## )", self.text, flags=re.MULTILINE)
        for number, section in enumerate(sections):
            row, _, computed = section.removeprefix("## ").partition("\n")
            if own := written.get(row):
                body = f"{_TO_DO.sub('', computed).strip()}\n\n{own}".strip()
                sections[number] = f"## {row}\n\n{body}"
        return "\n\n".join(part.strip() for part in (title, *sections)) + "\n"

    def save(self, folder: Path, written: Mapping[str, str]) -> bool:
        """Write the one card, unless someone has edited it. Say whether it has these rows."""
        target = folder / self.path
        if not is_edited(target, _SEAL):
            save(target, self.completed(written))
        there = " ".join(target.read_text(encoding="utf-8", errors="replace").split())
        return all(" ".join(text.split()) in there for text in written.values())

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from labkit.checks.notices import MIME  # slow to import, and only notebooks need it

        rows = [f"**{row}.**\n{body}" for row, body in rows_in(self.text).items() if body]
        shown = "\n\n".join(rows)
        data = {"kind": "card", "path": self.path, "text": self.text}
        return {"text/plain": shown, "text/markdown": shown, MIME: data}


def draft(path: str | Path, text: str) -> Draft:
    """Start the card at `path`. End a cell with this call, and the cell shows the computed rows.

    The hand-in cell adds the rows that are written in the notebook.
    """
    if not Path(path).exists():
        save(path, text)
    return Draft(Path(path).as_posix(), text)


def plain(text: object) -> str:
    """Someone's own words, such as a slice's name, escaped so that Markdown shows them as text."""
    return re.sub(r"[\\`*_\[\]<>&|$~#]", r"\\\g<0>", " ".join(str(text).split()))
