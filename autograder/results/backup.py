"""A second copy of each file in a folder of results that could not be made again.

A copy is gzipped, so it has a checksum, and it is written before its file. So where the two
differ, an intact copy is the right one.
"""

import contextlib
import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from labkit.files import write

EDITABLE = ("adjustments.csv", "pairs.csv", "course/nbgrader_config.py")
"""The instructor's own files, which come back only if they are gone or empty."""
EMPTY = 6
"""The most bytes that an editor saves for no text: a byte order mark and a line break."""


class Backup:
    def __init__(self, root: Path) -> None:
        self.root, self.folder = root, root / ".backup"

    def keep(self, path: Path, content: bytes) -> None:
        write(self._copy(path), gzip.compress(content, compresslevel=1))

    def forget(self, path: Path) -> None:
        self._copy(path).unlink(missing_ok=True)

    def complete(self, paths: Iterable[Path]) -> None:
        """Copy those that have no copy yet."""
        for path in paths:
            if not self._copy(path).exists() and path.is_file():
                self.keep(path, path.read_bytes())

    def keep_edits(self) -> None:
        """Call it once the instructor's own files have been read with no error."""
        for path in (self.root / name for name in EDITABLE):
            for saved in saved_as(path)[:1]:
                if saved.name.lower() == path.name and saved.read_bytes() != self._read(path):
                    self.keep(path, saved.read_bytes())

    @contextlib.contextmanager
    def rewriting(self, names: Iterable[str]) -> Iterator[None]:
        """For files that are made afresh. Their copies show whether somebody has typed in one."""
        paths = [self.root / name for name in names]
        for path in paths:
            self.forget(path)
        yield
        self.complete(paths)

    def restore(self) -> Iterator[str]:
        """Put back each file that is missing or is not as it was written, and say so."""
        for copy in sorted(self.folder.rglob("*.gz")):
            name = copy.relative_to(self.folder).with_suffix("").as_posix()
            if (content := self._read(path := self.root / name)) is None:
                copy.unlink()
                continue
            if name in EDITABLE:
                if saved_as(path):
                    continue
                yield f"{name} was missing or empty. To clear it, keep only its header."
            elif not path.exists():
                yield f"{name} was missing."
            elif path.read_bytes() != content:
                typed = " To take its marks in, use `autograder marks --add`."
                aside = self.set_aside(path)
                said = f"{name} was edited or damaged, and that version is now {aside}."
                yield said + typed * (name == "marks.csv")
            else:
                continue
            write(path, content)

    def set_aside(self, path: Path) -> Path:
        """Move a file out of the way. Nothing is deleted."""
        now = f"{datetime.now():%Y-%m-%d_%H%M%S_%f}"
        target = self.root / "set-aside" / now / path.relative_to(self.root)
        target.parent.mkdir(parents=True)
        return path.replace(target)

    def _copy(self, path: Path) -> Path:
        return self.folder / f"{path.relative_to(self.root)}.gz"

    def _read(self, path: Path) -> bytes | None:
        try:
            packed = self._copy(path).read_bytes()
            return gzip.decompress(packed) if packed else None
        except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error):
            return None


def saved_as(path: Path) -> list[Path]:
    """The file as a person may have saved it: in other capitals, or with another ending."""
    alike = rf"{path.stem}?(\.(csv|tsv|txt|xlsx?|ods|numbers|py))*"
    near = (other for other in path.parent.glob("*") if re.fullmatch(alike, other.name.lower()))
    return sorted(other for other in near if other.stat().st_size > EMPTY)
