"""Charts with a row for each slice."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.plots.canvas import (
    BLUE,
    GREY,
    HALO,
    ORANGE,
    SKY,
    canvas,
    legend_above,
    legend_below,
    percents,
    plain,
)

# For each cost: how far its bar stands from the middle of the row, its colour and its name.
_COST_BARS = {"cost": (-0.12, BLUE, "the model"), "cost_nobody": (0.14, ORANGE, "flag nobody")}


def slices(
    table: pd.DataFrame,
    rate: str = "recall",
    label: str = "Recall: the share of late orders caught",
    overall: float | None = None,
    title: str = "Does the rate differ between slices?",
    floor: float | None = None,
) -> Figure:
    """Each row's `rate` and `n`, and its `positives` if there. With `low` and `high`, its interval.

    A rate alone is a bar. A rate with an interval is a dot on a line, with its value over the dot.
    """
    figure, (axes,) = canvas(title, height=1.9 + 0.45 * len(table))
    places, values = np.arange(len(table)), table[rate].to_numpy(dtype=float)
    texts = ["undefined" if np.isnan(value) else f"{value:.0%}" for value in values]
    if {"low", "high"} <= set(table.columns):
        axes.hlines(places, table["low"], table["high"], color=BLUE, lw=2, label="95% interval")
        axes.plot(values, places, "o", color=BLUE, clip_on=False)
        for place, value, text in zip(places, np.nan_to_num(values), texts, strict=True):
            side = "left" if value < 0.05 else "center"
            axes.text(value, place - 0.12, text, ha=side, va="bottom", path_effects=HALO)
    else:
        bars = axes.barh(places, np.nan_to_num(values), height=0.62, color=SKY)
        axes.bar_label(bars, texts, padding=3, path_effects=HALO)
    if overall is not None:
        axes.axvline(overall, color=ORANGE, ls="--", label=f"overall: {overall:.0%}")
    if floor is not None:
        axes.axvline(floor, color=GREY, ls=":", label=f"must reach {floor:.0%}")
    axes.set_yticks(places, [f"{name}\n{size}" for name, size in _row_labels(table, "positive")])
    axes.set(xlabel=plain(label), xlim=(0, 1.15), ylim=(len(table) - 0.5, -0.7))
    axes.set_xticks(np.linspace(0, 1, 5))
    axes.xaxis.set_major_formatter(percents())
    axes.grid(visible=False, axis="y")
    if axes.get_legend_handles_labels()[0]:
        legend_above(axes, 1)
    return figure


def slice_overview(
    table: pd.DataFrame,
    break_even: float,
    title: str = "How good is the model on each slice?",
    unit: str = "order",
    positive: str = "late",
) -> Figure:
    """For each row of an `audit.by_slice` table: its positive rate, recall, ROC AUC and cost."""
    figure, panels = canvas(title, columns=4, height=1.9 + 0.68 * len(table))
    rate, recall, auc, cost = panels
    places = np.arange(len(table))

    def bars(axes: Axes, column: str, style: str, lengths: pd.Series, clear_of: float = 0) -> None:
        shift, colour, name = _COST_BARS.get(column, (0, SKY, ""))
        axes.barh(places + shift, lengths.fillna(0), 0.24, color=colour, label=name)
        ends = np.fmax(lengths, clear_of)
        for place, end, value in zip(places + shift, ends, table[column], strict=True):
            text = "undefined" if pd.isna(value) else style.format(value)
            axes.annotate(text, (end, place), (3, 0), textcoords="offset points", va="center")

    bars(rate, "positive_rate", "{:.1%}", table["positive_rate"], clear_of=break_even)
    bars(recall, "recall", "{:.0%}", table["recall"])
    bars(auc, "roc_auc", "{:.2f}", 2 * (table["roc_auc"] - 0.5).clip(lower=0))
    for column in _COST_BARS:
        bars(cost, column, "{:.2f}", table[column])
    mark = f"break-even: {break_even:.1%}"
    rate.vlines([break_even] * len(table), places - 0.22, places + 0.22, "black", label=mark)
    for place, (name, size) in enumerate(_row_labels(table, positive)):
        rate.text(0, place - 0.33, f"{name} ({size})", fontweight="bold", in_layout=False)
    labels = f"{plain(positive).capitalize()} rate", "Recall", "ROC AUC\n(bar from 0.5)"
    for axes, label in zip(panels, [*labels, f"Cost\nper {plain(unit)}"], strict=True):
        longest = 1 if axes in (recall, auc) else axes.dataLim.x1 or 1
        axes.set(xlim=(0, 1.7 * longest), ylim=(len(table) - 0.6, -0.65))
        axes.set_title(label, loc="left", fontsize=10)
        axes.set_axis_off()
    legend_below(figure, rate, cost)
    return figure


def _row_labels(table: pd.DataFrame, positive: str) -> list[tuple[str, str]]:
    """Each slice's name, and how much evidence it has."""
    names = ["missing" if pd.isna(name) else plain(name) for name in table.index]
    sizes = [f"n = {n:,.0f}" for n in table["n"]]
    if "positives" in table:
        counts = zip(sizes, table["positives"], strict=True)
        sizes = [f"{size}; {count:,.0f} {plain(positive)}" for size, count in counts]
    return list(zip(names, sizes, strict=True))
