"""Grade a download: take in what is new, then mark whatever is not up to date."""

import contextlib
import hashlib
import json
import queue
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

from tqdm import tqdm

import autograder
import labkit
from autograder.course.labs import labs
from autograder.course.marks import SEED_FILE
from autograder.course.masters import master
from autograder.grading import terms
from autograder.grading.intake import download
from autograder.grading.intake.assignment import labs_of
from autograder.grading.intake.recording import Told, take_in
from autograder.grading.intake.students import hand_ins
from autograder.grading.judge import Limits
from autograder.grading.notebook import Marked, marked
from autograder.grading.runner import Runner
from autograder.results import course_directory
from autograder.results.account import Account, opened
from autograder.results.account.roster import Roster, one_of
from autograder.results.records import ATTENTION, Record, Results
from autograder.results.reports import publish
from labkit.errors import InputError

PACKAGES: tuple[ModuleType, ...] = (autograder, labkit)
NOT_CODE = {"__pycache__", "bundled"}
"""`bundled` is a wheel's copy of the labs, each of which has a fingerprint of its own."""
TERMS = "Deadlines, and what counts"
ENDED = "Overrides that ended, because the answer has changed"


@dataclass
class Tally:
    """What one run did."""

    labs: list[str]
    """Those that the download is for."""
    marked: int
    unchanged: int
    changes: list[str]
    """The scores that have changed since the last run that came to its end."""
    told: Told


def grade(
    source: Path,
    out: Path,
    jobs: int = 1,
    limits: Limits | None = None,
    *,
    again: bool = False,
    take_older: bool = False,
    for_labs: Sequence[str] = (),
    due: str | None = None,
    late_penalty: str | None = None,
) -> Tally:
    """Grade `source` into `out`.

    `again` also marks what is unchanged. `take_older` lets a submission replace a newer one.
    Without `for_labs`, the download tells which labs it is for.
    """
    results, limits = Results(out), limits or Limits()
    _refuse_overlap(source.resolve(), results)
    with contextlib.ExitStack() as stack:
        files = stack.enter_context(download.opened(source, skip=[results.root]))
        if not files:
            raise InputError(f"There are no submissions in {source}.")
        stack.enter_context(opened(out, to_grade=True))
        seed, everyone = _seed(results, again), hand_ins(files, Roster(results))
        named = {one_of(lab, labs(), "lab") for lab in for_labs}
        chosen = [lab for lab in sorted(named) or labs_of(everyone, results) if lab in labs()]
        deadlines = terms.deadlines_of(results, chosen, due, late_penalty)
        try:
            told = take_in(everyone, results, chosen, take_older)
            results.require_files()
            for lab in chosen:
                told[TERMS] += terms.set_deadline(results, lab, deadlines[lab])
                told[TERMS] += terms.leave_out_practice(results, lab)
            course_directory.set_up(results.course, chosen)
            versions = _fingerprints(chosen, limits, seed)
            stale, unchanged = _stale(results, versions, again)
            runners = [Runner(limits, [source, out], seed) for _ in range(jobs)]
            _mark(stale, results, versions, runners)
        finally:
            results.require_files()
            # Even after Ctrl-C, no file goes on showing an old grade.
            warnings = publish(results)
        told[ENDED] = list(Account(results).overrides(chosen, only_ended=True))
        told["Warnings"] = warnings
        return Tally(chosen, len(stale), unchanged, _changes(results), told)


def _refuse_overlap(source: Path, results: Results) -> None:
    ours = (results.course, results.records, results.feedback)
    if source == results.root or any(source.is_relative_to(folder) for folder in ours):
        raise InputError(f"Grading would write into {source}. Give another folder as --out.")
    if not results.exists():
        for path in (*ours, results.root / "grades.csv", results.root / "scores.csv"):
            if path.exists():
                raise InputError(f"{path} is not the grader's own. Give another folder as --out.")


def _seed(results: Results, again: bool) -> str:
    path = results.course / SEED_FILE
    is_lost = not (path.exists() and path.read_bytes().strip())
    # Version 1.0 had no seed, and its records do not name their file.
    if is_lost and not again and any(record.file and record.marks for record in results):
        raise InputError(
            f"{path} is missing or empty. Put back a copy of it. If you have none, give --again: "
            "everyone is marked on new hidden cases, and each score that changes is listed."
        )
    seed = course_directory.secret_seed(results.course)
    results.backup.keep(path, path.read_bytes())
    return seed


def _stale(results: Results, versions: dict[str, str], again: bool) -> tuple[list[Record], int]:
    """Take away each mark that is out of date. Return those records, and how many others hold."""
    stale, unchanged = [], 0
    for record in results:
        if record.digest and record.lab in versions:
            if (
                not again
                and record.status != ATTENTION  # what was in doubt may have been put right
                and record.graded_as == _digest(versions[record.lab], record.digest)
            ):
                unchanged += 1
                continue
            if record != record.unmarked():
                results.save(record.unmarked())
            stale.append(record.unmarked())
    return stale, unchanged


def _mark(
    stale: list[Record], results: Results, versions: dict[str, str], runners: list[Runner]
) -> None:
    """Mark as many notebooks at a time as there are runners."""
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
    try:
        # With no list of the futures, each notebook leaves the memory once it is filed.
        done = as_completed(pool.submit(run, record) for record in stale)
        for each in tqdm(done, "Grading", len(stale), unit=" notebooks", disable=None, leave=False):
            _file(each.result(), results, versions)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for runner in runners:
            runner.stop()
        pool.shutdown()
        for runner in runners:
            runner.close()


def _file(done: Marked, results: Results, versions: dict[str, str]) -> None:
    """The record comes last, so that after a kill the next run does all of this again."""
    record = done.record
    course_directory.file_away(results, record, done.notebook)
    results.save(replace(record, graded_as=_digest(versions[record.lab], record.digest)))


def _changes(results: Results) -> list[str]:
    lines = []
    for record in (record for record in results if record.earlier_score is not None):
        if record.score != record.earlier_score:
            new = "no score" if record.score is None else f"{record.score:g}"
            lines.append(f"{record.student.label}, {record.lab}: {record.earlier_score:g} -> {new}")
        if record.score is not None:
            results.save(replace(record, earlier_score=None))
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
