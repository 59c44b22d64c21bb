"""Plant an answer in a new case, and keep the case only if its file clearly shows that answer."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit, logit

from labkit.review.cases import ROWS, SHAPE, THRESHOLDS, Brief, Case, Split, standard_error

Setting = Mapping[str, Any]

SETTINGS = Path(__file__).with_name("settings.toml")
PROBLEMS = {"none": 0.355, "slice": 0.215, "drift": 0.215, "leak": 0.215}
"""How often each is planted. With the two shares below, acting is right in about a third."""
SCORES = {"calibrated": 3 / 6, "too high": 1 / 6, "too low": 1 / 6, "too extreme": 1 / 6}
NEEDS_PROBABILITIES = 0.3
SLICE_SHARES = (0.15, 0.19, 0.28, 0.38)
FEATURES = 4
NEAR_CHEAPEST = 1.05
"""A threshold is right if it costs at most this many times the cheapest, on validation."""


@dataclass(frozen=True)
class Key:
    """What was planted."""

    problem: str
    where: str | None
    scores: str
    needs_probabilities: bool
    decoy: str
    """A slice with few positives, and so a low recall, where nothing is wrong."""

    @property
    def calibrated(self) -> bool:
        return self.scores == "calibrated"

    def allows(self, problem: str, calibrated: bool) -> bool:
        """Whether someone who found this problem and this calibration should act."""
        return problem == "none" and (calibrated or not self.needs_probabilities)


@cache
def settings(path: Path = SETTINGS) -> list[Setting]:
    return list(tomllib.loads(path.read_text(encoding="utf-8")).values())


def make(name: str, setting: Setting, rng: np.random.RandomState) -> tuple[Case, Key]:
    """The answer is drawn once, so setting unclear files aside makes no answer more common."""
    problem, scores = (str(rng.choice(list(p), p=list(p.values()))) for p in (PROBLEMS, SCORES))
    needs_probabilities = bool(rng.rand() < NEEDS_PROBABILITIES)
    brief, leak = _brief(setting, rng, problem == "leak", needs_probabilities)
    decoy, weak = map(str, rng.choice(list(brief.values), 2, replace=False))
    where = weak if problem == "slice" else leak
    key = Key(problem, where, scores, needs_probabilities, decoy)
    while True:
        case = Case(name, brief, _codes(brief, key, rng))
        if all(_margins(case, key)):
            return replace(case), key  # a copy, without the arrays that were tried


def _brief(
    setting: Setting, rng: np.random.RandomState, leaks: bool, needs_probabilities: bool
) -> tuple[Brief, str | None]:
    moment = rng.randint(2)
    texts = setting["first"] | setting["second"] | setting["late"]
    known = [*setting["first"], *(setting["second"] if moment else ())]
    names = [str(name) for name in rng.choice(known, FEATURES, replace=False)]
    leak = str(rng.choice([name for name in texts if name not in known])) if leaks else None
    if leak:
        names[rng.randint(FEATURES)] = leak
    alarm_cost = round(setting["cost"] * 2 ** rng.uniform(-1, 1))
    words = ("title", "row", "story", "outcome", "miss", "alarm", "steps", "slices")
    brief = Brief(
        **{word: setting[word] for word in words},
        miss_cost=round(alarm_cost * rng.uniform(2.5, 7)),
        alarm_cost=alarm_cost,
        use=setting["probability" if needs_probabilities else "ranking"],
        moment=setting["moments"][moment],
        features={name: texts[name] for name in names},
    )
    return brief, leak


def _codes(brief: Brief, key: Key, rng: np.random.RandomState) -> np.ndarray:
    """A leak leaves no trace in the rows: they are drawn as for a case with no problem."""
    split, slices = np.repeat([0, 1], ROWS), []
    inside: dict[str, np.ndarray] = {}
    for values in brief.slices.values():
        shares = rng.permutation(SLICE_SHARES)
        # A larger slice that is ranked at random would spoil the whole model.
        while key.problem == "slice" and key.where in values:
            if shares[values.index(key.where)] < 0.2:
                break
            shares = rng.permutation(shares)
        slices.append(rng.choice(len(values), len(split), p=shares))
        inside |= {value: slices[-1] == place for place, value in enumerate(values)}

    # The positive rate is clearly to one side of break-even, so one of the two policies that need
    # no model is clearly the cheaper. Any change on test goes further to that side.
    side = rng.choice([-1, 1])
    rate = expit(np.log(brief.alarm_cost / brief.miss_cost) + side * rng.uniform(0.25, 0.65))
    spread = rng.uniform(1.35, 1.65) * rng.choice([0.85, 1.15]) ** split
    odds = _with_mean(rng.normal(0, spread) - 1.5 * inside[key.decoy], rate)
    chance = expit(odds)
    if key.problem == "slice":
        # The other rows make up for this slice, so that the file as a whole stays calibrated.
        weak = inside[str(key.where)]
        share, flat = weak.mean(), chance[weak].mean()
        chance = np.where(weak, flat, (chance - share * flat) / (1 - share)).clip(0.001, 0.999)
    harmless = 0 if key.needs_probabilities else rng.choice([0, 0.3])
    shift = rng.uniform(1.7, 2.2) if key.problem == "drift" else harmless
    outcome = rng.rand(len(split)) < expit(logit(chance) + side * shift * split)

    stated = {
        "calibrated": odds,
        "too high": odds + rng.uniform(0.8, 1.4),
        "too low": odds - rng.uniform(0.8, 1.2),
        "too extreme": 2.6 * odds,
    }[key.scores]
    if key.scores == "too extreme":  # the mean score alone must not show it
        stated = _with_mean(stated, rate)
    score = np.rint(1000 * expit(stated)).clip(1, 999).astype(int)
    return np.sort(np.ravel_multi_index((split, *slices, outcome, score), SHAPE))


def _with_mean(odds: np.ndarray, rate: float) -> np.ndarray:
    """Log odds, moved until the mean probability in each split is `rate`."""
    odds = odds.reshape(2, ROWS)
    for _ in range(5):  # Newton's method
        chance = expit(odds)
        step = (rate - chance.mean(axis=1)) / (chance * (1 - chance)).mean(axis=1)
        odds = odds + step.clip(-2, 2)[:, None]
    return odds.ravel()


def _margins(case: Case, key: Key) -> Iterator[bool]:
    """The reference analysis: all that must hold, by a wide margin, for the key to be fair."""
    valid, test = case.splits
    costs = valid.costs(THRESHOLDS)
    good = THRESHOLDS[costs <= NEAR_CHEAPEST * costs.min()]
    # Any usual grid finds a good threshold, and so does theory if the scores are probabilities.
    yield bool(good[0] < 0.85 and good[-1] > 0.07 and np.isin(np.arange(1, 20) / 20, good).any())
    yield not key.calibrated or valid.cost(valid.break_even) <= 1.04 * costs.min()

    for bins in (5, 10):
        places = (valid.score * bins).astype(int)
        sizes = np.bincount(places)
        gaps = np.abs(np.bincount(places, valid.score - valid.positive)) / sizes.clip(1)
        if key.calibrated:
            yield sizes @ gaps / ROWS < 0.016 and gaps[sizes >= 170].max() < 0.04
        else:
            yield sizes @ gaps / ROWS > 0.06 and gaps[sizes >= 230].max() > 0.1

    yield valid.cheaper == test.cheaper
    for threshold in (good[0], good[len(good) // 2], good[-1]):
        before, after = valid.savings(threshold), test.savings(threshold)
        sign = -1 if key.problem == "drift" else 1
        yield before.mean() > 5 * standard_error(before)
        yield sign * after.mean() > 5 * standard_error(after)
        # A saving that was measured on the wrong rows must not pass by luck.
        yield abs(before.mean() - after.mean()) > 2 * standard_error(after)

    threshold, recalls = good[len(good) // 2], {}
    for value in case.brief.values:
        for part in (valid.only(value), test.only(value)):
            auc = roc_auc(part)
            yield abs(auc - 0.5) < 0.045 if value == key.where else auc > 0.68
        recalls[value] = valid.only(value).recall(threshold)
    yield all(recalls[key.decoy] <= recalls[value] for value in recalls if value != key.where)


def roc_auc(part: Split) -> float:
    positives, negatives = part.score[part.positive], np.sort(part.score[~part.positive])
    below = negatives.searchsorted(positives) + negatives.searchsorted(positives, "right")
    return below.sum() / max(2 * len(positives) * len(negatives), 1)
