"""Which statements run. The cells before `answer` are the student's, unless they are in GIVEN."""

import pytest

from autograder.grading.running import plan
from autograder.grading.running.job import Job

GIVEN = ["import math", "data = load()", "draw(data)", "data['score'] = 1", "slow = resample(data)"]


def chosen(cells, answer):
    cells = [*GIVEN, *cells, answer, ""]
    job = Job(cells, answers={"f": len(cells) - 2}, checks={"f": len(cells) - 1})
    lines = plan.lines_of(job, GIVEN)
    route = plan.routes(job, lines)["f"]
    return [line.statement for line in lines if line in route.lines]


@pytest.mark.parametrize(
    "cells",
    [
        ["K = [1]"],
        ["K = []", "K.append(1)"],
        ["K = [0]", "K[0] += 1"],
        ["K = []", "other = K", "other += [1]"],
        ["K = []", "def fill(x):\n    x.append(1)", "fill(K)"],
        ["K = []", "def fill():\n    K.append(1)", "def start():\n    fill()", "start()"],
        ["def start():\n    global K\n    K = [1]", "start()"],
        ["K = []", "def note(g):\n    K.append(g())", "@note\ndef one():\n    return 1"],
        ["one = 1", "class Box:\n    one = one", "K = [Box.one]"],
        ["class Box:\n    n = 0", "Box.n = 1", "K = [Box.n]"],
        ["def g():\n    return g.n", "g.n = 1", "K = [g()]"],
        ["for n in range(2):\n    K = [n]"],
        ["[(K := [n]) for n in range(2)]"],
        ["globals()['K'] = [1]"],
        ["one = 1", "K = eval('[one]')"],
        ["from operator import *", "K = [add(0, 1)]"],
        ["%%capture\nK = [1]"],
        ["%time K = [1]"],
        ["  K = [1]"],
    ],
)
def test_what_is_chosen_gives_the_answer_what_it_needs(cells):
    namespace = {}
    for statement in chosen(cells, "def f():\n    return K"):
        exec(statement.text, namespace)
    assert namespace["f"]() == [1]


def test_charts_trials_and_data_are_skipped():
    cells = ["LIMIT = 1", "print(f(data), LIMIT)", "while True:\n    pass"]
    texts = [s.text for s in chosen(cells, "def f(data):\n    return data + LIMIT\nf(slow)")]
    assert texts == ["import math", "LIMIT = 1", "def f(data):\n    return data + LIMIT"]


def test_a_global_of_the_lab_brings_what_makes_it_but_not_what_draws_it():
    texts = [s.text for s in chosen([], "def f():\n    return data")]
    assert texts[:-1] == ["import math", "data = load()", "data['score'] = 1"]


def test_a_name_in_a_query_is_needed():
    texts = [s.text for s in chosen(["limit = 1"], "def f(x):\n    return x.query('a > @limit')")]
    assert "limit = 1" in texts
