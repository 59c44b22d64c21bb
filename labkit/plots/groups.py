"""Charts that set slices, or other groups of cases, beside each other."""

from collections.abc import Iterable, Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.plots.canvas import (
    BLUE,
    COLOURS,
    GREY,
    HALO,
    ORANGE,
    SKY,
    canvas,
    legend_above,
    legend_below,
    percents,
    plain,
    shortened,
)

# For each cost: how far its bar stands from the middle of the row, its colour and its name.
_COST_BARS = {"cost": (-0.12, BLUE, "the model"), "cost_nobody": (0.14, ORANGE, "flag nobody")}
PERCENTILES = {"p10": 0.1, "p25": 0.25, "p50": 0.5, "p75": 0.75, "p90": 0.9}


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
    rows = _row_labels(table, "positive")
    axes.set_yticks(places, [f"{plain(shortened(name, 22))}\n{size}" for name, size in rows])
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
        heading = f"{plain(shortened(name, max(50 - len(size), 12)))} ({size})"
        rate.text(0, place - 0.33, heading, fontweight="bold", in_layout=False)
    labels = f"{plain(positive).capitalize()} rate", "Recall", "ROC AUC\n(bar from 0.5)"
    for axes, label in zip(panels, [*labels, f"Cost\nper {plain(unit)}"], strict=True):
        longest = 1 if axes in (recall, auc) else axes.dataLim.x1 or 1
        axes.set(xlim=(0, 1.7 * longest), ylim=(len(table) - 0.6, -0.65))
        axes.set_title(label, loc="left", fontsize=10)
        axes.set_axis_off()
    legend_below(rate, cost)
    return figure


def _row_labels(table: pd.DataFrame, positive: str) -> list[tuple[str, str]]:
    """Each slice's name, and how much evidence it has."""
    names = ["missing" if pd.isna(name) else str(name) for name in table.index]
    sizes = [f"n = {n:,.0f}" for n in table["n"]]
    if "positives" in table:
        counts = zip(sizes, table["positives"], strict=True)
        sizes = [f"{size}; {count:,.0f} {plain(positive)}" for size, count in counts]
    return list(zip(names, sizes, strict=True))


def mistake_profile(
    groups: Mapping[str, pd.DataFrame],
    columns: Mapping[str, str],
    title: str = "How do missed and caught orders differ?",
) -> Figure:
    """For each column (name: axis label), a box per group: the median and the middle half."""
    tables = {name: percentiles(frame, columns) for name, frame in groups.items()}
    return boxes(tables, columns, title)


def percentiles(frame: pd.DataFrame, columns: Iterable[str]) -> pd.DataFrame:
    """What `boxes` draws: a row for each column, with five percentiles and the frame's `n`."""
    table = frame[list(columns)].astype(float).quantile(list(PERCENTILES.values())).T
    return table.set_axis(list(PERCENTILES), axis="columns").assign(n=len(frame))


def boxes(tables: Mapping[str, pd.DataFrame], columns: Mapping[str, str], title: str) -> Figure:
    """A panel for each column (name: axis label), with a box per named table of `percentiles`."""
    height = 1.1 + (0.65 + 0.35 * len(tables)) * len(columns)
    figure, panels = canvas(title, rows=len(columns), height=height)
    names = [f"{plain(name)}\nn = {table['n'].max():,}" for name, table in tables.items()]
    for axes, (column, label) in zip(panels, columns.items(), strict=True):
        for place, (table, colour) in enumerate(zip(tables.values(), cycle((ORANGE, BLUE)))):
            p10, p25, p50, p75, p90 = table.loc[column, list(PERCENTILES)]
            axes.hlines([place] * 2, [p10, p75], [p25, p90], color="black", lw=1)
            axes.barh(place, p75 - p25, 0.6, p25, color=(colour, 0.55), edgecolor="black")
            axes.vlines(p50, place - 0.3, place + 0.3, color="black", lw=2)
        axes.set_yticks(range(len(names)), names)
        axes.set(xlabel=plain(label), ylim=(len(names) - 0.5, -0.5))
        axes.set_xlim(left=0 if axes.dataLim.x0 >= 0 else None)
        axes.grid(visible=False, axis="y")
    key = "Thick line: median. Box: middle half.\nThin line: 10th to 90th percentile."
    panels[0].set_title(key, loc="left", fontsize=10, color=GREY)
    return figure


def before_after(
    reports: Mapping[str, pd.DataFrame],
    columns: Mapping[str, str],
    title: str = "Who is better off after the fix, and who is worse off?",
) -> Figure:
    """For each column (name: axis label), the same slices under each named model."""
    first = next(iter(reports.values()))
    height = 1.1 + (0.6 + 0.24 * len(first) * len(reports)) * len(columns)
    figure, panels = canvas(title, rows=len(columns), height=height)
    places, width = np.arange(len(first)), 0.8 / len(reports)
    names = [f"{plain(name)}\nn = {n:,.0f}" for name, n in first["n"].items()]
    for axes, (column, label) in zip(panels, columns.items(), strict=True):
        for step, (model, report) in enumerate(reports.items()):
            values = report.loc[first.index, column].astype(float)
            bars = axes.barh(
                places + step * width, values, width, color=COLOURS[step], label=plain(model)
            )
            axes.bar_label(bars, fmt="{:.2f}" if values.max() <= 1 else "{:,.0f}", padding=2)
        axes.set_yticks(places + width * (len(reports) - 1) / 2, names)
        axes.set_xlabel(plain(label))
        axes.invert_yaxis()
        axes.margins(x=0.15)
        axes.grid(visible=False, axis="y")
    legend_above(panels[0])
    return figure
