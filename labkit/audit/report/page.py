"""The report as one HTML file that needs no network."""

import base64
import html
import io
import re
import warnings

import jinja2
import matplotlib
import numpy as np
import pandas as pd
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from labkit import plots
from labkit.audit.evaluation import Evaluation
from labkit.audit.reading.predictions import Predictions
from labkit.audit.report import charts, phrases
from labkit.audit.report.findings import findings
from labkit.audit.report.slice_findings import explained_gaps, remarks
from labkit.audit.report.verdict import advice, other_costs
from labkit.audit.slices import slice_name
from labkit.slider import SCRIPT_HASH, Slider


# Text stays text, so the browser's fonts draw the scripts that matplotlib's font lacks. A title's
# place is fixed, because finding it takes long.
@matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "labkit", "axes.titley": 1})
def as_html(evaluation: Evaluation) -> str:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("labkit.audit.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    rows = evaluation.rows
    pages.filters |= {
        "percent": phrases.percent,
        "amount": phrases.amount,
        "multiple": phrases.multiple,
        "whole": "{:,}".format,
        "slice_name": slice_name,
        "with_options": _with_options,
        "picture": lambda figure: _data_uri(figure, charts.short(rows.source, 60)),
    }
    return pages.get_template("report.html").render(
        evaluation=evaluation,
        advice=advice(evaluation),
        other_costs=other_costs(evaluation),
        findings=findings(evaluation),
        remarks=list(remarks(evaluation)),
        gaps=list(explained_gaps(evaluation)),
        beside=_beside(rows, evaluation.mistakes.index),
        slider=_slider(evaluation).html,
        script_hash=SCRIPT_HASH,
        draw=charts,
        phrases=phrases,
    )


def _slider(evaluation: Evaluation) -> Slider:
    """It stops at the thresholds of the charts, so that all name the same one as the cheapest."""
    part, decision = evaluation.parts[0], evaluation.decision
    options, source = part.thresholds, f"{evaluation.rows.source}, {part.name}"
    step = np.diff(evaluation.curve.index).max(initial=0) or 1
    stops = np.append(evaluation.curve.index, float(f"{options.scores.max() + step:.3g}"))
    stops[-1] = max(stops[-1], np.nextafter(options.scores.max(), np.inf))  # it flags nobody
    curve, size = options.curve(stops := np.unique(stops)), part.overall["n"]
    if decision.prevalence is not None:
        size, source = 100_000, f"{source}, scaled to this n at the prevalence that was given"
    positives = size * part.overall["positive_rate"]
    caught = (positives * curve["recall"].fillna(0)).round().astype(int)
    alarms = (size * curve["flagged"] - positives * curve["recall"].fillna(0)).round().astype(int)
    start = int(np.searchsorted(stops[:-1], part.threshold))
    miss, alarm = options.rows.miss, options.rows.alarm
    # The slider knows one pair of costs, and no capacity.
    with_costs = bool(np.ptp(miss) == np.ptp(alarm) == 0) and decision.capacity is None
    counts = stops.tolist(), caught.tolist(), alarms.tolist()
    return Slider(*counts, start, float(miss[0]), float(alarm[0]), source, with_costs)


def _with_options(text: str) -> str:
    """HTML, with each option such as --cross set as code, so that no line breaks in it."""
    return re.sub(r"(?<= )--[a-z-]+(?: none)?", r"<code>\g<0></code>", html.escape(text))


def _beside(rows: Predictions, lines: pd.Index) -> pd.DataFrame:
    """What to show beside the mistakes. Long decimals are rounded, and ids stay as they are."""
    details = rows.details.loc[lines]
    for name, values in rows.amounts.loc[lines].items():
        rounded = values.map(lambda v: f"{v:,.2f}" if abs(v) >= 100 else f"{v:.4g}")
        details[name] = details[name].mask(
            (values % 1 > 0) & (details[name].str.len() > 8), rounded
        )
    days = [] if rows.dates is None else [rows.dates.loc[lines].dt.date]
    beside = pd.concat([details, rows.slices.loc[lines], *days], axis=1)
    return beside.loc[:, ~beside.columns.duplicated()]


def _data_uri(figure: Figure, source: str) -> str:
    plots.stamp(figure, source)
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        # `savefig` would draw the chart twice.
        FigureCanvasSVG(figure).print_svg(picture, metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
