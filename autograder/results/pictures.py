"""Students' charts, photos and pasted pictures, as `data:` addresses of a size that suits a page.

Each function gives an empty address for what is not a picture.
"""

import base64
import contextlib
import io
import re
from collections.abc import Mapping
from urllib.parse import unquote

from PIL import Image, ImageOps

from labkit.work.notebook import SavedCell, dig, text

PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")
NOT_SHOWN = "*(A picture here cannot be shown. Open the notebook that was handed in.)*"
KEPT_BYTES = 1_000_000
"""A larger picture is scaled down before it is kept."""
KEPT_PIXELS, PASTED_PIXELS, CHART_PIXELS = 1800, 1400, 720
"""The longer side. The last two are for a page that holds a whole class's answers."""
MOST_PIXELS = 30_000_000
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP")

# Markdown's form, in which a name may have spaces and brackets, or HTML's.
_EMBEDDED = re.compile(
    r"""!\[[^\]\n]{0,300}\]\(\s*<?(?P<markdown>(?:[^()<>\n"]|\([^()\n]*\))++)>?(?:\s*"[^"\n]*")?\)"""
    r"""|<img\b[^<>]{0,300}?\bsrc\s*=\s*(?:"(?P<a>[^"]*)"|'(?P<b>[^']*)'|(?P<c>[^\s>]+))[^<>]*>""",
    re.IGNORECASE,
)


def inlined(cell: SavedCell, files: Mapping[str, bytes]) -> str:
    """Markdown with each picture in it, be it pasted or among the files beside the notebook."""

    def inline(match: re.Match[str]) -> str:
        address = next(filter(None, match.groups()), "").strip()
        if address.startswith("data:"):
            return as_markdown(address)
        name = address.removeprefix("attachment:").removeprefix("./")
        for spelling in (name, unquote(name)):
            if isinstance(bundle := dig(cell.saved, "attachments", spelling), dict):
                return as_markdown(text(next(iter(bundle.values()), "")))
            if spelling in files:
                return as_markdown(files[spelling])
        return NOT_SHOWN if address.startswith("attachment:") else match[0]

    return _EMBEDDED.sub(inline, cell.source)


def as_markdown(picture: bytes | str) -> str:
    return f"![picture]({address})" if (address := kept(picture)) else NOT_SHOWN


def kept(picture: bytes | str) -> str:
    """A PNG or a JPEG, as a notebook may hold it. `picture` is a file, base64 or an address."""
    with contextlib.suppress(Exception), _opened(picture) as image:  # each format has its errors
        if image.format in ("PNG", "JPEG") and len(content := _bytes(picture)) <= KEPT_BYTES:
            return _address(content, image.format.lower())
    return _shrunk(picture, KEPT_PIXELS, "jpeg", quality=85)


def small_chart(address: str) -> str:
    return _shrunk(address, CHART_PIXELS, "png")


def small_picture(address: str) -> str:
    """A pasted picture may be a photo of handwriting."""
    return _shrunk(address, PASTED_PIXELS, "webp")


def words_on(address: str) -> str:
    """The labels of a chart, which `labkit.display` saves with it."""
    with contextlib.suppress(Exception), _opened(address) as image:
        return str(image.info.get("Description", ""))
    return ""


def _shrunk(picture: bytes | str, pixels: int, kind: str, quality: int = 50) -> str:
    """Upright and on white. A PNG is for a chart, which needs few colours."""
    with contextlib.suppress(Exception), _opened(picture) as image:
        # Only a JPEG can be read at a smaller size, and a palette cannot be scaled smoothly.
        if image.format == "JPEG" or image.width * image.height <= MOST_PIXELS:
            smooth = image.convert("RGBA") if image.mode == "P" else image
            smooth.thumbnail((pixels, pixels))
            upright = ImageOps.exif_transpose(smooth).convert("RGBA")
            flat = Image.new("RGB", upright.size, "white")
            flat.paste(upright, mask=upright)
            if kind == "png":
                flat = flat.quantize(16, Image.Quantize.FASTOCTREE)
            flat.save(saved := io.BytesIO(), kind, quality=quality)
            return _address(saved.getvalue(), kind)
    return ""


def _opened(picture: bytes | str) -> Image.Image:
    return Image.open(io.BytesIO(_bytes(picture)), formats=FORMATS)


def _bytes(picture: bytes | str) -> bytes:
    return picture if isinstance(picture, bytes) else base64.b64decode(picture.rpartition(",")[2])


def _address(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
