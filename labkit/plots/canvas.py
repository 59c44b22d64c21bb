"""The look that all charts share."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9"
GREY = "#595959"
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, "#E69F00")
MARKERS = ("o", "s", "^", "D", "v", "P")
DASHES = ("-", "--", "-.", ":")


def canvas(
    title: str, rows: int = 1, columns: int = 1, width: float = 7.5, height: float = 4.2
) -> tuple[Figure, list[Axes]]:
    """A titled figure and its panels. The title is also the figure's label, for alt text."""
    figure = Figure(figsize=(width, height), layout="constrained", facecolor="white")
    figure.suptitle(plain(title), x=0.01, ha="left", fontsize=13, fontweight="bold", wrap=True)
    figure.set_label(title)
    panels = list(figure.subplots(rows, columns, squeeze=False).flat)
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(color="#EBEBEB")
        panel.set_axisbelow(True)
    return figure, panels


def plain(label: object) -> str:
    """A label that matplotlib prints as it is, and does not read as mathematics."""
    return str(label).replace("$", r"\$")


def stamp(figure: Figure, source: str) -> Figure:
    """Write under a chart where its data came from."""
    figure.supxlabel(plain(source), x=0.99, ha="right", fontsize=8, color=GREY)
    return figure
