"""The drift lab: read what a replay shows to its policy."""

from datetime import datetime
from typing import Any

import pandas as pd

from labkit.checks.calls import Caller, Fault
from labkit.checks.exercises import Facts
from labkit.checks.probes import callback
from labkit.checks.tables import columns_of, keeps_columns

SEEN, RETURNED = "the policy saw", "the orders returned"


def replay(call: Caller) -> Facts:
    """What a policy was shown on each day that had orders, and what became of its flags."""
    days = []

    def ids(frame: pd.DataFrame) -> str:
        if not {"order_id", "score"} <= set(frame):
            raise Fault("wrong columns", "Pass the policy whole rows, with `order_id` and `score`.")
        return " ".join(sorted(frame["order_id"].tolist())) or "none"

    def policy(day: Any, past: pd.DataFrame, today: pd.DataFrame) -> Any:
        if not (isinstance(past, pd.DataFrame) and isinstance(today, pd.DataFrame)):
            raise Fault("arguments", "Call it as `policy(day, past, today)`, with two DataFrames.")
        if "late" not in past:
            raise Fault("no outcomes", "`past` has no column `late`. Keep it: these are known.")
        if "late" in today:
            raise Fault("leak", "`today` has `late`, which is not known yet. That is leakage.")
        for name, rows in {"past": past, "today": today}.items():
            if lost := [c for c in call.case.args["frame"] if c not in rows and c != "late"]:
                call.slips["lost columns"] = f"`{name}` has no `{lost[0]}`. Pass whole rows."
        if not isinstance(day, datetime):
            call.slips["day"] = f"`day` is a {type(day).__name__}. Pass a `pd.Timestamp`."
        if len(today):
            days.append(f"{pd.Timestamp(day):%d %b}: past {ids(past)}; today {ids(today)}")
        return (today["score"] >= 0.5).to_numpy()

    result = call(policy=callback(policy))
    if isinstance(result, pd.DataFrame) and len(result) == 0:
        return {SEEN: days, RETURNED: []}
    flagged = columns_of(result, ["flagged"])["flagged"]
    keeps_columns(call, result)
    if "order_id" not in result:
        raise Fault("wrong columns", "Return the orders themselves, with all their columns.")
    outcome = zip(result["order_id"], flagged, strict=True)
    words = {1.0: "flagged", 0.0: "not flagged"}
    returned = sorted(f"{order} {words.get(flag, 'without a flag')}" for order, flag in outcome)
    return {SEEN: days, RETURNED: returned}
