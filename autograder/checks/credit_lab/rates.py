"""A rate under another mix of applicants, and a rate's interval."""

from collections.abc import Iterator
from random import Random

from autograder.checks import draws
from autograder.checks.common import OTHER_LEVELS
from autograder.checks.spec import Mistake, Spec, case
from labkit.checks import values
from labkit.checks.exercises import MAIN, Case

BY_NAME, ALL_OR_NONE = "By name", "All or none"
TWO = ["formal", "informal"]


def _mixes(rng: Random) -> Iterator[Case]:
    for names, shares in (
        (TWO, draws.shares(rng, 2)),
        (TWO, [0.0, 1.0]),
        (["formal", "gig", "student"], draws.shares(rng, 3)),
        (["a", "b", "c", "d"], [0.1, 0.2, 0.3, 0.4]),
        (sorted(draws.names(rng, 30)), draws.shares(rng, 30)),
        (["gig"], [1.0]),
    ):
        mix = dict(zip(names, shares, strict=True))
        yield case(MAIN, names, rates=draws.real_scores(rng, len(names)), mix=mix)
        yield case(BY_NAME, names[::-1], rates=draws.real_scores(rng, len(names)), mix=mix)


_SUM = "sum(rates[segment] * share for segment, share in mix.items())"

rate_under_mix = Spec(
    reader=values.number,
    shrinks=False,
    idea="an overall rate is the mean of the segments' rates, weighted by their shares.",
    hints=[
        "Each segment adds its rate to the total, in proportion to its share.",
        "Loop over `mix.items()`, and use each segment's name to find its rate.",
    ],
    visible=[
        case(MAIN, TWO, rates=[0.8, 0.5], mix={"formal": 0.4, "informal": 0.6}),
        case(MAIN, ["a", "b", "c"], rates=[0.9, 0.5, 0.2], mix={"a": 0.5, "b": 0.3, "c": 0.2}),
        case(BY_NAME, TWO, rates=[0.8, 0.5], mix={"informal": 0.1, "formal": 0.9}),
        case(BY_NAME, TWO[::-1], rates=[0.517, 0.843], mix={"formal": 0.85, "informal": 0.15}),
    ],
    hidden=_mixes,
    mistakes=[
        Mistake(
            "the plain mean",
            {_SUM: "rates.mean()"},
            "That is the unweighted mean of the rates, as if the segments were equally large.",
        ),
        Mistake(
            "matched by position",
            {_SUM: "np.dot(rates, list(mix.values()))"},
            "You pair the first rate with the first share, but they belong to different segments.",
        ),
        Mistake(
            "only one side sorted",
            {_SUM: "np.dot(rates, [mix[name] for name in sorted(mix)])"},
            "The shares are in alphabetical order, but these rates are not. Find each rate by its "
            "segment's name.",
        ),
        Mistake(
            "divided again",
            {_SUM: f"{_SUM} / len(mix)"},
            "The shares already add up to 1, so you do not need to divide.",
        ),
        Mistake(
            "not added up",
            {_SUM: "rates * pd.Series(mix)"},
            "Add the segments' parts together to get one number.",
        ),
    ],
)

ROUNDED_Z = 2e-5
"""Lets 1.96 pass for the normal curve's 1.959964."""


def _counts(rng: Random) -> Iterator[Case]:
    for fewest, most in ((2, 2), (5, 29), (30, 99), (100, 999), (1000, 9999), (100_000, 999_999)):
        n = rng.randint(fewest, most)
        yield case(successes=rng.randrange(1, n), n=n, tolerance=ROUNDED_Z)
    for level in (0.5, 0.8, 0.9, 0.975, 0.99):
        n = rng.randint(20, 40)
        yield case(OTHER_LEVELS, successes=n // 4, n=n, level=level, tolerance=5 * ROUNDED_Z)
    for successes, n in ((0, 1), (1, 1), (0, rng.randint(5, 30)), 2 * [rng.randint(31, 99)]):
        yield case(ALL_OR_NONE, successes=successes, n=n, tolerance=ROUNDED_Z)


_RETURN = "return centre - margin, centre + margin"

wilson_interval = Spec(
    reader=values.interval,
    idea="the centre of the Wilson interval is between p and one half. The smaller n is, the "
    "nearer it is to one half.",
    hints=[
        "Give the parts names, as the formula does: p, z, centre, margin.",
        "A 95% interval leaves 2.5% above it, so z is the point with 97.5% below. Write that share "
        "in terms of `level`, and pass it to `stats.norm.ppf`.",
        "Put brackets around each denominator: `z**2 / 2 * n` multiplies by n. Both the centre "
        "and the margin are divided by 1 + z²/n.",
    ],
    visible=[
        case(successes=3, n=10, tolerance=ROUNDED_Z),
        case(successes=80, n=100, tolerance=ROUNDED_Z),
        case(OTHER_LEVELS, successes=3, n=10, level=0.8, tolerance=5 * ROUNDED_Z),
        case(ALL_OR_NONE, successes=4, n=4, tolerance=ROUNDED_Z),
        case(ALL_OR_NONE, successes=0, n=4, tolerance=ROUNDED_Z),
    ],
    hidden=_counts,
    mistakes=[
        Mistake(
            "the plain normal interval",
            {_RETURN: "half = z * np.sqrt(p * (1 - p) / n)\n    return p - half, p + half"},
            "That is the normal approximation (the Wald interval): p plus and minus z standard "
            "errors. Its width is 0 for 4 successes of 4, which is why we use Wilson's.",
        ),
        Mistake(
            "a one-sided z",
            {"1 - (1 - level) / 2": "level"},
            "Your z leaves all of 1 - `level` above it. Half of that belongs at each end.",
        ),
        Mistake(
            "z fixed at 1.96",
            {"stats.norm.ppf(1 - (1 - level) / 2)": "1.96"},
            "That is the 95% interval. Calculate z from the level that you are given.",
        ),
        Mistake(
            "z from the lower tail",
            {"ppf(1 - (1 - level) / 2)": "ppf((1 - level) / 2)"},
            "Your `low` and `high` are swapped. Is your z negative?",
        ),
        Mistake(
            "centred on p",
            {_RETURN: "return p - margin, p + margin"},
            "The width is right, but your interval is centred on p. Wilson's centre is not.",
        ),
        Mistake(
            "margin not divided",
            {"n**2)) / (1 + z**2 / n)": "n**2))"},
            "The centre is right, but the margin is too wide. The margin has the same denominator "
            "as the centre.",
        ),
        Mistake(
            "brackets missing",
            {"z**2 / (2 * n)": "z**2 / 2 * n"},
            "`z**2 / 2 * n` multiplies by n. Put brackets around the denominator.",
        ),
        Mistake(
            "n not squared",
            {"4 * n**2": "4 * n"},
            "Look at the last term under the square root: its n is squared.",
        ),
        Mistake(
            "no width at the ends",
            {_RETURN: f"if p in (0, 1):\n        return p, p\n    {_RETURN}"},
            "A few cases cannot make us certain, even if all have the same outcome. The formula "
            "needs no special case.",
        ),
    ],
)
