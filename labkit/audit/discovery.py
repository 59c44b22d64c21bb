"""Search the columns that nobody named for weak slices, and confirm them on other rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations

import numpy as np
import pandas as pd
from tqdm import tqdm

from labkit.audit.arrays import divide, roc_auc
from labkit.audit.costs import PricedRows
from labkit.audit.rates import z_needed
from labkit.audit.reading.cells import FEW_VALUES, ID_NAME, MAX_SLICES, bands
from labkit.audit.reading.predictions import Predictions
from labkit.audit.slices import Partition, Slicing
from labkit.audit.weaknesses import Weakness, fairness_tests, money_tests, suspects

LEAST_ROWS = 50
"""A slice needs this many rows in the search to be tried."""
MOST_SEARCHED = 100_000  # rows
MOST_PAIRED = 40  # columns
_MOST_CANDIDATES = 8
_PROMISING = 3.0  # z
_PAIR_WEIGHT = 0.8  # a pair must be clearly better evidence than either of its columns alone


@dataclass(frozen=True, eq=False)
class _Lead:
    """A column, or a pair of columns, to look at."""

    columns: tuple[Slicing, ...]
    is_amount: bool
    """Whether one is a number with several values, and not a name."""
    drives_score: bool
    """If one does, scores vary little within a slice, and a weak ranking there means nothing."""

    @classmethod
    def of(cls, values: pd.Series, rows: PricedRows) -> "_Lead":
        """`rows` are in the order of their scores."""
        numbers = values.nunique() if values.dtype == float else 0
        slicing = Slicing.of(bands(values) if numbers > FEW_VALUES else values, len(values))
        codes, ranks = slicing.codes[rows.position], np.searchsorted(rows.scores, rows.scores)
        share = max(_explained(codes, ranks), _explained(codes, rows.flagged))
        # A column that is made from the score, such as a band of risk, changes only at its edges.
        is_made_from_it = np.count_nonzero(np.diff(codes)) < 2 * len(slicing.names) or share > 0.8
        return cls((slicing,), numbers > 2, bool(is_made_from_it) or (numbers > 2 and share > 0.1))

    def paired(self, other: "_Lead") -> "_Lead":
        either = self.is_amount or other.is_amount, self.drives_score or other.drives_score
        return _Lead(self.columns + other.columns, *either)

    def faults(self, rows: PricedRows, losses: Sequence[str], needed: float) -> list[Weakness]:
        slices = Partition(rows, reduce(Slicing.crossed, self.columns))
        tests = money_tests(slices, losses)
        if not self.drives_score:
            # Error rates differ along every number that a sound model uses.
            tests |= fairness_tests(slices, strict=self.is_amount)
        return [found for found in suspects(slices, tests, needed) if not found.excused]

    def weakest(self, rows: PricedRows, losses: Sequence[str]) -> Weakness | None:
        large = (found for found in self.faults(rows, losses, 0) if found.n >= LEAST_ROWS)
        return max(large, key=lambda found: found.z, default=None)

    def strength(self, rows: PricedRows, losses: Sequence[str]) -> float:
        found = self.weakest(rows, losses)
        return (found.z if found else 0) * _PAIR_WEIGHT ** (len(self.columns) - 1)


def _explained(codes: np.ndarray, values: np.ndarray) -> float:
    """The share of the variance that lies between slices."""
    centred = values - values.mean()
    between = np.nansum(divide(np.bincount(codes, centred) ** 2, np.bincount(codes)))
    return float(np.nan_to_num(divide(between, (centred**2).sum())))


def _is_id(values: pd.Series, distinct: int) -> bool:
    if values.dtype != float:
        return distinct > MAX_SLICES or distinct > max(len(values) / 10, FEW_VALUES)
    named_so = distinct > MAX_SLICES and bool(ID_NAME.search(str(values.name)))
    return not (values % 1 > 0).any() and (distinct == len(values) or named_so)


def _gives_away(values: pd.Series, rows: PricedRows) -> bool:
    """`rows` are in the order of their scores."""
    values, is_number = values.iloc[rows.position], values.dtype == float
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


def _marks_a_class(codes: np.ndarray, rows: PricedRows) -> bool:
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

    @property
    def slices(self) -> dict[str, Partition]:
        """Those rows, by each column or pair in which something was found."""
        return {found.column: found.slices for found in self.found}


def discover(
    rows: Predictions, every: PricedRows, losses: Sequence[str], chance: float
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
    search = every.in_groups(None).only(every.order[sampled[every.order]])
    confirm = every.only(~searched)
    leads, left_out = {}, {}
    for name, values in (*rows.others.items(), *rows.slices.items()):
        if min(len(search.scores), len(confirm.scores)) < 2 * LEAST_ROWS:
            left_out[str(name)] = "for lack of rows"
        elif (distinct := values.nunique(dropna=False)) < 2:
            left_out[str(name)] = "for having only one value"
        elif _is_id(values, distinct):
            left_out[str(name)] = "as ids, dates or free text"
        elif _gives_away(values, search):
            left_out[str(name)] = "for seeming to give away the label"
        else:
            lead = _Lead.of(values, search)
            # A value that only one side has, such as a month, can never be confirmed.
            if np.isin(lead.columns[0].codes[searched], lead.columns[0].codes[~searched]).any():
                leads[str(name)] = lead
            else:
                left_out[str(name)] = f"for having no value in both {' and '.join(names)}"
    candidates = list(_candidates(list(leads.values()), search, losses))
    found = list(_confirmed(candidates, confirm, losses, chance))
    return Discovery(list(leads), left_out, *names, len(candidates), found)


def _candidates(
    leads: list[_Lead], rows: PricedRows, losses: Sequence[str]
) -> Iterator[tuple[_Lead, Weakness]]:
    """Take the weakest slice, set its rows aside, and look again.

    Otherwise every slice that overlaps a weak one would be reported too.
    """
    leads = sorted(leads, key=lambda lead: -lead.strength(rows, losses))
    leads += [
        a.paired(b)
        for a, b in combinations(leads[:MOST_PAIRED], 2)
        if len(a.columns[0].names) * len(b.columns[0].names) <= len(rows.scores) / 5
    ]
    for _ in range(_MOST_CANDIDATES):
        bar = tqdm(leads, "Searching", disable=None, leave=False, delay=0.5)
        strengths = {lead: lead.strength(rows, losses) for lead in bar}
        if not (leads := [lead for lead in leads if strengths[lead] > _PROMISING]):
            return
        best = max(leads, key=strengths.__getitem__)
        found = best.weakest(rows, losses)
        assert found is not None
        yield best, found
        rows = rows.only(found.slices.codes != found.place)
        if len(rows.scores) < 2 * LEAST_ROWS:
            return


def _confirmed(
    candidates: Sequence[tuple[_Lead, Weakness]],
    rows: PricedRows,
    losses: Sequence[str],
    chance: float,
) -> Iterator[Weakness]:
    """Those that are clear again, even without the rows of the ones confirmed before them."""
    remaining, needed = rows, z_needed(chance, len(candidates))
    for lead, candidate in candidates:
        whole, left = (
            {w.kind: w for w in lead.faults(some, losses, needed) if w.place == candidate.place}
            for some in (rows, remaining)
        )
        if candidate.kind in whole and candidate.kind in left:
            yield whole.pop(candidate.kind)
            # The search did not predict its other faults, so they need more evidence.
            yield from (w for w in whole.values() if w.z > z_needed(chance, 5 * len(candidates)))
            remaining = remaining.only(left[candidate.kind].slices.codes != candidate.place)
            if not len(remaining.scores):
                return
