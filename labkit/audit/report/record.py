"""The report as JSON. Nothing is rounded; an undefined value is null, beside its `note`."""

import json
import math
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from labkit.audit.bootstrap import Resampled
from labkit.audit.evaluation import Evaluation, Part
from labkit.audit.report.findings import findings
from labkit.audit.report.slice_findings import remarks
from labkit.audit.report.verdict import advice
from labkit.audit.weaknesses import Weakness


def as_json(evaluation: Evaluation) -> str:
    rows, decision = evaluation.rows, evaluation.decision
    roles = {
        "label": rows.y,
        "score": rows.scores,
        "baseline": rows.baseline,
        "time": rows.dates,
        "split": rows.split,
        "group": rows.groups,
    }
    verdict, search = advice(evaluation), evaluation.discovery
    mistakes = evaluation.mistakes[["mistake", "score"]]
    details = rows.details.loc[mistakes.index].to_dict("index")
    report = {
        "format": 1,
        "source": rows.source,
        "columns": {role: None if c is None else c.name for role, c in roles.items()},
        "notes": rows.notes,
        "verdict": {"action": verdict.action, "sentence": str(verdict)},
        "saving": _saving(evaluation),
        "findings": [asdict(finding) for finding in findings(evaluation)],
        "decision": {
            **asdict(decision),
            "flags_nobody": decision.threshold == math.inf,
            "break_even_precision": decision.break_even,
        },
        "parts": {part.name.removesuffix(" rows"): _part(part) for part in evaluation.parts},
        "cost_curve": _records(evaluation.curve, "threshold"),
        "mistakes": [
            {**mistake, "details": details.get(mistake["line"], {})}
            for mistake in _records(mistakes, "line")
        ],
        "periods": None if evaluation.periods is None else _records(evaluation.periods, "period"),
        "slice_weaknesses": _weaknesses(evaluation.weaknesses),
        "slice_remarks": list(remarks(evaluation)),
        "discovery": search and {**vars(search), "found": _weaknesses(search.found)},
    }
    return json.dumps(_plain(report), indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def _saving(evaluation: Evaluation) -> dict[str, Any]:
    price, units = evaluation.price, evaluation.units
    return {
        **price.cheapest.to_dict(),
        "resampled": "row" if units is None else units.kind,
        "alternatives": price.table.drop("cheapest").to_dict("records"),
        "baseline_threshold": price.baseline_threshold,
        "allowing_for_the_choice": None if price.strict is None else price.strict.to_dict(),
        "by_cost_ratio": _records(price.curve, "ratio"),
    }


def _weaknesses(found: list[Weakness]) -> list[dict[str, Any]]:
    fields = ("kind", "column", "where", "n", "value", "reference", "excused")
    return [{name: getattr(weakness, name) for name in fields} for weakness in found]


def _part(part: Part) -> dict[str, Any]:
    return {
        "overall": part.overall.to_dict(),
        "lift": _lift(part.lift),
        "lift_by_weeks": part.lift_by_weeks and _lift(part.lift_by_weeks),
        "lift_by_groups": part.lift_by_groups and _lift(part.lift_by_groups),
        "slices": {name: _records(table, "slice") for name, table in part.slices.items()},
        "reliability": None if part.reliability is None else _records(part.reliability, "bin"),
        "reliability_by_slice": {
            name: _records(table, ["slice", "bin"])
            for name, table in part.reliability_by_slice.items()
        },
    }


def _lift(lift: Resampled) -> dict[str, Any]:
    table = lift.summary().rename({"a": "model", "b": "baseline"})
    return {**table.to_dict("index"), "note": lift.note}


def _records(table: pd.DataFrame, index: str | list[str]) -> list[dict[str, Any]]:
    return table.rename_axis(index).reset_index().to_dict("records")


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, np.integer):
        return int(value)
    return str(value) if isinstance(value, pd.Period) else value
