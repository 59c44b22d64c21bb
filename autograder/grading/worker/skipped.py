"""What stands in a worker's namespace for a value that one of our statements would have made."""

from collections.abc import Callable
from typing import Any, NoReturn

ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow and or xor lshift rshift"
OTHER_USES = (
    "getattribute setattr delattr call getitem setitem delitem len iter next contains reversed "
    "bool int float complex index round trunc floor ceil abs neg pos invert hash str repr format "
    "bytes fspath dir eq ne lt le gt ge enter exit"
)
"""Python looks these up on the class, so `__getattribute__` alone would not see them."""


class Skipped:
    """Any use of it, by whatever path, calls `touched`."""

    def __init__(self, touched: Callable[[], NoReturn]) -> None:
        object.__setattr__(self, "touched", touched)


def _use(self: Skipped, *args: Any, **keywords: Any) -> NoReturn:
    touched: Callable[[], NoReturn] = object.__getattribute__(self, "touched")
    touched()


for _name in [*OTHER_USES.split(), *(side + x for x in ARITHMETIC.split() for side in ("", "r"))]:
    setattr(Skipped, f"__{_name}__", _use)
