"""Known mistakes are named, and unknown ones are shown on a small input."""

import re

import pytest

from autograder import marking
from autograder.checks.answers import edited, specs
from labkit.checks import Tutor, inspection
from tests.checks.answering import EXERCISES, SEEDS, notebook

COST = "def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1):\n    "


def said(cell, name="cost_per_order", lab="lab"):
    return Tutor(lab, notebook(lab, cell)).verdict(name)


def marked(edit, name, lab="lab"):
    return marking.mark(lab, name, notebook(lab, edited(lab, name, edit)))


@pytest.mark.parametrize(("lab", "name"), EXERCISES)
def test_each_known_mistake_gets_its_own_message(lab, name):
    spec = specs(lab)[name]
    assert len({mistake.message for mistake in spec.mistakes}) == len(spec.mistakes) >= 4
    for mistake in spec.mistakes:
        seen = said(edited(lab, name, mistake.edit), name, lab)
        assert seen.mistake == mistake.label
        assert seen.message.startswith("On this input:")
        assert mistake.message in seen.message


@pytest.mark.slow
@pytest.mark.parametrize(("lab", "name"), EXERCISES)
def test_each_known_mistake_loses_the_same_points_under_secret_seeds(lab, name, no_shrinking):
    for mistake in specs(lab)[name].mistakes:
        namespace = notebook(lab, edited(lab, name, mistake.edit))
        seen = Tutor(lab, namespace).verdict(name)
        marks = [marking.mark(lab, name, namespace, seed) for seed in SEEDS[1:]]
        assert len({mark.points for mark in marks}) == 1, mistake.label
        for mark in marks:
            assert mark.points < mark.max_points, mistake.label
            assert mark.mistake == mistake.label
            assert mistake.message in mark.message
            # The check says that the main idea is right only when the mark agrees.
            has_main_idea = mark.points >= 0.6 * mark.max_points
            assert (seen.outcome == "partial") == has_main_idea, mistake.label


@pytest.mark.parametrize(("lab", "name"), EXERCISES)
def test_each_exercise_has_two_or_three_hints(lab, name):
    assert len(specs(lab)[name].hints) in (2, 3)


def test_a_message_has_the_input_both_values_the_cause_and_the_idea():
    swapped = "return sum(1 if a > b else 10 if a < b else 0 for a, b in zip(y, flagged)) / len(y)"
    message = said(COST + swapped).message
    assert "y = [1, 1, 0, 0, 0]\n    flagged = [False, False, True, False, False]" in message
    assert "You returned 2.4. It should be 4.2." in message
    assert "Which mistake is the expensive one?" in message
    assert "Revisit: a miss (false negative) is late and not flagged" in message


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


def test_a_fault_that_needs_many_slices_is_shown_on_just_enough_of_them():
    mark = marked({'orient="index")': 'orient="index").head(10)'}, "slice_report")
    assert mark.points == 2.5
    assert "The number of rows is 10. It should be 11." in mark.message


def test_a_fault_that_needs_many_rows_takes_few_calls_and_a_short_message():
    cell = "calls = []\n" + edited(
        "lab",
        "flag_top",
        {"[:count]": "[: min(count, 1000)]", "count =": "calls.append(1); count ="},
    )
    namespace = notebook("lab", cell)
    mark = marking.mark("lab", "flag_top", namespace)
    assert "from position 1,000 on" in mark.message
    assert mark.mistake == "fails on large inputs"
    assert len(mark.message) < 1500
    assert len(namespace["calls"]) < 60 + marking.MOST_TRIALS


def test_every_rule_that_costs_points_is_told():
    edit = {
        ">= threshold": "> threshold",
        "flagged.any() else np.nan": "flagged.any() else 0",
        '"recall"])': '"recall"]).round(3)',
    }
    mark = marked(edit, "threshold_table")
    assert mark.points == 3.5
    for message in (
        mark.message,
        said(edited("lab", "threshold_table", edit), "threshold_table").message,
    ):
        for rule in ("On the threshold", "Undefined rates", "As asked"):
            assert message.count(f"The rule ({rule}):") == 1
        assert "equal to the threshold counts too" in message
        assert "precision is 0 / 0" in message


def test_a_rule_that_only_hidden_inputs_break_is_told_beside_a_visible_one():
    edit = {"np.floor": "np.ceil", "-np.asarray(scores)": "-np.round(np.asarray(scores), 4)"}
    mark = marked(edit, "flag_top")
    assert mark.points == 2.4
    assert "The rule (Round down):" in mark.message
    assert "The rule (Ties):" in mark.message


