"""The process that runs a student's code: it limits and confines itself, then serves its judge."""

import contextlib
import json
import os
import random
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

import numpy as np
import psutil

from autograder.grading import judge as job
from autograder.grading.judge import Request
from autograder.grading.line import Line
from autograder.grading.worker import confinement
from autograder.grading.worker.notebook import Notebook
from autograder.grading.worker.readable import readable
from autograder.grading.worker.shell import Shell
from labkit.orders import folder as data_folder


def work(request: Request, incoming: int, outgoing: int) -> NoReturn:
    try:
        _settle(request)
        line = Line(
            open(incoming, "rb", closefd=False),  # noqa: SIM115
            open(outgoing, "wb", closefd=False),  # noqa: SIM115
            lambda name, *args: getattr(notebook, name)(*args),
        )
        notebook = Notebook(Shell.start(), line.note)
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
            (resource.RLIMIT_FSIZE, job.FILE_MEGABYTES * job.MEGABYTE),
        ):
            with contextlib.suppress(ValueError):  # the grader's own limit is lower already
                resource.setrlimit(kind, (limit, limit))
    if request.confine:
        confinement.confine(*readable(data_folder(), tuple(request.private)), writable=home)
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    sys.stdin = os.fdopen(0, encoding="utf-8")
    sys.stdout = sys.stderr = os.fdopen(1, "w", encoding="utf-8", errors="replace")


def limit_memory(megabytes: int) -> None:
    """Refuse one huge request before it is met. The memory in use is watched from outside."""
    if sys.platform == "linux":
        import resource

        limit = psutil.Process().memory_info().vms + (megabytes + 2048) * job.MEGABYTE
        with contextlib.suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


if __name__ == "__main__":
    Shell.start()
    work(Request(**json.loads(sys.argv[1])), os.dup(0), os.dup(1))
