"""`--prevalence` and a cost for each row, on the real orders: python benchmarks/audit_orders.py

It needs `labkit data` first. It prints how near the results are, and not the labs' results.
"""

import sys

import numpy as np
import pandas as pd

from labkit import audit, models, orders

SAMPLES, THRESHOLD = 200, 1 / 11


def balanced_samples(test: pd.DataFrame) -> None:
    """Do the intervals of a balanced sample hold the figures of the whole file?"""

    def figures(rows: pd.DataFrame, prevalence: float | None) -> pd.DataFrame:
        y, scores = rows["late"], rows["score"]
        row = audit.by_slice(y, scores, np.zeros(len(y)), THRESHOLD, prevalence=prevalence).iloc[0]
        saved = audit.saving(y, scores, THRESHOLD, prevalence=prevalence).loc["nobody"]
        # The prevalence fixes the cost of flagging nobody, so the saving gives the cost's interval.
        cost = saved["alternative_cost"] - saved[["saving", "high", "low"]]
        precision = row[["precision", "precision_low", "precision_high"]]
        table = {"precision": precision.tolist(), "cost": cost.tolist()}
        return pd.DataFrame(table, ["estimate", "low", "high"])

    whole, late = figures(test, None).loc["estimate"], test["late"]
    samples = [test.groupby("late").sample(late.sum(), random_state=n) for n in range(SAMPLES)]
    for name, prevalence in {"with --prevalence": late.mean(), "without": None}.items():
        found = [figures(sample, prevalence) for sample in samples]
        held = pd.DataFrame([whole.between(each.loc["low"], each.loc["high"]) for each in found])
        ratio = pd.DataFrame([each.loc["estimate"] / whole for each in found]).mean()
        for figure in whole.index:
            print(
                f"{name}: {figure} is {ratio[figure]:.3f} times the whole file's, which its "
                f"interval holds in {held[figure].sum()} of {SAMPLES} samples"
            )


def cost_for_each_order(rows: pd.DataFrame) -> None:
    """The report's saving, beside the repair lab's rule worked out by hand."""
    evaluation = audit.evaluate(rows, None, "miss", 1, label="late", score="score")
    test = rows[rows["split"] == "test"]
    late, miss = test["late"] == 1, test["miss"]
    flagged = test["score"] * miss >= 1 - test["score"]
    by_hand = (miss[late & flagged].sum() - (~late & flagged).sum()) / len(test)
    differ = np.count_nonzero(evaluation.parts[-1].priced.flagged != flagged)
    gap = abs(evaluation.savings.table.loc["nobody", "saving"] - by_hand)
    print(f"A cost for each order: {differ} flags differ, and the savings differ by {gap:.1e}")


def main() -> None:
    data = orders.load()
    if data.simulated:
        sys.exit("These are the simulated orders. Run `labkit data` to get the real ones.")
    valid, test = models.scored(data, balanced=False)
    balanced_samples(test)
    rows = pd.concat([valid.assign(split="validation"), test.assign(split="test")])
    cost_for_each_order(rows.assign(miss=10 * rows["price"] / data.train["price"].mean()))


if __name__ == "__main__":
    main()
