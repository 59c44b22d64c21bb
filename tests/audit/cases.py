"""Simulated files on which right figures can lead to a wrong conclusion."""

import numpy as np
import pandas as pd
from scipy.special import expit


def outcomes(rng, chance, score=None, **columns):
    split = np.resize(["validation", "test"], len(chance))
    y = (rng.random(len(chance)) < chance).astype(int)
    score = chance if score is None else score
    return pd.DataFrame({"y": y, "score": score, "split": split, **columns})


def sound(n=6_000, mean=-2.5, spread=1.5, seed=0):
    rng = np.random.default_rng(seed)
    return outcomes(rng, expit(rng.normal(mean, spread, n)), group=rng.choice(["a", "b", "c"], n))


def riskier_group(n=10_000, mean=-2.7, extra=0.9):
    """A model that is right. Group b has more positives, so its negatives are flagged more."""
    rng = np.random.default_rng(1)
    group = rng.choice(["a", "b"], n, p=[0.7, 0.3])
    return outcomes(rng, expit(rng.normal(mean + extra * (group == "b"), 0.9)), group=group)


def overrated_group(n=12_000):
    """Group c is far safer than its scores say."""
    rng = np.random.default_rng(2)
    group, signal = rng.choice(["a", "b", "c"], n), rng.normal(-2.3, 1.3, n)
    return outcomes(rng, expit(signal - 2.6 * (group == "c")), signal.round(1), group=group)


def rule_is_enough(n=12_000):
    """The model orders the rule's flags well, but all of them are worth flagging."""
    rng = np.random.default_rng(3)
    rule = rng.random(n) < 0.2
    return outcomes(rng, np.where(rule, rng.uniform(0.2, 0.9, n), 0.02), rule=rule * 1)


def weak_corner(n=20_000):
    """The scores are random for group c on a phone."""
    rng = np.random.default_rng(4)
    group, device = rng.choice(list("abcd"), n), rng.choice(["phone", "desk", "tablet"], n)
    chance = expit(rng.normal(-2.2, 1.5, n))
    score = np.where((group == "c") & (device == "phone"), rng.permutation(chance), chance)
    return outcomes(rng, chance, score, group=group, device=device, age=rng.integers(18, 80, n))
