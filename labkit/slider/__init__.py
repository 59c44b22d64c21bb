"""A threshold to drag: the confusion matrix and three curves, moved by one slider and two costs."""

import base64
import hashlib
import html
import json
import math
from dataclasses import dataclass
from importlib.resources import files
from string import Template

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labkit.errors import InputError

__all__ = ["SCRIPT_HASH", "Slider", "slider"]

_MARKUP, _STYLE, _SCRIPT = (
    files(__name__).joinpath(f"slider.{kind}").read_text(encoding="utf-8")
    for kind in ("html", "css", "js")
)
SCRIPT_HASH = f"'sha256-{base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()}'"
"""For the `script-src` of a page that has a Content-Security-Policy."""


@dataclass(frozen=True)
class Slider:
    """Counts at each threshold that the slider can stop at. It holds no row of the data."""

    thresholds: list[float]
    true_positives: list[int]
    false_positives: list[int]
    start: int
    """The position in `thresholds` at which the slider starts."""
    miss_cost: float
    alarm_cost: float
    source: str = ""
    with_costs: bool = True

    @property
    def html(self) -> str:
        """A part of a page, with its own style and script. It needs no network."""
        return Template(_MARKUP).substitute(
            counts=html.escape(json.dumps(vars(self), separators=(",", ":"))),
            summary=html.escape(repr(self)),
            style=_STYLE,
            script=_SCRIPT,
        )

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        caught, alarms = self.true_positives[self.start], self.false_positives[self.start]
        return (
            f"At threshold {self.thresholds[self.start]:.15g}: {caught:,} true positives, "
            f"{self.true_positives[0] - caught:,} false negatives, {alarms:,} false positives and "
            f"{self.false_positives[0] - alarms:,} true negatives. {self.source}"
        ).strip()


def slider(
    y: ArrayLike,
    scores: ArrayLike,
    threshold: float = 0.5,
    miss_cost: float = 10,
    alarm_cost: float = 1,
    source: str = "",
    with_costs: bool = True,
) -> Slider:
    """A slider for 0/1 outcomes and their scores. `source` says where the data came from.

    Without costs it shows only the confusion matrix and the ROC and precision-recall curves.
    """
    try:
        labels, values = np.asarray(y, dtype=float), np.asarray(scores, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError("The slider needs numbers for `y` and `scores`.") from error
    if labels.ndim != 1 or labels.shape != values.shape or not len(labels):
        raise InputError("The slider needs one score for each outcome, and at least one of each.")
    if not np.isin(labels, (0, 1)).all() or not np.isfinite(values).all() or math.isnan(threshold):
        raise InputError("The slider needs outcomes of 0 and 1, finite scores and a threshold.")
    if not all(0 <= cost < math.inf for cost in (miss_cost, alarm_cost)):
        raise InputError("The two costs must be numbers of 0 or more.")
    stops = _stops(values)
    start = min(max(threshold, stops[0]), stops[-1])
    stops = np.union1d(stops, [start])
    true, false = (
        (len(part) - np.searchsorted(part, stops)).tolist()
        for part in (np.sort(values[labels == 1]), np.sort(values[labels == 0]))
    )
    position = int(np.searchsorted(stops, start))
    costs = float(miss_cost), float(alarm_cost)
    return Slider(stops.tolist(), true, false, position, *costs, source, with_costs)


def _stops(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Round thresholds, from one that flags everybody to one that flags nobody."""
    low, high = float(scores.min()), float(scores.max())
    places = 2 - round(math.log10(high - low or abs(high) or 1))
    step = 10.0**-places
    steps = np.arange(math.floor(low / step) - 1, math.ceil(high / step) + 2)
    even = np.round(steps * step, places)
    even = even[(even > low - step * 1.001) & (even < high + step * 1.001)]
    # Where many scores lie within one step, even steps alone would hide most of the curves.
    marks = np.quantile(scores, np.linspace(0, 1, 101), method="lower")
    between = np.searchsorted(even, marks, side="right")
    crowded = marks[np.bincount(between)[between] > 5]
    return np.union1d(even, [float(f"{mark:.4g}") for mark in crowded])
