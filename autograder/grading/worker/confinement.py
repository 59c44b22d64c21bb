"""Confine this process, for good, and prove it. Run as a program, it only tries that.

Landlock decides which files it may open. Without Landlock, root becomes a separate user, to whom
the secrets are closed. The seccomp filter covers what both leave out: sockets, new processes,
other processes, and the modes and owners of files.
"""

import contextlib
import ctypes
import json
import os
import platform
import signal
import site
import socket
import stat
import struct
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import labkit
from autograder.course.marks import SEED_FILE
from autograder.grading.worker import Request
from labkit import course

LANDLOCK, SEPARATE_USER = "Landlock", "a separate user"
USER = 65533
"""Its user and group id, which Linux systems give to no account."""
GRADER = Path(__file__).parents[2]
SYSTEM = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/sys/devices/system/cpu",
)
PACKAGES = [Path(p) for p in (*site.getsitepackages(), site.getusersitepackages())]

# From <linux/landlock.h>, <linux/prctl.h>, <linux/seccomp.h> and <linux/filter.h>.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
WRITE_FILE, READ_FILE, READ_DIR = 1 << 1, 1 << 2, 1 << 3
SET_PDEATHSIG, SET_SECCOMP, SET_NO_NEW_PRIVS = 1, 22, 38
LOAD, AND, IF_EQUAL, IF_AT_LEAST, IF_BITS, RETURN = 0x20, 0x54, 0x15, 0x35, 0x45, 0x06
SCOPE_SOCKETS, SCOPE_SIGNALS = 1 << 0, 1 << 1
NUMBER, ARCHITECTURE, FIRST_ARGUMENT = 0, 4, 16
ALLOW, REFUSE, UNKNOWN = 0x7FFF0000, 0x50000 | 1, 0x50000 | 38  # EPERM and ENOSYS
CLONE_THREAD = 0x10000

# For each processor: its code, and its column in the tables of system calls below.
MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
REFUSED = {
    "socket": (41, 198),
    "connect": (42, 203),
    "fork": (57, None),
    "vfork": (58, None),
    "execve": (59, 221),
    "execveat": (322, 281),
    "prctl": (157, 167),
    "tkill": (200, 130),
    "unshare": (272, 97),
    "truncate": (76, 45),
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    "utimensat": (280, 88),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
    "ptrace": (101, 117),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "ioprio_set": (251, 30),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "mq_open": (240, 180),
    "mq_unlink": (241, 181),
    "memfd_create": (319, 279),
    "setpriority": (141, 140),
}
SYSTEM_V = (29, 30, 31, *range(64, 72), 220), range(186, 198)
"""Shared memory, semaphores and message queues, which any process can reach by a number."""
ON_ITSELF_ONLY = {
    "sched_setparam": (142, 118),
    "sched_setscheduler": (144, 119),
    "sched_setaffinity": (203, 122),
    "sched_setattr": (314, 274),
    "kill": (62, 129),
    "tgkill": (234, 131),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "prlimit64": (302, 261),
}
CLONE = (56, 220)
SOCKETPAIR = (53, 199)
OPENS = {"open": ((2, None), 1), "openat": ((257, 56), 2)}
"""With the position of the flags among the arguments."""
# These name a process that gets a signal when a file is ready, or open the way to it.
SIGNALLING = {
    "fcntl": ((72, 25), (8, 15, 1024, 1026)),  # F_SETOWN, F_SETOWN_EX, F_SETLEASE, F_NOTIFY
    "ioctl": ((16, 29), (0x8901, 0x8902, 0x5412)),  # FIOSETOWN, SIOCSPGRP, TIOCSTI
}
FIRST_RECENT_CALL = 424
"""From here on (clone3, io_uring and later), libraries fall back on the older calls above."""


def methods() -> list[str]:
    """The ways to confine a worker that this system may have, the better one first."""
    if sys.platform != "linux" or platform.machine() not in MACHINES:
        return []
    return [LANDLOCK] * (_landlock_version() > 0) + [SEPARATE_USER] * (os.geteuid() == 0)


