"""Where the model fails, and on which orders."""

from collections.abc import Iterator
from random import Random
from typing import Any

from autograder.checks import common, draws
from autograder.checks.common import MISSING, ON_THRESHOLD, TIES, UNDEFINED
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import tables, values
from labkit.checks.exercises import INDEX, MAIN, Case

ONLY_MISTAKES = "Only mistakes"


def _slices(rng: Random) -> Iterator[Case]:
    def made(
        keys: list[Any], by: str = "customer_state", rule: str = MAIN, extra: Any = ()
    ) -> Case:
        rows = [(k, *row) for k in keys for row in draws.mixed_group(rng, rng.randint(4, 12), cut)]
        frame = draws.columns(rng, f"{by} late score", [*rows, *extra])
        if rule == MISSING:
            weights = [None if i % 3 == 0 else 500.0 for i in range(len(frame[by]))]
            frame = {"weight_g": weights} | frame
        return case(rule, frame=frame, by=by, threshold=cut)

    for cut in (0.3, 0.62):  # noqa: B007 (`made` reads it)
        yield made(["SP", "RJ", "MG"])
        yield made([True, False], "same_state")
        yield made([1, 2, 10], "n_items")
    yield made(["only one"], "route", extra=[("only one", 1, 0.9)] * 3)
    yield made(["SP"], extra=[("AC", 1, 0.9), ("AM", 1, 0.1), ("AM", 0, 0.8)])
    yield made(["SP", "RJ"], rule=ON_THRESHOLD, extra=[("SP", 1, cut), ("RJ", 0, cut)])
    yield made(["SP"], rule=UNDEFINED, extra=[("AC", 0, 0.9), ("AM", 1, 0.1), ("RR", 0, 0.2)])
    yield made([], rule=UNDEFINED, extra=[("AC", 0, 0.1)])
    yield made(["SP", None, "RJ"], rule=MISSING)
    yield made([0.0, None, 2.0], "band", MISSING)
    yield made(["SP", "RJ"], rule=MISSING)
    yield from draws.any_index(rng, lambda: made(["SP", "RJ", "BA"]))


def _frame(state: list[Any], late: list[int], score: list[float]) -> dict[str, list]:
    return {"state": state, "late": late, "score": score}


_BY_STATE: dict[str, Any] = {"by": "state", "threshold": 0.5}

