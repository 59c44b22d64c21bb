"""Simulated predictions of which subscribers cancel, to practise on."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit


def subscribers(n: int = 12_000, seed: int = 0) -> pd.DataFrame:
    """Six months of simulated renewals, with a model's score and a simple rule's."""
    rng = np.random.default_rng(seed)
    day = pd.Timestamp("2025-01-01") + pd.to_timedelta(np.sort(rng.integers(181, size=n)), "D")
    plan = rng.choice(["monthly", "yearly", "student"], n, p=[0.55, 0.33, 0.12])
    idle = rng.gamma(1.5, 8, n).round().astype(int)
    tickets = rng.poisson(0.6, n)
    final_year = (plan == "student") & (rng.random(n) < 0.25)
    # The model sees use, complaints and the plan. Students leave for a reason that it cannot see.
    seen = -3.9 + 0.085 * idle + 0.55 * tickets + 0.4 * (plan == "monthly")
    true = np.where(plan == "student", -3.2 + 2.8 * final_year + 0.01 * idle, seen)
    return pd.DataFrame(
        {
            "renewal_date": day,
            "split": np.where(day < "2025-04-01", "validation", "test"),
            "plan": plan,
            "region": rng.choice(
                ["north", "south", "east", "islands"], n, p=[0.4, 0.3, 0.29, 0.01]
            ),
            "days_idle": idle,
            "support_tickets": tickets,
            "final_year": np.where(final_year, "yes", "no"),
            "cancelled": (rng.random(n) < expit(true)).astype(int),
            "score": expit(seen + 2 + rng.normal(0, 0.3, n)).round(4),
            "tickets_rule": np.minimum(tickets, 3),
        }
    )


def save_example(folder: str | Path) -> Path:
    """Write `simulated-subscribers.csv` in `folder`, unless it is there, and return its path."""
    path = Path(folder) / "simulated-subscribers.csv"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        subscribers().to_csv(path, index=False, encoding="utf-8")
    return path
