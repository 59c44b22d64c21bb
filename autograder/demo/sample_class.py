"""A made-up class, as Canvas would pack it: right answers, known mistakes and broken files."""

import copy
import json
import random
import zipfile
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from nbformat import NotebookNode, v4

from autograder.checks.answers import model_answer, wrong_answers
from autograder.course.labs import labs
from autograder.course.masters import grade_id, master

WRITTEN = "A sample answer. The figures above show it, and the smallest slices need more data."
known_mistakes = cache(wrong_answers)


def answered(lab: str, answers: Mapping[str, str]) -> NotebookNode:
    """The students' notebook, with these sources in the cells of these names."""
    notebook = copy.deepcopy(master(lab).released)
    for cell in notebook.cells:
        cell.source = answers.get(grade_id(cell), cell.source)
    return notebook


def attempt(lab: str, seed: int) -> NotebookNode:
    """One student's try. A few mistakes are common, and the last exercises are often left out."""
    chance = random.Random(f"{lab} {seed}")
    skill, exercises = chance.uniform(0.55, 1), list(labs()[lab].exercises)
    reached = len(exercises) - chance.choice([0, 0, 0, 0, 1, 2])
    answers = {name: WRITTEN for name in labs()[lab].questions if chance.random() < 0.9}
    for name in exercises[:reached]:
        answers[name] = model_answer(lab, name)
        wrong = list(known_mistakes(lab).get(name, {}).values())
        if labs()[lab].is_review:
            wrong = [f'{answers[name]}\n{name}["problem"] = "{said}"' for said in ("none", "drift")]
        if wrong and chance.random() > skill:
            [answers[name]] = chance.choices(wrong, [1 / (i + 1) ** 2 for i in range(len(wrong))])
    notebook = answered(lab, answers)
    scratch = v4.new_code_cell(f"tried = [n / 10 for n in range({seed})]\nlen(tried)", id="scratch")
    notebook.cells.insert(chance.randrange(1, len(notebook.cells)), scratch)
    return notebook


def write_download(path: Path, students: int = 12) -> None:
    """Everyone hands in the longest lab, some with a mishap. Every sixth does the others too."""
    main, *others = sorted(
        (name for name in labs() if labs()[name].exercises), key=lambda n: -len(labs()[n].exercises)
    )
    mishaps = dict(enumerate(MISHAPS, start=4))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for seed in range(1, students + 1):
            files = mishaps.get(seed, _as_it_is)(main, attempt(main, seed))
            for lab in others if seed % 6 == 1 else ():
                files |= _as_it_is(lab, attempt(lab, seed))
            late = "_LATE" if seed % 10 == 3 else ""
            for number, (name, text) in enumerate(files.items()):
                archive.writestr(f"sample{seed:02}{late}_{100 + seed}_{seed}{number}_{name}", text)


def _as_it_is(lab: str, notebook: NotebookNode) -> dict[str, str]:
    return {f"my-{lab}.ipynb": json.dumps(notebook, indent=1)}


def _beside_the_untouched(lab: str, notebook: NotebookNode) -> dict[str, str]:
    untouched = json.dumps(master(lab).released)
    return {f"{lab} (1).ipynb": json.dumps(notebook), f"{lab}.ipynb": untouched}


def _without_metadata(lab: str, notebook: NotebookNode) -> dict[str, str]:
    for number, cell in enumerate(notebook.cells):
        cell.metadata, cell.id = {}, f"cell-{number}"
    return _as_it_is(lab, notebook)


def _with_a_copied_cell(lab: str, notebook: NotebookNode) -> dict[str, str]:
    first = _first_answer(notebook)
    notebook.cells.insert(notebook.cells.index(first), first)
    return _as_it_is(lab, notebook)


def _with_an_endless_loop(lab: str, notebook: NotebookNode) -> dict[str, str]:
    cell = _first_answer(notebook)
    cell.source = f"def {grade_id(cell)}(*args, **kwargs):\n    while True:\n        pass"
    return _as_it_is(lab, notebook)


def _with_a_syntax_error(lab: str, notebook: NotebookNode) -> dict[str, str]:
    cell = _first_answer(notebook)
    cell.source = cell.source.replace("):\n", ")\n", 1)
    return _as_it_is(lab, notebook)


def _with_conflict_markers(lab: str, notebook: NotebookNode) -> dict[str, str]:
    text = json.dumps(notebook, indent=1).replace(
        "\n", "\n<<<<<<< HEAD\n=======\n>>>>>>> main\n", 1
    )
    return {f"{lab}.ipynb": text}


def _as_a_pdf(lab: str, notebook: NotebookNode) -> dict[str, str]:
    return {f"{lab}.pdf": "%PDF-1.7"}


def _first_answer(notebook: NotebookNode) -> NotebookNode:
    return next(cell for cell in notebook.cells if cell.cell_type == "code" and grade_id(cell))


MISHAPS: tuple[Callable[[str, NotebookNode], dict[str, str]], ...] = (
    _beside_the_untouched,
    _without_metadata,
    _with_an_endless_loop,
    _with_a_copied_cell,
    _with_a_syntax_error,
    _with_conflict_markers,
    _as_a_pdf,
)
