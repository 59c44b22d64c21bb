"""Time and peak memory of `labkit evaluate`: python benchmarks/audit_evaluate.py (not Windows)

The floor is to start Python, read the same file with pandas and sort it.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from multiprocessing import Process
from pathlib import Path

OPTIONS = (
    "--label cancelled --score score --baseline tickets_rule --split split --time renewal_date "
    "--slice plan --slice region --slice support_tickets --show days_idle "
    "--miss-cost 40 --alarm-cost 5"
)
FLOOR = "import sys, pandas; pandas.read_csv(sys.argv[1]).sort_values('score')"


def write(path: Path, rows: int) -> None:
    import numpy as np

    from labkit.audit.example import subscribers

    frame = subscribers(rows)
    frame["score"] *= 1 - np.random.default_rng(0).random(rows) / 1e4  # no ties: the slow case
    frame.to_csv(path, index=False)


def measure(*arguments: str) -> tuple[float, float]:
    """Seconds of processor time, and megabytes."""
    quiet = subprocess.DEVNULL
    command = subprocess.Popen([sys.executable, *arguments], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(command.pid, 0)
    if status:
        sys.exit(f"Failed: python {' '.join(arguments)}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return usage.ru_utime + usage.ru_stime, megabytes


def compare(folder: str, rows: int) -> None:
    path = Path(folder) / "simulated.csv"
    # In a process of its own, because a child's peak memory starts from its parent's.
    writer = Process(target=write, args=(path, rows))
    writer.start()
    writer.join()
    evaluate = ["-m", "labkit", "evaluate", str(path), "--out", folder, *OPTIONS.split()]
    # In turns, so that a change in the machine's speed affects both.
    runs = [(*measure("-c", FLOOR, str(path)), *measure(*evaluate)) for _ in range(3)]
    floor, _, ours, peak = map(statistics.median, zip(*runs, strict=True))
    times = f"{ours:4.1f} s, {ours / floor:.1f} times the floor of {floor:.2f} s"
    print(f"{rows:>9,} rows: {times}, {peak:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for size in (1_000, 100_000, 1_000_000):
            compare(scratch, size)
