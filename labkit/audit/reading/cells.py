"""Turn a column of text into numbers, labels, names or days. No value is skipped."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa

from labkit.audit.reading.columns import fold, may_be_split, names_a_split, part_named
from labkit.errors import InputError

MAX_SLICES = 1_000
FEW_VALUES = 12
"""A column with no more numbers than this has a slice for each."""
MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "\\n", "?", "-", ".")
# Excel writes TRUE and FALSE in the language that it runs in.
YES = "1 true t yes y positive pos wahr vrai verdadero verdadeiro vero waar ja oui si sí sì sim"
NO = "0 false f no n negative neg falsch faux falso onwaar nein nee non não nao"
CLEAR_CLASSES = ({"0", "1"}, {"-1", "1"}, {"0"}, {"1"})
_CLASSES = dict.fromkeys(YES.split(), "1") | dict.fromkeys(NO.split(), "0")
_ID_WORDS = "id uuid key code no nr zip zipcode postcode store shop branch region city"
ID_NAME = re.compile(rf"(?:^|[\W_])(?i:{_ID_WORDS.replace(' ', '|')})$|[a-z](?:Id|ID|Code)$")
ORDERS = {
    "dmy": ("%d %m %Y", "%d %m %y"),
    "mdy": ("%m %d %Y", "%m %d %y"),
    "ymd": ("%y %m %d",),
}
_CLEAR_DATES = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y")
_MONTHS = ("%Y %m", "%m %Y", "%b %Y", "%Y %b")
# Dates kept as a count since some origin. Each range covers about 1982 to 2064.
_COUNTED = (
    (30_000, 60_000, "D", "1899-12-30", "a spreadsheet's day numbers"),
    (4e8, 3e9, "s", "unix", "Unix seconds, in UTC"),
    (4e11, 3e12, "ms", "unix", "Unix milliseconds, in UTC"),
)
_TIME = (
    r"(?:t|\b)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\.?)?"
    r" ?(?:z|utc|gmt|bst|[cew]es?t|[ecmp][sd]t)? ?(?:[+-]\d\d(?::?\d\d)?)?(?: utc)?"
)
_COMPACT = r"^(\d{8})[t _-]?\d{4}(?:\d\d(?:[.,]\d+)?)?(?:z|[+-]\d\d(?::?\d\d)?)?$"
_WORDS = r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b"


def refuse(cells: pd.Series, bad: pd.Series, cause: str, remedy: str) -> None:
    """Stop if any cell is `bad`, naming the column, how many there are, and the first."""
    if count := int(bad.sum()):
        first = cells[bad].head(1)
        value = repr(first.iloc[0][:40]) if first.iloc[0] else "empty"
        raise InputError(
            f"Column {cells.name!r} {cause} in {count:,} of {len(cells):,} rows "
            f"({cells.index.name} {first.index[0]:,} is {value}). {remedy}"
        )


def missing(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(MISSING)


def refuse_missing(cells: pd.Series, what: str, remedy: str = "") -> None:
    usual = "Fill in or remove those rows: leaving them out unseen could flatter the model."
    refuse(cells, missing(cells), f"has no {what}", remedy or usual)


def each_distinct(cells: pd.Series, convert: Callable[[str], object]) -> pd.Series:
    """`cells.map(convert)` as categories, with one call for each distinct text."""
    codes, distinct = pd.factorize(cells)
    converted = pd.Categorical([convert(text) for text in distinct])
    return pd.Series(converted.take(codes), cells.index, name=cells.name)


def numbers(
    cells: pd.Series, decimal: str | None, separator: str, what: str = "score"
) -> pd.Series:
    """Floats, written with a decimal point or a decimal comma, but the same one throughout."""
    if separator == "," and decimal != ",":
        with suppress(pa.ArrowInvalid):  # most files hold plain numbers, which need no rewriting
            if np.isfinite(plain := _floats(cells)).all():
                return plain
    refuse_missing(cells, what)
    text = cells.str.replace("[\u00a0\u202f'’]", " ", regex=True).str.replace("\u2212", "-")
    fits = {mark: text.str.fullmatch(_number(mark)) for mark in decimal or ".,"}
    mark = max(fits, key=lambda mark: fits[mark].sum())
    name = "point" if mark == "." else "comma"
    refuse(cells, ~fits[mark], f"is not a number with a decimal {name}", "Correct those values.")
    if len(fits) == 2 and all(fit.all() for fit in fits.values()):
        # Only values such as 1,234 fit both. Between commas, 1.234 is safe to read as it looks.
        unclear = text.str.contains("," if separator == "," else "[.,]")
        remedy = "Say which mark is the decimal one: --decimal . or --decimal ,"
        refuse(cells, unclear, "could hold decimals or thousands", remedy)
    text = text.str.replace("[, ]" if mark == "." else "[. ]", "", regex=True).str.replace(",", ".")
    values = _floats(text.str.replace("%", "e-2").str.removeprefix("+"))
    refuse(cells, np.isinf(values), "is too large a number", "Correct those values.")
    return values


def _floats(text: pd.Series) -> pd.Series:
    return pd.Series(np.asarray(pa.array(text).cast(pa.float64())), text.index, name=text.name)


def _number(mark: str) -> str:
    point, group = ("[.]", "[, ]") if mark == "." else (",", "[. ]")
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+)"
    return rf"[+-]?(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][+-]?[0-9]+| ?%)?"


def amounts(cells: pd.Series, decimal: str | None, separator: str) -> pd.Series | None:
    """The column as numbers with gaps, or None if it is not one of numbers."""
    filled = cells[~missing(cells)]
    try:
        return numbers(filled, decimal, separator).reindex(cells.index) if len(filled) else None
    except InputError:
        return None


def labels(cells: pd.Series, positive: str | None) -> pd.Series:
    """1 for the positive class and 0 for the other."""
    refuse_missing(cells, "label", "If those outcomes are not known yet, add --skip-unlabelled.")
    classes = each_distinct(cells, label_class)
    sizes = classes.value_counts()[classes.unique()].sort_values(ascending=False, kind="stable")
    examples = cells[~classes.duplicated()].set_axis(classes.unique())
    listed = ", ".join(f"{examples[c][:30]!r} ({n:,})" for c, n in sizes.head(5).items())
    if len(sizes) > 2:
        cause = f"has {len(sizes):,} classes, not two: {listed}. The surplus is"
        remedy = (
            "Correct those rows, or make a column that sets one class against the rest. If it "
            "means not known yet, leave those cells empty and add --skip-unlabelled."
        )
        if len(sizes) > 20:
            remedy = "Is it the column of true outcomes?"
        refuse(cells, ~classes.isin(sizes.index[:2]), cause, remedy)
    if positive is None and set(sizes.index) not in CLEAR_CLASSES:
        raise InputError(
            f"Column {cells.name!r} holds {listed}. "
            "Say which value the scores predict, with --positive VALUE."
        )
    if positive is not None and label_class(positive) not in sizes.index:
        raise InputError(f"Column {cells.name!r} has no {positive!r}. It holds {listed}.")
    return (classes == label_class(positive or "1")).astype(int)


def label_class(text: str) -> str:
    """The text 1 for any spelling of yes, 0 for any of no, and otherwise the word itself."""
    word = re.sub(r"^(-?\d)[.,]0+(?:e\+00)?$", r"\1", fold(text).removeprefix("+"))
    return _CLASSES.get(word, word)


def are_words(cells: pd.Series) -> bool:
    """Whether a column holds yes and no, or true and false, in letters."""
    top = cells.head(100)
    return top.str.isalpha().all() and set(map(label_class, top)) <= {"0", "1"}


def parts(cells: pd.Series) -> pd.Series:
    """Each row's part of the split: train, validation or test."""
    found = each_distinct(cells, lambda text: part_named(text, str(cells.name)))
    remedy = "Each row must say which of the three it is. If this is no split, add --split none."
    if (found == "").any() and cells.str.fullmatch(r"(?i)(fold)?[ _-]?\d+").all():
        remedy = (
            "If these are folds of cross-validation, and each score comes from a model that did "
            "not see its row, leave out --split. Or mark some folds validation, and the rest test."
        )
    refuse(cells, found == "", "is not train, validation or test", remedy)
    return found.cat.set_categories(["train", "validation", "test"])


