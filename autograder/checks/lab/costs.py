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
    yield case(y=[1] * 300 + [0] * 401, flagged=[T] * 20 + [F] * 410 + [T] * 271)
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
_MATRIX = "from sklearn.metrics import confusion_matrix\n    {} = confusion_matrix({}).ravel()"

cost_per_order = Spec(
    reader=values.number,
    stand_in=stand_ins.cost_per_order,
    idea="a miss is late and not flagged, and a false alarm is flagged and not late.",
    hints=[
        "Only two of the four outcomes cost anything. Count each of those two.",
        "Turn `y` into True and False by comparing it with 1. Then `~` means not, and `&` means "
        "and.",
        "Misses are late and not flagged. False alarms are flagged and not late. Multiply each "
        "count by its cost, add the two, and divide by the number of orders.",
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
            "You would get that if a false alarm had the cost of a miss, and a miss that of a "
            "false alarm. Which mistake is the expensive one? If you use a confusion matrix, its "
            "rows are the truth and it unpacks as left alone, false alarm, miss, caught.",
        ),
        Mistake(
            "the total, not the mean",
            {" / len(late)": ""},
            "That is the total cost. A cost per order can be compared between sets of any size.",
        ),
        Mistake(
            "costs fixed at 10 and 1",
            {_TOTAL: "(10 * misses + false_alarms)"},
            "That is the cost at 10 and 1. Use the costs that you are given.",
        ),
        Mistake(
            "alarm cost left out",
            {"alarm_cost * ": ""},
            "Each of your false alarms costs 1, whatever `alarm_cost` is.",
        ),
        Mistake(
            "every flag charged",
            {"(~late & flagged)": "flagged"},
            "You charge for every flag. Here a flag on a late order is free.",
        ),
        Mistake(
            "every late order charged",
            {"(late & ~flagged)": "late"},
            "You charge for every late order. One that was flagged is caught, and is free.",
        ),
        Mistake(
            "confusion matrix in the wrong order",
            {_COUNTS: _MATRIX.format("_, misses, _, false_alarms", "late, flagged, labels=[0, 1]")},
            "Those counts come from the wrong cells of the confusion matrix. It unpacks as left "
            "alone, false alarm, miss, caught.",
        ),
        Mistake(
            "confusion matrix breaks on one class",
            {_COUNTS: _MATRIX.format("_, false_alarms, misses, _", "late, flagged")},
            "With only one class present, a confusion matrix has one cell and not four, unless "
            "you tell it both `labels`.",
        ),
        Mistake(
            "~ on 0/1 integers",
            {"(~late & flagged)": "flagged[~np.asarray(y)]"},
            "On integers `~` does not mean not: it turns 0 and 1 into -1 and -2, which then pick "
            "positions. Make `y` True and False first.",
        ),
        Mistake(
            "0/1 integers as a mask",
            {"(late & ~flagged)": "(~flagged[np.asarray(y)])"},
            "In square brackets, 0s and 1s are positions and not a mask. Make `y` True and False "
            "first.",
        ),
        Mistake(
            "rates, not counts",
            {
                _TOTAL + " / len(late)": "miss_cost * misses / max(1, late.sum())"
                " + alarm_cost * false_alarms / max(1, (~late).sum())"
            },
            "You price the share of late orders missed and the share of on-time orders flagged. "
            "Price the counts, and divide once by all the orders.",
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
            "That is the cost of the misses alone. False alarms cost something too.",
        ),
        common.by_label({"np.asarray(y) == 1": "np.array([y[i] == 1 for i in range(len(y))])"}),
    ],
)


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
            if totals.count(min(totals)) == 1 and min(totals) not in (totals[0], totals[-1]):
                return case(rule, **draws.columns(rng, "y scores", rows), grid=grid, **costs)

    yield from (without_a_tie(n=n) for n in (8, 16, 32, 32, 64, 64, 128))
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
    idea="price the flags of every threshold in the grid, and keep the threshold that costs least.",
    hints=[
        "You can already price one set of flags. How do you get the flags for one threshold?",
        "Make a list with the cost of each threshold in `grid`. Pass both costs on.",
        "`np.argmin` gives the position of the first smallest cost. You want the threshold that "
        "stands at that position.",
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
            "That is the cheapest threshold at 10 and 1. Do the costs that you are given reach "
            "the place where you price the flags?",
        ),
        Mistake(
            "costs swapped",
            {"threshold, miss_cost, alarm_cost)": "threshold, alarm_cost, miss_cost)"},
            "That threshold is cheapest if the two costs change places. Check their order.",
        ),
        Mistake(
            "highest on a tie",
            {_BEST: "grid[::-1][np.argmin(costs[::-1])]"},
            "That threshold is just as cheap, but it is the highest of the tie. In a loop, `<=` "
            "keeps the last of equal costs and `<` keeps the first.",
        ),
        Mistake(
            "fewest errors, not lowest cost",
            {"threshold, miss_cost, alarm_cost)": "threshold, 1, 1)"},
            "That threshold makes the fewest errors. But a miss and a false alarm do not cost the "
            "same.",
        ),
        Mistake(
            "returns the last tried",
            {_BEST: "grid[-1]"},
            "That is the last threshold of the grid. Do you keep the best one as you go?",
        ),
        Mistake(
            "returns the first tried",
            {_BEST: "grid[0]"},
            "That is the first threshold of the grid. Is your `return` inside the loop, or is the "
            "best cost so far never beaten?",
        ),
        common.STRICTLY_ABOVE,
    ],
)


def _prices(rng: Random) -> Iterator[Case]:
    for miss, alarm in ((7, 3), (12.5, 0.75), (300, 7), (4, 4), (rng.randrange(20, 90), 11)):
        yield case(miss_cost=miss, alarm_cost=alarm)
        yield case(miss_cost=miss, alarm_cost=alarm, pay_every_flag=True)
        yield case(ONLY_FALSE_ALARMS, miss_cost=miss, alarm_cost=alarm, pay_every_flag=False)
    yield case(ONLY_FALSE_ALARMS, miss_cost=2, alarm_cost=9, pay_every_flag=False)
    yield case(miss_cost=2, alarm_cost=5)


break_even_precision = Spec(
    reader=values.number,
    idea="at break-even, what a flag saves on average equals what it costs on average.",
    hints=[
        "Call the precision p. On average one flag prevents p misses. What is that worth?",
        "If every flag is paid for, one flag costs `alarm_cost`. If only false alarms are, it "
        "costs that just 1 - p of the time.",
        "Set the saving, p times `miss_cost`, equal to each of those two costs in turn, and solve "
        "for p. Check with 10 and 1: you should get 0.1 and 0.0909.",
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
            "That is the answer for the other way of paying. Paying for right flags too must "
            "raise the precision that you need.",
        ),
        Mistake(
            "upside down",
            {"alarm_cost / miss_cost": "miss_cost / alarm_cost"},
            "That ratio is upside down. The dearer a miss, the lower the precision that pays.",
        ),
        Mistake(
            "always pays for every flag",
            {"if pay_every_flag": "if True"},
            "That is the answer when every flag is paid for. Here the right ones are free.",
        ),
        Mistake(
            "never pays for a right flag",
            {"if pay_every_flag": "if False"},
            "That is the answer when only false alarms are paid for. By default, every flag is.",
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
            "Division comes before addition. Check your brackets.",
        ),
        Mistake(
            "alarm cost fixed at 1",
            {"return alarm_cost": "return 1", "(alarm_cost +": "(1 +"},
            "That is the answer if a false alarm costs 1. Use the cost that you are given.",
        ),
    ],
)