def test_every_column_that_costs_points_is_told():
    edit = {"late.sum()": "late.mean()", "len(part)": "min(len(part), 1000)"}
    mark = marked(edit, "slice_report")
    assert mark.points == pytest.approx(5 * 0.4 * 3 / 5)
    assert set(re.findall(r"(\w+) +yours", mark.message)) == {"positives", "n"}


@pytest.mark.parametrize(
    "edit",
    [
        {"    late, flagged =": "    raise NotImplementedError()\n    late, flagged ="},
        {"    late, flagged =": "    raise NotImplementedError\n    late, flagged ="},
        {"return (": "print((", "len(late)": "len(late))\n    raise NotImplementedError()"},
    ],
)
def test_an_answer_beside_a_leftover_raise_is_told_to_delete_it(edit):
    mark = marked(edit, "cost_per_order")
    assert (mark.points, mark.outcome) == (0, "failed")
    assert "Delete the line" in mark.message
    assert "Delete the line" in said(edited("lab", "cost_per_order", edit)).message


def test_an_answer_above_the_empty_function_is_not_called_unattempted():
    assert "Delete the line" in said(f"{COST}return 1\n{COST}raise NotImplementedError()").message


@pytest.mark.parametrize(("work", "outcome"), [("n = len(y)", "failed"), ("", "not-attempted")])
def test_an_attempt_is_seen_where_python_keeps_no_text(work, outcome):
    exec(f"{COST}{work}\n    raise NotImplementedError()", namespace := {})
    assert Tutor("lab", namespace).verdict("cost_per_order").outcome == outcome


def test_a_stub_with_only_notes_in_it_is_not_attempted():
    cell = COST + '"""To do."""\n    # YOUR CODE HERE\n    raise NotImplementedError()\n    pass'
    assert said(cell).outcome == "not-attempted"


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("cost_per_order", {"(late & ~flagged)": "(y == 1 & ~flagged)"}),
        ("worst_mistakes", {"late & ~flagged": 'frame["late"] == 1 & ~flagged'}),
        ("threshold_table", {"(late & flagged)": "(y == 1 & flagged)"}),
        ("worst_mistakes", {"late & ~flagged": 'frame["late"] == 1 & frame["score"] < threshold'}),
    ],
)
def test_a_comparison_without_brackets_is_named(name, edit):
    assert "Put brackets around" in said(edited("lab", name, edit), name).message


@pytest.mark.parametrize("code", ["(a & b) == 1", "a == (b | c)", "(a == 1) & (b < 2)", "a ="])
def test_brackets_that_are_there_are_not_asked_for(code):
    assert inspection.missing_brackets(code) is None


@pytest.mark.parametrize(
    ("name", "edit", "words"),
    [
        ("reliability_table", {"bins=5": "bins=10"}, "default value of `bins` should be 5"),
        ("reliability_table", {"bins=5": "bins"}, "default value of `bins` should be 5"),
        ("reliability_table", {"bins": "n_bins"}, "`n_bins` should be called `bins`"),
        ("cost_per_order", {"miss_cost": "fn_cost"}, "`fn_cost` should be called `miss_cost`"),
        ("cost_per_order", {"(y, flagged,": "(flagged, y,"}, "`y, flagged`, in that order"),
        ("paired_bootstrap", {"seed=0": "seed=42"}, "default value of `seed` should be 0"),
    ],
)
def test_a_changed_def_line_costs_one_rule_and_is_named(name, edit, words):
    mark, told = marked(edit, name), said(edited("lab", name, edit), name)
    rules = len(Tutor("lab", {}).exercises[name].rules)
    assert mark.points == pytest.approx(mark.max_points * (1 - 0.4 / rules), abs=0.005)
    assert words in told.message and "The rule (As asked)" in told.message
    assert (mark.message, mark.outcome) == (told.message, told.outcome)


@pytest.mark.parametrize("line", ["(y, scores):", "(y, scores, frame, bins=5):"])
def test_a_def_line_that_cannot_take_the_call_is_named(line):
    told = said(
        edited("lab", "reliability_table", {"(y, scores, bins=5):": line}), "reliability_table"
    )
    assert told.outcome == "failed" and "should be `y, scores, bins`" in told.message


@pytest.mark.parametrize("line", ["bins=5.0, show=False):", "bins=None):\n    bins = bins or 5"])
def test_a_def_line_that_takes_every_call_alike_costs_nothing(line):
    assert marked({"bins=5):": line}, "reliability_table").outcome == "passed"
