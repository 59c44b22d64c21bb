"""The experiment gives the Olist example's known figures, computed afresh from the real orders.

The sizes, the credit table and what `labkit evaluate` reports are in tests/data and tests/audit.
"""

import pytest

from labkit import models

RATE, LIFT = 0.005, 0.04  # how far the solver's stopping point may move a figure


def near(expected, tolerance=RATE):
    return pytest.approx(expected, abs=tolerance)


def ends(table, row):
    return list(table.loc[row, ["low", "high"]])


@pytest.mark.parametrize(
    ("threshold", "expected", "tolerance"),
    [(0.6, [0.1938, 0.2835, 0.4639], RATE), (0.8, [0.0123, 0.3588, 0.0373], 0.02)],
)
def test_thresholds(measured, threshold, expected, tolerance):
    row = measured["curve"].loc[threshold]
    assert [row.flagged, row.precision, row.recall] == near(expected, tolerance)


def test_the_chosen_threshold(measured):
    valid = measured["overall"].loc["valid"]
    assert valid.threshold == 0.48
    assert valid.misses == near(520, 2)
    assert 1 - valid.cost / valid.cost_nobody == near(0.43, 0.01)


def test_the_top_bin(measured):
    top = measured["bins"].loc["0.8 to 1"]
    assert top.n == near(170, 5) and top.observed_rate == near(0.36, 0.02)


def test_long_routes(measured):
    far = measured["slices"].loc["over 1,000 km"]
    assert far.n == 2_059 and far.recall == near(0.949)


def test_missed_against_caught(measured):
    picked = measured["picked"].loc[["missed", "caught"]]
    assert list(picked.distance_km) == near([371, 814], 2)
    assert list(picked.days_late) == [5, 9]


def test_the_most_confident_mistakes(measured, real_orders):
    assert measured["picked"].promised_days["surest misses"] == 30.5
    assert measured["picked"].distance_km["surest false alarms"] == near(1_950, 10)
    # These are single orders' values, so the experiment does not record them.
    valid, _ = models.scored(real_orders)
    km = valid[valid.late == 1].nsmallest(10, "score").distance_km
    assert [round(km.min()), round(km.max())] == [138, 2_308]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ("mean_score", [0.482, 0.453, 0.460, 0.397, 0.507, 0.544]),
        ("flagged", [0.397, 0.349, 0.396, 0.253, 0.524, 0.729]),
        ("precision", [0.314, 0.102, 0.107, 0.033, 0.048, 0.076]),
        ("cost_nobody", [1.896, 0.450, 0.656, 0.116, 0.338, 0.619]),
        ("roc_auc", [0.705, 0.786, 0.700, 0.793, 0.644, 0.593]),
    ],
)
def test_months(measured, column, expected):
    assert list(measured["months"][column]) == near(expected)


def test_flagging_pays_exactly_when_precision_is_over_one_in_eleven(measured):
    slices, months = measured["test_slices"].dropna(), measured["months"]
    for table in slices, months:
        assert list(table.cost < table.cost_nobody) == list(table.precision > 1 / 11)
    assert list(months.index[months.cost > months.cost_nobody]) == ["June", "July", "August"]
    # São Paulo on test lies between the two forms of break-even, and it pays.
    assert 1 / 11 < slices.precision["SP"] < 1 / 10


def test_the_calmest_month_has_the_highest_lift(measured):
    months = measured["months"]
    assert months.lift.idxmax() == months.positive_rate.idxmin() == "June"


def test_class_weights_do_not_help_the_ranking(measured):
    unweighted = measured["unweighted"]
    assert [unweighted.lift["valid"], unweighted.lift["test"]] == near([2.41, 1.86], LIFT)
    assert unweighted.mean_score["valid"] == near(0.069)


def test_resampling_days_or_weeks(measured):
    assert ends(measured["by_days"], "a") == near([1.66, 2.13], LIFT)
    assert ends(measured["by_weeks"], "gain") == near([0.49, 1.31], LIFT)
    plain, wide = measured["by_weeks"], measured["widened"]
    assert (wide.low < plain.low).all() and (wide.high > plain.high).all() and wide.low["gain"] > 0


def test_what_else_could_have_been_done(measured):
    later = measured["afterwards"].value
    assert [later.rechosen_cost, later.hindsight_cost] == near([0.454, 0.428])
    assert later.top_precision == near(0.095)
    assert later.unknown_labels == 2_543
