"""The visible checks and hints. They hold small inputs and their right outputs, and no answer."""

from labkit.checks.tutor import Tutor

__all__ = ["Tutor"]
