"""The library against scikit-learn and SciPy, on small inputs full of ties."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from labkit import audit
from labkit.errors import InputError

seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)
score = st.one_of(st.sampled_from([0, 0.1, 0.3, 0.5, 0.7, 1]), st.floats(0, 1))
row = st.tuples(st.integers(0, 1), score, score, st.sampled_from(["a", "b", None]))
frames = st.lists(row, min_size=1, max_size=30).map(
    lambda rows: pd.DataFrame(rows, [7] * len(rows), ["y", "score", "other", "group"])
)


def close(expected):
    return pytest.approx(expected, rel=1e-12, abs=1e-12, nan_ok=True)


def precision_and_recall(y, flagged):
    return [
        metric(y, flagged.astype(int), zero_division=np.nan)
        for metric in (metrics.precision_score, metrics.recall_score)
    ]


def average_precision(y, scores):
    return metrics.average_precision_score(y, scores) if y.any() else np.nan


def lift(y, scores):
    return average_precision(y, scores) / y.mean() if y.any() else np.nan


def roc_auc(y, scores):
    return metrics.roc_auc_score(y, scores) if 0 < y.mean() < 1 else np.nan


def cost(y, flagged, miss_cost, alarm_cost):
    _, alarms, misses, _ = metrics.confusion_matrix(y, flagged, labels=[0, 1]).ravel()
    return (miss_cost * misses + alarm_cost * alarms) / len(y)


@seeded
@given(frames, score)
def test_cost_curve(frame, threshold):
    found = audit.cost_curve(frame.y, frame.score, [threshold], 7, 2).loc[threshold]
    flagged = frame.score >= threshold
    assert [found.precision, found.recall] == close(precision_and_recall(frame.y, flagged))
    assert [found.cost, found.flagged] == close([cost(frame.y, flagged, 7, 2), flagged.mean()])
    assert bool(found.note) == found.isna().any()


@seeded
@given(frames, st.integers(0, 4), st.integers(1, 3))
def test_the_chosen_threshold_is_the_lowest_of_the_cheapest(frame, miss_cost, alarm_cost):
    def total(threshold):
        wrong = (frame.score >= threshold) != frame.y
        return np.where(frame.y, miss_cost, alarm_cost)[wrong].sum()

    best = min(sorted([*frame.score, np.inf]), key=total)
    assert audit.choose_threshold(frame.y, frame.score, None, miss_cost, alarm_cost) == best
    assert (
        audit.choose_threshold(frame.y, frame.score, None, miss_cost / 10, alarm_cost / 10) == best
    )
    rounded = audit.choose_round_threshold(frame.y, frame.score, miss_cost, alarm_cost)
    assert total(rounded) <= 1.01 * total(best)


def test_flagging_nobody_competes_with_a_given_grid():
    assert audit.choose_threshold([0, 0, 1], [0.9, 0.8, 0.1], [0.1, 0.5], 1, 1) == np.inf


@pytest.mark.parametrize(
    "scores, expected",
    [
        ([0.1, 0.2, 0.29, 0.9], 0.29),
        ([0, 0, 1, 1], 1),
        ([310, 480, 627, 845], 620),
        ([0.00001, 0.0002, 0.000537, 0.9], 0.0005),
        ([-4.2, -3.3, -1.27, 2.5], -1.3),
    ],
)
def test_round_thresholds_suit_the_scale(scores, expected):
    assert audit.choose_round_threshold([0, 0, 1, 1], scores) == expected


@seeded
@given(frames, score)
def test_slices(frame, threshold):
    table = audit.by_slice(frame.y, frame.score, frame.group, threshold, 7, 2)
    groups = list(frame.groupby("group", dropna=False))
    assert [str(name) for name in table.index] == [str(name) for name, _ in groups]
    for (_, found), (_, rows) in zip(table.iterrows(), groups, strict=True):
        y, flagged = rows.y, rows.score >= threshold
        assert [found.n, found.positives] == [len(y), y.sum()]
        assert [found.precision, found.recall] == close(precision_and_recall(y, flagged))
        assert [found.roc_auc, found.lift] == close([roc_auc(y, rows.score), lift(y, rows.score)])
        assert [found.cost, found.cost_nobody] == close([cost(y, flagged, 7, 2), 7 * y.mean()])
        assert bool(found.note) == found.isna().any()
        if y.any():
            wilson = binomtest((flagged & (y == 1)).sum(), y.sum()).proportion_ci(method="wilson")
            assert [found.recall_low, found.recall_high] == close(list(wilson))


def test_four_caught_of_four_is_not_certainty():
    found = audit.by_slice([1] * 4, [0.9] * 4, ["a"] * 4, 0.5).loc["a"]
    assert (round(found.recall_low, 2), found.recall_high) == (0.51, 1)


@seeded
@given(frames, st.integers(1, 10))
def test_reliability(frame, bins):
    by_group = audit.reliability(frame.y, frame.score, frame.group.fillna("none"), bins)
    cases = [(frame, audit.reliability(frame.y, frame.score, bins=bins))]
    cases += [(rows, by_group.loc[key]) for key, rows in frame.fillna("none").groupby("group")]
    for rows, table in cases:
        observed, predicted = calibration_curve(rows.y, rows.score, n_bins=bins, pos_label=1)
        assert list(table.observed_rate) == close(list(observed))
        assert list(table.mean_score) == close(list(predicted))
        assert table.n.sum() == len(rows)


@seeded
@given(frames, st.sampled_from([lift, average_precision, roc_auc]), st.booleans())
def test_compare_agrees_with_scikit_learn_on_the_same_resamples(frame, metric, grouped):
    def compared(metric):
        groups = frame.group if grouped else None
        return audit.compare(frame.y, frame.score, frame.other, metric, 5, 1, groups)

    found, a, b = (
        compared(metric.__name__),
        metric(frame.y, frame.score),
        metric(frame.y, frame.other),
    )
    assert list(found.index) == ["a", "b", "gain"]
    assert list(found.columns) == ["estimate", "low", "high"]
    assert list(found.estimate) == close([a, b, a - b])
    assert found.to_numpy() == close(compared(metric).to_numpy())
    assert found.attrs["note"] or found.notna().all().all()


def test_periods_are_in_order_and_keep_the_local_day():
    dates = pd.to_datetime(["2024-01-31 23:30", "2023-12-05 00:00", "2024-01-02 00:00", None])
    table = audit.by_period([1, 0, 1, 0], [0.9, 0.8, 0.1, 0], dates.tz_localize("Etc/GMT+5"), 0.5)
    assert list(table.index[:2].astype(str)) == ["2023-12", "2024-01"]
    assert list(table.n) == [1, 2, 1]
    assert list(table.cost) == [1, 5, 0]


def test_mistakes_come_most_confident_first():
    y = pd.Series([1, 1, 1, 1, 0, 0, 0], list("abcdefg"))
    found = audit.confident_mistakes(y, [0.4, 0.1, 0.2, 0.5, 0.5, 0.9, 0.3], 0.5, k=2)
    assert list(found.index) == list("bcfe")
    assert list(found.mistake) == ["miss", "miss", "false alarm", "false alarm"]
    assert list(found.position) == [1, 2, 5, 4]


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: audit.cost_curve([0, 1], [0.5]), "2 labels but 1 scores"),
        (lambda: audit.cost_curve([], []), "no rows"),
        (lambda: audit.cost_curve([0, 2], [0, 1]), "only 0 and 1.*but it holds 0, 2"),
        (lambda: audit.cost_curve(["stay", "go"], [0, 1]), "pass y == the positive one"),
        (lambda: audit.cost_curve([0, 1], [[0.4, 0.6], [0.3, 0.7]]), "one column.*predict_proba"),
        (lambda: audit.cost_curve([0, 1], pd.Series([0, None], name="p")), "'p' is missing"),
        (lambda: audit.cost_curve([0, 1], [0, 1], miss_cost=-1), "cost of a miss"),
        (lambda: audit.reliability([0, 1], pd.Series([0, 70], name="p")), "'p' runs from 0 to 70"),
        (lambda: audit.by_slice([0, 1], [0, 1], ["a"], 0.5), "1 group names"),
        (lambda: audit.by_slice([0, 1], [0, 1], ["a", "b"], np.nan), "not NaN"),
        (lambda: audit.by_period([0], [0], ["01/02/2024"], 0.5), "must hold dates"),
        (lambda: audit.compare([0, 1], [0, 1], [1, 0], "f1"), "not 'f1'"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_importing_the_library_stays_light():
    code = "import sys, labkit.audit; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split()
    assert not {"matplotlib", "sklearn", "scipy.stats", "jinja2", "bs4"} & set(loaded)
