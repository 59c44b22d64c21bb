"""Each lab's cases, hints and known mistakes, in a module or package named after the lab."""

from autograder.checks.answers import wrong_answers

__all__ = ["wrong_answers"]
