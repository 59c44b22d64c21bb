"""Whether a score can be read as a probability."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit.audit.arrays import groups_of, not_probabilities, same_order
from labkit.audit.costs import PricedRows
from labkit.audit.rates import Rate
from labkit.errors import InputError


def reliability(
    y: ArrayLike,
    scores: ArrayLike,
    by: ArrayLike | None = None,
    bins: int = 10,
    prevalence: float | None = None,
) -> pd.DataFrame:
    """A row per equal-width bin that has rows, or with `by`, per slice and bin.

    Columns: `n`, `mean_score`, and `observed_rate` with a 95% Wilson interval in
    `observed_rate_low` and `observed_rate_high`. A score on an inner edge joins the lower bin.
    With a `prevalence`, `weight` is the bin's size at that positive rate.
    """
    same_order(y, scores, by)
    rows = PricedRows.of(y, scores, prevalence=prevalence)
    positive, values, weight = rows.positive, rows.scores, rows.weight
    if problem := not_probabilities(scores):
        raise InputError(f"{problem}, and reliability needs probabilities.")
    if bins < 1:
        raise InputError(f"bins must be at least 1, not {bins}.")
    edges = np.linspace(0, 1, bins + 1)
    group, names = (0, None) if by is None else groups_of(by, len(values))
    cell = group * bins + np.searchsorted(edges[1:-1], values)
    used = np.flatnonzero(np.bincount(cell))
    n, hits, size, total = (
        np.bincount(cell, each)[used] for each in (None, positive, weight, values * weight)
    )
    index = pd.Index([f"{edges[i]:.3g} to {edges[i + 1]:.3g}" for i in used % bins], name="score")
    if names is not None:
        index = pd.MultiIndex.from_arrays([names[used // bins], index])
    rate = Rate(hits, n, odds=rows.odds)
    columns = {"n": n, "mean_score": total / size, **rate.columns("observed_rate")}
    if prevalence is not None:
        columns["weight"] = size
    return pd.DataFrame(columns, index=index)


def brier_score(y: ArrayLike, scores: ArrayLike, prevalence: float | None = None) -> float:
    """The mean of (score - y) squared: 0 is perfect, and lower is better.

    Giving every row the positive rate `p` scores `p * (1 - p)`, which is the figure to beat.
    """
    rows = PricedRows.of(y, scores, prevalence=prevalence)
    if problem := not_probabilities(scores):
        raise InputError(f"{problem}, and the Brier score needs probabilities.")
    return float(np.mean(rows.weight * (rows.scores - rows.positive) ** 2))


def sizes(table: pd.DataFrame) -> pd.Series:
    """How much each bin of a reliability table counts."""
    return table.get("weight", table["n"])


def stray(table: pd.DataFrame) -> float:
    """How far a reliability table's scores lie outside their bins' intervals, on average."""
    nearest = table["mean_score"].clip(table["observed_rate_low"], table["observed_rate_high"])
    return float(np.average((table["mean_score"] - nearest).abs(), weights=sizes(table)))


def is_miscalibrated(table: pd.DataFrame) -> bool:
    """Whether it strays by enough to matter: a tenth of the rarer class's share."""
    rate = np.average(table["observed_rate"], weights=sizes(table))
    return bool(stray(table) > 0.1 * min(rate, 1 - rate) > 0)
