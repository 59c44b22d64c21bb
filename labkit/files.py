"""Write files so that a full disk or a stopped command loses nothing, and git takes no secret."""

import contextlib
import secrets
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to. It replaces `path` when the block ends, unless the block fails."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(4)}.part")  # two processes may write one file
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write(path: Path, content: bytes) -> None:
    """Write a file whole or not at all."""
    with replacing(path) as draft:
        draft.write_bytes(content)


def keep_from_git(folder: Path) -> None:
    """Make the folder if need be, and keep `git add` from staging anything in it."""
    if not (folder / ".gitignore").exists():
        write(folder / ".gitignore", b"# Private: git must never take these files.\n*\n")
