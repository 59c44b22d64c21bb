"""Put a student's table into one form, so that every result that passes a check can be drawn.

The checks accept a right table however it was built: with its names in a column, with rows for
empty groups, or with its numbers stored as objects.
"""

from collections.abc import Mapping

import pandas as pd

from labkit.checks.tables import label_of, row_labels


def table(result: pd.DataFrame) -> pd.DataFrame:
    """A copy with plain numbers, and without the rows of groups that have no cases."""
    plain = result.apply(_numbers)
    if plain.index.dtype.kind == "f" and all(label.is_integer() for label in plain.index):
        plain = plain.set_axis(plain.index.astype(int))  # bins that `np.floor` numbered
    return plain[plain["n"] != 0] if "n" in plain else plain


def thresholds(result: pd.DataFrame) -> pd.DataFrame:
    """The `table`, with its index of thresholds as numbers, lowest first."""
    return table(result).set_axis([float(label_of(label)) for label in result.index]).sort_index()


def slices(result: pd.DataFrame, by: pd.Series) -> pd.DataFrame:
    """The `table`, indexed by the slices' names as text. `by` is the column that was sliced."""
    names = row_labels(result, str(by.name), list(by.unique()))
    return table(result.set_axis(names)).select_dtypes("number")


def tables(
    result: Mapping[str, pd.DataFrame] | pd.DataFrame, by: pd.Series
) -> dict[str, pd.DataFrame]:
    """A `table` for each slice, from a dict of tables or from one table that holds them all."""
    if isinstance(result, Mapping):
        return {name: table(part) for name, part in result.items()}
    return {str(name): part for name, part in slices(result, by).groupby(level=0)}


def _numbers(column: pd.Series) -> pd.Series:
    """Whole numbers stay whole, and every kind of missing value becomes NaN. Text is left alone."""
    try:
        return pd.to_numeric(column.astype(object).where(column.notna(), float("nan")))
    except (TypeError, ValueError):
        return column
