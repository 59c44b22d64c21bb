"""The look that all charts share."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patheffects import withStroke
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9"
GREY = "#595959"
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, "#E69F00")
LINES = cycler(color=COLOURS, linestyle=["-", "--", "-.", ":", "-", "--"])
"""For a panel of several lines, which must also differ without their colours."""
HALO = [withStroke(linewidth=3, foreground="white")]
"""Keeps a label readable where a line runs under it."""
WIDTH = 5.4
"""In inches. Shrunk to a phone's screen, such a chart still has text about 9 pixels high."""


def canvas(
    title: str, rows: int = 1, columns: int = 1, height: float = 3.8, share_x: bool = False
) -> tuple[Figure, list[Axes]]:
    """A titled figure and its panels. The title is also the figure's label, for alt text."""
    layout = ConstrainedLayoutEngine(w_pad=0.08, h_pad=0.08)
    figure = Figure(figsize=(WIDTH, height), layout=layout, facecolor="white")
    figure.suptitle(plain(title), x=0.015, ha="left", fontsize=12, fontweight="bold", wrap=True)
    figure.set_label(title)
    body = figure.add_subfigure(figure.add_gridspec()[0])  # its legend stays above the `stamp`
    panels = list(body.subplots(rows, columns, sharex=share_x, squeeze=False).flat)
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(color="#EBEBEB")
        panel.set_axisbelow(True)
    return figure, panels


def legend_above(axes: Axes, columns: int = 2) -> None:
    """A legend that cannot cover the data, wherever the data lies."""
    axes.legend(
        frameon=False,
        ncols=columns,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        borderaxespad=0.1,
        borderpad=0.1,
        columnspacing=1,
    )


def legend_below(*panels: Axes) -> None:
    """One legend for panels that stand side by side."""
    handles = [handle for axes in panels for handle in axes.get_legend_handles_labels()[0]]
    panels[0].figure.legend(
        handles=handles, frameon=False, ncols=4, loc="outside lower center", columnspacing=1
    )


def plain(label: object) -> str:
    """A label that matplotlib prints as it is, and does not read as mathematics."""
    return str(label).replace("$", r"\$")


def shortened(name: str, width: int) -> str:
    """At most `width` characters. The middle goes: long names often differ only at their ends."""
    half = width // 2
    return name if len(name) <= width else f"{name[:half]}…{name[half + 1 - width :]}"


def percents() -> FuncFormatter:
    """Ticks such as 5% and 7.5%, never 5.0%."""
    return FuncFormatter(lambda share, _: f"{round(100 * share, 6) + 0:g}%")


def stamp(figure: Figure, source: str) -> Figure:
    """Write under a chart where its data came from."""
    figure.supxlabel(plain(source), x=0.985, ha="right", fontsize=8, color=GREY, wrap=True)
    return figure
