"""The gate: block a model that fails any slice, or has too little evidence on one."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit.audit.arrays import labels_and_scores, not_probabilities
from labkit.audit.slices import by_slice, slice_name
from labkit.errors import InputError

_ROUNDING = 1e-12  # 0.8 - 0.7 is a hair over 0.1 in binary, and must meet a limit of 0.1


@dataclass(frozen=True)
class Rules:
    """What every slice must meet. A floor of 0, or a `max_gap` of 1, turns that rule off."""

    threshold: float | None = None
    """Flag at this score and above. None means 0.5, and needs scores in 0..1."""
    min_auc: float = 0.70
    min_recall: float = 0.75
    min_precision: float = 0.0
    max_gap: float = 0.10
    """The most by which recall may differ between two slices of one column."""
    min_n: int = 200

    def __post_init__(self) -> None:
        limits = {"threshold": (-np.inf, np.inf), "min_n": (0, np.inf)}
        for name, value in vars(self).items():
            if name == "threshold" and value is None:
                continue
            if isinstance(value, bool) or not isinstance(value, int | float | np.number):
                raise InputError(f"{name} must be a number, without quotes, not {value!r}.")
            low, high = limits.get(name, (0, 1))
            if not low <= value <= high:
                raise InputError(f"{name} must be from {low} to {high}, not {value}.")

    @classmethod
    def from_toml(cls, path: str | Path) -> "Rules":
        """Rules from a file of lines such as `min_auc = 0.8`, bare or under `[gate]`."""
        try:
            settings = tomllib.loads(Path(path).read_text(encoding="utf-8-sig", errors="replace"))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{path} is not valid TOML in UTF-8: {error}.") from None
        section = settings.pop("gate") if isinstance(settings.get("gate"), dict) else {}
        known, given = [field.name for field in fields(cls)], {}
        for written, value in [*settings.items(), *section.items()]:
            name = written.lower().replace("-", "_")
            if name not in known:
                raise InputError(f"{path} sets {written!r}, but the rules are: {', '.join(known)}.")
            if name in given:
                raise InputError(f"{path} sets {name} twice.")
            given[name] = value
        if not given:
            raise InputError(f"{path} sets no rule. The rules are: {', '.join(known)}.")
        return cls(**given)


@dataclass(frozen=True)
class Verdict:
    """One reason per failure, and the table that each slice column was judged on."""

    reasons: list[str]
    tables: dict[str, pd.DataFrame]

    @property
    def passed(self) -> bool:
        return not self.reasons

    def __bool__(self) -> bool:
        # Without this, `assert gate(...)` would pass every model.
        return self.passed

    def __repr__(self) -> str:
        return "PASSED" if self.passed else "\n  - ".join(["BLOCKED", *self.reasons])


def gate(y: ArrayLike, scores: ArrayLike, by: ArrayLike, rules: Rules | None = None) -> Verdict:
    """Judge each slice of `by`, which is one column or a DataFrame of several."""
    rules = rules or Rules()
    labels_and_scores(y, scores)
    if rules.threshold is None and (problem := not_probabilities(scores)):
        raise InputError(f"{problem}, so the default threshold of 0.5 does not fit. Give one.")
    threshold = 0.5 if rules.threshold is None else rules.threshold
    columns = by if isinstance(by, pd.DataFrame) else pd.DataFrame({_name(by): pd.Series(by)})
    if columns.shape[1] == 0:
        raise InputError("The gate needs at least one column to slice by.")
    tables = {str(name): by_slice(y, scores, keys, threshold) for name, keys in columns.items()}
    reasons = [why for name, table in tables.items() for why in _failures(name, table, rules)]
    return Verdict(reasons, tables)


def _name(by: ArrayLike) -> str:
    return str(getattr(by, "name", None) or "slice")


def _failures(column: str, table: pd.DataFrame, rules: Rules) -> Iterator[str]:
    floors = {
        "roc_auc": rules.min_auc,
        "recall": rules.min_recall,
        "precision": rules.min_precision,
    }
    judged = [metric for metric, floor in floors.items() if floor > 0]
    if rules.max_gap < 1 and "recall" not in judged:
        judged.append("recall")
    table = table.set_axis([slice_name(value) for value in table.index])
    for name, row in table.iterrows():
        where = f"{column} = {name} (n = {row['n']:,})"
        if row["n"] < rules.min_n:
            yield f"{where}: not enough evidence, a slice needs {rules.min_n:,} rows"
            continue
        for metric in judged:
            title, value, floor = metric.replace("roc_auc", "ROC AUC"), row[metric], floors[metric]
            if np.isnan(value):
                yield f"{where}: not enough evidence, {title} is undefined ({row['note']})"
            elif value < floor - _ROUNDING:
                yield f"{where}: {title} {_apart(value, floor)} is below {floor:g}"
    recall = table["recall"][table["n"] >= rules.min_n].dropna()
    if (gap := recall.max() - recall.min()) > rules.max_gap + _ROUNDING:
        yield (
            f"{column}: the gap in recall, {_apart(gap, rules.max_gap)}, is above "
            f"{rules.max_gap:g} ({recall.idxmax()} {recall.max():.2f}, "
            f"{recall.idxmin()} {recall.min():.2f})"
        )


def _apart(value: float, limit: float) -> str:
    """The value with enough decimals to show on which side of the limit it lies."""
    digits = next(d for d in range(2, 16) if (round(value, d) - limit) * (value - limit) > 0)
    return f"{value:.{digits}f}"
