"""The tables of the thin-file credit example."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from labkit import audit, credit

THRESHOLD = 0.5
RULES = audit.Rules.exact(threshold=THRESHOLD)
STRICTER = replace(RULES, max_false_positive_rate=0.5, must_pay=True, miss_cost=1, alarm_cost=1)
BAD_LOAN = 2
"""What a bad loan costs in the second test of the gate, where a good payer rejected costs 1."""
HIGHER = BAD_LOAN / (BAD_LOAN + 1)


def tables() -> dict[str, pd.DataFrame]:
    train, test = credit.load()
    baseline, cash_flow, fixed = (
        test.assign(score=model(train, test))
        for model in (credit.baseline, credit.with_cash_flow, credit.context_aware)
    )
    fooled = fixed.assign(score=0.5 + fixed["score"] / 2)
    costs = audit.cost_curve(test["repaid"], fixed["score"], [THRESHOLD, HIGHER], 1, BAD_LOAN)
    return {
        "loans": pd.DataFrame({"n": {"train": len(train), "test": len(test)}}),
        "baseline": _report(baseline),
        "cash_flow": _report(cash_flow),
        "fixed": _report(fixed),
        "baseline_bins": _bins(baseline),
        "fixed_bins": _bins(fixed),
        "auc_gain": audit.compare(test["repaid"], fixed["score"], baseline["score"], "roc_auc"),
        "lowered": _levelled(baseline),
        "recalibrated": _recalibrated(train, baseline),
        "dropped": _dropped(baseline, fixed),
        "levelled": _levelled(fixed),
        "fooled": _report(fooled),
        "loan_costs": costs[["cost"]],
        "verdicts": _verdicts(
            {
                "baseline": (baseline, RULES),
                "fixed": (fixed, RULES),
                "fooled": (fooled, RULES),
                "fixed_stricter": (fixed, STRICTER),
                "fooled_stricter": (fooled, STRICTER),
                "fixed_higher": (fixed, replace(RULES, threshold=HIGHER)),
            }
        ),
    }


def _served(frame: pd.DataFrame, by: pd.Series, threshold: float) -> pd.DataFrame:
    """Here a flag is an approval: a miss is a good payer rejected, a false alarm a bad loan."""
    table = audit.by_slice(frame["repaid"], frame["score"], by, threshold)
    return table.drop(columns=["cost", "cost_nobody", "cost_everybody", "lift"]).assign(
        accuracy=1 - (table["misses"] + table["false_alarms"]) / table["n"],
        threshold=threshold,
    )


def _report(frame: pd.DataFrame) -> pd.DataFrame:
    everyone = pd.Series("all", index=frame.index)
    return pd.concat([_served(frame, by, THRESHOLD) for by in (everyone, frame["segment"])])


def _bins(frame: pd.DataFrame) -> pd.DataFrame:
    table = audit.reliability(frame["repaid"], frame["score"], frame["segment"])
    return table.droplevel("score")


def _levelled(frame: pd.DataFrame) -> pd.DataFrame:
    """Informal applicants, at thresholds that make one of their rates equal the formal one."""
    formal = _report(frame).loc["formal"]
    informal = frame[frame["segment"] == "informal"]
    bad, good = (rows for _, rows in informal.groupby("repaid"))
    thresholds = {
        "false_positives": np.quantile(bad["score"], 1 - formal["false_positive_rate"]),
        "opportunity": np.quantile(good["score"], 1 - formal["recall"]),
        "parity": np.quantile(informal["score"], 1 - formal["flagged"]),
    }
    rows = [_served(informal, informal["segment"], round(t, 2)) for t in thresholds.values()]
    return pd.concat(rows).set_axis(list(thresholds))


def _recalibrated(train: pd.DataFrame, baseline: pd.DataFrame) -> pd.DataFrame:
    """Informal applicants, after Platt scaling of the baseline on those of train."""
    fitted = train.assign(score=credit.baseline(train, train))
    past, informal = (rows[rows["segment"] == "informal"] for rows in (fitted, baseline))
    platt = LogisticRegression().fit(logit(past[["score"]]), past["repaid"])
    informal = informal.assign(score=platt.predict_proba(logit(informal[["score"]]))[:, 1])
    return _served(informal, informal["segment"], THRESHOLD)


def _dropped(baseline: pd.DataFrame, fixed: pd.DataFrame) -> pd.DataFrame:
    """The formal applicants whom the baseline approves and the fixed model rejects."""
    changed = (baseline["score"] >= THRESHOLD) & (fixed["score"] < THRESHOLD)
    rows = baseline[changed & (baseline["segment"] == "formal")]
    return rows.groupby("segment").agg(
        n=("repaid", "size"), mean_score=("score", "mean"), positive_rate=("repaid", "mean")
    )


def _verdicts(trials: Mapping[str, tuple[pd.DataFrame, audit.Rules]]) -> pd.DataFrame:
    verdicts = {
        name: audit.gate(frame["repaid"], frame["score"], frame["segment"], rules)
        for name, (frame, rules) in trials.items()
    }
    rows = {name: (len(verdict.reasons), str(verdict)) for name, verdict in verdicts.items()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=["reasons", "text"])
