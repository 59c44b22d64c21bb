"""Charts that set one group of cases beside another."""

from collections.abc import Iterable, Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from labkit.plots.canvas import BLUE, COLOURS, GREY, ORANGE, canvas, legend_above, plain

PERCENTILES = {"p10": 0.1, "p25": 0.25, "p50": 0.5, "p75": 0.75, "p90": 0.9}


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
