"""Resampling whole weeks."""

from collections.abc import Iterator
from random import Random
from typing import Any

from autograder.checks import common, draws
from autograder.checks.common import EVERY_RESAMPLE, REPEATABLE
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import probes
from labkit.checks.exercises import INDEX, Case


def _rows(rng: Random, sizes: dict[Any, int]) -> dict[str, Any]:
    """Blocks of these sizes. Each has both classes, so every resample does."""
    scores = [k / 100 for k in rng.sample(range(1, 100), sum(sizes.values()))]
    rows = [(y, scores.pop(), b) for b, size in sizes.items() for y in draws.labels(rng, size)]
    return draws.columns(rng, "y scores blocks", rows)


def _hidden(rng: Random) -> Iterator[Case]:
    numbers = {18: 4, 19: 2, 21: 5, 22: 3, 30: 2, 31: 3}
    mondays = {f"2018-05-{day:02}": size for day, size in ((7, 3), (14, 5), (21, 2), (28, 4))}
    yield case(**_rows(rng, mondays), n_resamples=rng.randint(30, 35))
    yield case(**_rows(rng, numbers), n_resamples=400)  # enough to show a slight bias
    many = draws.MANY_ROWS
    y, scores = draws.rare_labels(rng, many), draws.real_scores(rng, many)
    yield case(y=y, scores=scores, blocks=rng.choices(draws.mondays(60), k=many), n_resamples=2)
    yield case(REPEATABLE, **_rows(rng, numbers), n_resamples=12, seed=rng.randint(1, 999))
    kinds = iter((numbers, mondays))
    yield from draws.any_index(rng, lambda: case(**_rows(rng, next(kinds)), n_resamples=12))


_TWELVE = _rows(Random(1), {"A": 3, "B": 2, "C": 2, "D": 3, "E": 2})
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
        case(**_rows(Random(2), {1: 16, 2: 2, 3: 2, 4: 2, 5: 2}), n_resamples=45),
        case(REPEATABLE, **_TWELVE, n_resamples=12, seed=0),
        case(EVERY_RESAMPLE, y=[1, 0, 0], scores=[0.9, 0.4, 0.2], blocks=[1, 2, 2], n_resamples=75),
        case(INDEX, [7, 7, 9, *range(20, 29)], **_TWELVE, n_resamples=12),
    ],
    hidden=_hidden,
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
