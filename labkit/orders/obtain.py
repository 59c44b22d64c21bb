"""Get the orders ready, and tell the user which ones they have."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from labkit.errors import InputError
from labkit.orders import download, olist, prepare, store

STAND_IN = (
    "Going on with SIMULATED orders, which tell the same story and earn the same marks.\n"
    "A later run with a network gets the real ones, as does: labkit data --from KAGGLE_ZIP"
)
KEPT = (
    "Your real orders are unchanged, and the repair lab goes on with SIMULATED ones.\n"
    "To add its two columns, try again with a network, or run: labkit data --from KAGGLE_ZIP"
)


def from_files(source: Path) -> None:
    """Prepare the real orders from a zip or a folder of Olist's tables."""
    print(f"Preparing the orders from {source} ...", flush=True)
    table = prepare.prepare(olist.read(source))
    prepare.verify(table)
    with _writing():
        store.save(table)
    _report()


def real() -> None:
    """Use the real orders, downloading them unless they are here. No network is not an error."""
    with _writing():
        store.choose(simulated=False)
    incomplete = store.lacks_sellers()
    if store.has_real() and not incomplete:
        _report()
        return
    with _writing():
        store.set_damaged_aside()
    if reason := download.obstacle():
        print(f"Cannot download Olist's orders ({reason}).\n{KEPT if incomplete else STAND_IN}")
        return
    purpose = ", to add the repair lab's two columns" if incomplete else ""
    print(f"Downloading Olist's orders (about 100 MB, once){purpose}.", flush=True)
    tables = store.folder() / "download"
    with _writing():
        download.fetch(tables)
    from_files(tables)
    shutil.rmtree(tables, ignore_errors=True)


def simulated() -> None:
    """Use the simulated orders until `real` or `from_files` is called."""
    if not store.simulated_chosen():
        with _writing():
            store.choose(simulated=True)
    print("Using SIMULATED orders, as you chose. `labkit data` switches to the real ones.")


def if_needed() -> None:
    """Keep to the user's choice, and never let a failed download hold up a lab."""
    try:
        if store.simulated_chosen():
            simulated()
        elif store.lacks_sellers():
            _report()
            print(store.NO_SELLERS)
        else:
            real()
    except InputError as error:
        print(f"{error}\n{STAND_IN}")


def _report() -> None:
    orders = store.load(student="")
    count = len(orders.train) + len(orders.valid) + len(orders.test)
    print(f"{count:,} real orders are ready in {store.folder()}\n{orders.source}")


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        cause = (
            "the disk is full. Free about 120 MB" if full else f"{error.strerror}. Put that right"
        )
        raise InputError(
            f"Cannot write to {store.folder()}: {cause}, or set LABKIT_DATA to another folder. "
            "Any orders that you had are intact."
        ) from error
