"""How often the report and the gate are wrong with their default options, on simulated files.

python benchmarks/audit_verdicts.py [RUNS]
"""

import sys
import tomllib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, ndtri

from labkit import audit
from labkit.audit.costs import PricedRows, Thresholds
from labkit.audit.report.findings import findings
from labkit.audit.report.verdict import advice
from labkit.audit.rules import gate_config
from labkit.audit.slices import Partition
from labkit.audit.weaknesses import CHANCE, LOSSES, weaknesses
from labkit.errors import InputError

Rng = np.random.Generator
Judge = Callable[[pd.DataFrame], object]
COSTS: dict[str, Any] = {"miss_cost": 10, "alarm_cost": 1}
RECALL, AUC = 0.85, 0.90
ALARMS = ndtr(ndtri(RECALL) - np.sqrt(2) * ndtri(AUC))


def equal(
    rng: Rng,
    rows: int = 1_000,
    slices: int = 5,
    rate: float = 0.1,
    groups: int = 0,
    recall: float = RECALL,
    auc: float = AUC,
) -> pd.DataFrame:
    """Slices of `rows` each, served alike at 0.5. In a group, a slice's scores move together."""
    size = rows * slices
    frame = pd.DataFrame({"y": rng.random(size) < rate, "slice": np.arange(size) % slices})
    noise = rng.normal(size=size)
    if groups:
        frame["group"] = rng.integers(groups, size=size)
        shared = rng.normal(size=(groups, slices))[frame["group"], frame["slice"]]
        noise = 0.3 * shared + np.sqrt(1 - 0.3**2) * noise
    return frame.assign(score=expit(noise + ndtri(recall) - np.sqrt(2) * ndtri(auc) * ~frame["y"]))


def riskier(rng: Rng, rows: int, extra: float) -> pd.DataFrame:
    """The true chances, with a threshold of 0.2 moved to 0.5. One slice has more positives."""
    slices = np.arange(2 * rows) % 2
    odds = rng.normal(-2.4 + extra * slices, 1.3)
    y = rng.random(2 * rows) < expit(odds)
    return pd.DataFrame({"y": y, "slice": slices, "score": expit(odds + np.log(4))})


def named(frame: pd.DataFrame, miss_cost: float = 10) -> set[int]:
    """The slices that the report calls weak."""
    options = Thresholds(PricedRows.of(frame["y"], frame["score"], miss_cost))
    slices = Partition(options.at(0.5, frame.get("group")), frame["slice"])
    found = weaknesses([slices], LOSSES, CHANCE)
    return {slices.names[each.place] for each in found if not each.excused}


def verdict(frame: pd.DataFrame, rules: audit.Rules | None = None) -> audit.Verdict:
    """Being asked for a threshold counts as being blocked."""
    try:
        return audit.gate(
            frame["y"], frame["score"], frame["slice"], rules, groups=frame.get("group")
        )
    except InputError as error:
        return audit.Verdict([str(error)], {})


def blocks(frame: pd.DataFrame, rules: audit.Rules | None = None) -> bool:
    return not verdict(frame, rules)


def calibrated(rng: Rng, rows: int = 6_000, numbers: int = 3) -> pd.DataFrame:
    """A model that is right, the numbers that it uses, and three columns of names."""
    frame = pd.DataFrame(rng.normal(size=(rows, numbers))).add_prefix("x")
    score = expit(-2.5 + frame @ (1.2 / np.arange(1, numbers + 1)))
    names = {f"c{k}": pd.Categorical(rng.integers(k, size=rows)) for k in (2, 5, 12)}
    split = np.where(np.arange(rows) % 2, "validation", "test")
    return frame.assign(**names, y=rng.random(rows) < score, score=score, split=split)


def report(frame: pd.DataFrame, **options: Any) -> Any:
    return audit.evaluate(frame, label="y", score="score", **COSTS | options)


def report_names_a_slice(rng: Rng, **options: Any) -> bool:
    found = findings(report(calibrated(rng), slices=["c2", "c5", "c12"], **options))
    return any(" where " in f.headline or f.headline.startswith("In some") for f in found)


def names_a_slice_without_costs(rng: Rng) -> bool:
    return report_names_a_slice(rng, miss_cost=None, alarm_cost=None)


def its_config_blocks(rng: Rng) -> bool:
    """The gate, with the rules that the report writes, on a second file from the same model."""
    config = gate_config(report(calibrated(rng), slices=["c2", "c5"]))
    rules, later = audit.Rules(**tomllib.loads(config)["gate"]), calibrated(rng, 3_000)
    return not audit.gate(later["y"], later["score"], later[["c2", "c5"]], rules)


def search_finds_a_slice(rng: Rng) -> bool:
    return bool(report(calibrated(rng), discover=True).discovery.found)


def acts_on_noise(rng: Rng) -> bool:
    """No split, and a positive rate at break-even, where a chosen threshold flatters most."""
    frame = pd.DataFrame({"y": rng.random(1_000) < 1 / 11, "score": rng.random(1_000)})
    return advice(report(frame)).action == "act"


