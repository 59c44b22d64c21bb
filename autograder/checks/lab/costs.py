"""What the mistakes cost, and the threshold that follows."""

from collections.abc import Iterator
from random import Random

from autograder.checks import common, draws
from autograder.checks.common import ON_THRESHOLD, OTHER_COSTS, TIES
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import values
from labkit.checks.exercises import AS_ASKED, INDEX, MAIN, Case
from labkit.checks.labs import lab as stand_ins

ONE_CLASS, ONLY_FALSE_ALARMS = "One class", "Only false alarms"
T, F = True, False


def _flags(rng: Random) -> Iterator[Case]:
    def ordinary(rule: str = MAIN, **costs: float) -> Case:
        counts = zip([(0, F), (0, T), (1, F), (1, T)], rng.sample(range(1, 12), 4), strict=True)
        rows = [outcome for outcome, count in counts for _ in range(count)]
        return case(rule, **draws.columns(rng, "y flagged", rows), **costs)

    yield from (ordinary() for _ in range(4))
    many = rng.randint(draws.MANY_ROWS, draws.MANY_ROWS + 999)
    yield case(y=draws.rare_labels(rng, many), flagged=rng.choices((T, F), k=many))
    yield case(y=[1, 0, 0], flagged=[T, F, F])
    for miss, alarm in ((3, 8), (2.5, 0.75), (0, 4), (6, 0), (1, 1)):
        yield ordinary(OTHER_COSTS, miss_cost=miss, alarm_cost=alarm)
    for y in ([0, 0, 0], [1, 1, 1], [0, 1, 0]):
        for flagged in ([F, F, F], [T, T, T], [T, F, F]):
            yield case(ONE_CLASS, y=y, flagged=flagged)
    yield case(ONE_CLASS, y=[1], flagged=[F])
    yield from draws.any_index(rng, ordinary)


_TOTAL = "(miss_cost * misses + alarm_cost * false_alarms)"
_COUNTS = "misses = (late & ~flagged).sum()\n    false_alarms = (~late & flagged).sum()"
_BRACKETS = (
    "Python applies `&` before it compares, so it reads `y == 1 & ~flagged` as "
    "`y == (1 & ~flagged)`. Put brackets around the comparison."
)
_MATRIX = "from sklearn.metrics import confusion_matrix\n    {} = confusion_matrix({}).ravel()"

