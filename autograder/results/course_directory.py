"""The nbgrader course directory. Each lab is an assignment with one notebook of the same name."""

import json
import re
import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook

from autograder.course.marks import SEED_FILE
from autograder.course.masters import master
from autograder.results import gradebook
from autograder.results.records import Record, Results
from labkit import text
from labkit.files import write

CONFIG = """\
# Start nbgrader and JupyterLab in this folder. Your own settings can go below.
from autograder import stock

c = get_config()
stock.configure(c)
c.Exchange.root = "exchange"  # unused, unless you hand work out through nbgrader's exchange
"""


def is_ours(course: Path) -> bool:
    config = course / "nbgrader_config.py"
    return config.exists() and b"stock.configure" in config.read_bytes()


def set_up(course: Path, book: Gradebook, labs: Iterable[str]) -> None:
    """Bring these labs' sources and gradebook entries up to date, and keep all else."""
    if not (course / "nbgrader_config.py").exists():
        write(course / "nbgrader_config.py", CONFIG.encode())
    secret_seed(course)
    for folder in ("submitted", "exchange"):
        (course / folder).mkdir(exist_ok=True)
    for lab in labs:
        gradebook.add_lab(book, master(lab))
        write(
            course / "source" / lab / f"{lab}.ipynb", nbformat.writes(master(lab).solved).encode()
        )


def secret_seed(course: Path) -> str:
    """The seed of the hidden cases. It is made once, so that a regrade gives the same marks."""
    path = course / SEED_FILE
    if not path.exists() or not path.read_bytes().strip():
        write(path, f"{new_seed()}\n".encode())
    return text.decode(path.read_bytes(), name=str(path)).text.strip()


def new_seed() -> str:
    return secrets.token_hex(16)


def file_away(results: Results, record: Record, notebooks: Mapping[str, NotebookNode]) -> None:
    """Leave a notebook where nbgrader would have, for each step: `submitted` and `autograded`."""
    beside = {
        path: results.file(record, kept).read_bytes()
        for kept in record.files
        for path in kept.paths
        if re.fullmatch(r"\w+\.py", path)
    }
    if record.timestamp:
        beside["timestamp.txt"] = f"{record.timestamp.replace('T', ' ')} UTC".encode()
    for step, notebook in notebooks.items():
        path = results.filed(record, step)
        write(path, json.dumps(notebook).encode())
        for name, content in beside.items():
            write(path.with_name(name), content)


def is_filed(results: Results, book: Gradebook, record: Record) -> bool:
    return results.filed(record).exists() and gradebook.has(book, record)
