"""Using only what was known: a late rate at each purchase, and the orders for each month."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from random import Random
from typing import Any

from autograder.checks import common, draws
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import values
from labkit.checks.exercises import INDEX, MAIN, Case
from labkit.checks.labs.repair_lab import monthly_pairs

STRICTLY, ANY_ORDER, SETTINGS = "Strictly before", "Any order", "Other settings"
Row = tuple[Any, str, str, int]


def _frame(rows: list[Row], by: str = "seller_id") -> dict[str, list]:
    names = by, "purchased_at", "known_at", "late"
    return {name: [row[i] for row in rows] for i, name in enumerate(names)}


def _row(key: Any, bought: datetime, known: datetime, late: int) -> Row:
    return key, bought.isoformat(), known.isoformat(), late


def _trading(rng: Random, key: Any, more: int, days: int) -> list[Row]:
    """One seller's orders: the same four edges of the main idea, and `more` at random."""
    start = datetime(2017, 12, 1) + timedelta(rng.randrange(20))
    # The second is known before the first, the third is bought between those two days, and the
    # last is bought on the day that the first and third become known.
    spans = [(0, 20, 1), (2, 9, 1), (12, 20, 0), (20, 31, 0)]
    for _ in range(more):
        day = rng.randrange(days)
        spans.append((day, day + rng.randint(3, 40), int(rng.random() < 0.3)))
    return [
        _row(key, start + timedelta(day, rng.randrange(3600, 82_800)), start + timedelta(due), late)
        for day, due, late in spans
    ]


def _orders(rng: Random, keys: list[Any], more: list[int], days: int = 60) -> list[Row]:
    """The sellers' orders in the order of purchase, with two bought in the same second."""
    rows = [row for key, n in zip(keys, more, strict=True) for row in _trading(rng, key, n, days)]
    return sorted([*rows, rows[2]], key=lambda row: row[1])


def _histories(rng: Random) -> Iterator[Case]:
    def names(n: int) -> list[str]:
        return [f"s{number}" for number in rng.sample(range(1000), n)]

    def few() -> list[Row]:
        return _orders(rng, names(3), [0, 2, 4])

    def made() -> Case:
        return case(MAIN, frame=_frame(few()), by="seller_id")

    yield from (made(), made(), made())
    *regulars, once = names(22)
    many = _orders(rng, regulars, [130, 20, *[0] * 19], days=600)
    many.append((once, "2019-12-30T10:00:00", "2020-01-09T00:00:00", 1))
    yield case(MAIN, frame=_frame(many), by="seller_id")

    noon = datetime(2018, 3, rng.randint(1, 28), 12, rng.randrange(60))
    around = [_row("s1", noon + timedelta(0, s), noon + timedelta(9), 0) for s in (-1, 0, 0, 1)]
    known_at_noon = [_row("s1", noon - timedelta(days), noon, 1) for days in (9, 5)]
    yield case(STRICTLY, frame=_frame(known_at_noon + around), by="seller_id")

    yield case(ANY_ORDER, frame=_frame(few()[::-1]), by="seller_id")
    yield case(ANY_ORDER, frame=_frame(rng.sample(rows := few(), len(rows))), by="seller_id")
    for prior, weight in (rng.uniform(0.2, 0.6), rng.randint(2, 9)), (0, 0.5), (1, 1):
        yield case(SETTINGS, frame=_frame(few()), by="seller_id", prior=prior, weight=weight)
    states = _frame(_orders(rng, [7, 0, 31], [0, 2, 4]), "state")
    yield case(SETTINGS, frame=states | {"seller_id": names(len(states["late"]))}, by="state")
    yield from draws.any_index(rng, made)


