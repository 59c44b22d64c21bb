"""Open a folder of results: restore what is missing, and take in what formgrader has changed."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from nbgrader.api import Gradebook

from autograder import spreadsheets
from autograder.course.labs import labs
from autograder.course.marks import SEED_FILE
from autograder.results import answers, course_directory, gradebook
from autograder.results.account import decisions
from autograder.results.history import DECISION, RETURNED, UNKNOWN, Change, History
from autograder.results.records import ATTENTION, Results
from labkit.errors import InputError
from labkit.files import keep_from_git

OURS = (".backup", "course", "feedback", "records", "set-aside", "*.csv", "*.html", "*.json*")


@contextlib.contextmanager
def opened(folder: Path, to_grade: bool = False) -> Iterator[Results]:
    """A folder of results, locked and whole."""
    results = Results(folder)
    if not (to_grade or results.exists()):
        raise InputError(f"{folder} holds no grades. Give the --out of `autograder grade`.")
    keep_from_git(results.root, *OURS)
    with results.locked():
        for line in results.backup.restore():
            print(f"Restored: {line}", flush=True)
        results.course.mkdir(exist_ok=True)
        if gradebook.is_damaged(results.course):
            aside = results.backup.set_aside(results.course / gradebook.FILE)
            print(f"The gradebook was damaged, and is now {aside}.", flush=True)
        with gradebook.opened(results.course) as book:
            _make_whole(results, book)
        if not to_grade:  # grading may bring them back
            results.require_files()
        yield results


def _make_whole(results: Results, book: Gradebook) -> None:
    decisions.load(results)
    history = History(results)
    if history.is_new:
        _begin(history, results, book)
    is_first, records = history.is_new, list(results)
    if (count := gradebook.collect(book, history, records)) and not is_first:
        print(f"Changes taken in from formgrader: {count:,}.", flush=True)
    kept = (results.root / decisions.FILE, history.path, results.course / SEED_FILE)
    results.backup.complete([*kept, *results.stored()])
    graded = {record.lab for record in records if record.graded_as} & set(labs())
    course_directory.restore(results, book, graded, records)


def _begin(history: History, results: Results, book: Gradebook) -> None:
    """A folder of version 1.0 or 1.1 has no history. Its gradebook holds a part of each record."""
    rows: dict[tuple[str, str], list] = {}
    for row in gradebook.items(book):
        rows.setdefault((row.key, row.lab), []).append(row)
    marks = results.root / "marks.csv"
    if not rows and any(row["marker"] for row in _table(marks)):
        raise InputError(
            f"The marks given by hand are missing: {results.course / gradebook.FILE} is gone or "
            "damaged. Put back a copy of it. If you have none, move marks.csv out of "
            f"{results.root}, and take it in with `autograder marks --add`."
        )
    history.add(Change(kind=DECISION, comment="The history begins."))
    keys = {}
    for record in results:
        keys[record.student.label] = record.key
        theirs = rows.pop((record.key, record.lab), [])
        if record.marks is None or record.questions:
            continue
        if results.notebook(record).exists():
            record = answers.upgraded(results, record)
        digests = dict(record.answers)
        questions = dict(labs()[record.lab].questions) if record.lab in labs() else {}
        asked = {row.item: row for row in theirs if row.item not in (record.marks or {})}
        if theirs:
            order = dict.fromkeys([*questions, *asked])
            questions = {name: asked[name].max_score for name in order if name in asked}
        for name, row in asked.items():  # what counted as blank stays so until it is graded again
            if row.auto_score is None:
                digests.setdefault(name, UNKNOWN)
            elif row.manual_score is None:
                digests.pop(name, None)
        results.save(replace(record, answers=digests, questions=questions))
    for row in _table(results.root / "totals.csv"):
        if row["total"] and row["unmarked"] == "0" and row["status"] != ATTENTION:
            key, total = keys.get(row["student"], row["student"]), row["total"]
            said = f"{total} of {row['max_total']}"
            history.add(Change(kind=RETURNED, student=key, lab=row["lab"], comment=said))
    if keys:
        print(f"From now on, {history.path} keeps every change to a mark.", flush=True)
    for key, lab in rows:
        print(f"The record of {key}, {lab} is missing. Grade that download again.", flush=True)


def _table(path: Path) -> list[spreadsheets.Row]:
    with contextlib.suppress(InputError):
        return spreadsheets.read_columns(path, ("student", "lab")).rows
    return []
