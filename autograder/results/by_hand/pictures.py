"""Students' charts and pasted pictures, small enough that a page can hold a whole class's."""

import base64
import contextlib
import io

from PIL import Image

CHART_PIXELS, PASTED_PIXELS = 800, 1400
"""The longer side. A pasted picture may be a photo of handwriting."""
MOST_PIXELS = 30_000_000
FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
UNREADABLE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)


def shrunk(address: str, pixels: int) -> str:
    """A smaller `data:` address for the picture. Empty if it cannot be read."""
    with contextlib.suppress(*UNREADABLE), _opened(address) as picture:
        if picture.width * picture.height <= MOST_PIXELS:
            coloured = picture.convert("RGBA")
            flat = Image.new("RGB", picture.size, "white")
            flat.paste(coloured, mask=coloured)
            flat.thumbnail((pixels, pixels), Image.Resampling.HAMMING)
            flat.save(saved := io.BytesIO(), "WEBP", quality=50, method=2)
            return "data:image/webp;base64," + base64.b64encode(saved.getvalue()).decode()
    return ""


def words_on(address: str) -> str:
    """The labels of a chart, which `labkit.display` saves with it."""
    with contextlib.suppress(*UNREADABLE), _opened(address) as picture:
        return str(picture.info.get("Description", ""))
    return ""


def _opened(address: str) -> Image.Image:
    return Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])), formats=FORMATS)
