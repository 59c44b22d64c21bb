"""A notebook in a worker, as the judge sees it. Nothing that comes from there is believed.

The checks treat a `Remote` as a namespace and a `RemoteFunction` as a function: their few ways to
touch either are redirected here.
"""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from autograder.grading.judge.given import Place
from autograder.grading.judge.processes import Worker
from autograder.grading.line import Broken, Line
from labkit.checks import calls, inspection, swaps


class Needs(BaseException):
    """The run touched a value of ours that was left out."""

    def __init__(self, place: Place) -> None:
        self.place = place


@dataclass(frozen=True)
class Failure:
    statement: str
    """Its first line. Empty for a syntax error, which stops the whole cell."""
    why: str
    binds: frozenset[str]


@dataclass(frozen=True)
class State:
    lacks: list[str]
    failures: dict[Place, Failure]
    defined: dict[str, int]
    undefined: set[str]
    shadowed: bool


class Remote:
    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self.place: Place | None = None
        """The statement that is running, if one is."""
        self.returned = 0
        """How many calls have ended since the clock was last started."""
        self.line = Line(worker.incoming, worker.outgoing, self._hear)
        self._in_cells = False

    def ask(self, request: str, *args: Any) -> Any:
        return self.line.ask(request, *args)

    def run(self, steps: list[tuple[Any, ...]]) -> None:
        self._in_cells = True
        self.ask("run", steps)
        self._in_cells, self.place = False, None

    def call(self, question: bytes) -> bytes:
        reply = self.line.exchange(question)
        self.returned += 1
        return reply

    def start_clock(self) -> None:
        self.returned = 0
        self.worker.next_step()

    def state(self) -> State:
        told = self.ask("state")
        try:
            return State(
                [str(cause) for cause in told["lacks"]],
                {
                    (int(cell), int(number)): Failure(str(text), str(why), frozenset(bound))
                    for cell, number, text, why, bound in told["failures"]
                },
                {name: int(cell) for name, cell in told["defined"].items()},
                set(told["undefined"]),
                bool(told["shadowed"]),
            )
        except Exception as error:
            raise Broken from error

    @contextlib.contextmanager
    def changed(self, request: str, *args: Any) -> Iterator[None]:
        self.ask(request, *args)
        yield
        self.ask("undo")  # not after an error: the run is then over

    def _hear(self, *note: Any) -> None:
        match note:
            case "step", int(cell), int(number) if self._in_cells:
                self.place = cell, number
                self.worker.next_step()
            case "needs", int(cell), int(number):
                raise Needs((cell, number))
            case _:
                raise Broken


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
