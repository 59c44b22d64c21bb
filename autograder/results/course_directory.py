"""The nbgrader course directory. Each lab is an assignment with one notebook of the same name."""

import json
from collections.abc import Iterable
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4
from nbgrader.api import Gradebook

from autograder.course.masters import grade_id, master
from autograder.grading.intake import display
from autograder.grading.intake.notebooks import Cell
from autograder.grading.intake.rebuild import Rebuilt
from autograder.results import gradebook
from autograder.results.records import Record, write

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
    for folder in ("submitted", "exchange"):
        (course / folder).mkdir(exist_ok=True)
    for lab in labs:
        gradebook.add_lab(book, master(lab))
        write(
            course / "source" / lab / f"{lab}.ipynb", nbformat.writes(master(lab).solved).encode()
        )


def file_away(course: Path, book: Gradebook, record: Record, rebuilt: Rebuilt) -> None:
    """Leave a graded notebook where `nbgrader autograde` would have left it."""
    submitted, shown = rebuilt.notebook(outputs=False), _for_formgrader(record, rebuilt)
    before, now = _answers(_path(course, "submitted", record)), _sources(submitted.cells)
    changed = {name for name, source in before.items() if now.get(name) != source}
    answered = set(rebuilt.work())
    if record.files or rebuilt.has_stray_prose():
        answered |= set(rebuilt.master.lab.questions)  # a person must say that these are blank
    # The gradebook comes first: after a kill, the files must still show what has changed.
    gradebook.enter(book, record, answered, changed)
    for step, notebook in (("autograded", shown), ("submitted", submitted)):
        path = _path(course, step, record)
        write(path, json.dumps(notebook).encode())
        for name, text in record.companions.items():
            if name.endswith(".py") or name == "timestamp.txt" and gradebook.timestamp(record):
                write(path.with_name(name), text.encode())


def withdraw(course: Path, book: Gradebook, record: Record) -> None:
    """Take back the automatic marks of a notebook that gave way to one that cannot be graded."""
    if gradebook.has(book, record):
        gradebook.enter(book, record, answered=(), changed=())


def is_filed(course: Path, book: Gradebook, record: Record) -> bool:
    return _path(course, "autograded", record).exists() and gradebook.has(book, record)


def _path(course: Path, step: str, record: Record) -> Path:
    return course / step / record.key / record.lab / f"{record.lab}.ipynb"


def _answers(path: Path) -> dict[str, str]:
    return (
        _sources(nbformat.from_dict(json.loads(path.read_bytes())).cells) if path.exists() else {}
    )


def _sources(cells: list[NotebookNode]) -> dict[str, str]:
    return {grade_id(cell): cell.source for cell in cells if grade_id(cell)}


def _for_formgrader(record: Record, rebuilt: Rebuilt) -> NotebookNode:
    """With the student's own saved outputs, our verdicts, and their Markdown files at the end."""
    notebook, checks = rebuilt.notebook(outputs=True), rebuilt.master.checks
    for cell in notebook.cells:
        if record.marks and (exercise := checks.get(grade_id(cell))):
            mark = record.marks[exercise]
            verdict = f"{mark.points:g} of {mark.max_points:g} points. {mark.message}"
            cell.outputs = [NotebookNode(output_type="stream", name="stdout", text=verdict)]
    for name, text in record.companions.items():
        if name.endswith(".md"):
            page = display.prose(Cell(False, f"---\n\n**Also handed in: {name}**\n\n{text}"))
            notebook.cells.append(v4.new_markdown_cell(page, id=f"file-{len(notebook.cells)}"))
    return notebook
