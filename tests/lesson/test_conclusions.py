"""Each conclusion that the lesson draws, with the figures that it rests on, from the real orders.

An interval's ends depend on the random draws, so they get more room than a rate or a cost.
"""

import re
import runpy

import numpy as np
import pytest
from matplotlib.text import Text

from autograder.course.guides import guides
from autograder.course.labs import labs
from labkit import audit, credit
from tests.lesson.test_figures import LIFT, ends, near

LOCAL, FAR = "within one state", "across states"
END = 0.015
READ_FROM_A_CHART = {"credit-lab": {"0.36", "0.39", "0.44"}}


def test_most_of_the_saving_needs_no_model(measured):
    rule, overall = measured["against_rule"], measured["overall"].loc["valid"]
    assert list(rule.alternative_cost) == near([0.738, 0.618])
    assert rule.saving["valid"] / rule.alternative_cost["valid"] == near(0.09, 0.01)
    assert rule.alternative_cost["valid"] < min(overall.cost_nobody, overall.cost_everybody)


def test_right_decisions_show_the_patterns_of_the_mistakes(measured):
    km, promise = measured["picked"].distance_km, measured["picked"].promised_days
    assert list(km[["rightly unflagged", "false alarms"]]) == near([313, 724], 3)
    assert list(km[["surest false alarms", "late, as high"]]) == near([1_953, 1_932], 10)
    assert list(promise[["surest misses", "on time, as low"]]) == near([30.5, 29], 0.5)


def test_late_orders_differ_from_their_twins_only_in_what_the_model_lacks(measured):
    late, twin = measured["late_side"].p50, measured["twins"].p50
    seen = ["distance_km", "promised_days"]
    assert list(late[seen] / twin[seen]) == near([1, 1], 0.06)
    assert [late.dispatch, twin.dispatch] == near([2.9, 2.1], 0.1)
    assert [late.day, twin.day] == near([14, 32], 1.5) and measured["late_side"].p75["day"] < 31


def test_low_recall_within_one_state_is_mostly_what_the_costs_ask_for(measured):
    local, far = measured["slices"].loc[LOCAL], measured["slices"].loc[FAR]
    assert [local.recall, local.positive_rate] == near([0.148, 0.049])
    assert local.positive_rate < 1 / 11 and local.cost > local.cost_nobody
    assert [local.roc_auc, far.roc_auc] == near([0.59, 0.71])
    assert local.roc_auc_high < far.roc_auc_low


def test_low_recall_in_minas_gerais_is_a_failure(measured):
    valid, test = measured["slices"].loc["MG"], measured["test_slices"].loc["MG"]
    assert valid.recall < 0.2 and valid.positive_rate > 1 / 11
    assert valid.cost > valid.cost_everybody and test.cost > test.cost_nobody


def test_the_whole_loss_is_in_the_slice_that_looked_best(measured):
    local, far = measured["test_slices"].loc[LOCAL], measured["test_slices"].loc[FAR]
    assert [far.recall, far.cost, far.cost_nobody] == near([0.81, 0.608, 0.394])
    assert [local.cost, local.cost_nobody] == near([0.467, 0.507])
    savings = measured["savings"]
    assert savings.high[FAR] < 0 and savings.low[LOCAL] < 0 < savings.high[LOCAL]


def test_the_loss_is_likely_but_not_certain(measured):
    assert measured["savings"].saving["all"] == near(-0.111)
    assert ends(measured["savings"], "all") == near([-0.22, -0.005], END)
    assert list(measured["loss_blocks"].high) == near([0, 0, 0], END)


def test_a_weaker_ranking_is_not_shown(measured):
    assert ends(measured["auc_fall"], 0) == near([-0.002, 0.100], END)
    assert measured["auc_fall"].low[0] < 0
    august, before = measured["august_routes"], measured["slices"].positive_rate
    assert list(august.roc_auc[[LOCAL, FAR]]) == near([0.68, 0.66])
    assert list(august.positive_rate[[LOCAL, FAR]]) == near([0.101, 0.030], 0.001)
    assert before[LOCAL] < before[FAR]


