"""The week's charts, drawn from the audit's tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from labkit import plots
from labkit.audit.arrays import Flags
from labkit.audit.calibration import is_miscalibrated
from labkit.audit.evaluation import Evaluation, Part
from labkit.audit.reading.predictions import Predictions
from labkit.audit.report.findings import miscalibrated_slices
from labkit.audit.report.phrases import ratio
from labkit.audit.report.slice_findings import named
from labkit.audit.slices import slice_name, twins
from labkit.audit.weaknesses import ALARMS, FLAGS_LACK, FLAGS_LOSE, MISSES, RANKING
from labkit.plots.canvas import BLUE, GREY, ORANGE, canvas, legend_above, percents, plain, shortened

MOST_BARS = 15
# Each panel's title, and the kinds of weakness that it shows.
_PANELS = {
    "recall": ("Recall", (MISSES, FLAGS_LACK)),
    "false_positive_rate": ("False positive\nrate", (ALARMS,)),
    "roc_auc": ("ROC AUC", (RANKING,)),
    "precision": ("Precision", (FLAGS_LOSE,)),
}


def short(name: object, width: int = 28) -> str:
    return shortened(slice_name(name), width)


def thresholds(evaluation: Evaluation) -> Iterator[Figure]:
    part, curve, chosen = evaluation.parts[0], evaluation.curve, evaluation.parts[0].threshold
    nobody, everybody = part.overall[["cost_nobody", "cost_everybody"]]
    title = f"Which threshold costs least on {part.name}?"
    yield plots.cost_curve(curve["cost"], nobody, everybody, chosen, "row", title)
    yield plots.threshold_trade(curve, f"What changes as the threshold rises, on {part.name}?")


def savings(evaluation: Evaluation) -> Figure:
    """The decision curve."""
    curve, decision = evaluation.savings.curve, evaluation.decision
    figure, (axes,) = canvas(f"Does the model pay at other costs, on {evaluation.parts[-1].name}?")
    places = np.arange(len(curve))
    axes.axhline(0, color=GREY, ls="--", label="the cheapest alternative")
    axes.vlines(places, curve["low"], curve["high"], color=BLUE, lw=5, alpha=0.3)
    axes.plot(places, curve["saving"], "o-", color=BLUE, label="saving, with its 95% interval")
    label = "at the example costs" if decision.assumed else "at your costs"
    axes.plot(
        len(curve) // 2, evaluation.savings.cheapest["saving"], "D", color=ORANGE, label=label
    )
    against = curve["against"].replace("everybody", "all")
    axes.set_xticks(places, [f"{ratio(r)}\n{name}" for r, name in against.items()], fontsize=9)
    axes.set_xlabel("Cost of a miss / cost of a false alarm,\nand the cheapest alternative there")
    axes.set_ylabel("Saving per row")
    legend_above(axes, 1)
    return figure


def slices(evaluation: Evaluation, column: str) -> Figure:
    """Both errors, the ranking and precision on the last part. Weak slices are always shown."""
    final = evaluation.parts[-1]
    table = final.slices[column]
    found = [weakness for weakness in named(evaluation) if weakness.column == column]
    weak = [weakness.place for weakness in found]
    largest = np.argsort(-table["n"].to_numpy(), kind="stable")
    shown = list(dict.fromkeys([*weak, *largest]))[:MOST_BARS]
    title = f"How is each slice of {short(column, 40)} served on {final.name}?"
    if len(table) > MOST_BARS:
        title += f" ({MOST_BARS} of {len(table):,}: any weak ones, then the largest)"
    else:
        shown.sort()
    figure, panels = canvas(title, columns=len(_PANELS), height=2.2 + 0.48 * len(shown))
    table, places, is_weak = table.iloc[shown], np.arange(len(shown)), np.isin(shown, weak)
    for axes, (name, (label, kinds)) in zip(panels, _PANELS.items(), strict=True):
        at_fault = {weakness.place for weakness in found if weakness.kind in kinds}
        colours = [ORANGE if place in at_fault else BLUE for place in shown]
        mark = final.break_even if name == "precision" else final.overall[name]
        axes.vlines([mark] * len(shown), places - 0.2, places + 0.2, color="black", lw=1)
        axes.hlines(places, table[f"{name}_low"], table[f"{name}_high"], colours, lw=2)
        axes.scatter(table[name], places, 22, colours, zorder=3, clip_on=False)
        axes.set(ylim=(len(shown) - 0.6, -0.75), yticks=[], facecolor="none")
        axes.set_title(label, fontsize=10)
        axes.set_xlim(*np.clip(axes.get_xlim(), 0, 1))
        axes.locator_params(axis="x", nbins=3)
        axes.tick_params(labelsize=9)
        axes.spines["left"].set_visible(False)
        axes.grid(visible=False)
        if name != "roc_auc":
            axes.xaxis.set_major_formatter(percents())
    from_left = panels[0].get_yaxis_transform()
    for place, (name, n) in enumerate(table["n"].items()):
        text = f"{plain(short(name, 36))} (n = {n:,}){': weak' * bool(is_weak[place])}"
        weight = "bold" if is_weak[place] else "normal"
        panels[0].text(0, place - 0.28, text, weight=weight, transform=from_left, in_layout=False)
    return figure


def reliability(evaluation: Evaluation) -> list[Figure]:
    """A chart for each part. If the first looks right overall, also its two furthest slices."""
    tables = {p.name: p.reliability for p in evaluation.parts if p.reliability is not None}
    studied = evaluation.parts[0]
    if studied.reliability is not None and not is_miscalibrated(studied.reliability):
        astray = list(miscalibrated_slices(studied).items())[:2]
        tables |= {short(name, 40): table for name, table in astray}
    return [plots.reliability({k: v}, "Share that were positive") for k, v in tables.items()]


def profile(rows: Predictions, threshold: float) -> Figure | None:
    """Missed and caught positives beside negatives with like scores, on up to three numbers."""
    return mistakes(rows, rows.scores.to_numpy() >= threshold)


def mistakes(rows: Predictions, flagged: Flags) -> Figure | None:
    positive = rows.y.to_numpy() == 1
    # Whole numbers that never repeat are ids.
    columns = [k for k, v in rows.amounts.items() if not v.is_unique or (v % 1 > 0).any()][:3]
    if not columns or positive.all() or not (positive & ~flagged).any():
        return None
    twin, groups = twins(positive, rows.scores), {}
    for name, chosen in {"missed": positive & ~flagged, "caught": positive & flagged}.items():
        if chosen.any():
            groups[name] = rows.amounts[chosen]
            groups[f"twins of {name}"] = rows.amounts.iloc[twin[chosen]]
    title = "Do positives differ from their twins, the negatives with like scores?"
    return plots.mistake_profile(groups, {name: short(name) for name in columns}, title)


def lifts(part: Part) -> Iterator[Figure]:
    """The resampled lifts, and the gain over the baseline if there is one."""
    draws, table = part.lift.draws, part.lift.summary()
    spread = f"How far could the lift on {part.name} move?"
    gain = "Does the model beat the baseline on the same resamples?"
    for names, label, mark, title in (
        ({"a": "model", "b": "baseline"}, "Lift", None, spread),
        ({"gain": "gain"}, "Gain in lift", (0, "no gain"), gain),
    ):
        if drawn := {name: key for key, name in names.items() if len(draws.get(key, ()))}:
            samples = {name: draws[key] for name, key in drawn.items()}
            ranges = {name: (table["low"][key], table["high"][key]) for name, key in drawn.items()}
            yield plots.bootstrap(samples, ranges, label, mark, title)


def periods(table: pd.DataFrame, break_even: float) -> Figure:
    period = table.index.name
    if period == "week":
        table = table.set_axis(table.index.start_time)
    title = f"Does flagging pay, {period} by {period}?"
    return plots.months(table, break_even, "positive_rate", "row", title)
