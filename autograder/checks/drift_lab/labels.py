"""Which outcomes are known on a given morning."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from autograder.checks import common, draws
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import values
from labkit.checks.exercises import INDEX, MAIN, Case

DAY_ITSELF = "The day itself"


def _orders(days: list[tuple[int, int]], time: str = "14:00") -> dict[str, list]:
    """Orders promised and delivered on these days of May."""
    return {
        "promised_on": [f"2018-05-{promised:02}" for promised, _ in days],
        "delivered_at": [f"2018-05-{delivered:02}T{time}" for _, delivered in days],
        "late": [int(delivered > promised) for promised, delivered in days],
    }


def _hidden(rng: Random) -> Iterator[Case]:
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
    hidden=_hidden,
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
