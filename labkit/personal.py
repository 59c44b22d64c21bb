"""A student's own sample of the data: the same story, with figures that are theirs."""

import hashlib
import unicodedata

import numpy as np
import pandas as pd

PERCENT = 80
StudentId = str | int | None
"""An id as a student typed it. An empty one means the whole data, and None the id in `use`."""

_in_use = ""


def use(student: StudentId) -> None:
    """From here on, `orders.load()` and `credit.load()` give this student's sample."""
    global _in_use
    _in_use = plain_id(student)
    if _in_use:
        print(f"Your id is {_in_use}. The cells below use your own {PERCENT}% sample of the data.")
    else:
        print("No id yet: type yours above. Until then, the figures below are not your own.")


def plain_id(student: StudentId) -> str:
    """The one spelling of an id: lower case, with no spaces around it."""
    typed = "" if student is None else str(student)
    return unicodedata.normalize("NFKC", typed).strip().casefold()


def whose(student: StudentId = None) -> str:
    """The plain id that a sample is drawn for."""
    return _in_use if student is None else plain_id(student)


def sample(frame: pd.DataFrame, student: StudentId = None) -> pd.DataFrame:
    """This student's 80% of the rows, in their order and numbered from 0."""
    if not (name := whose(student)):
        return frame
    # A hash gives the same numbers everywhere. NumPy's generators may change between versions.
    stream = hashlib.shake_256(name.encode()).digest(8 * len(frame))
    ranked = np.argsort(np.frombuffer(stream, dtype="<u8"), kind="stable")
    return frame.iloc[np.sort(ranked[: len(frame) * PERCENT // 100])].reset_index(drop=True)


def source(origin: str, student: StudentId = None) -> str:
    """The line that says where data came from. It omits the id, because markers see the charts."""
    return f"{origin}; personal {PERCENT}% sample" if whose(student) else origin
