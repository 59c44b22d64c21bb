"""Charts of change over time."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, DateFormatter
from matplotlib.figure import Figure

from labkit.plots.canvas import (
    BLUE,
    GREEN,
    GREY,
    LINES,
    ORANGE,
    canvas,
    legend_above,
    legend_below,
    percents,
    plain,
)


def months(
    table: pd.DataFrame,
    break_even: float,
    rate: str = "late_rate",
    unit: str = "order",
    title: str = "Does flagging save money in each month?",
) -> Figure:
    """`rate` and `precision` above, `cost` and `cost_nobody` below, for each row, with its `n`."""
    figure, (top, bottom) = canvas(title, rows=2, height=6, share_x=True)
    places = np.arange(len(table))
    top.plot(places, table["precision"], "o-", color=BLUE, label="precision")
    top.plot(places, table[rate], "s--", color=GREEN, label=plain(rate).replace("_", " "))
    top.axhline(break_even, color=GREY, ls=":", label=f"break-even precision: {break_even:.1%}")
    top.set_ylabel("Rate")
    top.set_ylim(bottom=0)
    top.yaxis.set_major_formatter(percents())
    bottom.bar(places - 0.2, table["cost"], 0.4, color=BLUE, label="flag by the model's score")
    bottom.bar(places + 0.2, table["cost_nobody"], 0.4, color=ORANGE, label="flag nobody")
    names = [plain(name).removesuffix(" 00:00:00") for name in table.index]
    fit = max(46 // (max(map(len, names), default=0) + 0.5), 1)  # as many as have room
    step = int(-(-len(table) // min(fit, 6)))
    sized = [f"{name}\n{n:,.0f}" for name, n in zip(names, table["n"], strict=True)]
    bottom.set_xticks(places[::step], sized[::step])
    bottom.set(xlabel="Period, and its n", ylabel=f"Cost per {plain(unit)}")
    legend_above(top)
    legend_above(bottom)
    return figure


def lines(
    table: pd.DataFrame,
    xlabel: str,
    ylabel: str,
    title: str,
    reference: tuple[float, str] | None = None,
    percent: bool = False,
) -> Figure:
    """A line for each column against the index, and a level to compare them with."""
    figure, (axes,) = canvas(title, height=4.2)
    for (name, values), look in zip(table.items(), LINES(), strict=False):
        axes.plot(values, lw=2, label=plain(name), **look)
    if reference is not None:
        axes.axhline(reference[0], color=GREY, lw=1, label=plain(reference[1]))
    if percent:
        axes.yaxis.set_major_formatter(percents())
    if isinstance(table.index, pd.DatetimeIndex):
        _date_ticks(axes)
    axes.set(xlabel=plain(xlabel), ylabel=plain(ylabel))
    longest = max(map(len, axes.get_legend_handles_labels()[1]))
    legend_above(axes, 3 if longest <= 13 else 2 if longest <= 20 else 1)
    return figure


def alarms(
    tables: Mapping[str, pd.DataFrame], title: str = "When does the monitor raise an alarm?"
) -> Figure:
    """A panel for each named table of `n`, `rate`, `low`, `high` and `alarm`, indexed by date."""
    figure, panels = canvas(title, rows=len(tables), height=1.4 + 2 * len(tables), share_x=True)
    for axes, (name, table) in zip(panels, tables.items(), strict=True):
        table = table.set_axis(pd.DatetimeIndex(table.index))
        band = table["low"].astype(float).clip(lower=0), table["high"].astype(float).clip(upper=1)
        axes.fill_between(table.index, *band, color="#D9D9D9", lw=0, label="expected range")
        axes.plot(table["rate"], ".-", color=BLUE, label="observed")
        rung = table["rate"][table["alarm"].astype(bool)]
        axes.plot(rung, "D", color=ORANGE, label="alarm")
        axes.set_title(f"{plain(name)} (n = {table['n'].sum():,.0f})", loc="left", fontsize=10)
        axes.set_ylabel("Rate")
        axes.yaxis.set_major_formatter(percents())
    _date_ticks(panels[-1])
    legend_below(panels[0])
    panels[-1].set_xlabel("The day on which the monitor looks")
    return figure


def _date_ticks(axes: Axes) -> None:
    days = np.ptp(axes.get_xlim())
    axes.xaxis.set_major_locator(AutoDateLocator(minticks=3, maxticks=6))
    axes.xaxis.set_major_formatter(DateFormatter("%d %b" if days < 300 else "%b %Y"))
