"""The columns that are fit to search for weak slices, and why the others are not."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labkit.audit.arrays import ratio
from labkit.audit.partition import Outcomes
from labkit.audit.reading.cells import MAX_SLICES, bands
from labkit.audit.weaknesses import Slicing

LEAST_ROWS = 50
"""A slice needs this many rows in the search to be tried."""
_FEW_VALUES = 12
_ID = re.compile(r"(?:^|[\W_])(?i:id|uuid|key|index)$|[a-z](?:Id|ID)$")


@dataclass(frozen=True, eq=False)
class Feature:
    slicing: Slicing
    is_amount: bool
    """Whether it is a number with several values, and not a name."""
    drives_score: bool
    """If so, scores vary little within a slice, and a weak ranking there means nothing."""
    in_pairs: bool = True


def features(columns: pd.DataFrame, rows: Outcomes) -> tuple[list[Feature], dict[str, str]]:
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
            if distinct > _FEW_VALUES:
                found.append(_feature(Slicing.of(bands(values), quoted=False), True, rows))
            # Whole numbers may be codes, such as store 17, so they are tried one by one as well.
            if distinct <= _FEW_VALUES or (distinct <= 200 and _is_whole(values)):
                named = values.astype("category").cat.rename_categories(_shortest)
                slicing = Slicing.of(named, quoted=False)
                found.append(_feature(slicing, values.nunique() > 2, rows, distinct <= _FEW_VALUES))
    return found, left_out


def _shortest(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def _feature(slicing: Slicing, is_amount: bool, rows: Outcomes, in_pairs: bool = True) -> Feature:
    codes = slicing.codes[rows.position]
    ranks = np.searchsorted(rows.scores, rows.scores)
    share = max(_explained(codes, ranks), _explained(codes, rows.flagged))
    # A column that is made from the score, such as a band of risk, changes only at its edges.
    is_made_from_it = int(np.count_nonzero(np.diff(codes))) < 2 * len(slicing.names) or share > 0.8
    return Feature(slicing, is_amount, is_made_from_it or (is_amount and share > 0.1), in_pairs)


def _explained(codes: np.ndarray, values: np.ndarray) -> float:
    """The share of the variance that lies between slices."""
    centred = values - values.mean()
    between = np.nansum(ratio(np.bincount(codes, centred) ** 2, np.bincount(codes)))
    return float(np.nan_to_num(ratio(between, (centred**2).sum())))


def _is_whole(values: pd.Series) -> bool:
    return not (values % 1 > 0).any()


def _is_id(values: pd.Series, is_number: bool, distinct: int) -> bool:
    if not is_number:
        return distinct > MAX_SLICES or distinct > max(len(values) / 10, _FEW_VALUES)
    named_so = distinct > 200 and bool(_ID.search(str(values.name)))
    return _is_whole(values) and (distinct == len(values) or named_so)


def _gives_away(values: pd.Series, is_number: bool, rows: Outcomes) -> bool:
    values = values.iloc[rows.position]
    many = is_number and values.nunique() > 20
    keys = np.ceil(20 * values.rank(pct=True)) if many else values
    codes = pd.factorize(keys, use_na_sentinel=False)[0]
    # Each half is scored by the other's rates, or a column of many values would fit by itself.
    cell = 2 * codes + np.arange(len(codes)) % 2
    hits, trials = (np.bincount(cell, v, 2 * codes.max() + 2) for v in (rows.positive, None))
    rates = ((hits + rows.positive.mean()) / (trials + 1))[cell ^ 1]
    guesses = [rates, values.fillna(values.min()).fillna(0)] if is_number else [rates]
    own, *its = (_auc(rows.positive, np.asarray(v)) for v in (rows.scores, *guesses))
    return bool(max(its) >= np.clip(own + 0.02, 0.9, 0.995)) or _marks_a_class(codes, rows)


def _marks_a_class(codes: np.ndarray, rows: Outcomes) -> bool:
    """Whether some values belong to the rarer class alone, as a reason for leaving does."""
    rarer = rows.positive if rows.positive.mean() <= 0.5 else ~rows.positive
    sizes = np.bincount(codes)
    marked = ((np.bincount(codes, rarer) >= 0.99 * sizes) & (sizes >= 20))[codes]
    if marked.sum() < max(0.1 * rarer.sum(), 1):
        return False
    # It is no secret if the rows with the same scores are of that class too.
    alike = pd.Series(rarer).groupby(np.arange(len(codes)) // 50).transform("mean")
    return bool(alike[marked].mean() < 0.9)


def _auc(positive: np.ndarray, scores: np.ndarray) -> float:
    """ROC AUC, whichever way the scores point."""
    hits, others = np.sort(scores[positive]), np.sort(scores[~positive])
    below = others.searchsorted(hits, "left").sum() + others.searchsorted(hits, "right").sum()
    return 0.5 + abs(float(np.nan_to_num(ratio(below / 2, len(hits) * len(others)), nan=0.5)) - 0.5)
