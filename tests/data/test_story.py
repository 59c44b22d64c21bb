"""The simulated orders tell the real ones' story: each claim here is put to both."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from labkit import audit, models, personal
from labkit.metrics import lift

GRID = np.arange(5, 96) / 100


def cost(frame, threshold):
    late, flagged = frame.late.to_numpy() == 1, frame.score.to_numpy() >= threshold
    return (10 * (late & ~flagged).sum() + (~late & flagged).sum()) / len(frame)


def cheapest(frame):
    return audit.choose_threshold(frame.late, frame.score, GRID)


@pytest.fixture(scope="module", params=["simulated_orders", "real_orders"])
def story(request):
    orders = request.getfixturevalue(request.param)
    valid, test = models.scored(orders)
    threshold = cheapest(valid)
    both = pd.concat([valid, test]).assign(flagged=lambda frame: frame.score >= threshold)
    columns = ["late", "flagged", "promised_days"]
    months = both.groupby(both.purchased_at.dt.month)[columns].mean()
    return SimpleNamespace(
        orders=orders, valid=valid, test=test, both=both, threshold=threshold, months=months
    )


def test_sizes_and_late_rates(story):
    parts = story.orders.train, story.valid, story.test
    assert [len(part) for part in parts] == pytest.approx([57_000, 13_800, 25_400], rel=0.1)
    assert [part.late.mean() for part in parts] == pytest.approx([0.066, 0.118, 0.044], abs=0.01)


def test_scoring_leaves_the_orders_alone(story):
    assert "score" not in story.orders.valid
    assert story.valid.drop(columns=["score", "baseline_score"]).equals(story.orders.valid)


def test_march_spikes_and_the_test_months_are_calm(story):
    assert story.months.late[3] > 0.15
    assert story.months.late.drop(3).max() < 0.07
    assert story.months.late.idxmin() == 6


def test_promises_shorten_and_flags_rise(story):
    summer = story.months.loc[6:]
    assert summer.promised_days.is_monotonic_decreasing
    assert summer.flagged.is_monotonic_increasing
    assert summer.flagged[8] > 2.5 * summer.flagged[6]


def test_the_model_beats_the_rule_and_ranks_worse_on_test(story):
    for frame in story.valid, story.test:
        assert lift(frame.late, frame.score) > lift(frame.late, frame.baseline_score) + 0.5
    assert lift(story.test.late, story.test.score) < lift(story.valid.late, story.valid.score) - 0.2


def test_class_weights_push_the_scores_up(story):
    assert story.valid.score.mean() > 3 * story.valid.late.mean()
    assert story.valid[story.valid.score > 0.8].late.mean() < 0.6
    plain, _ = models.scored(story.orders, balanced=False)
    assert plain.score.mean() == pytest.approx(story.orders.train.late.mean(), abs=0.015)
    assert (plain.score < 0.2).mean() > 0.95
    assert lift(plain.late, plain.score) == pytest.approx(lift(plain.late, story.valid.score), 0.05)


def test_local_lateness_is_missed(story):
    late = story.valid[story.valid.late == 1]
    caught = late.score >= story.threshold
    assert caught[late.same_state].mean() < 0.25 and caught[~late.same_state].mean() > 0.7
    assert caught[late.customer_state == "SP"].mean() < 0.35
    assert caught[late.customer_state == "RJ"].mean() > 0.9
    assert late.distance_km[~caught].median() < 0.7 * late.distance_km[caught].median()
    assert late.nsmallest(10, "score").promised_days.median() > late.promised_days.median() + 5


def test_the_threshold_saves_on_validation_and_loses_on_test(story):
    nobody, everybody = 2, 0
    trivial = min(cost(story.valid, nobody), cost(story.valid, everybody))
    assert cost(story.valid, story.threshold) < 0.8 * trivial
    assert cost(story.test, story.threshold) > 1.2 * cost(story.test, nobody)


def test_late_orders_were_sent_later_and_bought_earlier_than_their_twins(story):
    rows = story.valid.assign(dispatch=story.valid.handed_at - story.valid.purchased_at)
    on_time, late = (part.sort_values("score") for _, part in rows.groupby("late"))
    twins = pd.merge_asof(late[["score"]], on_time, on="score", direction="nearest")
    assert late.distance_km.median() == pytest.approx(twins.distance_km.median(), rel=0.05)
    assert late.dispatch.median() > 1.3 * twins.dispatch.median()
    assert (twins.purchased_at.median() - late.purchased_at.median()).days > 10


def test_choosing_again_each_month_helps_but_does_not_beat_nobody(story):
    total = 0
    for month, frame in story.test.groupby(story.test.purchased_at.dt.to_period("M")):
        days_ago = (month.start_time - story.both.promised_on).dt.days
        total += len(frame) * cost(frame, cheapest(story.both[days_ago.between(1, 30)]))
    assert cost(story.test, 2) < total / len(story.test) < cost(story.test, story.threshold)


def test_orders_of_one_week_share_their_fate(story):
    rng, n = np.random.default_rng(0), len(story.test)
    y, scores = story.test.late.to_numpy(), story.test.score.to_numpy()
    weeks = list(story.test.groupby(story.test.purchased_at.dt.to_period("W")).indices.values())

    def width(draw):
        lifts = [lift(y[rows], scores[rows]) for rows in (draw() for _ in range(500))]
        return np.ptp(np.quantile(lifts, [0.025, 0.975]))

    by_week = width(lambda: np.hstack([weeks[i] for i in rng.integers(0, len(weeks), len(weeks))]))
    assert by_week > 2 * width(lambda: rng.integers(0, n, n))


def test_what_has_been_delivered_looks_too_punctual(story):
    march = story.valid[story.valid.purchased_at < "2018-04-01"]
    assert march[march.delivered_at < "2018-04-01"].late.mean() < 0.5 * march.late.mean()


def claims(valid, test):
    """What the first lab's questions rely on, for the whole data or for one student's sample."""
    nobody, everybody, threshold = 2, 0, cheapest(valid)
    near, far = valid[valid.same_state], valid[~valid.same_state]

    def saving(frame):
        return cost(frame, nobody) - cost(frame, threshold)

    def flagged(frame, late):
        return (frame.score[frame.late == late] >= threshold).mean()

    def auc(frame):
        return roc_auc_score(frame.late, frame.score)

    rule = audit.cost_curve(valid.late, valid.baseline_score, np.unique(valid.baseline_score))
    by_month = pd.concat([valid, test]).groupby(pd.Grouper(key="purchased_at", freq="MS")).late
    return {
        "validation pays": cost(valid, threshold) < cost(valid, everybody) < cost(valid, nobody),
        "the rule is the best alternative": rule.cost.min() < cost(valid, everybody),
        "the model adds a little to it": 0.8 < cost(valid, threshold) / rule.cost.min() < 0.95,
        "near is under break-even": near.late.mean() < 1 / 11 < valid.late.mean(),
        "near has low recall": flagged(near, 1) < 0.45 < 0.7 < flagged(far, 1),
        "near is ranked worse": auc(near) < auc(far) - 0.02,
        "far saves on validation": saving(far) > 0.5,
        "test loses": saving(test) < -0.03,
        "the late rate fell": test.late.mean() < valid.late.mean() / 2,
        "the false positive rate rose": flagged(test, 0) > flagged(valid, 0) + 0.05,
        "far loses on test": saving(test[~test.same_state]) < -0.1,
        "near pays on test": saving(test[test.same_state]) > 0,
        "the rule is beaten": lift(test.late, test.score) > lift(test.late, test.baseline_score),
        "March is worst": by_month.mean().idxmax().month == 3,
    }


def test_the_loss_comes_from_the_slice_that_looked_best(story):
    assert [claim for claim, holds in claims(story.valid, story.test).items() if not holds] == []


@pytest.mark.slow
def test_the_story_holds_for_each_of_200_students(story):
    columns = ["purchased_at", "late", "same_state", "score", "baseline_score"]
    parts = story.valid[columns], story.test[columns]
    held = pd.DataFrame(
        claims(*(personal.sample(part, f"sample{number}") for part in parts))
        for number in range(200)
    ).sum()
    assert held[held < 200].to_dict() == {}
