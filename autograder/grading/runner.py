"""The grader's side: hand a rebuilt notebook to a judge, and add the doubts about it."""

import contextlib
import os
import pickle
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import psutil

from autograder import review
from autograder.course.labs import check_id, labs
from autograder.course.marks import Cause, Concern, Mark
from autograder.grading.judge import Author, Cell, Job, Limits, Result, RunError, Settings
from autograder.grading.judge.process import end
from autograder.grading.worker import confinement
from labkit import course, orders
from labkit.checks.diagnosis import PASSED
from labkit.checks.notices import MIME
from labkit.checks.versions import in_use
from labkit.errors import InputError
from labkit.work import cells
from labkit.work.notebook import dig
from labkit.work.rebuild import Rebuilt, Slot

# On macOS, a process that has used Apple's Accelerate, as NumPy does, may crash after a fork.
CAN_FORK = sys.platform == "linux"
# Student code sees these variables of the grader's and no others, so no token or password.
INHERITED = re.compile(
    r"PATH|PYTHON(PATH|HOME|USERBASE|UTF8|DONTWRITEBYTECODE)|(DY)?LD_LIBRARY_PATH|CONDA_PREFIX"
    r"|LABKIT_LABS|HOME|LANG|LC_\w+|TMPDIR|TE?MP|MPLCONFIGDIR|XDG_CACHE_HOME"
    r"|SYSTEMROOT|WINDIR|USERPROFILE|(LOCAL)?APPDATA"
)
VARIABLES = {
    # A parent that has run threads cannot safely fork, and a job should use one core.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
    # A worker is short-lived, and memory that it gives back is slow to get again.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_MMAP_THRESHOLD_": str(2**24),
    "MALLOC_TRIM_THRESHOLD_": str(2**25),
    "JOBLIB_MULTIPROCESSING": "0",  # `n_jobs` works, in one process
    "MPLBACKEND": "Agg",
    "PIP_NO_INDEX": "1",
    "PYTHONHASHSEED": "0",  # the order of a set is the same at every run
}
RIGHTS = "It could read the solutions, change the grades and your files, and use the network."
STOPPED = f"""\
No student's code was run, because it cannot be confined here ({{fault}}).
Grade on a Linux machine or virtual machine (kernel 5.13 or later). On Windows use WSL2, and keep
the course in its home folder, not under /mnt/c.
To run the code here with your own rights, {{consent}}.
{RIGHTS}"""


class Runner:
    """Marks one notebook at a time, through a judge of its own that starts on first use."""

    def __init__(self, limits: Limits, private: Sequence[Path] = (), seed: str = "") -> None:
        self.seed = seed
        hidden = [str(path.resolve()) for path in (*private, *review.all_secrets())]
        self._asked = Settings(limits, hidden, seed, CAN_FORK, str(orders.folder()), os.getpid())
        self._judge: subprocess.Popen[bytes] | None = None
        self._root: tempfile.TemporaryDirectory[str] | None = None
        self._stopped = False

    def warning(self, consent: str = "add --unconfined") -> str:
        """Empty if workers are confined. Without consent, an `InputError` says how to give it."""
        if fault := self._proof[1]:
            if not self._asked.limits.unconfined:
                raise InputError(STOPPED.format(fault=fault, consent=consent))
            return f"UNCONFINED: {fault}. Students' code runs with your rights. {RIGHTS}"
        return ""

    @cached_property
    def _proof(self) -> tuple[Settings, str]:
        """The first way to confine a worker that holds in a trial, or why there is none."""
        faults = []
        for method in confinement.methods():
            settings = replace(self._asked, confinement=method)
            with tempfile.TemporaryDirectory() as root:
                request = settings.request(tempfile.mkdtemp(dir=root), [])
                command = [sys.executable, "-P", "-m", confinement.__name__, request]
                trial = subprocess.run(command, capture_output=True, env=_environment(root))
            if not trial.returncode:
                return settings, ""
            faults.append(f"with {method}: {trial.stderr.decode(errors='replace').strip()[-300:]}")
        return self._asked, "; ".join(faults) or "this system is not Linux with Landlock"

    def mark(self, rebuilt: Rebuilt, files: Mapping[str, bytes]) -> Result:
        """`files` were handed in with the notebook, and are named by their paths from it."""
        self.warning()
        data = {name: path.read_bytes() for name, path in labs()[rebuilt.edition.lab].data.items()}
        code = [_cell(slot, rebuilt) for slot in rebuilt.slots if slot.cell.is_code]
        code = [cell for cell in code if cell.source.strip() or cell.check]
        job = Job(rebuilt.edition.lab, code, {**files, **data}, rebuilt.edition.code)
        result = self._review(job, rebuilt) if labs()[job.lab].is_review else self._ask(job)
        result.concerns.extend(_doubts(rebuilt, result.marks))
        for name in (name for name in data if files.get(name, data[name]) != data[name]):
            words = f"their {name} differs from the course's, and the course's was used"
            if any(mark.points < mark.max_points for mark in result.marks.values()):
                result.concerns.append(Concern("own-data", name, words))
            else:
                result.notes.append(words)
        return result

    def stop(self) -> None:
        """End the run in progress, from any thread."""
        self._stopped = True
        self._end_judge()

    def close(self) -> None:
        self.stop()
        self._tidy()

    def _review(self, job: Job, rebuilt: Rebuilt) -> Result:
        """The judge gets the key to this student's cases, and the worker only the cases."""
        code = "\n".join(cell.source for cell in job.cells if cell.author is not Author.RESTORED)
        texts = (dig(output, "text") for slot in rebuilt.slots for output in _outputs(slot))
        try:
            paper = review.Paper.named_in(code, "\n".join(map(str, texts)))
            result = self._ask(replace(job, files={**job.files, **paper.files}, paper=paper))
            result.concerns.extend(paper.concerns(result.marks))
        except InputError as error:
            raise RunError(str(error)) from error
        return result

    def _ask(self, job: Job) -> Result:
        late = threading.Event()

        def give_up() -> None:
            late.set()
            self._end_judge()

        seconds = self._asked.limits.notebook_seconds
        timer = threading.Timer(seconds, give_up)
        timer.daemon = True
        timer.start()
        try:
            judge = self._judge or self._start()
            assert judge.stdin and judge.stdout
            if self._stopped:
                raise EOFError
            pickle.dump(job, judge.stdin)
            judge.stdin.flush()
            reply = pickle.load(judge.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self._tidy()
            if late.is_set():
                raise RunError("it ran past the time limit for a whole notebook") from error
            raise RunError("the process that marks notebooks stopped") from error
        finally:
            timer.cancel()
        if isinstance(reply, RunError):
            self._tidy()  # so that the next notebook does not depend on this one
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _start(self) -> "subprocess.Popen[bytes]":
        self._root = tempfile.TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True)
        self._judge = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.judge.process", self._root.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self._root.name,
            env=_environment(self._root.name),
            start_new_session=True,  # it outlives a killed grader just long enough to tidy up
        )
        assert self._judge.stdin
        pickle.dump(self._proof[0], self._judge.stdin)
        return self._judge

    def _end_judge(self) -> None:
        if (judge := self._judge) and judge.poll() is None:
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(judge.pid)
                end([process, *process.children(recursive=True)])

    def _tidy(self) -> None:
        self._end_judge()
        judge, self._judge = self._judge, None
        with contextlib.suppress(OSError, RecursionError):
            if judge:
                judge.communicate()
            if self._root:
                self._root.cleanup()


