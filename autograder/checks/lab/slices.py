"""Where the model fails: in which slices, on which orders, and in which months."""

from collections.abc import Iterator
from random import Random
from typing import Any

from autograder.checks import common, draws
from autograder.checks.common import MISSING, ON_THRESHOLD, OTHER_COSTS, TIES, UNDEFINED
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import tables, values
from labkit.checks.exercises import INDEX, MAIN, Case

ONLY_MISTAKES = "Only mistakes"


def _slices(rng: Random) -> Iterator[Case]:
    def made(
        keys: list[Any], by: str = "customer_state", rule: str = MAIN, extra: Any = (), **more: Any
    ) -> Case:
        rows = [(k, *row) for k in keys for row in draws.mixed_group(rng, rng.randint(4, 9), cut)]
        frame = draws.columns(rng, f"{by} late score", [*rows, *extra])
        if rule == MISSING:
            weights = [None if i % 3 == 0 else 500.0 for i in range(len(frame[by]))]
            frame = {"weight_g": weights} | frame
        return case(rule, frame=frame, by=by, threshold=cut, **more)

    cut = rng.randint(20, 40) / 100
    yield made([1, 2, 10], "n_items")
    cut = rng.randint(60, 80) / 100
    yield made(draws.names(rng, rng.randint(31, 35)))
    many = draws.large_frame(rng, "same_state late score", [False, True], draws.FRAME_ROWS)
    yield case(frame=many, by="same_state", threshold=cut)
    yield made(["only one"], "route", extra=[("only one", 1, 0.9)] * 3)
    yield made(["SP"], extra=[("AC", 1, 0.9), ("AM", 1, 0.1), ("AM", 0, 0.9)])
    yield made(["SP", "RJ"], rule=ON_THRESHOLD, extra=[("SP", 1, cut), ("RJ", 0, cut)])
    yield made(["SP"], rule=UNDEFINED, extra=[("AC", 0, 0.9), ("AM", 1, 0.1), ("RR", 0, 0.2)])
    yield made([], rule=UNDEFINED, extra=[("AC", 0, 0.1)])
    yield made(["SP", None, "RJ"], rule=MISSING)
    yield made([0.0, None, 2.0], "band", MISSING)
    yield made(["near", None, "far"], "band", MISSING, dtypes={"band": "category"})
    yield made(["SP", "RJ"], rule=MISSING)
    yield from draws.any_index(rng, lambda: made(["SP", "RJ", "BA"]))


def _frame(state: list[Any], late: list[int], score: list[float]) -> dict[str, list]:
    return {"state": state, "late": late, "score": score}


_BY_STATE: dict[str, Any] = {"by": "state", "threshold": 0.5}

