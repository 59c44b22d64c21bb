"""A case to review: a colleague's brief, and a file of predictions. It holds no answer."""

import hashlib
import io
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit.checks.notices import Notice
from labkit.personal import StudentId, plain_id

SPLITS = ("validation", "test")
ROWS = 6_000
"""In each split."""
SHAPE = (len(SPLITS), 4, 4, 2, 1001)
"""A row is stored as one number, a place in this shape: split, two slices, outcome, score."""
THRESHOLDS = np.arange(1, 1001) / 1000
FIRST_DAYS = np.array(["2025-01-01", "2025-07-01", "2026-01-01"], dtype="datetime64[D]")
SOURCE = "Simulated data"
PUBLISHED_LESSON = Path(__file__).with_name("lesson-address.txt")
"""A release writes this file if it knows where it is published."""


def generator(*words: object) -> np.random.RandomState:
    """NumPy promises that this generator, unlike its newer ones, is the same in every version."""
    return np.random.RandomState(
        np.frombuffer(hashlib.sha256(repr(words).encode()).digest(), "<u4")
    )


def standard_error(values: np.ndarray) -> float:
    return float(values.std() / len(values) ** 0.5)


@dataclass(frozen=True)
class Brief:
    """What the colleague says. `settings.toml` explains the fields."""

    title: str
    row: str
    story: str
    outcome: str
    miss: str
    alarm: str
    miss_cost: int
    alarm_cost: int
    use: str
    steps: str
    moment: str
    features: dict[str, str]
    slices: dict[str, list[str]]

    @property
    def values(self) -> dict[str, str]:
        """The column of each slice, by the slice's value."""
        return {value: column for column, values in self.slices.items() for value in values}

    def __str__(self) -> str:
        columns = " and ".join(f"`{column}`" for column in self.slices)
        paragraphs = (
            f"{self.story} {self.use} May we launch it for every {self.row}?",
            f"- A miss costs {self.miss_cost} euros: {self.miss}.\n"
            f"- A false alarm costs {self.alarm_cost} euros: {self.alarm}.",
            f"{self.steps} The score will be calculated {self.moment}. The model's features are:",
            "\n".join(f"- `{name}`: {text}" for name, text in self.features.items()),
            f"The file has one row for each {self.row}, and the model was trained on none of them. "
            f"`outcome` is 1 if {self.outcome}. Validation is January to June, and test is July "
            f"to December. You can slice by {columns}. The features are not in the file.",
            "This case is invented, and its data is simulated.",
        )
        return "\n\n".join(paragraphs)


