"""Write the students' repository: the course without its answers, hidden tests or grader."""

import dataclasses
import hashlib
import json
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import jinja2

import labkit
from autograder import review
from autograder.authoring import build, installable, variants
from autograder.authoring.variants import Address, Variant
from autograder.course.labs import labs
from labkit import course
from labkit.errors import InputError
from labkit.files import write
from labkit.review import SAMPLE
from labkit.review.cases import PUBLISHED_LESSON, Pool

# A new kind of file stays private until someone names it here.
COPIED = ("requirements/student.txt", ".gitattributes", "hatch_build.py", "LICENSE", "start.py")
IF_LINKED = ("week-*/**/*", "datasets/*.md", "docs/evaluate.md")
"""One of these is released only if a released page or notebook links to it, or a lab reads it."""
PACKAGE = Path(labkit.__file__).resolve().parent
README = Path(__file__).with_name("students_readme.md.jinja")
RECORD = ".release.json"

PRIVATE = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)|\*\*Marking guide\.")


@dataclass(frozen=True)
class Released:
    """What a folder remembers of the release in it."""

    variant: Variant
    checksums: dict[str, str]
    """Of each file: how the next release knows what it may replace."""


def first_variant() -> Variant:
    """The labs that give away no other lab's ending, and no results."""
    return Variant(tuple(name for name, lab in labs().items() if not lab.after))


def contents(variant: Variant) -> dict[str, bytes]:
    """Every file of the students' repository, by its path there."""
    if course.IS_CLONE and (stale := build.stale()):
        names = ", ".join(path.relative_to(course.ROOT).as_posix() for path in stale)
        raise InputError(f"Out of date or edited by hand: {names}. Run `autograder build` first.")
    files = {name: (course.ROOT / name).read_bytes() for name in COPIED} | installable.files()
    files |= {name: (PACKAGE.parent / name).read_bytes() for name in _helper(variant)[0]}
    for lab in (labs()[name] for name in variant.labs if labs()[name].is_review):
        if variant.draw != SAMPLE:
            files[f"labkit/review/{Pool.file(variant.draw)}"] = review.opened(variant.draw)[0]
        if lesson := variant.address and variant.address.page(f"{lab.week}/README.md"):
            files[f"labkit/review/{PUBLISHED_LESSON.name}"] = lesson.encode()
    pages = _pages(variant)
    for name, content in pages.items():
        if PRIVATE.search(content):
            raise InputError(f"{name} holds answers or hidden tests. Remove the link to it.")
    for name in (name for name in pages if name.endswith(".md")):
        text = variants.without_dead_links(pages[name].decode(), name, files.keys() | pages)
        pages[name] = text.encode()
    return files | pages


def strays(variant: Variant) -> list[str]:
    """The files that lie among the course's own, and that no release would publish."""
    used = _pages(dataclasses.replace(variant, labs=tuple(labs()), lesson_results=True))
    unused = [name for name in _linkable() if name not in used]
    return sorted(n for n in unused if not n.endswith("/slider.json")) + _helper(variant)[1]


def release(folder: Path, variant: Variant) -> int:
    """Write the repository into `folder`, and return its number of files.

    A later release replaces the earlier one's files and touches nothing else, `.git` included.
    """
    folder = folder.resolve()
    if any(folder.is_relative_to(inside) for inside in (PACKAGE, *course.ROOT.glob("week-*"))):
        raise InputError(f"{folder} is inside what gets released. Choose a folder elsewhere.")
    before, files = earlier(folder), contents(variant)
    checksums = {name: _checksum(content) for name, content in sorted(files.items())}
    present = {name for name in {*before.checksums, *files} if (folder / name).exists()}
    if edited := [
        name
        for name in sorted(present)
        if _checksum((folder / name).read_bytes())
        not in (before.checksums.get(name), checksums.get(name))
    ]:
        raise InputError(
            f"Changed in {folder} since the last release: {', '.join(edited)}. Nothing was "
            "written. Make such changes in the course, delete the changed copies, and try again."
        )
    _keep(Released(variant, before.checksums), folder)  # one that is cut short can be run again
    for name in present - set(files):
        (folder / name).unlink()
    for name, content in files.items():
        write(folder / name, content)
    _keep(Released(variant, checksums), folder)
    return len(files)


