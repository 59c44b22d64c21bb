"""Fetch Olist's tables from Olist's own repository, at a pinned commit."""

import hashlib
import os
import queue
import threading
from pathlib import Path

import requests
from tqdm import tqdm

from labkit.errors import InputError
from labkit.orders.olist import MAX_TABLE_MB, TABLES, Table

COMMIT = "c0c07e4286c6b5b43e7ac168509105e2bcab1c3f"
URL = f"https://raw.githubusercontent.com/olist/work-at-olist-data/{COMMIT}/datasets"
ANSWER_SECONDS = 6
STALL_SECONDS = 30
RETRY = "Run `labkit data` to try again: the tables that did arrive are kept."


def _url(table: Table) -> str:
    return f"{os.environ.get('LABKIT_OLIST_URL', URL).rstrip('/')}/{table.file}"


def obstacle() -> str | None:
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


def fetch(folder: Path) -> None:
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
