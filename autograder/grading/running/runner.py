"""The grader's side of a run: hand out the job, and believe only well-formed, plain replies."""

import contextlib
import dataclasses
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.course.labs import Lab
from autograder.grading.intake.rebuild import Rebuilt
from autograder.grading.running import confinement, job
from autograder.grading.running.doubts import doubts
from autograder.grading.running.job import Job, Limits, Request
from autograder.marking import Mark
from labkit import course, orders

CAN_FORK = hasattr(os, "fork")
OUTCOMES = ("passed", "partial", "failed", "not-attempted")
# Student code sees these variables of the grader's and no others, so no token or password.
INHERITED = re.compile(
    r"PATH|PYTHON(PATH|HOME|USERBASE|UTF8|DONTWRITEBYTECODE)|(DY)?LD_LIBRARY_PATH|CONDA_PREFIX"
    r"|LABKIT_LABS|HOME|LANG|LC_\w+|TMPDIR|TE?MP|MPLCONFIGDIR|XDG_CACHE_HOME"
    r"|SYSTEMROOT|WINDIR|USERPROFILE|(LOCAL)?APPDATA"
)
SETTINGS = {
    # A parent that has run threads cannot safely fork, and a job should use one core.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
    "JOBLIB_MULTIPROCESSING": "0",  # `n_jobs` works, in one process
    "MPLBACKEND": "Agg",
    "PIP_NO_INDEX": "1",
    "PYTHONHASHSEED": "0",  # the order of a set is the same at every run
}
PROBE_SHARE = 0.25
"""Of the time limit, for one call on a small input."""
MAY_LACK_A_STATEMENT = re.compile(r"(Name|Import|ModuleNotFound|FileNotFound)Error")


class RunError(Exception):
    """The notebook could not be marked, for a reason that may not be the student's."""


@dataclass(frozen=True)
class Result:
    marks: dict[str, Mark]
    notes: list[str]
    concerns: list[str]
    """Reasons for a person to look."""


@dataclass
class _Progress:
    marks: dict[str, Mark] = field(default_factory=dict)
    superseded: dict[str, Mark] = field(default_factory=dict)
    stopped: dict[str, str] = field(default_factory=dict)
    broke: dict[str, str] = field(default_factory=dict)
    slow: set[str] = field(default_factory=set)
    skipped: bool = False
    began: float = field(default_factory=time.monotonic)


class Runner:
    """Marks one notebook at a time, through a server of its own that starts on first use."""

    def __init__(self, limits: Limits, private: Sequence[Path] = (), seed: str = "") -> None:
        self.seed = seed
        self.limits = limits
        self.private = [str(path.resolve()) for path in private]
        self.server: subprocess.Popen[str] | None = None
        self.root = tempfile.TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True)
        self.closed = False

    def mark(self, rebuilt: Rebuilt, files: Mapping[str, bytes]) -> Result:
        """`files` were handed in with the notebook, and are named by their paths from it."""
        modules = {k: v.decode(errors="replace") for k, v in files.items() if k.endswith(".py")}
        code = [slot for slot in rebuilt.slots if slot.cell.is_code]
        places, checks = {slot.name: i for i, slot in enumerate(code)}, rebuilt.master.checks
        task = Job(
            cells=["" if slot.name in checks else slot.cell.source for slot in code],
            answers={name: places[name] for name in checks.values()},
            checks={name: places[check] for check, name in checks.items()},
        )
        result = self._mark(rebuilt.master.lab, rebuilt.master.code, task, modules)
        result.concerns.extend(doubts(rebuilt, result.marks, modules))
        return result

    def _mark(self, lab: Lab, given: list[str], task: Job, files: Mapping[str, str]) -> Result:
        """`files` are the student's own modules, by name."""
        seen = _Progress()
        self._finish(lab, given, task, files, seen)
        doubtful = {
            name: task.checks[name]
            for name, mark in seen.marks.items()
            if MAY_LACK_A_STATEMENT.search(mark.message)
        }
        if doubtful and seen.skipped:
            again = dataclasses.replace(task, checks=doubtful, thorough=True)
            self._finish(lab, given, again, files, seen)
        for name in task.checks.keys() - seen.marks.keys():
            if "time limit" in seen.stopped.get(f"exercise {name}", ""):
                probe = dataclasses.replace(task, checks={name: task.checks[name]}, probing=True)
                if {"returned": name} in self._run(lab, given, probe, files)[0]:
                    seen.slow.add(name)
        return _result(lab, seen)

    def stop(self) -> None:
        """End the run in progress, from any thread."""
        self.closed = True
        if self.server:
            self.server.terminate()

    def close(self) -> None:
        self.stop()
        self._drop_server()
        with contextlib.suppress(RecursionError):
            self.root.cleanup()

    def _finish(
        self, lab: Lab, given: list[str], task: Job, files: Mapping[str, str], seen: _Progress
    ) -> None:
        """Run until every exercise is done, each time without the step that ended the last run."""
        waiting = dict(task.checks)
        while waiting:
            if time.monotonic() - seen.began > max(self.limits.seconds * job.STEPS, 120):
                raise RunError("it ran past the time limit for a whole notebook")
            task = dataclasses.replace(task, checks=dict(waiting), stopped=seen.stopped)
            events, ending = self._run(lab, given, task, files)
            step = ""
            for event in events:
                match event:
                    case {"step": str(step)}:
                        pass
                    case {"skipped": True}:
                        seen.skipped = True
                    case {"broke": str(name), "error": str(error)}:
                        seen.broke[name] = _text(error)[:120]
                    case {"finished": str(name)}:
                        waiting.pop(name, None)
                    case {"exercise": str(name), "counts": counts, "mark": mark} if name in waiting:
                        marks = seen.marks if counts else seen.superseded
                        new = _checked(mark, lab.exercises[name])
                        if name not in marks or new.points >= marks[name].points:
                            marks[name] = new
            if waiting and (step in ("", "reading") or step in seen.stopped):
                raise RunError(f"the run {ending} outside any answer")
            if waiting:
                seen.stopped[step] = ending

    def _run(
        self, lab: Lab, given: list[str], task: Job, files: Mapping[str, str]
    ) -> tuple[list[Any], str]:
        with tempfile.TemporaryDirectory(dir=self.root.name, ignore_cleanup_errors=True) as name:
            folder = Path(name)
            (folder / job.WORK_FOLDER).mkdir()
            for module, text in files.items():
                (folder / job.WORK_FOLDER / module).write_text(text, encoding="utf-8")
            (folder / job.JOB_FILE).write_text(json.dumps(vars(task)), encoding="utf-8")
            (folder / job.EVENTS_FILE).touch()
            request = Request(
                name,
                lab.name,
                given,
                self.limits.seconds * (PROBE_SHARE if task.probing else 1),
                self.limits.megabytes,
                fork=CAN_FORK,
                confine=confinement.available(),
                private=self.private,
            )
            ending = self._ask(request)
            return list(_events(folder / job.EVENTS_FILE)), ending

    def _ask(self, request: Request) -> str:
        if self.server is None and not self.closed:
            self.server = _start_server(self.root.name)
        if self.server and self.server.stdin and self.server.stdout and not self.closed:
            with contextlib.suppress(OSError):
                print(json.dumps(vars(request)), file=self.server.stdin, flush=True)
                if ending := self.server.stdout.readline().strip():
                    return ending
        self._drop_server()
        raise RunError("the process that runs notebooks stopped")

    def _drop_server(self) -> None:
        server, self.server = self.server, None
        if server:
            server.terminate()
            with contextlib.suppress(OSError):
                server.communicate()


