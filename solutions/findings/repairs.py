"""The tables of the repair lab, read from a run of its solved cells."""

import contextlib
import io
from typing import Any

import pandas as pd

from autograder.course.labs import labs
from findings import late_orders
from labkit import models

CRISIS = ["2018-02", "2018-03"]


def tables() -> dict[str, pd.DataFrame]:
    lab = _solved()
    trials = ("original", "with_overall", "with_past", "with_relative", "with_slack")
    saved = lab["bills"]["flag nobody"] - lab["bills"]["original"]
    facts = {
        "crisis_share": saved[lab["rolled_month"].astype(str).isin(CRISIS)].sum() / saved.sum(),
        "platt_threshold": lab["thresholds_found"]["Platt reaches 1/11"],
    }
    history = lab["history"].assign(seller_rate=lab["known_rate"])
    slack_savings = lab["rolling_savings"]
    return {
        "features": pd.DataFrame({k: v for name in trials for k, v in lab[name].items()}).T,
        "past_rate_slices": _by_route(history, ["seller_rate"]),
        "monthly_auc": lab["monthly_auc"],
        "rolling": lab["rolling_costs"],
        "slack_savings": slack_savings.set_axis(slack_savings.index.map(", ".join)),
        "calibration": lab["calibration"],
        "own_costs": lab["own_costs"].join(lab["own_savings"]),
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


def _by_route(history: pd.DataFrame, extra: list[str]) -> pd.DataFrame:
    """Validation by route, for the model with more features, at its own cheapest threshold."""
    train, valid = (history[history["part"] == part] for part in ("train", "valid"))
    model = models.late_model(extra=extra).fit(train, train["late"])
    valid = valid.assign(score=model.predict_proba(valid)[:, 1])
    return late_orders.sliced(valid, late_orders.route(valid), late_orders.cheapest(valid))
