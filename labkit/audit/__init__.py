"""Evaluate your own model's predictions: pandas in, pandas out.

`y` holds 0 and 1, or booleans. A row is flagged when `score >= threshold`. Arguments are matched
by position, whatever their index. An undefined value is NaN, with its reason in a `note`.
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
from labkit.audit.slices import by_period, by_slice, confident_mistakes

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
    "write_gate_config",
    "write_report",
]
