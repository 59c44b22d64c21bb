"""What the README shows of the labs, taken from the labs themselves."""

import textwrap

import numpy as np
import pandas as pd

from autograder.checks import answers
from labkit.checks import Tutor
from labkit.checks.tutor import WORDS

EXERCISE = "cost_per_order"
SWAPPED = {"miss_cost * misses": "alarm_cost * misses", "alarm_cost * false": "miss_cost * false"}


def check_message() -> str:
    """What a student who has swapped the two costs is told, wrapped to fit a page."""
    namespace = {"__name__": "__main__", "np": np, "pd": pd}  # as in a student's notebook
    exec(answers.edited("lab", EXERCISE, SWAPPED), namespace)
    verdict = Tutor("lab", namespace).verdict(EXERCISE)
    text = f"{WORDS[verdict.outcome]}: `{EXERCISE}`\n\n{verdict.message}"
    return "\n".join(textwrap.fill(line, 90) for line in text.splitlines())
