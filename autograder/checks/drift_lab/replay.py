"""Living through the calendar, with only what was known each morning."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from random import Random

from autograder.checks import common, draws
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks.exercises import INDEX, MAIN, Case
from labkit.checks.labs.drift_lab import replay

QUIET, OTHER_COLUMNS, WHOLE_DAYS = "Quiet days", "Other columns", "Whole days"
NAMES = "order_id purchased_at promised_on score late"
BUSY = (-365, -61, -3, -2, *range(-1, 6), 31)
"""Days with orders, counted from the start. Some share a day of the month with a day replayed."""


def _hidden(rng: Random) -> Iterator[Case]:
    def made(rule: str = MAIN, busy: Iterable[int] = BUSY, start: str = "2018-05-29") -> Case:
        first, rows = datetime.fromisoformat(start), list[tuple]()
        for offset in busy:
            for minutes in (0, rng.randrange(1, 1439), 1439)[rng.randrange(2) :]:
                day = first + timedelta(offset)
                promised = day + timedelta(rng.randint(1, 4))
                when = (day + timedelta(minutes=minutes)).isoformat(), f"{promised:%Y-%m-%d}"
                rows.append((f"o{len(rows)}", *when, *draws.scores(rng, 1), rng.randrange(2)))
        end = f"{first + timedelta(4):%Y-%m-%d}"
        frame = draws.columns(rng, NAMES, rows)
        if rule == OTHER_COLUMNS:
            frame["weight_g"] = [None if i % 2 else 500.0 for i in range(len(rows))]
        return case(rule, frame=frame, start=start, end=end)

    yield from (made(), made(start="2017-12-30"))
    yield from (made(QUIET, range(-5, 7, 2)), made(QUIET, range(5)))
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
        "Each day, select `past` and `today`. Hand the policy a `today` with `late` dropped, but "
        "`assign` its flags to the one that still has it. `pd.concat` the days at the end.",
    ],
    visible=[
        case(frame=_ORDERS, start="2018-05-10", end="2018-05-12"),
        case(QUIET, frame=_ORDERS, start="2018-03-09", end="2018-03-11"),
        case(QUIET, frame=_ORDERS, start="2018-05-04", end="2018-05-10"),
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
            "A policy that can see the answers would look perfect. Drop that column first.",
        ),
        Mistake(
            "past by day of purchase",
            {_PAST: "purchase_day < day"},
            "Your `past` holds every order bought earlier. Most of their outcomes are not known "
            "yet: go by the promised day.",
        ),
        Mistake(
            "due today counted as past",
            {'"promised_on"] < day': '"promised_on"] <= day'},
            "An order promised for this very day is not settled yet.",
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
            "`.dt.day` is the day of the month, so 10 March passes for 10 May. Use whole dates.",
        ),
        Mistake(
            "weekends left out",
            {"date_range": "bdate_range"},
            "12 May is missing. `end` is included, up to its last minute, and so are weekends.",
        ),
        Mistake(
            "past cut short",
            {_PAST: '(day - frame["promised_on"]).dt.days.between(1, 30)'},
            "Your `past` leaves old orders out. How far to look back is for the policy to choose.",
        ),
        Mistake(
            "past taken from the days replayed",
            {_PAST: f"({_PAST}) & (purchase_day >= start)"},
            "Orders bought before `start` are not decided on, but they belong in `past`.",
        ),
        Mistake(
            "days out of order",
            {
                "pd.date_range": "purchase_day[purchase_day.between",
                "end):\n        ": "end)].unique():\n        ",
            },
            "You take the days as they first appear in the frame. Live through them in order.",
        ),
        Mistake(
            "orders decided again",
            {"purchase_day == day": "purchase_day <= day"},
            "Your `today` holds earlier orders too. Each order is decided once, on its own day.",
        ),
        Mistake(
            "outcomes lost",
            {"today.assign(": 'today.drop(columns="late").assign('},
            "Only the policy must not see `late`. We need it afterwards, to price the flags.",
        ),
        common.drops_rows({"pd.concat(decided)": "pd.concat(decided).dropna()"}),
        common.changes_frame({"decided = []": 'decided = []\n    frame["day"] = purchase_day'}),
    ],
)
