"""For each month, the orders to learn from and the orders to score."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from random import Random

from autograder.checks import common, draws
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks.exercises import INDEX, MAIN, Case
from labkit.checks.labs.repair_lab import monthly_pairs

FIRST_DAY, WHOLE, EMPTY = "The first day", "Whole months", "Empty months"
OTHER_COLUMNS = "Other columns"
NAMES = "order_id purchased_at known_at late"


def _start(month: int) -> datetime:
    """The first day of a month, counted from January 2017."""
    return datetime(2017 + month // 12, month % 12 + 1, 1)


def _hidden(rng: Random) -> Iterator[Case]:
    def made(rule: str, first: int, last: int, busy: Iterable[int] = ()) -> Case:
        times = []
        for month in busy or (first - 14, first - 12, *range(first - 2, last + 3)):
            start, end = _start(month), _start(month + 1)
            # One outcome is known within its month, one in the next, and one in the month after.
            for known in (start + timedelta(25), end + timedelta(9), end + timedelta(40)):
                bought = start + timedelta(rng.randint(3, 22), rng.randrange(86_400))
                times.append((bought, known + timedelta(rng.randrange(2))))
            if rule == FIRST_DAY:
                times += [(start + timedelta(9), end + timedelta(day)) for day in (-1, 0, 1)]
            if rule == WHOLE:
                times += [(at, end + timedelta(9)) for at in (start, end - timedelta(0, 1))]
        ids = rng.sample(range(10 * len(times)), len(times))
        rows = [
            (f"o{number}", bought.isoformat(), f"{known:%Y-%m-%d}", rng.randrange(2))
            for number, (bought, known) in zip(ids, times, strict=True)
        ]
        frame = draws.columns(rng, NAMES, rows)
        if rule == OTHER_COLUMNS:
            frame["weight_g"] = [None if i % 2 else 500.0 for i in range(len(rows))]
        return case(rule, frame=frame, first=f"{_start(first):%F}", last=f"{_start(last):%F}")

    yield from (made(MAIN, 14, 16), made(MAIN, 11, 13), made(MAIN, 6, 19), made(MAIN, 15, 15))
    yield made(FIRST_DAY, 11, 14)
    yield from (made(WHOLE, 12, 15), made(WHOLE, 37, 38))  # the second has a 29 February
    yield from (made(EMPTY, 13, 16, (10, 13, 15)), made(EMPTY, 12, 14, (12, 13, 14)))
    yield made(OTHER_COLUMNS, 14, 15)
    yield from draws.any_index(rng, lambda: made(MAIN, 14, 15))


def _frame(*rows: tuple[str, str, str]) -> dict[str, list]:
    ids, bought, known = map(list, zip(*rows, strict=True))
    return {"order_id": ids, "purchased_at": bought, "known_at": known}


_ORDERS = _frame(
    ("A", "2017-05-12T10:00", "2017-05-30"),
    ("E", "2018-06-09T10:00", "2018-06-28"),
    ("B", "2018-04-10T10:00", "2018-04-25"),
    ("C", "2018-04-25T10:00", "2018-05-15"),
    ("D", "2018-05-20T10:00", "2018-06-10"),
    ("F", "2018-07-04T10:00", "2018-07-20"),
)
_DUE = _frame(
    ("A", "2018-04-08T10:00", "2018-04-30"),
    ("B", "2018-04-10T10:00", "2018-05-01"),
    ("C", "2018-05-12T10:00", "2018-05-25"),
)
_EDGES = _frame(
    ("A", "2018-04-08T10:00", "2018-04-20"),
    ("B", "2018-05-01T00:00", "2018-05-20"),
    ("C", "2018-05-31T18:00", "2018-06-20"),
    ("D", "2018-06-01T00:00", "2018-06-18"),
)
_GAPS = _ORDERS | {"weight_g": [300, None, None, 900, 250, 700]}
_MAY, _JUNE = "2018-05-01", "2018-06-01"
_PAST, _CURRENT = 'frame["known_at"] <= start', 'purchase_month == start.to_period("M")'
_BOUGHT, _APPEND = 'frame["purchased_at"]', "splits.append((past, current))"

rolling_splits = Spec(
    reader=monthly_pairs,
    idea="each month's model learns only from the outcomes that are known on its first day.",
    hints=[
        '`pd.date_range(first, last, freq="MS")` gives the first day of each month. Loop over it.',
        "`past` compares `known_at` with the month's first day. `current` uses `purchased_at`.",
        "The next month starts at `start + pd.DateOffset(months=1)`. An order is in `current` if "
        "it was purchased at or after `start`, and before the next month starts.",
    ],
    visible=[
        case(frame=_ORDERS, first=_MAY, last=_JUNE),
        case(FIRST_DAY, frame=_DUE, first=_MAY, last=_MAY),
        case(WHOLE, frame=_EDGES, first=_MAY, last=_MAY),
        case(EMPTY, frame=_DUE, first="2018-04-01", last="2018-04-01"),
        case(EMPTY, frame=_ORDERS, first="2018-03-01", last="2018-04-01"),
        case(OTHER_COLUMNS, frame=_GAPS, first=_MAY, last=_JUNE),
        case(INDEX, [7, 7, 9, 9, 2, 2], frame=_ORDERS, first=_MAY, last=_JUNE),
    ],
    hidden=_hidden,
    mistakes=[
        Mistake(
            "past by purchase",
            {_PAST: f"{_BOUGHT} < start"},
            "Your `past` holds every order that was bought earlier. Some of their outcomes are not "
            "known yet, so that is leakage. Use `known_at`.",
        ),
        Mistake(
            "past known by the month's end",
            {"<= start": "< start + pd.DateOffset(months=1)"},
            "Your `past` holds outcomes that become known during the month. The model is fitted on "
            "its first day.",
        ),
        Mistake(
            "all other months as past",
            {_PAST: 'purchase_month != start.to_period("M")'},
            "Your `past` holds all the other months, as in ordinary cross-validation. A model "
            "cannot learn from the future.",
        ),
        Mistake(
            "past never grows",
            {"<= start": "<= first"},
            "Your `past` stays as it was in the first month. It should grow every month.",
        ),
        Mistake(
            "past cut short",
            {_PAST: 'frame["known_at"].between(start - pd.DateOffset(months=1), start)'},
            "Your `past` leaves out old orders. It should hold every outcome that is known.",
        ),
        Mistake(
            "current by known_at",
            {f"{_BOUGHT}.dt": 'frame["known_at"].dt'},
            "Your `current` holds the orders whose outcome arrives in the month. We score an order "
            "when it is bought, so use `purchased_at`.",
        ),
        Mistake(
            "year ignored",
            {_CURRENT: "purchase_month.dt.month == start.month"},
            "`.dt.month` is a number from 1 to 12, so May 2017 counts as May 2018. Compare the "
            "year too.",
        ),
        Mistake(
            "current never ends",
            {"purchase_month ==": "purchase_month >="},
            "Your `current` holds the later months too. It should end where the next month starts.",
        ),
        Mistake(
            "last month left out",
            {'freq="MS")': 'freq="MS")[:-1]'},
            "The last month is missing. `last` is the first day of a month that is included.",
        ),
        Mistake(
            "pair swapped",
            {"(past, current)": "(current, past)"},
            "Your pairs are `(current, past)`. Put `past` first.",
        ),
        Mistake(
            "only one month",
            {"    return splits": "        return splits"},
            "You return after the first month. Is `return` inside your loop?",
        ),
        Mistake(
            "known on the first day left out",
            {"<= start": "< start"},
            "You leave out an outcome that is known on the first day itself.",
        ),
        Mistake(
            "last day cut off",
            {_CURRENT: f"{_BOUGHT}.between(start, start + pd.offsets.MonthEnd())"},
            "Your month ends at the midnight that starts its last day. Orders from later on that "
            "day are lost.",
        ),
        Mistake(
            "next month's first moment included",
            {_CURRENT: f"{_BOUGHT}.between(start, start + pd.DateOffset(months=1))"},
            "An order at midnight on the 1st belongs to the new month only. `between` includes "
            "both ends.",
        ),
        Mistake(
            "first moment left out",
            {_CURRENT: f"({_CURRENT}) & ({_BOUGHT} > start)"},
            "You leave out an order that was bought at the very start of the month.",
        ),
        Mistake(
            "months without orders skipped",
            {_APPEND: f"if len(current):\n            {_APPEND}"},
            "A month with no orders has no pair. Loop over the calendar, and not over the months "
            "that are in the frame.",
        ),
        Mistake(
            "months without a past skipped",
            {_APPEND: f"if len(past):\n            {_APPEND}"},
            "A month with no known outcomes has no pair. Give it one, with an empty `past`.",
        ),
        common.drops_rows({"(past, current)": "(past.dropna(), current.dropna())"}),
        common.changes_frame({"splits = []": 'splits = []\n    frame["month"] = purchase_month'}),
    ],
)