cost_per_order = Spec(
    reader=values.number,
    stand_in=stand_ins.cost_per_order,
    idea="a miss (false negative) is late and not flagged. A false alarm (false positive) is "
    "flagged and not late.",
    hints=[
        "The confusion matrix has four cells, and only two of them cost anything. Count each of "
        "those two.",
        'Convert `y` to True and False by comparing it with 1. Then `~` means "not", and `&` '
        'means "and".',
        "Misses (false negatives) are late and not flagged. False alarms (false positives) are "
        "flagged and not late. Multiply each count by its cost, add the two, and divide by the "
        "number of orders.",
    ],
    visible=[
        case(y=[1, 1, 0, 0, 0], flagged=[F, F, T, F, F]),
        case(y=[1, 1, 1, 1, 0, 0, 0], flagged=[T, T, T, F, T, T, F]),
        case(OTHER_COSTS, y=[1, 0, 0, 1], flagged=[T, T, F, F], miss_cost=7, alarm_cost=2),
        case(ONE_CLASS, y=[0, 0], flagged=[F, F]),
        case(INDEX, [7, 7, 9], y=[1, 0, 0], flagged=[F, T, T]),
    ],
    hidden=_flags,
    mistakes=[
        Mistake(
            "misses and false alarms swapped",
            {_TOTAL: "(alarm_cost * misses + miss_cost * false_alarms)"},
            "You get that result if you swap the cost of a miss (false negative) and the cost of "
            "a false alarm (false positive). Which mistake is the expensive one? If you use "
            "`confusion_matrix`, `.ravel()` gives true negatives, false positives, false "
            "negatives and true positives, in that order.",
        ),
        Mistake(
            "the total, not the mean",
            {" / len(late)": ""},
            "That is the total cost. Return the cost per order, which can be compared between "
            "datasets of different sizes.",
        ),
        Mistake(
            "costs fixed at 10 and 1",
            {_TOTAL: "(10 * misses + false_alarms)"},
            "That is the result if a miss costs 10 and a false alarm costs 1. Use the costs that "
            "you are given.",
        ),
        Mistake(
            "alarm cost left out",
            {"alarm_cost * ": ""},
            "Each of your false alarms costs 1, whatever `alarm_cost` is.",
        ),
        Mistake(
            "every flag charged",
            {"(~late & flagged)": "flagged"},
            "You count a cost for every flag. Here a flag on a late order (a true positive) costs "
            "nothing.",
        ),
        Mistake(
            "every late order charged",
            {"(late & ~flagged)": "late"},
            "You count a cost for every late order. A late order that was flagged (a true "
            "positive) costs nothing.",
        ),
        Mistake(
            "confusion matrix in the wrong order",
            {_COUNTS: _MATRIX.format("_, misses, _, false_alarms", "late, flagged, labels=[0, 1]")},
            "Those counts come from the wrong cells of the confusion matrix. `.ravel()` gives "
            "true negatives, false positives (false alarms), false negatives (misses) and true "
            "positives, in that order.",
        ),
        Mistake(
            "confusion matrix breaks on one class",
            {_COUNTS: _MATRIX.format("_, false_alarms, misses, _", "late, flagged")},
            "With only one class in the data, `confusion_matrix` returns one cell and not four, "
            "unless you give it both classes in `labels`.",
        ),
        Mistake(
            "~ on 0/1 integers",
            {"(~late & flagged)": "flagged[~np.asarray(y)]"},
            'On integers, `~` does not mean "not". It changes 0 and 1 to -1 and -2, which then '
            "select by position. Convert `y` to True and False first.",
        ),
        Mistake(
            "0/1 integers as a mask",
            {"(late & ~flagged)": "(~flagged[np.asarray(y)])"},
            "In square brackets, 0s and 1s are positions and not a boolean mask. Convert `y` to "
            "True and False first.",
        ),
        Mistake(
            "rates, not counts",
            {
                _TOTAL + " / len(late)": "miss_cost * misses / max(1, late.sum())"
                " + alarm_cost * false_alarms / max(1, (~late).sum())"
            },
            "You multiply the costs by two rates: the false negative rate and the false positive "
            "rate. Multiply them by the counts, and divide once by the number of orders.",
        ),
        Mistake(
            "only the misses divided",
            {_TOTAL + " / len(late)": "miss_cost * misses / len(late) + alarm_cost * false_alarms"},
            "Only the misses are divided by the number of orders. Check your brackets.",
        ),
        Mistake(
            "only the false alarms divided",
            {_TOTAL: "miss_cost * misses + alarm_cost * false_alarms"},
            "Only the false alarms are divided by the number of orders. Check your brackets.",
        ),
        Mistake(
            "false alarms left out",
            {" + alarm_cost * false_alarms": ""},
            "That is the cost of the misses (false negatives) only. False alarms (false "
            "positives) also have a cost.",
        ),
        common.by_label("y"),
        Mistake(
            "comparison without brackets",
            {"(late & ~flagged)": "(np.asarray(y) == 1 & ~flagged)"},
            _BRACKETS,
        ),
        Mistake(
            "both comparisons without brackets",
            {
                "(late & ~flagged)": "(np.asarray(y) == 1 & ~flagged)",
                "(~late & flagged)": "(np.asarray(y) == 0 & flagged)",
            },
            f"{_BRACKETS} Do that for the misses and for the false alarms.",
        ),
    ],
)


