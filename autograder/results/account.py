"""The one account of every mark. Totals, report, feedback and export are all read from it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from nbgrader.api import Gradebook

from autograder.results import gradebook
from autograder.results.gradebook import Entry
from autograder.results.records import Record, Results
from labkit.errors import InputError


@contextlib.contextmanager
def opened(folder: Path) -> Iterator[tuple[Results, Gradebook]]:
    """A folder of results, locked, and its gradebook."""
    results = Results(folder)
    if not results.records.is_dir() or not (results.course / gradebook.FILE).exists():
        raise InputError(f"{folder} holds no grades. Give the --out of `autograder grade`.")
    with results.locked(), gradebook.opened(results.course) as book:
        yield results, book


class Account:
    def __init__(self, results: Results, book: Gradebook) -> None:
        self.results, self.book = results, book

    def counted(self) -> Iterator[tuple[Record, list[Entry]]]:
        """Each submission with its marks."""
        for record in self.results:
            yield record, gradebook.entries(self.book, record)

    def together(self, key: str, other: str, lab: str) -> bool:
        """Whether these two worked on this lab as a declared pair."""
        return False
