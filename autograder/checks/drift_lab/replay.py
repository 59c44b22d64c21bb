"""Living through the calendar, with only what was known each morning."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from random import Random

from autograder.checks import common, draws
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import probes
from labkit.checks.exercises import INDEX, MAIN, Case

QUIET = "Quiet days"
NAMES = "order_id purchased_at promised_on score late"


def _hidden(rng: Random) -> Iterator[Case]:
    def made(rule: str = MAIN, busy: range = range(-6, 7), start: str = "2018-05-29") -> Case:
        first, rows = datetime.fromisoformat(start), list[tuple]()
        for offset in busy:
            for minutes in (0, rng.randrange(1, 1439), 1439)[rng.randrange(2) :]:
                day = first + timedelta(offset)
                promised = day + timedelta(rng.randint(1, 4))
                when = (day + timedelta(minutes=minutes)).isoformat(), f"{promised:%Y-%m-%d}"
                rows.append((f"o{len(rows)}", *when, *draws.scores(rng, 1), rng.randrange(2)))
        end = f"{first + timedelta(4):%Y-%m-%d}"
        return case(rule, frame=draws.columns(rng, NAMES, rows), start=start, end=end)

    yield from (made(), made(start="2017-12-30"))
    yield from (made(QUIET, range(-5, 7, 2)), made(QUIET, range(5)))
    yield from draws.any_index(rng, made)


_BOUGHT = (2, 9), (4, 11), (10, 15), (11, 8), (10, 18), (12, 10)
_ORDERS = {
    "order_id": list("ABCDEF"),
    "purchased_at": [f"2018-05-{day:02}T{hour:02}:00" for day, hour in _BOUGHT],
    "promised_on": [f"2018-05-{day:02}" for day in (9, 10, 25, 30, 26, 28)],
    "score": [0.3, 0.6, 0.8, 0.7, 0.2, 0.4],
    "late": [1, 0, 0, 1, 1, 0],
}

replay_policy = Spec(
    reader=probes.replay,
    shrinks=False,
    idea="each morning, a policy may see only the outcomes of orders whose promised day is over.",
    hints=[
        "`pd.date_range(start, end)` gives every day, both ends included. Loop over it.",
        "`purchased_at` has a time of day, so it almost never equals `day`. `.dt.normalize()` "
        "sets the time to midnight.",
        "Each day, select `past` and `today`. Hand the policy a `today` with `late` dropped, but "
        "`assign` its flags to the one that still has it. `pd.concat` the days at the end.",
    ],
    visible=[
        case(frame=_ORDERS, start="2018-05-10", end="2018-05-11"),
        case(QUIET, frame=_ORDERS, start="2018-05-02", end="2018-05-04"),
        case(INDEX, [7, 7, 9, 9, 2, 2], frame=_ORDERS, start="2018-05-10", end="2018-05-11"),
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
            {'frame["promised_on"] < day': "purchase_day < day"},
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
            "No order was bought at exactly midnight, so none equals `day`. Compare the dates.",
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
        common.changes_frame({"decided = []": 'decided = []\n    frame["day"] = purchase_day'}),
    ],
)
