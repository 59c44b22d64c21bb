"""Charts of scores on their way to decisions."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.plots.canvas import (
    BLUE,
    COLOURS,
    GREEN,
    GREY,
    HALO,
    MARKERS,
    ORANGE,
    canvas,
    percents,
    plain,
)


def threshold_trade(
    table: pd.DataFrame, title: str = "What changes as the threshold rises?"
) -> Figure:
    """`precision`, `recall` and `flagged` against the threshold, which is the table's index."""
    figure, (axes,) = canvas(title)
    table = table.sort_index()
    axes.plot(table["recall"], color=ORANGE, lw=2, ls="--", label="recall")
    axes.plot(table["precision"], color=BLUE, lw=2, label="precision")
    axes.plot(table["flagged"], color=GREY, ls=":", label="share flagged")
    axes.set(xlabel="Threshold", ylabel="Rate", ylim=(-0.02, 1.02))
    axes.yaxis.set_major_formatter(percents())
    axes.legend(frameon=False)
    return figure


def cost_curve(
    costs: pd.Series,
    nobody: float,
    everybody: float,
    chosen: float | None = None,
    unit: str = "order",
    title: str = "Which threshold costs least?",
) -> Figure:
    """Cost against the threshold (the index), beside the two policies that need no model."""
    figure, (axes,) = canvas(title)
    axes.plot(costs.sort_index(), color=BLUE, lw=2, label="flag by the model's score")
    axes.axhline(nobody, color=ORANGE, ls="--", label=f"flag nobody: {nobody:.3f}")
    axes.axhline(everybody, color=GREEN, ls=":", lw=2, label=f"flag everybody: {everybody:.3f}")
    if chosen is not None and chosen in costs.index:
        cost = costs.loc[chosen]
        axes.plot(chosen, cost, "o", color="black", label=f"threshold {chosen:.3g}: {cost:.3f}")
    axes.set(xlabel="Threshold", ylabel=f"Cost per {plain(unit)}")
    axes.set_ylim(bottom=0)
    axes.legend(frameon=False)
    return figure


def reliability(
    tables: Mapping[str, pd.DataFrame],
    outcome: str = "Share that were late",
    title: str = "Can a score be read as a probability?",
) -> Figure:
    """One panel for each named table of `n`, `mean_score` and `observed_rate`."""
    figure, panels = canvas(title, rows=len(tables), height=0.7 + 3.2 * len(tables))
    looks = zip(cycle(COLOURS), cycle(MARKERS))
    for axes, (name, table), (colour, marker) in zip(panels, tables.items(), looks, strict=False):
        # The probabilities of a rare event would otherwise all lie in one corner.
        top = 0.5 if table[["mean_score", "observed_rate"]].max(axis=None) < 0.4 else 1
        axes.plot([0, top], [0, top], color=GREY, ls=":", label="calibrated")
        points = table["mean_score"], table["observed_rate"]
        if len(table) > 1 and table["n"].max() <= 1.01 * table["n"].min():
            sizes = f"bins of about {table['n'].mean():,.0f} each"
        else:
            sizes = "bins, with their n"
            _label_sizes(axes, table)
        axes.plot(*points, color=colour, marker=marker, label=sizes)
        axes.set(xlabel="Mean score in the bin", ylabel=plain(outcome))
        axes.set(xlim=(-0.12 * top, 1.12 * top), ylim=(-0.12 * top, 1.12 * top))
        axes.set(xticks=np.linspace(0, top, 6), yticks=np.linspace(0, top, 6))
        axes.set_title(f"{plain(name)} (n = {table['n'].sum():,.0f})", fontsize=10)
        axes.yaxis.set_major_formatter(percents())
        axes.legend(frameon=False, loc="upper left")
    return figure


def _label_sizes(axes: Axes, table: pd.DataFrame) -> None:
    """Write each bin's n on the side away from the diagonal, and clear of the curve."""
    scores, rates = table["mean_score"], table["observed_rate"]
    flat = rates.max() - rates.min() < 0.3 * (scores.max() - scores.min())
    upright = len(table) > 6 and table["n"].max() >= 1000  # too long to stand side by side
    for score, rate, n in zip(scores, rates, table["n"], strict=True):
        side = 1 if (rate < 0.5 if upright else rate >= score) else -1
        axes.annotate(
            f"{n:,.0f}",
            (score, rate),
            (0, 7 * side) if flat else (-5 * side, 5 * side),
            textcoords="offset points",
            ha="center" if flat or upright else "right" if side > 0 else "left",
            va="bottom" if side > 0 else "top",
            rotation=90 if upright else 0,
            path_effects=HALO,
        )
