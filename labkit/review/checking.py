"""Mark six answers by what the file supports, and name each mistake. `feedback.toml` words it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from labkit.review.answers import Answers
from labkit.review.cases import ROWS, Case, Split, standard_error
from labkit.review.making import NEAR_CHEAPEST, Key

POINTS = {"threshold": 1, "saving": 3, "calibrated": 1, "problem": 4, "act": 1}
"""`where` is half of the problem's points."""
MIDDLE_ERRORS = 0.75
"""How many standard errors the middle of an interval may lie from the saving."""
WIDTHS = (0.6, 2.6)
"""How narrow and how wide an interval may be, beside the one from the standard error.

The width of one from whole weeks or months varies by luck, and Student's t adds to it.
"""
FEW_ROWS = 30
"""A threshold that decides fewer rows differently has no interval that all methods agree on."""
LAB_GRID = np.arange(5, 96) / 100


@dataclass(frozen=True)
class Finding:
    """The mark of one answer."""

    answer: str
    points: int
    label: str
    """Its entry in `feedback.toml`."""
    figures: dict[str, Any] = field(default_factory=dict)
    counted_in: str = ""
    """The answer that pays for this mistake, if that is another one."""

    @property
    def is_full(self) -> bool:
        return self.points == POINTS[self.answer]


def findings(case: Case, key: Key, answers: Answers) -> dict[str, Finding]:
    given, found = answers.given, {}
    for name, judge in _JUDGES.items():
        if name in answers.faults:
            found[name] = Finding(name, 0, "unreadable", {"fault": answers.faults[name]})
        else:
            found[name] = judge(case, key, given)
    for name, payer in list(_same_mistake(found, given)):
        found[name] = replace(found[name], points=POINTS[name], counted_in=payer)
    return found


