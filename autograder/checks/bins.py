"""Cases and mistakes for any exercise that sorts scores into bins."""

from random import Random

from autograder.checks import draws
from autograder.checks.spec import Mistake

COLUMNS = ["n", "mean_score", "observed_rate"]


def filled(rng: Random, bins: int, extra: int = 8) -> list[tuple[int, float]]:
    """(label, score) pairs with at least one in every bin, and none on an edge."""
    inside = [
        draws.scores(rng, 1, i / bins + 0.002, (i + 1) / bins - 0.002)[0] for i in range(bins)
    ]
    scores = inside + draws.scores(rng, extra)
    return list(zip(draws.labels(rng, len(scores)), scores, strict=True))


def beside_edges(bins: int) -> list[tuple[int, float]]:
    """(label, score) pairs a hair to each side of every inner edge."""
    return [(side, i / bins + (side - 0.5) / 1e4) for i in range(1, bins) for side in (0, 1)]


def binning(score: str) -> str:
    """The part of a model answer that turns the expression `score` into a bin's number."""
    return f"np.floor({score} * bins).clip(upper=bins - 1)"


def other_side(score: str) -> dict[str, str]:
    return {binning(score): f"np.ceil({score} * bins).clip(lower=1)"}


def mistakes(score: str, outcome: str, default: int) -> list[Mistake]:
    """For a model answer that bins `score`, averages the column `outcome`, and has this default."""

    def instead(label: str, bins: str, message: str) -> Mistake:
        return Mistake(label, {binning(score): bins.format(score)}, message)

    return [
        instead(
            "a score of 0 lost",
            "pd.cut({}, np.linspace(0, 1, bins + 1), labels=False)",
            "The score of exactly 0 is in none of your bins. By default, a bin from `pd.cut` does "
            "not include its lower edge.",
        ),
        instead(
            "a score of 1 lost",
            "pd.cut({}, np.linspace(0, 1, bins + 1), labels=False, right=False)",
            "The score of exactly 1 is in none of your bins. The last bin must include its upper "
            "edge.",
        ),
        instead(
            "a score of 1 in its own bin",
            "np.floor({} * bins)",
            "The score of exactly 1 is alone in an extra bin. It belongs in the last bin.",
        ),
        instead(
            "a score of 0 in its own bin",
            "np.ceil({} * bins)",
            "The score of exactly 0 is alone in an extra bin. It belongs in the first bin.",
        ),
        instead(
            "quantile bins",
            "pd.qcut({}, bins, labels=False, duplicates='drop')",
            "Your bins have about equal numbers of rows (quantile bins). They should have equal "
            "widths.",
        ),
        instead(
            "bins over the scores' own range",
            "pd.cut({}, bins, labels=False)",
            "Your bins go from the lowest score to the highest. They should go from 0 to 1.",
        ),
        instead(
            "one bin too few",
            "np.floor({} * (bins - 1)).clip(upper=bins - 2)",
            "You have one bin too few. Three bins need four edges.",
        ),
        instead(
            "scores rounded into bins",
            "np.round({} * bins)",
            "You round to the nearest bin number, so the first and last bins are only half as "
            "wide. Round down.",
        ),
        instead(
            "number of bins fixed",
            f"np.floor({{}} * {default}).clip(upper={default - 1})",
            f"That is the table for {default} bins. Use the number that you are given.",
        ),
        Mistake(
            "an edge counted twice",
            {
                'rows.groupby("bin")': 'pd.concat([rows, rows.query("0 < bin == score * @bins")'
                '.eval("bin = bin - 1")]).groupby("bin")'
            },
            "The score on the edge is in both bins. Put it in only one of them. You may choose "
            "which.",
        ),
        Mistake(
            "midpoints for mean scores",
            {'("score", "mean")': '("bin", lambda b: (b.max() + 0.5) / bins)'},
            "Your `mean_score` is the middle of the bin. Take the mean of the scores in it.",
        ),
        Mistake(
            "empty bins kept",
            {'groupby("bin")': 'groupby(pd.Categorical(rows["bin"], range(bins)), observed=False)'},
            "You keep a row for each empty bin. An empty bin has no mean and no rate, so leave it "
            "out.",
        ),
        Mistake(
            "a count for a rate",
            {f'("{outcome}", "mean")': f'("{outcome}", "sum")'},
            "Your `observed_rate` is a count. It should be a share of the rows in the bin.",
        ),
        Mistake(
            "n counts positives",
            {'"size"': '"sum"'},
            f"Your `n` counts only the rows where `{outcome}` is 1. Count all that are in the bin.",
        ),
        Mistake(
            "bins out of order",
            {'groupby("bin")': 'groupby("bin", sort=False)'},
            "Put the lowest bin first.",
        ),
    ]
