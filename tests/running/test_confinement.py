"""Each student tries one forbidden thing, on files, a listener and a process of the test's own."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy
import pytest

from autograder import marking, review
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


@pytest.fixture
def open_folder():
    """One that any user may enter, unlike `tmp_path`, so that only the grader can close it."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture(params=[confinement.LANDLOCK, confinement.SEPARATE_USER])
def method(request, monkeypatch, open_folder):
    if request.param not in confinement.methods():
        pytest.skip(f"needs {request.param}")
    if request.param == confinement.LANDLOCK:
        yield request.param
        return
    if any(not folder.stat().st_mode & 1 for folder in Path(numpy.__file__).parents):
        pytest.skip("needs libraries that another user can reach")
    monkeypatch.setattr(confinement, "_landlock_version", lambda: 0)
    monkeypatch.setenv("LABKIT_DATA", str(open_folder / "data"))
    modes = {path: path.stat().st_mode for path in confinement.paths("", ())[2]}
    yield request.param
    for path, mode in modes.items():
        path.chmod(mode)


def test_what_is_refused(method, open_folder, monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "private")
    monkeypatch.setenv(review.FOLDER_VARIABLE, str(open_folder))
    review.secret("a-draw").write_text("the key")
    source, out = open_folder / "in", open_folder / "out"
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
            "other runs": "os.listdir('..')",
            "read gradebook": f"open({book!r})",
            "write gradebook": f"open({book!r}, 'a')",
            "lock gradebook": f"os.chmod({book!r}, 0o644)",
            "environment": f"open({numpy.__file__!r}, 'a')",
            "tcp": f"socket.create_connection({address})",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'', {address})",
            "signal": f"os.kill({bystander.pid}, 15)",
            "signal by a file": f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {bystander.pid})",
            "secret seed": f"open({str(out / 'course' / 'secret-seed.txt')!r})",
            "review's secret": f"open({str(review.secret('a-draw'))!r})",
            "a file outside": f"open({str(open_folder / 'new')!r}, 'w')",
            "another's processor": f"os.sched_setaffinity({bystander.pid}, [0])",
            "the judge's memory": "open(f'/proc/{os.getppid()}/mem', 'rb')",
            "process": "subprocess.run([sys.executable, '-c', ''])",
            "fork": "os.fork() or os._exit(0)",
        }
        if method == confinement.LANDLOCK:
            tries["the temporary folder"] = "os.listdir('../..')"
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
from autograder.grading.worker import Request
confinement._landlock_version = lambda: 1
kept, home = map(Path, sys.argv[1:])
confinement.confine(Request(str(home), [], 0, confinement.LANDLOCK, str(kept.parent), []))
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


@pytest.mark.skipif(confinement.LANDLOCK not in confinement.methods(), reason="needs Landlock")
def test_the_first_landlock_can_neither_empty_a_file_nor_aim_a_signal(tmp_path):
    folder_of(tmp_path, {"kept.parquet": "data", "home/a": ""})
    command = [sys.executable, "-c", OLD_KERNEL, tmp_path / "kept.parquet", tmp_path / "home"]
    assert subprocess.check_output(command, text=True).split() == ["refused"] * 6
    assert (tmp_path / "kept.parquet").read_text() == "data"


@pytest.mark.parametrize("methods", [[], [confinement.LANDLOCK]])
def test_nothing_runs_unconfined_unasked(tmp_path, monkeypatch, capsys, methods):
    """Either the system has no way, or a secret stays readable: here, the null device."""
    monkeypatch.setattr(confinement, "methods", lambda: methods)
    monkeypatch.setattr(review, "all_secrets", lambda: [Path(os.devnull)])
    answer = f"open({str(tmp_path / 'ran')!r}, 'w')"
    folder_of(tmp_path / "in", {"sample1/lab.ipynb": cost(answer, lab=SMALL)})
    assert main(["grade", str(tmp_path / "in"), "--out", str(tmp_path / "out")]) != 0
    said = capsys.readouterr().err
    assert "WSL2" in said and "--unconfined" in said
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


@pytest.mark.slow
@pytest.mark.parametrize("can_fork", sorted({False, runner.CAN_FORK}))
def test_grading_works_unconfined_and_says_so(tmp_path, monkeypatch, capsys, can_fork):
    monkeypatch.setattr(confinement, "methods", lambda: [])
    monkeypatch.setattr(runner, "CAN_FORK", can_fork)
    sleeper = f"[sys.executable, '-c', 'import time; time.sleep(60)', {str(tmp_path)!r}]"
    answer = cost_that(f"import subprocess, sys\nsubprocess.Popen({sleeper})\nwhile True: pass")
    shell = f"made = !echo > {tmp_path / 'made'}\n!echo > {tmp_path / 'made'}\nglobals()"
    folder_of(tmp_path / "in", {"sample1/lab.ipynb": cost(answer, before=[shell], lab=SMALL)})
    command = ["grade", str(tmp_path / "in"), "--out", str(tmp_path / "out"), "--time-limit", "2"]
    assert main([*command, "--unconfined"]) == 0
    assert "UNCONFINED" in capsys.readouterr().out
    assert float(grades(tmp_path / "out")["sample1", SMALL]["score"]) == 3
    assert survivors(str(tmp_path)) == []
    assert not (tmp_path / "made").exists()
