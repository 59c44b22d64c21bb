"""From scores to flags, by threshold and by capacity, and whether a score is a chance."""

from collections.abc import Iterator
from random import Random

from autograder.checks import bins, common, draws
from autograder.checks.common import EDGES, EMPTY_BINS, ON_THRESHOLD, TIES, UNDEFINED
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import tables, values
from labkit.checks.exercises import AS_ASKED, INDEX, MAIN, Case
from labkit.checks.labs import lab as stand_ins

ROUND_DOWN = "Round down"


def _tables(rng: Random) -> Iterator[Case]:
    def ordinary(n: int = 12, count: int = 4) -> Case:
        always_flagged = [(0, 0.997), (1, 0.993)]  # so that no rate is 0 or undefined
        between = [(y, (int(100 * s) + 0.5) / 100) for y, s in draws.mixed_group(rng, n, 0.5)]
        rows = draws.columns(rng, "y scores", between + always_flagged)
        return case(**rows, thresholds=[t / 100 for t in rng.sample(range(1, 100), count)])

    yield from (ordinary(5), ordinary(9), ordinary(14), ordinary(60, rng.randint(95, 99)))
    many = draws.MANY_ROWS
    cuts = [rng.randrange(10, 50) / 100, rng.randrange(50, 90) / 100]
    yield case(y=draws.rare_labels(rng, many), scores=draws.real_scores(rng, many), thresholds=cuts)
    yield case(UNDEFINED, y=[1, 0, 0], scores=[0.2, 0.9, 0.4], thresholds=[0.6])  # true zeros
    yield case(y=[1, 1], scores=[0.3, 0.8], thresholds=[0.1, 0.5])
    yield case(AS_ASKED, y=[0, 1], scores=[0.3, 0.8], thresholds=[0.125, 0.6251])
    yield case(AS_ASKED, y=[0, 1, 1, 0], scores=[0.3, 0.5999996, 0.6000004, 0.8], thresholds=[0.6])
    yield case(y=[0, 1, 0, 1, 1], scores=[0.7, 0.7, 0.7, 0.2, 0.2], thresholds=[0.1, 0.5])
    tied = [0.0, 0.0, 0.3, 0.3, 0.3, 0.7, 1.0, 1.0]
    for _ in range(2):
        y = [*draws.labels(rng, 7), 1]
        yield case(ON_THRESHOLD, y=y, scores=tied, thresholds=[0.0, 0.3, 1.0])
    yield case(UNDEFINED, y=[0, 1, 1], scores=draws.scores(rng, 3, 0.2, 0.6), thresholds=[0.8, 0.1])
    yield case(UNDEFINED, y=[0, 0, 0], scores=draws.scores(rng, 3, 0.2, 0.6), thresholds=[0.1, 0.7])
    yield case(UNDEFINED, y=[1], scores=[0.35], thresholds=[0.6])
    yield from draws.any_index(rng, ordinary)


