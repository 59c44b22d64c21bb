"""Answers in every style get across the line, and get the verdict that they get in one process."""

from collections import defaultdict
from itertools import zip_longest

import pytest

from autograder.course.labs import labs
from autograder.demo.sample_class import answered
from autograder.grading.judge import Limits
from tests.checks.answering import corpus


@pytest.fixture(scope="module")
def limits():
    return Limits()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["right", "wrong"])
@pytest.mark.parametrize(
    "lab", [name for name, lab in labs().items() if lab.exercises and not lab.is_review]
)
def test_the_corpus(mark, lab, kind):
    answers = defaultdict(list)
    for answer in corpus(kind):
        if answer.values[0] == lab:
            _, name, cells = answer.values
            answers[name].append((name, answer.id, "\n".join(cells)))
    misjudged = []
    for some in zip_longest(*answers.values()):
        some = list(filter(None, some))
        marks = mark(answered(lab, {name: source for name, _, source in some})).marks
        misjudged += [
            (title, marks[name].message)
            for name, title, _ in some
            if (marks[name].outcome == "passed") != (kind == "right")
        ]
    assert answers and misjudged == []
