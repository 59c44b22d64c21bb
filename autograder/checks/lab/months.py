"""The same decision, month by month."""

from collections.abc import Iterator
from random import Random
from typing import Any

from autograder.checks import common, draws
from autograder.checks.common import MISSING, ON_THRESHOLD, OTHER_COSTS
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import tables
from labkit.checks.exercises import INDEX, MAIN, Case

TWO_YEARS, QUIET = "Two years", "Quiet months"
SPRING = ["2018-03", "2018-04", "2018-05"]


def _many_orders(rng: Random) -> Case:
    """As many as the lab reports on: validation and test together."""
    frame = draws.large_frame(rng, "purchased_at late score", ["2018-08", "2018-07"], 40_000)
    moments = [f"-{day:02}T{day % 24:02}:{day:02}" for day in range(1, 32)]
    frame["purchased_at"] = [month + rng.choice(moments) for month in frame["purchased_at"]]
    cut = rng.randint(30, 70) / 100
    return case(frame=frame, threshold=cut, dtypes={"purchased_at": "datetime64[ns]"})


def _hidden(rng: Random) -> Iterator[Case]:
    def made(
        months: list[str], rule: str = MAIN, cut: float = 0.4, extra: Any = (), **costs: float
    ) -> Case:
        rows = [
            (f"{month}-{rng.randint(1, 28):02}T{rng.randrange(24):02}:30", *row)
            for month in months
            for row in draws.mixed_group(rng, rng.randint(5, 12), cut)
        ]
        frame = draws.columns(rng, "purchased_at late score", [*rows, *extra])
        gaps = (rule == MISSING and i % 3 == 0 for i in range(len(frame["late"])))
        frame = {"weight_g": [None if gap else 500.0 for gap in gaps]} | frame
        return case(rule, frame=frame, threshold=cut, **costs)

    yield made(SPRING, extra=[("2018-03-31T23:59", 1, 0.9), ("2018-04-01T00:00", 0, 0.1)])
    yield made([f"2017-{month:02}" for month in range(1, 13)], cut=rng.randint(55, 80) / 100)
    yield _many_orders(rng)
    yield made(["2018-07"], cut=0.25, extra=[("2018-07-04T09:30", 1, 0.9)] * 3)
    yield made(["2017-12", "2018-01"], TWO_YEARS)
    every_month = [f"{2016 + i // 12}-{i % 12 + 1:02}" for i in range(7, rng.randint(32, 35))]
    yield made(every_month, TWO_YEARS)
    yield made(SPRING, ON_THRESHOLD, extra=[("2018-03-09", 1, 0.4), ("2018-05-09", 0, 0.4)])
    quiet = [("2018-06-04", 1, 0.1), ("2018-07-04", 0, 0.9), ("2018-08-04", 0, 0.2)]
    yield made(["2018-05"], QUIET, extra=quiet)
    yield made(SPRING, OTHER_COSTS, miss_cost=4, alarm_cost=3)
    yield made(SPRING, OTHER_COSTS, miss_cost=0.5, alarm_cost=2.5)
    yield made(SPRING, MISSING)
    yield from draws.any_index(rng, lambda: made(SPRING))


def _frame(days: str, late: list[int], score: list[float]) -> dict[str, list]:
    return {"purchased_at": days.split(), "late": late, "score": score}


_THREE = _frame("2018-03-05 2018-03-12 2018-03-20", [1, 1, 0], [0.8, 0.2, 0.7])
_MONTH = 'frame["purchased_at"].dt.to_period("M")'

