"""Get the orders ready, from files or Olist's own repository, and say which ones the user has."""

import errno
import hashlib
import os
import queue
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import requests
from tqdm import tqdm

from labkit.errors import InputError
from labkit.orders import olist, store
from labkit.orders.olist import MAX_TABLE_MB, TABLES, Table
from labkit.orders.table import Orders, split

STAND_IN = (
    "Going on with SIMULATED orders, which tell the same story and earn the same marks.\n"
    "A later run with a network gets the real ones, as does: labkit data --from KAGGLE_ZIP"
)
KEPT = (
    "Your real orders are unchanged, and the repair lab goes on with SIMULATED ones.\n"
    "To add its two columns, try again with a network, or run: labkit data --from KAGGLE_ZIP"
)
COMMIT = "c0c07e4286c6b5b43e7ac168509105e2bcab1c3f"
URL = f"https://raw.githubusercontent.com/olist/work-at-olist-data/{COMMIT}/datasets"
ANSWER_SECONDS = 6
STALL_SECONDS = 30
RETRY = "Run `labkit data` to try again: the tables that did arrive are kept."


def from_files(source: Path) -> None:
    """Prepare the real orders from a zip or a folder of Olist's tables."""
    print(f"Preparing the orders from {source} ...", flush=True)
    table = olist.prepare(olist.read(source))
    olist.verify(table)
    with _writing():
        store.save(table)
    _report(split(table, simulated=False))


def real() -> None:
    """Use the real orders, downloading them unless they are here. No network is not an error."""
    found, path = store.prepared(), store.folder() / store.PREPARED
    with _writing():
        store.choose(simulated=False)
        if not found and path.exists():  # damaged: without it, `load` gives simulated orders
            path.replace(path.with_suffix(".damaged"))
    if found and found.has_sellers:
        _report(found)
        return
    if reason := _obstacle():
        print(f"Cannot download Olist's orders ({reason}).\n{KEPT if found else STAND_IN}")
        return
    purpose = ", to add the repair lab's two columns" if found else ""
    print(f"Downloading Olist's orders (about 100 MB, once){purpose}.", flush=True)
    tables = store.folder() / "download"
    with _writing():
        _fetch(tables)
    from_files(tables)
    shutil.rmtree(tables, ignore_errors=True)


def simulated() -> None:
    """Use the simulated orders until `real` or `from_files` is called."""
    with _writing():
        store.choose(simulated=True)
    print("Using SIMULATED orders, as you chose. `labkit data` switches to the real ones.")


def if_needed() -> None:
    """Keep to the user's choice, and never let a failed download hold up a lab."""
    try:
        if store.simulated_chosen():
            simulated()
        elif found := store.prepared():
            _report(found)
            if not found.has_sellers:
                print(store.NO_SELLERS)
        else:
            real()
    except InputError as error:
        print(f"{error}\n{STAND_IN}")


def _report(orders: Orders) -> None:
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


def _url(table: Table) -> str:
    return f"{os.environ.get('LABKIT_OLIST_URL', URL).rstrip('/')}/{table.file}"


def _obstacle() -> str | None:
    """Why the download cannot start, or None if it can. It answers within `ANSWER_SECONDS`."""
    answers: queue.Queue[str | None] = queue.Queue()

    def ask() -> None:
        try:
            with requests.get(_url(TABLES[0]), stream=True, timeout=STALL_SECONDS) as reply:
                answers.put(None if reply.ok else f"the server answered {reply.status_code}")
        except requests.exceptions.SSLError:
            answers.put("no secure connection; does this network want you to sign in?")
        except OSError:
            answers.put("no network")

    # A socket's timeout covers neither the name look-up nor the sum over a host's addresses.
    threading.Thread(target=ask, daemon=True).start()
    try:
        return answers.get(timeout=ANSWER_SECONDS)
    except queue.Empty:
        return f"no answer from the network in {ANSWER_SECONDS} seconds"


def _fetch(folder: Path) -> None:
    """Put the six verified tables in `folder`, skipping those that an earlier try left there."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, table in enumerate(TABLES, start=1):
        path = folder / table.file
        if path.exists() and blob_id(path.read_bytes()) == table.blob_id:
            continue
        content = _content(table, f"{number}/{len(TABLES)} {table.name:<11}")
        if blob_id(content) != table.blob_id:
            raise InputError(f"{table.file} arrived corrupt: its checksum is not Olist's. {RETRY}")
        path.write_bytes(content)


def blob_id(content: bytes) -> str:
    """The id that git gives a file with this content."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def _content(table: Table, label: str) -> bytes:
    content = bytearray()
    try:
        with requests.get(_url(table), stream=True, timeout=STALL_SECONDS) as reply:
            if not reply.ok:
                raise InputError(
                    f"The server answered {reply.status_code} for {table.file}. {RETRY}"
                )
            with tqdm(
                desc=label, total=reply.raw.length_remaining, unit="B", unit_scale=True
            ) as bar:
                for chunk in reply.iter_content(1 << 16):
                    content += chunk
                    # The total counts bytes as they were sent, which may be compressed.
                    bar.update((reply.raw.tell() or len(content)) - bar.n)
                    if len(content) > MAX_TABLE_MB * 1e6:
                        break
    except requests.RequestException as error:
        raise InputError(f"The download of {table.file} was interrupted. {RETRY}") from error
    return bytes(content)
