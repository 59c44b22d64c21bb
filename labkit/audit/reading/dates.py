"""Turn a column of text into days. The time of day and its zone are left as written, and unused."""

import re
from datetime import datetime

import numpy as np
import pandas as pd

from labkit.audit.reading.cells import refuse, refuse_missing
from labkit.errors import InputError

ORDERS = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y"), "ymd": ("%y %m %d",)}
_CLEAR = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y")
_MONTHS = ("%Y %m", "%m %Y", "%b %Y", "%Y %b")
_TIME = (
    r"(?:t|\b)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\.?)?"
    r" ?(?:z|utc|gmt|bst|[cew]es?t|[ecmp][sd]t)? ?(?:[+-]\d\d(?::?\d\d)?)?(?: utc)?"
)
_COMPACT = r"^(\d{8})[t _-]?\d{4}(?:\d\d(?:[.,]\d+)?)?(?:z|[+-]\d\d(?::?\d\d)?)?$"
_WORDS = r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b"


def days(cells: pd.Series, order: str | None) -> tuple[pd.Series, list[str]]:
    """Each row's day, and a note if numbers were read as days."""
    if order is not None and order not in ORDERS:
        raise InputError(f"The date order must be one of {', '.join(ORDERS)}, not {order!r}.")
    refuse_missing(cells, "date")
    each, spellings = pd.factorize(cells)
    text = pd.Series(spellings).str.lower().str.replace("[\u00a0\u202f]", " ", regex=True)
    if counted := _counted(text):
        found, kind = counted
        found = found.dt.floor("D").take(each).set_axis(cells.index).rename(cells.name)
        return found, [f"Column {cells.name!r} was read as {kind}."]
    text = text.str.replace(_COMPACT, r"\1", regex=True).str.replace(_TIME, " ", regex=True)
    codes, distinct = pd.factorize(text)
    codes = codes[each]
    if len(distinct) > 100_000:
        raise InputError(f"Column {cells.name!r} does not hold dates: it has {cells.iloc[0]!r}.")
    readings = {
        name: np.array([_day(written, name) for written in distinct], "datetime64[s]")[codes]
        for name in ([order] if order else ORDERS)
    }
    best = min(readings.values(), key=lambda reading: np.isnat(reading).sum())
    remedy = "Write every date in one way, such as 2024-01-31. Numbered periods can be a --slice."
    refuse(cells, np.isnat(best), f"is not a date{f' in {order} order' if order else ''}", remedy)
    possible = {name: reading for name, reading in readings.items() if not np.isnat(reading).any()}
    differ = np.any([reading != best for reading in possible.values()], axis=0)
    remedy = f"Give the order of day, month and year: --date-order {' or '.join(possible)}."
    refuse(cells, differ, "could be more than one date", remedy)
    return pd.Series(best, cells.index, name=cells.name), []


def _counted(text: pd.Series) -> tuple[pd.Series, str] | None:
    """Dates kept as a count since some origin. Each range covers about 1982 to 2064."""
    if not text.str.fullmatch(r"[0-9]{5,13}(?:[.,][0-9]+)?").all():
        return None
    counts = text.str.replace(",", ".").astype(float)
    for low, high, unit, origin, kind in (
        (30_000, 60_000, "D", "1899-12-30", "a spreadsheet's day numbers"),
        (4e8, 3e9, "s", "unix", "Unix seconds, in UTC"),
        (4e11, 3e12, "ms", "unix", "Unix milliseconds, in UTC"),
    ):
        if counts.between(low, high).all():
            return pd.to_datetime(counts, unit=unit, origin=origin), kind
    return None


def _day(written: str, order: str) -> datetime | None:
    written = re.sub(r"^(\d{4})(\d\d)(\d\d)?$", r"\1 \2 \3", re.sub(_WORDS, " ", written).strip())
    # Separators become spaces and month names three letters, so that a few formats cover them all.
    words = [word[:3] if word.isalpha() else word for word in re.findall(r"\d+|[a-z]+", written)]
    for pattern in (*_CLEAR, *ORDERS[order], *_MONTHS):
        try:
            day = datetime.strptime(" ".join(words), pattern)
        except ValueError:
            continue
        if 1900 <= day.year <= 2200:
            return day
    return None
