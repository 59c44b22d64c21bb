"""The last cell of a notebook: what `labkit check` says, and where the file to hand in is.

A kernel cannot see the text on the screen. So the cell asks for a save, and waits for it.
"""

import contextlib
import json
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import nbformat
from IPython import get_ipython
from IPython.display import clear_output, display
from nbformat import NotebookNode

from labkit.checks.notices import Notice
from labkit.errors import InputError
from labkit.work import cells, matching
from labkit.work import notebook as notebooks
from labkit.work.readiness import assess

SAVE = "Press Ctrl+S (Cmd+S on a Mac)"
SECONDS_TO_SAVE = 60


@dataclass(frozen=True)
class Editor:
    file: Path | None
    """The open notebook, if the editor says which one it is."""
    download: str
    """How to get the file to hand in."""


def hand_in(lab: str, file: str | Path | None = None) -> None:
    """Run the saved notebook from the top, and say what is open. `file` names the notebook."""
    if not get_ipython() or {notebooks.UNATTENDED, "NBGRADER_EXECUTION"} & set(os.environ):
        return
    try:
        notice = _notice(lab, file)
    except (InputError, OSError) as error:
        notice = Notice("unknown", "The notebook could not be checked", str(error))
    clear_output(wait=True)
    display(notice)


def _notice(lab: str, file: str | Path | None) -> Notice:
    here = _editor()
    if not file and (shown := _on_colabs_screen()):
        where = (
            "This checked the notebook on your screen. It cannot tell whether Colab has saved it: "
            "to keep your work, choose File > Save a copy in Drive."
        )
        return _report(lab, shown, Path(f"my-{lab}.ipynb"), f"{where}\n\n{here.download}")

    named = Path(file).expanduser().resolve() if file else here.file
    # After "Save As", an editor may still give the old name.
    others = [] if file else _copies(lab, named.parent if named else Path.cwd())
    copies = list(dict.fromkeys(filter(None, [named, *others])))
    where = "Your file is `{}`."
    if copies and _is_watched():
        if not (path := _next_saved(copies)):
            again = "Nothing was checked. Run this cell again, and save when it asks you to."
            return Notice("unsaved", "Not saved", again)
    elif not named and len(copies) != 1:
        return _cannot_tell(lab, here)
    else:
        path = copies[0]
        where = where if named else "Your editor does not name the open file, so this checked `{}`."
    again = f"{SAVE} once more, to save this output. If you change anything, run this again."
    closing = f"{again}\n\n{where.format(path)} {here.download}"
    return _report(lab, notebooks.read(path), path, closing)


def _report(lab: str, notebook: NotebookNode, path: Path, closing: str) -> Notice:
    clear_output(wait=True)
    print("Running your notebook from the top. This can take a minute...", flush=True)
    found = assess(notebook, path, lab=lab)
    kind = "finished" if found.finished else "unfinished"
    return Notice(kind, found.verdict, f"{found.text}\n\n{closing}", folded=found.reasons)


def _next_saved(copies: list[Path]) -> Path | None:
    """Ask for a save, and return the first of the copies that is then saved."""
    before = {path: path.stat().st_mtime_ns for path in copies}
    why = f"{SAVE}, even if you have just saved. The check starts after that."
    display(Notice("unsaved", "Save this notebook now", why))
    for _ in range(10 * SECONDS_TO_SAVE):
        time.sleep(0.1)
        for path in copies:
            with contextlib.suppress(InputError, OSError):  # it may be half written
                if path.stat().st_mtime_ns != before[path] and notebooks.read(path):
                    return path
    return None


def _is_watched() -> bool:
    """Whether someone is at the screen. A program that runs a whole file has nothing unsaved."""
    request = getattr(get_ipython(), "parent_header", None)
    return bool(notebooks.dig(request, "content", "allow_stdin"))


def _cannot_tell(lab: str, here: Editor) -> Notice:
    body = (
        "So it has not read your written answers, and it cannot tell whether your work is saved. "
        f'Save the notebook, and give its path: `hand_in("{lab}", "my-{lab}.ipynb")`. '
        f"Or run all cells yourself, and search the notebook for {cells.NO_ANSWER}."
    )
    title = "This cell cannot tell which file is open"
    return Notice("unknown", title, f"{body}\n\n{here.download}")


def _copies(lab: str, folder: Path) -> list[Path]:
    found, matcher = [], matching.installed()
    for path in sorted(folder.glob("*.ipynb")):
        with contextlib.suppress(InputError, OSError):
            found += [path] * (lab in matcher.labs_in(notebooks.parse(path.read_bytes())))
    return found


def _editor() -> Editor:
    if "google.colab" in sys.modules:
        return Editor(None, "To get the file, choose File > Download > Download .ipynb.")
    if name := get_ipython().user_ns.get("__vsc_ipynb_file__"):
        advice = "If it is on another computer, right-click it in the Explorer and choose Download."
        return Editor(_existing(name), f"Hand in that file. {advice}")
    file = _existing(os.environ.get("JPY_SESSION_NAME", ""))
    if "JUPYTERHUB_USER" in os.environ:
        return Editor(file, "The file is on the hub. To get it, choose File > Download.")
    return Editor(file, "Hand in that file. In JupyterLab, File > Download gives you a copy.")


def _on_colabs_screen() -> NotebookNode | None:
    """The open notebook, saved or not. No other editor gives it."""
    if "google.colab" not in sys.modules:
        return None
    try:
        from google.colab import _message

        reply = _message.blocking_request("get_ipynb", timeout_sec=30)
        return nbformat.reads(json.dumps(reply["ipynb"]), as_version=4)
    except Exception:  # Colab does not document this request, or how it fails
        return None


def _existing(name: str) -> Path | None:
    """A kernel starts in its notebook's folder, and some servers give a path from their own."""
    options = (Path(name), Path(Path(name).name))
    return next((p.resolve() for p in options if p.suffix == ".ipynb" and p.is_file()), None)
