"""Practice cases: what a student sees, the forms of their answers, and the feedback."""

import re

import numpy as np
import pandas as pd
import pytest

from autograder import review as marked
from benchmarks import review as benchmark
from labkit import audit, course, review
from labkit.errors import InputError
from labkit.review import feedback, making

DRIFT, SLICE, NONE, LEAK = 1, 2, 3, 4


def right(number):
    return benchmark.with_the_library(benchmark.Work(review.practice(number)))


def check(number, **changes):
    return review.practice(number).check(**right(number) | changes)


def test_the_first_four_cases_have_one_problem_of_each_kind():
    found = [check(number) for number in (DRIFT, SLICE, NONE, LEAK)]
    assert [each.problem for each in found] == ["drift", "slice", "none", "leak"]
    assert {(each.points, each.max_points) for each in found} == {(10, 10)}


@pytest.mark.parametrize("number", [0, -5, 10**30, np.int64(7)])
def test_any_whole_number_gives_one_case_always(number):
    case = review.practice(number)
    pd.testing.assert_frame_equal(case.rows, review.practice(int(number)).rows)
    assert list(case.rows.columns[:4]) == ["split", "date", "outcome", "score"]
    assert case.rows.groupby("split")["date"].min().dt.month.to_dict() == {
        "validation": 1,
        "test": 7,
    }
    assert "simulated" in repr(case) and f"{case.miss_cost} euros" in case._repr_html_()
    assert not case.rows["score"].equals(review.practice(int(number) + 8).rows["score"])


@pytest.mark.parametrize("number", ["7", 1.5, None])
def test_anything_else_is_refused(number):
    with pytest.raises(InputError, match="whole number"):
        review.practice(number)


def test_the_rows_that_tie_with_the_threshold_may_be_left_unflagged():
    case = review.practice(6)
    test = case.rows.query("split == 'test'")
    threshold = test["score"].mode()[0]
    costs = case.miss_cost, case.alarm_cost
    at, above = (
        audit.saving(test["outcome"], test["score"], threshold + step, *costs).loc["cheapest"]
        for step in (0, 0.0005)
    )
    assert abs(at["saving"] - above["saving"]) > (at["high"] - at["low"]) / 2
    for saving in (at, above):
        assert check(6, threshold=threshold, saving=saving).findings["saving"].is_full


def test_changing_the_rows_changes_no_mark():
    case, given = review.practice(SLICE), right(SLICE)
    case.rows["score"] = 0
    assert case.check(**given).points == 10


@pytest.mark.parametrize(
    "changes",
    [
        {"where": " LINE d "},
        {"where": "line = line D"},
        {"where": ("line", "line D")},
        {"where": pd.Index(["line D"]), "problem": np.str_("Slice")},
        {"calibrated": np.True_, "act": "no"},
        {"calibrated": 1, "act": pd.Series([False])},
    ],
)
def test_an_answer_may_come_in_any_form_that_says_the_same(changes):
    assert check(SLICE, **changes).points == 10


def test_an_interval_may_be_any_two_numbers_or_the_librarys_row():
    low, high = right(NONE)["saving"][["low", "high"]]
    for saving in ([high, low], np.array([low, high], "float32"), {"low": low, "high": high}):
        assert check(NONE, saving=saving).points == 10


@pytest.mark.parametrize(
    "changes",
    [
        {"threshold": 16},
        {"threshold": np.nan},
        {"saving": 0.25},
        {"saving": (1, None)},
        {"calibrated": "maybe"},
        {"problem": "calibration"},
        {"where": "line"},
        {"act": ...},
    ],
)
def test_an_answer_that_cannot_be_read_is_named_and_reveals_nothing(changes):
    with pytest.raises(
        InputError, match=f"Nothing was checked yet.\n`{min(changes)}` is .* must be"
    ):
        check(SLICE, **changes)


def test_the_blank_cell_reveals_nothing():
    blank = dict.fromkeys(right(NONE), ...) | {"saving": (..., ...)}
    assert str(review.practice(NONE).check(**blank)).startswith("No answers yet")


def test_a_missed_problem_costs_nothing_more_for_acting_on_it():
    told = check(DRIFT, problem="none", act=True)
    assert told.points == 6 and "same mistake as in `problem`" in repr(told)
    assert check(DRIFT, act=True).points == 9


