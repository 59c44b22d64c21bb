"""A message that reads well as plain text, and in JupyterLab's light and dark themes."""

import html
import re
import textwrap
from dataclasses import dataclass
from typing import Any

MIME = "application/vnd.labkit.notice+json"
"""The same notice as data, for `labkit check`."""

COLOURS = {"passed": "#009E73", "partial": "#E69F00", "failed": "#D55E00", "hint": "#56B4E9"}


@dataclass(frozen=True)
class Notice:
    kind: str
    title: str
    body: str = ""

    def __str__(self) -> str:
        return f"{self.title}\n\n{self.body}".strip()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        # Text keeps the theme's colour and the tint is see-through, so both themes work.
        colour = COLOURS.get(self.kind, "#888888")
        page = (
            f'<div style="border-left:4px solid {colour};background:{colour}1A;padding:.6em 1em;'
            f'max-width:60em"><strong>{_inline(self.title)}</strong>'
            + "".join(_paragraph(part) for part in self.body.split("\n\n") if part)
            + "</div>"
        )
        return {"text/plain": str(self), "text/html": page, MIME: {"kind": self.kind}}


def _inline(text: str) -> str:
    code = r'<code style="background:none;padding:0;white-space:pre-wrap">\1</code>'
    return re.sub("`([^`]+)`", code, html.escape(text))


def _paragraph(text: str) -> str:
    if text.startswith("    "):
        style = "margin:.5em 0 0 1.5em;background:none;white-space:pre;overflow-x:auto"
        return f'<pre style="{style}">{html.escape(textwrap.dedent(text))}</pre>'
    return f'<p style="margin:.5em 0 0">{_inline(text)}</p>'
