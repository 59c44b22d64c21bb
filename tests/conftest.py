"""What every test shares: its own data folders, one thread and no screen."""

import os

# Before NumPy and matplotlib are imported. Subprocesses inherit these too.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[name] = "1"
os.environ["MPLBACKEND"] = "Agg"

import sqlite3  # noqa: E402
from contextlib import closing  # noqa: E402
from pathlib import Path  # noqa: E402

import pytest  # noqa: E402

from labkit import orders  # noqa: E402
from labkit.orders import store  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def simulated_data(tmp_path_factory):
    """$LABKIT_DATA for every test and fixture that does not set its own."""
    folder = tmp_path_factory.mktemp("simulated-data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LABKIT_DATA", str(folder))
        # Nothing listens here, so no test can start the real download.
        patch.setenv("LABKIT_OLIST_URL", "http://127.0.0.1:1")
        store.choose(simulated=True)
        yield folder


@pytest.fixture(scope="session")
def olist_zip():
    if path := os.environ.get("OLIST_ZIP"):
        return Path(path).resolve()
    reason = "needs the real data: set OLIST_ZIP to the path of Olist's zip"
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def real_data(olist_zip, tmp_path_factory):
    """A folder of prepared real data, to use as $LABKIT_DATA. The workers of a run share it."""
    from labkit.orders import obtain

    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "real-data"
    lock = sqlite3.connect(f"{folder}.lock", timeout=300)  # a file lock that every system has
    with closing(lock), pytest.MonkeyPatch.context() as patch:
        lock.execute("BEGIN EXCLUSIVE")
        patch.setenv("LABKIT_DATA", str(folder))
        if not (folder / store.PREPARED).exists():
            obtain.from_files(olist_zip)
    return folder


def load_from(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LABKIT_DATA", str(folder))
        return orders.load()


@pytest.fixture(scope="session")
def real_orders(real_data):
    return load_from(real_data)


@pytest.fixture(scope="session")
def simulated_orders(simulated_data):
    return load_from(simulated_data)
