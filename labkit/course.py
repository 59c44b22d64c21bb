"""Where the course's own files are, in a clone and in an installed wheel."""

import os
import shutil
from pathlib import Path

from labkit.errors import InputError
from labkit.files import replacing

_PACKAGE = Path(__file__).resolve().parent
IS_CLONE = not (_PACKAGE / "bundled").is_dir()
ROOT = _PACKAGE.parent if IS_CLONE else _PACKAGE / "bundled"
"""The folder that holds `week-*` and, for instructors, `solutions`."""


def notebooks() -> list[Path]:
    """The notebooks that students receive, week by week, without anyone's own copies."""
    return sorted(p for p in ROOT.glob("week-*/*.ipynb") if not p.name.startswith("my-"))


def copy_data(week: str, *names: str) -> None:
    """Put a week's data files in the working folder, where a notebook's code looks for them."""
    for name in names:
        if os.path.exists(ours := ROOT / week / name):
            bring(ours, Path(name))
        elif not Path(name).exists():  # the grader brings the files itself, and hides the week
            raise InputError(f"Your copy of the course has no {week}/{name}. Update the course.")


def bring(ours: Path, theirs: Path) -> None:
    """Copy a file of the course, unless the student's is as new. One that differs is set aside."""
    if not theirs.exists() or ours.stat().st_mtime > theirs.stat().st_mtime:
        if theirs.exists() and theirs.read_bytes() != ours.read_bytes():
            earlier = theirs.with_name(f"my-{int(theirs.stat().st_mtime)}-{theirs.name}")
            print(f"The course has a newer {theirs.name}. Yours is now {theirs.rename(earlier)}.")
        with replacing(theirs) as draft:
            shutil.copyfile(ours, draft)
