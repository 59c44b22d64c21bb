"""Search the columns that nobody named for weak slices, and confirm them on other rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from labkit.audit import progress
from labkit.audit.features import LEAST_ROWS, Feature, features
from labkit.audit.partition import Outcomes
from labkit.audit.rates import z_needed
from labkit.audit.reading.predictions import Predictions
from labkit.audit.weaknesses import Slicing, Weakness, fairness_tests, money_tests

MOST_SEARCHED = 100_000  # rows
MOST_PAIRED = 40  # columns
_MOST_CANDIDATES = 8
_PROMISING = 3.0  # z
_PAIR_WEIGHT = 0.8  # a pair must be clearly better evidence than either of its columns alone


@dataclass(frozen=True)
class Discovery:
    columns: list[str]
    left_out: dict[str, str]
    """Each column that was not searched, with a reason such as "for lack of rows"."""
    searched_on: str
    confirmed_on: str
    candidates: int
    found: list[Weakness]
    """With the figures of the rows that confirmed them."""


@dataclass(frozen=True)
class _Lead:
    """A column, or a pair of columns, to look at."""

    features: tuple[Feature, ...]

    def slicing(self) -> Slicing:
        first, *second = (feature.slicing for feature in self.features)
        return first.crossed(*second) if second else first

    def weakest(
        self, rows: Outcomes, break_even: float, place: int | None = None
    ) -> Iterator[Weakness]:
        """For each kind of weakness, the slice with the most evidence, or the one at `place`."""
        slicing = self.slicing()
        slices = slicing.divide(rows)
        tests = money_tests(slices, break_even)
        if not any(feature.drives_score for feature in self.features):
            # Error rates differ along every number that a sound model uses.
            tests |= fairness_tests(slices, any(feature.is_amount for feature in self.features))
        large = slices.counts.sum(axis=1) >= LEAST_ROWS
        for kind, test in tests.items():
            best = int((test.z * large * ~test.excused).argmax()) if place is None else place
            if test.z[best] > 0 and not test.excused[best] and (large[best] or place is not None):
                yield test.weakness(kind, slicing, slices, best)

    def best(self, rows: Outcomes, break_even: float) -> tuple[float, Weakness | None]:
        found = max(self.weakest(rows, break_even), key=lambda each: each.z, default=None)
        return (found.z if found else 0) * _PAIR_WEIGHT ** (len(self.features) - 1), found

    def without(self, rows: Outcomes, place: int) -> Outcomes:
        return rows.only(self.slicing().codes[rows.position] != place)


def discover(
    rows: Predictions, groups: pd.Series | None, threshold: float, break_even: float, chance: float
) -> Discovery:
    """Search validation and confirm on test. Without both, the rows are halved at random."""
    assert rows.others is not None
    rng = np.random.default_rng(0)
    if rows.split is not None and rows.split.nunique() == 2:
        searched, names = (rows.split == "validation").to_numpy(), ("validation", "test")
    else:
        unit = np.arange(len(rows.y)) if rows.groups is None else rows.groups.cat.codes
        searched = (rng.permutation(unit.max() + 1) % 2 == 0)[unit]
        names = "a random half of the rows", "the other half"
    sampled = searched & (rng.random(len(searched)) * searched.sum() < MOST_SEARCHED)
    search = Outcomes.of(rows.y, rows.scores, threshold)
    search = search.only(sampled[search.position])
    confirm = Outcomes.of(rows.y, rows.scores, threshold, groups)
    confirm = confirm.only(~searched[confirm.position])
    if min(len(search.scores), len(confirm.scores)) < 2 * LEAST_ROWS:
        return Discovery([], dict.fromkeys(rows.others, "for lack of rows"), *names, 0, [])
    usable, left_out = features(pd.concat([rows.others, rows.slices], axis=1), search)
    # A value that only one side has, such as a month, can never be confirmed.
    for feature in list(usable):
        sides = (set(np.unique(feature.slicing.codes[side.position])) for side in (search, confirm))
        if not set.intersection(*sides):
            usable.remove(feature)
            left_out[feature.slicing.column] = f"for having no value in both {' and '.join(names)}"
    candidates = list(_candidates(_leads(usable, search, break_even), search, break_even))
    found = _confirmed(candidates, confirm, break_even, chance)
    columns = list(dict.fromkeys(feature.slicing.column for feature in usable))
    left_out = {name: why for name, why in left_out.items() if name not in columns}
    return Discovery(columns, left_out, *names, len(candidates), list(found))


def _leads(usable: list[Feature], rows: Outcomes, break_even: float) -> list[_Lead]:
    """The columns and pairs that have a promising slice, the best first."""

    def scored(leads: list[_Lead], what: str) -> list[tuple[float, _Lead]]:
        strengths = [lead.best(rows, break_even)[0] for lead in progress.steps(leads, what)]
        return sorted(zip(strengths, leads, strict=True), key=lambda pair: -pair[0])

    singles = scored([_Lead((feature,)) for feature in usable], "Searching columns")
    paired = [lead.features[0] for _, lead in singles if lead.features[0].in_pairs][:MOST_PAIRED]
    pairs = [
        _Lead((a, b))
        for a, b in combinations(paired, 2)
        if len(a.slicing.names) * len(b.slicing.names) <= len(rows.scores) / 5
    ]
    every = sorted([*singles, *scored(pairs, "Searching pairs")], key=lambda pair: -pair[0])
    return [lead for strength, lead in every if strength > _PROMISING]


def _candidates(
    leads: list[_Lead], rows: Outcomes, break_even: float
) -> Iterator[tuple[_Lead, Weakness]]:
    """Take the weakest slice, set its rows aside, and look again.

    Otherwise every slice that overlaps a weak one would be reported too.
    """
    for _ in progress.steps(range(_MOST_CANDIDATES), "Comparing slices"):
        results = [(*lead.best(rows, break_even), lead) for lead in leads]
        results = [result for result in results if result[0] > _PROMISING]
        if not results:
            return
        _, found, lead = max(results, key=lambda result: result[0])
        assert found is not None
        yield lead, found
        rows, leads = lead.without(rows, found.place), [result[2] for result in results]
        if len(rows.scores) < 2 * LEAST_ROWS:
            return


def _confirmed(
    candidates: Sequence[tuple[_Lead, Weakness]], rows: Outcomes, break_even: float, chance: float
) -> Iterator[Weakness]:
    """Those that are clear again, even without the rows of the ones confirmed before them."""
    remaining, needed = rows, z_needed(chance, len(candidates))
    for lead, candidate in candidates:
        whole, left = (
            {w.kind: w for w in lead.weakest(some, break_even, candidate.place) if w.z > needed}
            for some in (rows, remaining)
        )
        if candidate.kind in whole and candidate.kind in left:
            yield whole.pop(candidate.kind)
            # The search did not predict its other faults, so they need more evidence.
            yield from (w for w in whole.values() if w.z > z_needed(chance, 5 * len(candidates)))
            remaining = lead.without(remaining, candidate.place)
            if not len(remaining.scores):
                return
