"""The credit lab: read what a gate's reasons are about."""

import re

import numpy as np
from scipy.optimize import linear_sum_assignment

from labkit.checks.calls import Caller, Fault
from labkit.checks.exercises import Facts
from labkit.checks.tables import wrong_type

SEGMENTS, GAPS = "a reason about each of", "reasons about the gap"
GAP = "the gap"
GAP_WORDS = {"difference", "differ", "differs", "spread", "disparity"}


def reasons(call: Caller) -> Facts:
    """What each of a gate's reasons is about. The wording is the student's own."""
    result = call()
    if not isinstance(result, list | tuple) or not all(isinstance(r, str) for r in result):
        raise wrong_type(result, "a list of strings, and an empty list to pass")
    # A reason that can be read in several ways is read in the way that is right, if there is one.
    options = [_subjects(reason, call.case.index or []) for reason in result]
    for facts in call.case.expected:
        if _can_match(options, facts[SEGMENTS] + [GAP] * facts[GAPS]):
            return facts
    likeliest = [subjects[0] for subjects in options]
    return {SEGMENTS: sorted(name for name in likeliest if name != GAP), GAPS: likeliest.count(GAP)}


def _can_match(options: list[list[str]], subjects: list[str]) -> bool:
    """Whether each subject can be given a reason of its own, with no reason left over."""
    if len(options) != len(subjects):
        return False
    fits = np.array([s in own for own in options for s in subjects]).reshape(2 * [len(subjects)])
    return bool(fits[linear_sum_assignment(fits, maximize=True)].all())


def _subjects(reason: str, slices: list[str]) -> list[str]:
    """What a reason may be about, the likeliest first."""
    words = [word if word == "ALL" else word.lower() for word in re.findall("[A-Za-z]+", reason)]
    if {"gap", "gaps"} & set(words):
        return [GAP]
    named = list(dict.fromkeys(word for word in words if word in slices))
    segments = [name for name in named if name != "ALL"]
    gap = [GAP] if len(segments) > 1 or GAP_WORDS & set(words) else []
    if subjects := segments + gap or named:
        return subjects
    raise Fault("no subject", f"This reason does not name a segment or the gap: {reason[:100]!r}")
