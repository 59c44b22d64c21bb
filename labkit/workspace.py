"""A student's own copies of the notebooks, and the JupyterLab that opens them."""

import os
import shutil
from pathlib import Path

from labkit import course
from labkit.errors import InputError

JUPYTER = Path(__file__).resolve().parent / "jupyter"
"""A kernel that is this environment's Python, and settings that hide what students don't need."""


def own_name(notebook: Path) -> str:
    return f"my-{notebook.name}"


def find(name: str) -> Path:
    """The course's notebook that `name` means: credit, credit-lab or my-credit-lab.ipynb."""
    wanted = Path(name).stem.lower().removeprefix("my-")
    for notebook in course.notebooks():
        if notebook.stem in (wanted, f"{wanted}-lab"):
            return notebook
    known = ", ".join(notebook.stem for notebook in course.notebooks())
    raise InputError(f"There is no lab called {name}. The labs are: {known}.")


def hand_out(folder: Path) -> list[str]:
    """Copy each notebook that `folder` lacks, and say what happened to each."""
    lines = []
    for notebook in course.notebooks():
        copy = folder / own_name(notebook)
        if copy.exists():
            lines.append(f"  {copy.name}: yours, as you left it")
        else:
            # A copy cut short by a full disk must not pass for the student's work next time.
            shutil.copyfile(notebook, copy.with_suffix(".part")).replace(copy)
            lines.append(f"  {copy.name}: new")
    return lines


def open_jupyter(notebook: Path, browser: bool, port: int | None) -> None:
    """Serve the notebook's folder until the student stops the server."""
    for name in ("JUPYTER_PATH", "JUPYTER_CONFIG_PATH"):
        os.environ[name] = os.pathsep.join(filter(None, [str(JUPYTER), os.environ.get(name)]))
    from jupyterlab.labapp import LabApp

    options = [
        f"--ServerApp.root_dir={notebook.parent}",
        f"--LabApp.default_url=/lab/tree/{notebook.name}",
        "--LabApp.extension_manager=readonly",
        "--allow-root",
    ]
    # Jupyter's usual log would scroll our own lines away. It still prints the address.
    options += ["--ServerApp.log_level=ERROR"] if browser else ["--no-browser"]
    options += [] if port is None else [f"--port={port}"]
    LabApp.launch_instance(options)
