"""Whether a score is a chance."""

from collections.abc import Iterator
from random import Random

from autograder.checks import bins, draws
from autograder.checks.common import EDGES, EMPTY_BINS
from autograder.checks.spec import Spec, case
from labkit.checks import tables
from labkit.checks.exercises import INDEX, MAIN, Case

SCORE = 'rows["score"]'


def _hidden(rng: Random) -> Iterator[Case]:
    def made(rows: list[tuple[int, float]], rule: str = MAIN, **count: int) -> Case:
        return case(rule, **draws.columns(rng, "y scores", rows), **count)

    yield made(bins.filled(rng, 5))
    y, scores = draws.rare_labels(rng, draws.FRAME_ROWS), draws.real_scores(rng, draws.FRAME_ROWS)
    yield case(y=y, scores=scores, bins=rng.choice([20, 25]))
    for count in (1, 4):
        yield made(bins.filled(rng, count, 20), bins=count)
    yield made([(0, s) for _, s in bins.filled(rng, 5)])
    yield made([*bins.filled(rng, 12), *bins.beside_edges(12)], EDGES, bins=12)
    yield made([(0, 0.03), (1, 0.07), (1, 0.64), (0, 0.66), (1, 0.73)], EMPTY_BINS, bins=10)
    yield made([(1, 0.83)], EMPTY_BINS)
    yield made([*bins.filled(rng, 5), (0, 0.0), (1, 0.0), (1, 1.0), (0, 1.0)], EDGES)
    yield made([*bins.filled(rng, 10), (0, 0.0), (1, 1.0)], EDGES, bins=10)
    yield made([*bins.filled(rng, 4), (1, 0.25)], EDGES, bins=4)
    yield from draws.any_index(rng, lambda: made(bins.filled(rng, 5)))


reliability_table = Spec(
    reader=tables.table,
    options={"columns": bins.COLUMNS},
    idea="each bin compares the model's mean score with the share of orders that were really late.",
    hints=[
        "Give each order the number of its bin. Then use `groupby`.",
        "With 5 bins, a score of 0.47 is in bin 2, counting from 0. What do you multiply by, and "
        "do you round up or down? Or give `pd.cut` your own edges, from `np.linspace`.",
        "Put the outcomes, scores and bin numbers in a frame, group by bin, and take the size and "
        "two means. Then check the scores of exactly 0 and 1: `.clip` or `include_lowest` puts "
        "them in the right bins.",
    ],
    visible=[
        case(y=[1, 0, 0, 1, 1], scores=[0.9, 0.7, 0.4, 0.3, 0.1], bins=2),
        case(y=[0, 0, 1, 0, 1, 1], scores=[0.3, 0.35, 0.42, 0.47, 0.62, 0.7], bins=3),
        case(y=[0, 1, 0, 1, 0, 1], scores=[0.12, 0.33, 0.52, 0.67, 0.74, 0.95]),
        case(EMPTY_BINS, y=[0, 1, 1], scores=[0.05, 0.12, 0.93]),
        case(EDGES, y=[0, 1, 0, 1], scores=[0.0, 0.2, 0.7, 1.0], bins=2),
        case(EDGES, y=[0, 1, 1], scores=[0.2, 0.5, 0.9], bins=2),
        case(INDEX, [7, 7, 9], y=[0, 1, 1], scores=[0.2, 0.6, 0.9], bins=2),
    ],
    hidden=_hidden,
    also_right=[bins.other_side(SCORE)],
    mistakes=bins.mistakes(SCORE, "late", default=5),
)
