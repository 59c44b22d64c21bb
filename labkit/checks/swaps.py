"""Put right functions in place of a student's earlier ones, for the length of a check."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from functools import singledispatch
from types import FunctionType
from typing import Any

Function = Callable[..., Any]


@contextlib.contextmanager
def rebound(namespace: dict[str, Any], values: Mapping[str, Any]) -> Iterator[None]:
    """Give these names these values, and afterwards what they had."""
    before = {name: namespace[name] for name in values if name in namespace}
    namespace.update(values)
    try:
        yield
    finally:
        for name in values:
            namespace.pop(name, None)
        namespace.update(before)


@singledispatch
@contextlib.contextmanager
def swapped(namespace: Any, right: Mapping[str, Function]) -> Iterator[set[str]]:
    """Swap the functions in, and yield the set of those that get called."""
    called: set[str] = set()
    with contextlib.ExitStack() as undo:
        for name, function in noted(right, called).items():
            own = namespace.get(name)
            undo.enter_context(rebound(namespace, {name: function, f"_right_{name}": function}))
            if _is_plain(own, name, namespace):
                # An alias, a default argument or a partial holds the function and not its name.
                undo.callback(setattr, own, "__code__", own.__code__)
                forward = eval(f"lambda *args, **kwargs: _right_{name}(*args, **kwargs)")
                own.__code__ = forward.__code__
        yield called


def _is_plain(own: object, name: str, namespace: dict[str, Any]) -> bool:
    return (
        isinstance(own, FunctionType)
        and own.__name__ == name
        and own.__globals__ is namespace
        and not own.__closure__
    )


def noted(right: Mapping[str, Function], called: set[str]) -> dict[str, Function]:
    """The same functions, each of which adds its name to `called` when it is."""

    def noting(name: str) -> Function:
        def stand_in(*args: Any, **kwargs: Any) -> Any:
            called.add(name)
            return right[name](*args, **kwargs)

        return stand_in

    return {name: noting(name) for name in right}


class Helped:
    """A student's function that runs with stand-ins for the earlier ones that they are stuck on."""

    def __init__(self, own: Function, namespace: dict[str, Any], right: Mapping[str, Function]):
        self.__wrapped__, self.namespace, self.right = own, namespace, right

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with swapped(self.namespace, self.right):
            return self.__wrapped__(*args, **kwargs)


@singledispatch
def own_function(namespace: Any, name: str) -> Function | None:
    """What the student wrote under this name, without any help that it was lent."""
    function = namespace.get(name)
    if isinstance(function, Helped):
        return function.__wrapped__
    return function if callable(function) else None
