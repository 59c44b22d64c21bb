"""The tables of the late-delivery example. Each is a summary: none holds a single order."""

import numpy as np
import pandas as pd

from autograder.checks import answers
from labkit import audit, models, plots, weeks
from labkit.audit.bootstrap import Resampled, resample
from labkit.metrics import lift
from labkit.orders import Orders
from labkit.plots.groups import percentiles
from labkit.slider import slider

MISS_COST, ALARM_COST = 10, 1
COSTS = {"miss_cost": MISS_COST, "alarm_cost": ALARM_COST}
BREAK_EVEN = ALARM_COST / (ALARM_COST + MISS_COST)
GRID = np.arange(5, 96) / 100
CAPACITY = 0.1
LOOK_BACK = pd.Timedelta(days=30)
PROFILED = ["distance_km", "promised_days", "days_late"]
CLUES = ["distance_km", "promised_days", "dispatch", "day"]
BANDS = ["up to 100 km", "100 to 500 km", "500 to 1,000 km", "over 1,000 km"]


def tables(data: Orders) -> dict[str, pd.DataFrame]:
    valid, test = models.scored(data)
    unweighted = models.scored(data, balanced=False)
    threshold = cheapest(valid)
    both = pd.concat({"valid": valid, "test": test}, names=["part"]).reset_index("part")
    parts = {"train": data.train, "valid": valid, "test": test}
    august = test[test["purchased_at"].dt.month == 8]
    return {
        "sources": pd.DataFrame({"text": {"orders": data.source}}),
        "parts": pd.DataFrame({name: _size(frame) for name, frame in parts.items()}).T,
        "overall": sliced(both, both["part"], threshold).assign(
            threshold=threshold,
            rule_lift=both.groupby("part").apply(lambda f: lift(f["late"], f["baseline_score"])),
            short_lift=both.groupby("part").apply(lambda f: lift(f["late"], -f["promised_days"])),
        ),
        "against_rule": _against_rule(valid, test, threshold),
        "unweighted": _unweighted(*unweighted),
        "curve": audit.cost_curve(valid["late"], valid["score"], GRID, **COSTS),
        **_curves(valid),
        "bins": audit.reliability(valid["late"], valid["score"], bins=5),
        "unweighted_bins": audit.reliability(valid["late"], unweighted[0]["score"], bins=5),
        "equal_bins": _equal_bins(unweighted[0]),
        "slices": _slices(valid, threshold),
        "test_slices": _slices(test, threshold),
        "picked": _picked(valid, threshold),
        **_twins(valid),
        **_uncertainty(test),
        "savings": _savings(test, threshold),
        "loss_blocks": weeks.by_blocks(
            (test["score"] >= threshold) * np.where(test["late"], MISS_COST, -ALARM_COST), test
        ),
        "auc_fall": _auc_fall(valid, test),
        "months": _months(both, threshold),
        "august_routes": sliced(august, route(august), threshold),
        "afterwards": _afterwards(valid, test, threshold),
    }


def cheapest(frame: pd.DataFrame) -> float:
    return audit.choose_threshold(frame["late"], frame["score"], GRID, **COSTS)


def sliced(frame: pd.DataFrame, by: pd.Series, threshold: float) -> pd.DataFrame:
    return audit.by_slice(frame["late"], frame["score"], by, threshold, **COSTS)


def route(frame: pd.DataFrame) -> pd.Series:
    return frame["same_state"].map({True: "within one state", False: "across states"})


def _size(frame: pd.DataFrame) -> dict[str, float]:
    return {
        "n": len(frame),
        "positives": frame["late"].sum(),
        "positive_rate": frame["late"].mean(),
        "promised_days": frame["promised_days"].median(),
    }


def _against_rule(valid: pd.DataFrame, test: pd.DataFrame, threshold: float) -> pd.DataFrame:
    """The saving against the state rule, which also gets its cheapest threshold on validation."""
    rule = valid["baseline_score"]
    its_threshold = audit.choose_threshold(valid["late"], rule, np.unique(rule), **COSTS)
    tables = {
        name: audit.saving(
            rows["late"],
            rows["score"],
            threshold,
            **COSTS,
            baseline=rows["baseline_score"],
            baseline_threshold=its_threshold,
            groups=weeks.week_of(rows),
        )
        for name, rows in {"valid": valid, "test": test}.items()
    }
    return pd.concat(tables).xs("baseline", level=1).drop(columns="against")


def _curves(valid: pd.DataFrame) -> dict[str, pd.DataFrame]:
    counts = slider(valid["late"], valid["score"])
    return {
        "points": plots.curve_points(valid["late"], valid["score"]),
        "rule_points": plots.curve_points(valid["late"], valid["baseline_score"]),
        "slider": pd.DataFrame(
            {"true_positives": counts.true_positives, "false_positives": counts.false_positives},
            index=pd.Index(counts.thresholds, name="threshold"),
        ),
    }


