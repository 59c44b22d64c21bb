"""The search index: an entry for each section. Sphinx's own lists whole pages."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from bs4 import BeautifulSoup, Tag

INDEX = "searchindex.js"


def write(html: Path) -> None:
    entries = [entry for path in sorted(html.rglob("*.html")) for entry in _entries(path, html)]
    (html / INDEX).write_text(f"const SECTIONS = {json.dumps(entries)};\n", encoding="utf-8")


def _entries(path: Path, html: Path) -> Iterator[dict[str, object]]:
    page = BeautifulSoup(path.read_bytes(), "html.parser")
    if not (page.article and page.article.h1) or path.name == "search.html":
        return
    # An excerpt must not give away an answer that its page hides.
    for hidden in page.article.select("details, script, style, .headerlink, .cell_output"):
        hidden.extract()
    address, title = path.relative_to(html).as_posix(), _text(page.article.h1)
    names = _glossary(page.article)
    parts = page.article.select("section[id], dl.py")
    for part in parts:
        part.extract()  # from its parent, whose entry then holds only its own text
    for part in parts:
        heading = part.select_one("h1, h2, h3, h4, h5, dt")
        if heading and (anchor := part.get("id") or heading.get("id")):
            heading.extract()
            yield {
                "address": f"{address}#{anchor}",
                "page": title,
                "heading": _text(heading) if part.name == "section" else anchor,
                "names": names.get(str(anchor), []),
                "terms": " | ".join(map(_text, part.select("strong"))),
                "text": _text(part),
                "lesson": path.name == "README.html",
            }


def _glossary(article: Tag) -> dict[str, list[str]]:
    """By a section's anchor, the terms that the page's glossary sends there, in all their names."""
    names: dict[str, list[str]] = {}
    for row in article.select("section#glossary tbody tr"):
        if link := row.select_one("td:first-child a[href*='#']"):
            listed = ",".join(map(_text, row.select("td")[:-1]))
            anchor = str(link["href"]).partition("#")[2]
            names.setdefault(anchor, []).extend(filter(None, re.split(r" *[,;] *", listed)))
    return names


def _text(tag: Tag) -> str:
    return " ".join(tag.get_text().split())
