"""Known mistakes are named, and unknown ones are shown on a small input."""

import pytest

from autograder import marking
from autograder.checks.answers import edited, specs
from labkit.checks import Tutor
from tests.checks.answering import EXERCISES, notebook

COST = "def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1):\n    "


def said(cell, name="cost_per_order", lab="lab"):
    return Tutor(lab, notebook(lab, cell)).verdict(name)


@pytest.mark.parametrize(("lab", "name"), EXERCISES)
def test_each_known_mistake_loses_points_and_gets_its_own_message(lab, name):
    spec = specs(lab)[name]
    assert len({mistake.message for mistake in spec.mistakes}) == len(spec.mistakes) >= 4
    for mistake in spec.mistakes:
        namespace = notebook(lab, edited(lab, name, mistake.edit))
        seen, mark = Tutor(lab, namespace).verdict(name), marking.mark(lab, name, namespace)
        assert mark.points < mark.max_points, mistake.label
        # The check says that the main idea is right only when the mark agrees.
        assert (seen.outcome == "partial") == (mark.points >= 0.6 * mark.max_points), mistake.label
        assert seen.mistake == mark.mistake == mistake.label
        for message in (seen.message, mark.message):
            assert message.startswith("On this input:")
            assert mistake.message in message


@pytest.mark.parametrize(("lab", "name"), EXERCISES)
def test_each_exercise_has_two_or_three_hints(lab, name):
    assert len(specs(lab)[name].hints) in (2, 3)


def test_a_message_has_the_input_both_values_the_cause_and_the_idea():
    swapped = "return sum(1 if a > b else 10 if a < b else 0 for a, b in zip(y, flagged)) / len(y)"
    message = said(COST + swapped).message
    assert "y = [1, 1, 0, 0, 0]\n    flagged = [False, False, True, False, False]" in message
    assert "You returned 2.4. It should be 4.2." in message
    assert "Which mistake is the expensive one?" in message
    assert "Revisit: a miss is late and not flagged" in message


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("print(4.2)", "returned None"),
        ("return '4.2'", "returned a str. It should be one number."),
        ("return y, flagged", "returned a tuple of 2"),
        ("cost = 0\n    return 1 / cost", "line 3 of your cell:\n\n    return 1 / cost"),
        ("return np.mean(y, axis=3)", "return np.mean(y, axis=3)"),
        ("return mises", "check the spelling"),
        ("raise SystemExit", "stopped with SystemExit"),
    ],
)
def test_a_result_that_cannot_be_compared_gets_a_plain_sentence(body, words):
    verdict = said(COST + body)
    assert verdict.outcome == "failed"
    assert words in verdict.message
    assert "Traceback" not in verdict.message


def test_wrong_columns_are_named():
    cell = edited("lab", "threshold_table", {'"recall"]': '"Recall"]'})
    assert "no column `recall`" in said(cell, "threshold_table").message


def test_a_function_that_reads_the_test_split_is_told_so():
    cell = "test = pd.DataFrame({'late': [0, 1] * 20, 'score': [0.1, 0.2] * 20})\n" + edited(
        "lab", "cheapest_threshold", {"(y, scores >=": "(test.late, test.score >="}
    )
    assert "reads `test` from the notebook" in said(cell, "cheapest_threshold").message


def test_a_mistake_that_only_hidden_inputs_show_is_cut_down_to_the_fewest_rows():
    cell = edited("lab", "cost_per_order", {"* misses": "* min(misses, 2)"})
    assert said(cell).outcome == "passed"
    mark = marking.mark("lab", "cost_per_order", notebook("lab", cell))
    assert mark.mistake == "unrecognised mistake"
    assert "y = [1, 1, 1]\n    flagged = [False, False, False]" in mark.message
    assert "You returned 6.66667. It should be 10." in mark.message
