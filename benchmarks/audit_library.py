"""`compare` and `by_slice` beside their peers, in one run: python benchmarks/audit_library.py"""

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from fairlearn.metrics import MetricFrame, selection_rate
from scipy.special import expit
from scipy.stats import bootstrap
from sklearn.metrics import average_precision_score, precision_score, recall_score

from labkit import audit

ROWS, RESAMPLES, GROUPS = 25_000, 1_000, 27


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The median processor time, which other programs disturb less than the clock, and a result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return statistics.median(times), result


def lifts(y: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    first, second = (average_precision_score(y, scores) / y.mean() for scores in (a, b))
    return np.array([first, second, first - second])


def sample(rate: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Simulated labels and two sets of scores without ties, which is the slow case."""
    rng = np.random.default_rng(0)
    y = (rng.random(ROWS) < rate).astype(int)
    return y, expit(rng.normal(0.7 * y)), expit(rng.normal(0.2 * y))


def compare(rate: float) -> None:
    data, rng = sample(rate), np.random.default_rng(0)

    def ours() -> np.ndarray:
        return audit.compare(*data, n_resamples=RESAMPLES).loc["gain", ["low", "high"]].to_numpy()

    def loop() -> np.ndarray:
        picks = (rng.integers(ROWS, size=ROWS) for _ in range(RESAMPLES))
        gains = [lifts(*(column[pick] for column in data))[2] for pick in picks]
        return np.quantile(gains, [0.025, 0.975])

    def scipy() -> np.ndarray:
        result = bootstrap(
            data, lifts, paired=True, n_resamples=RESAMPLES, batch=50, method="percentile", rng=rng
        )
        return np.array(result.confidence_interval)[:, 2]

    def indices() -> None:
        for _ in range(RESAMPLES):
            rng.integers(ROWS, size=ROWS)

    print(f"\ncompare: {RESAMPLES:,} resamples of {ROWS:,} rows, {rate:.1%} positive")
    seconds, interval = timed(ours, 9)
    print(f"  labkit.audit.compare  {seconds:7.3f} s         gain {interval.round(3)}")
    for name, peer in (("scikit-learn loop", loop), ("scipy.stats.bootstrap", scipy)):
        theirs, interval = timed(peer)
        print(f"  {name:21} {theirs:7.3f} s  {theirs / seconds:4.0f}x  gain {interval.round(3)}")
    floor, _ = timed(indices, 9)
    print(
        f"  only drawing indices  {floor:7.3f} s  (compare takes {seconds / floor:.1f} times that)"
    )


def slices() -> None:
    y, scores, _ = sample(0.044)
    group = np.random.default_rng(1).choice([f"state {i:02}" for i in range(GROUPS)], ROWS)
    rates = {"flagged": selection_rate, "precision": precision_score, "recall": recall_score}
    seconds, table = timed(partial(audit.by_slice, y, scores, group, 0.5), 21)
    theirs, frame = timed(
        lambda: MetricFrame(
            metrics=rates,
            y_true=y,
            y_pred=(scores >= 0.5).astype(int),
            sensitive_features=group,
            n_boot=100,
            ci_quantiles=[0.025, 0.975],
            random_state=0,
        )
    )
    np.testing.assert_allclose(table[list(rates)], frame.by_group[list(rates)], rtol=1e-12)
    print(f"\nslices: {GROUPS} groups of {ROWS:,} rows, with equal point estimates")
    print(f"  labkit.audit.by_slice {seconds:7.4f} s  (closed-form Wilson intervals)")
    print(f"  fairlearn MetricFrame {theirs:7.3f} s  {theirs / seconds:,.0f}x  (100 resamples)")


if __name__ == "__main__":
    compare(0.044)
    compare(0.5)
    slices()
