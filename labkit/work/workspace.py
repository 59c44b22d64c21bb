"""A student's own copies of the notebooks, and the JupyterLab that opens them."""

import glob
import itertools
import os
import re
import shutil
import sysconfig
from pathlib import Path

from labkit import course
from labkit.errors import InputError
from labkit.files import write
from labkit.work import matching
from labkit.work import notebook as notebooks

JUPYTER = Path(__file__).resolve().parents[1] / "jupyter"
"""A kernel that is this environment's Python, and settings that hide what students don't need."""
LAB_LINK = re.compile(
    r"\]\((?:(?:[^()\s]*/)?week-[\w-]+/)?(?!my-)(?P<file>[\w-]+\.ipynb)(?:#(?P<anchor>[^)\s]*))?\)"
)


def own_name(notebook: Path) -> str:
    return f"my-{notebook.name}"


def own_copy(notebook: Path) -> str:
    """The text of one of the course's notebooks, with links that open the student's own copies."""
    return LAB_LINK.sub(r"](my-\g<file>)", notebook.read_text(encoding="utf-8"))


def find(name: str | None) -> Path:
    """The course's notebook that `name` means: credit, credit-lab or my-credit-lab.ipynb.

    With no name it is the main lab or, if that has not been released, the first one that has.
    """
    wanted = Path(name or "lab").stem.lower().removeprefix("my-")
    released = course.notebooks()
    for notebook in released:
        if notebook.stem in (wanted, f"{wanted}-lab"):
            return notebook
    if released and not name:
        return released[0]
    known = ", ".join(notebook.stem for notebook in released)
    raise InputError(f"There is no lab called {name or wanted}. The labs are: {known}.")


def copies(folder: Path) -> list[Path]:
    """The student's own notebooks in a folder."""
    return sorted(folder.glob("my-*.ipynb"))


def nearby(pattern: str) -> Path | None:
    """A file in a folder above or just below this one, as a path from this one."""
    here = Path.cwd()
    above = (path for folder in here.parents for path in folder.glob(pattern))
    found = next(itertools.chain(above, here.glob(f"[!.]*/{pattern}")), None)
    return found and Path(os.path.relpath(found))


def saved(path: Path) -> Path:
    """The path of a notebook that a student typed. If there is no such file, say where to look."""
    path = path.expanduser()
    if path.is_file():
        return path
    if (whole := Path(f"{path}.ipynb")).is_file():
        return whole
    if path.name and (found := nearby(glob.escape(path.name))) and found.is_file():
        advice = f'It is in {found.resolve().parent}. From here, its name is "{found}".'
    elif names := ", ".join(other.name for other in sorted(Path().glob("*.ipynb"))):
        advice = f"The notebooks in this folder are: {names}."
    else:
        advice = "Use `cd` to go to the folder that holds your notebooks, and try again."
    raise InputError(f"There is no notebook {path} in {Path.cwd()}. {advice}")


def hand_out(folder: Path) -> list[str]:
    """Copy each notebook that `folder` lacks, and say what happened to each."""
    lines, matcher = [], matching.installed()
    for notebook in course.notebooks():
        copy = folder / own_name(notebook)
        if copy.exists():
            lines.append(f"  {copy.name}: {_state(copy, matcher)}")
        else:
            write(copy, own_copy(notebook).encode())
            lines.append(f"  {copy.name}: new")
    copy_lessons(folder)
    return lines


def copy_lessons(folder: Path) -> None:
    """The notebooks link to the lessons, and an editor cannot open those where pip put them."""
    for page in () if course.IS_CLONE else course.ROOT.glob("week-*/**/*"):
        copy = folder / page.relative_to(course.ROOT)
        if page.suffix == ".png":
            write(copy, page.read_bytes())
        elif page.suffix == ".md" and page.name != "MODEL_CARD.md":
            course.bring(page, copy)


def _state(copy: Path, matcher: matching.Matcher) -> str:
    try:
        saved = notebooks.parse(copy.read_bytes())
    except InputError:
        return "yours, but Jupyter cannot open it. Rename it to get a new copy."
    if any(matcher.rebuilt(saved, lab).is_outdated for lab in matcher.labs_in(saved)):
        return f"yours. The course has newer text. To add it to your work: {command('update')}"
    return "yours, as you left it"


def command(words: str) -> str:
    """A command of labkit, as this student must type it."""
    return f"{os.environ.get('LABKIT_STARTED_BY', '')} labkit {words}".strip()


def open_jupyter(notebook: Path, browser: bool, port: int | None) -> None:
    """Serve the notebook's folder until the student stops the server."""
    first = dict.fromkeys(("JUPYTER_PATH", "JUPYTER_CONFIG_PATH"), str(JUPYTER))
    for name, folder in {**first, "PATH": sysconfig.get_path("scripts")}.items():
        os.environ[name] = os.pathsep.join(filter(None, [folder, os.environ.get(name)]))
    os.environ.pop("LABKIT_STARTED_BY", None)  # JupyterLab's terminal knows `labkit` by itself
    from jupyterlab.labapp import LabApp

    options = [
        f"--ServerApp.root_dir={notebook.parent}",
        f"--LabApp.default_url=/lab/tree/{notebook.name}",
        "--ServerApp.contents_manager_class=labkit.work.lessons.Contents",
        "--LabApp.extension_manager=readonly",
        "--allow-root",
    ]
    if os.name != "nt":
        # Left to choose, Jupyter may start a login shell, which sets a new PATH without `labkit`.
        shell = os.environ.get("SHELL") or shutil.which("bash") or "sh"
        options.append(f"--ServerApp.terminado_settings=shell_command={shell}")
    # Jupyter's usual log would scroll our own lines away. It still prints the address.
    options += ["--ServerApp.log_level=ERROR"] if browser else ["--no-browser"]
    options += [] if port is None else [f"--port={port}"]
    LabApp.launch_instance(options)
