"""Real environments for the slow tests. uv links packages from its cache, so each is cheap."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.conftest import lacking

COLAB_PINS = Path(__file__).with_name("colab.txt")
COLAB = dict(line.split("==") for line in COLAB_PINS.read_text().splitlines() if "==" in line)


def run(*command, cwd=None, code=0, **variables):
    """Run a command as a user would: with nothing of this checkout on its path."""
    ours = ("PYTHONPATH", "MPLBACKEND", "VIRTUAL_ENV")
    env = {name: value for name, value in os.environ.items() if name not in ours} | variables
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=env, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr * bool(code)


def uv(*args):
    return run(shutil.which("uv") or lacking("uv on the PATH"), "--quiet", *args)


def environment(folder, *requirements):
    """A new environment with pip and these packages. Returns the folder of its programs."""
    uv("venv", "--python", sys.executable, folder)
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    uv("pip", "install", "--python", folder, "pip", *requirements)
    return programs


def commit(folder):
    name = ["-c", "user.name=Sample", "-c", "user.email=sample@example.org"]
    for words in (["init"], ["add", "."], [*name, "commit", "--no-gpg-sign", "-m", "Publish"]):
        run("git", *words, cwd=folder)
