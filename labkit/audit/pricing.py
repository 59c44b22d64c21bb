"""Whether a file's decision pays, at its own costs and at others."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labkit.audit.costs import round_chooser
from labkit.audit.reading.predictions import Predictions
from labkit.audit.savings import pays, saving, saving_curve

FOLDS = 5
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
    cross_validated: pd.Series | None
    """If a saving rests on the rows that chose the threshold: what is left of it on other rows."""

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
    shared = {"baseline": judged.baseline, "groups": groups}
    table = saving(
        judged.y, judged.scores, *decision.terms, baseline_threshold=rule and rule[0], **shared
    )
    own = thresholds(studied.scores)[1:] if decision.chosen_on else decision.threshold
    curve = saving_curve(
        judged.y, judged.scores, ratios, own, baseline_threshold=rule and rule[1:], **shared
    )
    curve[["cost", "alternative_cost", "saving", "low", "high"]] *= scale
    checked = None
    if studied is judged and decision.chosen_on and pays(table.loc["cheapest"]):
        checked = _cross_validated(judged, decision, groups)
    return Price(table, rule[0] if rule else None, curve, checked)


def _cross_validated(rows: Predictions, decision: Decision, groups: pd.Series | None) -> pd.Series:
    """The saving when each fifth of the rows is flagged at the threshold that the rest choose."""
    unit = np.arange(len(rows.y)) if groups is None else pd.factorize(groups)[0]
    fold = (np.random.default_rng(0).permutation(unit.max() + 1) % FOLDS)[unit]
    costs = decision.miss_cost, decision.alarm_cost

    def flagged(scores: pd.Series) -> np.ndarray:
        cuts = [round_chooser(rows.y[fold != k], scores[fold != k])(*costs) for k in range(FOLDS)]
        return scores.to_numpy() >= np.array(cuts)[fold]

    rule = None if rows.baseline is None else flagged(rows.baseline)
    table = saving(
        rows.y, flagged(rows.scores), 1, *costs, baseline=rule, baseline_threshold=1, groups=groups
    )
    return table.loc["cheapest"]
