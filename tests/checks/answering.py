"""Answers to try, and a notebook's namespace to put them in."""

import itertools
import linecache
import re
from functools import cache
from pathlib import Path

import pytest

from autograder import marking
from autograder.checks.answers import imports, model_answer
from autograder.checks.compiling import hidden_cases, keys
from autograder.course.labs import labs
from labkit.checks.exercises import load_exercises
from labkit.checks.trials import trial

CORPUS = Path(__file__).with_name("corpus")
SEEDS = ["", "first secret", "second secret"]
"""Stock nbgrader has no seed. A results folder has a secret one."""
EXERCISES = [(lab, name) for lab in labs() for name in labs()[lab].functions]
all_keys = cache(keys)
_numbers = itertools.count()


def notebook(lab, *cells):
    """A namespace with every exercise solved, and then these cells run."""
    namespace = {"__name__": "__main__"}
    solved = [model_answer(lab, name) for name in labs()[lab].functions]
    for source in (imports(lab), "from labkit import audit", *solved, *cells):
        name = f"<cell {next(_numbers)}>"
        linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
        exec(compile(source, name, "exec"), namespace)
    return namespace


def points(lab, name, cells, seed=""):
    return marking.mark(lab, name, notebook(lab, *cells), seed).points


def corpus(kind):
    """(lab, exercise, cells) for each right or wrong answer in `corpus/<lab>/<exercise>.py`."""
    found = []
    for path in sorted(CORPUS.glob("*/*.py")):
        header, *cells = re.split(r"^# %% ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
        lab, name = path.parent.name, path.stem
        for title, source in (cell.split("\n", 1) for cell in cells if cell.startswith(f"{kind}:")):
            found.append(pytest.param(lab, name, [header, source], id=f"{lab}-{name}-{title}"))
    return found


def is_caught(lab, name, cells, cases):
    """Whether a case costs points. It stops at the first, and so is quicker than a mark."""
    function, exercise = notebook(lab, *cells)[name], load_exercises(lab)[name]
    for case in cases:
        found = trial(function, exercise, case)
        if found.failed or found.slips:
            return True
    return False


@cache
def solved_cases(lab, name, seed):
    key = all_keys(lab)[name]
    return [key.solve(case) for case in hidden_cases(lab, key, seed)]
