"""The size and time of a student's first set-up, with empty caches. It needs a network.

    python benchmarks/set_up.py RELEASE [OTHER_RELEASE ...]

Each argument is a folder that `autograder release` wrote. It is copied, and stays as it is.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FIRST_CELL = "import ipykernel.kernelapp, jupyterlab.labapp, labkit.display, labkit.models"


def timed(folder: Path, *words: str) -> str:
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    env |= dict.fromkeys(("UV_CACHE_DIR", "PIP_CACHE_DIR"), str(folder.with_name("cache")))
    wall, processor = time.perf_counter(), sum(os.times()[2:4])
    command = [sys.executable, "start.py", *words]
    subprocess.run(command, cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL)
    wall, processor = time.perf_counter() - wall, sum(os.times()[2:4]) - processor
    files = [path for path in (folder / ".venv").rglob("*") if not path.is_symlink()]
    size = sum(path.stat().st_size for path in files) / 1e6
    return f"{wall:.0f} s, {processor:.0f} s of processor time; .venv is {size:.0f} MB"


def main(releases: list[str]) -> None:
    for release in releases:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(shutil.copytree(release, Path(temporary, "course")))
            print(release)
            print("  set-up:       ", timed(folder, "labkit", "--help"), flush=True)
            print("  first imports:", timed(folder, "python", "-c", FIRST_CELL), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
