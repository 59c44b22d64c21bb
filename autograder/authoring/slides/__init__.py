"""The lecture slides: each deck in `solutions/slides/` as one page that needs no other file."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path

import jinja2
import numpy as np
from markdown_it import MarkdownIt
from scipy.special import expit

from labkit import course
from labkit.slider import slider

DECKS = course.ROOT / "solutions" / "slides"
IMAGE = re.compile(r'<p><img src="([^"]+)"(.*?)></p>')


def build(out: Path) -> Iterator[Path]:
    """Write each deck into `out`, and yield its path."""
    jinja = jinja2.Environment(loader=jinja2.PackageLoader(__name__, "."), autoescape=True)
    out.mkdir(parents=True, exist_ok=True)
    for deck in sorted(DECKS.glob("*.md")):
        text = deck.read_text(encoding="utf-8")
        title = re.findall(r"^# (.*)", text, re.MULTILINE)[0]
        slides = [_slide(part, deck) for part in text.split("\n---\n")]
        page = out / f"{deck.stem}.html"
        page.write_bytes(
            jinja.get_template("deck.html").render(title=title, slides=slides).encode()
        )
        yield page


def _slide(text: str, deck: Path) -> dict[str, str]:
    """Its heading, its chart if it has one, and the rest."""
    html = MarkdownIt("commonmark").enable("table").render(text)
    chart = ""
    if found := IMAGE.search(html):
        picture = base64.b64encode((deck.parent / found[1]).read_bytes()).decode()
        chart = f'<img src="data:image/png;base64,{picture}"{found[2]}>'
    heading, body = re.split(r"(?<=</h[12]>)", IMAGE.sub("", html), maxsplit=1)
    if "<!-- slider -->" in body:
        body = body.replace("<!-- slider -->", _made_up_slider())
    return {"heading": heading, "chart": chart, "body": body}


def _made_up_slider() -> str:
    """Not the lab's orders, whose curves the students are about to find."""
    chance = np.random.default_rng(0)
    ill = chance.random(2000) < 0.1
    scores = expit(chance.normal(1.8 * ill - 1.2))
    return slider(ill, scores, source="A simulated medical test.", with_costs=False).html
