"""The slices that a decision serves clearly worse than the others.

Every rule here has a twin for the other class, so it does not matter which is called positive.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labkit.audit.arrays import Flags, Floats, divide, groups_of
from labkit.audit.rates import Partition, Rate, SortedRows, z_needed
from labkit.audit.slices import slice_name

CHANCE = 0.03
"""The most often that a report may name a weak slice when all are served alike."""
LESSER_CHANCE = 0.01
"""The same for a slice's reliability, and for a period's loss. The three add up to 5%."""
RARE = 0.2
"""A class with no more than this share of a slice is rare there."""
_LEAST = 5  # rows of a class, below which nothing is tested

RANKING, ALARMS, MISSES = "ranking", "false alarms", "misses"
FLAGS_LOSE, FLAGS_LACK = "flagging loses", "not flagging loses"


@dataclass(frozen=True)
class Slicing:
    """One column, or two crossed: each row's slice, and each slice's name."""

    column: str
    codes: np.ndarray
    names: pd.Index
    conditions: list[tuple[str, ...]]
    """For each slice, what is true of its rows, such as ("age is over 60", "plan is 'yearly'")."""

    @classmethod
    def of(cls, keys: pd.Series, quoted: bool = True) -> "Slicing":
        codes, names = groups_of(keys, len(keys))
        written = ["missing" if pd.isna(n) else f"'{n}'" if quoted else n for n in names]
        return cls(str(keys.name), codes, names, [(f"{keys.name} is {name}",) for name in written])

    def crossed(self, other: "Slicing") -> "Slicing":
        codes, pairs = pd.factorize(self.codes * len(other.names) + other.codes, sort=True)
        places = list(zip(*np.divmod(pairs, len(other.names)), strict=True))
        first, second = ([slice_name(name) for name in each.names] for each in (self, other))
        column = f"{self.column} × {other.column}"
        return Slicing(
            column,
            codes,
            pd.Index([f"{first[a]} × {second[b]}" for a, b in places], name=column),
            [self.conditions[a] + other.conditions[b] for a, b in places],
        )

    def partition(self, rows: SortedRows) -> Partition:
        return Partition(rows, self.codes[rows.position], self.names)


@dataclass(frozen=True)
class Weakness:
    kind: str
    column: str
    place: int
    """The slice's position in its column's table."""
    conditions: tuple[str, ...]
    n: int
    value: float
    """ROC AUC, an error rate, or the share of positives among the rows that lose money."""
    reference: float
    """The same in the column's other slices, or the break-even."""
    z: float
    excused: bool
    """True for an error rate that is high only because its class is rare there."""

    @property
    def where(self) -> str:
        return " and ".join(self.conditions)


@dataclass(frozen=True)
class Comparison:
    """One kind of weakness, for each slice. `z` is 0 where the gap is too small to matter."""

    value: Floats
    reference: Floats
    z: Floats
    possible: Flags
    excused: Flags

    def weakness(self, kind: str, slicing: Slicing, slices: Partition, place: int) -> Weakness:
        value, reference, z = (float(each[place]) for each in (self.value, self.reference, self.z))
        which, n = slicing.conditions[place], int(slices.counts[place].sum())
        excused = bool(self.excused[place])
        return Weakness(kind, slicing.column, place, which, n, value, reference, z, excused)


def weaknesses(
    divided: Sequence[tuple[Slicing, Partition]], break_even: float, chance: float
) -> list[Weakness]:
    """The clear ones, the clearest first. Each column has this `chance` of a false one."""
    every = [found for each in divided for found in _clear(*each, break_even, chance)]
    columns = {slicing.column: (slicing, slices) for slicing, slices in divided}

    def stands(found: Weakness) -> bool:
        """False if it comes only from crossed slices inside it that are more clearly weak."""
        inner = [
            w
            for w in every
            if set(w.conditions) > set(found.conditions) and w.z > found.z and not w.excused
        ]
        if not inner:
            return True
        slicing, slices = columns[found.column]
        rest = slices.rows.only(np.all([columns[w.column][1].codes != w.place for w in inner], 0))
        again = _clear(slicing, slicing.partition(rest), break_even, chance)
        return any((w.kind, w.place) == (found.kind, found.place) for w in again)

    return sorted(filter(stands, every), key=lambda found: -found.z)


