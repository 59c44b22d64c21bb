"""The gate's rules, and the TOML file that holds them."""

import json
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from labkit.audit.evaluation import Evaluation
from labkit.audit.weaknesses import ALARMS, MISSES
from labkit.errors import InputError
from labkit.files import write_unless_edited
from labkit.text import decode

FILE_OPTIONS = (
    "split",
    "time",
    "group",
    "baseline",
    "positive",
    "decimal",
    "date_order",
    "encoding",
    "sheet",
    "skip_unlabelled",
)
"""The options of `labkit gate` that a config may hold, under `[file]`."""
_ANY, _FROM_0 = (-np.inf, np.inf), (0, np.inf)
_LIMITS = {"threshold": _ANY, "baseline_threshold": _ANY, "confidence": (0.5, 0.9999)}
_LIMITS |= dict.fromkeys(["min_n", "min_positives", "miss_cost", "alarm_cost"], _FROM_0)
_SEAL = "# labkit replaces this file only while it is unedited: {digest}\n{text}"


@dataclass(frozen=True)
class Rules:
    """What every slice must meet. A `min_` of 0, or a `max_` of 1, turns that rule off."""

    threshold: float | None = None
    """Flag at this score and above. None means 0.5, and needs scores in 0..1."""
    min_auc: float = 0.70
    min_recall: float = 0.75
    min_precision: float = 0.0
    max_gap: float = 0.10
    """The most by which recall may differ between two slices of one column."""
    min_n: int = 200
    min_positives: int = 0
    max_false_positive_rate: float = 1.0
    max_false_positive_gap: float = 1.0
    must_pay: bool = False
    """Over all rows, the decision must cost less than the cheapest alternative."""
    miss_cost: float = 10
    alarm_cost: float = 1
    baseline_threshold: float | None = None
    """Where a baseline flags. None means its cheapest threshold on the rows that are judged."""
    confidence: float | None = None
    """With a value such as 0.95, a rule blocks only if chance cannot explain the breach."""

    def __post_init__(self) -> None:
        if not isinstance(self.must_pay, bool | np.bool_):
            raise InputError(f"must_pay must be true or false, not {self.must_pay!r}.")
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if name == "must_pay" or (value is None and field.default is None):
                continue
            if isinstance(value, bool) or not isinstance(value, int | float | np.number):
                raise InputError(f"{name} must be a number, without quotes, not {value!r}.")
            low, high = _LIMITS.get(name, (0, 1))
            if not low <= value <= high:
                raise InputError(f"{name} must be from {low} to {high}, not {value}.")

    @classmethod
    def from_toml(cls, path: str | Path) -> "Rules":
        """Rules from a file of lines such as `min_auc = 0.8`, bare or under `[gate]`."""
        return read_config(path)[0]


def read_config(path: str | Path) -> tuple[Rules, dict[str, Any]]:
    """A config's rules, and what it says about the file of predictions."""
    try:
        settings = tomllib.loads(decode(Path(path).read_bytes(), name=str(path)).text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    gate, file = _section(settings, "gate"), _section(settings, "file")
    allowed = [field.name for field in fields(Rules)]
    rules = _checked(path, [*settings.items(), *gate.items()], allowed, "the rules")
    if not rules:
        raise InputError(f"{path} sets no rule. The rules are: {', '.join(allowed)}.")
    options = _checked(path, list(file.items()), list(FILE_OPTIONS), "the keys under [file]")
    for name, value in options.items():
        if not isinstance(value, bool if name == "skip_unlabelled" else str):
            kind = "true or false" if name == "skip_unlabelled" else "in quotes"
            raise InputError(f"In {path}, {name} must be {kind}, not {value!r}.")
    return Rules(**rules), options


def _section(settings: dict[str, Any], name: str) -> dict[str, Any]:
    return settings.pop(name) if isinstance(settings.get(name), dict) else {}


def _checked(
    path: str | Path, settings: list[tuple[str, Any]], allowed: list[str], what: str
) -> dict[str, Any]:
    checked = {}
    for written, value in settings:
        name = written.lower().replace("-", "_")
        if name not in allowed:
            raise InputError(f"{path} sets {written!r}, but {what} are: {', '.join(allowed)}.")
        if name in checked:
            raise InputError(f"{path} sets {name} twice.")
        checked[name] = value
    return checked


def gate_config(evaluation: Evaluation) -> str:
    rows, decision, units = evaluation.rows, evaluation.decision, evaluation.units
    excused = {weakness.kind for weakness in evaluation.weaknesses if weakness.excused}

    def gap(kind: str, rate: str) -> tuple[float, str]:
        if kind in excused:
            return 1, f"off: {rate} differs only because a class is rare in some slices"
        return 0.1, f"in {rate}, between the slices of a column"

    rules = {
        "threshold": (decision.threshold, ""),
        "miss_cost": (decision.miss_cost, ""),
        "alarm_cost": (decision.alarm_cost, ""),
        "baseline_threshold": (evaluation.price.baseline_threshold, ""),
        "must_pay": (True, "against the cheapest alternative"),
        "confidence": (0.95, "only a clear breach blocks"),
        "min_auc": (_auc_floor(evaluation), "0.1 under a typical slice, and at least 0.5"),
        "min_recall": (0, "off: the costs decide how much recall is right"),
        "max_gap": gap(MISSES, "recall"),
        "max_false_positive_gap": gap(ALARMS, "the false positive rate"),
        "max_false_positive_rate": (1, "off"),
        "min_positives": (0, "off: 30 would block any slice that is too small to judge"),
    }
    by_group = units is not None and units.kind == "group"
    columns = {
        "split": rows.split,
        "baseline": rows.baseline,
        "time": None if by_group else rows.dates,
        "group": rows.groups if by_group else None,
    }
    file = {key: column.name for key, column in columns.items() if column is not None}
    file |= rows.options
    lines = [
        "# Rules for `labkit gate --config`, from `labkit evaluate`. Check each limit.",
        "[gate]",
    ]
    lines += [_setting(name, *rule) for name, rule in rules.items() if rule[0] is not None]
    if file:
        lines += ["", "# How to read the file of predictions.", "[file]"]
        lines += [_setting(name, value, "") for name, value in file.items()]
    return "\n".join(lines) + "\n"


def _setting(name: str, value: object, why: str) -> str:
    # JSON spells these values as TOML does, but for infinity and one control character.
    written = json.dumps(value, default=float, ensure_ascii=False).replace("\x7f", r"\u007f")
    if not isinstance(value, str):
        written = written.replace("Infinity", "inf")
    return f"{name} = {written}" + (f"  # {why}" if why else "")


def _auc_floor(evaluation: Evaluation) -> float:
    final = evaluation.parts[-1]
    aucs = [slices.rate("roc_auc") for _, slices in final.divided]
    typical = [auc.hits.sum() / auc.trials.sum() for auc in aucs if auc.trials.any()]
    return max(0.5, round(float(min(typical, default=final.overall["roc_auc"])) - 0.1, 2))


def write_gate_config(evaluation: Evaluation, folder: str | Path) -> Path:
    """Write `gate.toml` and return its path. An edited one is kept, and the new goes beside it."""
    return write_unless_edited(
        Path(folder).expanduser() / "gate.toml", gate_config(evaluation), _SEAL
    )