def _fine_grid(rng: Random) -> Case:
    """The cheapest of 99 thresholds is far along, and a coarser search steps over it."""
    best = rng.choice([67, 73, 79, 83, 89]) / 100
    rows = [(0, s) for s in draws.scores(rng, 30, high=best)] + [(0, best - 0.004)]
    rows += [(1, s) for s in draws.scores(rng, 8, low=best)] + [(1, best + 0.004)]
    return case(**draws.columns(rng, "y scores", rows), grid=[t / 100 for t in range(1, 100)])


def _many_orders(rng: Random) -> Case:
    """Sorted by score, so that neither the first rows nor the last give the right threshold."""
    best = rng.randrange(140, 160) / 200
    scores = sorted(draws.real_scores(rng, draws.FRAME_ROWS))
    y = [int(rng.random() < (0.5 if score > best else 0.02)) for score in scores]
    return case(y=y, scores=scores, grid=[0.3, 0.6, best, 0.95])


def _searches(rng: Random) -> Iterator[Case]:
    def without_a_tie(rule: str = MAIN, n: int = 32, **costs: float) -> Case:
        miss, alarm = costs.get("miss_cost", 10), costs.get("alarm_cost", 1)
        while True:
            grid = sorted(t / 200 for t in rng.sample(range(10, 190), 7))
            rows = [(int(rng.random() < s**3), s) for s in draws.scores(rng, n)]
            totals = [
                sum(miss * (y and s < t) + alarm * (not y and s >= t) for y, s in rows)
                for t in grid
            ]
            best, second, *_ = sorted(totals)
            if second - best > n / 90 and best not in (totals[0], totals[-1]):
                return case(rule, **draws.columns(rng, "y scores", rows), grid=grid, **costs)

    yield from (without_a_tie(n=n) for n in (8, 16, 32, 32, 64, 64, 128))
    yield from (_fine_grid(rng), _many_orders(rng))
    yield case(y=[1, 0, 1], scores=[0.15, 0.3, 0.8], grid=[0.1, 0.5, 0.9])
    yield case(y=[0, 0, 1], scores=[0.15, 0.6, 0.95], grid=[0.1, 0.5, 0.9])
    yield case(y=[1, 0], scores=[0.2, 0.7], grid=[0.4])
    for on_time in (19, 21):  # by default, two misses are worth 20 false alarms
        yield case(y=[1, 1] + [0] * on_time, scores=[0.4] * (on_time + 2), grid=[0.25, 0.75])
    # A dip in the curve comes before its lowest point.
    yield case(y=[0, 1] + [0] * 12, scores=[0.2, 0.4] + [0.6] * 12, grid=[0.1, 0.3, 0.5, 0.7])
    for miss, alarm in ((1, 1), (2, 5), (50, 1), (10, 8), (1.5, 0.5), (0.5, 0.25)):
        yield without_a_tie(OTHER_COSTS, 64, miss_cost=miss, alarm_cost=alarm)
    yield case(OTHER_COSTS, y=[1, 0], scores=[0.4, 0.6], grid=[0.3, 0.7], miss_cost=2, alarm_cost=3)
    for rule, miss, alarm in ((OTHER_COSTS, 90_000, 40_000), (AS_ASKED, 0.001, 0.00001)):
        rows = {"y": [0, 1, 0], "scores": [0.2, 0.6, 0.7], "grid": [0.1, 0.5, 0.9]}
        yield case(rule, **rows, miss_cost=miss, alarm_cost=alarm)
    yield case(ON_THRESHOLD, y=[0, 1, 0, 1], scores=[0.3, 0.7, 0.1, 1.0], grid=[0.3, 0.7, 1.0])
    yield case(ON_THRESHOLD, y=[1, 0, 1, 0], scores=[0.0, 0.0, 1.0, 0.6], grid=[0.0, 0.8])
    yield case(
        TIES, y=[0, 1, 0, 1], scores=[0.12, 0.81, 0.33, 0.94], grid=[0.2, 0.4, 0.6, 0.8, 0.9]
    )
    yield case(TIES, y=[0, 0], scores=[0.15, 0.25], grid=[0.1, 0.3, 0.6, 0.9])
    yield case(TIES, y=[1, 1], scores=[0.65, 0.75], grid=[0.1, 0.3, 0.6, 0.9])
    yield from draws.any_index(rng, without_a_tie)


