"""The repair lab, run from its source: its figures on the real orders, and its story on both."""

import runpy
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from autograder import marking
from autograder.course.labs import labs
from labkit import personal, weeks
from labkit.slack import slack
from tests.checks.answering import notebook

slow = pytest.mark.slow
BEFORE, TEST = "ten months before test", "test months"
LEAKED, PAST, RELATIVE = "seller's overall rate", "seller's past rate", "relative promise"
OWN, ONE, NOBODY = "a threshold for each order", "one threshold, 1/11", "flag nobody"


def solved(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LABKIT_DATA", str(folder))
        lab = SimpleNamespace(**runpy.run_path(str(labs()["repair-lab"].path)))
    tried = lab.original | lab.with_overall | lab.with_past | lab.with_relative | lab.with_slack
    lab.features = pd.DataFrame(tried).T
    return lab


@pytest.fixture(scope="module")
def real(real_data):
    return solved(real_data)


@pytest.fixture(scope="module")
def simulated(simulated_data):
    return solved(simulated_data)


@pytest.fixture(params=["simulated", "real"])
def lab(request):
    return request.getfixturevalue(request.param)


def test_slack_uses_only_recent_trips_that_ended_before_the_purchase():
    days = pd.DataFrame(
        [(0, 1, 5), (90, 95, 99), (92, 99, 101), (100, 102, 104), (100, 101, 103), (121, 122, 130)],
        columns=["purchased_at", "handed_at", "delivered_at"],
    )
    orders = days.map(lambda day: pd.Timestamp("2018-01-01") + pd.Timedelta(days=day)).assign(
        seller_id=[*"aaaabb"], seller_state="SP", customer_state="RJ", promised_days=20
    )
    dispatch = [3, (1 + 9) / 4, 3, (5 + 7 + 9) / 5, 3, (1 + 9) / 4]
    transit = [10, 10, 10, (4 + 30) / 4, (4 + 30) / 4, (2 + 2 + 2 + 30) / 6]
    assert slack(orders).tolist() == approx(np.log(20 / np.add(dispatch, transit)))


def test_an_interval_weighs_each_week_by_its_orders():
    weekly = pd.DataFrame({"mixed": [0, 1], "steady": [2, 2]}, index=["small", "large"])
    found = weeks.interval(weekly, pd.Series({"large": 30, "small": 10}))
    assert found.to_numpy().tolist() == [[0.75, 0, 1], [2, 2, 2]]


def test_blocks_widen_an_interval_only_when_neighbouring_weeks_are_alike():
    def width(values, block):
        found = weeks.interval(pd.DataFrame({"x": values}), pd.Series(1, range(24)), block)
        return found.high["x"] - found.low["x"]

    runs, alternating = [0] * 12 + [1] * 12, [0, 1] * 12
    assert width(runs, 4) > 1.5 * width(runs, 1)
    assert width(alternating, 4) == 0 < width(alternating, 1)


def test_the_librarys_brier_score_earns_nothing():
    cell = "def brier_score(y, chances):\n    return audit.brier_score(y, chances)"
    assert marking.mark("repair-lab", "brier_score", notebook("repair-lab", cell)).points == 0


@slow
def test_real_features(real):
    table = real.features.loc[["original", LEAKED, PAST, RELATIVE, "slack"]]
    assert table["validation lift"].tolist() == approx([2.34, 2.75, 2.03, 2.36, 2.06], abs=0.04)
    assert table["test lift"].tolist() == approx([1.87, 3.76, 2.08, 1.87, 2.83], abs=0.04)
    local = table["validation ROC AUC, one state"].tolist()
    assert local == approx([0.591, 0.720, 0.564, 0.598, 0.599], abs=0.005)
    assert table["test cost"].tolist() == approx([0.551, 0.462, 0.573, 0.546, 0.448], abs=0.005)


@slow
def test_real_rolling_validation(real):
    costs = real.rolling_costs[["original", "with slack", NOBODY]]
    assert costs.loc[BEFORE].tolist() == approx([0.697, 0.661, 0.857], abs=0.005)
    assert costs.loc[TEST].tolist() == approx([0.482, 0.433, 0.440], abs=0.005)
    assert real.wins in (8, 9)  # In March 2018, slack leads by 0.001.
    found = real.rolling_savings.T
    assert found[BEFORE, "saving against: original"].tolist() == approx([0.036, 0, 0.077], abs=0.01)
    on_test = found[TEST, "saving against: flag nobody"].tolist()
    assert on_test == approx([0.007, -0.074, 0.088], abs=0.01)
    saved = (real.bills[NOBODY] - real.bills["original"]).groupby(real.rolled_month).sum()
    assert saved["2018-02":"2018-03"].sum() / saved.sum() == approx(0.9, abs=0.05)


@slow
def test_real_rolling_validation_of_the_sellers_rate(real):
    splits = real.rolling_splits(real.history.assign(rate=real.known_rate), *real.span)
    bills = [real.bill(now, real.next_scores(old, now, ["rate"]) >= 1 / 11) for old, now in splits]
    costs = pd.concat(bills[:10]).mean(), pd.concat(bills[10:]).mean()
    assert costs == approx((0.697, 0.512), abs=0.005)


@slow
def test_real_calibration(real):
    table = real.calibration.loc[["raw scores", "weights undone", "Platt", "isotonic"]]
    assert table["validation cost"].tolist() == approx([0.881, 0.760, 0.677, 0.665], abs=0.005)
    assert table["test cost"].tolist() == approx([0.954, 0.470, 0.589, 0.543], abs=0.005)
    assert table["test Brier"].tolist() == approx([0.245, 0.043, 0.054, 0.055], abs=0.001)
    assert table["test forecast"].tolist() == approx([12_108, 1847, 3212, 3242], rel=0.01)
    assert real.thresholds_found["Platt reaches 1/11"] == approx(0.46, abs=0.011)


@slow
def test_real_costs_for_each_order(real):
    undone = real.on_test["weights undone"].to_numpy()
    assert np.abs(real.priced["chance"] - undone).mean() < 0.005, "the lab calls them nearly equal"
    assert real.own_costs.cost[[NOBODY, ONE, OWN]].tolist() == approx(
        [0.49, 0.453, 0.353], abs=5e-3
    )
    assert real.own_savings.loc[OWN].tolist() == approx([0.137, 0.024, 0.258], abs=0.01)
    nobody, price_rule = real.saving_tables.values()
    assert nobody.loc[10].tolist() == approx(real.own_savings.loc[OWN].tolist())
    assert nobody.index[nobody.low > 0].min() == 10
    assert price_rule.estimate[10] == approx(0.022, abs=0.005)


@slow
def test_only_the_feature_that_leaks_helps_on_validation(lab):
    gain = lab.features - lab.features.loc["original"]
    assert gain.loc[LEAKED, "validation lift"] > 0.3 and gain.loc[LEAKED, "test lift"] > 1
    assert gain.loc[[PAST, RELATIVE], "validation lift"].max() < 0.1
    assert gain.loc[[PAST, RELATIVE], "test cost"].min() > -0.02
    assert next(iter(lab.by_size.values()))[LEAKED] > 0.95


@slow
def test_one_split_rejects_slack_and_ten_months_prefer_it(lab):
    gain = lab.features.loc["slack"] - lab.features.loc["original"]
    assert gain["validation lift"] < -0.2 and gain["validation cost"] > 0
    assert lab.wins >= 7
    assert (lab.rolling_costs["with slack"] < lab.rolling_costs["original"] - 0.03).all()
    on_test = lab.rolling_savings.loc[TEST, "saving against: flag nobody"]
    assert on_test.low < 0 < on_test.high and abs(on_test.estimate) < 0.02


@slow
def test_calibration_finds_the_threshold_and_then_fails(lab):
    assert np.ptp(list(lab.thresholds_found.values())) < 0.05
    fitted, others = (lab.calibration.loc[["Platt", "isotonic"]], lab.calibration.iloc[[1, 4]])
    assert fitted["validation Brier"].max() < others["validation Brier"].min()
    assert fitted["test Brier"].min() > others["test Brier"].max() + 0.01
    assert fitted["test forecast"].min() > 2.5 * lab.test.late.sum()
    assert lab.calibration[["test Brier", "test cost"]].idxmin().eq("train's late rate").all()


@slow
def test_the_model_beats_the_price_rule_only_when_misses_are_expensive(lab):
    beyond = lab.saving_tables["Against the price rule"]
    assert beyond.index[beyond.low > 0].tolist() == [20, 30, 50, 100]


@slow
def test_the_later_parts_tell_each_of_100_students_the_same(lab):
    on_test = lab.on_test.sub(lab.test.late, axis=0).pow(2).join(lab.own_bills)
    for number in range(100):
        mean = personal.sample(on_test, f"sample{number}").mean()
        assert min(mean["Platt"], mean["isotonic"]) > mean["weights undone"]
        assert mean[OWN] < min(mean[ONE], mean[NOBODY])
