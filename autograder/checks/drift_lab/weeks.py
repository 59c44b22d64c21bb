"""Week by week: resampling whole weeks, and a monitor of one rate."""

import math
from collections.abc import Iterator
from random import Random
from typing import Any

from autograder.checks import common, draws
from autograder.checks.common import EVERY_RESAMPLE, ON_THE_LIMIT, REPEATABLE
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import probes, tables
from labkit.checks.exercises import INDEX, MAIN, Case


def _blocks(rng: Random, sizes: dict[Any, int]) -> dict[str, Any]:
    """Blocks of these sizes. Each has both classes, so every resample does."""
    scores = [k / 100 for k in rng.sample(range(1, 100), sum(sizes.values()))]
    rows = [(y, scores.pop(), b) for b, size in sizes.items() for y in draws.labels(rng, size)]
    return draws.columns(rng, "y scores blocks", rows)


def _resamples(rng: Random) -> Iterator[Case]:
    numbers = {18: 4, 19: 2, 21: 5, 22: 3, 30: 2, 31: 3}
    mondays = {f"2018-05-{day:02}": size for day, size in ((7, 3), (14, 5), (21, 2), (28, 4))}
    yield case(**_blocks(rng, mondays), n_resamples=rng.randint(30, 35))
    yield case(**_blocks(rng, numbers), n_resamples=400)  # enough to show a slight bias
    many = draws.MANY_ROWS
    y, scores = draws.rare_labels(rng, many), draws.real_scores(rng, many)
    yield case(y=y, scores=scores, blocks=rng.choices(draws.mondays(60), k=many), n_resamples=2)
    yield case(REPEATABLE, **_blocks(rng, numbers), n_resamples=12, seed=rng.randint(1, 999))
    kinds = iter((numbers, mondays))
    yield from draws.any_index(rng, lambda: case(**_blocks(rng, next(kinds)), n_resamples=12))


_TWELVE = _blocks(Random(1), {"A": 3, "B": 2, "C": 2, "D": 3, "E": 2})
_DRAW = "rng.choice(len(members), size=len(members), replace=True)"
_ROWS = "np.concatenate([members[i] for i in drawn])"

block_bootstrap = Spec(
    reader=probes.block_resamples,
    shrinks=False,
    idea="you draw blocks, not rows. Each time that a block is drawn, all its rows go into the "
    "resample.",
    hints=[
        "It is the ordinary bootstrap with one more step: draw blocks, then find their rows.",
        "Before the loop, list the row positions of each block. `np.unique` gives the blocks, and "
        "`np.flatnonzero` the positions where a comparison is True.",
        "In the loop, draw as many blocks as there are, join their positions with "
        "`np.concatenate`, and call `metric` on those rows. `isin` would take a block only once.",
    ],
    visible=[
        case(**_TWELVE, n_resamples=45),
        case(**_blocks(Random(2), {1: 16, 2: 2, 3: 2, 4: 2, 5: 2}), n_resamples=45),
        case(REPEATABLE, **_TWELVE, n_resamples=12, seed=0),
        case(EVERY_RESAMPLE, y=[1, 0, 0], scores=[0.9, 0.4, 0.2], blocks=[1, 2, 2], n_resamples=75),
        case(INDEX, [7, 7, 9, *range(20, 29)], **_TWELVE, n_resamples=12),
    ],
    hidden=_resamples,
    mistakes=[
        *common.BOOTSTRAP_MISTAKES,
        Mistake(
            "a block drawn twice counts once",
            {"for i in drawn": "for i in set(drawn)"},
            "Your resample has too few blocks. A mask such as `isin` takes a block only once, "
            "even if it was drawn twice.",
        ),
        Mistake(
            "blocks broken up",
            {_ROWS: "rng.choice(len(y), size=len(y))"},
            "Rows of one block are not independent, so they must stay together. Do you draw "
            "single rows, cut the resample to a fixed length, or assume that a block's rows are "
            "next to each other?",
        ),
        Mistake(
            "a block drawn for every row",
            {"size=len(members)": "size=len(y)"},
            "You draw too many blocks. Draw as many as there are different blocks.",
        ),
        Mistake(
            "large blocks drawn more often",
            {_DRAW: "np.unique(blocks).searchsorted(rng.choice(blocks, size=len(members)))"},
            "If you draw from `blocks` itself, large blocks are drawn more often. Draw from its "
            "distinct values.",
        ),
        Mistake(
            "last block never drawn",
            {"choice(len(members),": "choice(len(members) - 1,"},
            "Check the ends of the range that you draw from. NumPy does not include the upper end.",
        ),
        Mistake(
            "labels and scores apart",
            {"y[rows]": "rng.permutation(y[rows])"},
            "The outcomes and the scores are selected at different positions. Use the same rows "
            "for both.",
        ),
        Mistake(
            "one-class resamples dropped",
            {"results.append": "if len(set(y[rows])) == 2:\n            results.append"},
            "You skip the resamples that have only one class. Keep them: `metric` decides what "
            "their value is.",
        ),
        common.by_label({"np.asarray(y), np.asarray(scores),": "y, scores,"}),
    ],
)


SMALL = "Small periods"


def _rows(counts: dict[Any, tuple[int, int]]) -> list[tuple[int, Any]]:
    """(label, period) pairs, from each period's positives and n."""
    return [(int(i < ones), period) for period, (ones, n) in counts.items() for i in range(n)]


