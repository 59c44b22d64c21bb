"""Students' charts and pasted pictures, small enough that a page can hold a whole class's."""

import base64
import contextlib
import io

from PIL import Image, ImageOps

CHART_PIXELS, PASTED_PIXELS = 720, 1400
"""The longer side."""
MOST_PIXELS = 30_000_000
FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
UNREADABLE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)


def small_chart(address: str) -> str:
    """A chart has few colours. The result is a `data:` address, or empty for a damaged picture."""
    picture = _shrunk(address, CHART_PIXELS)
    return _address(picture.quantize(16, Image.Quantize.FASTOCTREE), "png") if picture else ""


def small_picture(address: str) -> str:
    """A pasted picture may be a photo of handwriting."""
    picture = _shrunk(address, PASTED_PIXELS)
    return _address(picture, "webp") if picture else ""


def words_on(address: str) -> str:
    """The labels of a chart, which `labkit.display` saves with it."""
    with contextlib.suppress(*UNREADABLE), _opened(address) as picture:
        return str(picture.info.get("Description", ""))
    return ""


def _opened(address: str) -> Image.Image:
    return Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])), formats=FORMATS)


def _shrunk(address: str, pixels: int) -> Image.Image | None:
    with contextlib.suppress(*UNREADABLE), _opened(address) as picture:
        if picture.width * picture.height <= MOST_PIXELS:
            coloured = ImageOps.exif_transpose(picture).convert("RGBA")
            flat = Image.new("RGB", coloured.size, "white")
            flat.paste(coloured, mask=coloured)
            flat.thumbnail((pixels, pixels), Image.Resampling.HAMMING)
            return flat
    return None


def _address(picture: Image.Image, kind: str) -> str:
    picture.save(saved := io.BytesIO(), kind, quality=50)
    return f"data:image/{kind};base64,{base64.b64encode(saved.getvalue()).decode()}"
