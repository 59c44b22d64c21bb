"""Time and peak memory of `labkit evaluate`: python benchmarks/audit_evaluate.py (not Windows)"""

import os
import subprocess
import sys
import tempfile
import time
from multiprocessing import Process
from pathlib import Path

OPTIONS = (
    "--label cancelled --score score --baseline tickets_rule --split split --time renewal_date "
    "--slice plan --slice region --slice support_tickets --show days_idle"
)


def write(path: Path, rows: int) -> None:
    import numpy as np

    from labkit.audit.example import subscribers

    frame = subscribers(rows)
    frame["score"] *= 1 - np.random.default_rng(0).random(rows) / 1e4  # no ties: the slow case
    frame.to_csv(path, index=False)


def measure(folder: Path, rows: int) -> float:
    path = folder / "simulated.csv"
    # In a process of its own, because a child's peak memory starts from its parent's.
    writer = Process(target=write, args=(path, rows))
    writer.start()
    writer.join()
    command = [sys.executable, "-m", "labkit", "evaluate", str(path), "--out", str(folder)]
    start = time.perf_counter()
    child = subprocess.Popen([*command, *OPTIONS.split()], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("labkit evaluate failed.")
    elapsed, busy = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{rows:>9,} rows: {elapsed:5.1f} s, {busy:5.1f} s of processor, {megabytes:4.0f} MB")
    return busy


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        fixed, small, large = (measure(Path(scratch), n) for n in (1_000, 100_000, 1_000_000))
    print(f"Ten times the rows take {large / small:.1f} times as long,", end=" ")
    print(
        f"or {(large - fixed) / (small - fixed):.1f} without the fixed cost of imports and charts."
    )
