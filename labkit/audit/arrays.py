"""Check what a caller passed, and turn it into plain arrays. Rows are matched by position."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from labkit.audit.reading.cells import CLEAR_CLASSES, label_class
from labkit.errors import InputError

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]


def called(values: object, otherwise: str) -> str:
    """How a message refers to an argument: by its column's name, if it has one."""
    name = values.name if isinstance(values, pd.Series) else None
    return otherwise if name is None else f"Column {name!r}"


def same_order(*columns: object) -> None:
    """Refuse Series that hold the same rows in another order: by position they would not match."""
    indexes = [c.index for c in columns if isinstance(c, pd.Series | pd.DataFrame)]
    for a, b in combinations(indexes, 2):
        if len(a) == len(b) and not a.equals(b) and a.isin(b).all() and b.isin(a).all():
            raise InputError(
                "Two arguments have the same index in another order, and rows are matched by "
                "position. Take them from one DataFrame, or align them: other.loc[y.index]."
            )


def _one_column(values: ArrayLike, name: str) -> np.ndarray:
    array = np.asarray(values)
    if array.ndim != 1 and array.shape[1:] != (1,):
        advice = " Of predict_proba, take [:, 1]." * (array.shape[1:] == (2,))
        raise InputError(f"{name} must be one column, but its shape is {array.shape}.{advice}")
    return array.ravel()


def numbers(values: ArrayLike, name: str) -> Floats:
    column = _one_column(values, name)
    try:
        found = column.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold a number in every row: {error}.") from None
    if unusable := np.count_nonzero(~np.isfinite(found)):
        raise InputError(f"{name} is missing or infinite in {unusable:,} of {len(found):,} rows.")
    return found


def labels_and_scores(y: ArrayLike, scores: ArrayLike) -> tuple[Flags, Floats]:
    """Which rows are positive, and their scores. Labels are those that the commands read."""
    same_order(y, scores)
    name = called(y, "y")
    codes, labels = pd.factorize(_one_column(y, name), use_na_sentinel=False)
    values = numbers(scores, called(scores, "scores"))
    if len(codes) != len(values):
        raise InputError(f"There are {len(codes):,} labels but {len(values):,} scores.")
    if not len(codes):
        raise InputError("There are no rows to evaluate.")
    classes = [label_class(str(label)) for label in labels[:100]]
    if set(classes) not in CLEAR_CLASSES:
        raise InputError(
            f"{name} must hold only 0 and 1, yes and no, or true and false, but it holds "
            f"{', '.join(map(str, labels[:5]))}. For two other labels, pass y == the positive one."
        )
    return (np.array(classes) == "1")[codes], values


def groups_of(keys: ArrayLike, rows: int) -> tuple[NDArray[np.intp], pd.Index]:
    """A group number for each row, and the groups in order. Missing keys are one group, last."""
    if isinstance(keys, pd.DataFrame | Mapping) and len(columns := slice_columns(keys)) == 1:
        keys = next(iter(columns.values()))
    is_table = isinstance(keys, pd.DataFrame | Mapping) or getattr(keys, "ndim", 1) != 1
    column = pd.Series(_one_column(keys, "The groups") if is_table else keys)
    if len(column) != rows:
        raise InputError(f"There are {rows:,} labels but {len(column):,} group names.")
    codes, names = pd.factorize(column, sort=True)
    if isinstance(names, pd.CategoricalIndex):
        names = names.astype(names.categories.dtype)
    if (missing := codes < 0).any():
        codes = np.where(missing, len(names), codes)
        names = pd.Index([*names, np.nan], dtype=object)
    return codes, names.rename(column.name)


def not_probabilities(scores: ArrayLike) -> str:
    """Why these scores cannot be probabilities, or "" if they all lie in 0..1."""
    low, high = np.min(np.asarray(scores)), np.max(np.asarray(scores))
    if low >= 0 and high <= 1:
        return ""
    return f"{called(scores, 'scores')} runs from {low:.10g} to {high:.10g}, outside 0..1"


def divide(part: ArrayLike, whole: ArrayLike) -> Floats:
    """`part / whole`, and NaN for 0 out of 0."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.divide(part, whole)


def roc_auc(positive: Flags, scores: np.ndarray) -> float:
    hits, others = np.sort(scores[positive]), np.sort(scores[~positive])
    below = others.searchsorted(hits, "left").sum() + others.searchsorted(hits, "right").sum()
    return float(divide(below / 2, len(hits) * len(others)))


def with_odds(share: ArrayLike, factor: ArrayLike) -> Floats:
    """What a share of positives becomes if each positive counts `factor` times."""
    share = np.asarray(share)
    return share / (share + (1 - share) / factor)


def slice_columns(by: object) -> dict[str, Any]:
    """One column, or a DataFrame or dict of several, by name."""
    if isinstance(by, pd.DataFrame | Mapping):
        return {str(name): keys for name, keys in by.items()}
    return {str(getattr(by, "name", None) or "slice"): by}
