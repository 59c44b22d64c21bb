"""Charts of scores on their way to decisions: thresholds, costs, calibration and ranking."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter
from numpy.typing import ArrayLike

from labkit.plots.canvas import (
    BLUE,
    GREEN,
    GREY,
    HALO,
    LINES,
    ORANGE,
    PINK,
    canvas,
    legend_above,
    legend_below,
    percents,
    plain,
)
from labkit.plots.periods import lines

POINTS = 200


def threshold_trade(
    table: pd.DataFrame, title: str = "What changes as the threshold rises?"
) -> Figure:
    """`precision`, `recall` and `flagged` against the threshold, which is the table's index."""
    rates = table.sort_index()[["precision", "recall", "flagged"]]
    rates = rates.rename(columns={"flagged": "share flagged"})
    return lines(rates, "Threshold", "Rate", title, percent=True)


def cost_curve(
    costs: pd.Series,
    nobody: float,
    everybody: float,
    chosen: float | None = None,
    unit: str = "order",
    title: str = "Which threshold costs least?",
    baseline: float | None = None,
) -> Figure:
    """Cost against the threshold (the index), beside the costs of the policies with no model."""
    figure, (axes,) = canvas(title)
    axes.plot(costs.sort_index(), color=BLUE, lw=2, label="the model")
    axes.axhline(nobody, color=ORANGE, ls="--", label=f"flag nobody: {nobody:.3f}")
    axes.axhline(everybody, color=GREEN, ls=":", lw=2, label=f"flag everybody: {everybody:.3f}")
    if baseline is not None:
        axes.axhline(baseline, color=PINK, ls="-.", lw=2, label=f"baseline rule: {baseline:.3f}")
    if chosen is not None and chosen in costs.index:
        cost = costs.loc[chosen]
        axes.plot(chosen, cost, "o", color="black", label=f"threshold {chosen:.15g}: {cost:.3f}")
    axes.set(xlabel="Threshold", ylabel=f"Cost per {plain(unit)}")
    axes.set_ylim(bottom=0)
    legend_above(axes)
    return figure


def reliability(
    tables: Mapping[str, pd.DataFrame],
    outcome: str = "Share that were late",
    title: str = "Can a score be read as a probability?",
) -> Figure:
    """One panel for each named table of `n`, `mean_score` and `observed_rate`."""
    figure, panels = canvas(title, rows=len(tables), height=0.7 + 3.2 * len(tables))
    for axes, (name, table) in zip(panels, tables.items(), strict=True):
        # The probabilities of a rare event would otherwise all lie in one corner.
        top = 0.5 if table[["mean_score", "observed_rate"]].max(axis=None) < 0.4 else 1
        axes.plot([0, top], [0, top], color=GREY, ls=":", label="calibrated")
        axes.plot(table["mean_score"], table["observed_rate"], "o-", color=BLUE, label="a bin")
        if len(table) > 1 and table["n"].max() <= 1.01 * table["n"].min():
            sizes = f"about {table['n'].mean():,.0f} in each bin"
        else:
            sizes, labels = "in each bin:", table["n"].map("{:,.0f}".format)
            crowded = table["mean_score"].diff().min() < 0.025 * top * labels.map(len).max()
            axes.secondary_xaxis("top").set_ticks(
                table["mean_score"], labels, rotation=90 * crowded
            )
        axes.set_title(
            f"{plain(name)}: n = {table['n'].sum():,.0f}; {sizes}", fontsize=10, wrap=True
        )
        axes.set(xlabel="Mean score in the bin", ylabel=plain(outcome))
        axes.set(xticks=np.linspace(0, top, 6), yticks=np.linspace(0, top, 6))
        axes.yaxis.set_major_formatter(percents())
        axes.legend(frameon=False, loc="upper left")
    return figure


def curve_points(y: ArrayLike, scores: ArrayLike) -> pd.DataFrame:
    """What `curves` draws: `false_positive_rate`, `recall` and `precision`, by threshold."""
    from sklearn.metrics import roc_curve  # slow to import, and the commands do not need it

    false, true, thresholds = (part[1:] for part in roc_curve(y, scores, drop_intermediate=False))
    rate = np.asarray(y).mean()
    precision = rate * true / (rate * true + (1 - rate) * false)
    table = pd.DataFrame(
        {"false_positive_rate": false, "recall": true, "precision": precision},
        index=pd.Index(thresholds, name="threshold"),
    )
    step = -(-len(table) // POINTS)
    return table.iloc[(len(table) - 1) % step :: step]


def curves(tables: Mapping[str, pd.DataFrame], marked: Sequence[float] = ()) -> Figure:
    """Both curves for each named table of `curve_points`, and `marked` thresholds on the first."""
    figure, (roc, pr) = canvas("How well do the scores rank the orders?", columns=2)
    for (name, table), look in zip(tables.items(), LINES(), strict=False):
        false, true = np.r_[0, table["false_positive_rate"]], np.r_[0, table["recall"]]
        roc.plot(false, true, label=plain(name), lw=2, **look)
        pr.plot(table["recall"], table["precision"], lw=2, **look)
    first = next(iter(tables.values()))
    roc.plot([0, 1], [0, 1], color=GREY, ls=":", label="random scores")
    # When every case is flagged, precision is the positive rate.
    pr.axhline(first["precision"].iloc[-1], color=GREY, ls=":")
    for threshold in marked:
        row = first.iloc[np.abs(first.index - threshold).argmin()]
        for axes, point, offset in (
            (roc, (row["false_positive_rate"], row["recall"]), (-10, 5)),
            (pr, (row["recall"], row["precision"]), (6, 6)),
        ):
            axes.plot(*point, "o", color="black", label="a threshold" * (threshold == marked[0]))
            axes.annotate(
                f"{threshold:g}",
                point,
                offset,
                textcoords="offset points",
                ha="center",
                path_effects=HALO,
            )
    roc.set(xlabel="False positive rate", ylabel="Recall (true positive rate)")
    pr.set(xlabel="Recall", ylabel="Precision")
    for axes, name in ((roc, "ROC curve"), (pr, "Precision-recall curve")):
        axes.set_title(name, fontsize=10)
        axes.set(xlim=(-0.03, 1.03), ylim=(0, 1.03), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        axes.xaxis.set_major_formatter(percents())
        axes.yaxis.set_major_formatter(percents())
    roc.set_xlim(left=-0.14)  # room for the label of a high threshold
    legend_below(roc)
    return figure


def flags_by_price(table: pd.DataFrame, threshold: float) -> Figure:
    """A dot for each row of `price`, `chance` and `flagged`, and one threshold to compare with."""
    figure, (axes,) = canvas("Which orders are flagged?", height=4.4)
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
