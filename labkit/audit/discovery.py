"""Search the columns that nobody named for weak slices, and confirm them on other rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from labkit.audit import progress
from labkit.audit.arrays import divide, roc_auc
from labkit.audit.rates import SortedRows, z_needed
from labkit.audit.reading.cells import FEW_VALUES, ID_NAME, MAX_SLICES, bands
from labkit.audit.reading.predictions import Predictions
from labkit.audit.weaknesses import Slicing, Weakness, fairness_tests, money_tests

LEAST_ROWS = 50
"""A slice needs this many rows in the search to be tried."""
MOST_SEARCHED = 100_000  # rows
MOST_PAIRED = 40  # columns
_MOST_CANDIDATES = 8
_PROMISING = 3.0  # z
_PAIR_WEIGHT = 0.8  # a pair must be clearly better evidence than either of its columns alone


@dataclass(frozen=True, eq=False)
class Feature:
    slicing: Slicing
    is_amount: bool
    """Whether it is a number with several values, and not a name."""
    drives_score: bool
    """If so, scores vary little within a slice, and a weak ranking there means nothing."""
    in_pairs: bool = True


def features(columns: pd.DataFrame, rows: SortedRows) -> tuple[list[Feature], dict[str, str]]:
    """What to search on `rows`, and the reason for each column that is left out."""
    found, left_out = [], {}
    for name, values in columns.items():
        is_number, distinct = values.dtype == float, values.nunique(dropna=False)
        if distinct < 2:
            left_out[str(name)] = "for having only one value"
        elif _is_id(values, is_number, distinct):
            left_out[str(name)] = "as ids, dates or free text"
        elif _gives_away(values, is_number, rows):
            left_out[str(name)] = "for seeming to give away the label"
        elif not is_number:
            found.append(_feature(Slicing.of(values), False, rows))
        else:
            if distinct > FEW_VALUES:
                found.append(_feature(Slicing.of(bands(values), quoted=False), True, rows))
            # Whole numbers may be codes, such as store 17, so they are tried one by one as well.
            if distinct <= FEW_VALUES or (distinct <= 200 and _is_whole(values)):
                named = values.astype("category").cat.rename_categories(_shortest)
                slicing = Slicing.of(named, quoted=False)
                found.append(_feature(slicing, values.nunique() > 2, rows, distinct <= FEW_VALUES))
    return found, left_out


def _shortest(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def _feature(slicing: Slicing, is_amount: bool, rows: SortedRows, in_pairs: bool = True) -> Feature:
    codes = slicing.codes[rows.position]
    ranks = np.searchsorted(rows.scores, rows.scores)
    share = max(_explained(codes, ranks), _explained(codes, rows.flagged))
    # A column that is made from the score, such as a band of risk, changes only at its edges.
    is_made_from_it = int(np.count_nonzero(np.diff(codes))) < 2 * len(slicing.names) or share > 0.8
    return Feature(slicing, is_amount, is_made_from_it or (is_amount and share > 0.1), in_pairs)


def _explained(codes: np.ndarray, values: np.ndarray) -> float:
    """The share of the variance that lies between slices."""
    centred = values - values.mean()
    between = np.nansum(divide(np.bincount(codes, centred) ** 2, np.bincount(codes)))
    return float(np.nan_to_num(divide(between, (centred**2).sum())))


def _is_whole(values: pd.Series) -> bool:
    return not (values % 1 > 0).any()


def _is_id(values: pd.Series, is_number: bool, distinct: int) -> bool:
    if not is_number:
        return distinct > MAX_SLICES or distinct > max(len(values) / 10, FEW_VALUES)
    named_so = distinct > 200 and bool(ID_NAME.search(str(values.name)))
    return _is_whole(values) and (distinct == len(values) or named_so)


def _gives_away(values: pd.Series, is_number: bool, rows: SortedRows) -> bool:
    values = values.iloc[rows.position]
    many = is_number and values.nunique() > 20
    keys = np.ceil(20 * values.rank(pct=True)) if many else values
    codes = pd.factorize(keys, use_na_sentinel=False)[0]
    # Each half is scored by the other's rates, or a column of many values would fit by itself.
    cell = 2 * codes + np.arange(len(codes)) % 2
    hits, trials = (np.bincount(cell, v, 2 * codes.max() + 2) for v in (rows.positive, None))
    rates = ((hits + rows.positive.mean()) / (trials + 1))[cell ^ 1]
    guesses = [rates, values.fillna(values.min()).fillna(0)] if is_number else [rates]
    aucs = np.array([roc_auc(rows.positive, np.asarray(v)) for v in (rows.scores, *guesses)])
    own, *its = np.maximum(aucs, 1 - aucs)  # whichever way the values point
    return bool(max(its) >= np.clip(own + 0.02, 0.9, 0.995)) or _marks_a_class(codes, rows)


def _marks_a_class(codes: np.ndarray, rows: SortedRows) -> bool:
    """Whether some values belong to the rarer class alone, as a reason for leaving does."""
    rarer = rows.positive if rows.positive.mean() <= 0.5 else ~rows.positive
    sizes = np.bincount(codes)
    marked = ((np.bincount(codes, rarer) >= 0.99 * sizes) & (sizes >= 20))[codes]
    if marked.sum() < max(0.1 * rarer.sum(), 1):
        return False
    # It is no secret if the rows with the same scores are of that class too.
    alike = pd.Series(rarer).groupby(np.arange(len(codes)) // 50).transform("mean")
    return bool(alike[marked].mean() < 0.9)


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
    tables: list[tuple[Slicing, pd.DataFrame]]
    """Those rows, by each column or pair in which something was found."""


@dataclass(frozen=True)
class _Lead:
    """A column, or a pair of columns, to look at."""

    features: tuple[Feature, ...]

    def slicing(self) -> Slicing:
        first, *second = (feature.slicing for feature in self.features)
        return first.crossed(*second) if second else first

    def weakest(
        self, rows: SortedRows, losses: Sequence[str], place: int | None = None
    ) -> Iterator[Weakness]:
        """For each kind of weakness, the slice with the most evidence, or the one at `place`."""
        slicing = self.slicing()
        slices = slicing.partition(rows)
        tests = money_tests(slices, losses)
        if not any(feature.drives_score for feature in self.features):
            # Error rates differ along every number that a sound model uses.
            tests |= fairness_tests(slices, any(feature.is_amount for feature in self.features))
        large = slices.counts.sum(axis=1) >= LEAST_ROWS
        for kind, test in tests.items():
            best = int((test.z * large * ~test.excused).argmax()) if place is None else place
            if test.z[best] > 0 and not test.excused[best] and (large[best] or place is not None):
                yield test.weakness(kind, slicing, slices, best)

    def best(self, rows: SortedRows, losses: Sequence[str]) -> tuple[float, Weakness | None]:
        found = max(self.weakest(rows, losses), key=lambda each: each.z, default=None)
        return (found.z if found else 0) * _PAIR_WEIGHT ** (len(self.features) - 1), found

    def without(self, rows: SortedRows, place: int) -> SortedRows:
        return rows.only(self.slicing().codes[rows.position] != place)


def discover(
    rows: Predictions, every: SortedRows, losses: Sequence[str], chance: float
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
    search = replace(every, group=None).only(sampled[every.position])
    confirm = every.only(~searched[every.position])
    if min(len(search.scores), len(confirm.scores)) < 2 * LEAST_ROWS:
        return Discovery([], dict.fromkeys(rows.others, "for lack of rows"), *names, 0, [], [])
    usable, left_out = features(pd.concat([rows.others, rows.slices], axis=1), search)
    # A value that only one side has, such as a month, can never be confirmed.
    for feature in list(usable):
        sides = (set(np.unique(feature.slicing.codes[side.position])) for side in (search, confirm))
        if not set.intersection(*sides):
            usable.remove(feature)
            left_out[feature.slicing.column] = f"for having no value in both {' and '.join(names)}"
    candidates = list(_candidates(_leads(usable, search, losses), search, losses))
    found = list(_confirmed(candidates, confirm, losses, chance))
    weak = {w.column: lead.slicing() for lead, w in found}.values()
    tables = [(slicing, slicing.table(confirm)) for slicing in weak]
    columns = list(dict.fromkeys(feature.slicing.column for feature in usable))
    left_out = {name: why for name, why in left_out.items() if name not in columns}
    return Discovery(columns, left_out, *names, len(candidates), [w for _, w in found], tables)


def _leads(usable: list[Feature], rows: SortedRows, losses: Sequence[str]) -> list[_Lead]:
    """The columns and pairs that have a promising slice, the best first."""

    def scored(leads: list[_Lead], what: str) -> list[tuple[float, _Lead]]:
        strengths = [lead.best(rows, losses)[0] for lead in progress.steps(leads, what)]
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
    leads: list[_Lead], rows: SortedRows, losses: Sequence[str]
) -> Iterator[tuple[_Lead, Weakness]]:
    """Take the weakest slice, set its rows aside, and look again.

    Otherwise every slice that overlaps a weak one would be reported too.
    """
    for _ in progress.steps(range(_MOST_CANDIDATES), "Comparing slices"):
        results = [(*lead.best(rows, losses), lead) for lead in leads]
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
    candidates: Sequence[tuple[_Lead, Weakness]],
    rows: SortedRows,
    losses: Sequence[str],
    chance: float,
) -> Iterator[tuple[_Lead, Weakness]]:
    """Those that are clear again, even without the rows of the ones confirmed before them."""
    remaining, needed = rows, z_needed(chance, len(candidates))
    for lead, candidate in candidates:
        whole, left = (
            {w.kind: w for w in lead.weakest(some, losses, candidate.place) if w.z > needed}
            for some in (rows, remaining)
        )
        if candidate.kind in whole and candidate.kind in left:
            yield lead, whole.pop(candidate.kind)
            # The search did not predict its other faults, so they need more evidence.
            surer = z_needed(chance, 5 * len(candidates))
            yield from ((lead, w) for w in whole.values() if w.z > surer)
            remaining = lead.without(remaining, candidate.place)
            if not len(remaining.scores):
                return
