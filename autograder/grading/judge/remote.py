"""A notebook in a worker, as the judge sees it. Nothing that comes from there is believed.

The checks treat a `Remote` as a namespace and a `RemoteFunction` as a function: their few ways to
touch either are redirected here.
"""

import contextlib
import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from autograder.grading.judge.process import Worker
from autograder.grading.line import Broken, Line
from labkit.checks import calls, inspection, swaps
from labkit.checks.exercises import Case, Exercise
from labkit.checks.trials import Trial, trial

MOST_REPLIES = 100
KEPT_BYTES = 5_000
"""The facts of a larger wrong result are not kept, for they would fill the judge's memory."""


class Remote:
    def __init__(self, worker: Worker, hear: Callable[..., None]) -> None:
        self.worker, self.line = worker, Line(worker.incoming, worker.outgoing, hear)
        self.ask = self.line.ask
        self.returned = 0
        """How many calls have ended since the clock was last started."""

    def value(self, name: str) -> Any:
        """One of the notebook's names as plain data, or None."""
        return self.ask("value", name)

    def call(self, question: bytes) -> bytes:
        reply = self.line.exchange(question)
        self.returned += 1
        return reply

    def start_clock(self) -> None:
        self.returned = 0
        self.worker.next_step()

    @contextlib.contextmanager
    def changed(self, request: str, *args: Any) -> Iterator[Any]:
        yield self.ask(request, *args)
        self.ask("undo")  # not after an error: the run is then over


@dataclass(frozen=True)
class RemoteFunction:
    remote: Remote
    name: str
    first_reply: bytes = b""
    """To use for the first call, which has been made already."""
    exchanges: list[tuple[bytes, bytes]] = field(default_factory=list)
    """Each call's question and reply. The question is empty if it cannot be asked again."""

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        raise TypeError("Call a student's function through labkit.checks.calls.")


@swaps.own_function.register
def _own_function(remote: Remote, name: str) -> RemoteFunction | None:
    return RemoteFunction(remote, name) if remote.ask("has_function", name) else None


@swaps.swapped.register(Remote)
@contextlib.contextmanager
def _swapped(remote: Remote, right: Mapping[str, swaps.Function]) -> Iterator[set[str]]:
    """The model answers stay here. The worker can call them only until they are taken back."""
    called: set[str] = set()
    lent = dict(right)
    stand_ins = {name: partial(_while_lent, lent, name) for name in right}
    with (
        remote.changed("swap", swaps.noted(stand_ins, called))
        if right
        else contextlib.nullcontext()
    ):
        yield called
        lent.clear()


def _while_lent(lent: Mapping[str, swaps.Function], name: str, /, *args: Any, **more: Any) -> Any:
    return lent[name](*args, **more)


@calls.invoke.register
def _invoke(function: RemoteFunction, given: dict[str, Any], *args: Any) -> calls.CallResult:
    question, repeatable = function.remote.line.question("call", function.name, given, *args)
    is_made = function.first_reply and not function.exchanges
    reply = function.first_reply if is_made else function.remote.call(question)
    function.exchanges.append((question if repeatable else b"", reply))
    match function.remote.line.result(reply):
        case result, list(changed), str(printed), [], str(def_line), str(warning):
            changed = [name for name in given if name in changed]
            return calls.CallResult(result, changed, printed, None, def_line, warning)
        case _, _, str(printed), [str(kind), str(sentence)], _, str(warning):
            return calls.CallResult(None, [], printed, calls.Fault(kind, sentence), "", warning)
    raise Broken


def _describe(question: str, function: RemoteFunction, *_: Any) -> Any:
    """What the worker says of a function's source changes a message, never a mark."""
    return function.remote.ask("describe", function.name, question)


for _question in inspection.QUESTIONS:
    _question.register(RemoteFunction, partial(_describe, _question.__name__))


@dataclass
class _Known:
    """Spares the judge from reading the same result again for every student.

    The function is always called. If its reply is, byte for byte, one that was judged for
    this very case, the verdict is the same.
    """

    case: Case
    """Held, so that its id is not used again."""
    question: bytes = b""
    verdicts: dict[bytes, Trial] = field(default_factory=dict)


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
    if reply and (verdict := known.verdicts.get(_digest(reply))):
        return verdict
    function = replace(function, first_reply=reply, exchanges=[])
    found = trial.dispatch(object)(function, exercise, case, watched)
    if len(function.exchanges) == 1 and function.exchanges[0][0]:
        known.question, reply = function.exchanges[0]
        if len(known.verdicts) < MOST_REPLIES:
            if not (found.failed or found.slips):
                known.verdicts[_digest(reply)] = Trial(case, {}, [], None, {}, "")
            elif len(reply) < KEPT_BYTES and not found.fault:
                known.verdicts[_digest(reply)] = found
    return found


def _digest(reply: bytes) -> bytes:
    return hashlib.sha256(reply).digest()
