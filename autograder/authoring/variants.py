"""What an instructor's choices change in the released notebooks and pages."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import unquote

import nbformat

from autograder.authoring.address import Address
from autograder.course.labs import generated
from labkit.errors import InputError
from labkit.work import cells, editions

CODE_OR_LINK = re.compile(r"(`+).*?\1|!?\[(?P<text>[^\]]*)\]\((?P<target>[^)\s]+)\)", re.DOTALL)
LOADS_DATA = re.compile(r"\b(orders|credit)\.load\(")
RESULTS = re.compile(r"<!-- results -->(?:(?!<!-- results -->).)*?<!-- /results -->", re.DOTALL)
HELD_BACK = "*Your instructor is holding back these results. You will find them in the lab.*"


@dataclass(frozen=True)
class Variant:
    labs: tuple[str, ...] = ()
    """The labs to release. Empty for all of them."""
    lesson_results: bool = True
    personal: bool = False
    address: Address | None = None


def notebook(content: bytes, path: str, variant: Variant) -> bytes:
    """A student's notebook, with the cells that this variant adds under its title."""
    if not variant.address and not variant.personal:
        return content
    copy, added = nbformat.reads(content.decode(), as_version=4), []
    if address := variant.address:
        added.append(generated(cells.SET_UP, requirement=address.requirement))
        for cell in copy.cells:
            if cell.cell_type == "markdown":
                cell.source = _with_published_links(cell.source, path, address)
    code = [cell for cell in copy.cells if cell.cell_type == "code"]
    if variant.personal and any(LOADS_DATA.search(cell.source) for cell in code):
        added.append(generated(cells.ID, typed='""'))
    first = copy.cells.index(code[0])
    copy.cells[first:first] = added
    return nbformat.writes(editions.stamped(copy)).encode() + b"\n"


def without_results(files: dict[str, bytes]) -> dict[str, bytes]:
    """The files without the passages that are marked as results, or the charts that they show.

    A lesson that marks none is left out whole, because any part of it may be a result.
    """
    kept = {}
    for name, content in files.items():
        if name.endswith(".md"):
            text, count = RESULTS.subn(HELD_BACK, content.decode())
            if re.search(r"<!--\s*/?results\s*-->", text):
                raise InputError(f"In {name}, a <!-- results --> or <!-- /results --> has no pair.")
            if not count and re.fullmatch(r"week-[^/]*/README\.md", name):
                continue
            content = text.encode()
        kept[name] = content
    pages = b"".join(content for name, content in kept.items() if name.endswith((".md", ".ipynb")))
    return {
        name: content
        for name, content in kept.items()
        if "/figures/" not in name or name.partition("/")[2].encode() in pages
    }


def without_dead_links(markdown: str, page: str, released: Collection[str]) -> str:
    """The page, with each link to a file that students don't get reduced to its text."""

    def fixed(link: re.Match[str]) -> str:
        path = _linked_file(link, page)
        alive = path in (None, ".") or any(f"{name}/".startswith(f"{path}/") for name in released)
        return link[0] if alive else link["text"]

    return CODE_OR_LINK.sub(fixed, markdown)


def _with_published_links(markdown: str, page: str, address: Address) -> str:
    """On Colab or a hub, no lesson lies beside the notebook."""

    def published(link: re.Match[str]) -> str:
        if not (path := _linked_file(link, page)) or not (url := address.page(path)):
            return link[0]
        return link[0].replace(f"]({link['target'].partition('#')[0]}", f"]({url}")

    return CODE_OR_LINK.sub(published, markdown)


def _linked_file(link: re.Match[str], page: str) -> str | None:
    target = (link["target"] or "").partition("#")[0]
    if not target or ":" in target:
        return None
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(target)))
