"""The whole week's measurements of one set of predictions."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labkit.audit.arrays import not_probabilities
from labkit.audit.bootstrap import Resampled, resample
from labkit.audit.calibration import reliability
from labkit.audit.costs import choose_round_threshold, cost_curve, round_thresholds
from labkit.audit.mistakes import confident_mistakes
from labkit.audit.rates import Z
from labkit.audit.reading.predictions import Predictions
from labkit.audit.slices import PERIODS, by_period, by_slice
from labkit.errors import InputError

LEAST_WEEKS = 8
"""With fewer, an interval from resampled weeks is itself too unsteady to show."""


@dataclass(frozen=True)
class Decision:
    threshold: float
    chosen_on: str | None
    """The part of the rows that chose the threshold, or None if it was given."""
    miss_cost: float
    alarm_cost: float

    @property
    def break_even(self) -> float:
        """The precision above which flagging pays, when only false alarms are paid for."""
        return self.alarm_cost / (self.alarm_cost + self.miss_cost)


@dataclass(frozen=True)
class Part:
    """The results on "validation", on "test", or without a split on "all rows"."""

    name: str
    rows: Predictions
    overall: pd.Series
    """The columns of `by_slice`, `cost_everybody`, and `saving` with `_low` and `_high`."""
    lift: Resampled
    lift_by_weeks: Resampled | None
    slices: dict[str, pd.DataFrame]
    reliability: pd.DataFrame | None
    reliability_by_slice: dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Evaluation:
    rows: Predictions
    decision: Decision
    parts: list[Part]
    """The first is studied for its thresholds and mistakes. The last gives the headline."""
    curve: pd.DataFrame
    mistakes: pd.DataFrame
    periods: pd.DataFrame | None


def evaluate(
    rows: Predictions, threshold: float | None = None, miss_cost: float = 10, alarm_cost: float = 1
) -> Evaluation:
    """Measure everything. With a split, the threshold is chosen on validation alone."""
    if miss_cost == alarm_cost == 0:
        raise InputError("A miss and a false alarm cannot both cost 0.")
    if rows.split is None:
        parts = {"all rows": rows}
    elif threshold is not None and not (rows.split == "validation").any():
        parts = {"test": rows.part("test")}
    else:
        parts = {name: rows.part(name) for name in ("validation", "test")}
    name, studied = next(iter(parts.items()))
    chosen_on = name if threshold is None else None
    if threshold is None:
        threshold = choose_round_threshold(studied.y, studied.scores, miss_cost, alarm_cost)
    decision = Decision(threshold, chosen_on, miss_cost, alarm_cost)
    periods = None
    if rows.dates is not None:
        period = _period(rows.dates)
        periods = by_period(
            rows.y, rows.scores, rows.dates, threshold, miss_cost, alarm_cost, period
        )
        periods["rows"] = _parts_in(rows, rows.dates.dt.to_period(PERIODS[period]))
    grid = _grid(studied.scores, threshold)
    return Evaluation(
        rows=rows,
        decision=decision,
        parts=[_measure(name, part, decision) for name, part in parts.items()],
        curve=cost_curve(studied.y, studied.scores, grid, miss_cost, alarm_cost),
        mistakes=confident_mistakes(studied.y, studied.scores, threshold),
        periods=periods,
    )


def _measure(name: str, rows: Predictions, decision: Decision) -> Part:
    y, scores = rows.y, rows.scores
    policy = decision.threshold, decision.miss_cost, decision.alarm_cost
    overall = by_slice(y, scores, np.zeros(len(y), dtype=int), *policy).iloc[0].to_dict()
    # What each row's flag saved against flagging nobody. Its mean is near enough to normal.
    saved = (scores >= decision.threshold) * np.where(y, decision.miss_cost, -decision.alarm_cost)
    saving, margin = saved.mean(), Z * saved.sem()
    overall |= {
        "average_precision": overall["lift"] * overall["positive_rate"],
        "cost_everybody": decision.alarm_cost * (1 - overall["positive_rate"]),
        "saving": saving,
        "saving_low": saving - margin,
        "saving_high": saving + margin,
    }
    by_weeks = None
    if rows.dates is not None and name != "validation":
        weeks = rows.dates.dt.to_period("W")
        if weeks.nunique() >= LEAST_WEEKS:
            by_weeks = resample(y, scores, rows.baseline, groups=weeks)
    probabilities = not not_probabilities(scores)
    return Part(
        name=name,
        rows=rows,
        overall=pd.Series(overall),
        lift=resample(y, scores, rows.baseline),
        lift_by_weeks=by_weeks,
        slices={column: by_slice(y, scores, by, *policy) for column, by in rows.slices.items()},
        reliability=reliability(y, scores) if probabilities else None,
        reliability_by_slice={
            column: reliability(y, scores, by)
            for column, by in rows.slices.items()
            if probabilities
        },
    )


def _grid(scores: pd.Series, threshold: float) -> np.ndarray:
    """Thresholds for the charts: round ones, and more where the scores crowd together."""
    grid = round_thresholds(scores)
    if not math.isfinite(threshold) or threshold in grid:
        return grid
    crowded = np.quantile(scores, np.linspace(0, 1, 51), method="lower")
    return np.unique([*grid, *crowded, threshold])


def _period(dates: pd.Series) -> str:
    """A period that gives a handful of rows, or a few dozen."""
    days = (dates.max() - dates.min()).days
    if days > 1_100:
        return "year" if days > 3_300 else "quarter"
    if days > 75 or (dates.dt.day == 1).all():
        return "month"
    return "week" if days > 14 else "day"


def _parts_in(rows: Predictions, periods: pd.Series) -> pd.Series | str:
    if rows.split is None:
        return "all rows"
    return rows.split.groupby(periods).unique().map(lambda parts: " and ".join(sorted(parts)))