slice_report = Spec(
    reader=tables.slice_rows,
    options={"columns": ["n", "positives", "flagged", "precision", "recall"]},
    idea="each slice is its own small test set, so every count comes from its rows alone.",
    hints=[
        "`for name, part in frame.groupby(by)` hands you one slice at a time. In each, do what "
        "you did for one threshold in move 1.",
        "`groupby` drops the rows whose key is missing, unless you tell it not to. Look up its "
        "`dropna` argument.",
        "Build a dict with a dict of the five values for each slice, and pass it to "
        '`pd.DataFrame.from_dict` with `orient="index"`. Use `np.nan` where a rate is 0 out of 0.',
    ],
    visible=[
        case(
            frame=_frame(
                ["SP", "SP", "SP", "SP", "RJ", "RJ"],
                [1, 1, 1, 0, 1, 0],
                [0.2, 0.55, 0.8, 0.3, 0.9, 0.7],
            ),
            by="state",
            threshold=0.6,
        ),
        case(
            frame={"n_items": [1, 1, 2, 2], "late": [1, 0, 1, 1], "score": [0.8, 0.7, 0.9, 0.2]},
            by="n_items",
            threshold=0.5,
        ),
        case(ON_THRESHOLD, frame=_frame(["SP"] * 3, [1, 1, 0], [0.5, 0.8, 0.2]), **_BY_STATE),
        case(UNDEFINED, frame=_frame(["SP", "BA"], [1, 0], [0.8, 0.7]), **_BY_STATE),
        case(UNDEFINED, frame=_frame(["SP", "BA"], [1, 1], [0.8, 0.3]), **_BY_STATE),
        case(MISSING, frame=_frame(["SP", "SP", None], [1, 0, 1], [0.8, 0.3, 0.6]), **_BY_STATE),
        case(
            INDEX,
            [7, 7, 9],
            frame=_frame(["SP", "RJ", "RJ"], [1, 1, 0], [0.8, 0.7, 0.2]),
            **_BY_STATE,
        ),
    ],
    hidden=_slices,
    mistakes=[
        Mistake(
            "missing keys dropped",
            {", dropna=False": ""},
            "The orders with a missing key have vanished, and they may be just where the model "
            "fails. `groupby` drops them by default, and `==` never finds them: NaN does not "
            "even equal NaN.",
        ),
        common.zero_for_undefined(
            "recall",
            "no late order",
            {"flagged[late].mean()": "flagged[late].mean() if late.any() else 0"},
        ),
        common.zero_for_undefined(
            "precision",
            "nothing flagged",
            {"late[flagged].mean()": "late[flagged].mean() if flagged.any() else 0"},
        ),
        Mistake(
            "divides by zero",
            {"flagged[late].mean()": "int((late & flagged).sum()) / int(late.sum())"},
            "One slice has a count of 0, and Python cannot divide by it. Its rate is undefined.",
        ),
        Mistake(
            "recall over all rows",
            {"flagged[late].mean()": "(late & flagged).mean()"},
            "Your recall divides by all the slice's orders. Divide by its late orders.",
        ),
        Mistake(
            "recall over every slice's late orders",
            {"flagged[late].mean()": '(late & flagged).sum() / frame["late"].sum()'},
            "Your recall divides by the late orders of the whole frame. Use the slice's own.",
        ),
        Mistake(
            "the overall recall in every slice",
            {"flagged[late].mean()": '(frame["score"] >= threshold)[frame["late"] == 1].mean()'},
            "Every slice has the recall of the whole frame. Use the slice's own rows.",
        ),
        Mistake(
            "precision and recall swapped",
            {'"precision": late': '"recall": late', '"recall": flagged': '"precision": flagged'},
            "Your precision is the recall, and your recall is the precision.",
        ),
        common.count_for_share("flagged", {"flagged.mean()": "flagged.sum()"}),
        Mistake(
            "a share for a count",
            {"late.sum()": "late.mean()"},
            "Your `positives` is a share. It should be the number of late orders.",
        ),
        Mistake(
            "slices without late orders dropped",
            {"rows[name] =": "if not late.any():\n            continue\n        rows[name] ="},
            "A slice with no late order has lost its row. It still has an `n`, and false alarms.",
        ),
        Mistake(
            "n skips gaps",
            {"len(part)": "part[by].count()"},
            "`count` counts the values that are not missing. For the number of rows, use `size`.",
        ),
        common.changes_frame({"rows = {}": 'rows = {}\n    frame["flag"] = frame["score"] > 0'}),
        common.THRESHOLD_IGNORED,
        common.STRICTLY_ABOVE,
    ],
)


def _mistakes(rng: Random) -> Iterator[Case]:
    def made(misses: int, alarms: int, rule: str = MAIN, extra: Any = (), **k: int) -> Case:
        cut = rng.choice([0.3, 0.45, 0.7])
        low, high = draws.scores(rng, misses + 3, high=cut), draws.scores(rng, alarms + 3, low=cut)
        rows = [(int(i >= 3), s) for i, s in enumerate(low)]
        rows += [(int(i < 3), s) for i, s in enumerate(high)] + [(y, cut) for y in extra]
        frame = draws.columns(rng, "late score", rows)
        frame["price"] = [None if i % 2 and rule == MISSING else 9.0 * i for i in range(len(rows))]
        return case(rule, frame=frame, threshold=cut, **k)

    yield from (made(13, 15), made(5, 4, k=3), made(3, 6, k=1), made(14, 16, k=12))
    tied = {"late": [1, 1, 1, 0, 0, 0], "score": [0.0, 0.0, 0.0, 1.0, 1.0, 1.0]}
    yield case(TIES, frame=tied, threshold=0.5, k=2)
    yield made(6, 6, MISSING, k=5)
    yield from (made(a, b, ONLY_MISTAKES) for a, b in ((2, 3), (7, 8), (0, 4), (3, 0), (0, 0)))
    yield made(2, 2, ONLY_MISTAKES, extra=[0, 1])
    yield made(3, 3, ONLY_MISTAKES, k=0)
    yield from draws.any_index(rng, lambda: made(6, 7, k=4))


_SIX = {"late": [1, 0, 1, 0, 1, 0], "score": [0.3, 0.7, 0.1, 0.9, 0.2, 0.8]}
_FOUR = {"late": [1, 1, 0, 0], "score": [0.2, 0.8, 0.7, 0.1]}

