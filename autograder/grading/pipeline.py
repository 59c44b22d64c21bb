"""Grade a download: take in what is new, then mark whatever is not up to date."""

import contextlib
import hashlib
import json
import queue
from collections import Counter
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from pathlib import Path

from nbgrader.api import Gradebook
from tqdm import tqdm

from autograder import marking
from autograder.course.labs import labs
from autograder.course.masters import master
from autograder.grading.intake import download, notebooks
from autograder.grading.intake.rebuild import Rebuilt, rebuild
from autograder.grading.intake.students import HandIn, Student, hand_ins
from autograder.grading.intake.submissions import Submission, submissions
from autograder.grading.running.job import Limits
from autograder.grading.running.runner import Result, RunError, Runner
from autograder.results import course_directory, gradebook
from autograder.results.records import Findings, Record, Results, write
from autograder.results.reports import publish
from autograder.results.students import Origin
from labkit.errors import InputError

FILES: dict[str, dict[str, bytes]] = {}
EARLIER = "this is the grade of an earlier download; the latest has no readable copy of this lab"


@dataclass
class Tally:
    """What one run did."""

    marked: int = 0
    unchanged: int = 0
    changes: list[str] = field(default_factory=list)
    """The scores that an earlier run gave, and this one changed."""


def grade(source: Path, out: Path, jobs: int = 1, limits: Limits | None = None) -> Tally:
    results, limits = Results(out), limits or Limits()
    _refuse_overlap(source.resolve(), results)
    with contextlib.ExitStack() as stack:
        everyone = hand_ins(stack.enter_context(download.opened(source, skip=[results.root])))
        if not everyone:
            raise InputError(f"There are no submissions in {source}.")
        results.records.mkdir(parents=True, exist_ok=True)
        results.course.mkdir(exist_ok=True)
        stack.enter_context(results.locked())
        book = stack.enter_context(gradebook.opened(results.course))
        try:
            before = {(r.key, r.lab): r.score for r in results if r.score is not None}
            _take_in(everyone, results)
            tally = _mark_all(results, book, jobs, limits, private=[source, out])
        finally:
            book.db.rollback()
            publish(results, book)  # even after Ctrl-C, no file goes on showing an old grade
    for record in results:
        if (old := before.get((record.key, record.lab), record.score)) != record.score:
            new = "no score" if record.score is None else f"{record.score:g}"
            tally.changes.append(f"{record.student.label}, {record.lab}: {old:g} -> {new}")
    return tally


def mark(record: Record, rebuilt: Rebuilt, runner: Runner) -> Record:
    """The record with its marks, or with the reason why there are none."""
    lab, notes = rebuilt.master.lab, []
    files = FILES.get(record.digest, {})
    try:
        result = Result({}, [], [])
        if lab.exercises:
            result = runner.mark(rebuilt, files)
    except RunError as error:
        marking.preload(lab.name)  # if the lab's own checks are at fault, this stops and says so
        failure = Findings(concerns=[f"could not be graded: {error}"])
        return replace(record, marks=None, grading=failure, graded_as="")
    if not rebuilt.work() and not any(mark.points for mark in result.marks.values()):
        notes.append("nothing was attempted")
    elif not lab.exercises:
        notes.append("written answers only, to mark in formgrader")
    concerns = rebuilt.concerns + result.concerns
    found = Findings(notes + result.notes, rebuilt.repairs, concerns)
    return replace(record, marks=result.marks, grading=found)


def record_of(submission: Submission, student: Student, key: str, late: bool) -> Record:
    companions = json.dumps([submission.companions, submission.has_documents], sort_keys=True)
    digest = hashlib.sha256(submission.content + companions.encode()).hexdigest()
    found = Findings(submission.notes, submission.repairs, submission.concerns)
    usable = digest if submission.content else ""
    FILES[digest] = {name: text.encode() for name, text in submission.companions.items()}
    return Record(
        student,
        key,
        submission.lab,
        late,
        found,
        usable,
        Origin(student.platform, student.name, student.platform_id),
    )


def _refuse_overlap(source: Path, results: Results) -> None:
    ours = (results.course, results.records, results.feedback)
    if source == results.root or any(source.is_relative_to(folder) for folder in ours):
        raise InputError(f"Grading would write into {source}. Give another folder as --out.")
    if not results.records.is_dir():
        for path in (*ours, results.root / "grades.csv", results.root / "scores.csv"):
            if path.exists():
                raise InputError(f"{path} is not the grader's own. Give another folder as --out.")


