"""Set up .venv with pinned versions on first use, then run a command in it.

python start.py                 open your own copy of the lab in JupyterLab
python start.py labkit ...      any command of the environment, such as labkit check
python start.py demo            instructors: run the solved labs and grade a sample class
python start.py test ...        instructors: the test suite
python start.py dev COMMAND     instructors: a command that needs ruff, mypy or Sphinx
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / ("python.exe" if os.name == "nt" else "python")
UV = "uv==0.13.15"


def works(*module: str) -> bool:
    return subprocess.call([str(PYTHON), "-m", *module], cwd=ROOT) == 0


def set_up(group: str) -> None:
    """Install requirements/<group>.txt, unless a finished set-up did so for these very files."""
    pins = ROOT / "requirements" / f"{group}.txt"
    wanted = hashlib.sha256(pins.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    receipts = VENV / f"set-up-{hashlib.sha256(bytes(ROOT)).hexdigest()[:8]}"
    if PYTHON.exists() and (receipts / group / wanted).exists():
        return
    print("Setting up .venv. This takes a minute or two, once.", flush=True)
    # A venv's scripts hold its path, so one that has moved is made anew.
    if not PYTHON.exists() or set(VENV.glob("set-up-*")) - {receipts}:
        venv.create(VENV, clear=True, symlinks=os.name != "nt")
    install = ["install", "--quiet", "--no-deps", "-r", str(pins), "-e", "."]
    install += [] if receipts.exists() else ["--force-reinstall"]
    pip = ["pip", "--disable-pip-version-check"]
    if subprocess.call([PYTHON, "-m", "ensurepip"], stdout=subprocess.DEVNULL):
        sys.exit("This Python cannot set up pip. On Debian or Ubuntu, install python3-venv.")
    # uv is several times quicker, but only pip knows a mirror or proxy set in pip's own settings.
    if not works(*pip, "install", "--quiet", UV) or not (
        works("uv", "pip", *install, "--compile-bytecode", "--python", str(PYTHON))
        or works(*pip, *install)
    ):
        sys.exit("Set-up failed, as told above. It needs a network and 2 GB of disk. Try again.")
    shutil.rmtree(receipts / group, ignore_errors=True)
    (receipts / group / wanted).mkdir(parents=True)


def run(name: str, *args: str, cwd: Path = Path()) -> int:
    path = os.pathsep.join([str(BIN), os.environ.get("PATH", os.defpath)])
    program = shutil.which(name, path=path) or sys.exit(f"No such command: {name}\n\n{__doc__}")
    # Ctrl-C reaches the command too, and it knows best how to stop.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call([program, *args], cwd=cwd, env={**os.environ, "PATH": path})


def main(command: str = "", *args: str) -> int:
    if command in ("-h", "--help") or (command == "dev" and not args):
        print(__doc__)
        return 0
    if command in ("demo", "test", "dev", "autograder") and not (ROOT / "autograder").is_dir():
        sys.exit(f"`{command}` needs the instructor's copy of the course. Try: python start.py")
    set_up(command if command in ("test", "dev") else "run")
    if command == "demo":
        return run("labkit", "data", "--if-needed") or run("autograder", "demo", *args)
    if command == "test":
        return run("pytest", "-n", "auto", "--dist", "worksteal", *args, cwd=ROOT)
    if command == "dev":
        return run(*args)
    if not command or command.startswith("-"):
        return run("labkit", "lab", *filter(None, [command]), *args, cwd=ROOT)
    return run(command, *args)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"This needs Python 3.11 or later, not {sys.version.split()[0]}: see python.org.")
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("\nStopped. Run the same command to finish the set-up.")
