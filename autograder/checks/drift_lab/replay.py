"""Living through the calendar, with only what was known each morning."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from random import Random

from autograder.checks import common, draws
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import values
from labkit.checks.exercises import INDEX, MAIN, Case
from labkit.checks.labs.drift_lab import replay

DAY_ITSELF = "The day itself"
QUIET, OTHER_COLUMNS, WHOLE_DAYS = "Quiet days", "Other columns", "Whole days"
NAMES = "order_id purchased_at promised_on score late"
BUSY = (-365, -61, -3, -2, *range(-1, 6), 31)
"""Days with orders, counted from the start. Some share a day of the month with a day replayed."""


def _orders(days: list[tuple[int, int]], time: str = "14:00") -> dict[str, list]:
    """Orders promised and delivered on these days of May."""
    return {
        "promised_on": [f"2018-05-{promised:02}" for promised, _ in days],
        "delivered_at": [f"2018-05-{delivered:02}T{time}" for _, delivered in days],
        "late": [int(delivered > promised) for promised, delivered in days],
    }


def _hidden_labels(rng: Random) -> Iterator[Case]:
    def made(time: str = "09:30", more: int = 0) -> Case:
        day = rng.randint(8, 22)
        near = [day - 6, day - 1, day + 1, day + 5]
        days = [(promised, came) for promised in near for came in near]
        days += rng.choices(days, k=more + rng.randint(1, 9))
        frame = _orders(rng.sample(days, len(days)), time)
        return case(MAIN, frame=frame, day=f"2018-05-{day:02}")

    yield from (made(), made("23:59"), made("00:00"), made("16:45"))
    as_prepared = dict.fromkeys(["promised_on", "delivered_at"], "datetime64[ns]")
    yield replace(made(more=draws.FRAME_ROWS), dtypes=as_prepared)
    for day in ("2018-04-12", "2018-06-02"):
        yield case(frame=_orders([(10, 5), (10, 15)]), day=day)
    over_new_year = {
        "promised_on": ["2017-12-28", "2018-01-09"],
        "delivered_at": ["2018-01-08T11:00", "2018-01-05T11:00"],
        "late": [1, 0],
    }
    yield case(frame=over_new_year, day="2018-01-03")
    on_the_day = [(12, 12), (12, 14), (20, 12), (11, 12), (12, 11)]
    for time in ("00:00", "10:00"):
        yield case(DAY_ITSELF, frame=_orders(on_the_day, time), day="2018-05-12")
    yield from draws.any_index(rng, made)


_FIVE = _orders([(20, 7), (5, 9), (8, 15), (20, 12), (18, 25)])
_KNOWN = 'frame["late"].where(delivered | overdue)'

known_labels = Spec(
    reader=values.labels,
    idea="an outcome is known when the order has arrived, or when its promised day is over.",
    hints=[
        "First find True or False for each order: is its outcome known?",
        "An outcome can be known for two reasons, and one is enough. Each reason compares a "
        "column with `day`.",
        "Join the two comparisons with `|`. `Series.where` keeps the values where a condition is "
        "True, and puts NaN elsewhere.",
    ],
    visible=[
        case(frame=_FIVE, day="2018-05-10"),
        case(frame=_orders([(8, 3), (6, 6), (4, 5), (20, 12)]), day="2018-05-10"),
        case(DAY_ITSELF, frame=_orders([(10, 14), (20, 10)], "00:00"), day="2018-05-10"),
        case(INDEX, [7, 7, 9, 9, 2], frame=_FIVE, day="2018-05-10"),
    ],
    hidden=_hidden_labels,
    mistakes=[
        Mistake(
            "only delivered orders",
            {"delivered | overdue": "delivered"},
            "You use only the delivered orders. If an order's promised day is over and it has not "
            "arrived, we already know that it is late.",
        ),
        Mistake(
            "only orders that are due",
            {"delivered | overdue": "overdue"},
            "You wait for the promised day. If an order arrived early, its outcome is already "
            "known.",
        ),
        Mistake(
            "both conditions needed",
            {"delivered | overdue": "delivered & overdue"},
            "You require that an order is delivered and that its promised day is over. One of "
            "these is enough.",
        ),
        Mistake(
            "unknown counted as on time",
            {"| overdue)": "| overdue, 0)"},
            "You give 0 where the outcome is not known yet. That makes the late rate of recent "
            "weeks too low.",
        ),
        Mistake(
            "every order that is due counted as late",
            {_KNOWN: 'frame["late"].where(delivered).mask(overdue, 1)'},
            "An order whose promised day is over is late only if it had not arrived by then.",
        ),
        Mistake(
            "lateness worked out from the time of day",
            {'frame["late"]': '(frame["delivered_at"] > frame["promised_on"])'},
            "An order that arrives on its promised day is on time, although `promised_on` is at "
            "00:00 of that day. The column `late` already has the outcome.",
        ),
        Mistake(
            "unknown orders dropped",
            {_KNOWN: f"{_KNOWN}.dropna()"},
            "Keep every order, and give NaN where the outcome is unknown.",
        ),
        Mistake(
            "known or not, for the label",
            {_KNOWN: "delivered | overdue"},
            "You return whether each outcome is known. Return the outcome itself, or NaN.",
        ),
        Mistake(
            "sees the future",
            {_KNOWN: 'frame["late"]'},
            "You return every outcome, even those that nobody could know on that day. That is "
            "leakage.",
        ),
        Mistake(
            "due today counted as overdue",
            {'"promised_on"] < day': '"promised_on"] <= day'},
            "An order that is promised for `day` itself can still arrive on time.",
        ),
        Mistake(
            "delivered today counted as known",
            {'"delivered_at"] < day': '"delivered_at"] <= day'},
            "At the start of `day`, none of that day's deliveries has happened yet.",
        ),
        common.changes_frame({"return frame": 'frame["due"] = overdue\n    return frame'}),
    ],
)


def _hidden(rng: Random) -> Iterator[Case]:
    def made(
        rule: str = MAIN, busy: Iterable[int] = BUSY, start: str = "2018-05-29", days: int = 5
    ) -> Case:
        first, rows = datetime.fromisoformat(start), list[tuple]()
        prefix = draws.names(rng, 1)[0]
        for offset in busy:
            day = first + timedelta(offset)
            for minutes in (0, rng.randrange(1, 1439), 1439)[rng.randrange(2) :]:
                promised = day + timedelta(rng.randint(1, 4))
                when = (day + timedelta(minutes=minutes)).isoformat(), str(promised.date())
                rows.append((f"{prefix}{len(rows)}", *when, rng.random(), rng.randrange(2)))
        end = f"{first + timedelta(days - 1):%Y-%m-%d}"
        frame = draws.columns(rng, NAMES, rows)
        if rule == OTHER_COLUMNS:
            frame["weight_g"] = [None if i % 2 else 500.0 for i in range(len(rows))]
        return case(rule, frame=frame, start=start, end=end)

    yield made(busy=range(-3, 36), start="2017-12-02", days=rng.randint(33, 35))
    as_prepared = dict.fromkeys(["purchased_at", "promised_on"], "datetime64[ns]")
    many = [*rng.choices(range(-60, -5), k=draws.FRAME_ROWS // 2), *[0] * 200]
    yield from (made(), replace(made(busy=many, days=1), dtypes=as_prepared))
    yield from (made(QUIET, range(-5, 7, 2)), made(QUIET, range(5)), made(QUIET, (-2, 9)))
    yield made(OTHER_COLUMNS)
    yield from draws.any_index(rng, made)


_ROWS = [
    ("A", "2018-03-10T00:00", "2018-03-20", 0.3, 1),
    ("B", "2018-05-04T11:00", "2018-05-10", 0.6, 0),
    ("C", "2018-05-11T08:00", "2018-05-30", 0.7, 1),
    ("D", "2018-05-10T00:00", "2018-05-25", 0.8, 0),
    ("E", "2018-05-10T18:00", "2018-05-26", 0.2, 1),
    ("F", "2018-05-12T10:00", "2018-05-28", 0.4, 0),
    ("G", "2018-05-13T23:59:30", "2018-05-29", 0.9, 0),
]
_ORDERS = {name: [row[i] for row in _ROWS] for i, name in enumerate(NAMES.split())}
_PAST = 'frame["promised_on"] < day'

replay_policy = Spec(
    reader=replay,
    idea="each morning, a policy may see only the outcomes of orders whose promised day is over.",
    hints=[
        "`pd.date_range(start, end)` gives every day, both ends included. Loop over it.",
        "`purchased_at` has a time of day, so it almost never equals `day`. `.dt.normalize()` "
        "sets the time to midnight.",
        "Each day, select `past` and `today`. Give the policy a copy of `today` without `late`. "
        "Use `assign` to add its flags to the `today` that still has `late`. At the end, join the "
        "days with `pd.concat`.",
    ],
    visible=[
        case(frame=_ORDERS, start="2018-05-10", end="2018-05-12"),
        case(QUIET, frame=_ORDERS, start="2018-03-09", end="2018-03-11"),
        case(QUIET, frame=_ORDERS, start="2018-05-04", end="2018-05-10"),
        case(QUIET, frame=_ORDERS, start="2018-04-02", end="2018-04-03"),
        case(
            OTHER_COLUMNS,
            frame=_ORDERS | {"weight_g": [300, None, 900, None, 250, 700, 150]},
            start="2018-05-10",
            end="2018-05-10",
        ),
        case(WHOLE_DAYS, frame=_ORDERS, start="2018-05-13", end="2018-05-13"),
        case(INDEX, [7, 7, 9, 9, 2, 2, 5], frame=_ORDERS, start="2018-05-10", end="2018-05-12"),
    ],
    hidden=_hidden,
    mistakes=[
        Mistake(
            "today's outcomes shown",
            {'today.drop(columns="late")': "today"},
            "A policy that can see the outcomes would look perfect. Drop that column from `today`.",
        ),
        Mistake(
            "past by day of purchase",
            {_PAST: "purchase_day < day"},
            "Your `past` has every order that was purchased earlier. Most of their outcomes are "
            "not known yet, so that is leakage. Select by the promised day.",
        ),
        Mistake(
            "due today counted as past",
            {'"promised_on"] < day': '"promised_on"] <= day'},
            "An order that is promised for `day` itself can still arrive on time, so it is not in "
            "`past` yet.",
        ),
        Mistake(
            "past never grows",
            {'"promised_on"] < day': '"promised_on"] < start'},
            "Your `past` stays as it was on the first day. It should grow every morning.",
        ),
        Mistake(
            "last day left out",
            {"(start, end)": "(start, end)[:-1]"},
            "The last day is missing. `end` is included, up to its last minute.",
        ),
        Mistake(
            "time of day not dropped",
            {".dt.normalize()": ""},
            "Only an order bought at exactly midnight equals `day`. Compare the dates alone.",
        ),
        Mistake(
            "day of the month compared",
            {"purchase_day == day": "purchase_day.dt.day == day.day"},
            "`.dt.day` is the day of the month, so 10 March matches 10 May. Use whole dates.",
        ),
        Mistake(
            "weekends left out",
            {"date_range": "bdate_range"},
            "12 May is missing. `end` is included, up to its last minute, and so are weekends.",
        ),
        Mistake(
            "past cut short",
            {_PAST: '(day - frame["promised_on"]).dt.days.between(1, 30)'},
            "Your `past` leaves out old orders. Include them all: the policy chooses which ones "
            "to use.",
        ),
        Mistake(
            "past taken from the days replayed",
            {_PAST: f"({_PAST}) & (purchase_day >= start)"},
            "Orders that were purchased before `start` get no flag, but they belong in `past`.",
        ),
        Mistake(
            "days out of order",
            {
                "pd.date_range": "purchase_day[purchase_day.between",
                "end):\n        ": "end)].unique():\n        ",
            },
            "You take the days in the order in which they first appear in the frame. Go through "
            "them in date order.",
        ),
        Mistake(
            "orders decided again",
            {"purchase_day == day": "purchase_day <= day"},
            "Your `today` has earlier orders too. Each order gets its flag once, on the day of "
            "its purchase.",
        ),
        Mistake(
            "outcomes lost",
            {"today.assign(": 'today.drop(columns="late").assign('},
            "Hide `late` only from the policy. Your result needs it, so that we can calculate the "
            "cost of the flags.",
        ),
        common.drops_rows({"pd.concat(decided)": "pd.concat(decided).dropna()"}),
        common.changes_frame({"decided = []": 'decided = []\n    frame["day"] = purchase_day'}),
        Mistake(
            "fails when no day has orders",
            {"pd.concat(decided)": "pd.concat([part for part in decided if len(part)])"},
            "No order was purchased from `start` to `end`, so your list of days is empty, and "
            "`pd.concat` cannot join an empty list. Return an empty DataFrame in that case.",
        ),
    ],
)
