"""The judge's process, and its hold on workers: start one, keep it to its limits, and end it."""

import contextlib
import json
import os
import pickle
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO

import psutil

from autograder.course.marks import Cause
from autograder.grading.judge import Limits, RunError, Settings
from autograder.grading.worker import MEGABYTE, confinement
from labkit.errors import InputError

WORKER = [sys.executable, "-P", "-m", "autograder.grading.worker.process"]
LOOK = 0.1
"""Seconds between two measurements of a worker."""
WAITING = 3
"""A step may sleep for this many times its limit. Waiting for a busy processor does not count."""
REPORTS_SLEEP = sys.platform == "linux"
"""Elsewhere a process that sleeps is said to be running, and only its idle clock shows it."""


class Worker:
    """A running worker. If it passes a limit it is ended, which ends any wait for its reply."""

    def __init__(
        self, pid: int, incoming: IO[bytes], outgoing: IO[bytes], prepared: bool, limits: Limits
    ) -> None:
        self.incoming, self.outgoing = incoming, outgoing
        self.prepared = prepared
        """Whether it starts with the names that the leading cells bind."""
        self.ending, self.cause = "ended the Python process", Cause.PROCESS_ENDED
        self._family, self._limits = [psutil.Process(pid)], limits
        self._steps, self._over = 0, threading.Event()

    def next_step(self) -> None:
        """Start the clock again. It does not run before the first step, while libraries load."""
        self._steps += 1

    def watch(self, descendants: bool) -> None:
        step, began, used, slept = 0, 0.0, 0.0, 0.0
        seconds, megabytes = self._limits.seconds, self._limits.megabytes
        while not self._over.wait(LOOK):
            before, (used, memory, states) = used, self._measure(descendants)
            if step != self._steps or not step:
                step, began, slept = self._steps, used, 0.0
            is_idle = used - before < LOOK / 100
            slept += LOOK * (psutil.STATUS_RUNNING not in states if REPORTS_SLEEP else is_idle)
            if memory > megabytes * MEGABYTE:
                self.ending = f"was stopped at the memory limit of {megabytes} MB"
                self.cause = Cause.MEMORY_LIMIT
            elif used - began > seconds:
                self.ending = f"was stopped at the time limit of {seconds:g} s"
                self.cause = Cause.TIME_LIMIT
            elif slept > max(seconds * WAITING, 30):
                self.ending = f"was stopped after waiting for {slept:.0f} s"
                self.cause = Cause.WAITED
            elif states[:1] != [psutil.STATUS_ZOMBIE]:
                continue
            self.end(descendants)

    def end(self, descendants: bool) -> None:
        self._over.set()
        self._measure(descendants)
        end(self._family)

    def _measure(self, descendants: bool) -> tuple[float, int, list[str]]:
        """Processor seconds, bytes of memory and states. New descendants join the family."""
        if descendants:
            with contextlib.suppress(psutil.Error):
                found = self._family[0].children(recursive=True)
                self._family += [process for process in found if process not in self._family]
        used, memory, states = 0.0, 0, []
        for process in self._family:
            with contextlib.suppress(psutil.Error), process.oneshot():
                states.append(process.status())
                used += sum(process.cpu_times()[:2])
                memory += process.memory_info().rss
        return used, memory, states


