"""Each segment of applicants: its report, and whether a probability means the same in it."""

from collections.abc import Iterator
from random import Random
from typing import Any

from autograder.checks import bins, common, draws
from autograder.checks.common import EDGES, EMPTY_BINS, ON_THRESHOLD, UNDEFINED
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import tables
from labkit.checks.exercises import AS_ASKED, INDEX, MAIN, Case

SCORE, TWO = 'rows["score"]', ["formal", "informal"]
COLUMNS = ["n", "accuracy", "auc", "approval_rate", "tpr_good_payers"]
COLUMNS += ["wrongly_rejected", "mean_pred", "actual_repay"]


def _hidden(rng: Random) -> Iterator[Case]:
    def made(segments: list[str], rule: str = MAIN, extra: Any = (), **given: float) -> Case:
        cut, name = given.get("threshold", 0.5), rng.choice(["p_baseline", "p_new"])
        rows = [(s, *r) for s in segments for r in draws.mixed_group(rng, rng.randint(6, 14), cut)]
        frame = draws.columns(rng, f"segment repaid {name}", [*rows, *extra])
        frame["p_fixed"] = draws.scores(rng, len(frame[name]))
        return case(rule, frame=frame, prob_col=name, **given)

    yield made(TWO, extra=[("formal", 1, 0.4999), ("formal", 0, 0.5001)])
    yield made(draws.names(rng, rng.randint(13, 15)), threshold=rng.randint(25, 40) / 100)
    many = draws.large_frame(rng, "segment repaid p_new", TWO, draws.FRAME_ROWS)
    # Few bad payers, so that an AUC found by comparing every pair is still quick.
    many["repaid"] = [int(i % 100 > 0) for i in range(draws.FRAME_ROWS)]
    many["segment"][:200] = ["formal"] * 100 + ["informal"] * 100
    yield case(frame=many, prob_col="p_new", threshold=rng.randint(60, 80) / 100)
    yield made(["informal"], extra=[("informal", label, 0.81) for label in (0, 1, 1)])
    yield made(["formal"], extra=[("gig", 1, 0.1), ("gig", 0, 0.2)])
    yield made(TWO, ON_THRESHOLD, [("formal", 1, 0.5), ("informal", 0, 0.5)])
    yield made(["formal"], UNDEFINED, [("gig", 1, 0.8), ("gig", 1, 0.3), ("student", 0, 0.6)])
    yield made([], UNDEFINED, [("informal", 0, 0.2)])
    # 5 * (1 - 4 / 5) is a hair under 1, so a count that is rebuilt from the rate comes out as 0.
    yield made([], AS_ASKED, [("gig", 1, 0.9)] * 4 + [("gig", 1, 0.3), ("gig", 0, 0.2)])
    yield from draws.any_index(rng, lambda: made(TWO))


def _frame(formal: int, repaid: list[int], p: list[float]) -> dict[str, Any]:
    segment = ["formal"] * formal + ["informal"] * (len(p) - formal)
    return {"frame": {"segment": segment, "repaid": repaid, "p": p}, "prob_col": "p"}


_SEVEN = _frame(5, [1, 1, 1, 0, 0, 1, 0], [0.9, 0.6, 0.3, 0.7, 0.2, 0.4, 0.8])
_RETURN = 'return pd.DataFrame.from_dict(rows, orient="index")'

