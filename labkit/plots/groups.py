"""Charts that set one group of cases beside another."""

from collections.abc import Iterable, Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from labkit.plots.canvas import BLUE, COLOURS, GREY, ORANGE, SKY, canvas, percents, plain

# Our names for the percentiles of a box, and matplotlib's.
BOX = {"p10": "whislo", "p25": "q1", "p50": "med", "p75": "q3", "p90": "whishi"}


def slices(
    table: pd.DataFrame,
    rate: str = "recall",
    label: str = "Recall: the share of late orders caught",
    overall: float | None = None,
    title: str = "Where does the model fail?",
    floor: float | None = None,
) -> Figure:
    """A bar for each row's `rate`, with its `n`, and its `positives`, `low` and `high` if there."""
    figure, (axes,) = canvas(title, height=1.9 + 0.42 * len(table))
    places, values = np.arange(len(table)), table[rate].to_numpy(dtype=float)
    axes.barh(places, values, height=0.62, color=SKY)
    ends = values
    if {"low", "high"} <= set(table.columns):
        axes.hlines(places, table["low"], table["high"], color="black", label="95% interval")
        ends = np.fmax(values, table["high"].to_numpy(dtype=float))
    for place, (value, end) in enumerate(zip(values, np.nan_to_num(ends), strict=True)):
        text = "undefined" if np.isnan(value) else f"{value:.0%}"
        behind = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.text(end + 0.012, place, text, va="center", fontsize=9, bbox=behind)
    if overall is not None:
        axes.axvline(overall, color=ORANGE, ls="--", label=f"overall: {overall:.0%}")
    if floor is not None:
        axes.axvline(floor, color=GREY, ls=":", label=f"must reach {floor:.0%}")
    sizes = [f"n = {n:,.0f}" for n in table["n"]]
    if "positives" in table:
        sizes = [f"{n}; {p:,.0f} positive" for n, p in zip(sizes, table["positives"], strict=True)]
    names = ["missing" if pd.isna(name) else plain(name) for name in table.index]
    axes.set_yticks(places, [f"{a}\n{b}" for a, b in zip(names, sizes, strict=True)], fontsize=9)
    axes.set(xlabel=plain(label), xlim=(0, 1.1), ylim=(len(table) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(percents())
    axes.grid(visible=False, axis="y")
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, fontsize=9)
    return figure


def mistake_profile(
    groups: Mapping[str, pd.DataFrame],
    columns: Mapping[str, str],
    title: str = "How do the missed orders differ from the caught ones?",
) -> Figure:
    """For each column (name: axis label), a box per group: the median and the middle half."""
    tables = {name: percentiles(frame, columns) for name, frame in groups.items()}
    return boxes(tables, columns, title)


def percentiles(frame: pd.DataFrame, columns: Iterable[str]) -> pd.DataFrame:
    """What `boxes` draws: a row for each column, with five percentiles and the frame's `n`."""
    table = frame[list(columns)].astype(float).quantile([0.1, 0.25, 0.5, 0.75, 0.9]).T
    return table.set_axis(list(BOX), axis="columns").assign(n=len(frame))


def boxes(tables: Mapping[str, pd.DataFrame], columns: Mapping[str, str], title: str) -> Figure:
    """A panel for each column (name: axis label), with a box per named table of `percentiles`."""
    figure, panels = canvas(title, 1, len(columns), width=max(6, 2.5 * len(columns)), height=4)
    names = [f"{plain(name)}\nn = {table['n'].max():,}" for name, table in tables.items()]
    for axes, (column, label) in zip(panels, columns.items(), strict=True):
        drawn = axes.bxp(
            [table.loc[column].rename(BOX).to_dict() for table in tables.values()],
            widths=0.6,
            showfliers=False,
            patch_artist=True,
            medianprops={"color": "black", "lw": 2},
        )
        for box, colour in zip(drawn["boxes"], cycle((ORANGE, BLUE)), strict=False):
            box.set(facecolor=(colour, 0.55))
        axes.set_xticks(range(1, len(names) + 1), names)
        axes.set_ylabel(plain(label))
        axes.set_ylim(bottom=0 if axes.dataLim.y0 >= 0 else None)
        axes.grid(visible=False, axis="x")
    key = "Line: median. Box: middle half. Whiskers: 10th to 90th percentile."
    # A blank title keeps the room. The key as a title would push the other panels aside.
    panels[0].set_title(" ", fontsize=9)
    panels[0].text(0, 1.04, key, transform=panels[0].transAxes, size=9, color=GREY, in_layout=False)
    return figure


def before_after(
    reports: Mapping[str, pd.DataFrame],
    columns: Mapping[str, str],
    title: str = "Who gains from the fix, and who pays?",
) -> Figure:
    """For each column (name: axis label), the same slices under each named model."""
    first = next(iter(reports.values()))
    inches = max(6, (1.2 + 0.9 * len(first)) * len(columns))
    figure, panels = canvas(title, 1, len(columns), width=inches)
    places, width = np.arange(len(first)), 0.8 / len(reports)
    names = [f"{plain(name)}\nn = {n:,.0f}" for name, n in first["n"].items()]
    for axes, (column, label) in zip(panels, columns.items(), strict=True):
        for step, (model, report) in enumerate(reports.items()):
            values = report.loc[first.index, column].astype(float)
            bars = axes.bar(
                places + step * width, values, width, color=COLOURS[step], label=plain(model)
            )
            axes.bar_label(bars, fmt="{:.2f}" if values.max() <= 1 else "{:,.0f}", fontsize=9)
        axes.set_xticks(places + width * (len(reports) - 1) / 2, names, fontsize=9)
        axes.set_ylabel(plain(label))
        axes.margins(y=0.28)
        axes.grid(visible=False, axis="x")
    panels[0].legend(frameon=False, loc="upper left", ncols=2, fontsize=9, columnspacing=1)
    return figure
