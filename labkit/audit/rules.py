"""The gate's rules, and the TOML file that holds them."""

import json
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from labkit.audit.costs import Decision
from labkit.audit.evaluation import Evaluation
from labkit.audit.savings import pays
from labkit.audit.weaknesses import ALARMS, FEW, MISSES
from labkit.errors import InputError
from labkit.files import write_unless_edited
from labkit.text import decode

_NAMES = "split time group baseline baseline_direction positive decimal date_order encoding sheet"
FILE_OPTIONS: dict[str, type] = dict.fromkeys(_NAMES.split(), str) | {"skip_unlabelled": bool}
FILE_OPTIONS |= dict.fromkeys(["slices", "cross", "bands", "ids"], list)
"""The options of `labkit gate` that a config may hold, under `[file]`."""
_ANY, _FROM_0 = (-np.inf, np.inf), (0, np.inf)
_LIMITS = {"threshold": _ANY, "baseline_threshold": _ANY, "confidence": (0.5, 0.9999)}
_LIMITS |= dict.fromkeys(
    ["min_n", "min_positives", "min_negatives", "miss_cost", "alarm_cost"], _FROM_0
)
EXACT: dict[str, Any] = {"confidence": None, "min_positives": 0, "min_negatives": 0}
EXACT["max_flagged"] = 1
_SEAL = "# labkit replaces this file only while it is unedited: {digest}\n{text}"


@dataclass(frozen=True)
class Rules:
    """What every slice must meet. A `min_` of 0, or a `max_` of 1, turns that rule off."""

    threshold: float | None = None
    """Flag at this score and above. None means 0.5, and is refused where that makes no sense."""
    min_auc: float = 0.70
    min_recall: float = 0.75
    min_precision: float = 0.0
    max_gap: float = 0.10
    """The most by which recall may differ between two slices of one column."""
    min_n: int = 200
    min_positives: int = FEW
    max_false_positive_rate: float = 1.0
    max_false_positive_gap: float = 1.0
    must_pay: bool = False
    """Over all rows, the decision must cost less than the cheapest alternative."""
    miss_cost: float | str = 10
    """A number, or the name of a column."""
    alarm_cost: float | str = 1
    baseline_threshold: float | None = None
    """Where a baseline flags. None means its cheapest threshold on the rows that are judged."""
    confidence: float | None = 0.95
    """A limit blocks only if chance cannot explain the breach. None takes each figure as it is."""
    min_negatives: int = FEW
    max_flagged: float = 0.90
    """The share of all rows that may be flagged, once most of the negatives are among them."""
    capacity: float | None = None
    prevalence: float | None = None
    cost_weighted: bool = False
    """Whether the threshold applies to the score weighted by each row's costs."""

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if field.default is False and not isinstance(value, bool | np.bool_):
                raise InputError(f"{name} must be true or false, not {value!r}.")
            is_column = name.endswith("_cost") and isinstance(value, str)
            if field.default is False or is_column or (value is None and "None" in str(field.type)):
                continue
            if isinstance(value, bool) or not isinstance(value, int | float | np.number):
                raise InputError(f"{name} must be a number, without quotes, not {value!r}.")
            low, high = _LIMITS.get(name, (0, 1))
            if not low <= value <= high:
                raise InputError(f"{name} must be from {low} to {high}, not {value}.")

    @classmethod
    def exact(cls, **changes: Any) -> "Rules":
        """The four limits alone, with each figure taken as it is. They are easy to fool."""
        return cls(**EXACT | changes)

    @classmethod
    def from_toml(cls, path: str | Path) -> "Rules":
        """Rules from a file of lines such as `min_auc = 0.8`, bare or under `[gate]`."""
        return cls(**read_config(path)[0])

    @property
    def decision(self) -> Decision:
        assumed = 0.5 if self.capacity is None else -np.inf
        threshold = assumed if self.threshold is None else self.threshold
        terms = self.miss_cost, self.alarm_cost, self.prevalence, self.capacity, self.cost_weighted
        return Decision(threshold, *terms)