slice_report = Spec(
    reader=tables.slice_rows,
    options={"columns": ["n", "positives", "flagged", "precision", "recall"]},
    idea="each slice is a small test set, so every count comes only from the slice's own rows.",
    hints=[
        "`for name, part in frame.groupby(by)` gives you one slice at a time. For each slice, do "
        "what you did for one threshold in `threshold_table`.",
        "By default, `groupby` drops the rows where `by` is missing. Read about its `dropna` "
        "argument.",
        "Build a dict with a dict of the five values for each slice, and pass it to "
        '`pd.DataFrame.from_dict` with `orient="index"`. Use `np.nan` where a rate is 0 / 0.',
    ],
    visible=[
        case(
            frame=_frame(
                ["SP", "SP", "SP", "SP", "RJ", "RJ"],
                [1, 1, 1, 0, 1, 0],
                [0.2, 0.55, 0.8, 0.3, 0.9, 0.7],
            ),
            by="state",
            threshold=0.6,
        ),
        case(
            frame={"n_items": [1, 1, 2, 2], "late": [1, 0, 1, 1], "score": [0.8, 0.7, 0.9, 0.2]},
            by="n_items",
            threshold=0.5,
        ),
        case(ON_THRESHOLD, frame=_frame(["SP"] * 3, [1, 1, 0], [0.5, 0.8, 0.2]), **_BY_STATE),
        case(UNDEFINED, frame=_frame(["SP", "BA"], [1, 0], [0.8, 0.7]), **_BY_STATE),
        case(UNDEFINED, frame=_frame(["SP", "BA"], [1, 1], [0.8, 0.3]), **_BY_STATE),
        case(MISSING, frame=_frame(["SP", "SP", None], [1, 0, 1], [0.8, 0.3, 0.6]), **_BY_STATE),
        case(
            MISSING,
            frame=_frame(["SP", None], [1, 1], [0.8, 0.6]),
            dtypes={"state": "category"},
            **_BY_STATE,
        ),
        case(
            INDEX,
            [7, 7, 9],
            frame=_frame(["SP", "RJ", "RJ"], [1, 1, 0], [0.8, 0.7, 0.2]),
            **_BY_STATE,
        ),
    ],
    hidden=_slices,
    # In pandas 2, `from_dict` loses the values of a NaN key among numbers. Both results count.
    also_right=[{'.from_dict(rows, orient="index")': "(list(rows.values()), index=list(rows))"}],
    mistakes=[
        Mistake(
            "missing keys dropped",
            {", dropna=False": ""},
            "The orders with a missing value in `by` are not in your table, and the model may "
            "fail on exactly those orders. `groupby` drops them by default. `==` never finds "
            "them, because NaN is not equal to NaN.",
        ),
        common.zero_for_undefined(
            "recall",
            "no late order",
            {"flagged[late].mean()": "flagged[late].mean() if late.any() else 0"},
        ),
        common.zero_for_undefined(
            "precision",
            "nothing flagged",
            {"late[flagged].mean()": "late[flagged].mean() if flagged.any() else 0"},
        ),
        Mistake(
            "divides by zero",
            {"flagged[late].mean()": "int((late & flagged).sum()) / int(late.sum())"},
            "One slice has a count of 0, and Python cannot divide by it. Its rate is undefined.",
        ),
        Mistake(
            "recall over all rows",
            {"flagged[late].mean()": "(late & flagged).mean()"},
            "Your recall divides by all the slice's orders. Divide by its late orders.",
        ),
        Mistake(
            "recall over every slice's late orders",
            {"flagged[late].mean()": '(late & flagged).sum() / frame["late"].sum()'},
            "Your recall divides by the late orders of the whole frame. Use the slice's own.",
        ),
        Mistake(
            "the overall recall in every slice",
            {"flagged[late].mean()": '(frame["score"] >= threshold)[frame["late"] == 1].mean()'},
            "Every slice has the recall of the whole frame. Use the slice's own rows.",
        ),
        Mistake(
            "precision and recall swapped",
            {'"precision": late': '"recall": late', '"recall": flagged': '"precision": flagged'},
            "Your precision is the recall, and your recall is the precision.",
        ),
        common.count_for_share("flagged", {"flagged.mean()": "flagged.sum()"}),
        Mistake(
            "a share for a count",
            {"late.sum()": "late.mean()"},
            "Your `positives` is a share. It should be the number of late orders.",
        ),
        Mistake(
            "slices without late orders dropped",
            {"rows[name] =": "if not late.any():\n            continue\n        rows[name] ="},
            "A slice with no late order has no row in your table. It still has an `n`, and it can "
            "have false alarms (false positives).",
        ),
        Mistake(
            "n skips gaps",
            {"len(part)": "part[by].count()"},
            "`count` counts the values that are not missing. For the number of rows, use `size`.",
        ),
        common.changes_frame({"rows = {}": 'rows = {}\n    frame["flag"] = frame["score"] > 0'}),
        common.THRESHOLD_IGNORED,
        common.STRICTLY_ABOVE,
        Mistake(
            "fills a categorical column",
            {"by, dropna=False": 'frame[by].fillna("missing")'},
            "This column is categorical, as `pd.cut` makes it, so it accepts only its own "
            "categories. `fillna` cannot add a new label to it. `groupby` can keep the missing "
            "values without a label, or you can convert the column to `object` first.",
        ),
    ],
)