def test_the_loss_has_two_causes(measured):
    assert measured["afterwards"].value["late_rate_alone"] == near(0.457)
    overall = measured["overall"].loc[["valid", "test"]]
    assert list(overall.false_positive_rate) == near([0.33, 0.46])
    assert list(overall.roc_auc) == near([0.733, 0.687])


def test_flagging_everybody_is_over_break_even_and_is_not_cheapest(measured):
    valid = measured["overall"].loc["valid"]
    assert valid.positive_rate == near(0.118) and valid.cost_everybody / valid.cost == near(1.32)


def test_the_model_cannot_be_told_from_shortest_promise_first(measured):
    assert list(measured["overall"].short_lift[["valid", "test"]]) == near([0.92, 2.26], LIFT)
    assert measured["shortest"].low["gain"] < 0 < measured["shortest"].high["gain"]


def test_bins_of_equal_count_show_what_one_wide_bin_hides(measured):
    assert measured["unweighted_bins"].n.max() == near(13_515, 10)
    bins = measured["equal_bins"]
    assert set(bins.n) == {2_760, 2_761}
    assert (bins.observed_rate / bins.mean_score).iloc[[0, -1]].tolist() == near([1, 1.9], 0.1)


def test_the_formal_segment_is_not_calibrated(measured):
    third = measured["baseline_bins"].loc["formal"].iloc[2]
    assert third.n == 387 and [third.mean_score, third.observed_rate] == near([0.25, 0.13])


def test_a_threshold_or_calibration_lowers_the_traders_errors_and_not_their_ranking(measured):
    rows = [("baseline", "informal"), ("lowered", "opportunity"), ("recalibrated", "informal")]
    found = [measured[table].loc[row] for table, row in rows]
    assert [row.misses + row.false_alarms for row in found] == near([820, 718, 700], 5)
    assert [row.roc_auc for row in found] == near([0.527] * 3, 0.001)
    assert found[0].n - found[0].positives == 700


def test_the_formal_applicants_who_lose_their_loan_mostly_do_not_repay(measured):
    dropped = measured["dropped"].loc["formal"]
    assert [dropped.mean_score, dropped.positive_rate] == near([0.54, 0.44])


def test_the_first_gate_is_fooled_both_ways_and_the_stricter_one_stops_the_bug(measured):
    assert list(measured["fooled"].flagged) == [1, 1, 1]
    passed = measured["verdicts"].reasons == 0
    assert list(passed.index[passed]) == ["fixed", "fooled", "fixed_stricter"]
    usual, higher = measured["loan_costs"].cost
    assert higher < usual


def test_the_librarys_default_gate_blocks_the_baseline_and_the_bug():
    train, test = credit.load()
    baseline, fixed = credit.baseline(train, test), credit.context_aware(train, test)
    verdicts = [
        audit.gate(test.repaid, p, test.segment) for p in (baseline, fixed, 0.5 + fixed / 2)
    ]
    assert [verdict.passed for verdict in verdicts] == [False, True, False]


def test_no_threshold_for_the_traders_gives_two_kinds_of_fairness(measured):
    rates = ["false_positive_rate", "recall", "flagged"]
    gaps = (measured["levelled"][rates] - measured["fixed"].loc["formal", rates]).abs()
    assert (gaps < 0.01).to_numpy().tolist() == [[i == j for j in range(3)] for i in range(3)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("feature", "lifts", "auc_and_cost"),
    [
        ("original", [2.34, 1.87], [0.591, 0.551]),
        ("seller's overall rate", [2.75, 3.76], [0.720, 0.462]),
        ("seller's past rate", [2.03, 2.08], [0.564, 0.573]),
        ("seller's dispatch days", [2.15, 2.07], [0.623, 0.590]),
        ("relative promise", [2.36, 1.87], [0.598, 0.546]),
        ("slack", [2.06, 2.83], [0.599, 0.448]),
    ],
)
def test_each_new_feature(everything, feature, lifts, auc_and_cost):
    row = everything["features"].loc[feature]
    assert list(row[["validation lift", "test lift"]]) == near(lifts, LIFT)
    assert list(row[["validation ROC AUC, one state", "test cost"]]) == near(auc_and_cost)


