"""Which outcomes are known on a given morning."""

from collections.abc import Iterator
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
    def made(day: int = 15, time: str = "09:30") -> Case:
        near = [day - 6, day - 1, day + 1, day + 5]
        days = rng.sample([(promised, came) for promised in near for came in near], 16)
        return case(MAIN, frame=_orders(days, time), day=f"2018-05-{day:02}")

    yield from (made(), made(8, "23:59"), made(22, "00:00"))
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
    idea="an outcome is known once the order has come, or once its promised day is over.",
    hints=[
        "First work out True or False for each order: is its outcome known?",
        "There are two ways to be known, and either is enough. Each compares a column with `day`.",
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
            "You know only the delivered orders. One whose promised day is over and that has not "
            "come is already known to be late.",
        ),
        Mistake(
            "only orders that are due",
            {"delivered | overdue": "overdue"},
            "You wait for the promised day. An order that came early is already known.",
        ),
        Mistake(
            "both conditions needed",
            {"delivered | overdue": "delivered & overdue"},
            "You ask for an order to be delivered and past its promised day. Either is enough.",
        ),
        Mistake(
            "unknown counted as on time",
            {"| overdue)": "| overdue, 0)"},
            "You give 0 where nobody knows yet, which makes every recent week look good.",
        ),
        Mistake(
            "every order that is due counted as late",
            {_KNOWN: 'frame["late"].where(delivered).mask(overdue, 1)'},
            "An order whose promised day is over is late only if it had not come by then.",
        ),
        Mistake(
            "lateness worked out from the time of day",
            {'frame["late"]': '(frame["delivered_at"] > frame["promised_on"])'},
            "An order that comes on its promised day is on time, though that is after midnight. "
            "The column `late` already has the outcome.",
        ),
        Mistake(
            "unknown orders dropped",
            {_KNOWN: f"{_KNOWN}.dropna()"},
            "Keep a place for each unknown order, with NaN in it.",
        ),
        Mistake(
            "known or not, for the label",
            {_KNOWN: "delivered | overdue"},
            "You return whether each outcome is known. Return the outcome itself, or NaN.",
        ),
        Mistake(
            "sees the future",
            {_KNOWN: 'frame["late"]'},
            "You return every outcome, even those that nobody could know on that day.",
        ),
        Mistake(
            "due today counted as overdue",
            {'"promised_on"] < day': '"promised_on"] <= day'},
            "An order promised for this very day can still come on time.",
        ),
        Mistake(
            "delivered today counted as known",
            {'"delivered_at"] < day': '"delivered_at"] <= day'},
            "As the day begins, none of its deliveries has happened.",
        ),
        common.changes_frame({"return frame": 'frame["due"] = overdue\n    return frame'}),
    ],
)
