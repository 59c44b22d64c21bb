"""A late rate from only what was known at each purchase."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from random import Random
from typing import Any

from autograder.checks import common, draws
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import values
from labkit.checks.exercises import INDEX, MAIN, Case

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


def _hidden(rng: Random) -> Iterator[Case]:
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
    hidden=_hidden,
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