def _environment(root: str) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if INHERITED.fullmatch(name)}
    # A clone need not be installed, and the judge starts in another folder.
    paths = [str(course.ROOT)] * course.IS_CLONE + kept.get("PYTHONPATH", "").split(os.pathsep)
    kept["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, filter(None, paths)))
    return kept | VARIABLES | {"LABKIT_DATA": str(orders.folder()), "IPYTHONDIR": root}


def _cell(slot: Slot, rebuilt: Rebuilt) -> Cell:
    if exercise := rebuilt.edition.checks.get(slot.name):
        return Cell("", Author.COURSE, check=exercise)
    author = Author.STUDENT
    if slot.retyped:
        author = Author.RETYPED
    elif slot.restored:
        author = Author.RESTORED
    # A server runs our leading cells unconfined, so "ours" must mean exactly our text.
    elif slot.ours and slot.cell.source.strip() == slot.ours.source.strip():
        author = Author.COURSE
    answer = slot.name if slot.name in rebuilt.edition.exercises else ""
    source = slot.cell.source
    if cells.role(source) not in ("", cells.CHECK):
        source = cells.own_part(source)  # the rest installs, shows hints or runs the notebook again
    ran = isinstance(slot.cell.saved.get("execution_count"), int)
    failed = any(dig(output, "output_type") == "error" for output in _outputs(slot))
    return Cell(source, author, answer, ran_at_home=ran and not failed)


def _doubts(rebuilt: Rebuilt, marks: Mapping[str, Mark]) -> Iterator[Concern]:
    """Signs in the saved notebook that a mark is not the one that the student earned."""
    for name, mark in marks.items():
        if mark.is_absent and any(_is_draft(slot, name) for slot in rebuilt.slots):
            yield Concern("draft", name, f"{name} gets 0, but it has code that never takes effect")
        elif mark.cause not in (Cause.NONE, Cause.WRONG_ON_HIDDEN):
            for notice in _passes(name, rebuilt)[:1]:
                words = f"{name} passed its check in the student's own run, but does not here"
                yield Concern("passed-for-student", name, words + _other_versions(notice))


def _other_versions(notice: Any) -> str:
    """A notice of version 1.1 does not have the student's."""
    theirs = {name: str(dig(notice, "versions", name)) for name in in_use()}
    known = {name: text for name, text in theirs.items() if re.fullmatch(r"\d+\.\d{1,3}", text)}
    differing = [f"{n} {v} there, {in_use()[n]} here" for n, v in known.items() if v != in_use()[n]]
    if not known:
        return f" (the grader has pandas {in_use()['pandas']})"
    return f" ({'; '.join(differing)})" if differing else ""


def _is_draft(slot: Slot, name: str) -> bool:
    """An answer that is misnamed, commented out, in Markdown, or behind a `raise`."""
    meant = slot.name == name or f"def {name.lower()}" in slot.cell.source.lower()
    return meant and bool(re.search(r"\breturn\b", slot.added))


def _passes(name: str, rebuilt: Rebuilt) -> list[Any]:
    """The saved notices which say that an exercise passed its check."""
    checks = (slot for slot in rebuilt.slots if slot.name == check_id(name))
    notices = (dig(output, "data", MIME) for slot in checks for output in _outputs(slot))
    return [notice for notice in notices if dig(notice, "kind") == PASSED]


def _outputs(slot: Slot) -> list[Any]:
    saved = slot.cell.saved.get("outputs")
    return saved if isinstance(saved, list) else []
