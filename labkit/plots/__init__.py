"""The week's charts. Each draws a table that you give it and returns a matplotlib Figure."""

from labkit.plots.canvas import stamp
from labkit.plots.decisions import cost_curve, reliability, threshold_trade
from labkit.plots.groups import before_after, boxes, mistake_profile, percentiles, slices
from labkit.plots.periods import alarms, lines, months
from labkit.plots.uncertainty import bootstrap, intervals

__all__ = [
    "alarms",
    "before_after",
    "bootstrap",
    "boxes",
    "cost_curve",
    "intervals",
    "lines",
    "mistake_profile",
    "months",
    "percentiles",
    "reliability",
    "slices",
    "stamp",
    "threshold_trade",
]
