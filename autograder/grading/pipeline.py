"""Grade a download: take in what is new, then mark whatever is not up to date."""

import contextlib
import hashlib
import json
import queue
import sys
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from types import ModuleType

from nbgrader.api import Gradebook
from tqdm import tqdm

import autograder
import labkit
from autograder.course.labs import labs
from autograder.course.masters import master
from autograder.grading.intake import download
from autograder.grading.intake.recording import OLDER, Intake, nbgrader_deadlines, take_in
from autograder.grading.intake.students import hand_ins
from autograder.grading.judge import Limits
from autograder.grading.notebook import Marked, marked
from autograder.grading.runner import Runner
from autograder.results import course_directory, gradebook
from autograder.results.account import decisions
from autograder.results.account.roster import Roster
from autograder.results.records import ATTENTION, Record, Results
from autograder.results.reports import publish
from labkit.errors import InputError

PACKAGES: tuple[ModuleType, ...] = (autograder, labkit)
NOT_CODE = {"__pycache__", "bundled"}
"""`bundled` is a wheel's copy of the labs, each of which has a fingerprint of its own."""


@dataclass
class Tally:
    """What one run did."""

    marked: int = 0
    unchanged: int = 0
    changes: list[str] = field(default_factory=list)
    """The scores that have changed since the last run that came to its end."""
    intake: Intake = field(default_factory=lambda: Intake([]))
    warnings: list[str] = field(default_factory=list)

    @property
    def set_aside(self) -> list[str]:
        return self.intake.told.get(OLDER, [])


def grade(
    source: Path,
    out: Path,
    jobs: int = 1,
    limits: Limits | None = None,
    *,
    again: bool = False,
    take_older: bool = False,
    for_labs: Sequence[str] = (),
) -> Tally:
    """Grade `source` into `out`.

    `again` also marks what is unchanged. `take_older` lets a submission replace a newer one.
    Without `for_labs`, the download tells which labs it is for.
    """
    results, limits, tally = Results(out), limits or Limits(), Tally()
    _refuse_overlap(source.resolve(), results)
    with contextlib.ExitStack() as stack:
        files = stack.enter_context(download.opened(source, skip=[results.root]))
        if not files:
            raise InputError(f"There are no submissions in {source}.")
        results.records.mkdir(parents=True, exist_ok=True)
        results.course.mkdir(exist_ok=True)
        stack.enter_context(results.locked())
        book = stack.enter_context(gradebook.opened(results.course))
        decisions.load(results)
        seed = course_directory.secret_seed(results.course)
        try:
            everyone, deadlines = hand_ins(files, Roster(results)), nbgrader_deadlines(source)
            tally.intake = take_in(everyone, results, deadlines, take_older, for_labs)
            present = sorted({record.lab for record in results if record.digest} & set(labs()))
            course_directory.set_up(results.course, book, present)
            versions = _fingerprints(present, limits, seed)
            due, tally.unchanged = _due(results, book, versions, again)
            runners = [Runner(limits, [source, out], seed) for _ in range(jobs)]
            with contextlib.closing(_marked(due, results, runners)) as done:
                for each in done:
                    _file(each, results, book, versions)
            tally.marked = len(due)
        finally:
            book.db.rollback()
            # Even after Ctrl-C, no file goes on showing an old grade.
            tally.warnings = publish(results, book)
        tally.changes = _changes(results)
    return tally


def _refuse_overlap(source: Path, results: Results) -> None:
    ours = (results.course, results.records, results.feedback)
    if source == results.root or any(source.is_relative_to(folder) for folder in ours):
        raise InputError(f"Grading would write into {source}. Give another folder as --out.")
    if not results.records.is_dir():
        for path in (*ours, results.root / "grades.csv", results.root / "scores.csv"):
            if path.exists():
                raise InputError(f"{path} is not the grader's own. Give another folder as --out.")


def _due(
    results: Results, book: Gradebook, versions: dict[str, str], again: bool
) -> tuple[list[tuple[str, str]], int]:
    """Take away each mark that is out of date. Return whose they were, and how many others hold."""
    due, unchanged = [], 0
    for record in results:
        if not record.digest and gradebook.has(book, record):
            gradebook.enter(book, record, answered=(), changed=())
        elif record.digest and record.lab in versions:
            if (
                not again
                and record.status != ATTENTION  # what was in doubt may have been put right
                and record.graded_as == _digest(versions[record.lab], record.digest)
                and course_directory.is_filed(results, book, record)
            ):
                unchanged += 1
                continue
            if record != record.unmarked():
                results.save(record.unmarked())
            due.append((record.key, record.lab))
    return due, unchanged


def _marked(
    due: list[tuple[str, str]], results: Results, runners: list[Runner]
) -> Generator[Marked, None, None]:
    """Mark as many notebooks at a time as there are runners, holding only a few in memory."""
    records: Iterator[Record] = (r for key, lab in due for r in results.of(key) if r.lab == lab)
    idle: queue.LifoQueue[Runner] = queue.LifoQueue()
    for runner in runners:
        idle.put(runner)

    def run(record: Record) -> Marked:
        runner = idle.get()
        try:
            return marked(record, results, runner)
        finally:
            idle.put(runner)

    pool = ThreadPoolExecutor(len(runners))
    running: set[Future[Marked]] = set()
    bar = tqdm(desc="Grading", total=len(due), unit=" notebooks", disable=None, leave=False)
    try:
        while running := running | {
            pool.submit(run, r) for r in islice(records, 2 * len(runners) - len(running))
        }:
            done, running = wait(running, timeout=1, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
            bar.update(len(done))
    finally:
        bar.close()
        for runner in runners:
            runner.stop()
        pool.shutdown(cancel_futures=True)
        for runner in runners:
            runner.close()


def _file(done: Marked, results: Results, book: Gradebook, versions: dict[str, str]) -> None:
    """The record comes last, so that after a kill the next run does all of this again."""
    record = done.record
    gradebook.enter(book, record, answered=record.answers, changed=done.changed)
    course_directory.file_away(results, record, done.notebooks)
    results.save(replace(record, graded_as=_digest(versions[record.lab], record.digest)))


def _changes(results: Results) -> list[str]:
    lines = []
    for record in (record for record in results if record.unlisted):
        if record.score != record.earlier_score:
            new = "no score" if record.score is None else f"{record.score:g}"
            lines.append(f"{record.student.label}, {record.lab}: {record.earlier_score:g} -> {new}")
        results.save(replace(record, unlisted=False))
    return lines


def _fingerprints(names: Iterable[str], limits: Limits, seed: str) -> dict[str, str]:
    """For each lab, a digest that changes whenever the same notebook could get another mark."""
    shared = _digest(code_digests(), _libraries(), float(limits.seconds), limits.megabytes, seed)
    return {lab: _digest(shared, master(lab).solved) for lab in names}


def code_digests() -> dict[str, str]:
    """Every file of both packages, so that no move or new file can be missed."""
    found = {}
    for package in PACKAGES:
        root = Path(package.__path__[0])
        for path in root.rglob("*"):
            inside = path.relative_to(root.parent)
            if NOT_CODE.isdisjoint(inside.parts) and path.name[0] != "." and path.is_file():
                found[inside.as_posix()] = hashlib.sha256(path.read_bytes()).hexdigest()
    return found


def _libraries() -> list[str]:
    """Python's version, and the name and version of all that is installed."""
    installed = {path.name for folder in sys.path for path in Path(folder).glob("*.*-info")}
    return [sys.version, *sorted(installed)]


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
