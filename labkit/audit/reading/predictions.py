"""A file of labels and scores, read and checked."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from labkit.audit.arrays import roc_auc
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
    """With a minus sign, if its low values mark the positives."""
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
    costs: pd.DataFrame | None = None
    """The columns that hold a cost for each row."""
    options: dict[str, Any] = field(default_factory=dict)
    """What else a second reading of this file must be told, such as which label is positive."""

    def part(self, name: str) -> "Predictions":
        """The "validation" or the "test" rows."""
        if self.split is None:
            raise InputError(f"Name the split column of {self.source} to get its {name} rows.")
        rows = (self.split == name).to_numpy()
        if not rows.any():
            raise InputError(
                f"Column {self.split.name!r} marks no row as {name}. Validation chooses the "
                "threshold and test judges it, so mark half of the rows that the model has not "
                "seen as each. Or leave out --split: train rows are still set aside."
            )
        columns = {k: v for k, v in vars(self).items() if isinstance(v, pd.Series | pd.DataFrame)}
        return replace(self, **{key: column[rows] for key, column in columns.items()})

    def units(self, unit: str) -> pd.Series | None:
        """Each row's "group", or its "week". Dates that are a "month" apart have a week each."""
        if unit == "group" or self.dates is None:
            return self.groups
        return self.dates.dt.to_period("W").astype("int64")

    @property
    def baseline_sign(self) -> int:
        return -1 if self.options.get("baseline_direction") == "lower" else 1

    def __repr__(self) -> str:
        parts = [] if self.split is None else sorted(self.split.unique(), reverse=True)
        rows = f"{len(self.y):,} {' and '.join(parts)}".strip()
        size = f"{self.source}: {rows} rows, {self.y.sum():,} positive."
        return "\n".join([size, *self.notes])


