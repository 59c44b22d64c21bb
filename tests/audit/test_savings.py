import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

from labkit import audit
from labkit.audit import bootstrap
from labkit.errors import InputError
from tests.audit import cases

Y, SCORES = [1, 1, 0, 0, 0], [0.9, 0.2, 0.8, 0.1, 0.1]


def test_a_saving_by_hand():
    table = audit.saving(Y, SCORES, 0.5, baseline=[1, 1, 1, 0, 0])
    assert list(table.cost) == [11 / 5] * 4
    assert list(table.alternative_cost) == [20 / 5, 3 / 5, 1 / 5, 1 / 5]
    assert list(table.loc["cheapest", ["against", "saving"]]) == ["baseline", -2]


def test_a_few_unflagged_rows_without_a_positive_prove_nothing():
    y = np.r_[np.zeros(15), np.arange(5_000) % 3 == 0]
    row = audit.saving(y, np.arange(len(y)), 15).loc["cheapest"]
    assert row.against == "everybody" and row.low < 0 < row.saving


def test_groups_never_narrow_the_interval_and_one_gives_none():
    frame = cases.sound()
    rows, halves, one = (
        audit.saving(frame.y, frame.score, 0.1, groups=groups).loc["cheapest"]
        for groups in (None, frame.split, frame.y * 0)
    )
    assert halves.low <= rows.low < rows.high <= halves.high
    assert np.isnan([one.low, one.high]).all()


def test_the_curve_is_the_saving_at_each_ratio():
    curve = audit.saving_curve(Y, SCORES, [1, 9])
    assert list(curve.threshold) == [0.5, 0.1]
    assert curve.saving[1] == audit.saving(Y, SCORES, 0.5, 1).saving["cheapest"]
    with pytest.raises(InputError, match="give a threshold"):
        audit.saving_curve(Y, [5, 4, 3, 2, 1])


def test_brier_and_roc_auc_equal_scikit_learn_s():
    frame = cases.sound().round(1)
    assert audit.brier_score(frame.y, frame.score) == pytest.approx(
        brier_score_loss(frame.y, frame.score)
    )
    table = audit.by_slice(frame.y, frame.score, frame.group, 0.2)
    for name, rows in frame.groupby("group"):
        assert table.roc_auc[name] == pytest.approx(roc_auc_score(rows.y, rows.score))
        assert table.false_positive_rate[name] == (rows.score[rows.y == 0] >= 0.2).mean()


@pytest.mark.parametrize("spread", [0, 0.8])
def test_a_slice_s_intervals_hold_the_truth_with_or_without_groups(spread):
    rng, slices = np.random.default_rng(0), np.repeat(np.arange(500), 400)
    groups, y = np.arange(len(slices)) // 20, rng.random(len(slices)) < 0.3
    noise = spread * rng.normal(size=(10_000, 2))[groups, y * 1]
    scores = y + noise + np.sqrt(1 - spread**2) * rng.normal(size=len(y))
    table = audit.by_slice(y, scores, slices, 1, groups=groups if spread else None)
    for name, truth in {"roc_auc": 0.76025, "recall": 0.5, "false_positive_rate": 0.15866}.items():
        assert (
            0.9 < ((table[f"{name}_low"] < truth) & (truth < table[f"{name}_high"])).mean() < 0.99
        )


@pytest.mark.parametrize("metric", ["lift", "roc_auc"])
def test_the_shortcut_for_many_rows_gives_the_same_interval(monkeypatch, metric):
    frame = cases.rule_is_enough()
    full = audit.compare(frame.y, frame.score, frame.rule, metric)
    monkeypatch.setattr(bootstrap, "_MANY_ROWS", 0)
    short = audit.compare(frame.y, frame.score, frame.rule, metric)
    assert list(short.estimate) == pytest.approx(list(full.estimate))
    assert list(short.high - short.low) == pytest.approx(list(full.high - full.low), rel=0.15)
