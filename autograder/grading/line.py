"""The line between a judge and a worker. Each end can call functions that the other has lent."""

import builtins
import json
import threading
from collections.abc import Callable, Iterable
from typing import IO, Any

from autograder.grading.plain import Codec
from labkit.checks.calls import Fault

MESSAGE_BYTES = 64 * 2**20


class Broken(BaseException):
    """The other end has gone, or sent what is no message. No `except Exception` may hide that."""


class Line:
    """A message is a call, its result, its error, or a note with no reply.

    It is one line, with JSON, a tab and a count, and then that many bytes of arrays. Each end
    starts with one function lent, as number 0.
    """

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes], first: Callable[..., Any]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._lent = [first]
        self._turn = threading.RLock()  # a student may call `metric` from several threads

    def ask(self, *args: Any) -> Any:
        return self._call(0, args, {})

    def note(self, *args: Any) -> None:
        with self._turn:
            self._write(self._message("note", args))

    def question(self, *args: Any) -> tuple[bytes, bool]:
        """The message that `ask` would send, and whether it is free of lent functions."""
        lent = len(self._lent)
        return self._message("call", (0, [], *args)), len(self._lent) == lent

    def exchange(self, question: bytes) -> bytes:
        """Send a call, and return its result's message unread."""
        with self._turn:
            self._write(question)
            return self.serve()

    def result(self, message: bytes) -> Any:
        match self._decoded(message):
            case "result", [value]:
                return value
        raise Broken

    def serve(self) -> bytes:
        """Answer calls until a result arrives."""
        while not (message := self._read()).startswith(b'["result"'):
            match self._decoded(message):
                case "call", [int(number), list(keys), *values] if 0 <= number < len(self._lent):
                    self._answer(self._lent[number], keys, values)
                case "note", args:
                    self._lent[0](*args)
                case "fault", [str(kind), str(text)]:
                    raise Fault(kind, text)
                case "error", [str(kind), str(text)]:
                    raise _error(kind, text)
                case _:
                    raise Broken
        return message

    def _call(self, number: int, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        values = number, list(keywords), *keywords.values(), *args
        return self.result(self.exchange(self._message("call", values)))

    def _answer(self, function: Callable[..., Any], keys: list[str], values: list[Any]) -> None:
        try:
            keywords = dict(zip(keys, values, strict=False))
            reply = self._message("result", [function(*values[len(keys) :], **keywords)])
        except Fault as fault:
            reply = self._message("fault", [fault.kind, str(fault)])
        except Exception as error:
            kind = next(k for k in type(error).__mro__ if k.__module__ == "builtins")
            reply = self._message("error", [kind.__name__, str(error)])
        self._write(reply)

    def _lend(self, function: Callable[..., Any]) -> int:
        self._lent.append(function)
        return len(self._lent) - 1

    def _borrow(self, number: int, name: str) -> Callable[..., Any]:
        def function(*args: Any, **keywords: Any) -> Any:
            return self._call(number, args, keywords)

        function.__name__ = name
        return function

    def _message(self, kind: str, values: Iterable[Any]) -> bytes:
        codec = Codec(self._lend, self._borrow)
        text = json.dumps([kind, codec.encode(values)])
        return f"{text}\t{len(codec.raw)}\n".encode() + codec.raw

    def _decoded(self, message: bytes) -> tuple[Any, list[Any]]:
        try:
            line, _, raw = message.partition(b"\n")
            kind, values = json.loads(line.rpartition(b"\t")[0].decode())
            return kind, Codec(self._lend, self._borrow, raw).decode(values)
        except Exception as error:
            raise Broken from error

    def _write(self, message: bytes) -> None:
        try:
            self._outgoing.write(message)
            self._outgoing.flush()
        except (OSError, ValueError) as error:
            raise Broken from error

    def _read(self) -> bytes:
        try:
            line = self._incoming.readline(MESSAGE_BYTES)
            count = int(line.rpartition(b"\t")[2])
            if not 0 <= count <= MESSAGE_BYTES - len(line):
                raise Broken
            return line + self._incoming.read(count)
        except (OSError, ValueError) as error:
            raise Broken from error


def _error(kind: str, text: str) -> Exception:
    """An error of the same built-in class, so that the caller can catch it as it would at home."""
    found = getattr(builtins, kind, None)
    simple = isinstance(found, type) and issubclass(found, Exception) and "Unicode" not in kind
    return found(text) if found and simple and "Group" not in kind else RuntimeError(text)
