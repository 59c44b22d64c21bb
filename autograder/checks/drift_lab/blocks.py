"""Resampling whole weeks."""

from collections.abc import Iterator
from random import Random
from typing import Any

from autograder.checks import common, draws, resampling
from autograder.checks.common import REPEATABLE
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import probes
from labkit.checks.exercises import INDEX, Case


def _rows(rng: Random, sizes: dict[Any, int]) -> dict[str, Any]:
    blocks = [block for block, size in sizes.items() for _ in range(size)]
    n = len(blocks)
    scores = [k / 100 for k in rng.sample(range(1, 100), n)]
    return {"y": draws.labels(rng, n), "scores": scores, "blocks": rng.sample(blocks, n)}


def _hidden(rng: Random) -> Iterator[Case]:
    numbers = {18: 4, 19: 2, 21: 5, 22: 3, 30: 1, 31: 3}
    mondays = {f"2018-05-{day:02}": size for day, size in ((7, 3), (14, 5), (21, 2), (28, 4))}
    yield case(**_rows(rng, numbers), n_resamples=45)
    yield case(**_rows(rng, mondays), n_resamples=70)
    yield case(**_rows(rng, {"a": 1, "b": 60, "c": 2, "d": 1, "e": 3}), n_resamples=60)
    yield case(REPEATABLE, **_rows(rng, numbers), n_resamples=40, seed=0)
    yield case(REPEATABLE, **_rows(rng, numbers), n_resamples=40, seed=7)
    yield from draws.any_index(rng, lambda: case(**_rows(rng, numbers), n_resamples=40))


_TEN = _rows(Random(1), {"A": 3, "B": 1, "C": 2, "D": 2, "E": 2})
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
        case(**_TEN, n_resamples=45),
        case(**_rows(Random(2), {1: 20, 2: 1, 3: 1, 4: 1, 5: 1}), n_resamples=45),
        case(REPEATABLE, **_TEN, n_resamples=40, seed=0),
        case(INDEX, [7, 7, 9, *range(20, 27)], **_TEN, n_resamples=40),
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
        common.by_label({"np.asarray(y), np.asarray(scores),": "y, scores,"}),
    ],
)
