"""Make a student's prose and saved outputs safe to show in formgrader, which trusts its pages."""

import base64
import io
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from nbformat import NotebookNode
from PIL import Image, ImageOps

from autograder.grading.intake.notebooks import Cell, dig, text

OUTPUT_CHARACTERS = 5_000
MOST_OUTPUTS = 10
PICTURE_BYTES = 1_000_000
"""A larger picture is scaled down to `PICTURE_PIXELS` on its longer side."""
PICTURE_PIXELS = 1_800
NOT_SHOWN = "*(A picture here cannot be shown. Open the notebook that was handed in.)*"

# Markdown's form, in which a name may have spaces and brackets, or HTML's.
_PICTURE = re.compile(
    r"""!\[[^\]\n]{0,300}\]\(\s*<?(?P<markdown>(?:[^()<>\n"]|\([^()\n]*\))++)>?(?:\s*"[^"\n]*")?\)"""
    r"""|<img\b[^<>]{0,300}?\bsrc\s*=\s*(?:"(?P<a>[^"]*)"|'(?P<b>[^']*)'|(?P<c>[^\s>]+))[^<>]*>""",
    re.IGNORECASE,
)


def with_pictures(cell: Cell, files: Mapping[str, bytes] | None = None) -> str:
    """Markdown with each picture inline, be it pasted or among the files beside the notebook."""
    pasted = cell.saved.get("attachments")
    pasted = pasted if isinstance(pasted, dict) else {}

    def inline(match: re.Match[str]) -> str:
        address = next(filter(None, match.groups()), "").strip()
        if address.startswith("data:"):
            return picture(_decoded(address.partition(",")[2])) or NOT_SHOWN
        name = address.removeprefix("attachment:").removeprefix("./")
        for spelling in (name, unquote(name)):
            if isinstance(bundle := pasted.get(spelling), dict):
                return picture(_decoded(text(next(iter(bundle.values()), "")))) or NOT_SHOWN
            if files and spelling in files:
                return picture(files[spelling]) or NOT_SHOWN
        return NOT_SHOWN if address.startswith("attachment:") else match[0]

    return _PICTURE.sub(inline, cell.source)


def inert(markdown: str) -> str:
    """Markdown in which no HTML tag opens."""
    # An invisible word joiner, unlike `&lt;`, also reads rightly in code and in mathematics.
    return re.sub(r"<(?=[A-Za-z/!?])", "<\u2060", markdown)


def picture(content: bytes) -> str:
    """Markdown that holds a picture. Empty if this is none."""
    found = _shown(content)
    return "".join(f"![picture](data:{kind};base64,{data})" for kind, data in found.items())


def outputs(cell: Cell) -> list[NotebookNode]:
    """The plain text and the pictures that the student saw, cut to size."""
    saved = cell.saved.get("outputs")
    shown = []
    for output in saved[:MOST_OUTPUTS] if isinstance(saved, list) else ():
        words = text(
            dig(output, "text") or dig(output, "data", "text/plain") or dig(output, "ename")
        )
        if chart := _charted(dig(output, "data")):
            shown.append(NotebookNode(output_type="display_data", data=chart, metadata={}))
        elif words:
            cut = "\n[output cut]" if len(words) > OUTPUT_CHARACTERS else ""
            shown.append(printed(words[:OUTPUT_CHARACTERS] + cut))
    return shown


def printed(words: str) -> NotebookNode:
    return NotebookNode(output_type="stream", name="stdout", text=words)


def _charted(bundle: Any) -> dict[str, str]:
    data = dig(bundle, "image/png") or dig(bundle, "image/jpeg")
    return _shown(_decoded(text(data))) if data else {}


def _decoded(data: str) -> bytes:
    try:
        return base64.b64decode(data)
    except ValueError:
        return b""


def _shown(content: bytes) -> dict[str, str]:
    """A picture as a notebook holds it: a PNG or a JPEG, of a size that suits a page."""
    try:
        with Image.open(
            io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP", "BMP")
        ) as image:
            kind = image.format or ""
            if kind not in ("PNG", "JPEG") or len(content) > PICTURE_BYTES:
                image.thumbnail((PICTURE_PIXELS, PICTURE_PIXELS))
                upright = ImageOps.exif_transpose(image).convert("RGBA")
                page, smaller = Image.new("RGB", upright.size, "white"), io.BytesIO()
                page.paste(upright, mask=upright)
                page.save(smaller, kind := "JPEG", quality=85)
                content = smaller.getvalue()
    except Exception:  # each format has errors of its own
        return {}
    return {f"image/{kind.lower()}": base64.b64encode(content).decode()}
