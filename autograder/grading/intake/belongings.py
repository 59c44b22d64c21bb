"""The files that come with a notebook: where its code finds each, and whose model card it is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from autograder.course.labs import labs
from autograder.course.masters import editions
from autograder.grading.intake.download import File, Unreadable
from labkit.text import text_of

MOST_FILES = 500
MOST_BYTES = 100 * 2**20
"""Of all the files beside one notebook, together."""
DATA = (".csv", ".tsv", ".parquet", ".feather", ".gz", ".zip", ".pkl", ".joblib", ".npy", ".sqlite")
CARD_BYTES = 200_000
CARD = re.compile(r".*model[ _-]?card.*\.md", re.IGNORECASE)
# What Canvas and browsers add to the name of a file that they have seen before.
RENAMED = re.compile(r"(?P<stem>.+?)(?:-(?P<a>\d{1,2})| ?\((?P<b>\d{1,2})\))(?P<ending>\.\w+)")
PORTABLE = re.compile(r"[^:\\]{1,80}")


@dataclass(frozen=True)
class Belonging:
    file: File
    paths: tuple[str, ...] = ()
    for_marker: bool = True
    is_card: bool = False


def is_data(file: File) -> bool:
    """Whether it is surely not something that a marker would read."""
    return file.name.lower().endswith(DATA)


def within_limits(files: Sequence[File]) -> tuple[list[File], list[File]]:
    """The files that are kept, and those that are left out: first data, then the far and large."""
    kept: list[File] = []
    left_out, size = [], 0
    for file in sorted(files, key=lambda file: (is_data(file), len(file.parts), file.size)):
        if len(kept) < MOST_FILES and size + file.size <= MOST_BYTES:
            kept.append(file)
            size += file.size
        else:
            left_out.append(file)
    return sorted(kept, key=lambda file: file.parts), left_out


def folder_of(file: File) -> tuple[str, ...]:
    """Where a file is once each zip is unpacked in its place."""
    return tuple(part for part in file.parts[:-1] if not part.lower().endswith(".zip"))


def is_below(file: File, folder: tuple[str, ...]) -> bool:
    return folder_of(file)[: len(folder)] == folder


def placed(notebook: File, files: Sequence[Belonging]) -> list[Belonging]:
    """The files, each with its paths from the notebook. No two have the same path."""
    home = folder_of(notebook)
    wanted = sorted(
        (rank, index, path)
        for index, each in enumerate(files)
        for rank, path in _paths(each.file, home)
    )
    taken: dict[PurePosixPath, int] = {}
    folders: set[PurePosixPath] = set()
    for _, index, path in wanted:
        if path not in taken and path not in folders and taken.keys().isdisjoint(path.parents):
            taken[path] = index
            folders.update(path.parents)
    return [
        replace(each, paths=tuple(str(path) for path, owner in taken.items() if owner == index))
        for index, each in enumerate(files)
    ]


def _paths(file: File, home: tuple[str, ...]) -> Iterator[tuple[int, PurePosixPath]]:
    """The paths that a file may have had at home. The lowest rank has the best claim to each."""
    folder, name = folder_of(file), file.parts[-1]
    if not all(PORTABLE.fullmatch(part) for part in (*folder, name)):
        return
    if is_below(file, home):
        rank, path = 0, PurePosixPath(*folder[len(home) :], name)
    elif not folder:
        rank, path = 1, PurePosixPath(name)  # handed in loose, beside a zip with the notebook
    else:
        return
    yield rank, path
    if copy := RENAMED.fullmatch(name):
        yield 200 - int(copy["a"] or copy["b"]), path.with_name(copy["stem"] + copy["ending"])


def labs_of_card(file: File) -> list[str] | None:
    """The labs whose model card a file may be: one, or all. None if it is not a card."""
    if not CARD.fullmatch(file.parts[-1]):
        return None
    try:
        heading = re.search(r"^# Model card: (.*)", text_of(file.read(CARD_BYTES)), re.MULTILINE)
    except Unreadable:
        return None
    title = heading[1].removesuffix(" (simulated data)").strip() if heading else ""
    # A lab's own code names the folder that it writes its card in, and gives the card its title.
    signs = [f'"{folder}{end}' for folder in folder_of(file)[-1:] for end in ("/MODEL_CARD", '")')]
    signs += [f'"{title}"'] * bool(title) + ["write_report("] * (", from " in title)
    code = {lab: "\n".join(c for each in editions(lab) for c in each.code) for lab in labs()}
    for sign in signs:
        if len(owners := [lab for lab in code if sign in code[lab]]) == 1:
            return owners
    return list(code)