threshold_table = Spec(
    reader=tables.threshold_rows,
    options={"columns": ["flagged", "precision", "recall"]},
    settings=["thresholds"],
    stand_in=stand_ins.threshold_table,
    idea="precision is the true positives divided by the flagged orders. Recall is the true "
    "positives divided by the late orders.",
    hints=[
        "Solve it for one threshold first. Comparing all the scores with it gives an array of "
        "True and False. Then put that in a loop.",
        "Count three things: the flagged orders, the late orders, and those that are both (the "
        "true positives). `&` combines two arrays of True and False, and `.sum()` counts the "
        "Trues.",
        "For both rates, divide the true positives by another count. Use `np.nan` when that count "
        "is 0. Collect a row per threshold, and give `pd.DataFrame` the rows, `index=` and "
        "`columns=`.",
    ],
    visible=[
        case(y=[1, 0, 0, 1, 1], scores=[0.9, 0.7, 0.4, 0.3, 0.1], thresholds=[0.5, 0.2]),
        case(y=[0, 1, 0, 1, 0], scores=[0.1, 0.3, 0.5, 0.7, 0.9], thresholds=[0.2, 0.4, 0.6]),
        case(ON_THRESHOLD, y=[1, 0, 1], scores=[0.5, 0.5, 0.2], thresholds=[0.5]),
        case(UNDEFINED, y=[1, 0], scores=[0.2, 0.7], thresholds=[0.5]),
        case(UNDEFINED, y=[1, 0, 1], scores=[0.5, 0.5, 0.2], thresholds=[0.9]),
        case(UNDEFINED, y=[0, 0], scores=[0.7, 0.2], thresholds=[0.5]),
        case(INDEX, [7, 7, 9], y=[1, 0, 1], scores=[0.8, 0.6, 0.2], thresholds=[0.7]),
    ],
    hidden=_tables,
    mistakes=[
        common.STRICTLY_ABOVE,
        Mistake(
            "precision and recall swapped",
            {"precision, recall]": "recall, precision]"},
            "Your precision is the recall, and your recall is the precision. Which of them asks "
            "how many of our flags were right?",
        ),
        common.count_for_share("flagged", {"flagged.mean()": "flagged.sum()"}),
        common.zero_for_undefined(
            "precision", "nothing flagged", {"flagged.any() else np.nan": "flagged.any() else 0"}
        ),
        common.zero_for_undefined(
            "recall", "no late order", {"late.any() else np.nan": "late.any() else 0"}
        ),
        Mistake(
            "NaN for a true 0",
            {"if flagged.any()": "if caught"},
            "There are flags here and all are wrong, so precision really is 0. It is undefined "
            "only when there are no flags.",
        ),
        Mistake(
            "scores overwritten",
            {"flagged = scores >=": "flagged = scores = scores >="},
            "The first threshold is right and the later ones repeat it. Your loop seems to "
            "replace the scores with 0s and 1s. Store the flags in a new variable.",
        ),
        Mistake(
            "a percentage for a share",
            {"flagged.mean()": "100 * flagged.mean()"},
            "That is a percentage. Return a share from 0 to 1.",
        ),
        Mistake(
            "precision over all orders",
            {"caught / flagged.sum()": "caught / len(late)"},
            "Your precision divides the true positives (late and flagged) by all orders. Divide "
            "by the flagged orders.",
        ),
        Mistake(
            "recall over all orders",
            {"caught / late.sum()": "caught / len(late)"},
            "Your recall divides the true positives (late and flagged) by all orders. Divide by "
            "the late orders.",
        ),
        Mistake(
            "accuracy for precision",
            {"caught / flagged.sum()": "(late == flagged).mean()"},
            "Your precision is the accuracy, which also counts the true negatives (on time and "
            "not flagged).",
        ),
        Mistake(
            "divides by zero",
            {"caught / flagged.sum() if flagged.any()": "int(caught) / int(sum(flagged)) if True"},
            "A count here is 0, and Python cannot divide by it. The rate is then undefined.",
        ),
        common.THRESHOLD_IGNORED,
        common.WRONG_SIDE,
        common.by_label("y"),
    ],
)


def _capacities(rng: Random) -> Iterator[Case]:
    def ordinary(n: int = 16, share: float = 0.25, rule: str = MAIN) -> Case:
        """No score is near the last one flagged: close scores belong to the rule on ties."""
        top, cut = int(n * share), rng.uniform(0.2, 0.8)
        scores = draws.real_scores(rng, top, low=cut + 0.06)
        scores += draws.real_scores(rng, n - top, high=cut - 0.06)
        return case(rule, scores=rng.sample(scores, n), share=share)

    for n, share in ((8, 0.75), (20, 0.1), (24, 0.125), (200, 0.5), (draws.MANY_ROWS, 1 / 16)):
        yield ordinary(n, share)
    for n, share in ((7, 0.5), (9, 0.3), (13, 0.25), (11, 0.9), (6, 0.1), (5, 0), (5, 1), (1, 0.5)):
        yield ordinary(n, share, ROUND_DOWN)
    for share in (0.25, 0.5, 0.75):
        yield case(TIES, scores=rng.sample([0.0] * 4 + [0.4] * 4 + [1.0] * 4, 12), share=share)
    yield case(TIES, scores=[0.0] * 4, share=0.5)
    yield case(TIES, scores=[0.70001, 0.70003, 0.70004, 0.70002], share=0.5)
    yield from draws.any_index(rng, ordinary)


