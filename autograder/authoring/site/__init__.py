"""The static site. Its pages are laid out as in the repository, so that their links still hold."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from autograder.authoring.site import notebooks, pages, search
from autograder.course.labs import labs
from labkit import orders
from labkit.errors import InputError
from labkit.orders import obtain

SOURCE = Path(__file__).with_name("source")
IGNORE = b"# Written by `autograder site`, which replaces the pages in this folder.\n*\n"
"""The site's own `.gitignore`, as its pages show rows of data. It also marks the folder as ours."""


def build(out: Path, seconds_per_cell: int) -> Path:
    """Write the site into `out`, and return its first page. If anything fails, `out` is kept."""
    mark = out / ".gitignore"
    if out.exists() and any(out.iterdir()) and not (mark.exists() and mark.read_bytes() == IGNORE):
        raise InputError(f"{out} is not empty and is not an earlier site. Name a new folder.")
    obtain.if_needed()
    data = orders.load()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        source, html = Path(scratch, "source").resolve(), Path(scratch, "html")
        shutil.copytree(SOURCE, source, ignore=shutil.ignore_patterns("__pycache__"))
        pages.write(source, data)
        for lab in labs().values():
            print(f"Running {lab.name} ...", flush=True)
            notebooks.write(lab, notebooks.run(lab, seconds_per_cell), source)
        pages.add_linked(source)
        print("Writing the pages ...", flush=True)
        _sphinx(source, html, data.simulated)
        search.write(html)
        out.mkdir(parents=True, exist_ok=True)
        mark.write_bytes(IGNORE)
        shutil.copytree(html, out, dirs_exist_ok=True)
    return out / "index.html"


def _sphinx(source: Path, html: Path, simulated: bool) -> None:
    options = ["--quiet", "--no-color", "--fail-on-warning", "-d", str(html.with_name("cache"))]
    options += ["--tag", "simulated"] if simulated else []
    done = subprocess.run(
        [sys.executable, "-m", "sphinx", *options, str(source), str(html)],
        env={**os.environ, "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        faults = done.stderr.replace(f"{source}{os.sep}", "").strip()
        raise InputError(f"The site was not written. Sphinx found these faults:\n{faults}")