_FIVE: list[Row] = [
    ("s1", "2018-05-01T09:00", "2018-05-10", 1),
    ("s1", "2018-05-03T09:00", "2018-05-20", 0),
    ("s2", "2018-05-12T09:00", "2018-05-22", 1),
    ("s1", "2018-05-14T09:00", "2018-05-28", 1),
    ("s1", "2018-05-25T09:00", "2018-05-30", 0),
]
_OVERTAKEN: list[Row] = [
    ("s1", "2018-05-01T09:00", "2018-05-30", 0),
    ("s1", "2018-05-02T09:00", "2018-05-08", 1),
    ("s1", "2018-05-03T09:00", "2018-05-08", 1),
    ("s1", "2018-05-08T15:00", "2018-05-20", 0),
    ("s1", "2018-12-01T09:00", "2018-12-20", 0),
]
_AT_THE_MOMENT: list[Row] = [
    ("s1", "2018-05-01T09:00", "2018-05-10T12:00:00", 1),
    ("s1", "2018-05-10T12:00:00", "2018-05-20", 0),
    ("s1", "2018-05-10T12:00:01", "2018-05-21", 0),
]
_PAST = "known[rows] < bought[row]"
_SMOOTHED = "(late[past].sum() + weight * prior) / (len(past) + weight)"

past_rate = Spec(
    reader=values.labels,
    idea="a feature may use only the outcomes that were known at the moment of the purchase.",
    hints=[
        "Start with one row. Which other rows count for it? There are two conditions: one on `by`, "
        "and one that compares their `known_at` with this row's `purchased_at`.",
        "Turn the columns into NumPy arrays with `.to_numpy()`, and make an empty array for the "
        "rates. Then loop over the positions 0, 1, 2, ... and fill in one rate each time.",
        "For position `i`, make a True/False mask from the two conditions. `mask.sum()` is n, and "
        "`late[mask].sum()` is the number of late orders. Put both into the formula.",
    ],
    visible=[
        case(frame=_frame(_FIVE), by="seller_id"),
        case(frame=_frame(_OVERTAKEN), by="seller_id"),
        case(STRICTLY, frame=_frame(_AT_THE_MOMENT), by="seller_id"),
        case(ANY_ORDER, frame=_frame([_FIVE[i] for i in (4, 2, 0, 3, 1)]), by="seller_id"),
        case(SETTINGS, frame=_frame(_FIVE), by="seller_id", prior=0.3, weight=2),
        case(SETTINGS, frame=_frame(_FIVE) | {"zip": [11, 40, 11, 40, 11]}, by="zip"),
        case(INDEX, [7, 7, 9, 9, 2], frame=_frame(_FIVE), by="seller_id"),
    ],
    hidden=_histories,
    mistakes=[
        Mistake(
            "all of the seller's orders",
            {f"rows[{_PAST}]": "rows"},
            "You count all of the seller's orders, including this one and later ones. That is the "
            "leakage that this exercise removes.",
        ),
        Mistake(
            "only its own order left out",
            {_PAST: "rows != row"},
            "You leave out the order itself, but you still count outcomes that become known after "
            "its purchase.",
        ),
        Mistake(
            "earlier purchases counted",
            {_PAST: "bought[rows] < bought[row]"},
            "You count every order that was bought earlier, as `shift` or `cumsum` would. Some of "
            "their outcomes are not known yet. Compare their `known_at` with this purchase.",
        ),
        Mistake(
            "compared with its own known_at",
            {_PAST: "known[rows] < known[row]"},
            "You count what is known when this order's own outcome arrives. The prediction is made "
            "earlier, at `purchased_at`.",
        ),
        Mistake(
            "the future counted",
            {"] < bought": "] > bought"},
            "You count the outcomes that become known after the purchase. Reverse the comparison.",
        ),
        Mistake(
            "sellers mixed",
            {"frame.groupby(by).indices.values()": "[np.arange(len(frame))]"},
            "You count the orders of every seller. Count only rows with the same value of `by`.",
        ),
        Mistake(
            "no smoothing",
            {_SMOOTHED: "late[past].mean() if len(past) else prior"},
            "You use `prior` only when no outcome is known. The imaginary orders always count, so "
            "that one late order does not give a rate of 100%.",
        ),
        Mistake(
            "prior not weighted",
            {"weight * prior": "prior"},
            "You add `prior` alone. There are `weight` imaginary orders, so `weight * prior` of "
            "them are late.",
        ),
        Mistake(
            "n counts unknown orders",
            {"len(past)": "len(rows)"},
            "Your n counts all of the seller's orders. It should count only the known outcomes.",
        ),
        Mistake(
            "a rate where the count belongs",
            {"late[past].sum()": "late[past].sum() / max(len(past), 1)"},
            "You put the share of late orders into the formula. It needs their number.",
        ),
        Mistake(
            "no rate for a new seller",
            {_SMOOTHED: f"{_SMOOTHED} if len(past) else np.nan"},
            "You give NaN when no outcome is known. With n = 0, the formula gives `prior`.",
        ),
        Mistake(
            "time of day dropped",
            {'frame["purchased_at"].to': 'frame["purchased_at"].dt.normalize().to'},
            "You compare dates only. An outcome that is known at midnight counts for an order that "
            "is bought later on that day.",
        ),
        Mistake(
            "results grouped by seller",
            {"return rates": 'return rates[np.argsort(frame[by].to_numpy(), kind="stable")]'},
            "Your rates are right, but they are grouped by seller. Put each one back at the "
            "position of its own row.",
        ),
        Mistake(
            "results sorted by time",
            {"return rates": 'return rates[np.argsort(bought, kind="stable")]'},
            "Your rates are sorted by purchase time. Put each one back at the position of its own "
            "row.",
        ),
        Mistake(
            "only the rows above",
            {_PAST: f"({_PAST}) & (rows < row)"},
            "You look only at the rows above this one. An older order may be further down.",
        ),
        Mistake(
            "<= for <",
            {"] < bought": "] <= bought"},
            "You count an outcome that becomes known at the exact time of the purchase. With "
            '`searchsorted` use `side="left"`, and with `merge_asof`, `allow_exact_matches=False`.',
        ),
        Mistake(
            "smoothing fixed",
            {"weight * prior": "1", "+ weight)": "+ 20)"},
            "That is the result with the default smoothing. Use the `prior` and `weight` given.",
        ),
        Mistake(
            "always by seller",
            {"groupby(by)": 'groupby("seller_id")'},
            'You always group by `"seller_id"`. Use the column that `by` names.',
        ),
        common.by_label({'frame["late"].to_numpy()': 'frame["late"]'}),
        common.changes_frame({"return rates": 'frame["rate"] = rates\n    return rates'}),
    ],
)


