"""How often the report and the gate are wrong, on simulated files.

python benchmarks/audit_verdicts.py [RUNS]
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, ndtri

from labkit import audit
from labkit.audit.discovery import discover
from labkit.audit.rates import SortedRows
from labkit.audit.report.findings import findings
from labkit.audit.report.verdict import advice
from labkit.audit.savings import pays
from labkit.audit.weaknesses import CHANCE, Slicing, weaknesses

Rng = np.random.Generator
Judge = Callable[[pd.DataFrame], object]
RECALL, AUC, BREAK_EVEN = 0.75, 0.85, 1 / 11
APART = np.sqrt(2) * ndtri(AUC)
CUT = APART - ndtri(RECALL)
ALARMS = ndtr(-CUT)
AT_THE_LIMITS = audit.Rules(CUT, AUC, RECALL, max_false_positive_rate=ALARMS, confidence=0.95)
"""Every slice meets three of these limits exactly, which is the hardest case for the gate."""


def equal(
    rng: Rng, rows: int = 5_000, slices: int = 5, rate: float = 0.1, groups: int = 0
) -> pd.DataFrame:
    """Slices that are served alike. In each group, each slice's scores move together."""
    frame = pd.DataFrame({"y": rng.random(rows) < rate, "slice": rng.integers(slices, size=rows)})
    noise = rng.normal(size=rows)
    if groups:
        frame["group"] = rng.integers(groups, size=rows)
        shared = rng.normal(size=(groups, slices))[frame["group"], frame["slice"]]
        noise = 0.3 * shared + np.sqrt(1 - 0.3**2) * noise
    return frame.assign(score=noise + APART * frame["y"])


def named(frame: pd.DataFrame) -> set[int]:
    """The slices that the report calls weak."""
    slicing = Slicing.of(frame["slice"])
    rows = SortedRows.of(frame["y"], frame["score"], CUT, frame.get("group"))
    found = weaknesses([(slicing, slicing.partition(rows))], BREAK_EVEN, CHANCE)
    return {slicing.names[each.place] for each in found if not each.excused}


def blocks(frame: pd.DataFrame, rules: audit.Rules = AT_THE_LIMITS) -> bool:
    columns = frame["y"], frame["score"], frame["slice"]
    return not audit.gate(*columns, rules, groups=frame.get("group"))


def predictions(frame: pd.DataFrame, slices: list[str], search: bool = False) -> audit.Predictions:
    none = frame[[]]
    others = frame.drop(columns=["y", "score", "split", *slices], errors="ignore")
    return audit.Predictions(
        *("simulated", frame["y"].astype(int), frame["score"], None, None, frame.get("split")),
        *(frame[slices], none, none, []),
        others=others if search else None,
    )


def calibrated(rng: Rng, rows: int = 6_000, numbers: int = 3) -> pd.DataFrame:
    """A model that is right, the numbers that it uses, and three columns of names."""
    frame = pd.DataFrame(rng.normal(size=(rows, numbers))).add_prefix("x")
    score = expit(-2.5 + frame @ (1.2 / np.arange(1, numbers + 1)))
    names = {f"c{k}": pd.Categorical(rng.integers(k, size=rows)) for k in (2, 5, 12)}
    split = np.where(np.arange(rows) % 2, "validation", "test")
    return frame.assign(**names, y=rng.random(rows) < score, score=score, split=split)


def report_names_a_slice(rng: Rng) -> bool:
    evaluation = audit.evaluate(predictions(calibrated(rng), ["c2", "c5", "c12"]))
    headlines = [finding.headline for finding in findings(evaluation)]
    return any(" where " in line or line.startswith("In some slices") for line in headlines)


def search_finds_a_slice(rng: Rng) -> bool:
    rows = predictions(calibrated(rng), [], search=True)
    return bool(discover(rows, None, BREAK_EVEN, BREAK_EVEN, CHANCE).found)


def acts_on_noise(rng: Rng) -> bool:
    """No split, and a positive rate at break-even, where a chosen threshold flatters most."""
    frame = pd.DataFrame({"y": rng.random(1_000) < BREAK_EVEN, "score": rng.random(1_000)})
    return advice(audit.evaluate(predictions(frame, []))).action == "act"


