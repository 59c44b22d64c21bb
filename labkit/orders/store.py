"""Where the prepared orders are kept, and which ones `load` gives."""

import os
from pathlib import Path

import pandas as pd
import platformdirs

from labkit import course, personal
from labkit.errors import InputError
from labkit.files import write
from labkit.orders.simulate import simulate
from labkit.orders.table import COLUMNS, SELLER_COLUMNS, Orders, split

PREPARED = "orders.parquet"
USE_SIMULATED = "use-simulated"
"""An empty file that sets the real orders aside. Simulated ones are made afresh each time."""

NO_SELLERS = """\
Your real orders were prepared without two columns that only the repair lab needs. They are fine
for the other labs. To add the columns, run one of these in a terminal
(in JupyterLab: File > New > Terminal):
    labkit data                      (downloads about 100 MB)
    labkit data --from KAGGLE_ZIP    (if you have Olist's zip)"""


def folder() -> Path:
    """`$LABKIT_DATA` if set, else `datasets/` in a clone, else the user's data folder."""
    if chosen := os.environ.get("LABKIT_DATA"):
        return Path(chosen).expanduser().resolve()
    if course.IS_CLONE:
        return course.ROOT / "datasets"
    return platformdirs.user_data_path("labkit", appauthor=False)


def load(student: personal.StudentId = None) -> Orders:
    """The real orders if `labkit data` has prepared them, else simulated ones.

    With a student's id, here or in `personal.use`, validation and test are their own 80% sample.
    It prints nothing, writes nothing and never uses the network. `simulated` says which you got.
    """
    simulated = simulated_chosen() or not (folder() / PREPARED).exists()
    return split(simulate() if simulated else _real(), simulated, personal.whose(student))


def with_sellers(orders: Orders) -> Orders:
    """These orders if they have `seller_id` and `handed_at`.

    If not, it prints how to get those columns, and gives simulated orders, which have them.
    """
    if orders.has_sellers:
        return orders
    print(
        f"{NO_SELLERS}\nThen run this notebook again from the top. Until then it uses SIMULATED "
        "orders,\nwhich tell the same story and earn the same marks."
    )
    return split(simulate(), simulated=True, student=orders.student)


def _real() -> pd.DataFrame:
    path = folder() / PREPARED
    try:
        table = pd.read_parquet(path)
        return table[[name for name in COLUMNS if name in table or name not in SELLER_COLUMNS]]
    except (ValueError, KeyError, OSError) as error:
        raise InputError(f"{path} cannot be read. Run `labkit data` to prepare it anew.") from error


def prepared() -> Orders | None:
    """The whole of the real orders, whichever kind is chosen. None if they cannot be read."""
    try:
        return split(_real(), simulated=False)
    except InputError:
        return None


def save(table: pd.DataFrame) -> None:
    """Keep the real orders, and use them from now on. What was there stays if the write fails."""
    write(folder() / PREPARED, table.to_parquet(index=False))
    choose(simulated=False)


def simulated_chosen() -> bool:
    return (folder() / USE_SIMULATED).exists()


def choose(simulated: bool) -> None:
    """Set the real orders aside, or take them up again."""
    if simulated and not simulated_chosen():
        write(folder() / USE_SIMULATED, b"")
    elif simulated_chosen() and not simulated:
        (folder() / USE_SIMULATED).unlink()