def _mistakes(rng: Random) -> Iterator[Case]:
    def made(misses: int, alarms: int, rule: str = MAIN, extra: Any = (), **k: int) -> Case:
        cut = rng.choice([0.3, 0.45, 0.7])
        # Only the rule on mistakes has scores between the threshold and the usual 0.5.
        below, above = (cut, cut) if rule == ONLY_MISTAKES else sorted([cut, 0.5])
        low = draws.scores(rng, misses + 3, high=below)
        high = draws.scores(rng, alarms + 3, low=above)
        rows = [(int(i >= 3), s) for i, s in enumerate(low)]
        rows += [(int(i < 3), s) for i, s in enumerate(high)] + [(y, cut) for y in extra]
        frame = draws.columns(rng, "late score", rows)
        frame["price"] = [None if i % 2 and rule == MISSING else 9.0 * i for i in range(len(rows))]
        return case(rule, frame=frame, threshold=cut, **k)

    yield from (made(13, 15), made(5, 4, k=3), made(3, 6, k=1), made(14, 16, k=12))
    many = draws.large_frame(rng, "state late score", ["SP", "RJ"], draws.FRAME_ROWS)
    yield case(frame=many, threshold=rng.choice([0.3, 0.45, 0.7]), k=rng.randint(101, 120))
    tied = {"late": [1, 1, 1, 0, 0, 0], "score": [0.0, 0.0, 0.0, 1.0, 1.0, 1.0]}
    yield case(TIES, frame=tied, threshold=0.5, k=2)
    yield made(6, 6, MISSING, k=5)
    yield from (made(a, b, ONLY_MISTAKES) for a, b in ((2, 3), (7, 8), (0, 4), (3, 0), (0, 0)))
    yield made(2, 2, ONLY_MISTAKES, extra=[0, 1])
    yield made(3, 3, ONLY_MISTAKES, k=0)
    yield from draws.any_index(rng, lambda: made(6, 7, k=4))


_SIX = {"late": [1, 0, 1, 0, 1, 0], "score": [0.3, 0.7, 0.1, 0.9, 0.2, 0.8]}
_FOUR = {"late": [1, 1, 0, 0], "score": [0.2, 0.8, 0.7, 0.1]}

worst_mistakes = Spec(
    reader=values.two_frames,
    options={"names": ["misses", "false_alarms"]},
    idea="the most confident miss (false negative) has the lowest score. The most confident false "
    "alarm (false positive) has the highest.",
    hints=[
        "First select the misses (false negatives), and then the false alarms (false positives). "
        "Sort afterwards.",
        "A miss is a late order with a score below the threshold. Is the model more confident "
        "that it is on time at 0.05 or at 0.45? For a false alarm, is it more confident at 0.55 "
        "or at 0.95?",
        "For each kind of mistake: select its rows with a boolean mask, use `sort_values` on the "
        "score in the right direction, and take the `head`. Return the two frames, misses first.",
    ],
    visible=[
        case(frame=_SIX | {"price": [40, 15, 90, 25, 60, 35]}, threshold=0.5, k=2),
        case(ONLY_MISTAKES, frame=_FOUR, threshold=0.5, k=2),
        case(ONLY_MISTAKES, frame=_FOUR, threshold=0.9),
        case(ONLY_MISTAKES, frame=_SIX, threshold=0.75, k=4),
        case(ONLY_MISTAKES, frame={"late": [1, 0], "score": [0.5, 0.5]}, threshold=0.5),
        case(TIES, frame={"late": [1, 1, 0], "score": [0.2, 0.2, 0.7]}, threshold=0.5, k=1),
        case(MISSING, frame=_FOUR | {"price": [None, 15, 90, 25]}, threshold=0.5, k=1),
        case(INDEX, [7, 7, 9, 9], frame=_FOUR, threshold=0.5, k=1),
    ],
    hidden=_mistakes,
    mistakes=[
        Mistake(
            "least confident misses first",
            {'sort_values("score").': 'sort_values("score", ascending=False).'},
            "Those misses are nearest to the threshold. The most confident misses have the lowest "
            "scores.",
        ),
        Mistake(
            "least confident false alarms first",
            {", ascending=False": ""},
            "Those false alarms are nearest to the threshold. The most confident false alarms "
            "have the highest scores.",
        ),
        Mistake(
            "least confident first",
            {"ascending=False": "ascending=True", '"score").': '"score", ascending=False).'},
            "You start from the scores nearest to the threshold, where the model was least "
            "confident.",
        ),
        Mistake(
            "correct cases included",
            {"late & ~flagged": "late", "~late & flagged": "~late"},
            "The model was right about some of those orders. Keep only the mistakes before you "
            "sort.",
        ),
        Mistake(
            "the two frames swapped",
            {"return misses, false_alarms": "return false_alarms, misses"},
            "Your first frame has the false alarms (false positives). Put the misses (false "
            "negatives) first: the late orders that were not flagged.",
        ),
        Mistake(
            "not sorted",
            {'.sort_values("score").': ".", '.sort_values("score", ascending=False)': ""},
            "Those are the first mistakes in the frame. Sort before you take `k` of them.",
        ),
        Mistake(
            "cut before sorting",
            {".sort_values(": ".head(k).sort_values("},
            "You take the first `k` mistakes and then sort them. Sort first.",
        ),
        Mistake(
            "the right rows, last first",
            {'"score", ascending=False).head(k)': '"score").tail(k)'},
            "Those are the right false alarms, but the most confident should come first.",
        ),
        Mistake(
            "on the threshold counted as a miss",
            {"late & ~flagged": 'late & (frame["score"] <= threshold)'},
            "A late order whose score equals the threshold is flagged, so it is not a miss.",
        ),
        Mistake(
            "on the threshold not a false alarm",
            {"~late & flagged": '~late & (frame["score"] > threshold)'},
            "An on-time order whose score equals the threshold is flagged, so it is a false alarm.",
        ),
        Mistake(
            "every tie kept",
            {'.sort_values("score").head(k)': '.nsmallest(k, "score", keep="all")'},
            "If you keep all the orders with equal scores, you return more than `k`.",
        ),
        common.drops_rows({"late, flagged =": "frame = frame.dropna()\n    late, flagged ="}),
        Mistake(
            "one limit for both kinds",
            {
                "return m": "k = min(len(misses), len(false_alarms))\n    return m",
                ", false_alarms": "[:k], false_alarms[:k]",
            },
            "You cut both results to the same length. Each can have up to `k` rows, even if the "
            "other has fewer.",
        ),
        Mistake("k ignored", {".head(k)": ""}, "You return more than `k` mistakes of a kind."),
        Mistake(
            "rows picked by label",
            {"return misses,": "return frame.loc[misses.index],"},
            "Two orders have the same label in the index, so selecting by that label returns both.",
        ),
        common.changes_frame({"return misses": 'frame["flag"] = flagged\n    return misses'}),
        common.THRESHOLD_IGNORED,
        common.STRICTLY_ABOVE,
    ],
)