@pytest.mark.slow
def test_dispatch_days_help_on_validation_and_no_feature_repairs_the_model(everything):
    assert everything["features"]["validation cost"]["seller's dispatch days"] == near(0.644)
    assert ends(everything["dispatch_gain"], "gain") == near([0.003, 0.066], END)
    assert everything["features"]["test cost"].min() > everything["overall"].cost_nobody["test"]


@pytest.mark.slow
def test_a_trial_that_divides_the_orders_takes_years(everything):
    trials = everything["trials"]
    assert trials.power["three groups"] == near(0.21, 0.02)
    assert list(trials.weeks[["three groups", "same orders"]]) == near([106, 46], 6)


@pytest.mark.slow
def test_the_sellers_rate_raises_recall_by_flagging_more(everything):
    before, after = (everything[name].loc[LOCAL] for name in ("slices", "past_rate_slices"))
    assert after.recall == near(0.23, 0.01)
    assert after.flagged > before.flagged and after.roc_auc < before.roc_auc


@pytest.mark.slow
def test_rolling_validation_prefers_slack_which_does_not_clearly_pay(everything):
    costs = everything["rolling"][["original", "with slack", "flag nobody"]]
    assert list(costs.loc["ten months before test"]) == near([0.697, 0.661, 0.857])
    assert list(costs.loc["test months"]) == near([0.482, 0.433, 0.440])
    auc = everything["monthly_auc"][:10]
    assert (auc["with slack"] > auc["original"]).sum() == 9
    against_nobody = ends(everything["slack_savings"], "test months, saving against: flag nobody")
    assert against_nobody == near([-0.074, 0.088], END)
    assert everything["repair_facts"].value["crisis_share"] == near(0.9, 0.05)


@pytest.mark.slow
def test_calibration_finds_the_threshold_and_does_not_repair_the_model(everything):
    table, test = everything["calibration"], everything["overall"].loc["test"]
    assert list(table["test cost"][:4]) == near([0.954, 0.470, 0.589, 0.543])
    assert list(table["test Brier"][:4]) == near([0.245, 0.043, 0.054, 0.055], 0.001)
    assert (table["test cost"] >= test.cost_nobody - 1e-9).all()
    assert (table["test forecast"][["Platt", "isotonic"]] / test.positives).between(2.7, 3).all()
    assert everything["repair_facts"].value["platt_threshold"] == near(0.46, 0.011)


@pytest.mark.slow
def test_a_threshold_for_each_order_saves_and_most_of_that_needs_no_model(everything):
    costs = everything["own_costs"]
    assert list(costs.cost) == near([0.490, 0.453, 0.353])
    assert ends(costs, "a threshold for each order") == near([0.024, 0.258], END)
    assert list(everything["own_blocks"].low) == near([0, 0, 0], END)
    beyond = everything["saving_over_price"].loc[10]
    assert beyond.low < 0 < beyond.estimate < costs.estimate.iloc[-1] / 2


@pytest.mark.slow
@pytest.mark.parametrize("lab", ["lab", "credit-lab", "repair-lab", "drift-lab"])
def test_the_model_answers_quote_what_the_lab_shows(lab, real_data, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("LABKIT_DATA", str(real_data))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("labkit.display.display", lambda table: print(table.to_string()))
    monkeypatch.setattr("labkit.display._show_chart", lambda chart: print(*_words_on(chart)))
    runpy.run_path(str(labs()[lab].path), run_name="__main__")
    output = capsys.readouterr().out
    shown = np.array(re.findall(r"\d+\.\d+", output), dtype=float)
    answers = " ".join(" ".join(guide.model_answer for guide in guides(lab).values()).split())
    quoted = set(re.findall(r"\d\.\d{2,3}", answers)) - READ_FROM_A_CHART.get(lab, set())
    room = {figure: 0.6 * 10 ** (2 - len(figure)) for figure in quoted}
    assert len(quoted) > 3
    assert [each for each in quoted if np.abs(shown - float(each)).min() > room[each]] == []
    assert all(count in answers for count in re.findall(r"\d+ of \d+ calm weeks", output))


def _words_on(chart):
    return [text.get_text() for text in chart.findobj(Text)]