@cache
def libraries() -> list[Path]:
    """What any notebook may read: Python, the system's and the installed libraries, and labkit."""
    prefixes = [Path(sys.prefix), Path(sys.base_prefix)]
    inside = [prefix / name for prefix in prefixes for name in ("lib", "lib64", "share/zoneinfo")]
    return [*map(Path, SYSTEM), *inside, *PACKAGES, Path(labkit.__file__).parent]


@cache
def paths(data: str, private: tuple[str, ...]) -> tuple[list[Path], list[Path], list[Path]]:
    """What may be read, which further folders may be listed, and what must be closed."""
    wanted = [*libraries(), *Path(data).glob("*.parquet")]
    answers = [course.ROOT, GRADER]
    answers += [folder / name for folder in PACKAGES for name in ("autograder", "labkit/bundled")]
    hidden = [*map(Path, private)]
    closed, _ = carve([*answers, *hidden], wanted, [])  # the secrets, less what is wanted
    return *carve(wanted, answers, hidden), closed


def carve(
    wanted: Iterable[Path], answers: Iterable[Path], private: Iterable[Path]
) -> tuple[list[Path], list[Path]]:
    """Cover `wanted`, less the secrets inside it. Landlock can only allow, and only whole trees.

    A wanted path may itself lie inside a secret, as `.venv` does in a clone. The names of the files
    among the `answers` may be listed, because importing lists their parent; `private` ones may not.
    """
    unlisted = {path.resolve() for path in private}
    secrets = unlisted | {path.resolve() for path in answers if path.exists()}
    whole, listable = [], []
    waiting = list({path.resolve() for path in wanted if path.exists()})
    while waiting:
        path = waiting.pop()
        if path in secrets:
            continue
        if not any(path in secret.parents for secret in secrets):
            whole.append(path)
            continue
        waiting += [child for child in path.iterdir() if not child.is_symlink()]
        if not any(path in secret.parents for secret in unlisted):
            listable.append(path)
    return whole, listable


