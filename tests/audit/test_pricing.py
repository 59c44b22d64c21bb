"""A capacity, a prevalence and a cost for each row, from the threshold to the gate."""

import numpy as np
import pandas as pd
import pytest

from labkit import audit, models
from labkit.cli import main
from tests.audit import cases

COLUMNS = {"label": "y", "score": "score", "slices": ["group"]}


def gate(frame, evaluation, folder):
    frame.to_parquet(folder / "p.parquet")
    config = audit.write_gate_config(evaluation, folder)
    return main(f"gate {folder / 'p.parquet'} --label y --score score --config {config}".split())


def test_a_capacity_takes_the_highest_scores_and_is_set_against_chance(tmp_path, capsys):
    frame = cases.sound()
    evaluation = audit.evaluate(frame, None, 10, 1, capacity=0.05, **COLUMNS)
    test = frame[frame.split == "test"]
    top = test.score.rank(ascending=False) <= 150
    final, table = evaluation.parts[-1], evaluation.savings.table
    assert list(final.priced.flagged) == list(top) == list(test.score >= final.threshold)
    assert final.slices["group"].table.false_alarms.sum() == (top & (test.y == 0)).sum()
    cost = (10 * test.y * ~top + (1 - test.y) * top).mean()
    at_random = (10 * test.y * 0.95 + (1 - test.y) * 0.05).mean()
    assert list(table.index) == ["nobody", "random", "cheapest"]
    assert table.saving["random"] == pytest.approx(at_random - cost)
    assert "up to 5.0% of the rows" in audit.model_card(evaluation)
    assert gate(frame, evaluation, tmp_path) == 0
    assert f"{final.slices['group'].table.precision['a']:.3f}" in capsys.readouterr().out


def test_a_capacity_says_that_it_splits_ties():
    evaluation = audit.evaluate(cases.sound().round(1), capacity=0.1, **COLUMNS)
    assert evaluation.parts[-1].priced.flagged.sum() == 300
    assert "a random part is flagged" in audit.summary(evaluation)[1]


def test_a_capacity_is_not_filled_with_flags_that_lose_money():
    free, limited = (
        audit.evaluate(cases.sound(), None, 2, 1, capacity=share, **COLUMNS)
        for share in (None, 0.5)
    )
    assert list(free.parts[-1].priced.flagged) == list(limited.parts[-1].priced.flagged)


def test_a_prevalence_is_the_same_as_repeating_the_negatives(tmp_path):
    frame = cases.sound(3_000, mean=-1).query("split == 'test'").drop(columns="split")
    whole = pd.concat([frame, *[frame[frame.y == 0]] * 4], ignore_index=True)
    weighted = audit.evaluate(frame, None, 10, 1, prevalence=whole.y.mean(), **COLUMNS)
    repeated = audit.evaluate(whole, None, 10, 1, **COLUMNS)
    assert weighted.decision.threshold == repeated.decision.threshold
    figures = ["precision", "recall", "flagged", "cost", "cost_nobody", "lift", "mean_score"]
    for figures_of in (
        lambda each: each.parts[0].overall[[*figures, "brier"]],
        lambda each: each.parts[0].slices["group"].table[figures],
        lambda each: each.parts[0].reliability[["mean_score", "observed_rate"]],
        lambda each: each.by_ratio["saving"],
    ):
        found, expected = (figures_of(each).to_numpy(float) for each in (weighted, repeated))
        assert found == pytest.approx(expected)
    lift = audit.compare(frame.y, frame.score, None, prevalence=whole.y.mean()).estimate["a"]
    assert lift == pytest.approx(repeated.parts[0].overall["lift"])
    assert "weighted to a positive rate" in audit.model_card(weighted)
    rules = audit.Rules.from_toml(audit.write_gate_config(weighted, tmp_path))
    judged = audit.gate(frame.y, frame.score, frame.group, rules).tables["group"]
    assert judged.equals(weighted.parts[0].slices["group"].table)


def test_a_cost_for_each_row_reaches_the_slices_and_the_gate(tmp_path, capsys):
    frame = cases.sound().assign(value=np.random.default_rng(0).lognormal(2, 1, 6_000))
    evaluation = audit.evaluate(frame, None, "value", 1, **COLUMNS)
    test = frame[frame.split == "test"]
    flagged = test.score * test.value >= 1 - test.score
    bill = test.value * test.y * ~flagged + (1 - test.y) * flagged
    expected = bill.groupby(test.group).mean()
    assert list(evaluation.parts[-1].slices["group"].table.cost) == pytest.approx(list(expected))
    assert "column 'value'" in audit.model_card(evaluation)
    assert gate(frame, evaluation, tmp_path) == 0
    assert gate(frame.assign(score=frame.score[::-1].to_numpy()), evaluation, tmp_path) == 1
    assert "the decision does not pay" in capsys.readouterr().out


@pytest.fixture(scope="module")
def orders(real_orders):
    valid, test = models.scored(real_orders, balanced=False)
    frame = pd.concat([valid.assign(split="validation"), test.assign(split="test")])
    return frame.assign(miss=10 * frame.price / real_orders.train.price.mean())


@pytest.mark.slow
def test_a_balanced_sample_of_the_real_orders_gives_the_whole_file_s_figures(orders):
    test = orders[orders.split == "test"]
    sample = test.groupby("late").sample(test.late.sum(), random_state=0)
    whole, naive, weighted = (
        audit.evaluate(frame, 1 / 11, 10, 1, prevalence=rate, label="late", score="score")
        for frame, rate in ((test, None), (sample, None), (sample, test.late.mean()))
    )
    truth, row, saved = whole.parts[0].overall, weighted.parts[0].overall, weighted.savings.table
    assert row.precision_low < truth.precision < row.precision_high < 0.2
    assert saved.low["nobody"] < truth.cost_nobody - truth.cost < saved.high["nobody"]
    assert row.cost_nobody == pytest.approx(truth.cost_nobody)
    assert naive.parts[0].overall.precision > 0.6
    assert "Were they sampled by class?" in " ".join(audit.summary(naive))


@pytest.mark.slow
def test_a_cost_for_each_real_order_gives_the_repair_lab_s_saving(orders):
    columns = {"label": "late", "score": "score", "time": "purchased_at"}
    saved = audit.evaluate(orders, None, "miss", 1, **columns).savings.table
    assert saved.loc["nobody", ["cost", "saving"]].tolist() == pytest.approx(
        [0.353, 0.137], abs=0.005
    )
    assert saved.loc["nobody", ["low", "high"]].tolist() == pytest.approx([0.024, 0.258], abs=0.02)
    assert saved.saving["costs"] == pytest.approx(0.022, abs=0.02)
