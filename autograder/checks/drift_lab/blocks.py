"""Resampling whole weeks."""

from collections.abc import Iterator
from random import Random
from typing import Any

from autograder.checks import common, draws, resampling
from autograder.checks.common import REPEATABLE
from autograder.checks.resampling import EVERY_RESAMPLE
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
    yield case(**_rows(rng, numbers), n_resamples=45)
    yield case(**_rows(rng, mondays), n_resamples=70)
    yield case(**_rows(rng, {"a": 2, "b": 60, "c": 2, "d": 2, "e": 3}), n_resamples=60)
    yield case(REPEATABLE, **_rows(rng, numbers), n_resamples=40, seed=0)
    yield case(REPEATABLE, **_rows(rng, numbers), n_resamples=40, seed=7)
    yield case(EVERY_RESAMPLE, y=[0, 1], scores=[0.3, 0.6], blocks=[4, 9], n_resamples=80)
    yield case(**_rows(rng, numbers), n_resamples=450)  # enough to show a slight bias
    yield from draws.any_index(rng, lambda: case(**_rows(rng, numbers), n_resamples=40))


_TWELVE = _rows(Random(1), {"A": 3, "B": 2, "C": 2, "D": 3, "E": 2})
_DRAW = "rng.choice(len(members), size=len(members), replace=True)"
_ROWS = "np.concatenate([members[i] for i in drawn])"

block_bootstrap = Spec(
    reader=probes.block_resamples,
    shrinks=False,
    idea="the block is the thing drawn, and it brings all its rows each time.",
    hints=[
        "It is the ordinary bootstrap with one more step: draw blocks, then turn them into rows.",
        "Before the loop, list the row positions of each block. `np.unique` gives the blocks, and "
        "`np.flatnonzero` the positions where a comparison is True.",
        "In the loop, draw as many blocks as there are, join their positions with "
        "`np.concatenate`, and call `metric` on those rows. `isin` would take a block only once.",
    ],
    visible=[
        case(**_TWELVE, n_resamples=45),
        case(**_rows(Random(2), {1: 16, 2: 2, 3: 2, 4: 2, 5: 2}), n_resamples=45),
        case(REPEATABLE, **_TWELVE, n_resamples=40, seed=0),
        case(EVERY_RESAMPLE, y=[1, 0, 0], scores=[0.9, 0.4, 0.2], blocks=[1, 2, 2], n_resamples=80),
        case(INDEX, [7, 7, 9, *range(20, 29)], **_TWELVE, n_resamples=40),
    ],
    hidden=_hidden,
    mistakes=[
        *resampling.MISTAKES,
        Mistake(
            "a block drawn twice counts once",
            {"for i in drawn": "for i in set(drawn)"},
            "Blocks go missing. A mask such as `isin` takes a block once, however often it was "
            "drawn.",
        ),
        Mistake(
            "blocks broken up",
            {_ROWS: "rng.choice(len(y), size=len(y))"},
            "That loses the shared luck that we want to measure. Do you draw single rows, cut the "
            "resample to a length, or assume that a block's rows stand together?",
        ),
        Mistake(
            "a block drawn for every row",
            {"size=len(members)": "size=len(y)"},
            "You draw too many blocks. Draw as many as there are different blocks.",
        ),
        Mistake(
            "large blocks drawn more often",
            {_DRAW: "np.unique(blocks).searchsorted(rng.choice(blocks, size=len(members)))"},
            "Drawing from `blocks` itself favours the large ones. Draw from its distinct values.",
        ),
        Mistake(
            "last block never drawn",
            {"choice(len(members),": "choice(len(members) - 1,"},
            "Check the ends of the range that you draw from. NumPy leaves the upper end out.",
        ),
        Mistake(
            "labels and scores apart",
            {"y[rows]": "rng.permutation(y[rows])"},
            "The labels and the scores are not picked by the same positions.",
        ),
        Mistake(
            "one-class resamples dropped",
            {"results.append": "if len(set(y[rows])) == 2:\n            results.append"},
            "You skip the resamples that hold one class. Leave it to `metric` to judge those.",
        ),
        common.by_label({"np.asarray(y), np.asarray(scores),": "y, scores,"}),
    ],
)