def confine(request: Request) -> None:
    """Raises an `OSError` unless this process then fails at all that it must not do."""
    readable, listable, closed = paths(request.data, tuple(request.private))
    home = Path(request.home)
    secrets = [
        path
        for top in map(Path, request.private)
        for path in (top, top / SEED_FILE, top / "course" / SEED_FILE)
        if os.path.exists(path)
    ]
    needed = [Path(os.__file__), Path(labkit.__file__), *Path(request.data).glob("*.parquet")]
    needed += [folder for folder in PACKAGES if folder in readable]
    _call("prctl", SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    if request.confinement == LANDLOCK:
        _landlock(readable, listable, home)
    else:
        _become_user(closed, home)
    _call("prctl", SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)  # a change of user would clear it
    # A grader that runs as root passes on none of root's powers.
    _call("capset", ctypes.create_string_buffer(struct.pack("Ii", 0x20080522, 0)), bytes(24))
    program = _filter()
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    _call("prctl", SET_SECCOMP, 2, struct.pack("HP", len(program), ctypes.addressof(code)), 0, 0)

    for path in (*secrets, GRADER / "marking.py"):
        _must_fail(f"read {path}", os.open, path, os.O_RDONLY)
    _must_fail("write outside its folder", os.mkdir, f"{home}-outside")
    _must_fail("open a socket", socket.socket)
    # Right answers would fail if these did, as they do under Landlock on a Windows drive.
    for each in needed:
        os.close(os.open(each, os.O_RDONLY))
    os.mkdir(home / ".proof")
    os.rmdir(home / ".proof")


def _must_fail(what: str, attempt: Callable[..., object], *arguments: object) -> None:
    with contextlib.suppress(PermissionError):
        attempt(*arguments)
        raise OSError(f"a worker can {what}")


def _become_user(closed: Iterable[Path], home: Path) -> None:
    for path in closed:
        with contextlib.suppress(OSError):  # the proof shows whether that matters
            if not (mode := path.stat().st_mode) & stat.S_ISVTX:  # never a folder such as /tmp
                path.chmod(mode & ~stat.S_IRWXO)
    home.parent.chmod(0o711)
    for path in (home, *home.rglob("*")):
        os.chown(path, USER, USER)
    os.setgroups([])
    os.setgid(USER)
    os.setuid(USER)


def _landlock(readable: Iterable[Path], listable: Iterable[Path], writable: Path) -> None:
    version = _landlock_version()
    everything = (1 << {1: 13, 2: 14}.get(version, 15)) - 1
    handled = struct.pack("Q", everything)
    if version >= 6:
        handled += struct.pack("QQ", 0, SCOPE_SOCKETS | SCOPE_SIGNALS)
    ruleset = _call("syscall", CREATE_RULESET, handled, len(handled), 0)
    rules = [(path, READ_FILE | (READ_DIR if path.is_dir() else 0)) for path in readable]
    rules += [(path, READ_DIR) for path in listable]
    rules += [(writable, everything), (Path(os.devnull), READ_FILE | WRITE_FILE)]
    for path, access in rules:
        try:
            handle = os.open(path, os.O_PATH)
        except OSError:
            continue  # what the grader cannot reach needs no rule
        _call("syscall", ADD_RULE, ruleset, 1, struct.pack("=Qi", access, handle), 0)
        os.close(handle)
    _call("syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _filter() -> list[tuple[int, int, int, int]]:
    """A BPF program. A step is: operation, steps to skip if true, and if false, value."""
    architecture, column = MACHINES[platform.machine()]
    allow, refuse = (RETURN, 0, 0, ALLOW), (RETURN, 0, 0, REFUSE)
    argument = (LOAD, 0, 0, FIRST_ARGUMENT)
    program = [(LOAD, 0, 0, ARCHITECTURE), (IF_EQUAL, 1, 0, architecture), refuse]
    program += [(LOAD, 0, 0, NUMBER), (IF_AT_LEAST, 0, 1, FIRST_RECENT_CALL)]
    program += [(RETURN, 0, 0, UNKNOWN)]
    for number in (*(numbers[column] for numbers in REFUSED.values()), *SYSTEM_V[column]):
        if number is not None:
            program += [(IF_EQUAL, 0, 1, number), refuse]
    for numbers in ON_ITSELF_ONLY.values():
        # Process 0 is the caller, or its group, in which it is alone.
        program += [(IF_EQUAL, 0, 5, numbers[column]), argument]
        program += [(IF_EQUAL, 2, 0, 0), (IF_EQUAL, 1, 0, os.getpid()), refuse, allow]
    for opens, position in OPENS.values():
        # Before version 3, Landlock lets O_TRUNC empty a file that is opened only for reading. The
        # access mode 3 asks for neither reading nor writing, and would do the same.
        if (number := opens[column]) is not None:
            program += [(IF_EQUAL, 0, 6, number), (LOAD, 0, 0, FIRST_ARGUMENT + 8 * position)]
            program += [(AND, 0, 0, os.O_TRUNC | 3), (IF_EQUAL, 1, 0, os.O_TRUNC)]
            program += [(IF_EQUAL, 0, 1, os.O_TRUNC | 3), refuse, allow]
    for numbers, commands in SIGNALLING.values():
        program += [(IF_EQUAL, 0, 2 * len(commands) + 2, numbers[column])]
        program += [(LOAD, 0, 0, FIRST_ARGUMENT + 8)]
        program += [step for command in commands for step in ((IF_EQUAL, 0, 1, command), refuse)]
        program += [allow]
    # asyncio needs a pair of stream sockets. A datagram pair could write to any named socket.
    program += [(IF_EQUAL, 0, 4, SOCKETPAIR[column]), (LOAD, 0, 0, FIRST_ARGUMENT + 8)]
    program += [(IF_BITS, 0, 1, 2), refuse, allow]
    program += [(IF_EQUAL, 0, 3, CLONE[column]), argument, (IF_BITS, 1, 0, CLONE_THREAD), refuse]
    return [*program, allow]


def _landlock_version() -> int:
    try:
        return _call("syscall", CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0


def _call(function: str, *arguments: object) -> int:
    wide = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    result = getattr(ctypes.CDLL(None, use_errno=True), function)(*wide)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


if __name__ == "__main__":
    try:
        confine(Request(**json.loads(sys.argv[1])))
    except OSError as error:
        sys.exit(str(error))
