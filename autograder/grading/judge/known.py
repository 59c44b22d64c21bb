"""Spare the judge from reading the same right result again for every student.

The function is always called. If its reply is, byte for byte, one that was judged right for this
very case, it is right again.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from autograder.grading.judge.remote import RemoteFunction
from labkit.checks.exercises import Case, Exercise
from labkit.checks.trials import Trial, trial

MOST_REPLIES = 100


@dataclass
class _Known:
    case: Case
    """Held, so that its id is not used again."""
    question: bytes = b""
    right: set[bytes] = field(default_factory=set)


_KNOWN: dict[tuple[int, bool], _Known] = {}


def expect(cases: Iterable[Case]) -> None:
    """Name cases that every student gets."""
    for case in cases:
        for watched in (False, True):
            _KNOWN.setdefault((id(case), watched), _Known(case))


@trial.register(RemoteFunction)
def _trial(
    function: RemoteFunction, exercise: Exercise, case: Case, watched: bool = False
) -> Trial:
    known = _KNOWN.get((id(case), watched)) or _Known(case)
    reply = function.remote.call(known.question) if known.question else b""
    if reply and _digest(reply) in known.right:
        return Trial(case, {}, [], None, {}, "")
    function = replace(function, first_reply=reply, exchanges=[])
    found = trial.dispatch(object)(function, exercise, case, watched)
    if len(function.exchanges) == 1 and function.exchanges[0][0]:
        known.question, reply = function.exchanges[0]
        if not (found.failed or found.slips) and len(known.right) < MOST_REPLIES:
            known.right.add(_digest(reply))
    return found


def _digest(reply: bytes) -> bytes:
    return hashlib.sha256(reply).digest()