def _periods(rng: Random) -> Iterator[Case]:
    def made(counts: dict[Any, tuple[int, int]], rule: str = MAIN, **settings: float) -> Case:
        return case(rule, **draws.columns(rng, "y periods", _rows(counts)), **settings)

    def around(periods: list[Any], p: float, n: int = 60, **z: float) -> Case:
        """Periods far below the range, far above it and well inside it, and one with no 1."""
        errors = [-1.5, 1.5, 0.3, -0.3] * len(periods)  # in half-widths of the range
        counts = {}
        for period, error in zip(rng.sample(periods, len(periods)), [-99, *errors], strict=False):
            size = rng.randint(n, 2 * n)
            ones = size * p + error * z.get("z", 3) * math.sqrt(size * p * (1 - p))
            counts[period] = max(0, round(ones)), size
        return made(counts, MAIN, expected_rate=p, **z)

    weeks, rate = [2, 9, 10, 11, 12], rng.randint(36, 44) / 100
    yield around(weeks, rate)
    yield around(weeks, rate + 0.15, z=1.5)
    yield around(draws.mondays(rng.randint(58, 62)), rng.randint(10, 14) / 100, n=330)
    yield made({1: (29, 29), 2: (30, 30), 3: (1, 1)}, SMALL, expected_rate=0.2)
    yield made({1: (0, 49), 2: (0, 50), 3: (40, 40)}, SMALL, expected_rate=0.5, min_n=50)
    yield made({1: (20, 64), 2: (44, 64), 3: (45, 64)}, ON_THE_LIMIT, expected_rate=0.5)
    yield made({1: (20, 50), 2: (30, 50)}, ON_THE_LIMIT, expected_rate=0.5, z=1.414)  # a hair out
    kinds = iter((weeks, draws.mondays(5)))
    yield from draws.any_index(rng, lambda: around(next(kinds), rate))


def _small(counts: dict[int, tuple[int, int]], min_n: int = 2, p: float = 0.4) -> dict[str, Any]:
    y, periods = (list(column) for column in zip(*_rows(counts), strict=True))
    return {"y": y, "periods": periods, "expected_rate": p, "z": 1, "min_n": min_n}


_THREE = {10: (3, 3), 9: (2, 4), 11: (1, 8)}
_OUTSIDE = '(table["rate"] < table["low"]) | (table["rate"] > table["high"])'

drift_alarm = Spec(
    reader=tables.table,
    options={"columns": ["n", "rate", "low", "high", "alarm"], "index": "periods"},
    idea="the range is around the expected rate, and its width depends on the period's own n.",
    hints=[
        "Get `n` and `rate` for each period with a `groupby`. Calculate the other columns from "
        "those two.",
        "The margin uses `expected_rate`, not the observed rate, and each period's own `n`.",
        "The alarm is (below `low` or above `high`) and large enough. With `|` and `&`, every "
        "comparison needs its own brackets.",
    ],
    visible=[
        case(**_small(_THREE)),
        case(**_small({1: (0, 5), 2: (2, 4)})),
        case(SMALL, **_small({1: (3, 3), 2: (4, 4)}, min_n=4)),
        case(ON_THE_LIMIT, **_small({1: (1, 4), 2: (3, 4)}, p=0.5)),
        case(INDEX, [7, 7, 9, *range(20, 32)], **_small(_THREE)),
    ],
    hidden=_periods,
    also_right=[
        {"expected_rate - margin": "(expected_rate - margin).clip(0)"},
        {"return table": 'return table.astype(float).clip(0, 1).assign(n=table["n"])'},
    ],
    mistakes=[
        Mistake(
            "rings only for a rise",
            {_OUTSIDE: 'table["rate"] > table["high"]'},
            "You raise the alarm only when the rate is too high. A rate that is too low is also a "
            "change.",
        ),
        Mistake(
            "rings only for a fall",
            {_OUTSIDE: 'table["rate"] < table["low"]'},
            "You raise the alarm only when the rate is too low. A rate that is too high is also a "
            "change.",
        ),
        Mistake(
            "margin from the observed rate",
            {"expected_rate * (1 - expected_rate)": 'table["rate"] * (1 - table["rate"])'},
            "Your margin comes from the observed rate, so it is 0 at 0% and 100%. The range shows "
            "what we would see if the expected rate were true, so use `expected_rate`.",
        ),
        Mistake(
            "n of all periods",
            {'/ table["n"]': "/ len(y)"},
            "Your margin uses the number of rows in all periods. Use each period's own.",
        ),
        Mistake("no square root", {"np.sqrt": ""}, "Your margin is missing its square root."),
        Mistake(
            "z fixed at 3",
            {"z * np": "3 * np"},
            "That is the range for z = 3. Use the `z` that you are given.",
        ),
        Mistake(
            "range around the observed rate",
            {"= expected_rate ": '= table["rate"] '},
            "Your range is centred on the observed rate. Centre it on the expected one.",
        ),
        Mistake(
            "small periods ring",
            {' & (table["n"] >= min_n)': ""},
            "A period with fewer than `min_n` rows raised the alarm.",
        ),
        Mistake(
            "small periods dropped",
            {"return table": 'return table[table["n"] >= min_n]'},
            "A small period has no row in your table. Keep it, with `alarm` False.",
        ),
        Mistake(
            "exactly min_n is too few",
            {">= min_n": "> min_n"},
            "A period with exactly `min_n` rows is large enough.",
        ),
        Mistake(
            "the limit itself rings",
            {'"rate"] <': '"rate"] <=', '"rate"] >': '"rate"] >='},
            "A rate exactly on the edge of the range raised the alarm.",
        ),
        Mistake(
            "periods out of order",
            {"np.asarray(periods))": "np.asarray(periods), sort=False)"},
            'Put the earliest period first. Do not convert the periods to text, because "10" '
            'sorts before "9".',
        ),
    ],
)