@dataclass(frozen=True)
class Split:
    """Some rows as arrays, and what decisions cost on them. Every cost is per row."""

    positive: np.ndarray
    score: np.ndarray
    inside: dict[str, np.ndarray]
    """For each slice's value, which rows have it."""
    miss_cost: float
    alarm_cost: float

    @property
    def break_even(self) -> float:
        return self.alarm_cost / (self.alarm_cost + self.miss_cost)

    @property
    def cheaper(self) -> str:
        """Whom it is cheaper to flag without a model."""
        return "nobody" if self.positive.mean() < self.break_even else "everybody"

    def errors(self, thresholds: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The misses and the false alarms at each threshold."""
        positives, negatives = (np.sort(self.score[y]) for y in (self.positive, ~self.positive))
        below = np.asarray(thresholds)
        return positives.searchsorted(below), len(negatives) - negatives.searchsorted(below)

    def costs(self, thresholds: ArrayLike) -> np.ndarray:
        misses, alarms = self.errors(thresholds)
        return (self.miss_cost * misses + self.alarm_cost * alarms) / len(self.score)

    def cost(self, threshold: float) -> float:
        return float(self.costs(threshold))

    @property
    def cheapest(self) -> float:
        return float(THRESHOLDS[self.costs(THRESHOLDS).argmin()])

    def savings(self, threshold: float, against: str = "") -> np.ndarray:
        """What each row saves against flagging nobody or everybody: by default, the cheaper."""
        gain = np.where(self.positive, self.miss_cost, -self.alarm_cost)
        return gain * ((self.score >= threshold) * 1.0 - ((against or self.cheaper) == "everybody"))

    def recall(self, threshold: float) -> float:
        return float((self.score[self.positive] >= threshold).mean())

    def only(self, value: str) -> "Split":
        rows = self.inside[value]
        return replace(self, positive=self.positive[rows], score=self.score[rows], inside={})


@dataclass(frozen=True, eq=False, repr=False)
class Case:
    """It displays as its brief."""

    name: str
    brief: Brief
    codes: np.ndarray
    """The rows, as sorted places in `SHAPE`."""

    @property
    def miss_cost(self) -> int:
        return self.brief.miss_cost

    @property
    def alarm_cost(self) -> int:
        return self.brief.alarm_cost

    @cached_property
    def rows(self) -> pd.DataFrame:
        """`split`, `date`, `outcome`, `score`, and the two columns to slice by."""
        return self.new_rows()

    def new_rows(self) -> pd.DataFrame:
        """The rows as they were given, whatever has been done to `rows`."""
        rng = generator("dates", int(self.codes.sum()))
        split, *slices, outcome, score = np.unravel_index(rng.permutation(self.codes), SHAPE)
        days = (rng.rand(len(split)) * np.diff(FIRST_DAYS).astype(int)[split]).astype(int)
        columns = {
            "split": np.array(SPLITS, dtype=object)[split],
            "date": (FIRST_DAYS[split] + days).astype("datetime64[ns]"),
            "outcome": outcome,
            "score": score / 1000,
        }
        for (column, values), places in zip(self.brief.slices.items(), slices, strict=True):
            columns[column] = np.array(values, dtype=object)[places]
        return pd.DataFrame(columns).sort_values("date", kind="stable", ignore_index=True)

    @cached_property
    def splits(self) -> tuple[Split, Split]:
        """Validation and test, in the order of `codes`."""
        found = []
        for codes in (self.codes[:ROWS], self.codes[ROWS:]):
            _, *slices, outcome, score = np.unravel_index(codes, SHAPE)
            inside = {
                value: places == place
                for places, values in zip(slices, self.brief.slices.values(), strict=True)
                for place, value in enumerate(values)
            }
            found.append(Split(outcome == 1, score / 1000, inside, self.miss_cost, self.alarm_cost))
        return found[0], found[1]

    def __repr__(self) -> str:
        return str(self._notice())

    def _repr_html_(self) -> str:
        return self._notice()._repr_mimebundle_()["text/html"]

    def _notice(self) -> Notice:
        return Notice("hint", f"{self.name}: {self.brief.title}", str(self.brief))


@dataclass(frozen=True)
class Pool:
    """All the marked cases of one draw, as students receive them. Their order means nothing."""

    briefs: list[Brief]
    steps: np.ndarray
    """For each case, the differences between its `codes`."""
    hands: np.ndarray
    """The sets of three cases that a student can get."""

    @staticmethod
    def file(draw: str) -> str:
        return f"review-cases.{draw}.npz"

    @staticmethod
    def packed(cases: Sequence[Case], hands: np.ndarray) -> bytes:
        content = io.BytesIO()
        briefs = np.array(json.dumps([asdict(case.brief) for case in cases]).encode())
        steps = np.diff([case.codes for case in cases], prepend=0).astype("<u2")  # these pack well
        np.savez_compressed(content, briefs=briefs, steps=steps, hands=hands.astype("<u2"))
        return content.getvalue()

    @classmethod
    def unpacked(cls, content: bytes) -> "Pool":
        with np.load(io.BytesIO(content)) as saved:
            briefs = [Brief(**fields) for fields in json.loads(saved["briefs"].item())]
            return cls(briefs, saved["steps"], saved["hands"])

    def hand(self, student: StudentId) -> dict[int, Case]:
        """This student's cases, by their places in the pool."""
        places = self.hands[generator(one_id(student)).randint(len(self.hands), dtype=np.int32)]
        return {
            int(place): Case(
                f"Case {number}", self.briefs[place], self.steps[place].cumsum(dtype=int)
            )
            for number, place in enumerate(places, start=1)
        }


def one_id(student: StudentId) -> str:
    """An id, whatever its letter case and spaces."""
    return "".join(plain_id(student).split())
