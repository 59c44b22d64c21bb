"""The process that holds the model answers and hidden cases, and gives every mark.

It runs no student code, and no worker is forked from it. It is apart from the grader so that each
job has a core, and so that no result, however odd, can stop a class. It exchanges pickles with the
grader alone.
"""

import contextlib
import os
import pickle
import shutil
import sys
import threading
import time

import psutil

from autograder.grading.judge import RunError
from autograder.grading.judge.processes import Workers, end
from labkit.errors import InputError


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that a library's print is never taken for a reply
    settings = pickle.load(sys.stdin.buffer)
    threading.Thread(
        target=_leave_with, args=[psutil.Process(settings.grader)], daemon=True
    ).start()
    workers = Workers(settings)  # before the imports below, so that the server loads meanwhile
    from autograder import marking
    from autograder.grading.judge.rounds import Rounds
    from autograder.grading.worker.process import limit_memory

    if settings.fork:  # else each worker would inherit this limit
        limit_memory(settings.limits.megabytes)
    while True:
        job = pickle.load(sys.stdin.buffer)
        try:
            marking.preload(job.lab, settings.seed)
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
    with contextlib.suppress(
        EOFError, BrokenPipeError, psutil.NoSuchProcess
    ):  # the grader has gone
        serve()
    leave()
