"""What every test shares: its own data folders, one thread and no screen."""

import os

# Before NumPy and matplotlib are imported. Subprocesses inherit these too.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[name] = "1"
os.environ["MPLBACKEND"] = "Agg"

import shutil  # noqa: E402
from pathlib import Path  # noqa: E402

import pytest  # noqa: E402
from filelock import FileLock  # noqa: E402

from labkit import orders  # noqa: E402
from labkit.orders import store  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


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


@pytest.fixture(scope="session", autouse=True)
def secrets_folder(tmp_path_factory):
    """No test writes a secret into the home folder, and a release draws only a few cases."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("autograder.review.CASES", 24)
        patch.setenv("AUTOGRADER_SECRETS", str(tmp_path_factory.mktemp("secrets")))
        yield


def lacking(what):
    """Skip for a user who lacks something. CI must have it all."""
    strict = os.environ.get("CI") == "true" and not os.environ.get("ALLOW_SKIPS")
    (pytest.fail if strict else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """`once(name, make)` is a folder that `make` fills once, for all the workers of a run."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def shared(name, make):
        folder, done = base / name, base / f"{name}.done"
        with FileLock(f"{folder}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                done.touch()
        return folder

    return shared


@pytest.fixture(scope="session")
def olist_zip():
    if not os.environ.get("OLIST_ZIP"):
        lacking("the real data: set OLIST_ZIP to the path of Olist's zip")
    return Path(os.environ["OLIST_ZIP"]).resolve()


@pytest.fixture(scope="session")
def real_data(olist_zip, once):
    """A folder of prepared real data, to use as $LABKIT_DATA."""
    from labkit.orders import obtain

    def prepare(folder):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("LABKIT_DATA", str(folder))
            obtain.from_files(olist_zip)

    return once("real-data", prepare)


@pytest.fixture(scope="module")
def browser():
    """Playwright, driving an installed Chromium. It holds an event loop while the module runs."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)  # the default of 5 s is too short for a busy machine
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        lacking("Chromium: put it on the PATH, or set CHROMIUM to its path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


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
