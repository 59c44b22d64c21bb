"""How often `compare`'s 95% intervals hold the truth: python benchmarks/audit_coverage.py"""

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

from labkit import audit

TEST_SETS, RATE = 1_000, 0.1


def two_models(rng: np.random.Generator, rows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    y, shared = rng.random(rows) < RATE, rng.normal(size=rows)
    return y, shared + y, 0.6 * shared + 0.8 * rng.normal(size=rows) + 0.5 * y


def main() -> None:
    rng = np.random.default_rng(0)
    y, *scores = two_models(rng, 4_000_000)
    truths = {
        "lift": [average_precision_score(y, column) / y.mean() for column in scores],
        "roc_auc": [roc_auc_score(y, column) for column in scores],
    }
    for metric, (a, b) in truths.items():
        truth = pd.Series({"a": a, "b": b, "gain": a - b})
        for rows in (300, 3_000):
            tables = (
                audit.compare(*two_models(rng, rows), metric, seed=seed)
                for seed in range(TEST_SETS)
            )
            held = pd.DataFrame([truth.between(table.low, table.high) for table in tables]).mean()
            shares = ", ".join(f"{name} {share:.1%}" for name, share in held.items())
            print(f"{metric:8} about {rows * RATE:3.0f} positives: {shares}")


if __name__ == "__main__":
    main()
