"""Charts of how far a number could have been different."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from numpy.typing import ArrayLike

from labkit.plots.canvas import (
    BLUE,
    COLOURS,
    GREY,
    ORANGE,
    canvas,
    legend_above,
    legend_below,
    plain,
)


def bootstrap(
    samples: Mapping[str, ArrayLike],
    ranges: Mapping[str, tuple[float, float]],
    label: str = "Lift",
    reference: tuple[float, str] | None = None,
    title: str = "How much would other orders change the result?",
) -> Figure:
    """A histogram of each named set of resampled values, with its interval from `ranges`."""
    figure, (axes,) = canvas(title)
    values = {name: pd.Series(np.asarray(v, dtype=float)).dropna() for name, v in samples.items()}
    edges = np.histogram_bin_edges(np.concatenate(list(values.values())), bins=30 * len(values))
    for (name, drawn), colour in zip(values.items(), COLOURS, strict=False):
        low, high = ranges[name]
        text = f"{plain(name)}: {low:.2f} to {high:.2f}"
        axes.hist(drawn, edges.tolist(), histtype="stepfilled", color=colour, alpha=0.6, label=text)
        axes.vlines([low, high], 0, 1, color=colour, transform=axes.get_xaxis_transform())
    if reference is not None:
        axes.axvline(reference[0], color=GREY, ls="--", label=plain(reference[1]))
    axes.set(xlabel=plain(label), ylabel="Resamples")
    legend_above(axes, 1)
    return figure


def intervals(tables: Mapping[str, pd.DataFrame], truth: float, label: str) -> Figure:
    """A panel for each named table of `low` and `high`, one line per simulated test set."""
    title = "Which intervals contain the true value?"
    figure, panels = canvas(title, 1, len(tables), height=4.8, share_x=True)
    for axes, (name, table) in zip(panels, tables.items(), strict=True):
        holds = ((table["low"] <= truth) & (truth <= table["high"])).to_numpy()
        for rows, colour, dash, text in (
            (holds, BLUE, "solid", "contains it"),
            (~holds, ORANGE, "dashed", "does not"),
        ):
            ends = table["low"][rows], table["high"][rows]
            axes.hlines(np.flatnonzero(rows) + 1, *ends, colour, ls=dash, label=text, lw=1.2)
        axes.axvline(truth, color="black", lw=1, label="true value")
        axes.set_title(f"{plain(name)}:\n{holds.sum()} of {len(table)} contain it", fontsize=10)
        axes.set(xlabel=plain(label), ylim=(0, len(table) + 1))
    panels[0].set_ylabel("Simulated test set")
    legend_below(panels[0])
    return figure


def saving_curves(
    tables: Mapping[str, pd.DataFrame], title: str = "At which costs does the model save money?"
) -> Figure:
    """A panel for each named table of `estimate`, `low` and `high`, indexed by cost ratio."""
    figure, panels = canvas(title, rows=len(tables), height=1.2 + 2.3 * len(tables), share_x=True)
    for axes, (name, table) in zip(panels, tables.items(), strict=True):
        band = table.index, table["low"], table["high"]
        axes.fill_between(*band, color=BLUE, alpha=0.2, lw=0, label="95% interval")
        axes.plot(table["estimate"], "o-", color=BLUE, label="estimate")
        axes.axhline(0, color=GREY, lw=1)
        axes.set(xscale="log", ylabel="Saving per order")
        axes.set_xticks(table.index, [f"{ratio:g}" for ratio in table.index])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.set_title(plain(name), loc="left", fontsize=10)
    panels[0].legend(frameon=False, loc="upper left")
    panels[-1].set_xlabel("Cost ratio: an average miss, in false alarms (log scale)")
    return figure
