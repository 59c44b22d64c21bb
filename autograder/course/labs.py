"""The labs, read from their one source each: `solutions/<lab>.py`."""

import json
import os
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import jupytext
from nbformat import NotebookNode, v4

from labkit import card, course
from labkit.errors import InputError
from labkit.work import cells
from labkit.work.cells import check_id

SOLUTIONS = course.ROOT / "solutions"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}

HIDDEN_TESTS = """
### BEGIN HIDDEN TESTS
from autograder.marking import points

points("{lab}", "{exercise}", globals())
### END HIDDEN TESTS"""

EXERCISE_LIMIT = "An answer that calls `labkit.audit` earns none of them."
BLANK_REVIEW = """\
{name} = dict(
    threshold=...,
    saving=(..., ...),
    calibrated=...,
    problem=...,
    where=...,
    act=...,
)"""
CRITERIA = "A complete answer meets each of these criteria:"
MODEL_ANSWERS = """\
*Learning alone?* Write each answer first. Then mark it with its criteria, and compare it with the
model answer in [the solved notebook](../solutions/{lab}.ipynb)."""
"""A cell under the first question. A release, which has no solved notebooks, leaves it out."""
COPY_DATA = """\
# This puts the lab's data files beside your notebook.
from labkit.course import copy_data

copy_data({arguments})"""
BEFORE_HAND_IN = """\
## Before you hand in

Run the cell below, and save when it asks you to (**Ctrl+S**, or **Cmd+S** on a Mac). It runs the
saved notebook from top to bottom, and tells you what is not finished and where your file is. This
notebook is the only file that you hand in."""

COUNTED = "counted.toml"
"""Beside the labs' sources, if the instructor wrote one: for a lab, the items that count."""
OPTIONAL = re.compile(r"## (\d+\. )?Optional\b")
CRITERION = re.compile(r"^[-*] +(\d+(?:\.\d+)?): +(.+(?:\n(?![-*] ).+)*)", re.MULTILINE)
GUIDE = "**Marking guide.**"


@dataclass(frozen=True)
class Criterion:
    points: float
    text: str


def criteria_in(cell: str) -> tuple[Criterion, ...]:
    """Those of a question's marking guide, each written as `- 1: The choice needs costs.`"""
    found = CRITERION.findall(cell.partition(GUIDE)[2])
    return tuple(Criterion(float(worth), " ".join(text.split())) for worth, text in found)