def _clear(
    slicing: Slicing, slices: Partition, break_even: float, chance: float
) -> Iterator[Weakness]:
    tests = money_tests(slices, break_even) | fairness_tests(slices)
    needed = z_needed(chance, sum(int(test.possible.sum()) for test in tests.values()))
    for kind, test in tests.items():
        for place in np.flatnonzero(test.z > needed).tolist():
            yield test.weakness(kind, slicing, slices, place)


def money_tests(slices: Partition, break_even: float) -> dict[str, Comparison]:
    """Would the flagged rows cost less unflagged, or the others cost less flagged?"""
    _, alarms, misses, _ = slices.counts.T
    cost = break_even * alarms + (1 - break_even) * misses  # in units of the two costs' sum

    def test(wrong: Rate, limit: float, positive_share: Floats) -> Comparison:
        z = wrong.z_over(limit)
        # If the other rows lose too, the fault is the threshold's, unless this slice is worse.
        z = np.where(wrong.elsewhere > limit, np.minimum(z, wrong.z_over_elsewhere()), z)
        matters = wrong.hits - limit * wrong.trials >= 0.05 * cost
        possible = (wrong.trials >= _LEAST) & ~np.isnan(wrong.elsewhere)
        reference, none = np.full(len(z), break_even), np.zeros_like(possible)
        return Comparison(
            positive_share, reference, np.where(matters & possible, z, 0), possible, none
        )

    precision, omission = slices.rate("precision"), slices.rate("false_omission_rate")
    return {
        FLAGS_LOSE: test(precision.opposite(), 1 - break_even, precision.value),
        FLAGS_LACK: test(omission, break_even, omission.value),
    }


def fairness_tests(slices: Partition, strict: bool = False) -> dict[str, Comparison]:
    """Is the ranking worse, or either error more common, than in the other slices?

    If `strict`, an error counts only where the decisions are also wrong more often.
    """

    def errors(rate: Rate, share: Rate, wrong_decisions: Rate) -> Comparison:
        here, there = rate.value, rate.elsewhere
        matters = (here >= there + 0.05) | (here >= 1.5 * there)
        possible = rate.trials >= _LEAST
        # A sound model misses more of a class where that class is rare. Its decisions there are
        # then wrong less often than elsewhere. If they are wrong more often, rarity is no excuse.
        more_wrong = wrong_decisions.z_over_elsewhere()
        excused = (share.value <= RARE) & (share.opposite().z_over_elsewhere() > more_wrong)
        z = np.where(matters & possible, rate.z_over_elsewhere(), 0)
        return Comparison(
            here, there, np.minimum(z, more_wrong) if strict else z, possible, excused
        )

    # Set against the ranking within the other slices: the overall ROC AUC also gains from the
    # differences between slices, and so can be above that of every one.
    auc, positive = slices.rate("roc_auc"), slices.rate("positive_rate")
    possible = np.minimum(slices.positives, slices.negatives) >= _LEAST
    z = np.where(
        possible & (auc.value <= auc.elsewhere - 0.05), auc.opposite().z_over_elsewhere(), 0
    )
    wrong_flags = slices.rate("precision").opposite()
    return {
        RANKING: Comparison(auc.value, auc.elsewhere, z, possible, np.zeros_like(possible)),
        ALARMS: errors(slices.rate("false_positive_rate"), positive.opposite(), wrong_flags),
        MISSES: errors(
            slices.rate("recall").opposite(), positive, slices.rate("false_omission_rate")
        ),
    }


def source_of_loss(slicing: Slicing, saved: Floats) -> tuple[float, str] | None:
    """The slice without which nothing is lost, given what each row saved, and its loss per row."""
    sizes, totals = np.bincount(slicing.codes), np.bincount(slicing.codes, saved)
    place = totals.argmin()
    if totals[place] > totals.sum() or sizes[place] > 0.8 * len(saved):
        return None
    return -float(divide(totals, sizes)[place]), " and ".join(slicing.conditions[place])