def _equal_bins(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.groupby(pd.qcut(frame["score"], 5, labels=False)).agg(
        n=("late", "size"), mean_score=("score", "mean"), observed_rate=("late", "mean")
    )


def _unweighted(valid: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    """The same model without class weights, at the threshold that is cheapest for it."""
    # Its scores are small, so steps of the usual grid would be too coarse for a fair comparison.
    threshold = audit.choose_threshold(valid["late"], valid["score"], GRID / 5, **COSTS)
    both = pd.concat({"valid": valid, "test": test}, names=["part"]).reset_index("part")
    return sliced(both, both["part"], threshold).assign(threshold=threshold)


def _slices(frame: pd.DataFrame, threshold: float) -> pd.DataFrame:
    band = pd.cut(frame["distance_km"], [-np.inf, 100, 500, 1000, np.inf], labels=BANDS)
    band = band.cat.add_categories("distance unknown").fillna("distance unknown")
    states = sliced(frame, frame["customer_state"], threshold).loc[["SP", "RJ", "MG", "RO"]]
    return pd.concat([*(sliced(frame, by, threshold) for by in (route(frame), band)), states])


def _picked(valid: pd.DataFrame, threshold: float) -> pd.DataFrame:
    """Medians of the mistakes, each followed by right decisions that are picked in the same way."""
    on_time, late = (rows.sort_values("score") for _, rows in valid.groupby("late"))
    picked = {
        "missed": late[late["score"] < threshold],
        "rightly unflagged": on_time[on_time["score"] < threshold],
        "false alarms": on_time[on_time["score"] >= threshold],
        "caught": late[late["score"] >= threshold],
        "surest misses": late.head(10),
        "on time, as low": on_time[on_time["score"] <= late["score"].iloc[9]],
        "surest false alarms": on_time.tail(10),
        "late, as high": late.tail(10),
    }
    return pd.DataFrame({name: rows[PROFILED].median() for name, rows in picked.items()}).T


def _twins(valid: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The late orders, and for each of them the on-time order with the nearest score."""
    day, bought = pd.Timedelta(days=1), valid["purchased_at"]
    rows = valid.assign(
        dispatch=(valid["handed_at"] - bought) / day, day=(bought - bought.min().normalize()) / day
    )
    on_time, late = (part.sort_values("score") for _, part in rows.groupby("late"))
    twins = pd.merge_asof(late[["score"]], on_time, on="score", direction="nearest")
    return {"late_side": percentiles(late, CLUES), "twins": percentiles(twins, CLUES)}


def _auc_fall(valid: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    """The interval of validation's ROC AUC minus test's. Each period resamples its own weeks."""

    def draws(rows: pd.DataFrame, seed: int) -> np.ndarray:
        scores, week = rows["score"], weeks.week_of(rows)
        return resample(rows["late"], scores, scores, "roc_auc", groups=week, seed=seed).draws["a"]

    fall = draws(valid, 0) - draws(test, 1)
    return pd.DataFrame([np.quantile(fall, [0.025, 0.975])], columns=["low", "high"])


def _uncertainty(test: pd.DataFrame) -> dict[str, pd.DataFrame]:
    units = {
        "orders": None,
        "days": test["purchased_at"].dt.to_period("D"),
        "weeks": weeks.week_of(test),
    }
    resampled = {
        unit: resample(test["late"], test["score"], test["baseline_score"], groups=groups)
        for unit, groups in units.items()
    }
    return {
        **{f"by_{unit}": _middle(result) for unit, result in resampled.items()},
        "widened": resampled["weeks"].summary(),
        "resamples": pd.DataFrame(resampled["orders"].draws),
        "shortest": audit.compare(
            test["late"], test["score"], -test["promised_days"], groups=units["weeks"]
        ),
    }


def _middle(result: Resampled) -> pd.DataFrame:
    """The middle 95% of the resamples, as students compute it. The library's interval is wider."""
    ends = pd.DataFrame(result.draws).quantile([0.025, 0.975]).set_axis(["low", "high"]).T
    return ends.assign(estimate=result.estimates)[["estimate", "low", "high"]]


def _savings(test: pd.DataFrame, threshold: float) -> pd.DataFrame:
    """The saving against flagging nobody, overall and by route, with intervals from weeks."""
    tables = {
        name: audit.saving(
            rows["late"], rows["score"], threshold, **COSTS, groups=weeks.week_of(rows)
        )
        for name, rows in [("all", test), *test.groupby(route(test))]
    }
    return pd.concat(tables).xs("nobody", level=1)[["saving", "low", "high"]]


def _months(both: pd.DataFrame, threshold: float) -> pd.DataFrame:
    month = both["purchased_at"].dt.to_period("M")
    table = sliced(both, month, threshold)
    table["promised_days"] = both.groupby(month)["promised_days"].median()
    return table.set_axis(table.index.strftime("%B"))


def _afterwards(valid: pd.DataFrame, test: pd.DataFrame, threshold: float) -> pd.DataFrame:
    """The post-mortem: what else could have been done from May, and what was known by then."""
    lab = answers.define("drift-lab")
    days = test["purchased_at"].dt.normalize()
    by_month: dict[int, float] = {}

    def monthly(day: pd.Timestamp, past: pd.DataFrame, today: pd.DataFrame) -> np.ndarray:
        if day.month not in by_month:
            by_month[day.month] = cheapest(past[past["promised_on"] >= day - LOOK_BACK])
        return today["score"].to_numpy() >= by_month[day.month]

    replayed = lab["replay_policy"](pd.concat([valid, test]), monthly, days.min(), days.max())
    cost_per_order = answers.define("lab")["cost_per_order"]
    curve = audit.cost_curve(test["late"], test["score"], GRID, **COSTS)
    false_positive_rate, recall = (valid["score"] >= threshold).groupby(valid["late"]).mean()
    per_late, per_on_time = MISS_COST * (1 - recall), ALARM_COST * false_positive_rate
    facts = {
        "late_rate_alone": np.where(test["late"], per_late, per_on_time).mean(),
        "rechosen_cost": cost_per_order(replayed["late"], replayed["flagged"], **COSTS),
        "hindsight_cost": curve["cost"].min(),
        "top_precision": test.nlargest(int(CAPACITY * len(test)), "score")["late"].mean(),
        "unknown_labels": pd.isna(lab["known_labels"](valid, days.min())).sum(),
        "weeks": weeks.week_of(test).nunique(),
    }
    return pd.Series(facts).to_frame("value")
