"""What makes a mark fair."""

import itertools
import json

import pytest

from autograder import marking
from autograder.checks.answers import edited, model_answer, stub
from autograder.course.labs import labs
from labkit.checks.calls import unchanged
from labkit.checks.exercises import arguments, load_exercises
from tests.checks.answering import EXERCISES, SEEDS, notebook, solved_cases

pytestmark = pytest.mark.usefixtures("no_shrinking")

# An answer that knows some inputs' results. For any other input, it gives one of those results.
MEMORISED = """
def memorised(right, seen, guess):
    calls = itertools.count()

    def {name}(*args, **kwargs):
        given, call = dict(zip(required, args)) | kwargs, next(calls)
        handed = {{key: value for key, value in given.items() if callable(value)}}
        for case in seen:
            if all(key in given and equal(given[key], case[key]) for key in case):
                return right(**case, **handed)
        return right(**seen[guess(call) % len(seen)], **handed)
    return {name}
"""
PASSED_ON = {
    "threshold_table": "(y, scores, thresholds): return audit.cost_curve(y, scores, thresholds)",
    "cost_per_order": "(y, flagged, miss_cost=10, alarm_cost=1):\n"
    "    from labkit.checks.labs import lab as stand_ins\n"
    "    return stand_ins.cost_per_order(y, flagged, miss_cost, alarm_cost)",
    "cheapest_threshold": "(*args, **kwargs): return audit.choose_threshold(*args, **kwargs)",
    "reliability_table": "(y, scores, bins=5): return audit.reliability(y, scores, bins=bins)",
    "slice_report": "(f, by, cut): return audit.by_slice(f.late, f.score, f[by], cut)",
}


def share(name, *cells, lab="lab"):
    mark = marking.mark(lab, name, notebook(lab, *cells))
    return mark.points / mark.max_points


@pytest.mark.parametrize(("lab", "name"), EXERCISES)
def test_the_model_answer_earns_all_and_the_stub_nothing(lab, name):
    assert share(name, lab=lab) == 1
    mark = marking.mark(lab, name, notebook(lab, stub(lab, name)))
    assert (mark.points, mark.outcome) == (0, "not-attempted")


def equal(one, other):
    return type(one) is type(other) and unchanged(one, other)


def replayed(lab, name, cases, guess, seed):
    exercise, namespace = load_exercises(lab)[name], notebook(lab, MEMORISED.format(name=name))
    namespace |= {"required": exercise.required, "equal": equal, "itertools": itertools}
    seen = [arguments(exercise, case) for case in cases]
    namespace[name] = namespace["memorised"](namespace[name], seen, guess)
    return marking.mark(lab, name, namespace, seed).points


@pytest.mark.parametrize(("lab", "name"), EXERCISES)
def test_memorising_the_visible_cases_earns_nothing(lab, name):
    assert replayed(lab, name, load_exercises(lab)[name].cases, lambda call: 0, "") == 0


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS[1:])
@pytest.mark.parametrize(("lab", "name"), EXERCISES)
def test_under_a_secret_seed_no_public_result_is_worth_anything(lab, name, seed):
    """Whoever has this repository can also compute the hidden cases that have no seed."""
    shown = load_exercises(lab)[name].cases
    assert replayed(lab, name, shown[:1], lambda call: 0, seed) == 0  # a constant
    assert replayed(lab, name, shown, lambda call: -1, seed) == 0
    assert replayed(lab, name, [*shown, *solved_cases(lab, name, "")], lambda call: call, seed) == 0


@pytest.mark.parametrize("name", PASSED_ON)
def test_passing_the_work_to_labkit_earns_nothing(name):
    mark = marking.mark("lab", name, notebook("lab", f"def {name}{PASSED_ON[name]}"))
    assert (mark.points, mark.mistake) == (0, "passed to labkit")


def test_the_main_idea_carries_most_and_each_rule_a_part():
    one_rule = edited("lab", "threshold_table", {">= threshold": "> threshold"})
    two_rules = one_rule.replace("np.nan", "0")
    main_idea = edited("lab", "threshold_table", {"precision, recall]": "recall, precision]"})
    shares = [share("threshold_table", cell) for cell in (one_rule, two_rules, main_idea)]
    assert shares == pytest.approx([0.9, 0.8, 0.4 / 3], abs=0.005)


@pytest.mark.parametrize(
    "caller",
    [
        "",
        "price = cost_per_order\n"
        + model_answer("lab", "cheapest_threshold").replace("cost_per_order", "price"),
    ],
)
@pytest.mark.parametrize("body", ["return 0", "raise NotImplementedError()"])
def test_one_mistake_costs_points_once(body, caller):
    namespace = notebook("lab", f"def cost_per_order(y, f, m=10, a=1): {body}", caller)
    marks = {name: marking.mark("lab", name, namespace) for name in labs()["lab"].exercises}
    assert [name for name, m in marks.items() if m.points < m.max_points] == ["cost_per_order"]


def test_an_answer_that_fails_on_small_inputs_is_not_kept_busy_on_large_ones():
    edit = {"size=len(members)": "size=len(y)", "results = []": "results = []; sizes.add(len(y))"}
    namespace = notebook("drift-lab", "sizes = set()", edited("drift-lab", "block_bootstrap", edit))
    assert marking.mark("drift-lab", "block_bootstrap", namespace).points == 0
    assert max(namespace["sizes"]) < 100


def test_an_answer_that_rolls_dice_still_gets_the_same_mark_every_time():
    cell = edited("lab", "flag_top", {"np.floor(share * len(scores))": "np.random.randint(3)"})
    marks = {marking.mark("lab", "flag_top", notebook("lab", cell)) for _ in range(3)}
    assert len(marks) == 1


@pytest.mark.parametrize(("lab", "name"), EXERCISES)
def test_every_rule_is_in_the_students_notebook(lab, name):
    cells = json.loads(labs()[lab].student_path.read_text(encoding="utf-8"))["cells"]
    text = " ".join(" ".join("".join(cell["source"]) for cell in cells).split())
    for rule, words in load_exercises(lab)[name].rules.items():
        assert f"**{rule}.** {words}" in text
