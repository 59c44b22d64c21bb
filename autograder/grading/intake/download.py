"""The files in a download, be it a zip or a folder. Nothing is unpacked to disk or changed."""

import contextlib
import io
import re
import stat
import time
import zipfile
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import IO

from labkit.errors import InputError

FILE_BYTES = 100 * 2**20
DOWNLOAD_BYTES = 8 * 2**30
INNER_ZIP_BYTES = 2**30
MOST_FILES = 100_000
CLUTTER = re.compile(r"\..*|__MACOSX|__pycache__|site-packages|Thumbs\.db|desktop\.ini")


class Unreadable(Exception):
    """One file cannot be used. The message completes a sentence that begins with its name."""


@dataclass(frozen=True, slots=True)
class File:
    parts: tuple[str, ...]
    opener: Callable[[], IO[bytes]] | None
    """None for an empty folder."""
    size: int = 0
    saved_at: float = 0
    """When the zip or the disk says that it was last changed, in seconds since 1970."""
    attachment: tuple[str, str] = ("", "")
    """Canvas's id and name of the file, or of the zip that held it."""

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    def read(self, most: int = FILE_BYTES) -> bytes:
        if self.opener is None:
            return b""
        try:
            with self.opener() as file:
                content = file.read(most + 1)
        except Unreadable:
            raise
        except Exception as error:  # each kind of compression has errors of its own
            cause = error.strerror if isinstance(error, OSError) else str(error)
            locked = "encrypted" in str(error)
            raise Unreadable("needs a password" if locked else f"is damaged ({cause})") from error
        if len(content) > FILE_BYTES:
            raise Unreadable(f"is over the limit of {FILE_BYTES >> 20} MB for one file")
        return content


@contextlib.contextmanager
def opened(source: Path, skip: Collection[Path] = ()) -> Iterator[list[File]]:
    if source.is_dir():
        yield sorted(_in_folder(source.resolve(), skip), key=lambda file: file.parts)
    elif not source.exists():
        raise InputError(f"There is no {source}. Give the platform's zip, or a folder of students.")
    elif source.suffix.lower() == ".ipynb":
        yield [_on_disk((_tidy(source.name),), source)]
    else:
        try:
            archive = _zip(source)
            files = _in_zip(archive, DOWNLOAD_BYTES)
        except Unreadable as error:
            raise InputError(f"{source} {error}. Nothing was graded.") from error
        with archive:
            yield files


def unzipped(file: File) -> list[File]:
    """The files in a zip that a student handed in."""
    inside = _in_zip(_zip(io.BytesIO(file.read())), INNER_ZIP_BYTES)
    return [
        replace(file, parts=file.parts + each.parts, opener=each.opener, size=each.size)
        for each in inside
        if each.opener
    ]


def _zip(source: Path | IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise Unreadable("is not a zip, or was cut short") from error


def _in_zip(archive: zipfile.ZipFile, most_bytes: int) -> list[File]:
    entries = archive.infolist()
    if len(entries) > MOST_FILES:
        raise Unreadable(f"has more than {MOST_FILES:,} files")
    if sum(entry.file_size for entry in entries) > most_bytes:
        raise Unreadable(f"unpacks to more than {most_bytes >> 30} GB")
    files = []
    for entry in entries:
        name = entry.filename.replace("\\", "/")
        parts = tuple(_tidy(part) for part in name.split("/") if part not in ("", "."))
        if ".." in parts or re.match(r"/|[A-Za-z]:/", name) and parts:
            raise Unreadable(f"names a path outside itself ({name[:100]!r})")
        kept = tuple(takewhile(lambda part: not CLUTTER.fullmatch(part), parts))
        if kept and kept != parts:
            files.append(File(kept, None))  # a student who handed in only clutter gets a row
        elif kept:
            opener: Callable[[], IO[bytes]] = partial(archive.open, entry)
            if stat.S_ISLNK(entry.external_attr >> 16):
                opener = _refuse_link
            saved_at = time.mktime((*entry.date_time, 0, 0, -1))
            is_folder = name.endswith("/")
            files.append(File(parts, None if is_folder else opener, entry.file_size, saved_at))
    parents = {file.parts[:depth] for file in files for depth in range(len(file.parts))}
    leaves = [file for file in files if file.opener or file.parts not in parents]
    return sorted(leaves, key=lambda file: file.parts)


def _in_folder(folder: Path, skip: Collection[Path], above: tuple[str, ...] = ()) -> Iterator[File]:
    try:
        paths = [p for p in folder.iterdir() if not CLUTTER.fullmatch(p.name) and p not in skip]
    except OSError:
        if not above:
            raise
        yield File((*above, "the folder"), partial(_open, folder))
        return
    if above and not paths:
        yield File(above, None)
    for path in paths:
        parts = (*above, _tidy(path.name))
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            yield File(parts, _refuse_link)  # it could point at the solutions, or a classmate
        elif path.is_dir():
            yield from _in_folder(path, skip, parts)
        else:
            yield _on_disk(parts, path)


def _on_disk(parts: tuple[str, ...], path: Path) -> File:
    facts = path.stat()
    return File(parts, partial(_open, path), facts.st_size, facts.st_mtime)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _refuse_link() -> IO[bytes]:
    raise Unreadable("is a link or a special file, and those are not followed")


def _tidy(name: str) -> str:
    """With nothing that a terminal would act on."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", name)