slice_report = Spec(
    reader=tables.slice_rows,
    options={"columns": COLUMNS, "by": "segment", "with_total": True},
    idea="`ALL` and each segment get the same calculations, each on its own rows.",
    hints=[
        "Calculate the eight values for one group of applicants first. `ALL` is just one more "
        "group: the whole frame.",
        "Start from two columns of True and False: who repaid, and who is approved. Most of the "
        "values are the mean or the sum of one of them, or of the two combined.",
        "`roc_auc_score` takes `repaid` and the probabilities. It needs both classes, so check "
        "that before you call it. Collect a dict of dicts, and use `pd.DataFrame.from_dict` with "
        '`orient="index"`.',
    ],
    visible=[
        case(**_SEVEN),
        case(**_SEVEN, threshold=0.35),
        case(
            frame={"segment": ["gig"] * 3, "repaid": [1, 1, 0], "chance": [0.9, 0.2, 0.4]},
            prob_col="chance",
        ),
        case(ON_THRESHOLD, **_frame(2, [1, 0], [0.5, 0.2])),
        case(UNDEFINED, **_frame(2, [1, 0, 0], [0.8, 0.3, 0.6])),
        case(UNDEFINED, **_frame(2, [1, 0, 1], [0.8, 0.3, 0.6])),
        case(INDEX, [7, 7, 9, 9], **_frame(2, [1, 0, 1, 0], [0.8, 0.3, 0.4, 0.6])),
    ],
    hidden=_hidden,
    mistakes=[
        Mistake(
            "approval rate for good payers approved",
            {"approved[good].mean()": "approved.mean()"},
            "Your `tpr_good_payers` is the approval rate of everyone. The true positive rate "
            "(TPR) counts only those who repaid.",
        ),
        Mistake(
            "precision for good payers approved",
            {"approved[good].mean()": "good[approved].mean()"},
            "That is the precision: the share of the approved who repaid. We want the true "
            "positive rate (recall): of those who repaid, what share was approved?",
        ),
        Mistake(
            "good payers approved over all rows",
            {"approved[good].mean()": "(approved & good).mean()"},
            "You divide the approved good payers by all applicants. Divide by the good payers.",
        ),
        Mistake(
            "ALL as the mean of the segments",
            {
                _RETURN: 'table = pd.DataFrame(rows).T\n    parts = table.drop(index="ALL")\n'
                '    table.loc["ALL"] = parts.mean()\n    counts = ["n", "wrongly_rejected"]\n'
                '    table.loc["ALL", counts] = parts[counts].sum()\n    return table'
            },
            "Your `ALL` is the mean of the segments' rows, so a small segment counts as much as a "
            "large one. Calculate it from all the applicants.",
        ),
        Mistake(
            "no ALL row",
            {'("ALL", frame), ': ""},
            "The segments are there, but not the row for the whole frame, labelled `ALL`.",
        ),
        Mistake(
            "AUC of the decisions",
            {"(good, part[prob_col])": "(good, approved)"},
            "That is the ROC AUC of the yes-or-no decisions. ROC AUC measures the ranking, so it "
            "needs the probabilities.",
        ),
        Mistake(
            "a number for an undefined AUC",
            {"else np.nan": "else 0.5"},
            "With only one class, ROC AUC is undefined: there is no good payer and bad payer to "
            "compare. Return NaN.",
        ),
        common.zero_for_undefined(
            "`tpr_good_payers`",
            "no good payer",
            {"approved[good].mean()": "approved[good].mean() if good.any() else 0"},
        ),
        Mistake(
            "NaN for a rate that is defined",
            {"approved[good].mean()": "approved[good].mean() if good.nunique() == 2 else np.nan"},
            "If everyone repaid, ROC AUC is undefined, but the share of good payers approved is "
            "not. Each needs its own condition.",
        ),
        Mistake(
            "a share for a count",
            {"~approved).sum()": "~approved).mean()"},
            "Your `wrongly_rejected` is a share. It should be a number of people.",
        ),
        Mistake(
            "every rejection counted",
            {"(good & ~approved)": "(~approved)"},
            "You count everyone who was rejected. Count only the good payers among them (the "
            "false negatives).",
        ),
        Mistake(
            "wrong approvals counted",
            {"(good & ~approved)": "(~good & approved)"},
            "You count the bad payers who were approved (false positives). We want the good "
            "payers who were rejected (false negatives).",
        ),
        Mistake(
            "mean of the decisions",
            {"part[prob_col].mean()": "approved.mean()"},
            "Your `mean_pred` is the approval rate. Take the mean of the probabilities.",
        ),
        common.changes_frame({"rows = {}": 'rows = {}\n    frame["yes"] = frame[prob_col] > 0'}),
        common.THRESHOLD_IGNORED,
        common.STRICTLY_ABOVE,
    ],
)


