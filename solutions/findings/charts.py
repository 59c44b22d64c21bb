"""The lesson's charts, drawn from the recorded tables."""

import hashlib
import io
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from findings import late_orders
from findings.record import Tables
from labkit import credit, plots

Chart = partial[Figure]
"""A call to `labkit.plots` that is not yet made, so that its arguments can be digested."""

FOLDER = Path("week-04/figures")
DIGEST = "Drawn from"
WITH_INTERVAL = {"recall_low": "low", "recall_high": "high"}


def write(tables: Tables, root: Path) -> None:
    (root / FOLDER).mkdir(parents=True, exist_ok=True)
    for path in (root / FOLDER).glob("*.png"):
        path.unlink()
    for name, chart in _charts(tables).items():
        picture, notes = io.BytesIO(), PngInfo()
        chart().savefig(picture, format="png", dpi=120)
        notes.add_text(DIGEST, _digest(chart))
        # A palette makes the file a third of the size.
        small = Image.open(picture).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE)
        small.save(root / FOLDER / name, optimize=True, pnginfo=notes)


def stale(tables: Tables, root: Path) -> list[Path]:
    """The charts that are missing, left over, or drawn from other numbers or words.

    Pixels differ with fonts and versions, so each file carries a digest of what it was drawn from.
    """
    new, old = {name: _digest(chart) for name, chart in _charts(tables).items()}, {}
    for path in (root / FOLDER).glob("*.png"):
        with Image.open(path) as picture:
            old[path.name] = picture.info.get(DIGEST, "")
    return [FOLDER / name for name in sorted({*new, *old}) if new.get(name) != old.get(name)]


def _digest(chart: Chart) -> str:
    def spelled(part: pd.DataFrame | pd.Series | Callable[..., Figure]) -> object:
        return part.__name__ if callable(part) else part.reset_index().to_dict("list")

    text = json.dumps([chart.args, chart.keywords], default=spelled)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _draw(source: str, plot: Callable[..., Figure], *args: object, **options: object) -> Figure:
    return plots.stamp(plot(*args, **options), source)


def _charts(tables: Tables) -> dict[str, Chart]:
    return {f"{name}.png": chart for name, chart in (_orders(tables) | _loans(tables)).items()}


def _orders(t: Tables) -> dict[str, Chart]:
    chart = partial(partial, _draw, t["sources"].loc["orders", "text"])
    valid, interval = t["overall"].loc["valid"], t["by_orders"]
    names = {"a": "model", "b": "rule", "gain": "gain: model minus rule"}
    states = {"SP": "São Paulo", "RJ": "Rio de Janeiro", "MG": "Minas Gerais", "RO": "Rondônia"}
    return {
        "threshold": chart(plots.threshold_trade, t["curve"]),
        "cost": chart(
            plots.cost_curve,
            t["curve"]["cost"],
            valid["cost_nobody"],
            valid["cost_everybody"],
            valid["threshold"],
            title="Which threshold costs least on validation?",
        ),
        "reliability": chart(
            plots.reliability,
            {"With class weights": t["bins"], "Without": t["unweighted_bins"]},
        ),
        "slices": chart(
            plots.slices,
            t["slices"].rename(index=states, columns=WITH_INTERVAL),
            overall=valid["recall"],
            title="On validation, the model misses lateness close to home",
        ),
        "mistakes": chart(
            plots.boxes,
            {"missed": t["missed"], "caught": t["caught"]},
            {
                "distance_km": "Distance (km)",
                "promised_days": "Promised window (days)",
                "days_late": "Days late",
            },
            title="Missed orders travel less far, and are less late",
        ),
        "bootstrap": chart(
            plots.bootstrap,
            {name: t["resamples"][key] for key, name in names.items()},
            {name: tuple(interval.loc[key, ["low", "high"]]) for key, name in names.items()},
            label="Lift on test, or gain in lift",
            reference=(0, "no gain"),
        ),
        "months": chart(
            plots.months,
            t["months"].rename(columns={"positive_rate": "late_rate"}),
            late_orders.BREAK_EVEN,
            title="From June, flagging costs more than doing nothing",
        ),
    }


def _loans(t: Tables) -> dict[str, Chart]:
    chart = partial(partial, _draw, credit.SOURCE)
    return {
        "credit-reliability": chart(
            plots.reliability,
            {name: t["baseline_bins"].loc[name] for name in ("formal", "informal")},
            "Share that repaid",
            "For whom can the baseline's score be read as a chance?",
        ),
        "credit-fix": chart(
            plots.before_after,
            {"baseline": t["baseline"].drop("all"), "context-aware": t["fixed"].drop("all")},
            {
                "roc_auc": "ROC AUC",
                "recall": "Share of good payers approved",
                "misses": "Good payers rejected",
            },
        ),
    }
