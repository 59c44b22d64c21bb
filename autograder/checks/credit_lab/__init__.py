"""The checks of the credit lab."""

from autograder.checks.credit_lab.calibration import calibration_by_slice
from autograder.checks.credit_lab.features import add_interactions
from autograder.checks.credit_lab.gate import evaluation_gate
from autograder.checks.credit_lab.rates import rate_under_mix, wilson_interval
from autograder.checks.credit_lab.slices import slice_report

__all__ = [
    "add_interactions",
    "calibration_by_slice",
    "evaluation_gate",
    "rate_under_mix",
    "slice_report",
    "wilson_interval",
]