def test_a_saving_on_validation_that_hides_drift_is_charged_once():
    work = benchmark.Work(review.practice(DRIFT))
    saving = work.saving(work.valid, right(DRIFT)["threshold"]).loc["cheapest"]
    assert check(DRIFT, saving=saving, problem="none", act=True).points == 6
    assert check(DRIFT, saving=saving).points == 7


def test_the_first_labs_costs_are_charged_once():
    work = benchmark.Work(review.practice(NONE))
    threshold = work.threshold(work.valid, 10, 1)
    saving = work.saving(work.test, threshold, 10, 1).loc["cheapest"]
    told = check(NONE, threshold=threshold, saving=saving)
    assert told.points == 9 and "a miss costs 10 and a false alarm costs 1" in repr(told)


def test_a_threshold_that_uses_no_model_earns_nothing_for_saving_nothing():
    assert check(DRIFT, threshold=1, saving=(0, 0)).points == 6


@pytest.mark.parametrize("number", [10, 35])
def test_swapped_costs_that_flag_almost_nobody_are_charged_once(number):
    work = benchmark.Work(review.practice(number))
    threshold = work.threshold(work.valid, *work.costs[::-1])
    saving = work.saving(work.test, threshold).loc["cheapest"]
    told = check(number, threshold=threshold, saving=saving)
    assert told.points == 9 and told.findings["saving"].label == "no decision"


def test_a_t_interval_from_whole_months_is_right():
    given, case = right(NONE), review.practice(NONE)
    test = benchmark.Work(case).test
    costs, months = (case.miss_cost, case.alarm_cost), test["date"].dt.month
    table = audit.saving(test["outcome"], test["score"], given["threshold"], *costs, groups=months)
    assert check(NONE, saving=table.loc["cheapest"]).points == 10


@pytest.mark.parametrize(
    ("number", "changes", "words", "chart"),
    [
        (SLICE, {"where": "white"}, "positives are less common there", "Each line"),
        (NONE, {"problem": "slice", "where": "app"}, "ranks `app` well", "Each channel"),
        (NONE, {"problem": "drift"}, "saves money on both", "The saving against"),
        (DRIFT, {"calibrated": True}, "overconfident", "read as a probability"),
        (NONE, {"threshold": 0.5}, "only a default", "cost of each threshold"),
        (NONE, {"saving": (90, 91)}, "alternative_cost", None),
        (LEAK, {"problem": "none"}, "only the brief", None),
    ],
)
def test_feedback_names_the_mistake_shows_the_truth_and_links_to_the_lesson(
    number, changes, words, chart
):
    told = check(number, **changes)
    page = told._repr_html_()
    assert words in repr(told) and "README.md#" in page
    assert bool(re.search(f'alt="Chart: [^"]*{chart or ""}', page)) == bool(chart)


def test_every_link_of_the_feedback_finds_its_heading():
    lesson = (course.ROOT / "solutions" / feedback.LESSON).read_text(encoding="utf-8")
    assert set(feedback.WORDS["lessons"].values()) <= set(re.findall(r"(?m)^#+ (.*)", lesson))


def test_the_settings_are_complete_and_none_serves_both_practice_and_marks():
    practice, secret = making.settings(), making.settings(marked.SETTINGS)
    assert len(practice) >= 8 and len(secret) >= 3
    assert len({setting["title"] for setting in practice + secret}) == len(practice + secret)
    for setting in practice + secret:
        values = [value for column in setting["slices"].values() for value in column]
        names = [*values, *setting["first"], *setting["second"], *setting["late"]]
        assert len(values) == 8 and len(names) == len(set(names))
        assert len(setting["first"]) > making.FEATURES


def test_sound_analyses_earn_full_marks_and_wrong_methods_are_named():
    sound, wrong = benchmark.tried(benchmark.cases(16))
    assert (sound == 1).all()
    # A threshold from a wrong method is right whenever it happens to be cheap enough.
    by_luck = wrong.index.str.contains("threshold|standard error")
    assert (wrong["loses"][~by_luck] == 1).all() and (wrong["loses"] > 0.3).all()
    assert (wrong["named"] > 0.8).all() and not wrong["twice"].any()


@pytest.mark.slow
def test_no_guesser_earns_two_fifths_of_the_points():
    assert max(benchmark.guessers(benchmark.cases(300)).values()) < 0.4
