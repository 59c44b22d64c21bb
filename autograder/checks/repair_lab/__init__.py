"""The checks of the repair lab."""

from autograder.checks.repair_lab.chances import brier_score, undo_class_weights
from autograder.checks.repair_lab.own_costs import flag_by_cost, saving_curve
from autograder.checks.repair_lab.past import past_rate
from autograder.checks.repair_lab.rolling import rolling_splits

__all__ = [
    "brier_score",
    "flag_by_cost",
    "past_rate",
    "rolling_splits",
    "saving_curve",
    "undo_class_weights",
]
