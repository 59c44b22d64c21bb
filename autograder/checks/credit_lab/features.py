"""Letting a signal count differently in one segment."""

from collections.abc import Iterator
from random import Random

from autograder.checks import common, draws
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import tables
from labkit.checks.exercises import INDEX, MAIN, Case

ANY_SEGMENTS = "Any segments"
SIGNALS = ["bureau_score", "income_stability", "cash_flow"]
F, I = "formal", "informal"  # noqa: E741


def _applicants(rng: Random, segments: list[str], digits: int = 1) -> dict[str, list]:
    signals = {name: [round(rng.gauss(0, 1), digits) for _ in segments] for name in SIGNALS}
    return {"segment": segments, **signals, "repaid": [rng.randrange(2) for _ in segments]}


def _hidden(rng: Random) -> Iterator[Case]:
    def made(formal: int = 5, informal: int = 3, rule: str = MAIN) -> Case:
        segments = rng.sample([F] * formal + [I] * informal, formal + informal)
        ages = [rng.randint(18, 70) for _ in segments]
        return case(rule, frame=_applicants(rng, segments, digits=12) | {"age": ages})

    yield from (made(), made(2, 9), made(draws.MANY_ROWS - 4000, 4000))
    yield case(frame=_applicants(rng, [I, F, I]))
    yield from (made(3, 0, ANY_SEGMENTS), made(0, 3, ANY_SEGMENTS), made(0, 1, ANY_SEGMENTS))
    yield case(ANY_SEGMENTS, frame=_applicants(rng, ["student", I, F, "gig"]))
    yield from draws.any_index(rng, made)


_MARKER = '(wider["segment"] == "informal").astype(int)'

add_interactions = Spec(
    reader=tables.wider_copy,
    options={"columns": ["inf", *(f"{name}_x_inf" for name in SIGNALS)]},
    idea="an interaction equals its feature for an informal applicant, and is 0 for the others.",
    hints=[
        "Start with `frame.copy()`, and add the columns to the copy.",
        'Comparing `segment` with `"informal"` gives True and False. `.astype(int)` makes 1 and 0.',
        "Loop over the three features' names, build each new name with an f-string, and multiply "
        "the two columns.",
    ],
    visible=[
        case(frame=_applicants(Random(1), [F, I, I])),
        case(ANY_SEGMENTS, frame=_applicants(Random(2), [I, I])),
        case(ANY_SEGMENTS, frame=_applicants(Random(4), [F, F])),
        case(ANY_SEGMENTS, frame=_applicants(Random(5), [F, I, "student"])),
        case(INDEX, [7, 7, 9], frame=_applicants(Random(3), [I, F, I])),
    ],
    hidden=_hidden,
    mistakes=[
        common.changes_frame({"frame.copy()": "frame"}),
        Mistake(
            "marks the formal applicants",
            {'== "informal"': '== "formal"'},
            "Your `inf` is 1 for the formal applicants. It should be 1 for the informal ones.",
        ),
        Mistake(
            "marks all who are not formal",
            {'== "informal"': '!= "formal"'},
            'An applicant who is not formal may be in a third segment. Compare with `"informal"`.',
        ),
        Mistake(
            "a new Series with its own index",
            {_MARKER: f"pd.Series(list({_MARKER}))"},
            "A new Series has the index 0, 1, 2, ..., and pandas matches it to the frame by those "
            "labels. Assign a list, an array, or a Series made from the frame's column.",
        ),
        Mistake(
            "adds the marker",
            {"wider[signal] *": "wider[signal] +"},
            "You add `inf` to the feature. Multiply them instead: that lets the feature have "
            "another weight for informal applicants.",
        ),
        Mistake(
            "a signal left out",
            {'"bureau_score", "income_stability", ': ""},
            "Each of the three features needs its own interaction.",
        ),
        Mistake(
            "marker depends on who is present",
            {_MARKER: 'wider["segment"].astype("category").cat.codes'},
            "Category codes and dummy columns depend on which values are in the data, so they "
            'change when a segment is absent. Compare with `"informal"`.',
        ),
        Mistake(
            "columns dropped",
            {"return wider": 'return wider.drop(columns="cash_flow")'},
            "Only add columns. The model still needs the original features, and the report needs "
            "the other columns.",
        ),
    ],
)
