"""Which version of each answer the markers last received, for a file of marks that does not say."""

import contextlib
import json

from autograder.results.records import Results
from labkit.files import write

FILE = ".versions-handed-out.json"


def remember(results: Results, versions: dict[str, str]) -> None:
    write(results.records / FILE, json.dumps(handed_out(results) | versions).encode())


def handed_out(results: Results) -> dict[str, str]:
    with contextlib.suppress(FileNotFoundError, ValueError):
        return dict(json.loads((results.records / FILE).read_bytes()))
    return {}
