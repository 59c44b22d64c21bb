"""The report as one HTML file that needs no script and no network."""

import base64
import functools
import io
import warnings

import jinja2
import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from labkit import plots
from labkit.audit.evaluation import Evaluation
from labkit.audit.report import charts, phrases
from labkit.audit.report.findings import findings
from labkit.audit.slices import slice_name


def as_html(evaluation: Evaluation) -> str:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("labkit.audit.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    rows, lines = evaluation.rows, evaluation.mistakes.index
    pages.filters |= {
        "percent": phrases.percent,
        "amount": phrases.amount,
        "multiple": phrases.multiple,
        "whole": "{:,}".format,
        "slice_name": slice_name,
        "data_uri": functools.partial(_data_uri, source=charts.short(rows.source, 60)),
    }
    days = [] if rows.dates is None else [rows.dates.loc[lines].dt.date]
    beside = pd.concat([rows.details.loc[lines], rows.slices.loc[lines], *days], axis=1)
    return pages.get_template("report.html").render(
        evaluation=evaluation,
        findings=findings(evaluation),
        beside=beside.loc[:, ~beside.columns.duplicated()],
        charts=charts,
        phrases=phrases,
    )


def _data_uri(figure: Figure, inches: float | None = None, *, source: str) -> str:
    """The chart as an SVG address, at its own width or drawn again at a phone's."""
    own_width = figure.get_figwidth()
    plots.stamp(figure, source).set_figwidth(inches or own_width)
    picture = io.BytesIO()
    # Text stays text, so the browser's fonts draw the scripts that matplotlib's font lacks.
    settings = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "labkit"})
    with settings, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
    figure.set_figwidth(own_width)
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
