"""Write the students' repository: the course without its answers, hidden tests or grader."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath

import jinja2

import labkit
from autograder.authoring import build, installable, variants
from autograder.authoring.variants import Variant, without_dead_links
from autograder.course.labs import labs
from labkit import course
from labkit.errors import InputError

# Only what is named here is released, so a new kind of file stays private until someone adds it.
COPIED = (
    "week-*/**/*",
    "datasets/*.md",
    "docs/evaluate.md",
    "requirements/student.txt",
    ".gitattributes",
    ".gitignore",
    "hatch_build.py",
    "LICENSE",
    "start.py",
)
PACKAGE = Path(labkit.__file__).resolve().parent
README = Path(__file__).with_name("students_readme.md.jinja")
RECORD = ".release.json"
"""The checksum of each released file: how the next release knows what it may replace."""

PRIVATE = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)|\*\*Marking guide\.")
WHOLE_COURSE = Variant()


def contents(variant: Variant = WHOLE_COURSE) -> dict[str, bytes]:
    """Every file of the students' repository, by its path there."""
    if course.IS_CLONE and (stale := build.stale()):
        names = ", ".join(path.relative_to(course.ROOT).as_posix() for path in stale)
        raise InputError(f"Out of date or edited by hand: {names}. Run `autograder build` first.")
    files = _read(course.ROOT, (path for pattern in COPIED for path in course.ROOT.glob(pattern)))
    for name, content in files.items():
        if name.startswith("week-") and PRIVATE.search(content):
            raise InputError(f"{name} holds answers or hidden tests. Move it, or name it my-...")
    helper = (path for path in PACKAGE.rglob("*") if not path.is_relative_to(PACKAGE / "bundled"))
    files |= _read(PACKAGE.parent, helper) | installable.files()
    for path in course.notebooks():
        name = path.relative_to(course.ROOT).as_posix()
        if variant.labs and path.stem not in variant.labs:
            del files[name]
            files.pop(f"labkit/checks/visible/{path.stem}.jsonl", None)
        elif path.stem in labs():
            files[name] = variants.notebook(files[name], name, variant)
    weeks = {name.split("/")[0] for name in files if name.endswith(".ipynb")}
    files = {k: v for k, v in files.items() if k.split("/")[0] in weeks or k[:5] != "week-"}
    if not variant.lesson_results:
        files = variants.without_results(files)
    files["README.md"] = _readme(files, variant).encode()
    for name in files:
        if name.endswith(".md"):
            files[name] = without_dead_links(files[name].decode(), name, files).encode()
    return files


def labs_in(folder: Path) -> list[str]:
    """The labs of the release in a folder."""
    return [Path(name).stem for name in _earlier(folder.resolve()) if name.endswith(".ipynb")]


def release(folder: Path, variant: Variant = WHOLE_COURSE) -> int:
    """Write the repository into `folder`, and return its number of files.

    A later release replaces the earlier one's files and touches nothing else, `.git` included.
    """
    folder = folder.resolve()
    if any(folder.is_relative_to(inside) for inside in (PACKAGE, *course.ROOT.glob("week-*"))):
        raise InputError(f"{folder} is inside what gets released. Choose a folder elsewhere.")
    earlier, files = _earlier(folder), contents(variant)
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


def _read(root: Path, paths: Iterable[Path]) -> dict[str, bytes]:
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file() and not any(map(_is_personal, path.relative_to(root).parts[1:]))
    }


def _is_personal(name: str) -> bool:
    return name.startswith(("my-", ".")) or name == "__pycache__"


def _readme(files: Collection[str], variant: Variant) -> str:
    notebooks = [PurePosixPath(name) for name in files if name.endswith(".ipynb")]
    # In each week the main lab is first, and the project is last.
    notebooks.sort(key=lambda path: (path.parent, path.stem != "lab", "lab" not in path.stem, path))
    text = README.read_text(encoding="utf-8")
    template = jinja2.Template(text, keep_trailing_newline=True, trim_blocks=True)
    return template.render(notebooks=notebooks, address=variant.address, personal=variant.personal)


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