def _same_mistake(found: dict[str, Finding], given: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each answer that is wrong for the same reason as another, and that other."""
    labels = {name: finding.label for name, finding in found.items()}
    method = labels["threshold"]
    follows = labels["saving"] in (method, "no decision")
    if follows and method in ("default costs", "swapped costs", "chosen on test"):
        yield "saving", "threshold"
    if labels["problem"] == "drift" and given["problem"] == "none":
        if method == "chosen on test":
            yield "threshold", "problem"
        if labels["saving"] in ("other policy", "on validation", "on all rows", "wrong sign"):
            yield "saving", "problem"


def _other_costs(part: Split) -> dict[str, Split]:
    return {
        "default costs": replace(part, miss_cost=10, alarm_cost=1),
        "swapped costs": replace(part, miss_cost=part.alarm_cost, alarm_cost=part.miss_cost),
    }


def _threshold(case: Case, key: Key, given: dict[str, Any]) -> Finding:
    (valid, test), threshold = case.splits, given["threshold"]
    cost, least = valid.cost(threshold), valid.cost(valid.cheapest)
    figures = {"cost": cost, "least": least, "cheapest": valid.cheapest, "more": cost / least - 1}
    figures["break_even"] = valid.break_even
    if cost <= NEAR_CHEAPEST * least:
        return Finding("threshold", POINTS["threshold"], "right", figures)

    tried = np.append(LAB_GRID, threshold)
    misses, alarms = valid.errors(tried)
    caught = valid.positive.sum() - misses
    aims = {
        "chosen on test": test.costs(tried),
        **{label: part.costs(tried) for label, part in _other_costs(valid).items()},
        "best F1": -2 * caught / (2 * caught + misses + alarms),
        "best accuracy": misses + alarms,
    }
    matches = {
        "one half": threshold == 0.5,
        "theory": not key.calibrated and abs(threshold - valid.break_even) <= 0.005,
        **{label: losses[-1] <= losses.min() for label, losses in aims.items()},
    }
    otherwise = "too high" if threshold > valid.cheapest else "too low"
    return Finding("threshold", 0, next(filter(matches.get, matches), otherwise), figures)


def _saving(case: Case, key: Key, given: dict[str, Any]) -> Finding:
    if "threshold" not in given:
        return Finding("saving", 0, "no threshold")
    (valid, test), threshold, (low, high) = case.splits, given["threshold"], given["saving"]
    # Scores have three decimals, so many rows may tie with a threshold. `>` is accepted too.
    saved, strictly = test.savings(threshold), test.savings(threshold + 1e-9)
    middle = (low + high) / 2
    if abs(middle - strictly.mean()) < abs(middle - saved.mean()) - standard_error(saved) / 4:
        saved = strictly
    saving, error = saved.mean(), standard_error(saved)
    other = "everybody" if test.cheaper == "nobody" else "nobody"
    figures = {"saving": saving, "low": saving - 1.96 * error, "high": saving + 1.96 * error}
    figures |= {"other": other, "middle": middle}

    def near(values: np.ndarray) -> bool:
        rounding = min(0.005, standard_error(values))
        return abs(middle - values.mean()) <= MIDDLE_ERRORS * standard_error(values) + rounding

    if near(saved) and saved.any():  # or (0, 0) would earn these points in half of all cases
        half = (high - low) / 2
        if WIDTHS[0] * 1.96 * error - 0.005 <= half <= WIDTHS[1] * 1.96 * error + 0.005:
            return Finding("saving", POINTS["saving"], "right", figures)
        label = "too narrow" if half < 1.96 * error else "too wide"
        return Finding("saving", POINTS["saving"] - 1, label, figures)
    if np.count_nonzero(saved) < FEW_ROWS and low <= saving <= high:
        return Finding("saving", 0, "no decision", figures)

    flagged = test.score >= threshold
    costs = np.where(test.positive, test.miss_cost * ~flagged, test.alarm_cost * flagged)
    share = saved / (costs + saved).mean()
    others = {
        "other policy": test.savings(threshold, other),
        "on validation": valid.savings(threshold),
        "on all rows": np.append(valid.savings(threshold), saved),
        "wrong sign": -saved,
        "a cost": costs,
        "a total": saved * ROWS,
        **{label: part.savings(threshold) for label, part in _other_costs(test).items()},
        "a share": share,
        "a percentage": 100 * share,
        "in false alarms": saved / test.alarm_cost,
    }
    distances = {
        label: abs(middle - values.mean()) + abs((high - low) / 2 - 1.96 * standard_error(values))
        for label, values in others.items()
        if near(values)
    }
    return Finding("saving", 0, min(distances, key=distances.__getitem__, default="other"), figures)


def _calibrated(case: Case, key: Key, given: dict[str, Any]) -> Finding:
    is_right = given["calibrated"] == key.calibrated
    label = key.scores if is_right or not key.calibrated else "doubted"
    return Finding("calibrated", POINTS["calibrated"] * is_right, label)


def _problem(case: Case, key: Key, given: dict[str, Any]) -> Finding:
    halves = (given["problem"] == key.problem) * (1 + (given.get("where") == key.where))
    return Finding("problem", POINTS["problem"] * halves // 2, key.problem)


def _act(case: Case, key: Key, given: dict[str, Any]) -> Finding:
    label = "act on probabilities" if key.needs_probabilities else "act on ranking"
    if not key.allows(key.problem, key.calibrated):
        label = "needs probabilities" if key.problem == "none" else "has a problem"
    finding = Finding("act", POINTS["act"], label)
    if given["act"] == key.allows(key.problem, key.calibrated):
        return finding
    problem, calibrated = given.get("problem", key.problem), given.get("calibrated", key.calibrated)
    if given["act"] == key.allows(problem, calibrated):
        return replace(finding, counted_in="calibrated" if problem == key.problem else "problem")
    return replace(finding, points=0)


_JUDGES = {
    "threshold": _threshold,
    "saving": _saving,
    "calibrated": _calibrated,
    "problem": _problem,
    "act": _act,
}
