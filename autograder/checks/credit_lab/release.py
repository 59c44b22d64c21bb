"""Fixing the model for one segment, and the gate that blocks a release."""

from collections.abc import Iterator
from random import Random

from autograder.checks import common, draws
from autograder.checks.common import ON_THE_LIMIT, UNDEFINED
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import tables
from labkit.checks.exercises import INDEX, MAIN, Case
from labkit.checks.labs.credit_lab import reasons

ANY_SEGMENTS = "Any segments"
SIGNALS = ["bureau_score", "income_stability", "cash_flow"]
F, I = "formal", "informal"  # noqa: E741


def _applicants(rng: Random, segments: list[str], digits: int = 1) -> dict[str, list]:
    signals = {name: [round(rng.gauss(0, 1), digits) for _ in segments] for name in SIGNALS}
    return {"segment": segments, **signals, "repaid": [rng.randrange(2) for _ in segments]}


def _frames(rng: Random) -> Iterator[Case]:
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
    hidden=_frames,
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


NOT_ALL, SMALL = "Not ALL", "Small slices"

Row = tuple[int, float | None, float | None]
"""n, auc and tpr_good_payers."""

GOOD: Row = (900, 0.85, 0.82)
# None of these is a word that a reason would use for anything but a segment.
SEGMENTS = ["formal", "informal", "gig", "student", "retired", "farmer", "driver", "tailor"]
SEGMENTS += ["miner", "nurse", "vendor", "builder", "fisher", "cleaner", "teacher", "barber"]
SEGMENTS += ["baker", "weaver", "porter", "welder"]


def _report(rule: str = MAIN, **rows: Row) -> Case:
    """A whole report. Unless it is given, ALL passes, and its approval rate is a decoy."""
    rates = [rate for _, _, rate in rows.values() if rate is not None]
    if "ALL" not in rows:
        rows = {"ALL": (sum(row[0] for row in rows.values()), 0.8, max(rates)), **rows}
    n, auc, tpr = (list(column) for column in zip(*rows.values(), strict=True))
    others = {"accuracy": 0.8, "approval_rate": 0.6, "wrongly_rejected": 9, "mean_pred": 0.7}
    report = {"n": n, "auc": auc, "tpr_good_payers": tpr}
    report |= {name: [value] * len(n) for name, value in (others | {"actual_repay": 0.7}).items()}
    return case(rule, list(rows), report=report)


def _reports(rng: Random) -> Iterator[Case]:
    def near(value: float) -> float:
        return round(value + rng.random() / 100, 4)

    def made(*segments: tuple[float, float]) -> Case:
        """Segments with about these AUCs and rates, under any names and in any order."""
        rows: list[Row] = [
            (rng.randint(201, 30_000), near(auc), near(rate))
            for auc, rate in rng.sample(segments, len(segments))
        ]
        return _report(MAIN, **dict(zip(rng.sample(SEGMENTS, len(rows)), rows, strict=True)))

    passes, low_auc, low_rate, both = (0.9, 0.8), (0.6, 0.8), (0.9, 0.73), (0.6, 0.66)
    yield made(passes, low_auc)
    yield made(passes, low_auc, low_rate)
    yield made(passes, both, low_rate)
    yield made(passes, passes, both, low_auc)
    yield made((0.9, 0.76), (0.6, 0.73), (0.9, 0.68))
    yield made(passes, (0.9, 0.66), (0.9, 0.77))
    yield made(low_auc, (0.9, 0.93), passes)
    yield made(*[passes] * 6, *[low_auc] * 5, *[low_rate] * 4, *[both] * 5)
    yield _report(formal=(201, 0.71, 0.76), informal=(5000, 0.99, 0.85))
    yield _report(formal=(300, 0.69, 0.74), informal=(300, 0.8, 0.8))
    yield _report(formal=(300, 0.8, 0.8), informal=(300, 0.8, 0.91), gig=(300, 0.8, 0.85))
    yield _report(informal=GOOD)
    yield _report(NOT_ALL, formal=GOOD, ALL=(1800, 0.55, 0.82), informal=GOOD)
    yield _report(NOT_ALL, informal=(400, 0.6, 0.7), formal=(400, 0.8, 0.72), ALL=(800, 0.65, 0.71))
    yield _report(NOT_ALL, ALL=(1800, 0.8, 0.95), formal=GOOD, informal=GOOD)
    yield _report(NOT_ALL, formal=(900, 0.8, 0.93), ALL=(1800, 0.8, 0.78), gig=(900, 0.8, 0.9))
    yield _report(NOT_ALL, formal=GOOD, stallholder=(400, 0.6, 0.8))
    yield _report(SMALL, formal=GOOD, gig=(199, 0.9, 0.8))
    yield _report(SMALL, gig=(12, 0.4, 0.74), formal=(300, 0.6, 0.8), student=(30, 0.8, 0.8))
    yield _report(UNDEFINED, formal=GOOD, informal=(500, None, 0.8))
    yield _report(UNDEFINED, informal=(500, None, None), formal=GOOD)
    yield _report(UNDEFINED, formal=GOOD, informal=(500, 0.8, None))
    yield _report(ON_THE_LIMIT, formal=(200, 0.7, 0.75), informal=(200, 0.7, 0.8))
    yield _report(ON_THE_LIMIT, formal=(300, 0.8, 0.9), informal=(300, 0.8, 0.8))
    yield _report(ON_THE_LIMIT, formal=(201, 0.7001, 0.7501), informal=(5000, 0.99, 0.85))
    yield _report(ON_THE_LIMIT, formal=(300, 0.6999, 0.7499), informal=(300, 0.8, 0.8))
    yield _report(ON_THE_LIMIT, formal=(300, 0.8, 0.8), informal=(300, 0.8, 0.9001))


