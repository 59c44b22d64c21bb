"""A message that reads well as plain text, and in JupyterLab's light and dark themes."""

import html
import re
import textwrap
from dataclasses import dataclass
from typing import Any

from labkit.checks import versions

MIME = "application/vnd.labkit.notice+json"
"""The same notice as data, for `labkit check` and the grader."""

COLOURS = {
    **dict.fromkeys(("passed", "finished"), "#009E73"),
    **dict.fromkeys(("partial", "unfinished"), "#E69F00"),
    **dict.fromkeys(("failed", "unsaved"), "#D55E00"),
    "hint": "#56B4E9",
}
"""By kind. The hand-in cell has kinds of its own, so that it never passes for a check."""


@dataclass(frozen=True)
class Notice:
    kind: str
    title: str
    body: str = ""
    folded: tuple[tuple[str, str], ...] = ()
    """Labels, each with a text that stays hidden until the label is clicked."""

    def __str__(self) -> str:
        return f"{self.title}\n\n{self.body}".strip()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        # Text keeps the theme's colour and the tint is see-through, so both themes work.
        colour = COLOURS.get(self.kind, "#888888")
        page = (
            f'<div style="border-left:4px solid {colour};background:{colour}1A;padding:.6em 1em;'
            f'max-width:60em"><strong>{_inline(self.title)}</strong>'
            + as_html(self.body)
            + "".join(_folded(label, text) for label, text in self.folded)
            + "</div>"
        )
        data = {"kind": self.kind, "versions": versions.in_use()}
        return {"text/plain": str(self), "text/html": page, MIME: data}


def block(text: str) -> str:
    """Indented, so that it is shown as code."""
    return textwrap.indent(text, "    ", lambda _: True)


def _inline(text: str) -> str:
    code = r'<code style="background:none;padding:0;white-space:pre-wrap">\1</code>'
    return re.sub("`([^`]+)`", code, html.escape(text))


def _folded(label: str, text: str) -> str:
    summary = f'<summary style="cursor:pointer;display:list-item">{_inline(label)}</summary>'
    return f'<details style="margin:.5em 0 0">{summary}{as_html(text)}</details>'


def as_html(text: str) -> str:
    """A message: paragraphs with `names`, lists, and indented blocks."""
    return "".join(_paragraph(part) for part in text.split("\n\n") if part)


def _paragraph(text: str) -> str:
    if text.startswith("    "):
        style = "margin:.5em 0 0 1.5em;background:none;white-space:pre;overflow-x:auto"
        return f'<pre style="{style}">{html.escape(textwrap.dedent(text))}</pre>'
    if text.startswith("- "):
        items = "".join(f"<li>{_inline(item)}</li>" for item in text[2:].split("\n- "))
        return f'<ul style="margin:.25em 0 0">{items}</ul>'
    return f'<p style="margin:.5em 0 0">{_inline(text)}</p>'
