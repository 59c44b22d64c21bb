"""The slices that a decision serves clearly worse than the others.

Every rule here has a twin for the other class, so it does not matter which is called positive.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labkit.audit.arrays import Flags, Floats, divide, groups_of
from labkit.audit.rates import Partition, Rate, SortedRows, z_needed
from labkit.audit.reading.cells import MAX_SLICES
from labkit.audit.reading.columns import fold
from labkit.audit.slices import slice_name, slice_table
from labkit.errors import InputError

CHANCE = 0.03
"""The most often that a report may name a weak slice when all are served alike."""
LESSER_CHANCE = 0.01
"""The same for a slice's reliability, and for a period's loss. The three add up to 5%."""
FEW = 30
"""With fewer rows of a class than this, the interval of its error rate can be 35 points wide."""
_CLEAR = 3.0  # z
_LEAST = 5  # rows of a class, below which nothing is tested

RANKING, ALARMS, MISSES = "ranking", "false alarms", "misses"
FLAGS_LOSE, FLAGS_LACK = "flagging loses", "not flagging loses"


@dataclass(frozen=True)
class Slicing:
    """One column, or two crossed: each row's slice, and each slice's name."""

    columns: tuple[str, ...]
    codes: np.ndarray
    names: pd.Index
    conditions: list[tuple[str, ...]]
    """For each slice, what is true of its rows, such as ("age is over 60", "plan is 'yearly'")."""

    @property
    def column(self) -> str:
        return " × ".join(self.columns)

    @classmethod
    def of(cls, keys: pd.Series, quoted: bool = True) -> "Slicing":
        codes, names = groups_of(keys, len(keys))
        written = ["missing" if pd.isna(n) else f"'{n}'" if quoted else n for n in names]
        conditions: list[tuple[str, ...]] = [(f"{keys.name} is {name}",) for name in written]
        return cls((str(keys.name),), codes, names, conditions)

    def crossed(self, other: "Slicing") -> "Slicing":
        codes, pairs = pd.factorize(self.codes * len(other.names) + other.codes, sort=True)
        places = list(zip(*np.divmod(pairs, len(other.names)), strict=True))
        first, second = ([slice_name(name) for name in each.names] for each in (self, other))
        column = f"{self.column} × {other.column}"
        return Slicing(
            self.columns + other.columns,
            codes,
            pd.Index([f"{first[a]} × {second[b]}" for a, b in places], name=column),
            [self.conditions[a] + other.conditions[b] for a, b in places],
        )

    def keys(self) -> pd.CategoricalIndex:
        """Each row's slice, by name."""
        names = pd.Index([slice_name(name) for name in self.names])
        slices = pd.Categorical(names, names.unique(), ordered=True)
        return pd.CategoricalIndex(slices.take(self.codes), name=self.column)

    def partition(self, rows: SortedRows) -> Partition:
        return Partition(rows, self.codes[rows.position], self.names)

    def table(self, rows: SortedRows) -> pd.DataFrame:
        """The table of `by_slice`, for the slices that `rows` has."""
        used, codes = np.unique(self.codes[rows.position], return_inverse=True)
        return slice_table(Partition(rows, codes, self.names[used]))


def slicings(columns: pd.DataFrame, cross: Sequence[Sequence[str]]) -> list[Slicing]:
    """Each pair in `cross` once, and then each column alone."""
    single = {str(name): Slicing.of(keys) for name, keys in columns.items()}
    names, pairs = {fold(name): name for name in single} | {name: name for name in single}, {}
    for asked in cross:
        pair = [names.get(name) or names.get(fold(name), "") for name in asked]
        if len(set(pair) - {""}) != 2 or len(pair) != 2:
            raise InputError(f"To cross, name two different slice columns, not {asked!r}.")
        pairs[frozenset(pair)] = crossed = single[pair[0]].crossed(single[pair[1]])
        if len(crossed.names) > MAX_SLICES:
            raise InputError(
                f"Crossing {pair[0]!r} and {pair[1]!r} gives {len(crossed.names):,} slices, and "
                f"the limit is {MAX_SLICES:,}. Group their values first."
            )
    return [*pairs.values(), *single.values()]


@dataclass(frozen=True)
class Weakness:
    kind: str
    column: str
    place: int
    """The slice's position in its column's table."""
    conditions: tuple[str, ...]
    n: int
    value: float
    """ROC AUC, an error rate, or the cost per row of the decisions that lose money."""
    reference: float
    """The same in the column's other slices, or the cost of the opposite decisions."""
    z: float
    excused: bool
    """True for an error rate that is high only because of the slice's positive rate."""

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
    divided: Sequence[tuple[Slicing, Partition]], losses: Sequence[str], chance: float
) -> list[Weakness]:
    """The clear ones, the clearest first. Each column has this `chance` of a false one."""
    every = [found for each in divided for found in _clear(*each, losses, chance)]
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
        again = _clear(slicing, slicing.partition(rest), losses, chance)
        return any((w.kind, w.place) == (found.kind, found.place) for w in again)

    return sorted(filter(stands, every), key=lambda found: -found.z)


def _clear(
    slicing: Slicing, slices: Partition, losses: Sequence[str], chance: float
) -> Iterator[Weakness]:
    tests = money_tests(slices, losses) | fairness_tests(slices)
    needed = z_needed(chance, sum(int(test.possible.sum()) for test in tests.values()))
    for kind, test in tests.items():
        for place in np.flatnonzero(test.z > needed).tolist():
            yield test.weakness(kind, slicing, slices, place)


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
        return Comparison(cost, opposite, z, possible, np.zeros_like(possible))

    return {kind: test(kind == FLAGS_LOSE) for kind in losses}


def fairness_tests(slices: Partition, strict: bool = False) -> dict[str, Comparison]:
    """Is the ranking worse, or either error more common, than in the other slices?

    If `strict`, an error counts only where the decisions are also wrong more often.
    """

    def errors(rate: Rate, share: Rate, wrong_decisions: Rate) -> Comparison:
        here, there = rate.value, rate.elsewhere
        matters = (here >= there + 0.05) | (here >= 1.5 * there)
        possible = rate.trials >= _LEAST
        # A sound model misses more of a class where that class is rarer. Its decisions there are
        # then wrong less often than elsewhere. If they are wrong more often, rarity is no excuse.
        more_wrong = wrong_decisions.z_over_elsewhere()
        excused = more_wrong < np.minimum(share.opposite().z_over_elsewhere(), _CLEAR)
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


def source_of_loss(slicing: Slicing, saved: Floats, weight: Floats) -> tuple[float, str] | None:
    """The slice without which nothing is lost, given what each row saved, and its loss per row."""
    sizes, totals = np.bincount(slicing.codes, weight), np.bincount(slicing.codes, saved)
    place = totals.argmin()
    if totals[place] > totals.sum() or sizes[place] > 0.8 * len(saved):
        return None
    return -float(divide(totals, sizes)[place]), " and ".join(slicing.conditions[place])