def _start_server(root: str) -> "subprocess.Popen[str]":
    environment = {k: v for k, v in os.environ.items() if INHERITED.fullmatch(k)} | SETTINGS
    environment["LABKIT_DATA"] = str(orders.folder())
    environment["IPYTHONDIR"] = root
    if course.IS_CLONE:  # which need not be installed
        paths = [str(course.ROOT), environment.get("PYTHONPATH", "")]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "autograder.grading.running.server", str(os.getpid()), root],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        env=environment,
        start_new_session=True,  # it outlives a killed grader just long enough to tidy up
    )


def _events(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        for line in file.read(4 * job.MEGABYTE).splitlines():
            with contextlib.suppress(ValueError, RecursionError):  # a line cut off by a kill
                yield json.loads(line)


def _checked(fields: object, worth: float) -> Mark:
    match fields:
        case {
            "points": int(points) | float(points),
            "outcome": str(outcome),
            "message": str(message),
            "mistake": str(mistake),
        } if 0 <= points <= worth and outcome in OUTCOMES:
            return Mark(float(points), worth, outcome, _text(message), _text(mistake)[:100])
    raise RunError("the run reported a mark that cannot be right")


def _text(message: str) -> str:
    printable = re.sub(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]", "?", message)
    return printable[: job.MESSAGE_CHARACTERS]


def _result(lab: Lab, seen: _Progress) -> Result:
    marks, notes, concerns = {}, [], []
    for name, worth in lab.exercises.items():
        if name in seen.marks:
            mark = seen.marks[name]
        elif ending := seen.stopped.get(f"exercise {name}"):
            mark = Mark(0.0, worth, "failed", f"Your function {ending}.", ending)
            notes.append(f"{name} {ending}")
        else:
            raise RunError(f"the run reported no mark for {name}")
        if "MemoryError" in mark.message:
            notes.append(f"{name} was stopped at the memory limit")
            message = f"{mark.message}\n\nThat is past the grader's memory limit."
            mark = dataclasses.replace(mark, message=message)
        if name in seen.slow:
            concerns.append(f"{name} works on a small input, and may need a longer --time-limit")
        if name in seen.broke and mark.points < worth:
            concerns.append(f"the check of {name} broke on this answer ({seen.broke[name]})")
        if name in seen.superseded and seen.superseded[name].points > mark.points:
            concerns.append(
                f"{name} is defined again after its check, and that last definition counts; "
                f"the earlier one would earn {seen.superseded[name].points:g}"
            )
        marks[name] = mark
    return Result(marks, notes, concerns)