def is_split(cells: pd.Series) -> bool:
    """Whether a column that nobody named marks the rows' parts. A way to travel does not."""
    name = str(cells.name)
    if not may_be_split(name, cells.head(100)):
        return False
    sizes = cells.value_counts().head(20).groupby(lambda text: part_named(text, name)).sum()
    marked = sizes.drop("", errors="ignore")
    is_most = names_a_split(name) or marked.sum() > len(cells) / 2
    return is_most and ("train" in marked or len(marked) > 1)


def measures(values: pd.Series, cells: pd.Series) -> bool:
    """Whether many different numbers measure something, such as an age, and are not ids."""
    distinct = np.unique(values.dropna())
    if (distinct % 1 > 0).any() or len(distinct) > MAX_SLICES:
        return True
    if ID_NAME.search(str(cells.name)) or cells.str.match(r"0\d").any():
        return False
    # Ids are scattered. A measurement has close neighbours, or values that hardly repeat.
    step = np.gcd.reduce(np.diff(distinct).astype(np.int64))
    return np.quantile(np.diff(distinct), 0.5) <= 3 * step or (values.value_counts() < 3).any()


def slices(cells: pd.Series, notes: list[str]) -> pd.Series:
    """Ordered categories, blank being missing. What was merged is added to `notes`."""
    sizes = cells.value_counts()
    if not any(sizes.index):
        raise InputError(f"Column {cells.name!r} is empty, so there is nothing to slice by.")
    if len(sizes) > MAX_SLICES:
        raise InputError(
            f"Column {cells.name!r} has {len(sizes):,} different values, and a slice column may "
            f"have {MAX_SLICES:,}. Group them first."
        )
    spellings: dict[str, str] = {}
    names = {text: spellings.setdefault(tidy(text).casefold(), tidy(text)) for text in sizes.index}
    order = sorted(set(names.values()) - {""}, key=_natural)
    if merged := [f"{text!r} as {name!r}" for text, name in names.items() if tidy(text) != name]:
        read = ", ".join(merged[:3])
        notes.append(f"Column {cells.name!r}: letter case is ignored, so read {read}.")
    named = each_distinct(cells, lambda text: names[text] or None)
    return named.cat.set_categories(order, ordered=True)


