"""Answers written from the students' notebooks alone, without sight of the solutions or checks.

They are model-written and model-labelled. Each file holds one exercise's answers, a cell each.
"""

import re
from pathlib import Path

import pytest

from autograder import marking
from labkit.checks import Tutor
from tests.checks.answering import notebook

FILES = sorted(Path(__file__).with_name("corpus").glob("*/*.py"))


def answers(path, kind):
    imports, *cells = re.split(r"^# %% ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    titled = (cell.split("\n", 1) for cell in cells if cell.startswith(f"{kind}:"))
    return [(title, imports, source) for title, source in titled]


def each(kind):
    return [
        pytest.param(
            path.parent.name, path.stem, cells, id=f"{path.parent.name}-{path.stem}-{title}"
        )
        for path in FILES
        for title, *cells in answers(path, kind)
    ]


def test_the_corpus_is_large():
    assert len(each("right")) >= 50
    assert len(each("wrong")) >= 100


@pytest.mark.parametrize(("lab", "name", "cells"), each("right"))
def test_a_right_answer_passes_with_full_marks(lab, name, cells):
    namespace = notebook(lab, *cells)
    mark = marking.mark(lab, name, namespace)
    assert mark.points == mark.max_points, mark.message
    assert Tutor(lab, namespace).verdict(name).outcome == "passed"


@pytest.mark.parametrize(("lab", "name", "cells"), each("wrong"))
def test_a_wrong_answer_loses_points_and_is_told_why(lab, name, cells):
    mark = marking.mark(lab, name, notebook(lab, *cells))
    assert mark.points < mark.max_points
    assert mark.message
