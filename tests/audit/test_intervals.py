"""Do the 95% intervals hold the truth 95% of the time?"""

import numpy as np
import pytest
from scipy import stats

from labkit import audit, metrics
from labkit.audit.bootstrap import draw_counts


@pytest.mark.parametrize("units", [1, 2, 9, 10, 50, 5_000])
def test_counts_are_those_of_drawing_with_replacement(units):
    resamples = max(300_000 // units, 100)
    counts = np.hstack(list(draw_counts(units, resamples, seed=0)))
    assert counts.shape == (units, resamples)
    assert (counts.sum(axis=0) == units).all()
    shares = np.bincount(counts.ravel(), minlength=6)[:6] / counts.size
    assert shares == pytest.approx(stats.binom.pmf(range(6), units, 1 / units), abs=0.003)
    assert np.abs(counts.mean(axis=1) - 1).max() < 5.5 / np.sqrt(resamples)


def test_the_seed_decides_the_resamples():
    y, scores = np.arange(60) % 3 == 0, np.sin(np.arange(60))
    first, again, other = (audit.compare(y, scores, -scores, seed=seed) for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_a_model_gains_exactly_nothing_over_itself():
    y, scores = np.arange(60) % 3 == 0, np.sin(np.arange(60))
    assert list(audit.compare(y, scores, scores).loc["gain"]) == [0, 0, 0]


def test_undefined_resamples_are_counted():
    found = audit.compare([1, 0, 0, 0], [0.9, 0.1, 0.2, 0.3], None, "roc_auc")
    assert list(found.loc["a"]) == [1, 1, 1]
    assert "of 1,000 resamples, which are left out" in found.attrs["note"]


@pytest.mark.parametrize("positives, recall", [(10, 0.5), (30, 0.9), (200, 0.2)])
def test_wilson_coverage(positives, recall):
    slices = np.repeat(np.arange(2_000), positives)
    caught = np.random.default_rng(0).random(len(slices)) < recall
    table = audit.by_slice(np.ones(len(slices)), caught, slices, 0.5)
    held = (table.recall_low <= recall) & (recall <= table.recall_high)
    assert 0.93 <= held.mean() <= 0.985  # with few cases, coverage moves in steps


def two_models(rng, n):
    y = rng.random(n) < 0.15
    shared = rng.normal(size=n)
    return y, shared + y, 0.6 * shared + 0.8 * rng.normal(size=n) + 0.5 * y


def holds(table, truth):
    return (table.low <= truth) & (truth <= table.high)


@pytest.mark.parametrize("metric", ["lift", "roc_auc"])
def test_bootstrap_coverage(metric):
    rng = np.random.default_rng(0)
    if metric == "lift":
        y, *scores = two_models(rng, 1_000_000)
        a, b = (metrics.lift(y, column) for column in scores)
    else:
        a, b = stats.norm.cdf(np.array([1, 0.5]) / np.sqrt(2))
    tables = (audit.compare(*two_models(rng, 1_500), metric, 384, seed) for seed in range(300))
    coverage = np.mean([holds(table, [a, b, a - b]) for table in tables], axis=0)
    assert coverage == pytest.approx([0.95] * 3, abs=0.035)


def test_only_resampling_groups_keeps_its_coverage_when_groups_share_their_fate():
    rng, weeks = np.random.default_rng(0), np.repeat(np.arange(40), 30)
    truth = stats.norm.cdf(1 / np.sqrt(2 + 0.8**2))
    held = []
    for seed in range(200):
        y = rng.random(len(weeks)) < 0.3
        scores = rng.normal(size=len(y)) + y * rng.normal(1, 0.8, 40)[weeks]
        tables = (audit.compare(y, scores, None, "roc_auc", 256, seed, g) for g in (None, weeks))
        held.append([holds(table, truth).item() for table in tables])
    by_rows, by_weeks = np.mean(held, axis=0)
    assert by_rows < 0.8
    assert by_weeks == pytest.approx(0.95, abs=0.04)


@pytest.mark.slow
def test_the_saving_holds_the_truth_when_a_few_misses_are_very_expensive():
    rng, caught, alarms = np.random.default_rng(0), 0.5, 0.16
    truth = 0.1 * caught * np.exp(2 + 0.8**2 / 2) - 0.9 * alarms
    held = []
    for seed in range(1_500):
        y, miss = rng.random(1_000) < 0.1, rng.lognormal(2, 0.8, 1_000)
        flagged = rng.random(1_000) < np.where(y, caught, alarms)
        row = audit.saving(y, flagged, 1, miss, seed=seed).loc["nobody"]
        held.append(row["low"] <= truth <= row["high"])
    assert 0.935 <= np.mean(held) <= 0.975
