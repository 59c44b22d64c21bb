"""The checks of the drift lab."""

from autograder.checks.drift_lab.blocks import block_bootstrap
from autograder.checks.drift_lab.labels import known_labels
from autograder.checks.drift_lab.monitor import drift_alarm
from autograder.checks.drift_lab.replay import replay_policy

__all__ = ["block_bootstrap", "drift_alarm", "known_labels", "replay_policy"]
