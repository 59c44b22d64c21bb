"""Show tables and charts in a notebook, each chart marked with the source of its data."""

import io
from collections.abc import Callable

import pandas as pd
from IPython.display import Image, display
from matplotlib.figure import Figure

from labkit.plots import stamp


def viewer(source: str) -> Callable[..., None]:
    """A `show` function for one dataset. It rounds what it displays, never the data."""

    def show(*things: object) -> None:
        for thing in things:
            if isinstance(thing, Figure):
                picture = io.BytesIO()
                stamp(thing, source).savefig(picture, format="png", dpi=144)
                width = round(thing.get_figwidth() * 90)
                display(Image(picture.getvalue(), width=width, alt=f"Chart: {thing.get_label()}"))
            else:
                with pd.option_context("display.float_format", "{:,.3f}".format):
                    display(thing.to_frame() if isinstance(thing, pd.Series) else thing)

    return show
