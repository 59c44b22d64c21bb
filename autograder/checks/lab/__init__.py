"""The checks of the Olist lab."""

from autograder.checks.lab.bootstrap import paired_bootstrap, percentile_interval
from autograder.checks.lab.costs import break_even_precision, cheapest_threshold, cost_per_order
from autograder.checks.lab.months import monthly_report
from autograder.checks.lab.reliability import reliability_table
from autograder.checks.lab.slices import slice_report, worst_mistakes
from autograder.checks.lab.thresholds import flag_top, threshold_table

__all__ = [
    "break_even_precision",
    "cheapest_threshold",
    "cost_per_order",
    "flag_top",
    "monthly_report",
    "paired_bootstrap",
    "percentile_interval",
    "reliability_table",
    "slice_report",
    "threshold_table",
    "worst_mistakes",
]