def _hidden_bins(rng: Random) -> Iterator[Case]:
    def made(segments: list[str], rule: str = MAIN, extra: Any = (), **given: int) -> Case:
        rows = [(s, *row) for s in segments for row in bins.filled(rng, given.get("bins", 10))]
        frame = draws.columns(rng, "segment repaid p_new", [*rows, *extra])
        frame["p_baseline"] = draws.scores(rng, len(frame["repaid"]))
        return case(rule, frame=frame, prob_col="p_new", **given)

    yield made(TWO)
    yield made(draws.names(rng, rng.randint(11, 13)), bins=4)
    many = draws.large_frame(rng, "segment repaid p_new", ["informal"], draws.FRAME_ROWS)
    yield case(frame=many, prob_col="p_new", bins=rng.choice([20, 25]))
    yield made(["formal"], EMPTY_BINS, [("gig", 1, 0.93), ("gig", 0, 0.12), ("student", 0, 0.44)])
    yield made(TWO, EDGES, [(s, label, float(p)) for s in TWO for label, p in ((0, 1), (1, 0))])
    yield made(TWO, EDGES, [("informal", 1, 0.75)], bins=4)
    yield made(TWO, EDGES, [("formal", *row) for row in bins.beside_edges(3)], bins=3)
    yield from draws.any_index(rng, lambda: made(TWO, bins=5))


calibration_by_slice = Spec(
    reader=tables.tables_by_slice,
    options={"columns": bins.COLUMNS, "by": "segment"},
    idea="each segment gets its own reliability table, from its own rows and with the same bins.",
    hints=[
        'Loop over `frame.groupby("segment")`, and make one reliability table from each part.',
        "A probability times `bins`, rounded down, is the number of its bin. Only a probability of "
        "exactly 1 needs more care.",
        "In each part, group by that number, and take the size, the mean probability and the mean "
        "of `repaid`. Store the table in a dict under the segment's name.",
    ],
    visible=[
        case(**_frame(4, [1, 0, 1, 1, 1, 0], [0.9, 0.2, 0.7, 0.6, 0.3, 0.8]), bins=2),
        case(**_frame(6, [0, 0, 1, 0, 1, 1], [0.3, 0.35, 0.42, 0.47, 0.62, 0.7]), bins=3),
        case(
            frame={"segment": ["gig"] * 3, "repaid": [0, 1, 0], "chance": [0.1, 0.6, 0.8]},
            prob_col="chance",
            bins=2,
        ),
        case(EMPTY_BINS, **_frame(3, [0, 1, 1, 0], [0.05, 0.13, 0.93, 0.42])),
        case(EDGES, **_frame(4, [0, 1, 0, 1], [0.0, 0.2, 0.7, 1.0]), bins=2),
        case(EDGES, **_frame(3, [0, 1, 1], [0.2, 0.5, 0.9]), bins=2),
        case(INDEX, [7, 9, 7, 9], **_frame(2, [0, 1, 1, 0], [0.2, 0.6, 0.3, 0.9]), bins=2),
    ],
    hidden=_hidden_bins,
    also_right=[bins.other_side(SCORE)],
    mistakes=[
        *bins.mistakes(SCORE, "repaid", default=10),
        Mistake(
            "the whole frame in every segment",
            {"part.assign(score=part[prob_col])": "frame.assign(score=frame[prob_col])"},
            "Every segment has the table of the whole frame. Use the segment's own rows.",
        ),
        Mistake(
            "only the first segment",
            {"    return tables": "        return tables"},
            "Only one segment is there. Is your `return` inside the loop?",
        ),
        Mistake(
            "five bins, as in the first lab",
            {bins.binning(SCORE): f"np.floor({SCORE} * 5).clip(upper=4)"},
            "That is the table for 5 bins. If you call `reliability_table`, give it `bins` too.",
        ),
        Mistake(
            "a table for ALL",
            {'frame.groupby("segment")': '[("ALL", frame), *frame.groupby("segment")]'},
            "This time there is no table for `ALL`: only one for each segment.",
        ),
        common.changes_frame({"tables = {}": 'tables = {}\n    frame["bin"] = 0'}),
    ],
)
