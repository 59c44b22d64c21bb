"""Load the libraries and the labs' data once, and fork a worker for each request.

It loads no check and no model answer, and sees no student's code.
"""

import contextlib
import gc
import importlib
import json
import os
import signal
import socket
import sys
from functools import cache
from typing import Any

from autograder.grading.judge import Request
from autograder.grading.worker import process as worker
from autograder.grading.worker.readable import readable
from autograder.grading.worker.shell import Shell
from labkit.orders import folder as data_folder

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
        if request.confine:
            readable(data_folder(), tuple(request.private))
        gc.freeze()  # or the child's first collection copies every page
        if (pid := os.fork()) == 0:
            judge.close()
            os.setsid()
            Shell.start().user_ns.update(prepared or {})
            worker.work(request, ends[0], ends[0])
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


if __name__ == "__main__":
    with contextlib.suppress(OSError):  # the judge has gone
        serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)  # unloading the libraries would only keep the grader waiting
