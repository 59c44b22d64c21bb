"""The slices that a decision serves clearly worse than the others.

Every rule here has a twin for the other class, so it does not matter which is called positive.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from labkit.audit.arrays import Flags, Floats, divide
from labkit.audit.rates import Rate, z_needed
from labkit.audit.slices import Partition

CHANCE = 0.03
"""The most often that a report may name a weak slice when all are served alike."""
LESSER_CHANCE = 0.01
"""The same for a slice's reliability, and for a period's loss. The three add up to 5%."""
FEW = 30
"""With fewer rows of a class than this, the interval of its error rate can be 35 points wide."""
_CLEAR = 3.0  # z
_LEAST = 5  # rows of a class, below which nothing is tested

RANKING, ALARMS, MISSES = "ranking", "false alarms", "misses"
LOSSES = FLAGS_LOSE, FLAGS_LACK = "flagging loses", "not flagging loses"


@dataclass(frozen=True)
class Weakness:
    kind: str
    slices: Partition
    place: int
    """The slice's position among them."""
    value: float
    """ROC AUC, an error rate, or the cost per row of the decisions that lose money."""
    reference: float
    """The same in the column's other slices, or the cost of the opposite decisions."""
    z: float
    excused: bool
    """True for an error rate that is high only because of the slice's positive rate."""

    @property
    def column(self) -> str:
        return str(self.slices.names.name)

    @property
    def where(self) -> str:
        return self.slices.slicing.where(self.place)

    @property
    def conditions(self) -> frozenset[tuple[str, str]]:
        return frozenset(self.slices.slicing.values[self.place].items())

    @property
    def n(self) -> int:
        return int(self.slices.counts[self.place].sum())


class Comparison(NamedTuple):
    """One kind of weakness, for each slice. `z` is 0 where the gap is too small to matter."""

    value: Floats
    reference: Floats
    z: Floats
    excused: Flags
    possible: Flags


def suspects(slices: Partition, tests: dict[str, Comparison], needed: float) -> Iterator[Weakness]:
    """Each slice and kind whose z value is over `needed`."""
    for kind, test in tests.items():
        for place in np.flatnonzero(test.z > needed).tolist():
            yield Weakness(kind, slices, place, *(each[place].item() for each in test[:4]))


def weaknesses(divided: list[Partition], losses: Sequence[str], chance: float) -> list[Weakness]:
    """The clear ones, the clearest first. Each column has this `chance` of a false one."""

    def clear(slices: Partition) -> Iterator[Weakness]:
        tests = money_tests(slices, losses) | fairness_tests(slices)
        tried = sum(int(test.possible.sum()) for test in tests.values())
        return suspects(slices, tests, z_needed(chance, tried))

    def stands(found: Weakness) -> bool:
        """False if it comes only from crossed slices inside it that are more clearly weak."""
        inner = [w for w in every if w.z > found.z and w.conditions > found.conditions]
        if not (outside := [w.slices.codes != w.place for w in inner if not w.excused]):
            return True
        rest = Partition(found.slices.rows.only(np.all(outside, 0)), found.slices.slicing)
        return any((w.kind, w.place) == (found.kind, found.place) for w in clear(rest))

    every = [found for slices in divided for found in clear(slices)]
    return sorted(filter(stands, every), key=lambda found: -found.z)


def money_tests(slices: Partition, losses: Sequence[str]) -> dict[str, Comparison]:
    """Would the flagged rows cost less unflagged, or the others cost less flagged?"""
    per_row = divide(slices.stakes.T, slices.weights.sum(axis=1))

    def test(flagged: bool) -> Comparison:
        wrong, limit = slices.cost_of_errors(flagged)
        cost, opposite = per_row[[1, 3] if flagged else [2, 0]]
        z = wrong.z_over(limit)
        # If the other rows lose too, the fault is the threshold's, unless this slice is worse.
        z = np.where(wrong.elsewhere > limit, np.minimum(z, wrong.z_over_elsewhere()), z)
        matters = cost - opposite >= 0.05 * (per_row[1] + per_row[2])
        possible = (wrong.trials >= _LEAST) & ~np.isnan(wrong.elsewhere)
        z = np.where(matters & possible, z, 0)
        return Comparison(cost, opposite, z, np.zeros_like(possible), possible)

    return {kind: test(kind == FLAGS_LOSE) for kind in losses}


def fairness_tests(slices: Partition, strict: bool = False) -> dict[str, Comparison]:
    """Is the ranking worse, or either error more common, than in the other slices?

    If `strict`, an error counts only where the decisions are also wrong more often.
    """
    # Set against the ranking within the other slices: the overall ROC AUC also gains from the
    # differences between slices, and so can be above that of every one.
    auc, positive = slices.rate("roc_auc"), slices.rate("positive_rate")
    possible = np.minimum(slices.positives, slices.negatives) >= _LEAST
    is_lower = possible & (auc.value <= auc.elsewhere - 0.05)
    ranks_worse = np.where(is_lower, auc.opposite().z_over_elsewhere(), 0)

    def errors(rate: Rate, share: Rate, wrong_decisions: Rate) -> Comparison:
        here, there = rate.value, rate.elsewhere
        matters = (here >= there + 0.05) | (here >= 1.5 * there)
        possible = rate.trials >= _LEAST
        # A sound model misses more of a class where that class is rarer. Its decisions there are
        # then wrong less often than elsewhere. If they are wrong more often, rarity is no excuse.
        # Nor is it where a weak ranking is the clearer cause.
        more_wrong, rarer = wrong_decisions.z_over_elsewhere(), share.opposite().z_over_elsewhere()
        excused = (more_wrong < np.minimum(rarer, _CLEAR)) & (ranks_worse < rarer)
        z = np.where(matters & possible, rate.z_over_elsewhere(), 0)
        z = np.minimum(z, more_wrong) if strict else z
        return Comparison(here, there, z, excused, possible)

    wrong_flags = slices.rate("precision").opposite()
    return {
        RANKING: Comparison(
            auc.value, auc.elsewhere, ranks_worse, np.zeros_like(possible), possible
        ),
        ALARMS: errors(slices.rate("false_positive_rate"), positive.opposite(), wrong_flags),
        MISSES: errors(
            slices.rate("recall").opposite(), positive, slices.rate("false_omission_rate")
        ),
    }
