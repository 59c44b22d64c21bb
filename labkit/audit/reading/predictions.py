"""A file of labels and scores, read and checked."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from labkit.audit.reading import cells
from labkit.audit.reading.table import read_table
from labkit.errors import InputError


@dataclass(frozen=True, repr=False)
class Predictions:
    """Clean columns that keep the file's names for them. Their index is the line in the file."""

    source: str
    y: pd.Series
    scores: pd.Series
    baseline: pd.Series | None
    dates: pd.Series | None
    split: pd.Series | None
    slices: pd.DataFrame
    details: pd.DataFrame
    """The columns to show beside each mistake, as text."""
    amounts: pd.DataFrame
    """Those of them that hold numbers, as numbers."""
    notes: list[str]
    """What the reader did that its user should know."""
    groups: pd.Series | None = None
    """Rows with one value here, such as one customer's, are not independent."""
    others: pd.DataFrame | None = None
    """The columns in which to search for weak slices, if a search was asked for."""
    options: dict[str, str | bool] = field(default_factory=dict)
    """What else a second reading of this file must be told, such as which label is positive."""

    def part(self, name: str) -> "Predictions":
        """The "validation" or the "test" rows."""
        if self.split is None:
            raise InputError(f"Name the split column of {self.source} to get its {name} rows.")
        rows = self.split == name
        if not rows.any():
            raise InputError(f"Column {self.split.name!r} marks no row as {name}.")
        columns = {k: v for k, v in vars(self).items() if isinstance(v, pd.Series | pd.DataFrame)}
        return replace(self, **{key: column[rows] for key, column in columns.items()})

    def __repr__(self) -> str:
        size = f"{self.source}: {len(self.y):,} rows, {self.y.sum():,} positive."
        return "\n".join([size, *self.notes])


def read_predictions(
    path: str | Path,
    label: str,
    score: str,
    *,
    baseline: str | None = None,
    slices: Sequence[str] = (),
    time: str | None = None,
    split: str | None = None,
    show: Sequence[str] = (),
    positive: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
    group: str | None = None,
    discover: bool = False,
    skip_unlabelled: bool = False,
    sheet: str | None = None,
) -> Predictions:
    """Read a CSV, Excel or Parquet file. The arguments are the options of `labkit evaluate`."""
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    path = Path(path).expanduser()
    slices, show = ([names] if isinstance(names, str) else names for names in (slices, show))
    optional = [name for name in (baseline, time, split, group) if name is not None]
    wanted = [label, score, *optional, *slices, *show]
    table = read_table(path, wanted, encoding, others=discover, sheet=sheet)
    text, notes = table.columns, list(table.notes)
    if text[label].name == text[score].name:
        raise InputError(f"Column {text[label].name!r} cannot be both the label and the score.")

    parts = None if split is None else cells.parts(text[split])
    kept = pd.Series(True, text[label].index) if parts is None else parts != "train"
    if train := (~kept).sum():
        notes.append(f"Train rows ({train:,}) were set aside: the model has seen them.")
    if skip_unlabelled and (unknown := kept & cells.missing(text[label])).any():
        notes.append(
            f"Rows with no outcome yet ({unknown.sum():,} of {kept.sum():,}) were set aside. If "
            "one outcome is known sooner than the other, the remaining rows have too many of it."
        )
        kept &= ~unknown
    if not kept.all():
        text = {name: column[kept] for name, column in text.items()}
        parts = None if parts is None else parts[kept]
    if text[label].empty:
        raise InputError(f"{path.name} has no rows to evaluate. {' '.join(notes)}".strip())

    def numbers(name: str) -> pd.Series:
        return cells.numbers(text[name], decimal, table.separator)

    positive = None if positive is None else str(positive)
    y = cells.labels(text[label], positive)
    days, sliced = None, {}
    if time is not None:
        days, said = cells.days(text[time], date_order)
        notes += said
    for name in dict.fromkeys(slices):
        sliced[text[name].name], said = cells.slices(text[name], decimal, table.separator)
        notes += said
    if group is not None:
        cells.refuse(text[group], text[group] == "", "has no group", "Give every row a group.")
    others = None
    if discover:
        taken = {text[name].name for name in (label, score, *optional, *slices)}
        free = {c.name: c for c in text.values() if c.name not in taken}
        found = {name: cells.feature(c, decimal, table.separator) for name, c in free.items()}
        others = pd.DataFrame(found, index=y.index)
    details = {text[name].name: text[name] for name in show}
    amounts = {k: cells.amounts(column, decimal, table.separator) for k, column in details.items()}
    options: dict[str, str | bool | None] = {"positive": positive, "decimal": decimal}
    options |= {"date_order": date_order, "encoding": encoding, "sheet": sheet}
    options["skip_unlabelled"] = skip_unlabelled
    return Predictions(
        source=path.name,
        y=y,
        scores=numbers(score),
        baseline=None if baseline is None else numbers(baseline),
        dates=days,
        split=parts,
        slices=pd.DataFrame(sliced, index=y.index),
        details=pd.DataFrame(details, index=y.index),
        amounts=pd.DataFrame({k: v for k, v in amounts.items() if v is not None}, index=y.index),
        notes=notes,
        groups=None if group is None else text[group].astype("category"),
        others=others,
        options={name: value for name, value in options.items() if value},
    )
