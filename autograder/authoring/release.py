"""Write the students' repository: the course without its answers, hidden tests or grader."""

import hashlib
import json
import posixpath
import re
import tomllib
from collections.abc import Collection, Iterable
from pathlib import Path
from urllib.parse import unquote

import labkit
from autograder.authoring import build
from labkit import course
from labkit.errors import InputError

# Only what is named here is released, so a new kind of file stays private until someone adds it.
COPIED = (
    "week-*/**/*",
    "datasets/*.md",
    "docs/evaluate.md",
    "requirements/run.txt",
    ".gitattributes",
    ".gitignore",
    "environment.yml",
    "LICENSE",
    "start.py",
)
PACKAGE = Path(labkit.__file__).resolve().parent
README = Path(__file__).with_name("students_readme.md")
RECORD = ".release.json"
"""The checksum of each released file: how the next release knows what it may replace."""

PYPROJECT = """\
[build-system]
requires = ["hatchling>=1.26"]
build-backend = "hatchling.build"

[project]
name = "{name}"
version = "{version}"
requires-python = "{python}"
license = "{license}"
dependencies = {dependencies}

[project.scripts]
labkit = "labkit.cli:main"

[tool.hatch.build.targets.wheel]
packages = ["labkit"]
"""

PRIVATE = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)|\*\*Marking guide\.")
CODE_OR_LINK = re.compile(r"(`+).*?\1|!?\[(?P<text>[^\]]*)\]\((?P<target>[^)\s]+)\)", re.DOTALL)


def contents() -> dict[str, bytes]:
    """Every file of the students' repository, by its path there."""
    if course.IS_CLONE and (stale := build.stale()):
        names = ", ".join(path.relative_to(course.ROOT).as_posix() for path in stale)
        raise InputError(f"Out of date or edited by hand: {names}. Run `autograder build` first.")
    files = _read(course.ROOT, (path for pattern in COPIED for path in course.ROOT.glob(pattern)))
    for name, content in files.items():
        if name.startswith("week-") and PRIVATE.search(content):
            raise InputError(f"{name} holds answers or hidden tests. Move it, or name it my-...")
    helper = (path for path in PACKAGE.rglob("*") if not path.is_relative_to(PACKAGE / "bundled"))
    files |= _read(PACKAGE.parent, helper)
    files |= {"README.md": _readme(files).encode(), "pyproject.toml": _pyproject().encode()}
    for name in files:
        if name.endswith(".md"):
            files[name] = without_dead_links(files[name].decode(), name, files).encode()
    return files


def release(folder: Path) -> int:
    """Write the repository into `folder`, and return its number of files.

    A later release replaces the earlier one's files and touches nothing else, `.git` included.
    """
    folder = folder.resolve()
    if any(folder.is_relative_to(inside) for inside in (PACKAGE, *course.ROOT.glob("week-*"))):
        raise InputError(f"{folder} is inside what gets released. Choose a folder elsewhere.")
    earlier, files = _earlier(folder), contents()
    record = {name: _checksum(content) for name, content in sorted(files.items())}
    present = {name for name in {*earlier, *files} if (folder / name).exists()}
    if edited := [
        name
        for name in sorted(present)
        if _checksum((folder / name).read_bytes()) not in (earlier.get(name), record.get(name))
    ]:
        raise InputError(
            f"Changed in {folder} since the last release: {', '.join(edited)}. Nothing was "
            "written. Make such changes in the course, delete the changed copies, and try again."
        )
    folder.mkdir(parents=True, exist_ok=True)
    _keep(earlier, folder)  # so that a first release which is cut short can be run again
    for name in present - set(files):
        (folder / name).unlink()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    _keep(record, folder)
    return len(files)


def without_dead_links(markdown: str, page: str, released: Collection[str]) -> str:
    """The page, with each link to a file that students don't get reduced to its text."""

    def mended(match: re.Match[str]) -> str:
        target = (match["target"] or "").partition("#")[0]
        if not target or ":" in target:
            return match[0]
        path = posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(target)))
        alive = path == "." or any(f"{name}/".startswith(f"{path}/") for name in released)
        return match[0] if alive else match["text"]

    return CODE_OR_LINK.sub(mended, markdown)


def _read(root: Path, paths: Iterable[Path]) -> dict[str, bytes]:
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file() and not any(map(_is_personal, path.relative_to(root).parts[1:]))
    }


def _is_personal(name: str) -> bool:
    return name.startswith(("my-", ".")) or name == "__pycache__"


def _readme(files: Collection[str]) -> str:
    rows = []
    for week in sorted({notebook.parent.name for notebook in course.notebooks()}):
        lesson = f"[{week}]({week}/README.md)" if f"{week}/README.md" in files else week
        names = [path.stem for path in course.notebooks() if path.parent.name == week]
        copies = ", ".join(f"`my-{name}.ipynb`" for name in sorted(names, key=lambda n: n != "lab"))
        rows.append(f"| {lesson} | {copies} |")
    return README.read_text(encoding="utf-8").replace("{weeks}", "\n".join(rows))


def _pyproject() -> str:
    ours = tomllib.loads((course.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    listed = json.dumps(ours["dependencies"], indent=4)
    return PYPROJECT.format_map({**ours, "python": ours["requires-python"], "dependencies": listed})


def _earlier(folder: Path) -> dict[str, str]:
    """The record of the release in `folder`; empty if the folder is new or holds only git."""
    if not (folder / RECORD).exists():
        if folder.exists() and {path.name for path in folder.iterdir()} - {".git", ".DS_Store"}:
            raise InputError(
                f"{folder} is not empty and is not an earlier release. Name a new one."
            )
        return {}
    try:
        record = dict(json.loads((folder / RECORD).read_bytes()))
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{folder / RECORD} is damaged. Restore it, or name a new folder."
        ) from error
    return {k: v for k, v in record.items() if (folder / k).resolve().is_relative_to(folder)}


def _keep(record: dict[str, str], folder: Path) -> None:
    (folder / RECORD).write_bytes(json.dumps(record, indent=0).encode() + b"\n")


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
