"""Put right functions in place of a student's earlier ones, for the length of a check."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from types import FunctionType
from typing import Any

Function = Callable[..., Any]


@contextlib.contextmanager
def swapped(namespace: dict[str, Any], right: Mapping[str, Function]) -> Iterator[set[str]]:
    """Swap the functions in, and yield the set of those that get called."""
    called: set[str] = set()
    with contextlib.ExitStack() as undo:
        for name, function in right.items():
            stand_in = _noted(function, name, called)
            own = namespace.get(name)
            for key in (name, f"_right_{name}"):
                if key in namespace:
                    undo.callback(namespace.__setitem__, key, namespace[key])
                else:
                    undo.callback(namespace.pop, key, None)
                namespace[key] = stand_in
            if _is_plain(own, name, namespace):
                # An alias, a default argument or a partial holds the function and not its name.
                undo.callback(setattr, own, "__code__", own.__code__)  # type: ignore[union-attr]
                forward = eval(f"lambda *args, **kwargs: _right_{name}(*args, **kwargs)")
                own.__code__ = forward.__code__  # type: ignore[union-attr]
        yield called


def _is_plain(own: object, name: str, namespace: dict[str, Any]) -> bool:
    return (
        isinstance(own, FunctionType)
        and own.__name__ == name
        and own.__globals__ is namespace
        and not own.__closure__
    )


def _noted(function: Function, name: str, called: set[str]) -> Function:
    def stand_in(*args: Any, **kwargs: Any) -> Any:
        called.add(name)
        return function(*args, **kwargs)

    return stand_in


class Helped:
    """A student's function that runs with stand-ins for the earlier ones that they are stuck on."""

    def __init__(self, own: Function, namespace: dict[str, Any], right: Mapping[str, Function]):
        self.__wrapped__, self.namespace, self.right = own, namespace, right

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with swapped(self.namespace, self.right):
            return self.__wrapped__(*args, **kwargs)


def own_function(namespace: dict[str, Any], name: str) -> Function | None:
    """What the student wrote under this name, without any help that it was lent."""
    function = namespace.get(name)
    if isinstance(function, Helped):
        return function.__wrapped__
    return function if callable(function) else None
