"""The model card: its rows, its Markdown, and saving it without losing anyone's writing."""

import hashlib
import itertools
import re
from collections.abc import Mapping
from pathlib import Path

from labkit.errors import InputError

ROWS = {
    "What it predicts": "Which outcome, for which cases, and at what moment is the score made?",
    "Intended use": "Who acts on a flag, and what do they do?",
    "Not for": "Which uses, people or places would the evidence here not support?",
    "Data": "Where did the rows come from, how many are there, and what was left out?",
    "Split": "How were train, validation and test divided, and how many positives has each?",
    "Features": "What does the model see, and is all of it known when the score is made?",
    "Model": "What kind of model is it, and can its scores be read as probabilities?",
    "Performance": "What is the test score, with its interval and its gain over a baseline?",
    "Where it fails": "Which slices are served worst? Give n for each.",
    "Decision": "Which threshold, chosen how, at which costs? What did it cost on test?",
    "Before using it": "What must be checked first, what will be monitored, and when do you stop?",
}
"""Each row's name, in order, and the question that it answers."""

_SEAL = "\n<!-- labkit replaces this card only while it is unedited: {} -->\n"


def render(title: str, rows: Mapping[str, str]) -> str:
    """The card as Markdown. A row that is not given, or is blank, shows its question as a to-do."""
    if unknown := [name for name in rows if name not in ROWS]:
        raise InputError(f"A card has no row {unknown[0]!r}. Its rows are: {', '.join(ROWS)}.")
    sections = [
        f"## {name}\n\n{rows.get(name, '').strip() or f'*To do: {prompt}*'}\n"
        for name, prompt in ROWS.items()
    ]
    return "\n".join([f"# Model card: {title}\n", *sections])


def save(path: str | Path, text: str) -> Path:
    """Write a card, and return where it went.

    A card that `save` wrote and nobody has touched is replaced. Any other file is kept, and the
    new card goes beside it: `MODEL_CARD.new.md`, or `MODEL_CARD.new2.md` if that was edited too.
    """
    first = target = Path(path)
    first.parent.mkdir(parents=True, exist_ok=True)
    endings = itertools.chain([".new"], (f".new{number}" for number in itertools.count(2)))
    while target.exists() and not _untouched(target):
        target = first.with_stem(first.stem + next(endings))
    target.write_text(_sealed(text), encoding="utf-8")
    return target


def plain(text: object) -> str:
    """Someone's own words, such as a slice's name, escaped so that Markdown shows them as text."""
    return re.sub(r"[\\`*_\[\]<>&|$~#]", r"\\\g<0>", " ".join(str(text).split()))


def _sealed(text: str) -> str:
    # The seal travels inside the card, so a copied or committed card is still recognised.
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text + _SEAL.format(hashlib.sha256(text.encode()).hexdigest()[:16])


def _untouched(path: Path) -> bool:
    found = path.read_text(encoding="utf-8", errors="replace")
    return found == _sealed(found[: -len(_sealed(""))])
