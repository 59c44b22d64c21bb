"""Whether a file's decision at its own costs and at others."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from labkit.audit.costs import round_chooser
from labkit.audit.reading.predictions import Predictions
from labkit.audit.savings import saving, saving_curve

STRICT_LEVEL = 0.999
"""About what a 95% interval needs if it is to hold at every threshold at once, and so at the best
of them (Miller and Siegmund's maximally selected statistic)."""
_FACTORS = (0.1, 0.2, 0.5, 1, 2, 5, 10)


@dataclass(frozen=True)
class Decision:
    threshold: float
    chosen_on: str | None
    """The part of the rows that chose the threshold, or None if it was given."""
    miss_cost: float
    alarm_cost: float
    assumed: tuple[str, ...] = ()
    """The mistakes whose cost nobody gave: "miss", "false alarm"."""

    @property
    def break_even(self) -> float:
        """The precision above which flagging pays, when only false alarms are paid for."""
        return self.alarm_cost / (self.alarm_cost + self.miss_cost)

    @property
    def terms(self) -> tuple[float, float, float]:
        return self.threshold, self.miss_cost, self.alarm_cost


@dataclass(frozen=True)
class Units:
    """What is resampled in place of rows."""

    kind: str
    """One of week, month and group."""
    keys: pd.Series
    """For every row of the file, under its column's name."""

    def of(self, rows: Predictions) -> pd.Series:
        return self.keys.loc[rows.y.index]


@dataclass(frozen=True)
class Price:
    table: pd.DataFrame
    """What `saving` gives on the last part."""
    baseline_threshold: float | None
    curve: pd.DataFrame
    """What `saving_curve` gives, in the unit of the costs."""
    strict: pd.Series | None
    """If the same rows chose the threshold: the `cheapest` row at `STRICT_LEVEL`."""

    @property
    def cheapest(self) -> pd.Series:
        return self.table.loc["cheapest"]


def units_of(rows: Predictions, judged: Predictions, decision: Decision) -> Units | None:
    """The file's weeks or its groups. If it has both, those that leave the saving less certain."""
    options = (
        []
        if rows.groups is None
        else [Units("group", rows.groups.cat.codes.rename(rows.groups.name))]
    )
    if rows.dates is not None:
        kind = "month" if (rows.dates.dt.day == 1).all() else "week"
        options.append(Units(kind, rows.dates.dt.to_period("W").astype("int64")))
    if len(options) < 2:
        return options[0] if options else None

    def width(units: Units) -> float:
        row = saving(judged.y, judged.scores, *decision.terms, groups=units.of(judged)).iloc[-1]
        return np.nan_to_num(row["high"] - row["low"], nan=-1)

    return max(options, key=width)


def price(
    studied: Predictions, judged: Predictions, decision: Decision, units: Units | None
) -> Price:
    """Thresholds, the baseline's too, are chosen on `studied`, and priced on `judged`."""
    groups = None if units is None else units.of(judged)
    scale = decision.alarm_cost or decision.miss_cost / 10
    ratios = [(decision.miss_cost or scale) / scale * factor for factor in _FACTORS]
    costs = [(decision.miss_cost, decision.alarm_cost), *((r * scale, scale) for r in ratios)]

    def thresholds(scores: pd.Series) -> list[float]:
        choose = round_chooser(studied.y, scores)
        return [choose(*pair) for pair in costs]

    rule = None if studied.baseline is None else thresholds(studied.baseline)
    at_own, at_others = (rule[0], rule[1:]) if rule else (None, None)
    shared: dict[str, Any] = {"baseline": judged.baseline, "groups": groups}
    at_own_costs = partial(
        saving,
        judged.y,
        judged.scores,
        *decision.terms,
        baseline_threshold=at_own,
        **shared,
    )
    own = thresholds(studied.scores)[1:] if decision.chosen_on else decision.threshold
    curve = saving_curve(
        judged.y, judged.scores, ratios, own, baseline_threshold=at_others, **shared
    )
    curve[["cost", "alternative_cost", "saving", "low", "high"]] *= scale
    strict = None
    if studied is judged and decision.chosen_on:
        strict = at_own_costs(level=STRICT_LEVEL).loc["cheapest"]
    return Price(at_own_costs(), at_own, curve, strict)
