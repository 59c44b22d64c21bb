"""The tables of the thin-file credit example."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from labkit import audit, credit

THRESHOLD = 0.5
RULES = audit.Rules(threshold=THRESHOLD)


def tables() -> dict[str, pd.DataFrame]:
    train, test = credit.load()
    baseline, cash_flow, fixed = (
        test.assign(score=model(train, test))
        for model in (credit.baseline, credit.with_cash_flow, credit.context_aware)
    )
    return {
        "loans": pd.DataFrame({"n": {"train": len(train), "test": len(test)}}),
        "baseline": _report(baseline),
        "cash_flow": _report(cash_flow),
        "fixed": _report(fixed),
        "baseline_bins": _bins(baseline),
        "fixed_bins": _bins(fixed),
        "auc_gain": audit.compare(test["repaid"], fixed["score"], baseline["score"], "roc_auc"),
        "lowered": _levelled(baseline),
        "levelled": _levelled(fixed),
        "verdicts": _verdicts({"baseline": baseline, "fixed": fixed}),
    }


def _served(frame: pd.DataFrame, by: pd.Series, threshold: float) -> pd.DataFrame:
    """Here a flag is an approval: a miss is a good payer rejected, a false alarm a bad loan."""
    table = audit.by_slice(frame["repaid"], frame["score"], by, threshold)
    return table.drop(columns=["cost", "cost_nobody", "lift"]).assign(
        accuracy=1 - (table["misses"] + table["false_alarms"]) / table["n"],
        bad_approved=table["false_alarms"] / (table["n"] - table["positives"]),
        threshold=threshold,
    )


def _report(frame: pd.DataFrame) -> pd.DataFrame:
    everyone = pd.Series("all", index=frame.index)
    return pd.concat([_served(frame, by, THRESHOLD) for by in (everyone, frame["segment"])])


def _bins(frame: pd.DataFrame) -> pd.DataFrame:
    table = audit.reliability(frame["repaid"], frame["score"], frame["segment"])
    return table.droplevel("score")


def _levelled(frame: pd.DataFrame) -> pd.DataFrame:
    """Informal applicants, at thresholds that bring one of their rates up to the formal one."""
    formal = _report(frame).loc["formal"]
    informal = frame[frame["segment"] == "informal"]
    good = informal[informal["repaid"] == 1]
    thresholds = {
        "opportunity": np.quantile(good["score"], 1 - formal["recall"]),
        "parity": np.quantile(informal["score"], 1 - formal["flagged"]),
    }
    rows = [_served(informal, informal["segment"], round(t, 2)) for t in thresholds.values()]
    return pd.concat(rows).set_axis(list(thresholds))


def _verdicts(scored: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    verdicts = {
        name: audit.gate(frame["repaid"], frame["score"], frame["segment"], RULES)
        for name, frame in scored.items()
    }
    rows = {name: (len(verdict.reasons), str(verdict)) for name, verdict in verdicts.items()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=["reasons", "text"])
