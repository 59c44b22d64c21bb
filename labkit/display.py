"""Show tables and charts in a notebook, each chart marked with the source of its data."""

import io
import warnings
from collections.abc import Callable

import pandas as pd
from IPython.display import Image, display
from matplotlib.figure import Figure
from matplotlib.text import Text

from labkit.plots import stamp


def viewer(source: str) -> Callable[..., None]:
    """A `show` function for one dataset. It rounds what it displays, never the data."""
    # pandas 2, which Colab has, prints this in red under right answers that group by bands.
    warnings.filterwarnings("ignore", "The default of observed=False", FutureWarning)

    def show(*things: object) -> None:
        for thing in things:
            if isinstance(thing, Figure):
                _show_chart(stamp(thing, source))
            else:
                with pd.option_context("display.float_format", "{:,.3f}".format):
                    display(thing.to_frame() if isinstance(thing, pd.Series) else thing)

    return show


def _show_chart(figure: Figure) -> None:
    picture = io.BytesIO()
    # The marking page reads the chart's words, to see which figures a student had on the screen.
    words = "\n".join(text.get_text() for text in figure.findobj(Text))
    figure.savefig(picture, format="png", dpi=144, metadata={"Description": words})
    # IPython 7, which Colab has, takes no `alt` argument.
    about = {"width": round(figure.get_figwidth() * 90), "alt": f"Chart: {figure.get_label()}"}
    display(Image(picture.getvalue(), metadata=about))