@dataclass(frozen=True)
class Lab:
    name: str
    week: str
    exercises: dict[str, float]
    """Autograded points by function name, in the lab's order."""
    questions: dict[str, float]
    """Points for each written answer, which a person marks."""
    source: NotebookNode
    """The cells as written, before nbgrader's metadata and the check cells are added."""
    path: Path
    """The source's file."""
    practice: tuple[str, ...] = ()
    """The exercises and questions that do not count in a grade."""
    data: Mapping[str, Path] = field(default_factory=dict)
    """The week's files that the lab's code reads, by their paths from the notebook."""

    @property
    def after(self) -> str:
        """The lab whose ending this one gives away, if its header names one."""
        return self.source.metadata.get("after", "")

    @property
    def is_review(self) -> bool:
        """Whether its exercises are cases to review, which `autograder.review` marks."""
        return bool(self.source.metadata.get("review"))

    @property
    def functions(self) -> list[str]:
        """The exercises that ask for a function, and so have checks in `autograder.checks`."""
        return [] if self.is_review else list(self.exercises)

    @property
    def solved_path(self) -> Path:
        return SOLUTIONS / f"{self.name}.ipynb"

    @property
    def student_path(self) -> Path:
        return course.ROOT / self.week / f"{self.name}.ipynb"

    def solution(self, exercise: str) -> str:
        """The source of an exercise's cell, with the model answer in it."""
        return next(c.source for c in self.source.cells if c.metadata.get("exercise") == exercise)

    def solved(self) -> NotebookNode:
        """A new copy of the master notebook, as nbgrader wants its source."""
        notebook = v4.new_notebook(
            metadata={
                "kernelspec": KERNEL,
                "language_info": {"name": "python"},
                "labkit": {"lab": self.name},
            }
        )
        for written in self.source.cells:
            if worth := self._worth(written):
                last = notebook.cells[-1] if notebook.cells else None
                if last and last.cell_type == "markdown" and not last.metadata:
                    last.source += f"\n\n{worth}"
                else:
                    notebook.cells.append(v4.new_markdown_cell(worth))
            notebook.cells += self._expand(written)
            if written.metadata.get("question", "") == next(iter(self.questions), None):
                notebook.cells.append(v4.new_markdown_cell(MODEL_ANSWERS.format(lab=self.name)))
        notebook.cells.append(v4.new_markdown_cell(BEFORE_HAND_IN))
        notebook.cells.append(generated(cells.HAND_IN, lab=self.name))
        seen: Counter[str] = Counter()
        for cell in notebook.cells:
            name = cell.metadata.get("nbgrader", {}).get("grade_id", cells.id_from(cell.source))
            cell.id = f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1
        return notebook

    def _worth(self, cell: NotebookNode) -> str:
        """What an exercise or a question is worth, and what earns those points."""
        if name := cell.metadata.get("exercise"):
            points, limit = self.exercises[name], EXERCISE_LIMIT * (name in self.functions)
        elif name := cell.metadata.get("question"):
            points, limit = self.questions[name], self.source.metadata.get("limit", "")
        else:
            return ""
        parts = [f"**{_in_words(points)}.**", limit, cell.metadata.get("limit")]
        if name in self.practice:
            parts = [cells.FOR_PRACTICE, cell.metadata.get("limit")]
        if criteria := criteria_in(cell.source):
            listed = "".join(f"\n- {each.text} ({_in_words(each.points)})" for each in criteria)
            parts.append(f"{CRITERIA}\n{listed}")
        return " ".join(filter(None, parts))

    def _expand(self, cell: NotebookNode) -> Iterator[NotebookNode]:
        if name := cell.metadata.get("exercise"):
            blank = {"blank": BLANK_REVIEW.format(name=name)} if self.is_review else {}
            yield v4.new_code_cell(cell.source, metadata=_graded(name, solution=True) | blank)
            check = generated(cells.CHECK, exercise=name)
            check.source += HIDDEN_TESTS.format(lab=self.name, exercise=name)
            check.metadata.update(_graded(check_id(name), False, points=self.exercises[name]))
            yield check
            if name in self.functions:
                yield generated(cells.HINT, exercise=name)
        elif name := cell.metadata.get("question"):
            metadata = _graded(name, solution=True, points=self.questions[name])
            text = self._card_rows(cell.source) if cell.metadata.get("card") else cell.source
            yield v4.new_markdown_cell(text, metadata=metadata)
        elif cell.cell_type == "code":
            yield from map(v4.new_code_cell, _calm_after_a_restart(cell.source))
        else:
            # A link to a page of the week must also work from a copy in the course's top folder.
            text = re.sub(r"\]\((?=[\w-]+\.md[#)])", f"](../{self.week}/", cell.source)
            yield v4.new_markdown_cell(text)

    def _card_rows(self, answer: str) -> str:
        """Each row under its prompt, marked so that nbgrader leaves students only the prompts."""
        if not (rows := card.rows_in(answer)):
            raise InputError(
                f"{self.path.name}: a question with card=true needs rows of the model card, "
                "as in: **Intended use.** To rank new orders."
            )
        return "\n\n".join(
            f"{card.prompt(row)}\n\n<!-- BEGIN SOLUTION -->\n\n{text}\n\n<!-- END SOLUTION -->"
            for row, text in rows.items()
        )


def generated(role: str, **fields: str) -> NotebookNode:
    """One of the code cells that the course adds to a lab's source."""
    return v4.new_code_cell(cells.TEMPLATES[role].format(**fields), id=role)


def _calm_after_a_restart(code: str) -> list[str]:
    """The cell, split so that each `if tutor.ready(...)` starts one and says what to run first."""
    first, *parts = re.split(r"(?m)^((?:#.*\n)*)if (?=tutor\.ready\()", code)
    guard = f'if "tutor" not in globals():\n    {cells.RESTARTED}\nelif '
    guarded = map(guard.join, zip(parts[::2], parts[1::2], strict=True))
    return [source.rstrip() for source in (first, *guarded) if source.strip()]


def _in_words(points: float) -> str:
    return f"{points:g} point{'s' * (points != 1)}"