def read_predictions(
    path: str | Path | pd.DataFrame,
    label: str,
    score: str,
    *,
    baseline: str | None = None,
    slices: Sequence[str] = (),
    cross: Sequence[Sequence[str]] = (),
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
    costs: Sequence[str] = (),
    bands: Sequence[str] = (),
    ids: Sequence[str] = (),
    baseline_direction: str | None = None,
) -> Predictions:
    """Read a CSV, Excel or Parquet file, or a DataFrame, with the options of `labkit evaluate`.

    `costs` names the columns that `evaluate` may then take as `miss_cost` or `alarm_cost`.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    if baseline_direction not in (None, "higher", "lower"):
        raise InputError(f"A baseline's direction is higher or lower, not {baseline_direction!r}.")
    source = path if isinstance(path, pd.DataFrame) else Path(path).expanduser()
    name = source.name if isinstance(source, Path) else "DataFrame"
    label, score = str(label), str(score)  # a DataFrame's columns may be numbered
    slices, show, costs, bands, ids = map(_names, (slices, show, costs, bands, ids))
    slices += [name for pair in cross for name in _names(pair)]
    find_split, named_split = split is None, None if split == "none" else split
    roles = [label, score, *filter(None, (baseline, time, group)), *costs]
    wanted = [*roles, *filter(None, [named_split]), *slices, *bands, *ids, *show]
    table = read_table(
        source, wanted, encoding, others=discover, sheet=sheet, find_split=find_split
    )
    text, notes = table.columns, list(table.notes)
    if text[label].name == text[score].name:
        raise InputError(f"Column {text[label].name!r} cannot be both the label and the score.")
    taken = {text[role].name for role in roles}
    if find_split:
        named_split = _find_split({k: c for k, c in text.items() if c.name not in taken}, notes)

    parts = None if named_split is None else cells.parts(text[named_split])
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
        text = {asked: column[kept] for asked, column in text.items()}
        parts = None if parts is None else parts[kept]
    if text[label].empty:
        raise InputError(f"{name} has no rows to evaluate. {' '.join(notes)}".strip())
    if parts is not None:
        taken.add(parts.name)
        parts = None if find_split and parts.nunique() == 1 else parts

    marks = decimal, table.separator
    positive = None if positive is None else str(positive)
    y = cells.labels(text[label], positive)
    options: dict[str, Any] = {"positive": positive, "decimal": decimal, "date_order": date_order}
    options |= {"encoding": encoding, "sheet": sheet, "skip_unlabelled": skip_unlabelled}
    options["split"] = split if parts is None else parts.name
    if cells.are_words(text[score]):
        raise InputError(
            f"Column {text[score].name!r} holds decisions, not scores. Save predict_proba(X)[:, 1] "
            "and not predict(X). If you have only decisions, write them as 1 and 0."
        )
    rule = others = None
    if baseline is not None:
        column = text[baseline]
        rule = (
            cells.labels(column, None) if cells.are_words(column) else cells.numbers(column, *marks)
        )
        options["baseline_direction"] = baseline_direction or _direction(y, rule, parts, notes)
        rule = -rule if options["baseline_direction"] == "lower" else rule
    sliced = {}
    kinds: dict[Any, str] = {text[asked].name: "bands" for asked in bands}
    kinds |= {text[asked].name: "ids" for asked in ids}
    for column in {text[asked].name: text[asked] for asked in (*slices, *bands, *ids)}.values():
        sliced[column.name], kind = _slices(column, kinds.get(column.name), marks, notes)
        if kind:
            options.setdefault(kind, []).append(column.name)
    if group is not None:
        cells.refuse(text[group], text[group] == "", "has no group", "Give every row a group.")
    if discover:
        free = [c for c in text.values() if c.name not in {*taken, *sliced}]
        others = pd.DataFrame({c.name: cells.feature(c, *marks) for c in free}, index=y.index)
    details = {text[asked].name: text[asked] for asked in show}
    amounts = {own: cells.amounts(column, *marks) for own, column in details.items()}
    return Predictions(
        source=name,
        y=y,
        scores=cells.numbers(text[score], *marks),
        baseline=rule,
        dates=None if time is None else cells.days(text[time], date_order, notes),
        split=parts,
        slices=pd.DataFrame(sliced, index=y.index),
        details=pd.DataFrame(details, index=y.index),
        amounts=pd.DataFrame({k: v for k, v in amounts.items() if v is not None}, index=y.index),
        notes=notes,
        groups=None if group is None else text[group].astype("category"),
        others=others,
        costs=pd.DataFrame({c: cells.numbers(text[c], *marks, "cost") for c in costs}, y.index),
        options={option: value for option, value in options.items() if value},
    )


def _names(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(map(str, names))


def _find_split(columns: dict[str, pd.Series], notes: list[str]) -> str | None:
    found = {c.name: asked for asked, c in columns.items() if cells.is_split(c)}
    if len(found) > 1:
        raise InputError(
            f"Columns {' and '.join(map(repr, found))} seem to mark the train or test rows. "
            "Name the right one with --split, or add --split none."
        )
    notes += [
        f"Column {own!r} was taken as the split. If it is not, add --split none." for own in found
    ]
    return next(iter(found.values()), None)


def _direction(y: pd.Series, rule: pd.Series, parts: pd.Series | None, notes: list[str]) -> str:
    """Which values of a baseline mark the positives, judged on validation if there is any."""
    where = "these rows"
    if parts is not None and (rows := parts == "validation").any():
        y, rule, where = y[rows], rule[rows], "validation"
    if not roc_auc(y.to_numpy() == 1, rule.to_numpy()) < 0.5:
        return "higher"
    notes.append(
        f"On {where}, low values of the baseline {rule.name!r} go with positives, so it is read "
        "that way: it flags its lowest values."
    )
    return "lower"


def _slices(
    column: pd.Series, kind: str | None, marks: tuple[str | None, str], notes: list[str]
) -> tuple[pd.Series, str | None]:
    """A column's slices, and for many numbers whether they became "bands" or are "ids"."""
    is_open = kind is None and column.nunique() > cells.FEW_VALUES
    values = cells.amounts(column, *marks) if is_open or kind == "bands" else None
    if values is None and kind == "bands":
        raise InputError(f"Column {column.name!r} must hold numbers to be cut into bands.")
    if values is not None and is_open and values.nunique() > cells.FEW_VALUES:
        kind = "bands" if cells.measures(values, column) else "ids"
        notes.append(
            f"Column {column.name!r} was cut into bands. If it holds ids, name it with --ids."
            if kind == "bands"
            else f"Column {column.name!r} was read as ids. For ranges, name it with --bands."
        )
    if values is not None and kind == "bands":
        return cells.bands(values), kind
    return cells.slices(column, notes), kind
