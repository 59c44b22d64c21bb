"""Start one worker for each request on standard input, hold it to its limits, say how it ended."""

import contextlib
import dataclasses
import gc
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path

import psutil

from autograder.grading.running import job
from autograder.grading.running.job import Request
from labkit.errors import InputError

GLANCE, LOOK = 0.005, 0.1
"""Seconds between asking whether a worker has ended, and between measuring it."""


def serve(grader: psutil.Process, root: Path) -> None:
    signal.signal(signal.SIGTERM, _stop)
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8", buffering=1)
    os.dup2(2, 1)  # so that a library's print is never taken for a reply
    try:
        for line in sys.stdin:
            request = Request(**json.loads(line))
            pid, ended = _fork(request, replies.fileno()) if request.fork else _spawn(request)
            family = [psutil.Process(pid)]
            try:
                reply = _watch(family, ended, request, grader)
            finally:
                _end(family)
                while not ended():
                    time.sleep(GLANCE)
            replies.write(reply + "\n")
    finally:
        if not _alive(grader):
            shutil.rmtree(root, ignore_errors=True)


def _stop(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a second one must not cut the tidying short
    raise KeyboardInterrupt


def _fork(request: Request, replies: int) -> tuple[int, Callable[[], bool]]:
    from autograder.grading.running import worker

    worker.prepare(request)
    gc.freeze()  # or the child's first collection copies every page
    if (pid := os.fork()) == 0:
        try:
            os.close(replies)
            os.setsid()
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            worker.work(request)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def ended() -> bool:
        try:
            return os.waitpid(pid, os.WNOHANG)[0] != 0
        except ChildProcessError:
            return True

    return pid, ended


def _spawn(request: Request) -> tuple[int, Callable[[], bool]]:
    command = [sys.executable, "-P", "-m", "autograder.grading.running.worker"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
    assert process.stdin
    with process.stdin:
        process.stdin.write(json.dumps(dataclasses.asdict(request)).encode() + b"\n")
    return process.pid, lambda: process.poll() is not None


def _watch(
    family: list[psutil.Process],
    ended: Callable[[], bool],
    request: Request,
    grader: psutil.Process,
) -> str:
    """Wait for the worker, and return what happened to the step that it was on."""
    events = Path(request.folder, job.EVENTS_FILE)
    began = looked = step_began = time.monotonic()
    written, step_used = 0, 0.0
    while not ended():
        time.sleep(GLANCE)
        if (now := time.monotonic()) < looked + LOOK:
            continue
        looked = now
        if not _alive(grader):
            _stop()
        used, memory = _measure(family, descendants=not request.confine)
        size = events.stat().st_size
        if size != written or size == 0:  # a new step, or still loading libraries
            written, step_began, step_used = size, now, used
        if memory > request.megabytes * job.MEGABYTE:
            return f"was stopped at the memory limit of {request.megabytes} MB"
        if (
            used - step_used > request.seconds
            or now - step_began > request.seconds * job.WAITING
            or now - began > max(request.seconds * job.STEPS, 120)
        ):
            return f"was stopped at the time limit of {request.seconds:g} s"
    return "ended the Python process"


def _measure(family: list[psutil.Process], descendants: bool) -> tuple[float, int]:
    """Processor seconds and bytes of memory. New descendants join `family`, to be ended later."""
    if descendants:
        with contextlib.suppress(psutil.Error):
            family += [p for p in family[0].children(recursive=True) if p not in family]
    used, memory = 0.0, 0
    for process in family:
        with contextlib.suppress(psutil.Error):
            used += sum(process.cpu_times()[:2])
            memory += process.memory_info().rss
    return used, memory


def _end(family: list[psutil.Process]) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(family[0].pid, signal.SIGKILL)
    for process in family:
        with contextlib.suppress(psutil.Error):
            process.kill()


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


if __name__ == "__main__":
    # The grader has gone, or will itself report what is wrong with the checks.
    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError, psutil.NoSuchProcess, InputError):
        serve(psutil.Process(int(sys.argv[1])), Path(sys.argv[2]))
    os._exit(0)  # unloading the libraries would only keep the grader waiting
