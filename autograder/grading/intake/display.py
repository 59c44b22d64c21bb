"""Make a student's prose and saved outputs safe to show in formgrader, which trusts its pages."""

import re
from typing import Any

from nbformat import NotebookNode, v4

from autograder.grading.intake.notebooks import Cell, dig, text

OUTPUT_CHARACTERS = 5_000
PICTURE_CHARACTERS = 2_000_000
MOST_OUTPUTS = 10
PICTURES = ("image/png", "image/jpeg")


def prose(cell: Cell) -> str:
    """Markdown in which no HTML tag opens, with its pasted pictures inline."""

    def attached(match: re.Match[str]) -> str:
        picture = _picture(dig(cell.saved, "attachments", match[1]))
        return "".join(f"data:{kind};base64,{data}" for kind, data in picture.items()) or "missing"

    # An invisible word joiner, unlike `&lt;`, also reads rightly in code and in mathematics.
    inert = re.sub(r"<(?=[A-Za-z/!?])", "<\u2060", cell.source)
    return re.sub(r"attachment:([^\s)]*)", attached, inert)


def outputs(cell: Cell) -> list[NotebookNode]:
    """The plain text and the pictures that the student saw, cut to size."""
    saved = cell.saved.get("outputs")
    shown = []
    for output in saved[:MOST_OUTPUTS] if isinstance(saved, list) else ():
        words = text(
            dig(output, "text") or dig(output, "data", "text/plain") or dig(output, "ename")
        )
        if picture := _picture(dig(output, "data")):
            shown.append(v4.new_output("display_data", data=picture))
        elif words:
            cut = "\n[output cut]" if len(words) > OUTPUT_CHARACTERS else ""
            shown.append(v4.new_output("stream", text=words[:OUTPUT_CHARACTERS] + cut))
    return shown


def _picture(bundle: Any) -> dict[str, str]:
    for kind in PICTURES:
        data = text(dig(bundle, kind)).replace("\n", "")
        if len(data) < PICTURE_CHARACTERS and re.fullmatch(r"[A-Za-z0-9+/=]+", data):
            return {kind: data}
    return {}
