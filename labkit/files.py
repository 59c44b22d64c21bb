"""Write files so that a full disk or a stopped command loses nothing, and git takes no secret."""

import contextlib
import hashlib
import itertools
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


def write_unless_edited(path: Path, text: str, seal: str) -> Path:
    """Write a file that people may edit, and return where it went.

    `seal` is the file's layout, with a place for its `{text}` and a comment for its `{digest}`.
    An edited file is kept, and the text goes beside it, as NAME.new, then NAME.new2 and so on.
    """
    endings = itertools.chain(["", ".new"], (f".new{number}" for number in itertools.count(2)))
    names = (path.with_stem(path.stem + ending) for ending in endings)
    target = next(name for name in names if not is_edited(name, seal))
    write(target, _sealed(text, seal).encode())
    return target


def is_edited(path: Path, seal: str) -> bool:
    """Whether the file is there, and is not as `write_unless_edited` left it."""
    if not path.exists():
        return False
    found = path.read_text(encoding="utf-8", errors="replace")
    before, after = map(len, _sealed("\0", seal).split("\0"))
    return found != _sealed(found[before : len(found) - after], seal)


def _sealed(text: str, seal: str) -> str:
    # The digest travels inside the file, so a copied or committed file is still recognised.
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return seal.format(text=text, digest=hashlib.sha256(text.encode()).hexdigest()[:16])


def keep_from_git(folder: Path, *ours: str) -> None:
    """Make the folder if need be, and keep `git add` from staging anything in it.

    A folder with a `.gitignore` of its own has only the files that match `ours` added to that.
    """
    path = folder / ".gitignore"
    rules = path.read_bytes() if path.exists() else b""
    wanted = [f"/{name}".encode() for name in ours] if rules.strip() and ours else [b"*"]
    if missing := [rule for rule in wanted if {rule, b"*"}.isdisjoint(rules.splitlines())]:
        note = b"# Private: git must never take these files."
        write(path, b"\n".join([*rules.splitlines(), note, *missing, b""]))
