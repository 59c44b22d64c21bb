"""A bar on long work. The commands turn it on, and the library alone prints nothing."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Step = TypeVar("Step")
_ENABLED = ContextVar("progress", default=False)
_AFTER = 0.2  # seconds
MANY_ROWS = 50_000
"""With fewer, the work is over too soon to need a bar."""


@contextmanager
def enabled(wanted: bool = True) -> Iterator[None]:
    token = _ENABLED.set(wanted)
    try:
        yield
    finally:
        _ENABLED.reset(token)


def steps(items: Iterable[Step], what: str, total: int | None = None) -> Iterable[Step]:
    if not _ENABLED.get():
        return items
    from tqdm import tqdm

    look = "{desc} {percentage:3.0f}% |{bar:20}| {elapsed}"
    return tqdm(items, what, total, leave=False, delay=_AFTER, bar_format=look)
