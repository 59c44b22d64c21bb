"""Planted copies are found, and nothing else is."""

import random
import re
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest

from autograder.checks.answers import model_answer
from autograder.course.guides import guides
from autograder.course.labs import labs
from autograder.course.masters import editions, master
from autograder.results import similar
from autograder.results.records import Results
from autograder.results.similar import work
from labkit.work import cells
from tests.by_hand.made_up import graded, independent, notebook, printed, rows, showing

TESTS = Path(__file__).parents[1]
SOLUTIONS, LESSON = "our solutions", "the lesson"
PLANTED = {
    "byte for byte": "Sample 01",
    "one answer": "Sample 02",
    "other figures": "Sample 03",
    "some words changed": "Sample 04",
    "in another question": "Sample 05",
    "in a file": "Sample 06",
    "renamed code": "Sample 07",
    "same id": "Sample 08",
    "solved notebook": SOLUTIONS,
    "first solved notebook": SOLUTIONS,
    "model code": SOLUTIONS,
    "model answer": SOLUTIONS,
    "first model answer": SOLUTIONS,
    "lesson": LESSON,
}


def own_words(number):
    return {name: answers[number - 1] for name, answers in independent().items()}


def own_code(number):
    """A draw from the right answers that the checks are tested with."""
    chance, found = random.Random(number), {}
    for name in labs()["lab"].exercises:
        corpus = (TESTS / "checks/corpus/lab" / f"{name}.py").read_text("utf-8")
        found[name] = chance.choice(re.findall(r"(?ms)^# %% right.*?\n(.*?)(?=^# %%|\Z)", corpus))
        if number == 7:  # who has a habit of their own
            found[name] = found[name].replace("):\n", "):\n    print('Working')\n", 1)
    return found


def with_id(made, typed):
    source = cells.TEMPLATES[cells.ID].format(typed=repr(typed))
    made.cells.insert(0, {"cell_type": "code", "source": source, "metadata": {}, "outputs": []})
    return made


def independent_class():
    for number in range(1, 25):
        made = notebook("lab", **own_words(number), **own_code(number))
        yield f"Sample {number:02}", with_id(made, f"ab{number}")
    short = ("cost_per_order", "cheapest_threshold", "break_even_precision", "percentile_interval")
    summary = " ".join(f"line {word} of a summary" for word in "abcdefghij")
    card = (TESTS / "promises/005ef18/MODEL_CARD.md").read_text("utf-8")
    for twin in "ab":
        yield f"untouched {twin}", notebook("lab")
        yield (
            f"short functions {twin}",
            notebook("lab", **{n: model_answer("lab", n) for n in short}),
        )
        question = f"{guides('lab')['the_future'].question} No idea, says {twin}."
        yield f"repeats the question {twin}", notebook("lab", the_future=question)
        quoting = notebook("lab", the_trade=f"{twin}: {summary}")
        yield f"quotes the output {twin}", showing(quoting, "the_trade", printed(summary))
        yield f"generated card {twin}", {"a.ipynb": notebook("lab"), "MODEL_CARD.md": card}


def planted_class():
    then = editions("lab")[-1].cells
    kinds = {True: "code", False: "markdown"}
    first = {
        "cells": [{"cell_type": kinds[c.is_code], "source": c.solved or c.source} for c in then]
    }
    [old] = [cell.solved for cell in then if cell.name == "the_future"]
    lesson = max(work.lesson("lab").texts["README.md"].split("\n\n"), key=lambda p: p.count(". "))
    changed = own_words(4)["the_threshold"].split()
    changed[7::8] = ["really"] * len(changed[7::8])
    renamed = {
        n: re.sub(r"\b(y|frame)\b", r"my_\1", c) + "\n    # mine" for n, c in own_code(7).items()
    }
    yield from {
        "byte for byte": dict(independent_class())["Sample 01"],
        "one answer": notebook("lab", the_trade=own_words(2)["the_trade"]),
        "other figures": notebook(
            "lab", the_trade=own_words(3)["the_trade"].replace("2", "7").upper()
        ),
        "some words changed": notebook("lab", the_threshold=" ".join(changed)),
        "in another question": notebook(
            "lab", how_sure="I think so. " + own_words(5)["the_threshold"]
        ),
        "in a file": {"a.ipynb": notebook("lab"), "answers.md": own_words(6)["the_trade"]},
        "renamed code": notebook("lab", **renamed),
        "same id": with_id(notebook("lab", the_trade="Mine."), " AB8"),
        "solved notebook": master("lab").solved,
        "first solved notebook": {"lab.ipynb": first},
        "model code": notebook(
            "lab", **{n: model_answer("lab", n) for n in labs()["lab"].exercises}
        ),
        "model answer": notebook("lab", the_trade=guides("lab")["the_trade"].model_answer),
        "first model answer": notebook("lab", the_future=old.split("\n\n")[0]),
        "lesson": notebook("lab", how_sure=lesson),
    }.items()


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    students = [*independent_class(), *planted_class()]
    return Results(graded(tmp_path_factory.mktemp("class"), students))


def test_every_planted_copy_is_found_and_no_independent_student_is_listed(results):
    found = {(each.student, each.like) for each in similar.likenesses(results, results)}
    assert set(PLANTED.items()) <= found
    expected = {*PLANTED.items(), *((source, copy) for copy, source in PLANTED.items())}
    ours = {student for student, source in PLANTED.items() if source in (SOLUTIONS, LESSON)}
    assert {pair for pair in found - expected if pair[0] not in ours} == set()


def test_the_evidence_is_side_by_side_and_changes_no_status(results):
    [found] = [
        each
        for each in similar.likenesses(results, results)
        if each.student == "in another question"
    ]
    assert re.fullmatch(r"\d+ words in shared passages, in how_sure", found.evidence)
    [passage] = found.passages
    assert passage.theirs == passage.other == own_words(5)["the_threshold"]
    listed = {row["student"]: row for row in rows(results.root / "similar.csv")}
    assert listed["byte for byte"]["evidence"].startswith("identical notebooks")
    statuses = {row["student"]: row["status"] for row in rows(results.root / "grades.csv")}
    assert statuses["byte for byte"] == statuses["one answer"] == "graded"


def test_partners_are_not_listed(results):
    def together(key, other, lab):
        return {key, other} == {"byte for byte", "Sample 01"}

    listed = {each.student for each in similar.likenesses(results, results, together)}
    assert "one answer" in listed and not listed & {"byte for byte", "Sample 01"}


def test_a_lab_is_compared_again_only_when_a_notebook_changed(results):
    before = similar.likenesses(results, results)
    with mock.patch.object(similar, "compare", wraps=similar.compare) as compare:
        assert similar.likenesses(results, results) == before and not compare.called
        changed = [replace(r, sample_id="new") if r.key == "one answer" else r for r in results]
        assert similar.likenesses(results, changed) == before and compare.called


def test_everyone_in_a_large_ring_has_a_few_others_to_be_compared_with():
    ring = [set(range(50))] * 500
    for number, others in enumerate(similar.closest(ring)):
        assert len(others) == 5 and number not in others
