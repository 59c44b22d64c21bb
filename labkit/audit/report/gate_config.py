"""A gate's config that holds the report's decision, so that the two commands agree."""

import hashlib
import json
from itertools import count
from pathlib import Path

from labkit.audit.evaluation import Evaluation
from labkit.audit.weaknesses import ALARMS, MISSES

_SEAL = "# labkit replaces this file only while it is unedited: {}\n"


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
    lines += [_line(name, *rule) for name, rule in rules.items() if rule[0] is not None]
    if file:
        lines += ["", "# How to read the file of predictions.", "[file]"]
        lines += [_line(name, value, "") for name, value in file.items()]
    return "\n".join(lines) + "\n"


def _line(name: str, value: object, why: str) -> str:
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
    path = Path(folder).expanduser() / "gate.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    names = (path.with_stem(f"{path.stem}.new{n if n > 1 else ''}") if n else path for n in count())
    target = next(name for name in names if not name.exists() or _is_unedited(name))
    target.write_text(_sealed(gate_config(evaluation)), encoding="utf-8")
    return target


def _sealed(text: str) -> str:
    return _SEAL.format(hashlib.sha256(text.encode()).hexdigest()[:16]) + text


def _is_unedited(path: Path) -> bool:
    found = path.read_text(encoding="utf-8", errors="replace")
    return found == _sealed(found.partition("\n")[2])