_GAP = "if round(gap, 9) > 0.10:"

evaluation_gate = Spec(
    reader=reasons,
    shrinks=False,
    idea="a gate gives a reason for every limit that a segment fails, or that cannot be checked.",
    hints=[
        "Start with an empty list and add to it. Drop the row `ALL`, go through the segments, and "
        "look at the gap once, after the loop.",
        "A comparison such as `<` or `>=` is always False for NaN. So with `value < minimum`, NaN "
        "passes. What does `not value >= minimum` do?",
        "For each segment: if it is too small, add that reason and `continue`. Otherwise check "
        "each of the two minimums with its own `if`. The gap is a `max` minus a `min`.",
    ],
    visible=[
        _report(formal=(900, 0.87, 0.93), informal=(300, 0.53, 0.61)),
        _report(formal=(900, 0.87, 0.9), informal=(300, 0.84, 0.84)),
        _report(formal=(900, 0.72, 0.78), gig=(400, 0.8, 0.85), informal=(300, 0.8, 0.92)),
        _report(formal=(900, 0.8, 0.72), informal=(300, 0.8, 0.78)),
        _report(formal=(900, 0.8, 0.85), gig=(400, 0.8, 0.76), informal=(300, 0.8, 0.83)),
        _report(retired=GOOD, gig=(900, 0.8, 0.95), student=(400, 0.8, 0.77), formal=GOOD),
        _report(NOT_ALL, ALL=(1800, 0.65, 0.82), formal=GOOD, informal=GOOD),
        _report(NOT_ALL, formal=GOOD, informal=GOOD, ALL=(1800, 0.65, 0.82)),
        _report(NOT_ALL, ALL=(1800, 0.8, 0.95), formal=GOOD, informal=GOOD),
        _report(SMALL, formal=GOOD, informal=(40, 0.6, 0.8)),
        _report(SMALL, formal=GOOD, informal=(40, 0.9, 0.8)),
        _report(UNDEFINED, formal=GOOD, informal=(500, None, 0.8)),
        _report(ON_THE_LIMIT, formal=GOOD, informal=(200, 0.7, 0.75)),
        _report(ON_THE_LIMIT, formal=GOOD, informal=(300, 0.6999, 0.8)),
        # Binary floats hold this gap exactly, so a plain `>` is right.
        _report(ON_THE_LIMIT, formal=(900, 0.8, 0.2), informal=(300, 0.8, 0.1)),
    ],
    hidden=_reports,
    also_right=[{_GAP: 'if round(gap, 9) > 0.10 or segments["tpr_good_payers"].isna().any():'}],
    mistakes=[
        Mistake(
            "an undefined metric passes",
            {"not row[metric] >= floor": "row[metric] < floor"},
            "NaN passes your test, because `<` is always False for NaN. Test whether the value is "
            "at least the minimum.",
        ),
        Mistake(
            "stops at the first failure",
            {"return reasons": "return reasons[:1]"},
            "You give only the first reason. The person who fixes the model needs all of them.",
        ),
        Mistake(
            "one reason per segment",
            {'must reach {floor}")': 'must reach {floor}")\n                break'},
            "A segment that is below both minimums gets only one reason. Do you have an `elif` "
            "where you need an `if`?",
        ),
        Mistake(
            "judges ALL as a slice",
            {'.drop(index="ALL")': ""},
            "You check `ALL` as if it were a segment. The gate should check the segments, not "
            "their average.",
        ),
        Mistake(
            "ALL dropped by position",
            {'.drop(index="ALL")': ".iloc[1:]"},
            "You leave out the first row, but here `ALL` is in another position. Select it by its "
            "name.",
        ),
        Mistake(
            "small slices pass",
            {"reasons.append(f\"{name}: too small, with {row['n']:.0f} applicants\")": "pass"},
            "A segment that is too small passes your gate. It must fail, because so few applicants "
            "cannot show that the model works.",
        ),
        Mistake(
            "size not checked",
            {'row["n"] < 200': "False"},
            "You judge a small segment's rates, as if they could be trusted. Look at `n` first.",
        ),
        Mistake(
            "small slices judged too",
            {"continue": "pass"},
            "The small segment gets more than one reason. Its rates are too uncertain to check.",
        ),
        Mistake("no gap", {_GAP: "if False:"}, "The gap between the segments is never reported."),
        Mistake(
            "gap between the first two",
            {
                '].max() - segments["tpr_good_payers"].min()': "].iloc[0] "
                '- segments["tpr_good_payers"].iloc[:2].iloc[-1]'
            },
            "Your gap is between two particular segments. Take the highest minus the lowest.",
        ),
        Mistake(
            "gap between the first and the last",
            {_GAP: 'if abs(np.subtract(*segments["tpr_good_payers"].iloc[[0, -1]])) > 0.10:'},
            "Your gap is between the first segment and the last. Take the highest minus the "
            "lowest, in whichever rows they are.",
        ),
        Mistake(
            "gap among the segments that pass",
            {"    gap =": '    segments = segments.query("tpr_good_payers >= 0.75")\n    gap ='},
            "A segment that is below the minimum still counts for the gap.",
        ),
        Mistake(
            "gap as a ratio",
            {_GAP: 'if gap / segments["tpr_good_payers"].max() > 0.10:'},
            "You seem to divide one rate by another. The gap is a difference.",
        ),
        Mistake(
            "gap reported for each segment",
            {_GAP: "for _ in segments.index if round(gap, 9) > 0.10 else []:"},
            "The gap is reported more than once. Look at it once, after the loop.",
        ),
        Mistake(
            "rounded before judging",
            {"row[metric] >=": "round(row[metric], 2) >="},
            "After rounding, a value just below the minimum equals the minimum and passes. Round "
            "only in the text.",
        ),
        Mistake(
            "exactly 200 is too few",
            {"< 200": "<= 200"},
            "A segment of exactly 200 applicants is large enough.",
        ),
        Mistake(
            "a gap on the limit fails",
            {"> 0.10": ">= 0.10"},
            'You block a gap of exactly 0.10. "At most" means that equal is allowed.',
        ),
        Mistake(
            "approval rate for good payers approved",
            {'"tpr_good_payers"': '"approval_rate"'},
            "You seem to check `approval_rate`. The limits are on `tpr_good_payers`.",
        ),
        Mistake(
            "floors swapped",
            {'0.70, "tpr_good_payers": 0.75': '0.75, "tpr_good_payers": 0.70'},
            "Check which minimum belongs to which column.",
        ),
        Mistake(
            "the limit itself fails",
            {">= floor": "> floor"},
            'You block a value that equals its minimum. "At least" means that equal is enough.',
        ),
        Mistake(
            "ALL counted in the gap",
            {'segments["tpr_good_payers"]': 'report["tpr_good_payers"]'},
            "Your gap includes the row `ALL`. The gap is between segments, and `ALL` is not one.",
        ),
    ],
)
