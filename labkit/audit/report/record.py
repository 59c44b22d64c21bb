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


def as_json(evaluation: Evaluation) -> str:
    rows, decision = evaluation.rows, evaluation.decision
    roles = {
        "label": rows.y,
        "score": rows.scores,
        "baseline": rows.baseline,
        "time": rows.dates,
        "split": rows.split,
    }
    mistakes = evaluation.mistakes[["mistake", "score"]]
    details = rows.details.loc[mistakes.index].to_dict("index")
    report = {
        "format": 1,
        "source": rows.source,
        "columns": {role: None if c is None else c.name for role, c in roles.items()},
        "notes": rows.notes,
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
    }
    return json.dumps(_plain(report), indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def _part(part: Part) -> dict[str, Any]:
    return {
        "overall": part.overall.to_dict(),
        "lift": _lift(part.lift),
        "lift_by_weeks": part.lift_by_weeks and _lift(part.lift_by_weeks),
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
