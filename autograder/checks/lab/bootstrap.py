"""How sure we are of a number."""

from collections.abc import Iterator
from random import Random
from typing import Any

from autograder.checks import common, draws
from autograder.checks.common import EVERY_RESAMPLE, OTHER_LEVELS, REPEATABLE
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import probes, values
from labkit.checks.exercises import INDEX, MAIN, Case


def _rows(rng: Random, n: int) -> dict[str, Any]:
    short = [k / 100 for k in rng.sample(range(1, 100), 2 * n)] if n < 50 else []
    scores = short or draws.real_scores(rng, 2 * n)
    y = rng.sample([0, 1] * (n // 2), n)
    return {"y": y, "scores_a": scores[:n], "scores_b": scores[n:]}


def _resamples(rng: Random) -> Iterator[Case]:
    """Few resamples where a few will do: each call of `metric` crosses between two processes."""
    yield case(**_rows(rng, 40), n_resamples=rng.randint(30, 35))
    yield case(**_rows(rng, draws.MANY_ROWS), n_resamples=2)
    yield case(**_rows(rng, 20), n_resamples=340)  # enough to show a slight bias
    yield case(REPEATABLE, **_rows(rng, 20), n_resamples=6, seed=rng.randint(1, 999))
    yield from draws.any_index(rng, lambda: case(**_rows(rng, 20), n_resamples=6))


_SIXTEEN = _rows(Random(1), 16)
_ARRAYS = "np.asarray(y), np.asarray(scores_a), np.asarray(scores_b)"
_DRAW = "rng.choice(len(y), size=len(y), replace=True)"

paired_bootstrap = Spec(
    reader=probes.paired_resamples,
    shrinks=False,
    idea="draw the row positions once, with replacement. Use them for the outcomes and for both "
    "sets of scores.",
    hints=[
        "Draw positions, not values. One array of positions can then select from all three inputs.",
        "Before the loop, convert the inputs to NumPy arrays and create one generator with "
        "`np.random.default_rng(seed)`. Its method `integers` or `choice` draws the positions.",
        "In the loop: draw n positions from 0 to n - 1, call `metric` twice with the outcomes and "
        "scores at those positions, and keep a, b and their difference. Build the frame last.",
    ],
    visible=[
        case(**_SIXTEEN, n_resamples=40),
        case(REPEATABLE, **_SIXTEEN, n_resamples=6, seed=0),
        case(
            EVERY_RESAMPLE,
            y=[1, 0, 0],
            scores_a=[0.9, 0.4, 0.2],
            scores_b=[0.6, 0.7, 0.1],
            n_resamples=60,
        ),
        case(INDEX, [7, 7, 9, *range(20, 33)], **_SIXTEEN, n_resamples=6),
    ],
    hidden=_resamples,
    mistakes=[
        *common.BOOTSTRAP_MISTAKES,
        Mistake(
            "models resampled separately",
            {"b = metric": f"rows = {_DRAW}\n        b = metric"},
            "Each model gets its own draw, so the comparison is not paired: even two equal models "
            "would seem to differ. Draw once per resample, and use those rows for both models.",
        ),
        Mistake(
            "labels and scores resampled separately",
            {"y[rows]": f"y[{_DRAW}]"},
            "The outcomes and the scores are selected at different positions, so every model would "
            "look like random guessing.",
        ),
        Mistake(
            "repeated labels inflate the resample",
            {
                _ARRAYS: "map(pd.Series, (y, scores_a, scores_b))",
                "choice(len(y),": "choice(y.index,",
            },
            "The resample is larger than the data. If you draw labels of the index, a repeated "
            "label selects all its rows. Draw positions instead, as many as there are rows.",
        ),
        common.by_label({_ARRAYS: "y, scores_a, scores_b"}),
        Mistake(
            "resamples the resample",
            {
                "results.append": "y, scores_a, scores_b = "
                "y[rows], scores_a[rows], scores_b[rows]\n        results.append"
            },
            "A row that is not in one resample is never drawn again. Does your loop overwrite its "
            "inputs?",
        ),
        Mistake(
            "resample too small",
            {"size=len(y)": "size=len(y) - 1"},
            "A smaller resample varies more than the test set would, so the interval is too wide.",
        ),
        Mistake(
            "last row never drawn",
            {"choice(len(y),": "choice(len(y) - 1,"},
            "Check the ends of the range that you draw from. NumPy does not include the upper end.",
        ),
        Mistake(
            "gain is not a - b",
            {"a - b": "b - a"},
            "The gain is `a` minus `b`, so it is positive when `a` is larger.",
        ),
        Mistake(
            "the same scores twice",
            {"scores_b[rows]": "scores_a[rows]"},
            "Check which scores go into each of your two calls of `metric`.",
        ),
        Mistake(
            "one-class resamples dropped",
            {"a = metric": "if len(set(y[rows])) == 1:\n            continue\n        a = metric"},
            "You skip the resamples that have only one class. Keep them: `metric` decides what "
            "their value is.",
        ),
        Mistake(
            "undefined results dropped",
            {'"gain"])': '"gain"]).dropna()'},
            "If you drop the resamples that give NaN, you hide how little evidence there is. Keep "
            "them.",
        ),
    ],
)


def _samples(rng: Random, n: int, level: float) -> list[float]:
    """Skewed values, equal around both ends so that every usual percentile rule agrees."""
    ordered = sorted(round(rng.expovariate(1) - 0.5, 5) for _ in range(n))
    for end in (round(n * (1 - level) / 2), round(n * (1 + level) / 2)):
        ordered[end - 2 : end + 2] = [ordered[end]] * 4
    return rng.sample(ordered, n)


def _intervals(rng: Random) -> Iterator[Case]:
    yield from (case(MAIN, samples=_samples(rng, n, 0.95)) for n in (200, 400, 1000, 10_000))
    yield case(samples=[rng.randint(1, 99) / 100] * 50)
    for level in (0.5, 0.9, 0.99, 0.975):
        yield case(OTHER_LEVELS, samples=_samples(rng, 800, level), level=level)
    yield case(OTHER_LEVELS, samples=rng.sample(range(90), 90), level=0.99, tolerance=1.01)
    yield from draws.any_index(rng, lambda: case(samples=_samples(rng, 200, 0.95)))


_ENDS = "np.quantile(samples, [tail, 1 - tail])"

percentile_interval = Spec(
    reader=values.interval,
    shrinks=False,
    idea="half of the values outside the interval are below it, and half are above it.",
    hints=[
        "If 95% of the values are inside, how much is outside? How much at each end?",
        "`np.quantile` takes shares from 0 to 1. `np.percentile` takes percentages from 0 to 100.",
        "The share outside at each end is called a tail. It is half of 1 - `level`. Give "
        "`np.quantile` two shares: the tail, and 1 minus the tail.",
    ],
    visible=[
        case(samples=list(range(1001)), tolerance=1.01),
        case(samples=_samples(Random(1), 160, 0.95)),
        case(OTHER_LEVELS, samples=list(range(101)), level=0.8, tolerance=1.01),
        case(INDEX, list(range(160, 0, -1)), samples=_samples(Random(2), 160, 0.95)),
    ],
    hidden=_intervals,
    # Harrell and Davis's percentile is a weighted mean of all the values, so it never quite agrees.
    also_right=[
        {
            "low, high =": "from scipy.stats.mstats import hdquantiles\n    low, high =",
            "np.quantile(samples,": "hdquantiles(np.asarray(samples),",
        }
    ],
    mistakes=[
        Mistake(
            "the tail not halved",
            {"(1 - level) / 2": "1 - level"},
            "You leave out 1 - `level` at each end, and it should be half of that. From the 5th "
            "to the 95th percentile there are only 90% of the values.",
        ),
        Mistake(
            "fractions passed as percents",
            {"np.quantile": "np.percentile"},
            "`np.percentile` takes percentages from 0 to 100, so it reads 0.975 as 0.975%, not as "
            "97.5%.",
        ),
        Mistake(
            "level fixed at 95%",
            {"(1 - level) / 2": "0.025"},
            "That is the 95% interval. Use the level that you are given.",
        ),
        Mistake(
            "mean and standard deviation",
            {_ENDS: "np.mean(samples) + np.array([-1.96, 1.96]) * np.std(samples)"},
            "That is the mean plus and minus about two standard deviations. It assumes a normal "
            "distribution. Use percentiles of the values instead.",
        ),
        Mistake(
            "a bell curve's interval",
            {
                "low, high =": "from scipy.stats import norm\n    low, high =",
                _ENDS: "norm.interval(level, np.mean(samples), np.std(samples))",
            },
            "That is the interval of a normal distribution with the same mean and standard "
            "deviation. Resampled values can be skewed (not symmetric), so use their percentiles "
            "instead.",
        ),
        Mistake(
            "an interval for the mean",
            {_ENDS: "np.mean(samples) + np.array([-1.96, 1.96]) * pd.Series(samples).sem()"},
            "That is a confidence interval for the mean of the samples, which gets narrower as you "
            "draw more. Use percentiles of the samples instead.",
        ),
        Mistake(
            "not sorted",
            {_ENDS: "np.asarray(samples)[[int(len(samples) * q) for q in (tail, 1 - tail)]]"},
            "Those values are at the right positions, but the samples are not sorted.",
        ),
        Mistake(
            "whole percentiles only",
            {_ENDS: "np.percentile(samples, [int(100 * tail), 100 - int(100 * tail)])"},
            "You round the tail down to a whole percentage. A percentile can be 2.5.",
        ),
        Mistake(
            "percentiles cut down",
            {_ENDS: "np.percentile(samples, [int(100 * tail), int(100 - 100 * tail)])"},
            "`int` changes 2.5 to 2, and 97.5 to 97. A percentile does not have to be a whole "
            "number.",
        ),
        Mistake(
            "the lowest and the highest",
            {_ENDS: "min(samples), max(samples)"},
            "That is the whole range of the samples. Leave out some values at each end.",
        ),
        Mistake(
            "upper end at the level",
            {"1 - tail]": "level]"},
            "Your upper end leaves out twice as much as your lower end.",
        ),
        Mistake(
            "ends swapped", {"return low, high": "return high, low"}, "Return the low end first."
        ),
    ],
)