def read_config(path: str | Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The rules that a config sets, and what it says about the file of predictions."""
    try:
        settings = tomllib.loads(decode(Path(path).read_bytes(), name=str(path)).text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    gate, file = _section(settings, "gate"), _section(settings, "file")
    allowed = [*(field.name for field in fields(Rules)), "exact"]
    rules = _checked(path, [*settings.items(), *gate.items()], allowed, "the rules")
    if not rules and not file:
        raise InputError(f"{path} sets no rule. The rules are: {', '.join(allowed)}.")
    options = _checked(path, list(file.items()), list(FILE_OPTIONS), "the keys under [file]")
    for name, value in options.items():
        names = [value] if not isinstance(value, list) else np.ravel(np.array(value, object))
        is_text = isinstance(value, bool) or all(isinstance(each, str) for each in names)
        if not isinstance(value, FILE_OPTIONS[name]) or not is_text:
            kinds = {bool: "true or false", str: "in quotes", list: 'a list, such as ["a", "b"]'}
            raise InputError(
                f"In {path}, {name} must be {kinds[FILE_OPTIONS[name]]}, not {value!r}."
            )
    if not isinstance(exact := rules.pop("exact", False), bool):
        raise InputError(f"exact must be true or false, not {exact!r}.")
    return (EXACT if exact else {}) | rules, options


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
    """Everything that the report judged, so that the two commands agree."""
    decision, file = evaluation.decision, _file_options(evaluation)
    excused = {weakness.kind for weakness in evaluation.weaknesses if weakness.excused}
    excused -= {weakness.kind for weakness in evaluation.weaknesses if not weakness.excused}

    def gap(kind: str, rate: str) -> tuple[float, str]:
        if kind in excused:
            return 1, f"off: the gap in {rate} follows from the slices' positive rates"
        return 0.1, f"in {rate}, between the slices of a column"

    is_priced, rule = not decision.assumed, evaluation.savings.baseline_threshold
    flagged = evaluation.parts[-1].overall["flagged"] * bool(pays(evaluation.savings.cheapest))
    example = "chosen at example costs: check it" * bool(decision.assumed and decision.chosen_on)
    rules = {
        "threshold": (decision.threshold, example),
        "cost_weighted": (decision.cost_weighted or None, "it applies to the weighted score"),
        "capacity": (decision.capacity, "the largest share of the rows to flag"),
        "prevalence": (decision.prevalence, "the positive rate in use"),
        "miss_cost": (decision.miss_cost if is_priced or decision.cost_weighted else None, ""),
        "alarm_cost": (decision.alarm_cost if is_priced or decision.cost_weighted else None, ""),
        "baseline_threshold": (rule and rule * evaluation.rows.baseline_sign, ""),
        "must_pay": (is_priced, "against the cheapest alternative, at the two costs"),
        "confidence": (0.95, "only a clear breach blocks"),
        "min_auc": (_auc_floor(evaluation), "0.05 under a typical slice, and at least 0.5"),
        "min_recall": (0, "off: the costs decide how much recall is right"),
        "max_gap": gap(MISSES, "recall"),
        "max_false_positive_gap": gap(ALARMS, "the false positive rate"),
        "max_flagged": (max(Rules.max_flagged, round((1 + flagged) / 2, 3)), "of all rows"),
        "min_n": (0, "off: the next two ask for enough evidence"),
        "min_positives": (FEW, "in each slice"),
        "min_negatives": (FEW, "in each slice"),
    }
    lines = [
        "# Rules for `labkit gate --config`, from `labkit evaluate`. Check each limit.",
        "[gate]",
    ]
    lines += [_setting(name, *rule) for name, rule in rules.items() if rule[0] is not None]
    lines += ["", "# How to read the file of predictions.", "[file]"]
    lines += [_setting(name, value, "") for name, value in file.items()]
    return "\n".join(lines) + "\n"


def _file_options(evaluation: Evaluation) -> dict[str, Any]:
    rows, search = evaluation.rows, evaluation.discovery
    judged = evaluation.parts[-1].slices | (search.slices if search else {})
    columns = [list(slices.slicing.values[0]) for slices in judged.values()]
    options = {"slices": [names[0] for names in columns if len(names) == 1], **rows.options}
    if pairs := [names for names in columns if len(names) == 2]:
        options["cross"] = pairs
    unit = ("group", rows.groups) if evaluation.unit == "group" else ("time", rows.dates)
    named = [("baseline", rows.baseline), unit]
    return options | {key: column.name for key, column in named if column is not None}


def _setting(name: str, value: object, why: str) -> str:
    # JSON spells these values as TOML does, but for infinity and one control character.
    written = json.dumps(value, default=float, ensure_ascii=False).replace("\x7f", r"\u007f")
    if isinstance(value, float):
        written = written.replace("Infinity", "inf")
    return f"{name} = {written}" + (f"  # {why}" if why else "")


def _auc_floor(evaluation: Evaluation) -> float:
    final = evaluation.parts[-1]
    aucs = [slices.rate("roc_auc") for slices in final.slices.values()]
    typical = [auc.hits.sum() / auc.trials.sum() for auc in aucs if auc.trials.any()]
    return max(0.5, round(float(min(typical, default=final.overall["roc_auc"])) - 0.05, 2))


def write_gate_config(evaluation: Evaluation, folder: str | Path) -> Path:
    """Write `gate.toml` and return its path. An edited one is kept, and the new goes beside it."""
    return write_unless_edited(
        Path(folder).expanduser() / "gate.toml", gate_config(evaluation), _SEAL
    )