flag_top = Spec(
    reader=values.flags,
    idea="the capacity decides how many orders are flagged. The scores decide only which ones.",
    hints=[
        "First calculate how many orders to flag. Then think of positions, not of a threshold.",
        "`np.argsort` gives the positions of the scores from lowest to highest. Which end do you "
        "need?",
        "Start from an array that is all False, and set the chosen positions to True. Be careful "
        "with a count of 0: `[-0:]` selects the whole array.",
    ],
    visible=[
        case(scores=[0.4, 0.6, 0.2, 0.3], share=0.25),
        case(scores=[0.5, 0.1, 0.8, 0.3, 0.9, 0.2, 0.7, 0.6], share=0.75),
        case(ROUND_DOWN, scores=[0.2, 0.9, 0.4, 0.7, 0.1], share=0.5),
        case(ROUND_DOWN, scores=[0.2, 0.9, 0.4, 0.7, 0.1], share=0.75),
        case(ROUND_DOWN, scores=[0.2, 0.9, 0.4], share=0.25),
        case(TIES, scores=[0.6, 0.9, 0.6, 0.6], share=0.5),
        case(INDEX, [7, 7, 9, 2], scores=[0.3, 0.8, 0.1, 0.6], share=0.25),
    ],
    hidden=_capacities,
    mistakes=[
        Mistake(
            "lowest scores flagged",
            {"-np.asarray(scores)": "np.asarray(scores)"},
            "Those are the lowest scores. Sorting puts the lowest first unless you reverse the "
            "order.",
        ),
        Mistake(
            "rounds up",
            {"np.floor": "np.ceil"},
            "You round the count up, so you flag more orders than the capacity allows.",
        ),
        Mistake(
            "rounds to nearest",
            {"np.floor": "round"},
            "You round the count to the nearest whole number, which can be more than the capacity "
            "allows.",
        ),
        Mistake(
            "all flagged when none should be",
            {"highest_first[:count]": "highest_first[::-1][-count:]"},
            "The count here is 0, and `[-0:]` is the same as `[0:]`: it takes everything.",
        ),
        Mistake(
            "at least one flagged",
            {"[:count]": "[: max(1, count)]"},
            "The capacity here is less than one order, so nothing should be flagged.",
        ),
        Mistake(
            "every tied score flagged",
            {
                "return flagged": "return np.asarray(scores) >= "
                "np.asarray(scores)[flagged].min(initial=2)"
            },
            "A threshold flags every score that equals it, so you flag more orders than the "
            "capacity allows.",
        ),
        Mistake(
            "tied scores share a rank",
            {"return flagged": "return pd.Series(scores).rank(ascending=False) <= count"},
            "Equal scores get the same average rank, so you flag all of them or none. Give them "
            "different ranks.",
        ),
        Mistake(
            "a quantile as the cut-off",
            {"return flagged": "return np.asarray(scores) >= np.quantile(scores, 1 - share)"},
            "A quantile gives about the right number of flags, not exactly. Count positions.",
        ),
        Mistake(
            "share used as a threshold",
            {"return flagged": "return np.asarray(scores) >= 1 - share"},
            "You compare the scores with `share`. It says how many orders to flag, and it is not "
            "a threshold.",
        ),
        Mistake(
            "flags in sorted order",
            {"highest_first[:count]": ":count"},
            "Your flags are in sorted order. Each flag must be at the same position as its score.",
        ),
        Mistake(
            "positions taken for ranks",
            {"return flagged": "return highest_first < count"},
            "`argsort` says which position comes first, second and so on. That is not the rank of "
            "each score.",
        ),
        Mistake(
            "positions returned",
            {"return flagged": "return highest_first[:count]"},
            "You seem to return only the chosen orders. The others need a False.",
        ),
        Mistake(
            "rows picked by label",
            {
                "return flagged": "s = pd.Series(scores)\n"
                "    return s.index.isin(s.nlargest(count).index)"
            },
            "Two orders have the same label in the index, so selecting by that label flags both.",
        ),
    ],
)


SCORE = 'rows["score"]'


def _bins(rng: Random) -> Iterator[Case]:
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
    hidden=_bins,
    also_right=[bins.other_side(SCORE)],
    mistakes=bins.mistakes(SCORE, "late", default=5),
)
