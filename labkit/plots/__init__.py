"""The week's charts. Each draws a table that you give it and returns a matplotlib Figure."""

from labkit.plots.canvas import stamp
from labkit.plots.decisions import (
    cost_curve,
    curve_points,
    curves,
    flags_by_price,
    reliability,
    threshold_trade,
)
from labkit.plots.groups import before_after, mistake_profile, slice_overview, slices
from labkit.plots.periods import alarms, lines, months
from labkit.plots.uncertainty import bootstrap, intervals, saving_curves

__all__ = [
    "alarms",
    "before_after",
    "bootstrap",
    "cost_curve",
    "curve_points",
    "curves",
    "flags_by_price",
    "intervals",
    "lines",
    "mistake_profile",
    "months",
    "reliability",
    "saving_curves",
    "slice_overview",
    "slices",
    "stamp",
    "threshold_trade",
]
