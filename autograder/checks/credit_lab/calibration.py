"""Whether a probability means the same in each segment."""

from collections.abc import Iterator
from random import Random
from typing import Any

from autograder.checks import bins, common, draws
from autograder.checks.common import EDGES, EMPTY_BINS
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import tables
from labkit.checks.exercises import INDEX, MAIN, Case

SCORE, TWO = 'rows["score"]', ["formal", "informal"]


def _hidden(rng: Random) -> Iterator[Case]:
    def made(segments: list[str], rule: str = MAIN, extra: Any = (), **given: int) -> Case:
        rows = [(s, *row) for s in segments for row in bins.filled(rng, given.get("bins", 10))]
        frame = draws.columns(rng, "segment repaid p_new", [*rows, *extra])
        frame["p_baseline"] = draws.scores(rng, len(frame["repaid"]))
        return case(rule, frame=frame, prob_col="p_new", **given)

    yield made(TWO)
    yield made(draws.names(rng, rng.randint(11, 13)), bins=4)
    many = draws.large_frame(rng, "segment repaid p_new", ["informal"], draws.FRAME_ROWS)
    yield case(frame=many, prob_col="p_new", bins=rng.choice([20, 25]))
    yield made(["formal"], EMPTY_BINS, [("gig", 1, 0.93), ("gig", 0, 0.12), ("student", 0, 0.44)])
    yield made(TWO, EDGES, [(s, label, float(p)) for s in TWO for label, p in ((0, 1), (1, 0))])
    yield made(TWO, EDGES, [("informal", 1, 0.75)], bins=4)
    yield made(TWO, EDGES, [("formal", *row) for row in bins.beside_edges(3)], bins=3)
    yield from draws.any_index(rng, lambda: made(TWO, bins=5))


def _frame(formal: int, repaid: list[int], p: list[float]) -> dict[str, Any]:
    segment = ["formal"] * formal + ["informal"] * (len(p) - formal)
    return {"frame": {"segment": segment, "repaid": repaid, "p": p}, "prob_col": "p"}


calibration_by_slice = Spec(
    reader=tables.tables_by_slice,
    options={"columns": bins.COLUMNS, "by": "segment"},
    idea="each segment gets its own reliability table, from its own rows and with the same bins.",
    hints=[
        'Loop over `frame.groupby("segment")`, and make one reliability table from each part.',
        "A probability times `bins`, rounded down, is the number of its bin. Only a probability of "
        "exactly 1 needs more care.",
        "In each part, group by that number, and take the size, the mean probability and the mean "
        "of `repaid`. Store the table in a dict under the segment's name.",
    ],
    visible=[
        case(**_frame(4, [1, 0, 1, 1, 1, 0], [0.9, 0.2, 0.7, 0.6, 0.3, 0.8]), bins=2),
        case(**_frame(6, [0, 0, 1, 0, 1, 1], [0.3, 0.35, 0.42, 0.47, 0.62, 0.7]), bins=3),
        case(
            frame={"segment": ["gig"] * 3, "repaid": [0, 1, 0], "chance": [0.1, 0.6, 0.8]},
            prob_col="chance",
            bins=2,
        ),
        case(EMPTY_BINS, **_frame(3, [0, 1, 1, 0], [0.05, 0.13, 0.93, 0.42])),
        case(EDGES, **_frame(4, [0, 1, 0, 1], [0.0, 0.2, 0.7, 1.0]), bins=2),
        case(EDGES, **_frame(3, [0, 1, 1], [0.2, 0.5, 0.9]), bins=2),
        case(INDEX, [7, 9, 7, 9], **_frame(2, [0, 1, 1, 0], [0.2, 0.6, 0.3, 0.9]), bins=2),
    ],
    hidden=_hidden,
    also_right=[bins.other_side(SCORE)],
    mistakes=[
        *bins.mistakes(SCORE, "repaid", default=10),
        Mistake(
            "the whole frame in every segment",
            {"part.assign(score=part[prob_col])": "frame.assign(score=frame[prob_col])"},
            "Every segment has the table of the whole frame. Use the segment's own rows.",
        ),
        Mistake(
            "only the first segment",
            {"    return tables": "        return tables"},
            "Only one segment is there. Is your `return` inside the loop?",
        ),
        Mistake(
            "five bins, as in the first lab",
            {bins.binning(SCORE): f"np.floor({SCORE} * 5).clip(upper=4)"},
            "That is the table for 5 bins. If you call `reliability_table`, give it `bins` too.",
        ),
        Mistake(
            "a table for ALL",
            {'frame.groupby("segment")': '[("ALL", frame), *frame.groupby("segment")]'},
            "This time there is no table for `ALL`: only one for each segment.",
        ),
        common.changes_frame({"tables = {}": 'tables = {}\n    frame["bin"] = 0'}),
    ],
)