_BEST = "grid[np.argmin(costs)]"

cheapest_threshold = Spec(
    reader=values.number,
    settings=["grid"],
    idea="calculate the cost of every threshold in the grid, and return the threshold that costs "
    "least.",
    hints=[
        "You can already calculate the cost of one set of flags. How do you get the flags for one "
        "threshold?",
        "Make a list with the cost of each threshold in `grid`. Use both `miss_cost` and "
        "`alarm_cost`.",
        "`np.argmin` gives the position of the first smallest cost. You want the threshold at "
        "that position.",
    ],
    visible=[
        case(y=[0, 1], scores=[0.2, 0.6], grid=[0.1, 0.5, 0.9]),
        case(y=[1, 0, 0, 1, 1], scores=[0.9, 0.7, 0.4, 0.3, 0.1], grid=[0.25, 0.5, 0.75]),
        case(y=[0, 1, 0, 0, 1], scores=[0.1, 0.3, 0.4, 0.6, 0.8], grid=[0.05, 0.2, 0.5, 0.7]),
        case(y=[1, 1, 0], scores=[0.3, 0.4, 0.6], grid=[0.2, 0.8]),
        case(ON_THRESHOLD, y=[0, 1], scores=[0.3, 0.5], grid=[0.3, 0.5, 0.7]),
        case(OTHER_COSTS, y=[1, 0], scores=[0.3, 0.6], grid=[0.2, 0.8], miss_cost=1, alarm_cost=4),
        case(TIES, y=[0, 1], scores=[0.2, 0.8], grid=[0.1, 0.3, 0.5, 0.9]),
        case(INDEX, [7, 7, 9], y=[0, 1, 0], scores=[0.2, 0.7, 0.4], grid=[0.3, 0.6, 0.8]),
    ],
    hidden=_searches,
    mistakes=[
        Mistake(
            "returns the position",
            {_BEST: "np.argmin(costs)"},
            "That is the position of the cheapest threshold in the grid. Return the threshold.",
        ),
        Mistake(
            "returns the cost",
            {_BEST: "min(costs)"},
            "That is the lowest cost. Return the threshold that has it.",
        ),
        Mistake(
            "returns the dearest",
            {"argmin": "argmax"},
            "That threshold costs the most. Unlike most metrics, a cost is better when lower.",
        ),
        Mistake(
            "costs not passed on",
            {"threshold, miss_cost, alarm_cost)": "threshold)"},
            "That is the cheapest threshold if a miss costs 10 and a false alarm costs 1. Do you "
            "use `miss_cost` and `alarm_cost` where you calculate the cost?",
        ),
        Mistake(
            "costs swapped",
            {"threshold, miss_cost, alarm_cost)": "threshold, alarm_cost, miss_cost)"},
            "That threshold is cheapest if the two costs are swapped. Check their order.",
        ),
        Mistake(
            "highest on a tie",
            {_BEST: "grid[::-1][np.argmin(costs[::-1])]"},
            "That threshold has the same cost, but you should return the lowest such threshold. "
            "In a loop, `<=` keeps the last of equal costs and `<` keeps the first.",
        ),
        Mistake(
            "fewest errors, not lowest cost",
            {"threshold, miss_cost, alarm_cost)": "threshold, 1, 1)"},
            "That threshold makes the fewest errors. But a miss (false negative) and a false "
            "alarm (false positive) have different costs.",
        ),
        Mistake(
            "returns the last tried",
            {_BEST: "grid[-1]"},
            "That is the last threshold of the grid. Does your loop remember the best one?",
        ),
        Mistake(
            "returns the first tried",
            {_BEST: "grid[0]"},
            "That is the first threshold of the grid. Is your `return` inside the loop? Or does "
            "your best cost start too low?",
        ),
        common.STRICTLY_ABOVE,
    ],
)


