"""The report's files: the page, the same figures as JSON, and the model card."""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labkit import card as cards
from labkit.audit.evaluation import Evaluation, Part
from labkit.audit.report import phrases
from labkit.audit.report.findings import findings
from labkit.audit.report.phrases import count
from labkit.audit.report.slice_findings import remarks
from labkit.audit.report.verdict import advice, other_costs
from labkit.audit.slices import Partition
from labkit.audit.weaknesses import Weakness


def write_report(evaluation: Evaluation, folder: str | Path, card: bool = True) -> list[Path]:
    """Write `report.html`, `report.json` and the card, and return their paths in that order.

    An edited `MODEL_CARD.md` is kept, and the new card is written beside it.
    """
    from labkit.audit.report.page import as_html  # matplotlib is slow to import

    folder = Path(folder).expanduser()
    texts = {"report.html": as_html(evaluation), "report.json": as_json(evaluation)}
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    saved = [cards.save(folder / "MODEL_CARD.md", model_card(evaluation))] if card else []
    return [*(folder / name for name in texts), *saved]


def model_card(evaluation: Evaluation) -> str:
    """The card as Markdown, with the figures filled in and the other rows left to do."""
    rows, parts, found = evaluation.rows, evaluation.parts, findings(evaluation)

    def about(*topics: str) -> list[str]:
        return [str(finding) for finding in found if finding.topic in topics]

    facts = {
        "What it predicts": [f"Column {rows.y.name}, from the score in column {rows.scores.name}."],
        "Data": [f"{rows.source}: {count(len(rows.y), 'row')} evaluated.", *rows.notes],
        "Split": phrases.split(evaluation),
        "Model": [*about("reliability"), *filter(None, [phrases.brier(parts[-1])])],
        "Performance": [phrases.performance(parts[-1]), *about("ranking")],
        "Where it fails": [*about("slices"), *remarks(evaluation)],
        "Decision": [
            str(advice(evaluation)),
            phrases.policy(evaluation),
            *map(phrases.cost, parts[:-1]),
            phrases.alternatives(evaluation),
            other_costs(evaluation),
            *about("decision"),
        ],
        "Before using it": about("periods"),
    }
    complete = ("Performance", "Where it fails", "Decision")
    filled = {
        name: _bullets(lines) + ("" if name in complete else f"\n\n*To do: {cards.ROWS[name]}*")
        for name, lines in facts.items()
        if lines
    }
    return cards.render(cards.plain(f"{rows.y.name}, from {rows.source}"), filled)


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {cards.plain(line)}" for line in lines)


def as_json(evaluation: Evaluation) -> str:
    """Nothing is rounded. An undefined value is null, beside its `note`."""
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
        "format": 2,
        "source": rows.source,
        "columns": {role: None if c is None else c.name for role, c in roles.items()},
        "notes": rows.notes,
        "verdict": {"action": verdict.action, "sentence": str(verdict)},
        "saving": _saving(evaluation),
        "findings": list(map(vars, findings(evaluation))),
        "decision": {
            **vars(decision),
            "threshold": evaluation.parts[0].threshold,
            "flags_nobody": decision.threshold == math.inf,
            "break_even_precision": evaluation.parts[-1].priced.break_even,
        },
        "parts": {part.name.removesuffix(" rows"): _part(part) for part in evaluation.parts},
        "cost_curve": _records(evaluation.curve, "threshold"),
        "mistakes": [
            {**mistake, "details": details.get(mistake["line"], {})}
            for mistake in _records(mistakes, "line")
        ],
        "periods": _records(evaluation.periods, "period"),
        "slice_weaknesses": _weaknesses(evaluation.weaknesses),
        "slice_remarks": list(remarks(evaluation)),
        "discovery": search
        and {**vars(search), "found": _weaknesses(search.found), "tables": _tables(search.slices)},
    }
    # JSON has no NaN or infinity, so they are read back as null.
    plain = json.loads(json.dumps(report, default=_plain), parse_constant=lambda _: None)
    return json.dumps(plain, indent=1, ensure_ascii=False) + "\n"


def _saving(evaluation: Evaluation) -> dict[str, Any]:
    savings, rule = evaluation.savings, evaluation.savings.baseline_threshold
    return {
        **savings.cheapest.to_dict(),
        "resampled": evaluation.unit,
        "alternatives": savings.table.drop("cheapest").to_dict("records"),
        "baseline_threshold": rule and rule * evaluation.rows.baseline_sign,
        "allowing_for_the_choice": savings.strict,
        "by_cost_ratio": _records(evaluation.by_ratio, "ratio"),
    }


def _weaknesses(found: list[Weakness]) -> list[dict[str, Any]]:
    fields = ("kind", "column", "where", "n", "value", "reference", "excused")
    return [{name: getattr(weakness, name) for name in fields} for weakness in found]


def _part(part: Part) -> dict[str, Any]:
    lift = part.lift.rename({"a": "model", "b": "baseline"})
    return {
        "threshold": part.threshold,
        "overall": part.overall,
        "lift": lift.to_dict("index") | {"resampled": part.lift_unit, **part.lift.attrs},
        "slices": _tables(part.slices),
        "reliability": _records(part.reliability, "bin"),
        "reliability_by_slice": {
            name: _records(table, ["slice", "bin"])
            for name, table in part.reliability_by_slice.items()
        },
    }


def _tables(divided: dict[str, Partition]) -> dict[str, Any]:
    return {column: _records(slices.table, "slice") for column, slices in divided.items()}


def _records(table: pd.DataFrame | None, index: str | list[str]) -> Any:
    return None if table is None else table.rename_axis(index).reset_index().to_dict("records")


def _plain(value: object) -> object:
    if isinstance(value, pd.Series):
        return value.to_dict()
    return value.item() if isinstance(value, np.generic) else str(value)
