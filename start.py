"""Set up .venv with pinned versions on first use, then run a command in it.

python start.py                 open your own copy of the lab in JupyterLab
python start.py labkit ...      any command of the environment, such as labkit check
python start.py --version       the course's version
python start.py demo            instructors: run the solved labs and grade a sample class
python start.py test ...        instructors: the test suite
python start.py dev COMMAND     instructors: a command that needs ruff, mypy or Sphinx
"""

import hashlib
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / ("python.exe" if os.name == "nt" else "python")
UV = "uv==0.13.15"
GROUPS = ("student", "run", "test", "dev")
"""The files in requirements/. Each holds all of the one before it."""


def works(*module: str) -> bool:
    return subprocess.call([str(PYTHON), "-m", *module], cwd=ROOT) == 0


def set_up(group: str) -> None:
    """Install requirements/<group>.txt, unless a finished set-up has done so for these pins."""
    files = [ROOT / "pyproject.toml", *sorted(ROOT.glob("requirements/*.txt"))]
    wanted = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
    receipts = VENV / f"set-up-{hashlib.sha256(bytes(ROOT)).hexdigest()[:8]}"
    enough = GROUPS[GROUPS.index(group) :]
    if PYTHON.exists() and any((receipts / name / wanted).exists() for name in enough):
        return
    print("Setting up .venv. This takes a minute or two, once.", flush=True)
    # A venv's scripts hold its path, so one that has moved is made anew.
    if not PYTHON.exists() or set(VENV.glob("set-up-*")) - {receipts}:
        venv.create(VENV, clear=True, symlinks=os.name != "nt")
    pins = str(ROOT / "requirements" / f"{group}.txt")
    install = ["install", "--quiet", "--no-deps", "--only-binary=pyarrow", "-r", pins, "-e", "."]
    install += [] if receipts.exists() else ["--force-reinstall"]
    pip = ["pip", "--disable-pip-version-check"]
    if subprocess.call([PYTHON, "-m", "ensurepip"], stdout=subprocess.DEVNULL):
        sys.exit("This Python cannot set up pip. On Debian or Ubuntu, install python3-venv.")
    # The grader starts many processes that cannot write bytecode. A student needs little of it.
    compiled = [] if group == "student" else ["--compile-bytecode"]
    # uv is several times quicker, but only pip knows a mirror or proxy set in pip's own settings.
    if not works(*pip, "install", "--quiet", UV) or not (
        works("uv", "pip", *install, *compiled, "--python", str(PYTHON)) or works(*pip, *install)
    ):
        sys.exit(f"Set-up failed. {likely_cause()}")
    if group == "student":
        works(*pip, "uninstall", "--quiet", "--yes", "uv")
    shutil.rmtree(receipts, ignore_errors=True)
    (receipts / group / wanted).mkdir(parents=True)


def likely_cause() -> str:
    lacking = "The course needs pyarrow, which has no ready-made package (wheel) for"
    if sysconfig.get_platform() == "win-arm64":
        return (
            f"{lacking} Python on Windows for ARM. Install the x64 (64-bit) Python from "
            "python.org, which Windows 11 also runs. Delete .venv, and start with that Python."
        )
    if (macos := platform.mac_ver()[0]) and int(macos.split(".")[0]) < 12:
        return f"{lacking} macOS 11 or earlier. Update macOS, or use Colab or conda: see README.md."
    return (
        "The lines above say why. Usual causes are no network, less than 2 GB of free disk, or a "
        "package that has no wheel for this computer or this version of Python."
    )


def run(name: str, *args: str, cwd: Path = Path()) -> int:
    path = os.pathsep.join([str(BIN), os.environ.get("PATH", os.defpath)])
    program = shutil.which(name, path=path) or sys.exit(f"No such command: {name}\n\n{__doc__}")
    env = {**os.environ, "PATH": path, "LABKIT_STARTED_BY": "python start.py"}
    # Ctrl-C reaches the command too, and it knows best how to stop.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call([program, *args], cwd=cwd, env=env)


def main(command: str = "", *args: str) -> int:
    if command in ("-h", "--help") or (command == "dev" and not args):
        print(__doc__)
        return 0
    if command == "--version":
        text = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
        print("start.py", re.findall(r'(?m)^version = "(.+)"', text)[0])
        return 0
    has_grader = (ROOT / "autograder").is_dir()
    if command in ("demo", "test", "dev", "autograder") and not has_grader:
        sys.exit(f"`{command}` needs the instructor's copy of the course. Try: python start.py")
    opens_lab = not command or command.startswith("-")
    if opens_lab or command == "labkit" or not has_grader:
        set_up("student")
    else:
        set_up(command if command in ("test", "dev") else "run")
    if command == "demo":
        return run("labkit", "data", "--if-needed") or run("autograder", "demo", *args)
    if command == "test":
        return run("pytest", "-n", "auto", "--dist", "worksteal", *args, cwd=ROOT)
    if command == "dev":
        return run(*args)
    if opens_lab:
        return run("labkit", "lab", *filter(None, [command]), *args, cwd=ROOT)
    return run(command, *args)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"This needs Python 3.11 or later, not {sys.version.split()[0]}: see python.org.")
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("\nStopped. Run the same command to finish the set-up.")
