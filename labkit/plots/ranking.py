"""The ROC curve and the precision-recall curve."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from labkit.plots.canvas import COLOURS, DASHES, GREY, HALO, canvas, legend_below, percents, plain

POINTS = 200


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


def curves(
    tables: Mapping[str, pd.DataFrame],
    marked: Sequence[float] = (),
    title: str = "How well do the scores rank the orders?",
) -> Figure:
    """Both curves for each named table of `curve_points`, and `marked` thresholds on the first."""
    figure, (roc, pr) = canvas(title, columns=2)
    for (name, table), colour, dash in zip(tables.items(), cycle(COLOURS), cycle(DASHES)):
        false, true = np.r_[0, table["false_positive_rate"]], np.r_[0, table["recall"]]
        roc.plot(false, true, label=plain(name), color=colour, ls=dash, lw=2)
        pr.plot(table["recall"], table["precision"], color=colour, ls=dash, lw=2)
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
    legend_below(figure, roc)
    return figure
