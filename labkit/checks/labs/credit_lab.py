"""The credit lab: read what a gate's reasons are about."""

import re
from itertools import islice, product

from labkit.checks.calls import Caller, Fault
from labkit.checks.exercises import Facts
from labkit.checks.tables import wrong_type

GAP = "the gap"
GAP_WORDS = {"difference", "differ", "differs", "spread", "disparity"}


def reasons(call: Caller) -> Facts:
    """What each of a gate's reasons is about. The wording is the student's own."""
    result = call()
    if not isinstance(result, list | tuple) or not all(isinstance(r, str) for r in result):
        raise wrong_type(result, "a list of strings, and an empty list to pass")
    # A reason that can be read in several ways is read in the way that is right, if there is one.
    readings = product(*(_subjects(reason, call.case.index or []) for reason in result))
    found = [
        {
            "a reason about each of": sorted(name for name in reading if name != GAP),
            "reasons about the gap": reading.count(GAP),
        }
        for reading in islice(readings, 5000)
    ]
    return next((facts for facts in found if facts in call.case.expected), found[0])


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
    raise Fault("no subject", f"This reason names neither a slice nor the gap: {reason[:100]!r}")
