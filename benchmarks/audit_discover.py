"""`--discover` beside other slice finders: python -m benchmarks.audit_discover

SliceLine is timed if it is installed (pip install sliceline). The groupby loop always is.
"""

import time
from collections.abc import Callable
from importlib.util import find_spec
from itertools import combinations

import numpy as np
import pandas as pd

from benchmarks.audit_verdicts import calibrated
from labkit.audit import Predictions
from labkit.audit.costs import PricedRows, Thresholds
from labkit.audit.discovery import discover
from labkit.audit.weaknesses import CHANCE, LOSSES

ROWS, NUMBERS = 100_000, 17  # and three columns of names


def ours(frame: pd.DataFrame) -> str:
    y, scores, none = frame["y"], frame["score"], frame[[]]
    others = frame.drop(columns=["y", "score", "split"])
    rows = Predictions(
        "", y, scores, None, None, frame["split"], none, none, none, [], None, others
    )
    search = discover(rows, Thresholds(PricedRows.of(y, scores)).at(1 / 11), LOSSES, CHANCE)
    return "; ".join(sorted({found.where for found in search.found}))


def banded(frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """For the peers: the validation rows in fifths, and each one's log loss."""
    rows = frame[frame["split"] == "validation"]
    fifths = {name: pd.qcut(rows[name], 5, labels=False) for name in rows.filter(regex="^x")}
    loss = -np.log(rows["score"].where(rows["y"], 1 - rows["score"]))
    return rows.filter(regex="^c").astype(int).assign(**fifths), loss


def loop(frame: pd.DataFrame) -> str:
    columns, loss = banded(frame)
    excess = {}
    for names in [*combinations(columns, 1), *combinations(columns, 2)]:
        table = loss.groupby([columns[name] for name in names]).agg(["mean", "size"])
        z = (table["mean"] - loss.mean()) * np.sqrt(table["size"])
        excess[f"{names} = {np.ravel(z.idxmax()).tolist()}"] = z.max()
    return max(excess, key=excess.__getitem__)


def sliceline(frame: pd.DataFrame) -> str:
    from sliceline.slicefinder import Slicefinder

    columns, loss = banded(frame)
    finder = Slicefinder(alpha=0.95, k=1, max_l=2, min_sup=50, verbose=False).fit(columns, loss)
    best = zip(columns, finder.top_slices_[0], strict=True)
    return " and ".join(f"{name} = {value}" for name, value in best if value is not None)


def main() -> None:
    rng = np.random.default_rng(0)
    frame = calibrated(rng, ROWS, NUMBERS)
    planted = (frame["c5"] == 3) & (frame["x16"] > frame["x16"].quantile(0.8))
    frame["score"] = frame["score"].mask(planted, rng.permutation(frame["score"]))
    print("The scores are random where c5 is 3 and x16 is in its top fifth.")
    finders: list[Callable[[pd.DataFrame], str]] = [ours, loop]
    seconds = []
    for finder in finders + [sliceline] * bool(find_spec("sliceline")):
        start = time.process_time()
        found = finder(frame)
        seconds.append(time.process_time() - start)
        print(f"{finder.__name__:10}{seconds[-1]:5.1f} s, {seconds[-1] / seconds[0]:.1f}x: {found}")


if __name__ == "__main__":
    main()
