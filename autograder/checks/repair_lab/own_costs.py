"""A cost for each order: whom to flag, and what that saves at each cost ratio."""

from collections.abc import Iterator, Sequence
from random import Random

from autograder.checks import common, draws
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import tables, values
from labkit.checks.exercises import INDEX, MAIN, Case

EQUAL, ENDS, CALM = "Equal costs", "Probabilities of 0 and 1", "Calm weeks"
FACTORS = (0.23, 0.9, 1.1, 4.7)
"""An order's expected cost if it is not flagged, divided by its expected cost if it is."""


def _chance(miss_cost: float, factor: float, alarm_cost: float = 1) -> float:
    return factor * alarm_cost / (factor * alarm_cost + miss_cost)


def _hidden_orders(rng: Random) -> Iterator[Case]:
    def made(rule: str = MAIN, more: int = 0, **alarm: float) -> Case:
        # Cheap, average and expensive orders, each just on either side of its own threshold.
        pairs = [(cost * rng.uniform(1, 2), f) for cost in (0.3, 4, 150) for f in FACTORS]
        pairs += [(0.3 + rng.lognormvariate(2, 1.2), rng.choice(FACTORS)) for _ in range(more)]
        rows = [(_chance(cost, factor, **alarm), cost) for cost, factor in pairs]
        return case(rule, **draws.columns(rng, "chances miss_costs", rows), **alarm)

    yield from (made(), made(), made(), made(more=draws.MANY_ROWS))
    yield made(common.OTHER_COSTS, alarm_cost=rng.randint(2, 9))
    yield made(common.OTHER_COSTS, alarm_cost=rng.uniform(0.2, 0.7))
    # Binary fractions, so that the costs are equal however an answer arranges the sum.
    ties = [(1 / 2**k - below, 2**k - 1) for k in (1, 2, 3, 4) for below in (0, 1e-4)]
    yield case(EQUAL, **draws.columns(rng, "chances miss_costs", ties))
    ends = [(chance, cost) for chance in (0.0, 1.0) for cost in (0.01, 5000)]
    yield case(ENDS, **draws.columns(rng, "chances miss_costs", ends))
    yield from draws.any_index(rng, made)


_FIVE = {"chances": [0.02, 0.3, 0.1, 0.05, 0.6], "miss_costs": [100, 2, 9.5, 10, 1]}
_RULE = "if_flagged <= if_not_flagged"

flag_by_cost = Spec(
    reader=values.row_flags,
    idea="flag an order when flagging is expected to cost no more than not flagging.",
    hints=[
        "Calculate two arrays: each order's expected cost if we flag it, and if we do not.",
        "A flag costs something only if the order is on time, with the probability `1 - p`. Not "
        "flagging costs something only if the order is late.",
        "Compare the two arrays with `<=`. You need no division and no loop.",
    ],
    visible=[
        case(**_FIVE),
        case(chances=[0.4, 0.2, 0.05, 0.7, 0.9], miss_costs=[2, 3, 40, 0.2, 20]),
        case(EQUAL, chances=[0.25, 0.5, 0.2], miss_costs=[3, 1, 3]),
        case(common.OTHER_COSTS, chances=[0.2, 0.3, 0.6], miss_costs=[10, 10, 1], alarm_cost=4),
        case(ENDS, chances=[0.0, 1.0], miss_costs=[500, 0.5]),
        case(INDEX, [7, 7, 9, 9, 2], **_FIVE),
    ],
    hidden=_hidden_orders,
    mistakes=[
        Mistake(
            "every flag paid for",
            {"(1 - chances) * alarm_cost": "alarm_cost"},
            "You pay for every flag. Here only a false alarm costs something, so multiply "
            "`alarm_cost` by the probability that the order is on time.",
        ),
        Mistake(
            "comparison reversed",
            {"<=": ">="},
            "You flag the orders for which flagging costs more. Reverse the comparison.",
        ),
        Mistake(
            "costs swapped",
            {"* alarm_cost": "* miss_costs", "chances * miss_costs": "chances * alarm_cost"},
            "The two costs are swapped. A miss can happen only to a late order.",
        ),
        Mistake(
            "one threshold of 1/11",
            {"chances * miss_costs": "chances * 10"},
            "That is the result if every miss costs 10. Use each order's own cost.",
        ),
        Mistake(
            "the mean cost for every order",
            {"chances * miss_costs": "chances * miss_costs.mean()"},
            "You use one threshold, from the mean cost. Each order has its own.",
        ),
        Mistake(
            "costs ignored",
            {_RULE: "chances >= 0.5"},
            "You flag an order when it is more likely late than not. That ignores the costs.",
        ),
        Mistake(
            "thresholds returned",
            {_RULE: "alarm_cost / (alarm_cost + miss_costs)"},
            "Your values are not True and False. Finish with a comparison.",
        ),
        Mistake("< for <=", {"<=": "<"}, "You do not flag an order whose two costs are equal."),
        Mistake(
            "alarm cost fixed at 1",
            {" * alarm_cost": ""},
            "That is the result if a false alarm costs 1. Use the `alarm_cost` that you are given.",
        ),
        Mistake(
            "1 and 0 for True and False",
            {_RULE: f"np.where({_RULE}, 1, 0)"},
            "The comparison already gives True and False. Return it as it is.",
        ),
        common.by_label("chances"),
    ],
)


