"""An instructor's choices for a release, and what they change in its notebooks and pages."""

import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat

from autograder.course.labs import MODEL_ANSWERS, Lab, generated
from labkit.errors import InputError
from labkit.review import SAMPLE
from labkit.work import cells

CODE_OR_LINK = re.compile(r"(`+).*?\1|!?\[(?P<text>[^\]]*)\]\((?P<target>[^)\s]+)\)", re.DOTALL)
HTML_LINK = re.compile(r"""<(?:img|a)\b[^<>]*?\b(?:src|href)=["']([^"']+)""")
SAMPLES_DATA = re.compile(r"\b((orders|credit)\.load|personal\.sample)\(")
RESULTS = re.compile(r"<!-- results -->(?:(?!<!-- results -->).)*?<!-- /results -->", re.DOTALL)
HELD_BACK = "*Your instructor is holding back these results. You will find them in the lab.*"

GITHUB = re.compile(
    r"(?:https?://(?:www\.)?|ssh://git@|git@)?github\.com[/:](?P<repository>[\w.-]+/[\w.-]+?)"
    r"(?:\.git)?(?:(?:/tree/|@)(?P<branch>[\w./-]+?))?/?",
    re.ASCII | re.IGNORECASE,
)
# The address goes into a command in each notebook, so it may hold nothing that a shell reads.
URL = re.compile(r"(https?|file)://[\w.~%+/:@-]+", re.ASCII)
ARCHIVES = (".whl", ".zip", ".tar.gz")


@dataclass(frozen=True)
class Address:
    """Where a release will be published."""

    requirement: str
    """What pip installs."""
    on_github: str = ""
    """OWNER/NAME/blob/BRANCH. Colab opens a notebook by a link only if it is on GitHub."""

    def page(self, path: str) -> str | None:
        return f"https://github.com/{self.on_github}/{path}" if self.on_github else None

    def in_colab(self, path: str) -> str:
        opens = f"github/{self.on_github}/{path}" if self.on_github else ""
        return f"https://colab.research.google.com/{opens}"


def address(typed: str, folder: Path) -> Address:
    """The address as an instructor typed it, for the release in `folder`."""
    url = typed.strip().removeprefix("git+")
    if found := GITHUB.fullmatch(url):
        repository, branch = found["repository"], found["branch"]
        requirement = f"git+https://github.com/{repository}" + (f"@{branch}" if branch else "")
        return Address(requirement, f"{repository}/blob/{branch or _branch(folder)}")
    if Path(url).is_absolute():
        url = Path(url).as_uri()
    if not URL.fullmatch(url):
        raise InputError(
            f"{typed!r} is not an address that pip can install from. Give the repository's, as in "
            "https://github.com/OWNER/NAME, or that of a wheel."
        )
    if urlsplit(url).username:
        raise InputError("Every student would see the user name or password in that address.")
    return Address(url if url.endswith(ARCHIVES) else f"git+{url.rstrip('/')}")


def _branch(folder: Path) -> str:
    """The branch of the clone that the release is written into, if it is one."""
    head = folder / ".git" / "HEAD"
    text = head.read_text(encoding="utf-8") if head.is_file() else ""
    return text.partition("refs/heads/")[2].strip() or "main"


@dataclass(frozen=True)
class Variant:
    labs: tuple[str, ...]
    lesson_results: bool = False
    personal: bool = False
    address: Address | None = None
    draw: str = SAMPLE
    """The name of the review lab's marked cases."""


def is_sampled(lab: Lab) -> bool:
    """Whether a student's id would change the lab's data."""
    return any(SAMPLES_DATA.search(c.source) for c in lab.source.cells if c.cell_type == "code")


def notebook(lab: Lab, variant: Variant) -> bytes:
    """The students' notebook, with the cells that this variant adds under its title."""
    copy, added = nbformat.read(lab.student_path, as_version=4), []
    copy.cells = [c for c in copy.cells if c.source != MODEL_ANSWERS.format(lab=lab.name)]
    for cell in copy.cells if lab.is_review else ():
        cell.source = cell.source.replace(f'DRAW = "{SAMPLE}"', f'DRAW = "{variant.draw}"')
    if published := variant.address:
        added.append(generated(cells.SET_UP, requirement=published.requirement))
        for cell in (cell for cell in copy.cells if cell.cell_type == "markdown"):
            cell.source = _with_published_links(cell.source, f"{lab.week}/{lab.name}", published)
    if variant.personal and is_sampled(lab):
        added.append(generated(cells.ID, typed='""'))
    first = [cell.cell_type for cell in copy.cells].index("code") if added else 0
    copy.cells[first:first] = added
    return nbformat.writes(copy).encode() + b"\n"


def without_results(markdown: str, page: str) -> str | None:
    """The page without the passages that are marked as results.

    None for a lesson that marks none, because any part of it may be a result.
    """
    text, count = RESULTS.subn(HELD_BACK, markdown)
    if re.search(r"<!--\s*/?results\s*-->", text):
        raise InputError(f"In {page}, a <!-- results --> or <!-- /results --> has no pair.")
    return None if not count and re.fullmatch(r"week-[^/]*/README\.md", page) else text


def linked_files(markdown: str, page: str) -> Iterator[str]:
    """The path of each file of the course that a page shows, or links to."""
    targets = [link["target"] for link in CODE_OR_LINK.finditer(markdown)]
    return filter(None, (_file(each, page) for each in targets + HTML_LINK.findall(markdown)))


def without_dead_links(markdown: str, page: str, released: Collection[str]) -> str:
    """The page, with each link to a file that students don't get reduced to its text."""

    def fixed(link: re.Match[str]) -> str:
        path = _file(link["target"], page)
        alive = path in (None, ".") or any(f"{name}/".startswith(f"{path}/") for name in released)
        return link[0] if alive else link["text"]

    return CODE_OR_LINK.sub(fixed, markdown)


def _with_published_links(markdown: str, page: str, published: Address) -> str:
    """On Colab or a hub, no lesson lies beside the notebook."""

    def fixed(link: re.Match[str]) -> str:
        if not (path := _file(link["target"], page)) or not (url := published.page(path)):
            return link[0]
        return link[0].replace(f"]({link['target'].partition('#')[0]}", f"]({url}")

    return CODE_OR_LINK.sub(fixed, markdown)


def _file(target: str | None, page: str) -> str | None:
    target = (target or "").partition("#")[0]
    if not target or ":" in target:
        return None
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(target)))