def planted(rng: Rng, rows: int, fault: str, value: float) -> pd.DataFrame:
    """Five slices of `rows`, of which the first has another recall, alarm rate or ROC AUC."""
    frame = equal(rng, rows)
    y, score = frame["y"], frame["score"]
    shift = {
        "recall": y * (ndtri(value) - ndtri(RECALL)),
        "false positive rate": ~y * (ndtri(value) - ndtri(ALARMS)),
        "ROC AUC": ~y * np.sqrt(2) * (ndtri(AUC) - ndtri(value)),
    }[fault]
    return frame.assign(score=expit(np.log(score / (1 - score)) + (frame["slice"] == 0) * shift))


def share(happens: Callable[[Rng], object], runs: int) -> float:
    rng = np.random.default_rng(0)
    return sum(bool(happens(rng)) for _ in range(runs)) / runs


def share_of(judge: Judge, draw: Callable[[Rng], pd.DataFrame], runs: int) -> float:
    return share(lambda rng: judge(draw(rng)), runs)


def smallest(judge: Judge, rows: int, fault: str, sound: float, worst: float, runs: int) -> float:
    """By halving: the value nearest to `sound` that is found 9 times in 10."""
    for _ in range(6):
        middle = (sound + worst) / 2
        draw = partial(planted, rows=rows, fault=fault, value=middle)
        sound, worst = (sound, middle) if share_of(judge, draw, runs) >= 0.9 else (middle, worst)
    return worst


def with_scores(change: Callable[[pd.Series], pd.Series], rng: Rng) -> pd.DataFrame:
    frame = equal(rng)
    return frame.assign(score=change(frame["score"]))


def with_a_thin_slice(label: bool, rng: Rng) -> pd.DataFrame:
    frame = equal(rng, rate=0.5)
    thin = (frame["slice"] == 0) & (frame["y"] == label)
    return frame[~thin | (thin.cumsum() <= 2)]


SOUND: dict[str, Callable[[Rng], pd.DataFrame]] = {
    "4 slices of 300 rows, 30% positive": partial(equal, rows=300, slices=4, rate=0.3),
    "5 slices of 1,000 rows": equal,
    "10 slices of 1,000 rows": partial(equal, slices=10),
    "50 slices of 1,000 rows": partial(equal, slices=50),
    "5 slices of 6,000 rows, 1% positive": partial(equal, rows=6_000, rate=0.01),
    "5 slices in 10 groups": partial(equal, groups=10),
    "5 slices in 200 groups": partial(equal, groups=200),
    "5 slices at recall 0.75 and ROC AUC 0.70": partial(equal, recall=0.75, auc=0.7),
}
UNEQUAL_RATES = {
    f"{rows:,} rows a slice, odds x {np.exp(extra):.1f}": partial(riskier, rows=rows, extra=extra)
    for rows, extra in ((1_000, 0.6), (3_000, 0.3), (20_000, 0.6))
}
UNFIT = {
    "flags everybody": partial(with_scores, lambda score: 0.5 + score / 2),
    "flags 95%": partial(with_scores, lambda score: 0.5 + (score.rank(pct=True) - 0.05) / 2),
    "a slice with 2 positives": partial(with_a_thin_slice, True),
    "a slice with 2 negatives": partial(with_a_thin_slice, False),
    "20 rows": partial(equal, rows=20, slices=1),
}


def main(runs: int) -> None:
    exact = partial(blocks, rules=audit.Rules.exact(threshold=0.5))
    print(f"Sound, {runs:,} files each: the report names a slice; the gate blocks; --exact blocks")
    for name, draw in SOUND.items():
        wrong = [f"{share_of(judge, draw, runs):.1%}" for judge in (named, blocks, exact)]
        print(f"  {name:42}", *wrong, flush=True)
    print("Sound, with unequal positive rates: the report names a slice")
    for name, draw in UNEQUAL_RATES.items():
        print(f"  {name:42} {share_of(partial(named, miss_cost=4), draw, runs):.1%}", flush=True)
    checks: list[Callable[[Rng], bool]] = [report_names_a_slice, names_a_slice_without_costs]
    for check in (*checks, its_config_blocks, search_finds_a_slice, acts_on_noise):
        print(f"  {check.__name__}, {runs // 2} files: {share(check, runs // 2):.1%}", flush=True)
    print("Not fit: the gate passes; --exact passes")
    for name, draw in UNFIT.items():
        print(f"  {name:42}", *(f"{1 - share_of(j, draw, runs):.1%}" for j in (blocks, exact)))
    print("The smallest fault found 9 times in 10, in one of five slices: report; gate")
    faults = {"recall": (RECALL, 0.4), "false positive rate": (ALARMS, 0.5), "ROC AUC": (AUC, 0.5)}
    for rows in (1_000, 4_000):
        for fault, ends in faults.items():
            # The gate's default rules set no limit on a slice's false positive rate.
            judges = [lambda frame: 0 in named(frame), blocks][: 1 if "false" in fault else 2]
            found = [f"{smallest(judge, rows, fault, *ends, runs // 4):.2f}" for judge in judges]
            print(f"  {rows:,} rows, {fault} {ends[0]:.2f}:", *found, flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