worst_mistakes = Spec(
    reader=values.two_frames,
    options={"names": ["misses", "false_alarms"]},
    idea="the most confident miss has the lowest score, and the most confident false alarm the "
    "highest.",
    hints=[
        "Keep only the misses first, and then only the false alarms. Sort afterwards.",
        "A miss is late with a score below the threshold. Is the model surer of it at 0.05 or at "
        "0.45? And of a false alarm, at 0.55 or at 0.95?",
        "For each kind: select its rows with a mask, `sort_values` by score in the right "
        "direction, and take the `head`. Return the two frames, misses first.",
    ],
    visible=[
        case(frame=_SIX | {"price": [40, 15, 90, 25, 60, 35]}, threshold=0.5, k=2),
        case(ONLY_MISTAKES, frame=_FOUR, threshold=0.5, k=2),
        case(ONLY_MISTAKES, frame=_FOUR, threshold=0.9),
        case(ONLY_MISTAKES, frame=_SIX, threshold=0.75, k=4),
        case(ONLY_MISTAKES, frame={"late": [1, 0], "score": [0.5, 0.5]}, threshold=0.5),
        case(TIES, frame={"late": [1, 1, 0], "score": [0.2, 0.2, 0.7]}, threshold=0.5, k=1),
        case(MISSING, frame=_FOUR | {"price": [None, 15, 90, 25]}, threshold=0.5, k=1),
        case(INDEX, [7, 7, 9, 9], frame=_FOUR, threshold=0.5, k=1),
    ],
    hidden=_mistakes,
    mistakes=[
        Mistake(
            "least confident misses first",
            {'sort_values("score").': 'sort_values("score", ascending=False).'},
            "Those misses are nearest the threshold. The model was surest at the lowest scores.",
        ),
        Mistake(
            "least confident false alarms first",
            {", ascending=False": ""},
            "Those false alarms are nearest the threshold. The surest have the highest scores.",
        ),
        Mistake(
            "least confident first",
            {"ascending=False": "ascending=True", '"score").': '"score", ascending=False).'},
            "You start from the scores nearest the threshold, where the model was least sure.",
        ),
        Mistake(
            "correct cases included",
            {"late & ~flagged": "late", "~late & flagged": "~late"},
            "Some of those orders were decided rightly. Keep only the mistakes before you sort.",
        ),
        Mistake(
            "the two frames swapped",
            {"return misses, false_alarms": "return false_alarms, misses"},
            "Your first frame holds the false alarms. A miss is a late order that was not flagged.",
        ),
        Mistake(
            "not sorted",
            {'.sort_values("score").': ".", '.sort_values("score", ascending=False)': ""},
            "Those are the first mistakes in the frame. Sort before you take `k` of them.",
        ),
        Mistake(
            "cut before sorting",
            {".sort_values(": ".head(k).sort_values("},
            "You take the first `k` mistakes and then sort them. Sort first.",
        ),
        Mistake(
            "the right rows, last first",
            {'"score", ascending=False).head(k)': '"score").tail(k)'},
            "Those are the right false alarms, but the most confident should come first.",
        ),
        Mistake(
            "on the threshold counted as a miss",
            {"late & ~flagged": 'late & (frame["score"] <= threshold)'},
            "A late order whose score equals the threshold is flagged, so it is no miss.",
        ),
        Mistake(
            "on the threshold not a false alarm",
            {"~late & flagged": '~late & (frame["score"] > threshold)'},
            "An on-time order whose score equals the threshold is flagged: a false alarm.",
        ),
        Mistake(
            "every tie kept",
            {'.sort_values("score").head(k)': '.nsmallest(k, "score", keep="all")'},
            "Keeping every tied order gives more than `k`.",
        ),
        common.drops_rows({"late, flagged =": "frame = frame.dropna()\n    late, flagged ="}),
        Mistake(
            "one limit for both kinds",
            {
                "return m": "k = min(len(misses), len(false_alarms))\n    return m",
                ", false_alarms": "[:k], false_alarms[:k]",
            },
            "Having few mistakes of one kind should not shorten the list of the other.",
        ),
        Mistake("k ignored", {".head(k)": ""}, "You return more than `k` mistakes of a kind."),
        Mistake(
            "rows picked by label",
            {"return misses,": "return frame.loc[misses.index],"},
            "Two orders share a label of the index, so picking that label brings both.",
        ),
        common.changes_frame({"return misses": 'frame["flag"] = flagged\n    return misses'}),
        common.THRESHOLD_IGNORED,
        common.STRICTLY_ABOVE,
    ],
)
