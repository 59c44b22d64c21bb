"""Where a release will be published, and the addresses that follow from that."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from labkit.errors import InputError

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
    requirement: str
    """What pip installs."""
    on_github: str = ""
    """OWNER/NAME/blob/BRANCH. Colab opens a notebook by a link only if it is on GitHub."""

    def page(self, path: str) -> str | None:
        return f"https://github.com/{self.on_github}/{path}" if self.on_github else None

    def in_colab(self, path: str) -> str:
        opens = f"github/{self.on_github}/{path}" if self.on_github else ""
        return f"https://colab.research.google.com/{opens}"


def parse(typed: str, folder: Path) -> Address:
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
