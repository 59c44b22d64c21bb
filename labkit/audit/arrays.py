"""Check what a caller passed, and turn it into plain arrays. Rows are matched by position."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from labkit.errors import InputError

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]


def called(values: object, otherwise: str) -> str:
    """How a message refers to an argument: by its column's name, if it has one."""
    name = values.name if isinstance(values, pd.Series) else None
    return otherwise if name is None else f"Column {name!r}"


def _numbers(values: ArrayLike, name: str) -> Floats:
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold a number in every row: {error}.") from None
    if numbers.ndim != 1:
        raise InputError(f"{name} must be one column, but its shape is {numbers.shape}.")
    if unusable := np.count_nonzero(~np.isfinite(numbers)):
        raise InputError(f"{name} is missing or infinite in {unusable:,} of {len(numbers):,} rows.")
    return numbers


def labels_and_scores(y: ArrayLike, scores: ArrayLike) -> tuple[Flags, Floats]:
    """Which rows are positive, and their scores."""
    y_name, scores_name = called(y, "y"), called(scores, "scores")
    labels, values = _numbers(y, y_name), _numbers(scores, scores_name)
    if len(labels) != len(values):
        raise InputError(f"There are {len(labels):,} labels but {len(values):,} scores.")
    if not len(labels):
        raise InputError("There are no rows to evaluate.")
    positive = labels == 1
    if (other := ~positive & (labels != 0)).any():
        raise InputError(f"{y_name} must hold only 0 and 1, but it holds {labels[other][0]:g}.")
    return positive, values


def groups_of(keys: ArrayLike, rows: int) -> tuple[NDArray[np.intp], pd.Index]:
    """A group number for each row, and the groups in order. Missing keys are one group, last."""
    column = pd.Series(keys)
    if len(column) != rows:
        raise InputError(f"There are {rows:,} labels but {len(column):,} group names.")
    codes, names = pd.factorize(column, sort=True)
    if isinstance(names, pd.CategoricalIndex):
        names = names.astype(names.categories.dtype)
    if (missing := codes < 0).any():
        codes = np.where(missing, len(names), codes)
        names = pd.Index([*names, np.nan], dtype=object)
    return codes, names.rename(column.name)


def flags(values: Floats, threshold: float) -> Flags:
    if math.isnan(threshold):
        raise InputError("A threshold must be a number, not NaN.")
    return values >= threshold


def not_probabilities(scores: ArrayLike) -> str:
    """Why these scores cannot be probabilities, or "" if they all lie in 0..1."""
    low, high = np.min(scores), np.max(scores)
    if low >= 0 and high <= 1:
        return ""
    return f"{called(scores, 'scores')} runs from {low:.10g} to {high:.10g}, outside 0..1"


def check_costs(miss_cost: float, alarm_cost: float) -> None:
    for mistake, cost in (("miss", miss_cost), ("false alarm", alarm_cost)):
        if not 0 <= cost < math.inf:
            raise InputError(f"The cost of a {mistake} must be a number from 0 up, not {cost}.")


def divide(part: ArrayLike, whole: ArrayLike) -> Floats:
    """`part / whole`, and NaN for 0 out of 0."""
    with np.errstate(invalid="ignore"):
        return np.divide(part, whole)
