"""The tables as committed CSV files.

Pages and charts are made from this record, so they come out the same on every machine. Only the
record is compared with a new run, and there the last digits may differ.
"""

import io
from pathlib import Path

import pandas as pd

Tables = dict[str, pd.DataFrame]

FOLDER = Path("solutions/tables")
TOLERANCE = 2e-4
"""Less than the last digit that a page prints. Other processors move a score by about 1e-9."""


def write(tables: Tables, root: Path) -> None:
    (root / FOLDER).mkdir(parents=True, exist_ok=True)
    for path in (root / FOLDER).glob("*.csv"):
        path.unlink()
    for name, table in tables.items():
        (root / FOLDER / f"{name}.csv").write_bytes(_csv(table))


def read(root: Path) -> Tables:
    return {path.stem: _table(path.read_bytes()) for path in (root / FOLDER).glob("*.csv")}


def stale(tables: Tables, root: Path) -> list[Path]:
    """The files that are missing, left over, or not what `tables` now holds."""
    new, old = {name: _table(_csv(table)) for name, table in tables.items()}, read(root)
    return [
        FOLDER / f"{name}.csv"
        for name in sorted({*new, *old})
        if name not in new or name not in old or not _agree(new[name], old[name])
    ]


def _csv(table: pd.DataFrame) -> bytes:
    table = table.drop(columns="note", errors="ignore").round(6)
    return table.to_csv(lineterminator="\n").encode()


def _table(content: bytes) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(content), index_col=0)


def _agree(new: pd.DataFrame, old: pd.DataFrame) -> bool:
    try:
        pd.testing.assert_frame_equal(new, old, check_dtype=False, rtol=0, atol=TOLERANCE)
    except AssertionError:
        return False
    return True
