"""The charts of the lesson and of the slides, drawn from the recorded tables."""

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
from labkit.plots.groups import boxes

Chart = partial[Figure]
"""A call to `labkit.plots` that is not yet made, so that its arguments can be digested."""

FOLDER = Path("week-04/figures")
SLIDES = Path("solutions/slides/figures")
"""A tall chart is illegible on a slide, so the slides have their own, with one or two panels."""
DIGEST = "Drawn from"
ROUTES = ["across states", "within one state"]


def write(tables: Tables, root: Path) -> None:
    for path in _saved(root):
        (root / path).unlink()
    for path, chart in _charts(tables).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        picture, notes = io.BytesIO(), PngInfo()
        chart().savefig(picture, format="png", dpi=200 if path.parent == SLIDES else 140)
        notes.add_text(DIGEST, _digest(chart))
        # A palette makes the file a third of the size.
        small = Image.open(picture).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE)
        small.save(root / path, optimize=True, pnginfo=notes)


def stale(tables: Tables, root: Path) -> list[Path]:
    """The charts that are missing, left over, or drawn from other numbers or words.

    Pixels differ with fonts and versions, so each file carries a digest of what it was drawn from.
    """
    new, old = {path: _digest(chart) for path, chart in _charts(tables).items()}, {}
    for path in _saved(root):
        with Image.open(root / path) as picture:
            old[path] = picture.info.get(DIGEST, "")
    return [path for path in sorted({*new, *old}) if new.get(path) != old.get(path)]


def _saved(root: Path) -> list[Path]:
    return [f / path.name for f in (FOLDER, SLIDES) for path in (root / f).glob("*.png")]


def _digest(chart: Chart) -> str:
    def spelled(part: pd.DataFrame | pd.Series | Callable[..., Figure]) -> object:
        return part.__name__ if callable(part) else part.reset_index().to_dict("list")

    text = json.dumps([chart.args, chart.keywords], default=spelled)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _draw(source: str, plot: Callable[..., Figure], *args: object, **options: object) -> Figure:
    return plots.stamp(plot(*args, **options), source)


def _charts(tables: Tables) -> dict[Path, Chart]:
    lesson = _orders(tables) | _loans(tables)
    slides = {name: lesson[name] for name in ("cost", "bootstrap", "test-slices")} | _slides(tables)
    return {
        folder / f"{name}.png": chart
        for folder, charts in {FOLDER: lesson, SLIDES: slides}.items()
        for name, chart in charts.items()
    }


def _orders(t: Tables) -> dict[str, Chart]:
    chart = partial(partial, _draw, t["sources"].loc["orders", "text"])
    valid, interval = t["overall"].loc["valid"], t["by_orders"]
    names = {"a": "model", "b": "rule", "gain": "gain: model minus rule"}
    states = {"SP": "São Paulo", "RJ": "Rio de Janeiro", "MG": "Minas Gerais", "RO": "Rondônia"}
    return {
        "threshold": chart(plots.threshold_trade, t["curve"]),
        "curves": chart(
            plots.curves, {"model": t["points"], "baseline rule": t["rule_points"]}, [0.5, 0.7]
        ),
        "cost": chart(
            plots.cost_curve,
            t["curve"]["cost"],
            valid["cost_nobody"],
            valid["cost_everybody"],
            valid["threshold"],
            title="Which threshold costs least on validation?",
            baseline=t["against_rule"].loc["valid", "alternative_cost"],
        ),
        "reliability": chart(
            plots.reliability,
            {"With class weights": t["bins"], "Without class weights": t["equal_bins"]},
        ),
        "slices": chart(
            plots.slice_overview,
            t["slices"].loc[[*ROUTES, *states]].rename(index=states),
            late_orders.BREAK_EVEN,
            title="On validation, recall alone does not judge a slice",
        ),
        "test-slices": chart(
            plots.slice_overview,
            t["test_slices"].loc[ROUTES],
            late_orders.BREAK_EVEN,
            title="On test, the slice that looked best loses money",
        ),
        "mistakes": chart(
            boxes,
            {"late": t["late_side"], "on-time twin": t["twins"]},
            {
                "distance_km": "Distance (km)",
                "promised_days": "Days promised",
                "dispatch": "Days until the seller sent the parcel",
                "day": "Day of purchase (0 is 1 March)",
            },
            title="At the same score, late orders were sent later",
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
            title="From June, flagging loses money",
        ),
        "saving": chart(
            plots.saving_curves,
            {
                "Against flagging nobody": t["saving_over_nobody"],
                "Against the price rule": t["saving_over_price"],
            },
            title="How much does a threshold for each order save?",
        ),
    }


def _loans(t: Tables) -> dict[str, Chart]:
    chart = partial(partial, _draw, credit.SOURCE)
    return {
        "credit-reliability": chart(
            plots.reliability,
            {name: t["baseline_bins"].loc[name] for name in ("formal", "informal")},
            "Share that repaid",
            "Is the baseline calibrated in each segment?",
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


def _slides(t: Tables) -> dict[str, Chart]:
    orders = partial(partial, _draw, t["sources"].loc["orders", "text"])
    loans = partial(partial, _draw, credit.SOURCE)
    costs = t["months"][["cost", "cost_nobody"]].set_axis(["the model", "flag nobody"], axis=1)
    return {
        "reliability": orders(plots.reliability, {"With class weights": t["bins"]}),
        "mistakes": orders(
            boxes,
            {"late": t["late_side"], "on-time twin": t["twins"]},
            {"distance_km": "Distance (km)", "dispatch": "Days until the seller sent the parcel"},
            title="At the same score, late orders were sent later",
        ),
        "slices": orders(
            plots.slice_overview,
            t["slices"].loc[ROUTES],
            late_orders.BREAK_EVEN,
            title="On validation, recall alone does not judge a slice",
        ),
        "months": orders(
            plots.lines, costs, "Month", "Cost per order", "From June, flagging loses money"
        ),
        "credit-slices": loans(
            plots.slices,
            t["baseline"][["n", "recall"]],
            label="Share of the good payers who are approved",
            title="Which good payers get a loan?",
        ),
        "credit-fix": loans(
            plots.before_after,
            {"baseline": t["baseline"].drop("all"), "context-aware": t["fixed"].drop("all")},
            {"roc_auc": "ROC AUC", "misses": "Good payers rejected"},
            title="Who gains from the fix, and who loses?",
        ),
        "saving": orders(
            plots.saving_curves,
            {"Against the price rule": t["saving_over_price"]},
            title="How much does the model add?",
        ),
    }
