"""Charts of decisions whose costs differ from order to order."""

from collections.abc import Mapping

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, StrMethodFormatter

from labkit.plots.canvas import BLUE, GREY, ORANGE, canvas, legend_above, percents, plain


def flags_by_price(
    table: pd.DataFrame, threshold: float, title: str = "Which orders are flagged?"
) -> Figure:
    """A dot for each row of `price`, `chance` and `flagged`, and one threshold to compare with."""
    figure, (axes,) = canvas(title, height=4.4)
    flagged = table["flagged"].astype(bool)
    for rows, colour, marker, name in (
        (table[~flagged], BLUE, "o", "not flagged"),
        (table[flagged], ORANGE, "^", "flagged"),
    ):
        label = f"{name} (n = {len(rows):,})"
        axes.plot(rows["price"], rows["chance"], marker, color=colour, ms=2, alpha=0.4, label=label)
    axes.axhline(threshold, color="black", ls="--", label=f"one threshold: {threshold:.1%}")
    axes.set(xscale="log", xlabel="Price in reais (log scale)")
    axes.set(yscale="log", ylabel="Probability of being late (log scale)")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.yaxis.set_major_formatter(percents())
    with rc_context({"legend.markerscale": 4}):
        legend_above(axes)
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
