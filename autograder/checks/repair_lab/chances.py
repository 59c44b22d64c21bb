"""From scores to chances, and the Brier score that judges them."""

from collections.abc import Iterator
from random import Random

from autograder.checks import common, draws
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import values
from labkit.checks.exercises import INDEX, MAIN, Case

ENDS, ONE_OUTCOME = "Scores of 0 and 1", "One outcome only"


def _hidden_scores(rng: Random) -> Iterator[Case]:
    def made(n: int = 8, low: float = 0.1, high: float = 0.4) -> Case:
        return case(MAIN, scores=draws.real_scores(rng, n), positive_rate=rng.uniform(low, high))

    yield from (made(), made(1), made(low=0.6, high=0.9), made(low=0.001, high=0.01))
    yield made(draws.MANY_ROWS, 0.04, 0.09)
    # An answer may first move 0 and 1 inwards by a tiny amount, as people do before a logarithm.
    yield case(ENDS, scores=[1, 0.5, 0], positive_rate=rng.uniform(0.1, 0.4), tolerance=1e-4)
    yield from draws.any_index(rng, made)


_SCORES = [0.5, 0.8, 0.2, 0.9]
_CHANCE = "late / (late + on_time)"

undo_class_weights = Spec(
    reader=values.labels,
    idea="balanced weights multiply the odds, so you undo them in odds and not in probabilities.",
    hints=[
        "There are three steps: from score to odds, multiply, and from odds back to a probability.",
        "The odds of the late rate are `positive_rate / (1 - positive_rate)`. A score of 0.5 has "
        "the odds 1, so it should come back as `positive_rate`.",
        "A score of 1 has infinite odds, which gives NaN. Set those results to 1 with `np.where`, "
        "or multiply the top and the bottom of your fraction by `1 - scores`.",
    ],
    visible=[
        case(scores=_SCORES, positive_rate=0.2),
        case(scores=[0.3, 0.6], positive_rate=0.07),
        case(ENDS, scores=[0, 0.5, 1], positive_rate=0.2, tolerance=1e-4),
        case(INDEX, [7, 7, 9, 2], scores=_SCORES, positive_rate=0.2),
    ],
    hidden=_hidden_scores,
    mistakes=[
        Mistake(
            "odds returned",
            {_CHANCE: "late / on_time"},
            "Those are the real odds. Turn odds `o` back into a probability with `o / (1 + o)`.",
        ),
        Mistake(
            "the rate in place of its odds",
            {" * (1 - positive_rate)": ""},
            "You multiply by the late rate. Multiply by its odds.",
        ),
        Mistake(
            "the score in place of its odds",
            {"(1 - scores) * ": ""},
            "You multiply the score itself. First turn the score into odds.",
        ),
        Mistake(
            "corrected in the wrong direction",
            {
                "* positive_rate": "/ positive_rate",
                "* (1 - positive_rate)": "/ (1 - positive_rate)",
            },
            "You divide by the odds of the late rate, which applies the weights a second time. "
            "Multiply by them.",
        ),
        Mistake(
            "score times the rate",
            {_CHANCE: "late"},
            "That is the score times the late rate. Multiply the odds, and not the score.",
        ),
        Mistake(
            "scores scaled so that 0.5 gives the rate",
            {_CHANCE: "2 * late"},
            "You multiply every score by the same number, which is right only for a score of 0.5. "
            "Multiply the odds.",
        ),
        Mistake(
            "scores scaled to the rate's mean",
            {_CHANCE: "late / scores.mean()"},
            "You scale the scores so that their mean is the late rate. An order's probability "
            "should not depend on which other orders are scored with it.",
        ),
        Mistake(
            "the probability of being on time",
            {"return late": "return on_time"},
            "That is the probability of being on time. Return the probability of being late.",
        ),
        Mistake(
            "NaN for a score of 1",
            {_CHANCE: "late / on_time / (1 + late / on_time)"},
            "A score of 1 has infinite odds, and infinity divided by infinity is NaN. Treat that "
            "score separately, for example with `np.where`.",
        ),
        common.by_label("scores"),
    ],
)


def _hidden_outcomes(rng: Random) -> Iterator[Case]:
    def made(n: int = 9) -> Case:
        return case(MAIN, y=draws.labels(rng, n), chances=draws.real_scores(rng, n))

    yield from (made(), made(4), made(25))
    n = draws.MANY_ROWS
    chances = [0, 1, *(score / 4 for score in draws.real_scores(rng, n - 2))]
    yield case(MAIN, y=[1, 0, *draws.rare_labels(rng, n - 2)], chances=chances)
    for outcome, low in (0, 0.6), (1, 0):
        yield case(ONE_OUTCOME, y=[outcome] * 5, chances=draws.scores(rng, 5, low, low + 0.4))
    yield from draws.any_index(rng, made)


_FIVE = {"y": [1, 0, 0, 1, 0], "chances": [0.8, 0.1, 0.5, 0.4, 0.2]}
_MEAN = "np.mean(errors**2)"

brier_score = Spec(
    reader=values.number,
    idea="the Brier score is the mean squared distance between each probability and its outcome.",
    hints=[
        "Each order has one error: its probability minus its outcome.",
        "Square each error first, and take the mean last.",
    ],
    visible=[
        case(**_FIVE),
        case(y=[1, 0, 0], chances=[0.15, 0.35, 0.9]),
        case(ONE_OUTCOME, y=[0, 0], chances=[0.1, 0.7]),
        case(INDEX, [7, 7, 9, 9, 2], **_FIVE),
    ],
    hidden=_hidden_outcomes,
    mistakes=[
        Mistake("a sum", {"np.mean": "np.sum"}, "That is the sum. Divide by the number of orders."),
        Mistake(
            "absolute errors",
            {"errors**2": "np.abs(errors)"},
            "That is the mean absolute error. Square each error.",
        ),
        Mistake(
            "errors not squared",
            {"errors**2": "errors"},
            "Without the square, positive errors cancel negative ones.",
        ),
        Mistake(
            "the mean squared",
            {_MEAN: "np.mean(errors) ** 2"},
            "You take the mean and then square it. Square each error first.",
        ),
        Mistake(
            "a square root",
            {_MEAN: f"np.sqrt({_MEAN})"},
            "That is the square root of the Brier score. Do not take the root.",
        ),
        Mistake(
            "flags in place of probabilities",
            {"np.asarray(chances)": "(np.asarray(chances) >= 0.5)"},
            "You turn the probabilities into 0 and 1 first. The Brier score uses no threshold.",
        ),
        Mistake(
            "both classes added",
            {_MEAN: f"2 * {_MEAN}"},
            "That is twice the Brier score. Count only one error for each order.",
        ),
        Mistake(
            "higher is better",
            {_MEAN: f"1 - {_MEAN}"},
            "That is 1 minus the Brier score. For the Brier score, lower is better.",
        ),
        Mistake(
            "undefined with one outcome",
            {_MEAN: f"{_MEAN} if np.ptp(np.asarray(y)) else np.nan"},
            "ROC AUC needs both outcomes, but the Brier score does not. Every order has an error.",
        ),
        common.by_label("y"),
    ],
)
