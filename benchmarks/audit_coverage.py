"""How often each 95% interval of the report holds the truth, on simulated test sets.

python benchmarks/audit_coverage.py [RUNS [CASE ...]]
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd

from labkit import audit

RATE, THRESHOLD = 0.1, 1.0
RATES = ("positive_rate", "precision", "recall", "false_positive_rate", "roc_auc")
Rng = np.random.Generator


def population(rng: Rng, rows: int, group_size: int = 0) -> pd.DataFrame:
    """A model, a weaker baseline, and a cost for each miss. A group's scores move together."""
    y, noise = rng.random(rows) < RATE, rng.normal(size=rows)
    frame = pd.DataFrame({"y": y, "miss": 10.0})
    if group_size:
        frame["group"] = np.arange(rows) // group_size
        noise = 0.3 * rng.normal(size=rows // group_size)[frame["group"]] + 0.91**0.5 * noise
    return frame.assign(a=noise + y, b=0.6 * noise + 0.8 * rng.normal(size=rows) + 0.5 * y)


def priced(rng: Rng, rows: int) -> pd.DataFrame:
    return population(rng, rows).assign(miss=rng.lognormal(2, 0.8, rows))


def capped(rng: Rng, rows: int) -> pd.DataFrame:
    """The threshold flags the highest fifth of the scores, as a capacity does."""
    return population(rng, rows).assign(a=lambda frame: frame["a"].rank(pct=True) + THRESHOLD - 0.8)


def balanced(rng: Rng, rows: int) -> pd.DataFrame:
    return population(rng, 10 * rows).groupby("y").head(rows // 2)


CASES: dict[
    str, tuple[Callable[[Rng], pd.DataFrame], Callable[..., pd.DataFrame], float | None]
] = {
    "30 positives": (lambda rng: population(rng, 300), population, None),
    "300 positives": (lambda rng: population(rng, 3_000), population, None),
    "10 groups": (lambda rng: population(rng, 1_000, 100), population, None),
    "20 groups": (lambda rng: population(rng, 1_000, 50), population, None),
    "balanced sample": (lambda rng: balanced(rng, 400), population, RATE),
    "cost for each row": (lambda rng: priced(rng, 1_000), priced, None),
    "capacity": (lambda rng: capped(rng, 1_000), capped, None),
}


def intervals(
    frame: pd.DataFrame, prevalence: float | None, resamples: int = 1000, seed: int = 0
) -> dict[str, tuple[float, ...]]:
    """Each figure's estimate, and the two ends of its interval."""
    y, a, b, groups = frame["y"], frame["a"], frame["b"], frame.get("group")
    terms = {"groups": groups, "prevalence": prevalence}
    row = audit.by_slice(y, a, np.zeros(len(y)), THRESHOLD, **terms).iloc[0]
    found = {name: tuple(row[[name, f"{name}_low", f"{name}_high"]]) for name in RATES}
    for metric in ("lift", "roc_auc"):
        compared = audit.compare(y, a, b, metric, resamples, seed, **terms)
        found |= {f"{metric}: {name}": tuple(ends) for name, ends in compared.iterrows()}
    rule = {"baseline": b, "baseline_threshold": THRESHOLD, "seed": seed}
    saved = audit.saving(y, a, THRESHOLD, frame["miss"], **rule, **terms)
    saved = saved.drop("costs", errors="ignore")[["saving", "low", "high"]]
    return found | {f"saving: {name}": tuple(ends) for name, ends in saved.iterrows()}


def coverage(case: str, runs: int) -> pd.Series:
    """The truth is the estimate on a million rows."""
    draw, whole, prevalence = CASES[case]
    rng = np.random.default_rng(0)
    truth = pd.DataFrame(intervals(whole(rng, 1_000_000), None, resamples=1)).iloc[0]
    tables = (pd.DataFrame(intervals(draw(rng), prevalence, seed=seed)) for seed in range(runs))
    return pd.DataFrame([truth.between(t.iloc[1], t.iloc[2]) for t in tables]).mean()


if __name__ == "__main__":
    test_sets = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000
    shares = pd.DataFrame({case: coverage(case, test_sets) for case in sys.argv[2:] or CASES})
    print(shares.to_string(float_format="{:.1%}".format))