def _graded(name: str, solution: bool, points: float | None = None) -> dict[str, Any]:
    fields = {"grade_id": name, "solution": solution, "locked": not solution, "task": False}
    marks = {"grade": False} if points is None else {"grade": True, "points": points}
    return {"nbgrader": {**fields, **marks, "schema_version": 3}}


def _points(source: NotebookNode, kind: str, path: Path) -> dict[str, float]:
    found: dict[str, float] = {}
    for cell in source.cells:
        if name := cell.metadata.get(kind):
            points = cell.metadata.get("points")
            if name in found or not isinstance(points, int | float) or points <= 0:
                raise InputError(
                    f"{path.name}: the {kind} {name} needs a name of its own and points above 0, "
                    f'as in: # %% {kind}="{name}" points=5'
                )
            found[name] = points
    return found


def _practice(source: NotebookNode, lab: str, counted: list[str] | None) -> tuple[str, ...]:
    """The items that the instructor does not count or, if they did not say, the optional ones."""
    is_optional, items = False, {}
    for cell in source.cells:
        if cell.cell_type == "markdown" and (parts := re.findall(r"(?m)^## .*", cell.source)):
            is_optional = bool(OPTIONAL.match(parts[-1]))
        if name := cell.metadata.get("exercise") or cell.metadata.get("question"):
            items[name] = is_optional
    if counted is None:
        return tuple(name for name in items if items[name])
    if not isinstance(counted, list) or not counted or any(str(n) not in items for n in counted):
        raise InputError(
            f"{COUNTED}: {lab} must be a list of one or more of these: {', '.join(items)}."
        )
    return tuple(name for name in items if name not in counted)


def _data(source: NotebookNode, week: Path) -> dict[str, Path]:
    """Each file of the week that the code names, and all that is in a folder which it names."""
    code = "\n".join(cell.source for cell in source.cells if cell.cell_type == "code")
    named = set(re.findall(r"""["'](?:\./)?([^"'/\n]+)(?=["'/])""", code))
    tops = [top for top in sorted(week.glob("[!.]*")) if top.name in named]
    files = [path for top in tops for path in (top, *sorted(top.rglob("[!.]*"))) if path.is_file()]
    # A lab also names the model card that it writes, and the week's pages are not data.
    return {p.relative_to(week).as_posix(): p for p in files if p.suffix not in (".md", ".ipynb")}


def labs() -> dict[str, Lab]:
    """Every lab by name: the files in `solutions/`, or $LABKIT_LABS, whose header names a week.

    They come week by week, and within a week by the `order` in their headers.
    """
    return _labs_in(Path(os.environ.get("LABKIT_LABS") or SOLUTIONS))


@cache
def _labs_in(folder: Path) -> dict[str, Lab]:
    counted, found = _counted(folder / COUNTED), []
    for path in sorted(folder.glob("*.py")):
        source = jupytext.read(path, fmt="py:percent")
        if week := source.metadata.get("week"):
            exercises, questions = (_points(source, k, path) for k in ("exercise", "question"))
            practice = _practice(source, path.stem, counted.pop(path.stem, None))
            if data := _data(source, course.ROOT / week):
                arguments = ", ".join(json.dumps(name) for name in (week, *data))
                first = [cell.cell_type for cell in source.cells].index("code")
                source.cells.insert(first, v4.new_code_cell(COPY_DATA.format(arguments=arguments)))
            found.append(Lab(path.stem, week, exercises, questions, source, path, practice, data))
    if counted:
        names = ", ".join(lab.name for lab in found)
        raise InputError(f"{COUNTED}: there is no lab called {min(counted)}. There are: {names}.")
    _refuse_namesakes(found)
    found.sort(key=lambda lab: (lab.week, lab.source.metadata.get("order", 0)))
    return {lab.name: lab for lab in found}


def _counted(path: Path) -> dict[str, list[str]]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise InputError(f'{COUNTED}: {error}. Write each line as lab = ["a", "b"].') from error


def _refuse_namesakes(found: list[Lab]) -> None:
    """A student keeps the notebooks of all weeks, and so their data files, in one folder."""
    seen: dict[str, Path] = {}
    for name, path in (each for lab in found for each in lab.data.items()):
        if seen.setdefault(name, path).read_bytes() != path.read_bytes():
            raise InputError(f"{seen[name]} and {path} differ. Give one of them another name.")