TWO_YEARS, QUIET = "Two years", "Quiet months"
SPRING = ["2018-03", "2018-04", "2018-05"]


def _many_orders(rng: Random) -> Case:
    """As many as the lab reports on: validation and test together."""
    frame = draws.large_frame(rng, "purchased_at late score", ["2018-08", "2018-07"], 40_000)
    moments = [f"-{day:02}T{day % 24:02}:{day:02}" for day in range(1, 32)]
    frame["purchased_at"] = [month + rng.choice(moments) for month in frame["purchased_at"]]
    cut = rng.randint(30, 70) / 100
    return case(frame=frame, threshold=cut, dtypes={"purchased_at": "datetime64[ns]"})


def _months(rng: Random) -> Iterator[Case]:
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


def _purchases(days: str, late: list[int], score: list[float]) -> dict[str, list]:
    return {"purchased_at": days.split(), "late": late, "score": score}


_THREE = _purchases("2018-03-05 2018-03-12 2018-03-20", [1, 1, 0], [0.8, 0.2, 0.7])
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
            frame=_purchases(
                "2018-04-02 2018-03-30 2018-04-18 2018-03-05 2018-04-25 2018-04-27",
                [1, 1, 1, 0, 1, 0],
                [0.9, 0.7, 0.55, 0.2, 0.8, 0.35],
            ),
            threshold=0.6,
        ),
        case(frame=_THREE, threshold=0.5),
        case(
            TWO_YEARS, frame=_purchases("2017-03-10 2018-03-10", [1, 1], [0.9, 0.7]), threshold=0.5
        ),
        case(ON_THRESHOLD, frame=_THREE, threshold=0.7),
        case(QUIET, frame=_THREE, threshold=0.9),
        case(OTHER_COSTS, frame=_THREE, threshold=0.5, miss_cost=7, alarm_cost=2),
        case(QUIET, frame=_purchases("2018-05-02 2018-06-02", [1, 0], [0.8, 0.7]), threshold=0.5),
        case(MISSING, frame=_THREE | {"weight_g": [300, None, 900]}, threshold=0.5),
        case(INDEX, [7, 7, 9], frame=_THREE, threshold=0.5),
    ],
    hidden=_months,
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