class Workers:
    """Forks workers from a server or, where that is not safe, starts each as a new program."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.limits = settings, settings.limits
        self.server: socket.socket | None = None
        if settings.fork:
            self.server, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                command, null = [*WORKER, str(theirs.fileno())], subprocess.DEVNULL
                self._process = subprocess.Popen(
                    command, pass_fds=[theirs.fileno()], stdin=null, stdout=null
                )

    @contextlib.contextmanager
    def started(self, leading: list[str], files: Mapping[str, bytes]) -> Iterator[Worker]:
        """A new worker in a new folder, so that no run can leave anything for the next."""
        with contextlib.ExitStack() as stack:
            folder = tempfile.TemporaryDirectory(dir=Path.cwd(), ignore_cleanup_errors=True)
            stack.callback(_remove, folder)
            _lay_out(Path(folder.name), files)
            request = self.settings.request(folder.name, leading)
            if self.settings.confinement == confinement.SEPARATE_USER:
                stack.callback(_remove_strays)
            start = self._fork if self.server else self._spawn
            worker = start(request, stack)
            stack.callback(worker.end, descendants := not self.settings.confinement)
            threading.Thread(target=worker.watch, args=[descendants], daemon=True).start()
            yield worker

    def _fork(self, request: str, stack: contextlib.ExitStack) -> Worker:
        assert self.server
        ours, theirs = socket.socketpair()
        with ours, theirs:
            try:
                socket.send_fds(self.server, [request.encode()], [theirs.fileno()])
                pid, prepared = json.loads(self.server.recv(100))
            except (OSError, ValueError) as error:
                raise RunError("the process that runs notebooks stopped") from error
            ends = [os.fdopen(os.dup(ours.fileno()), mode) for mode in ("rb", "wb")]
        for each in ends:
            stack.callback(_close, each)
        return Worker(pid, ends[0], ends[1], prepared, self.limits)

    def _spawn(self, request: str, stack: contextlib.ExitStack) -> Worker:
        pipe = subprocess.PIPE
        process = subprocess.Popen([*WORKER, request], stdin=pipe, stdout=pipe)
        assert process.stdin and process.stdout
        stack.callback(process.wait)
        stack.callback(_close, process.stdin)
        stack.callback(_close, process.stdout)
        return Worker(process.pid, process.stdout, process.stdin, False, self.limits)


def end(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


def _lay_out(home: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        # A file that cannot be written is missing to the student's code, and is reported as such.
        with contextlib.suppress(OSError, ValueError):
            if (path := (home / name).resolve()).is_relative_to(home.resolve()):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)


def _close(stream: IO[bytes]) -> None:
    with contextlib.suppress(OSError):  # a message to a worker that has gone
        stream.close()


def _remove(folder: tempfile.TemporaryDirectory[str]) -> None:
    with contextlib.suppress(RecursionError):  # folders nested thousands deep
        folder.cleanup()


def _remove_strays() -> None:
    """Any user may write in these folders, and so leave something for a later run."""
    for folder in {"/tmp", "/var/tmp", "/dev/shm", "/run/lock", tempfile.gettempdir()}:
        for path in Path(folder).glob("*"):
            with contextlib.suppress(OSError, RecursionError):
                if path.lstat().st_uid == confinement.USER:
                    shutil.rmtree(path, ignore_errors=True)
                    path.unlink()


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that a library's print is never taken for a reply
    settings = pickle.load(sys.stdin.buffer)
    threading.Thread(
        target=_leave_with, args=[psutil.Process(settings.grader)], daemon=True
    ).start()
    workers = Workers(settings)  # before the imports below, so that the server loads meanwhile
    from autograder import marking
    from autograder.course.labs import labs
    from autograder.grading.judge.rounds import Rounds
    from autograder.grading.worker.process import limit_memory

    if settings.fork:  # else each worker would inherit this limit
        limit_memory(settings.limits.megabytes)
    while True:
        job = pickle.load(sys.stdin.buffer)
        try:
            marking.preload(job.lab, settings.seed)
            # The server runs our leading cells in this folder.
            _lay_out(Path.cwd(), {name: job.files[name] for name in labs()[job.lab].data})
            reply: object = Rounds(job, workers, settings.seed).result()
        except (RunError, InputError) as error:
            reply = error
        pickle.dump(reply, replies)
        replies.flush()


def _leave_with(grader: psutil.Process) -> None:
    with contextlib.suppress(psutil.Error):
        while grader.is_running() and grader.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    leave()


def leave() -> None:
    """Leave no process and no file behind, even if the grader was killed."""
    end(psutil.Process().children(recursive=True))
    os.chdir(os.path.dirname(sys.argv[1]))
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    os._exit(0)  # unloading the libraries would only keep the grader waiting


if __name__ == "__main__":
    with contextlib.suppress(EOFError, BrokenPipeError, psutil.NoSuchProcess):  # no more grader
        serve()
    leave()
