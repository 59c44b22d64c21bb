"""The tables of the repair lab, read from a run of its solved cells."""

import contextlib
import io
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm

from autograder.course.labs import labs
from findings import late_orders
from labkit import audit, models, weeks
from labkit.slack import dispatch_days

CRISIS = ["2018-02", "2018-03"]
POWER = 0.8


def tables() -> dict[str, pd.DataFrame]:
    lab = _solved()
    trials = (
        "original",
        "with_overall",
        "with_past",
        "with_dispatch",
        "with_relative",
        "with_slack",
    )
    saved = lab["bills"]["flag nobody"] - lab["bills"]["original"]
    facts = {
        "crisis_share": saved[lab["rolled_month"].astype(str).isin(CRISIS)].sum() / saved.sum(),
        "platt_threshold": lab["thresholds_found"]["Platt reaches 1/11"],
    }
    history = lab["history"].assign(seller_rate=lab["known_rate"], dispatch=dispatch_days)
    slack_savings = lab["rolling_savings"]
    return {
        "features": pd.DataFrame({k: v for name in trials for k, v in lab[name].items()}).T,
        "past_rate_slices": _by_route(_validation(history, ["seller_rate"])),
        "dispatch_gain": _gain_within_one_state(history, ["dispatch"]),
        "monthly_auc": lab["monthly_auc"],
        "rolling": lab["rolling_costs"],
        "slack_savings": slack_savings.set_axis(slack_savings.index.map(", ".join)),
        "calibration": lab["calibration"],
        "own_costs": lab["own_costs"].join(lab["own_savings"]),
        "own_blocks": lab["own_blocks"],
        "trials": _trials(lab),
        "saving_over_nobody": lab["saving_tables"]["Against flagging nobody"],
        "saving_over_price": lab["saving_tables"]["Against the price rule"],
        "repair_facts": pd.Series(facts).to_frame("value"),
    }


def _solved() -> dict[str, Any]:
    """The lab's variables after its last cell. Nothing is shown."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    with contextlib.redirect_stdout(io.StringIO()):
        for cell in labs()["repair-lab"].source.cells:
            if cell.cell_type == "code":
                exec(cell.source, namespace)
                namespace["show"] = lambda *things: None
    return namespace


def _validation(history: pd.DataFrame, extra: list[str]) -> pd.DataFrame:
    """Validation, with the scores of the model that has these features too."""
    train, valid = (history[history["part"] == part] for part in ("train", "valid"))
    model = models.late_model(extra=extra).fit(train, train["late"])
    return valid.assign(score=model.predict_proba(valid)[:, 1])


def _by_route(valid: pd.DataFrame) -> pd.DataFrame:
    return late_orders.sliced(valid, late_orders.route(valid), late_orders.cheapest(valid))


def _gain_within_one_state(history: pd.DataFrame, extra: list[str]) -> pd.DataFrame:
    new, old = (_validation(history, names).query("same_state") for names in (extra, []))
    return audit.compare(
        new["late"], new["score"], old["score"], "roc_auc", groups=weeks.week_of(new)
    )


def _trials(lab: dict[str, Any]) -> pd.DataFrame:
    """For two designs: the power of a trial as long as test, and the weeks that give `POWER`.

    Both suppose that the model's saving against the price rule is real, and as large as on test.
    """
    orders, cost = lab["priced"], late_orders.MISS_COST * lab["priced"]["size"]
    model, price_rule = (
        lab["bill"](orders, lab["flag_by_cost"](chance, cost), cost)
        for chance in (orders["chance"], lab["train_rate"])
    )
    saving = lab["saving_tables"]["Against the price rule"].loc[late_orders.MISS_COST]
    z = norm.ppf(0.975)
    errors = pd.Series(
        {
            "three groups": np.sqrt((model.var() + price_rule.var()) / (len(orders) / 3)),
            "same orders": (saving["high"] - saving["low"]) / (2 * z),
        }
    )
    strength = saving["estimate"] / errors
    needed = weeks.week_of(orders).nunique() * ((z + norm.ppf(POWER)) / strength) ** 2
    return pd.DataFrame({"power": norm.cdf(strength - z), "weeks": needed, "aim": POWER})
