"""Evaluate your own model's predictions: pandas in, pandas out.

`y` holds 0 and 1, yes and no, or booleans. A row is flagged when `score >= threshold`. A cost is a
number, or one for each row. `prevalence` is the real positive rate of rows that were sampled by
class. Arguments are matched by position, so Series with the same index in another order are
refused. An undefined value is NaN, with its reason in a `note`.
"""

from labkit.audit.bootstrap import compare
from labkit.audit.calibration import brier_score, reliability
from labkit.audit.costs import choose_round_threshold, choose_threshold, cost_curve
from labkit.audit.evaluation import evaluate
from labkit.audit.gating import Verdict, gate
from labkit.audit.reading.predictions import Predictions, read_predictions
from labkit.audit.report.files import model_card, write_report
from labkit.audit.report.findings import summary
from labkit.audit.rules import Rules, write_gate_config
from labkit.audit.savings import saving, saving_curve
from labkit.audit.slices import by_period, by_slice, confident_mistakes, twins

__all__ = [
    "Predictions",
    "Rules",
    "Verdict",
    "brier_score",
    "by_period",
    "by_slice",
    "choose_round_threshold",
    "choose_threshold",
    "compare",
    "confident_mistakes",
    "cost_curve",
    "evaluate",
    "gate",
    "model_card",
    "read_predictions",
    "reliability",
    "saving",
    "saving_curve",
    "summary",
    "twins",
    "write_gate_config",
    "write_report",
]
