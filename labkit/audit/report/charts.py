"""The week's charts, drawn from the audit's tables."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from labkit import plots
from labkit.audit.arrays import Flags
from labkit.audit.calibration import is_miscalibrated
from labkit.audit.evaluation import Evaluation
from labkit.audit.reading.predictions import Predictions
from labkit.audit.report.findings import miscalibrated_slices
from labkit.audit.report.slice_findings import named
from labkit.audit.slices import slice_name, twins
from labkit.audit.weaknesses import ALARMS, FLAGS_LACK, FLAGS_LOSE, MISSES, RANKING
from labkit.plots.canvas import BLUE, ORANGE, canvas, percents, plain, shortened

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


def thresholds(evaluation: Evaluation) -> list[Figure]:
    part, curve, chosen = evaluation.parts[0], evaluation.curve, evaluation.parts[0].threshold
    nobody, everybody = part.overall[["cost_nobody", "cost_everybody"]]
    title = f"Which threshold costs least on {part.name}?"
    trade = plots.threshold_trade(curve, f"What changes as the threshold rises, on {part.name}?")
    return [plots.cost_curve(curve["cost"], nobody, everybody, chosen, "row", title), trade]


def savings(evaluation: Evaluation) -> Figure:
    """The decision curve. Its middle point is at the decision's own costs."""
    curve = evaluation.by_ratio.rename(lambda r: float(f"{r:.3g}"))
    whose = "the example" if evaluation.decision.assumed else "your"
    name = f"On {evaluation.parts[-1].name}; {whose} ratio is {curve.index[len(curve) // 2]:g}"
    figure = plots.saving_curves({name: curve.assign(estimate=curve["saving"])})
    figure.axes[0].set(xlabel="Cost of a miss / cost of a false alarm", ylabel="Saving per row")
    return figure


def slices(evaluation: Evaluation, column: str) -> Figure:
    """Both errors, the ranking and precision on the last part. Weak slices are always shown."""
    final = evaluation.parts[-1]
    table = final.slices[column].table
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
        mark = final.priced.break_even if name == "precision" else final.overall[name]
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


def profile(rows: Predictions, threshold: float, flagged: Flags | None = None) -> Figure | None:
    """Missed and caught positives beside negatives with like scores, on up to three numbers."""
    flagged = rows.scores.to_numpy() >= threshold if flagged is None else flagged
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


def periods(table: pd.DataFrame, break_even: float) -> Figure:
    period = table.index.name
    if period == "week":
        table = table.set_axis(table.index.start_time)
    title = f"Does flagging pay, {period} by {period}?"
    return plots.months(table, break_even, "positive_rate", "row", title)
