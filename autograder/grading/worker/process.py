"""Start a worker: it limits and confines itself, and then serves its judge.

Where a fork is safe, a server loads the libraries and the labs' data once, and forks the workers.
It loads no check and no model answer, and sees no student's code.
"""

import contextlib
import gc
import importlib
import json
import os
import random
import signal
import socket
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import psutil

from autograder.grading.line import Line
from autograder.grading.worker import MEGABYTE, Request, confinement
from autograder.grading.worker.notebook import Notebook, Shell

FILE_MEGABYTES = 50
POPULAR = ("scipy.stats", "sklearn.metrics", "sklearn.calibration", "matplotlib.pyplot")
REQUEST_BYTES = 2**17


def serve(judge: socket.socket) -> None:
    """A request comes with the worker's end of its line. The reply is the worker's process id."""
    for module in POPULAR:
        importlib.import_module(module)
    pid = 0
    while True:
        try:
            message, ends, *_ = socket.recv_fds(judge, REQUEST_BYTES, 1)
        finally:
            _end(pid)  # only now, so that its id is not reused while the judge still holds it
        if not message:
            return
        request = Request(**json.loads(message))
        prepared = _prepared(tuple(request.leading))
        if request.confinement:
            confinement.paths(request.data, tuple(request.private))
        gc.freeze()  # or the child's first collection copies every page
        gc.set_threshold(10_000)
        if (pid := os.fork()) == 0:
            judge.close()
            os.setsid()
            Shell.start().user_ns.update(prepared or {})
            work(request, ends[0], ends[0])
        os.close(ends[0])
        judge.send(json.dumps([pid, prepared is not None]).encode())


@cache
def _prepared(cells: tuple[str, ...]) -> dict[str, Any] | None:
    """The names that these cells bind, or None if one of them fails."""
    namespace = Shell.start().user_ns
    before = dict(namespace)
    try:
        for source in cells:
            exec(source, namespace)
        return dict(namespace)
    except Exception:
        return None
    finally:
        namespace.clear()
        namespace.update(before)


def _end(pid: int) -> None:
    if pid:
        for kill in (os.killpg, os.kill):
            with contextlib.suppress(OSError):
                kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def work(request: Request, incoming: int, outgoing: int) -> NoReturn:
    try:
        _settle(request)
        line = Line(
            open(incoming, "rb", closefd=False),  # noqa: SIM115
            open(outgoing, "wb", closefd=False),  # noqa: SIM115
            lambda name, *args: getattr(notebook, name)(*args),
        )
        notebook = Notebook(line.note, [*confinement.libraries(), Path(request.data)])
        line.serve()
    finally:
        os._exit(0)  # without waiting for the student's threads


def _settle(request: Request) -> None:
    home = Path(request.home)
    os.chdir(home)
    sys.path.insert(0, "")  # as in a kernel, imports follow the current folder
    sys.dont_write_bytecode = True  # or a module rewritten within a second could stay stale
    tempfile.tempdir = os.environ["HOME"] = os.environ["PIP_TARGET"] = str(home)
    random.seed(0)
    np.random.seed(0)
    limit_memory(request.megabytes)
    if sys.platform != "win32":
        import resource

        for kind, limit in (
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_FSIZE, FILE_MEGABYTES * MEGABYTE),
        ):
            with contextlib.suppress(ValueError):  # the grader's own limit is lower already
                resource.setrlimit(kind, (limit, limit))
    if request.confinement:
        confinement.confine(request)
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    sys.stdin = os.fdopen(0, encoding="utf-8")
    sys.stdout = sys.stderr = os.fdopen(1, "w", encoding="utf-8", errors="replace")


def limit_memory(megabytes: int) -> None:
    """Refuse one huge request before it is met. The memory in use is watched from outside."""
    if sys.platform == "linux":
        import resource

        limit = psutil.Process().memory_info().vms + (megabytes + 2048) * MEGABYTE
        with contextlib.suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


if __name__ == "__main__":
    if not sys.argv[1].isdigit():
        Shell.start()
        work(Request(**json.loads(sys.argv[1])), os.dup(0), os.dup(1))
    with contextlib.suppress(OSError):  # the judge has gone
        serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)  # unloading the libraries would only keep the grader waiting
