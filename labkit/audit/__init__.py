"""Evaluate your own model's predictions: pandas in, pandas out."""

from labkit.audit.bootstrap import compare
from labkit.audit.costs import choose_threshold, cost_curve

__all__ = ["choose_threshold", "compare", "cost_curve"]