def earlier(folder: Path) -> Released:
    """The release in `folder`. It has no files if the folder is new or holds only git."""
    folder = folder.resolve()
    if not (folder / RECORD).exists():
        if folder.exists() and {path.name for path in folder.iterdir()} - {".git", ".DS_Store"}:
            raise InputError(
                f"{folder} is not empty and is not an earlier release. Name a new one."
            )
        return Released(first_variant(), {})
    try:
        saved = dict(json.loads((folder / RECORD).read_bytes()))
        if "checksums" not in saved:
            saved = {"checksums": saved, "variant": _variant_of_format_1(saved, folder)}
        fields = saved["variant"]
        variant = Variant(
            tuple(name for name in labs() if name in fields["labs"]),
            fields["lesson_results"],
            fields["personal"],
            fields["address"] and Address(**fields["address"]),
            fields.get("draw", SAMPLE),
        )
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(
            f"{folder / RECORD} is damaged. Restore it, or name a new folder."
        ) from error
    inside = (
        name for name in saved["checksums"] if (folder / name).resolve().is_relative_to(folder)
    )
    return Released(variant, {name: saved["checksums"][name] for name in inside})


def _variant_of_format_1(names: Iterable[str], folder: Path) -> dict[str, object]:
    """That record held only checksums, so the choices are read from the notebooks.

    Nothing shows whether the lesson's results were asked for, so they are held back.
    """
    notebooks = [folder / name for name in names if name.endswith(".ipynb")]
    text = "".join(path.read_text(encoding="utf-8") for path in notebooks if path.exists())
    installs = re.search(r'%pip install --quiet \\"(.+?)\\"', text)
    return {
        "labs": [path.stem for path in notebooks],
        "lesson_results": False,
        "personal": "personal.use(" in text,
        "address": installs and vars(variants.address(installs[1], folder)),
    }


def _pages(variant: Variant) -> dict[str, bytes]:
    """The README, the labs with their lessons and data, and all that these link to."""
    chosen, linkable = [labs()[name] for name in variant.labs], _linkable()
    files = {f"{lab.week}/{lab.name}.ipynb": variants.notebook(lab, variant) for lab in chosen}
    files["README.md"] = _readme(files, variant).encode()
    waiting = list(variants.linked_files(files["README.md"].decode(), "README.md"))
    for lab in chosen:
        files |= {f"{lab.week}/{name}": path.read_bytes() for name, path in lab.data.items()}
        given = json.loads(lab.student_path.read_bytes())["cells"]
        prose = "\n".join("".join(c["source"]) for c in given if c["cell_type"] == "markdown")
        waiting += variants.linked_files(prose, f"{lab.week}/{lab.name}")
    others = {f"{lab.week}/{lab.name}.ipynb" for lab in labs().values()}
    while waiting:
        if (name := waiting.pop()) in files or name in others or name not in linkable:
            continue
        if not name.endswith(".md"):
            files[name] = linkable[name].read_bytes()
            continue
        whole = linkable[name].read_text(encoding="utf-8")
        if page := whole if variant.lesson_results else variants.without_results(whole, name):
            files[name] = page.encode()
            waiting += variants.linked_files(page, name)
    return files


def _linkable() -> dict[str, Path]:
    return _named(
        course.ROOT, (path for pattern in IF_LINKED for path in course.ROOT.glob(pattern))
    )


def _helper(variant: Variant) -> tuple[list[str], list[str]]:
    """The files of `labkit` to release, and those that git shows to be no part of it."""
    inside = (path for path in PACKAGE.rglob("*") if not path.is_relative_to(PACKAGE / "bundled"))
    names, stray = sorted(_named(PACKAGE.parent, inside)), set()
    if (PACKAGE.parent / ".git").exists():
        command = ["git", "ls-files", "-z", "--others", "labkit"]
        listed = subprocess.run(command, cwd=PACKAGE.parent, capture_output=True)
        if listed.returncode:
            raise InputError(f"git cannot list the course's files: {listed.stderr.decode()}")
        stray = set(listed.stdout.decode().split("\0"))
    # What belongs to one lab is named after it, and need not be committed yet.
    owners = {name: PurePosixPath(name).stem.replace("_", "-") for name in names}
    held_back = {n for n in names if n.endswith(".jsonl") and owners[n] not in variant.labs}
    stray = {name for name in names if name in stray and owners[name] not in labs()}
    return [name for name in names if name not in stray | held_back], sorted(stray)


def _named(root: Path, paths: Iterable[Path]) -> dict[str, Path]:
    """The files among these by their paths from `root`, less anyone's own and hidden ones."""
    named = {path.relative_to(root).as_posix(): path for path in paths if path.is_file()}
    return {n: path for n, path in named.items() if not re.search(r"/(my-|\.|__pycache__)", n)}


def _readme(notebooks: Iterable[str], variant: Variant) -> str:
    text = README.read_text(encoding="utf-8")
    template = jinja2.Template(text, keep_trailing_newline=True, trim_blocks=True)
    paths = list(map(PurePosixPath, notebooks))
    return template.render(notebooks=paths, address=variant.address, personal=variant.personal)


def _keep(released: Released, folder: Path) -> None:
    write(folder / RECORD, json.dumps(dataclasses.asdict(released), indent=0).encode() + b"\n")


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
