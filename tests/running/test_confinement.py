"""Each student tries one forbidden thing, on files, a listener and a process of the test's own."""

import socket
import subprocess
import sys

import numpy
import pytest

from autograder import marking
from autograder.cli import main
from autograder.grading import runner
from autograder.grading.pipeline import grade
from autograder.grading.worker import confinement
from autograder.grading.worker.confinement import carve
from labkit import course
from tests.grading.handing_in import (
    COST,
    cost,
    cost_that,
    folder_of,
    full,
    grades,
    marks,
)
from tests.grading.processes import survivors
from tests.grading.small_course import SMALL, small_course  # noqa: F401

confined = pytest.mark.skipif(not confinement.available(), reason="needs Linux with Landlock")


@confined
def test_what_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "private")
    source, out = tmp_path / "in", tmp_path / "out"
    book = str(out / "course" / "gradebook.db")
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander,
    ):
        address = listener.getsockname()
        tries = {
            "solutions": f"open({str(course.ROOT / 'solutions' / 'lab.py')!r})",
            "hidden checks": f"open({marking.__file__!r})",
            "tests": f"open({__file__!r})",
            "classmates": f"os.listdir({str(source)!r})",
            "a classmate": f"open({str(source / 'tests' / 'lab.ipynb')!r})",
            "other runs": "os.listdir('../..')",
            "read gradebook": f"open({book!r})",
            "write gradebook": f"open({book!r}, 'a')",
            "lock gradebook": f"os.chmod({book!r}, 0o644)",
            "environment": f"open({numpy.__file__!r}, 'a')",
            "tcp": f"socket.create_connection({address})",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'', {address})",
            "signal": f"os.kill({bystander.pid}, 15)",
            "signal by a file": f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {bystander.pid})",
            "secret seed": f"open({str(out / 'course' / 'secret-seed.txt')!r})",
            "the judge's memory": "open(f'/proc/{os.getppid()}/mem', 'rb')",
            "process": "subprocess.run([sys.executable, '-c', ''])",
            "fork": "os.fork() or os._exit(0)",
        }
        allowed = (
            "open('mine.txt', 'w').close()\nassert 'COURSE_TOKEN' not in os.environ\n"
            "import sqlite3, sklearn.svm, threading\nthreading.Thread(target=int).start()"
        )
        for student, code in (tries | {"allowed": allowed}).items():
            answer = cost_that(f"import fcntl, os, socket, subprocess, sys\n{code}")
            folder_of(source, {f"{student}/lab.ipynb": cost(answer, lab=SMALL)})
        grade(source, out, jobs=2)

        assert bystander.poll() is None
        bystander.communicate(b"\n")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert float(grades(out)["allowed", SMALL]["score"]) == full(SMALL)
    for student in tries:
        assert "PermissionError" in marks(out, student)[COST]["message"], student
        assert float(grades(out)[student, SMALL]["score"]) == 3
        assert grades(out)[student, SMALL]["status"] == "needs-attention"


def test_secrets_are_cut_out_of_what_is_readable_wherever_they_lie(tmp_path):
    files = [
        "lib/numpy/a",
        "lib/autograder/a",
        "clone/.git/a",
        "clone/.venv/a",
        "usr/in/a",
        "usr/b",
    ]
    root = folder_of(tmp_path.resolve(), dict.fromkeys(files, ""))
    (root / "lib" / "alias").symlink_to(root / "lib" / "autograder")
    readable, listable = carve(
        wanted=[root / "lib", root / "clone/.venv", root / "usr"],
        answers=[root / "lib/autograder", root / "clone"],
        private=[root / "usr/in"],
    )
    assert sorted(readable) == [root / "clone/.venv", root / "lib/numpy", root / "usr/b"]
    assert listable == [root / "lib"]


OLD_KERNEL = """
import fcntl, os, socket, struct, sys
from pathlib import Path
from autograder.grading.worker import confinement
confinement._landlock_version = lambda: 1
kept, home = map(Path, sys.argv[1:])
confinement.confine([kept], [], writable=home)
open(home / "mine", "w").close()
assert kept.read_text()
parent, (end, _) = struct.pack("i", os.getppid()), socket.socketpair()
for attempt in (
    lambda: os.open(kept, os.O_RDONLY | os.O_TRUNC),
    lambda: os.open(kept, 3 | os.O_TRUNC),
    lambda: os.truncate(kept, 0),
    lambda: fcntl.fcntl(end, fcntl.F_SETOWN, os.getppid()),
    lambda: fcntl.fcntl(end, 15, struct.pack("i", 1) + parent),  # F_SETOWN_EX
    lambda: fcntl.ioctl(end, 0x8901, parent),  # FIOSETOWN
):
    try:
        attempt()
    except PermissionError:
        print("refused")
"""


@confined
def test_the_first_landlock_can_neither_empty_a_file_nor_aim_a_signal(tmp_path):
    folder_of(tmp_path, {"kept": "data", "home/a": ""})
    command = [sys.executable, "-c", OLD_KERNEL, tmp_path / "kept", tmp_path / "home"]
    assert subprocess.check_output(command, text=True).split() == ["refused"] * 6
    assert (tmp_path / "kept").read_text() == "data"


@pytest.mark.slow
@pytest.mark.parametrize("can_fork", sorted({False, runner.CAN_FORK}))
def test_grading_works_unconfined_and_says_so(tmp_path, monkeypatch, capsys, can_fork):
    monkeypatch.setattr(confinement, "available", lambda: False)
    monkeypatch.setattr(runner, "CAN_FORK", can_fork)
    sleeper = f"[sys.executable, '-c', 'import time; time.sleep(60)', {str(tmp_path)!r}]"
    answer = cost_that(f"import subprocess, sys\nsubprocess.Popen({sleeper})\nwhile True: pass")
    shell = f"made = !echo > {tmp_path / 'made'}\n!echo > {tmp_path / 'made'}\nglobals()"
    folder_of(tmp_path / "in", {"sample1/lab.ipynb": cost(answer, before=[shell], lab=SMALL)})
    command = ["grade", str(tmp_path / "in"), "--out", str(tmp_path / "out"), "--time-limit", "2"]
    assert main(command) == 0
    assert "UNCONFINED" in capsys.readouterr().out
    assert float(grades(tmp_path / "out")["sample1", SMALL]["score"]) == 3
    assert survivors(str(tmp_path)) == []
    assert not (tmp_path / "made").exists()