def feature(cells: pd.Series, decimal: str | None, separator: str) -> pd.Series:
    """A column that nobody has described: numbers, unless it holds names or ids."""
    values = amounts(cells, decimal, separator)
    if values is not None and (values.nunique() <= FEW_VALUES or measures(values, cells)):
        return values
    if 0 < cells[cells != ""].nunique() <= MAX_SLICES:
        return slices(cells, [])
    return cells.mask(cells == "").astype("category")


def tidy(text: str) -> str:
    """One line of text, without what cannot be seen."""
    visible = re.sub("[\x00-\x1f\x7f-\x9f\u200b\ufeff\ufffe\uffff]", " ", text)
    line = " ".join(unicodedata.normalize("NFC", visible).split())
    # pandas writes 12 as 12.0 once a column has a gap.
    return re.sub(r"^(-?\d+)\.0$", r"\1", line)


def _natural(name: str) -> list[str | float]:
    """A sort key that puts 9 before 10."""
    pieces = re.split(r"(^-?[0-9]+(?:\.[0-9]+)?|[0-9]+)", name.casefold())
    return [float(piece) if i % 2 else piece for i, piece in enumerate(pieces)]


def bands(values: pd.Series) -> pd.Series:
    """Up to five ranges with about as many rows each."""
    fifths = values.quantile([0.2, 0.4, 0.6, 0.8])
    # Round edges, so that the names are exact, unless rounding would merge them.
    edges = sorted({float(f"{edge:.3g}") for edge in fifths})
    if len(edges) < fifths.nunique():
        edges = sorted(set(fifths))
    if is_whole := not (values % 1 > 0).any():
        edges = sorted({edge // 1 for edge in edges})
    names = [f"{a + is_whole:.10g} to {b:.10g}" for a, b in zip(edges, edges[1:], strict=False)]
    names = [f"up to {edges[0]:.10g}", *names, f"over {edges[-1]:.10g}"]
    return pd.cut(values, [-np.inf, *edges, np.inf], labels=names)


def days(cells: pd.Series, order: str | None, notes: list[str]) -> pd.Series:
    """Each row's day. Times and zones are unused."""
    if order is not None and order not in ORDERS:
        raise InputError(f"The date order must be one of {', '.join(ORDERS)}, not {order!r}.")
    refuse_missing(cells, "date")
    each, spellings = pd.factorize(cells)
    text = pd.Series(spellings).str.lower().str.replace("[\u00a0\u202f]", " ", regex=True)
    if text.str.fullmatch(r"[0-9]{5,13}(?:[.,][0-9]+)?").all():
        counts = text.str.replace(",", ".").astype(float)
        for low, high, unit, origin, kind in _COUNTED:
            if counts.between(low, high).all():
                notes.append(f"Column {cells.name!r} was read as {kind}.")
                found = pd.to_datetime(counts, unit=unit, origin=origin).dt.floor("D")
                return found.take(each).set_axis(cells.index).rename(cells.name)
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
    return pd.Series(best, cells.index, name=cells.name)


def _day(written: str, order: str) -> datetime | None:
    written = re.sub(r"^(\d{4})(\d\d)(\d\d)?$", r"\1 \2 \3", re.sub(_WORDS, " ", written).strip())
    # Separators become spaces and month names three letters, so that a few formats cover them all.
    words = [word[:3] if word.isalpha() else word for word in re.findall(r"\d+|[a-z]+", written)]
    for pattern in (*_CLEAR_DATES, *ORDERS[order], *_MONTHS):
        try:
            day = datetime.strptime(" ".join(words), pattern)
        except ValueError:
            continue
        if 1900 <= day.year <= 2200:
            return day
    return None
