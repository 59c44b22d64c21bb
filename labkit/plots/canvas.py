"""The look that all charts share."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patheffects import withStroke
from matplotlib.ticker import FuncFormatter

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9"
GREY = "#595959"
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, "#E69F00")
MARKERS = ("o", "s", "^", "D", "v", "P")
DASHES = ("-", "--", "-.", ":")
HALO = [withStroke(linewidth=3, foreground="white")]
"""Keeps a label readable where a line runs under it."""


def canvas(
    title: str,
    rows: int = 1,
    columns: int = 1,
    width: float = 7.5,
    height: float = 4.2,
    share_x: bool = False,
) -> tuple[Figure, list[Axes]]:
    """A titled figure and its panels. The title is also the figure's label, for alt text."""
    layout = ConstrainedLayoutEngine(w_pad=0.1, h_pad=0.08)
    figure = Figure(figsize=(width, height), layout=layout, facecolor="white")
    figure.suptitle(plain(title), x=0.015, ha="left", fontsize=13, fontweight="bold", wrap=True)
    figure.set_label(title)
    panels = list(figure.subplots(rows, columns, sharex=share_x, squeeze=False).flat)
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(color="#EBEBEB")
        panel.set_axisbelow(True)
    return figure, panels


def plain(label: object) -> str:
    """A label that matplotlib prints as it is, and does not read as mathematics."""
    return str(label).replace("$", r"\$")


def percents() -> FuncFormatter:
    """Ticks such as 5% and 7.5%, never 5.0%."""
    return FuncFormatter(lambda share, _: f"{round(100 * share, 6) + 0:g}%")


def stamp(figure: Figure, source: str) -> Figure:
    """Write under a chart where its data came from."""
    figure.supxlabel(plain(source), x=0.985, ha="right", fontsize=8, color=GREY)
    return figure