def _hidden_weeks(rng: Random) -> Iterator[Case]:
    def week(rule: str, rows: list[tuple], ratios: Sequence[float]) -> Case:
        return case(rule, **draws.columns(rng, "y chances sizes", rows), ratios=list(ratios))

    def order(late: int, ratio: float, factor: float) -> tuple[int, float, float]:
        """An order on one side of its threshold at this ratio, and on no threshold at another."""
        size = rng.lognormvariate(0, 0.9)
        return late, _chance(ratio * size, factor), size

    def made(ratios: Sequence[float] = (3, 10, 40), more: int = 0) -> Case:
        # One more late order than on-time ones, so that two errors cannot cancel out.
        rows = [order(late, r, f) for r in ratios for f in (0.9, 1.1, 1.1) for late in (0, 1)]
        rows.append(order(1, ratios[0], 0.9))
        for late in draws.rare_labels(rng, more):
            rows.append(order(late, rng.choice(ratios), rng.choice(FACTORS)))
        return week(MAIN, rows, ratios)

    yield from (made(), made([rng.randint(4, 30)]), made([50, 0.5, 7.5, 2]))
    yield made([2, 3, 5, 10, 20, 30, 50, 100], 2500)  # more than a real week has
    yield week(MAIN, [order(1, 10, 0.23), order(0, 10, 4.7), order(0, 10, 1.1)], [10])  # a loss
    yield week(CALM, [order(0, 10, factor) for factor in FACTORS], [10, 30])
    yield week(CALM, [order(late, 10, 0.23) for late in (0, 1, 1)], [3, 10])
    yield from draws.any_index(rng, made)


_WEEK = {"y": [1, 0, 1, 0, 0], "chances": [0.1, 0.2, 0.1, 0.02, 0.3], "sizes": [2, 1, 0.5, 1, 0.1]}
_COST = "np.mean(miss_costs * (late & ~flagged) + (~late & flagged))"

saving_curve = Spec(
    reader=tables.table,
    options={"columns": ["cost", "cost_nobody", "saving"], "index": "ratios"},
    settings=["ratios"],
    idea="each ratio gives new miss costs, and so new flags and a new cost of flagging nobody.",
    hints=[
        "Loop over the ratios. In the loop, first calculate each order's miss cost, then the "
        "flags.",
        "Only late orders that are not flagged pay their miss cost. On-time orders that are "
        "flagged pay 1. Divide the total by the number of all orders.",
        "With no flags, every late order pays its miss cost. Collect a dict for each ratio, and "
        "finish with `pd.DataFrame(rows, index=ratios)`.",
    ],
    visible=[
        case(**_WEEK, ratios=[10, 2, 30]),
        case(y=[1, 0, 1], chances=[0.3, 0.3, 0.05], sizes=[1, 3, 2], ratios=[3]),
        case(y=[1, 0, 0], chances=[0.02, 0.6, 0.4], sizes=[1, 2, 1], ratios=[4]),
        case(CALM, y=[0, 0], chances=[0.02, 0.3], sizes=[1, 2], ratios=[1, 10]),
        case(INDEX, [7, 7, 9, 9, 2], **_WEEK, ratios=[10, 30]),
    ],
    hidden=_hidden_weeks,
    mistakes=[
        Mistake(
            "totals",
            {"np.mean": "np.sum"},
            "Those are totals. Divide by the number of orders.",
        ),
        Mistake(
            "saving reversed",
            {"nobody - cost": "cost - nobody"},
            "Your saving has the wrong sign. It is positive when the flags cost less.",
        ),
        Mistake(
            "saving as a share",
            {"nobody - cost": "1 - cost / nobody"},
            "Your saving is a share of `cost_nobody`. It should be `cost_nobody` minus `cost`.",
        ),
        Mistake(
            "sizes ignored",
            {"np.asarray(sizes)": "np.ones(len(sizes))"},
            "Every miss costs `ratio` in your result. It should cost `ratio * size`.",
        ),
        Mistake(
            "one threshold for all orders",
            {"(chances, miss_costs)": "(chances, np.full(len(late), ratio))"},
            "You flag at 1 / (1 + ratio). Each order's threshold depends on its own miss cost.",
        ),
        Mistake(
            "the same flags at every ratio",
            {"(chances, miss_costs)": "(chances, 10 * np.asarray(sizes))"},
            "You keep the flags for a ratio of 10. Choose the flags again at each ratio.",
        ),
        Mistake(
            "every flag paid for",
            {"(~late & flagged)": "flagged"},
            "You pay 1 for every flag. A flag on a late order costs nothing.",
        ),
        Mistake(
            "false alarms left out",
            {" + (~late & flagged)": ""},
            "Your cost counts only the misses. Each false alarm costs 1.",
        ),
        Mistake(
            "false alarms priced by size",
            {"(~late & flagged)": "np.asarray(sizes) * (~late & flagged)"},
            "You multiply the cost of a false alarm by the size. It is 1 for every order.",
        ),
        Mistake(
            "flagging nobody priced without sizes",
            {"miss_costs * late)": "ratio * late)"},
            "In your `cost_nobody`, every miss costs `ratio`. Multiply by its size here too.",
        ),
        Mistake(
            "expected costs in place of real ones",
            {_COST: "np.mean(np.where(flagged, 1 - chances, miss_costs * chances))"},
            "That is the expected cost. Use `y`, which says what really happened.",
        ),
        Mistake(
            "no negative saving",
            {"nobody - cost": "max(nobody - cost, 0)"},
            "You show a loss as a saving of 0. Keep the negative number.",
        ),
        Mistake(
            "ratios not the index",
            {", index=ratios": ""},
            "Your rows are numbered 0, 1, 2, ... Pass `index=ratios` to `pd.DataFrame`.",
        ),
        Mistake(
            "ratios sorted",
            {"index=ratios)": "index=ratios).sort_index()"},
            "You sort the ratios. Keep them in the order in which they were given.",
        ),
        common.by_label("y"),
    ],
)