monthly_report = Spec(
    reader=tables.table,
    options={
        "columns": ["n", "late_rate", "mean_score", "flagged", "precision", "cost", "cost_nobody"],
        "skip_empty": True,
    },
    idea="a month is a slice, so each value comes only from that month's orders.",
    hints=[
        "This is a slice report in which the slice is the month of purchase.",
        '`.dt.to_period("M")` converts datetimes to months that keep their year and sort in '
        "order. You can group by that Series without adding it to the frame.",
        "In each month, make the flags and pass them to `cost_per_order` with both costs. If "
        "nobody is flagged, every late order is a miss (false negative).",
    ],
    visible=[
        case(
            frame=_frame(
                "2018-04-02 2018-03-30 2018-04-18 2018-03-05 2018-04-25 2018-04-27",
                [1, 1, 1, 0, 1, 0],
                [0.9, 0.7, 0.55, 0.2, 0.8, 0.35],
            ),
            threshold=0.6,
        ),
        case(frame=_THREE, threshold=0.5),
        case(TWO_YEARS, frame=_frame("2017-03-10 2018-03-10", [1, 1], [0.9, 0.7]), threshold=0.5),
        case(ON_THRESHOLD, frame=_THREE, threshold=0.7),
        case(QUIET, frame=_THREE, threshold=0.9),
        case(OTHER_COSTS, frame=_THREE, threshold=0.5, miss_cost=7, alarm_cost=2),
        case(QUIET, frame=_frame("2018-05-02 2018-06-02", [1, 0], [0.8, 0.7]), threshold=0.5),
        case(MISSING, frame=_THREE | {"weight_g": [300, None, 900]}, threshold=0.5),
        case(INDEX, [7, 7, 9], frame=_THREE, threshold=0.5),
    ],
    hidden=_hidden,
    mistakes=[
        Mistake(
            "two years merged",
            {'to_period("M")': "month"},
            "The same month of two years has become one row. A month's number does not say which "
            "year it is in.",
        ),
        Mistake(
            "months in alphabetical order",
            {'to_period("M")': 'strftime("%B %Y")'},
            "Put the earliest month first. Text labels sort alphabetically, and unsorted groups "
            "stay in the order in which they first appear.",
        ),
        Mistake(
            "a row per day",
            {'to_period("M")': "date"},
            "You have a row for each day or time. Group by the month.",
        ),
        Mistake(
            "costs not passed on",
            {"flagged, miss_cost, alarm_cost)": "flagged)"},
            "Your `cost` uses the costs 10 and 1. Use the costs that you are given.",
        ),
        Mistake(
            "cost of nobody fixed at 10",
            {"miss_cost * late": "10 * late"},
            "Your `cost_nobody` uses 10 as the cost of a miss. Use the cost that you are given.",
        ),
        Mistake(
            "the total, not the mean",
            {"alarm_cost),": "alarm_cost) * len(part),", "* late.mean()": "* late.sum()"},
            "That is the month's total. Months differ in size, so give the cost per order.",
        ),
        Mistake(
            "cost of nobody as a total",
            {"* late.mean()": "* late.sum()"},
            "Your `cost_nobody` is the month's total. Like `cost`, it should be per order.",
        ),
        Mistake(
            "quiet months dropped",
            {
                "rows[month] =": "if not (late.any() and flagged.any()):\n            continue\n"
                "        rows[month] ="
            },
            "A month with no late order, or no flag, has no row in your table. It still needs one.",
        ),
        common.drops_rows({"rows = {}": "rows, frame = {}, frame.dropna()"}),
        Mistake(
            "nobody taken for everybody",
            {"miss_cost * late.mean()": "alarm_cost * (1 - late.mean())"},
            "Your `cost_nobody` is the cost of flagging everybody. With no flags there are no "
            "false alarms (false positives), only misses (false negatives).",
        ),
        Mistake(
            "the overall late rate in every month",
            {"* late.mean()": '* frame["late"].mean()'},
            "Your `cost_nobody` comes from the whole frame. Use the month's own orders.",
        ),
        Mistake(
            "recall for precision",
            {"late[flagged].mean()": "flagged[late == 1].mean()"},
            "Your precision is the recall. For precision, divide by the number of flagged orders.",
        ),
        common.zero_for_undefined(
            "precision",
            "nothing flagged",
            {"late[flagged].mean()": "late[flagged].mean() if flagged.any() else 0"},
        ),
        common.count_for_share("flagged", {"flagged.mean()": "flagged.sum()"}),
        common.changes_frame({"rows = {}": f'rows = {{}}\n    frame["month"] = {_MONTH}'}),
        common.THRESHOLD_IGNORED,
        common.STRICTLY_ABOVE,
    ],
)