FIRST_DAY, WHOLE, EMPTY = "The first day", "Whole months", "Empty months"
OTHER_COLUMNS = "Other columns"
NAMES = "order_id purchased_at known_at late"


def _start(month: int) -> datetime:
    """The first day of a month, counted from January 2017."""
    return datetime(2017 + month // 12, month % 12 + 1, 1)


def _months(rng: Random) -> Iterator[Case]:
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


def _dated(*rows: tuple[str, str, str]) -> dict[str, list]:
    ids, bought, known = map(list, zip(*rows, strict=True))
    return {"order_id": ids, "purchased_at": bought, "known_at": known}


_ORDERS = _dated(
    ("A", "2017-05-12T10:00", "2017-05-30"),
    ("E", "2018-06-09T10:00", "2018-06-28"),
    ("B", "2018-04-10T10:00", "2018-04-25"),
    ("C", "2018-04-25T10:00", "2018-05-15"),
    ("D", "2018-05-20T10:00", "2018-06-10"),
    ("F", "2018-07-04T10:00", "2018-07-20"),
)
_DUE = _dated(
    ("A", "2018-04-08T10:00", "2018-04-30"),
    ("B", "2018-04-10T10:00", "2018-05-01"),
    ("C", "2018-05-12T10:00", "2018-05-25"),
)
_EDGES = _dated(
    ("A", "2018-04-08T10:00", "2018-04-20"),
    ("B", "2018-05-01T00:00", "2018-05-20"),
    ("C", "2018-05-31T18:00", "2018-06-20"),
    ("D", "2018-06-01T00:00", "2018-06-18"),
)
_GAPS = _ORDERS | {"weight_g": [300, None, None, 900, 250, 700]}
_MAY, _JUNE = "2018-05-01", "2018-06-01"
_KNOWN, _CURRENT = 'frame["known_at"] <= start', 'purchase_month == start.to_period("M")'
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
    hidden=_months,
    mistakes=[
        Mistake(
            "past by purchase",
            {_KNOWN: f"{_BOUGHT} < start"},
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
            {_KNOWN: 'purchase_month != start.to_period("M")'},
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
            {_KNOWN: 'frame["known_at"].between(start - pd.DateOffset(months=1), start)'},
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
