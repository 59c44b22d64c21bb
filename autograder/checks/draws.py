"""Random parts of hidden cases. Ordinary ones avoid every edge, so each rule is tried alone."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise
from random import Random
from typing import Any

from labkit.checks.exercises import INDEX, Case

MANY_ROWS = 30_000
"""More than the real orders' test split, or the credit lab's training split."""
FRAME_ROWS = 15_000
"""More than the real orders' validation split, or the credit lab's test split."""


def labels(rng: Random, n: int) -> list[int]:
    """0s and 1s, with both present and more of one than the other."""
    ones = rng.choice([count for count in range(1, n) if 2 * count != n] or [1])
    return rng.sample([1] * ones + [0] * (n - ones), n)


def scores(rng: Random, n: int, low: float = 0, high: float = 1) -> list[float]:
    """Distinct scores that equal no threshold of two decimals, and no bin's edge."""
    allowed = [k for k in range(round(low * 1000) + 1, round(high * 1000)) if k % 5]
    return [k / 1000 for k in rng.sample(allowed, n)]


def real_scores(rng: Random, n: int, low: float = 0, high: float = 1) -> list[float]:
    """Like `scores`, but any number of them, and with all their digits, as a model gives them."""
    steps = rng.choices(range(round(low * 200), round(high * 200)), k=n)
    return [(step + 0.25 + 0.5 * rng.random()) / 200 for step in steps]


def rare_labels(rng: Random, n: int) -> list[int]:
    """0s and 1s, with about one 1 in ten."""
    return rng.choices((0, 1), (9, 1), k=n)


def names(rng: Random, n: int) -> list[str]:
    """Distinct names of two capital letters, like those of states."""
    return rng.sample([first + second for first in "BGKPRSTVZ" for second in "BCDFGJKLMP"], n)


def mondays(n: int) -> list[str]:
    """The dates of `n` weeks in a row, from the middle of one year into the next."""
    return [str(date(2017, 7, 3) + timedelta(weeks=week)) for week in range(n)]


def shares(rng: Random, n: int) -> list[float]:
    """Unequal shares that add up to exactly 1, in whatever order."""
    while True:
        ends = [0, *sorted(rng.sample(range(1, 1024), n - 1)), 1024]
        found = [(high - low) / 1024 for low, high in pairwise(ends)]
        if n == 1 or max(found) - min(found) > 0.2 / n:
            return found


def mixed_group(rng: Random, n: int, threshold: float) -> list[tuple[int, float]]:
    """`n` (label, score) pairs, at least 4, with each of the four outcomes present."""
    outcomes = [(0, 0), (0, 1), (1, 0), (1, 1)]
    outcomes += rng.choices(outcomes, k=n - 4)
    pools = scores(rng, n, high=threshold), scores(rng, n, low=threshold)
    return [(label, pools[flagged].pop()) for label, flagged in outcomes]


def columns(rng: Random, names: str, rows: list[tuple]) -> dict[str, list]:
    """The rows, shuffled, as a frame's columns."""
    shuffled = zip(*rng.sample(rows, len(rows)), strict=True)
    return {name: list(values) for name, values in zip(names.split(), shuffled, strict=True)}


def large_frame(rng: Random, names: str, groups: list[Any], n: int) -> dict[str, list]:
    """Columns of groups, rare labels and scores. Each group is 5 times as large as the next."""
    keys = rng.choices(groups, [5.0**-i for i in range(len(groups))], k=n)
    return dict(zip(names.split(), (keys, rare_labels(rng, n), real_scores(rng, n)), strict=True))


def any_index(rng: Random, make: Callable[[], Case]) -> Iterator[Case]:
    """Ordinary cases under a shuffled index, and under one with gaps and repeats."""
    for repeats in (False, True):
        made = make()
        first = next(iter(made.args.values()))
        n = len(next(iter(first.values())) if isinstance(first, dict) else first)
        index = rng.choices(range(100, 100 + n, 2), k=n) if repeats else rng.sample(range(n), n)
        yield replace(made, rule=INDEX, index=index)
