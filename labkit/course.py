"""Where the course's own files are, in a clone and in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
IS_CLONE = not (_PACKAGE / "bundled").is_dir()
ROOT = _PACKAGE.parent if IS_CLONE else _PACKAGE / "bundled"
"""The folder that holds `week-*` and, for instructors, `solutions`."""


def notebooks() -> list[Path]:
    """The notebooks that students receive, week by week, without anyone's own copies."""
    return sorted(p for p in ROOT.glob("week-*/*.ipynb") if not p.name.startswith("my-"))