def _prices(rng: Random) -> Iterator[Case]:
    primes = [23, 29, 31, 37, 41, 43, 47, 53]  # so that no wrong result looks like a rounded one
    equal, cheap = rng.randint(2, 50), rng.choice([3, 6, 7, 9])
    for miss, alarm in (
        (rng.choice([11, 13, 17, 19, 23]), cheap),
        (rng.choice(primes) / 2, rng.randrange(5, 100, 10) / 100),
        (rng.choice(primes) * rng.randint(20, 90), cheap),
        (rng.choice(primes), rng.randint(11, 19)),
        (equal, equal),
    ):
        yield case(miss_cost=miss, alarm_cost=alarm)
        yield case(miss_cost=miss, alarm_cost=alarm, pay_every_flag=True)
        yield case(ONLY_FALSE_ALARMS, miss_cost=miss, alarm_cost=alarm, pay_every_flag=False)
    yield case(ONLY_FALSE_ALARMS, miss_cost=2, alarm_cost=9, pay_every_flag=False)
    yield case(miss_cost=2, alarm_cost=5)


break_even_precision = Spec(
    reader=values.number,
    idea="at the break-even precision, the average saving of a flag equals its average cost.",
    hints=[
        "Call the precision p. On average, one flag prevents p misses. How much does that save?",
        "If you pay for every flag, one flag costs `alarm_cost`. If you pay only for false alarms, "
        "one flag costs `alarm_cost` times 1 - p on average.",
        "The saving is p times `miss_cost`. For each of those two costs, write saving = cost and "
        "solve for p. Check with 10 and 1: you should get 0.1 and 0.0909.",
    ],
    visible=[
        case(miss_cost=10, alarm_cost=1),
        case(miss_cost=9, alarm_cost=2),
        case(ONLY_FALSE_ALARMS, miss_cost=10, alarm_cost=1, pay_every_flag=False),
        case(ONLY_FALSE_ALARMS, miss_cost=9, alarm_cost=2, pay_every_flag=False),
    ],
    hidden=_prices,
    also_right=[{"alarm_cost / miss_cost": "min(1, alarm_cost / miss_cost)"}],
    mistakes=[
        Mistake(
            "the two forms swapped",
            {"if pay_every_flag": "if not pay_every_flag"},
            "That is the answer for the other value of `pay_every_flag`. If you also pay for "
            "correct flags, you need a higher precision.",
        ),
        Mistake(
            "upside down",
            {"alarm_cost / miss_cost": "miss_cost / alarm_cost"},
            "The top and the bottom of your fraction are swapped. The more a miss costs, the lower "
            "the precision that you need.",
        ),
        Mistake(
            "always pays for every flag",
            {"if pay_every_flag": "if True"},
            "That is the answer if you pay for every flag. Here the correct flags (true "
            "positives) are free.",
        ),
        Mistake(
            "never pays for a right flag",
            {"if pay_every_flag": "if False"},
            "That is the answer if you pay only for false alarms (false positives). By default, "
            "you pay for every flag.",
        ),
        Mistake(
            "the share of false alarms",
            {"alarm_cost / (": "miss_cost / ("},
            "That is the share of flags that may be wrong. Precision is the share that is right.",
        ),
        Mistake(
            "a percentage for a share",
            {"return alarm_cost": "return 100 * alarm_cost"},
            "That is a percentage. Return a share from 0 to 1.",
        ),
        Mistake(
            "brackets missing",
            {"(alarm_cost + miss_cost)": "alarm_cost + miss_cost"},
            "Python divides before it adds. Check your brackets.",
        ),
        Mistake(
            "alarm cost fixed at 1",
            {"return alarm_cost": "return 1", "(alarm_cost +": "(1 +"},
            "That is the answer if a false alarm costs 1. Use the cost that you are given.",
        ),
    ],
)