def _take_in(everyone: list[HandIn], results: Results) -> None:
    taken = {record.key.casefold(): record.student.label for record in results}
    keys = {label: key for key in results.students() if (label := taken.get(key.casefold()))}
    covered: Counter[str] = Counter()
    left_over = []
    for hand_in in tqdm(everyone, "Reading", unit=" students", disable=None, leave=False):
        student = hand_in.student
        key = keys.get(student.label, student.key)
        while taken.setdefault(key.casefold(), student.label) != student.label:
            key += "_"  # Windows and macOS ignore letter case in folder names
        earlier = {record.lab: record for record in results.of(key)}
        found = submissions(hand_in)
        for submission in found:
            record = record_of(submission, student, key, hand_in.late)
            old = earlier.pop(record.lab, None)
            if old and old.digest == record.digest:
                record = replace(
                    record, graded_as=old.graded_as, marks=old.marks, grading=old.grading
                )
            if record.digest and not results.notebook(record).exists():
                write(results.notebook(record), submission.content)
            if record != old:
                results.save(record)
            covered[record.lab] += 1
        if "" in earlier:
            results.forget(earlier.pop(""))
        unclear = any(not submission.lab for submission in found)
        left_over += [(record, unclear) for record in earlier.values()]
    # A download of another assignment says nothing about this lab. Otherwise a person decides.
    for record, unclear in left_over:
        if (unclear or covered[record.lab]) and EARLIER not in record.intake.concerns:
            concerns = [*record.intake.concerns, EARLIER]
            results.save(replace(record, intake=replace(record.intake, concerns=concerns)))


def _mark_all(
    results: Results, book: Gradebook, jobs: int, limits: Limits, private: list[Path]
) -> Tally:
    present = {record.lab for record in results if record.digest} & set(labs())
    course_directory.set_up(results.course, book, sorted(present))
    terms = f"{limits.seconds:g} s, {limits.megabytes} MB"
    versions = {lab: f"{_version(lab)} {marking.fingerprint(lab)} {terms}" for lab in present}
    tally, due = Tally(), []
    for record in results:
        if not record.digest:
            course_directory.withdraw(results.course, book, record)
        elif record.lab in present:
            current = record.graded_as == _digest(versions[record.lab], record.digest)
            if current and course_directory.is_filed(results.course, book, record):
                tally.unchanged += 1
            else:
                results.save(replace(record, marks=None, grading=Findings(), graded_as=""))
                due.append((record.key, record.lab))

    waiting = (r for key, lab in due for r in results.of(key) if r.lab == lab)
    bar = tqdm(desc="Grading", total=len(due), unit=" notebooks", disable=None, leave=False)
    with bar, contextlib.closing(_marked(waiting, results, jobs, limits, private)) as marked:
        for record, rebuilt in marked:
            course_directory.file_away(results.course, book, record, rebuilt)
            if record.marks is not None:
                record = replace(record, graded_as=_digest(versions[record.lab], record.digest))
            results.save(record)
            tally.marked += 1
            bar.update()
    return tally


def _marked(
    records: Iterator[Record], results: Results, jobs: int, limits: Limits, private: list[Path]
) -> Generator[tuple[Record, Rebuilt], None, None]:
    """Mark `jobs` records at a time, holding only a few notebooks in memory."""
    runners = [Runner(limits, private) for _ in range(jobs)]
    idle: queue.LifoQueue[Runner] = queue.LifoQueue()
    for runner in runners:
        idle.put(runner)

    def run(record: Record) -> tuple[Record, Rebuilt]:
        rebuilt = rebuild(notebooks.read(results.notebook(record).read_bytes()), master(record.lab))
        runner = idle.get()
        try:
            return mark(record, rebuilt, runner), rebuilt
        finally:
            idle.put(runner)

    pool = ThreadPoolExecutor(jobs)
    running: set[Future[tuple[Record, Rebuilt]]] = set()
    try:
        while running := running | {
            pool.submit(run, r) for r in islice(records, 2 * jobs - len(running))
        }:
            done, running = wait(running, timeout=1, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
    finally:
        for runner in runners:
            runner.stop()
        pool.shutdown(cancel_futures=True)
        for runner in runners:
            runner.close()


@cache
def _version(lab: str) -> str:
    """Changes with the lab's text, and with the code that rebuilds and runs it."""
    files = sorted(Path(__file__).parent.rglob("*.py"))
    return _digest(json.dumps(master(lab).solved), *(f.read_text(encoding="utf-8") for f in files))


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()
