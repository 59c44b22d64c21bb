import os
import sqlite3
from contextlib import closing

import pytest


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """`once(name, make)` is a folder that `make` fills once, for all the workers of a run."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def shared(name, make):
        folder = base / name
        with closing(sqlite3.connect(f"{folder}.lock", timeout=600)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            if not folder.exists():
                folder.mkdir()
                make(folder)
        return folder

    return shared
