"""A student's own sample of the data: the same story, with figures that are theirs."""

import hashlib
import unicodedata

import numpy as np
import pandas as pd

PERCENT = 80
StudentId = str | int | None
"""An id as a student typed it. None, or nothing but spaces, stands for the whole data."""


def plain_id(student: StudentId) -> str:
    """The one spelling of an id: lower case, with no spaces around it."""
    typed = "" if student is None else str(student)
    return unicodedata.normalize("NFKC", typed).strip().casefold()


def sample(frame: pd.DataFrame, student: StudentId) -> pd.DataFrame:
    """This student's 80% of the rows, in their order and numbered from 0."""
    if not (name := plain_id(student)):
        return frame
    # A hash gives the same numbers everywhere. NumPy's generators may change between versions.
    stream = hashlib.shake_256(name.encode()).digest(8 * len(frame))
    ranked = np.argsort(np.frombuffer(stream, dtype="<u8"), kind="stable")
    return frame.iloc[np.sort(ranked[: len(frame) * PERCENT // 100])].reset_index(drop=True)


def source(origin: str, student: StudentId) -> str:
    """The line that says where data came from, and whose sample of it this is."""
    name = plain_id(student)
    return f"{origin}; {PERCENT}% sample for {name}" if name else origin
