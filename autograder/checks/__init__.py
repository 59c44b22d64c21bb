"""Each lab's cases, hints and known mistakes, in a module or package named after the lab."""

from autograder.checks.answers import wrong_answers
from labkit.checks import probes, values
from labkit.checks.labs import credit_lab as _credit_readers
from labkit.checks.labs import drift_lab as _drift_readers

# Checks that were written for the first release name these two readers by these addresses.
vars(values)["reasons"], vars(probes)["replay"] = _credit_readers.reasons, _drift_readers.replay

__all__ = ["wrong_answers"]