def saving_of_nothing(rng: Rng, groups: int) -> pd.Series:
    """The saving over nobody when it is truly 0, and each group has its own positive rate."""
    group = rng.integers(groups or 1, size=3_000)
    rates = BREAK_EVEN * rng.gamma(6, 1 / 6, groups)[group] if groups else BREAK_EVEN
    y, flagged = rng.random(3_000) < rates, rng.random(3_000) < 0.4
    return audit.saving(y, flagged, 1, groups=group if groups else None).loc["nobody"]


def planted(rng: Rng, rows: int, fault: str, value: float) -> pd.DataFrame:
    """Five slices of `rows`, of which the first has another recall, alarm rate or ROC AUC."""
    frame = equal(rng, 5 * rows)
    y, first = frame["y"], frame["slice"] == 0
    shift = {
        "recall": y * (ndtri(value) - ndtri(RECALL)),
        "false positive rate": ~y * (ndtri(value) - ndtri(ALARMS)),
        "ROC AUC": (y - 0.5) * (np.sqrt(2) * ndtri(value) - APART),
    }[fault]
    return frame.assign(score=frame["score"] + first * shift)


def on_equal(judge: Judge, options: dict[str, Any], rng: Rng) -> object:
    return judge(equal(rng, **options))


def on_planted(judge: Judge, rows: int, fault: str, value: float, rng: Rng) -> object:
    return judge(planted(rng, rows, fault, value))


def share(happens: Callable[[Rng], object], runs: int) -> float:
    rng = np.random.default_rng(0)
    return sum(bool(happens(rng)) for _ in range(runs)) / runs


def smallest(found: Callable[[float, Rng], object], sound: float, worst: float, runs: int) -> float:
    """By halving: the value nearest to `sound` that is found 9 times in 10."""
    for _ in range(6):
        middle = (sound + worst) / 2
        is_found = share(partial(found, middle), runs) >= 0.9
        sound, worst = (sound, middle) if is_found else (middle, worst)
    return worst


FILES: dict[str, dict[str, Any]] = {
    "5 slices, 5,000 rows": {},
    "50 slices, 5,000 rows": {"slices": 50},
    "5 slices, 5,000 rows, 1% positive": {"rate": 0.01},
    "2 slices, 300 rows, half positive": {"rows": 300, "slices": 2, "rate": 0.5},
    "5 slices, 10 groups": {"groups": 10},
    "5 slices, 200 groups": {"groups": 200},
}


def main(runs: int) -> None:
    print(f"No fault, {runs:,} files each: a slice is named; the gate blocks")
    for name, options in FILES.items():
        wrong = [share(partial(on_equal, judge, options), runs) for judge in (named, blocks)]
        print(f"  {name:36} {wrong[0]:.1%}  {wrong[1]:.1%}", flush=True)
    for check in (report_names_a_slice, search_finds_a_slice, acts_on_noise):
        print(f"  {check.__name__}, {runs // 4} files: {share(check, runs // 4):.1%}", flush=True)
    print("A true saving of 0: the interval holds it; it is called a saving")
    for groups in (0, 3, 8, 18, 50):
        rng = np.random.default_rng(0)
        savings = [saving_of_nothing(rng, groups) for _ in range(runs)]
        held = np.mean([row["low"] <= 0 <= row["high"] for row in savings])
        paid = np.mean([pays(row) is True for row in savings])
        print(f"  {groups or 'no':>2} groups {held:.1%}  {paid:.1%}", flush=True)
    print("The smallest fault found 9 times in 10, in one of five slices: report; gate")
    faults = {"recall": (RECALL, 0.35), "false positive rate": (ALARMS, 0.4), "ROC AUC": (AUC, 0.6)}
    for rows in (1_000, 4_000):
        for fault, ends in faults.items():
            report, gate = (
                smallest(partial(on_planted, judge, rows, fault), *ends, runs // 10)
                for judge in (lambda frame: 0 in named(frame), blocks)
            )
            print(f"  {rows:,} rows, {fault} {ends[0]:.2f}: {report:.2f}  {gate:.2f}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000)
