"""Evaluate your own model's predictions: pandas in, pandas out.

`y` holds 0 and 1, or booleans. A row is flagged when `score >= threshold`. Arguments are matched
by position, whatever their index. An undefined value is NaN, with its reason in a `note`.
"""

from labkit.audit.bootstrap import compare
from labkit.audit.calibration import reliability
from labkit.audit.costs import choose_round_threshold, choose_threshold, cost_curve
from labkit.audit.evaluation import evaluate
from labkit.audit.gating import Rules, Verdict, gate
from labkit.audit.mistakes import confident_mistakes
from labkit.audit.reading.predictions import Predictions, read_predictions
from labkit.audit.report.files import write_report
from labkit.audit.report.findings import summary
from labkit.audit.slices import by_period, by_slice

__all__ = [
    "Predictions",
    "Rules",
    "Verdict",
    "by_period",
    "by_slice",
    "choose_round_threshold",
    "choose_threshold",
    "compare",
    "confident_mistakes",
    "cost_curve",
    "evaluate",
    "gate",
    "read_predictions",
    "reliability",
    "summary",
    "write_report",
]
