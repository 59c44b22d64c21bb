"""Answers in many styles, model-written and model-labelled. A file holds one exercise's answers."""

from collections import Counter

import pytest

from autograder import marking
from autograder.course.labs import labs
from labkit.checks import Tutor, versions
from labkit.checks.exercises import load_exercises
from tests.checks.answering import (
    EXERCISES,
    SEEDS,
    corpus,
    is_caught,
    notebook,
    points,
    solved_cases,
)

pytestmark = pytest.mark.usefixtures("no_shrinking")

# Floating-point error decides on which inputs this one fails, and so how many points it loses.
BY_CHANCE = {"credit-lab-slice_report-wrong: wrongly rejected rebuilt from the rate and cut down"}


@pytest.mark.parametrize("kind", ["right", "wrong"])
def test_a_lab_with_a_corpus_has_several_answers_to_each_exercise(kind):
    counts = Counter(answer.values[:2] for answer in corpus(kind))
    covered = {lab for lab, _ in counts}
    assert [e for e in EXERCISES if e[0] in covered and counts[e] < 3] == []
    assert counts.total() >= 100


@pytest.mark.parametrize(("lab", "name", "cells"), corpus("right"))
def test_a_right_answer_earns_full_marks(lab, name, cells):
    namespace = notebook(lab, *cells)
    mark = marking.mark(lab, name, namespace)
    assert mark.points == mark.max_points, mark.message
    if versions.PANDAS_2:  # where the student's own check is stricter than the grader
        assert Tutor(lab, namespace).verdict(name).message == ""


@pytest.mark.parametrize(("lab", "name", "cells"), corpus("wrong"))
def test_a_wrong_answer_is_caught(lab, name, cells):
    cases = [*load_exercises(lab)[name].cases, *solved_cases(lab, name, "")]
    assert is_caught(lab, name, cells, cases)


@pytest.mark.slow
@pytest.mark.parametrize(("lab", "name", "cells"), corpus("right"))
def test_a_right_answer_earns_full_marks_under_secret_seeds(lab, name, cells):
    assert {points(lab, name, cells, seed) for seed in SEEDS[1:]} == {labs()[lab].exercises[name]}


@pytest.mark.slow
@pytest.mark.parametrize(("lab", "name", "cells"), corpus("wrong"))
def test_a_wrong_answer_loses_the_same_points_under_each_seed(lab, name, cells, request):
    marks = [marking.mark(lab, name, notebook(lab, *cells), seed) for seed in SEEDS[1:]]
    assert len({mark.points for mark in marks}) == 1 or request.node.callspec.id in BY_CHANCE
    assert all(mark.points < mark.max_points and mark.message for mark in marks)
