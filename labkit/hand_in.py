"""The last cell of a notebook: what `labkit check` says, and where the file to hand in is."""

import contextlib
import os
import time
from pathlib import Path

import nbformat
from IPython import get_ipython
from IPython.display import clear_output, display
from nbformat import NotebookNode

from labkit.checks.notices import Notice
from labkit.errors import InputError
from labkit.work import cells, editor, matching
from labkit.work import notebook as notebooks
from labkit.work.cells import digest
from labkit.work.readiness import assess

SAVE = "Press Ctrl+S (Cmd+S on a Mac)"


def hand_in(lab: str, file: str | Path | None = None) -> None:
    """Run the saved notebook from the top, and say what is open. `file` names the notebook."""
    if not get_ipython() or {notebooks.UNATTENDED, "NBGRADER_EXECUTION"} & set(os.environ):
        return
    print("Running your notebook from the top. This can take a minute...", flush=True)
    try:
        notice = _notice(lab, file)
    except (InputError, OSError) as error:
        notice = Notice("unknown", "The notebook could not be checked", str(error))
    clear_output(wait=True)
    display(notice)


def _notice(lab: str, file: str | Path | None) -> Notice:
    here = editor.current()
    if not file and (text := editor.on_screen()):
        where = (
            "This checked the notebook on your screen. It cannot tell whether Colab has saved it: "
            "to keep your work, choose File > Save a copy in Drive."
        )
        shown = nbformat.reads(text, as_version=4)
        return _report(lab, shown, Path(f"my-{lab}.ipynb"), [], [where, here.download])

    named = Path(file).expanduser().resolve() if file else here.file
    copies = _copies(lab, named.parent if named else Path.cwd())
    if not named and len(copies) != 1:
        return _cannot_tell(lab, here)
    path = named or copies[0]
    saved_at, notebook = path.stat().st_mtime, notebooks.read(path)
    age = _ago(time.time() - saved_at)
    where = f"Your file is `{path}`."
    if not named:
        where = f"Your editor does not say which file is open, so this checked `{path}`."
    if later := [f"`{other.name}`" for other in copies if other.stat().st_mtime > saved_at]:
        where += (
            f" Another copy of this lab was saved later: {', '.join(later)}. If that is the one "
            "that you have open, restart the kernel and run this cell again."
        )
    in_file = {digest(cell.source) for cell in notebook.cells}
    ran = [code for code in editor.run_since(saved_at) if cells.role(code) != cells.HAND_IN]
    if any(digest(code) not in in_file for code in ran):
        unsaved = (
            f"You have run code that is not in the saved file. {SAVE}, and run this cell again. "
            f"What follows is about the file as it was saved {age}."
        )
        return _report(lab, notebook, path, [unsaved], [where])
    saved = (
        f"The file was saved {age}, and it has all the code that you ran. This cell cannot see "
        f"what you typed after that. {SAVE} once more, so that the file has all your text and "
        "outputs."
    )
    return _report(lab, notebook, path, [], [saved, f"{where} {here.download}"])


def _report(
    lab: str, notebook: NotebookNode, path: Path, unsaved: list[str], closing: list[str]
) -> Notice:
    readiness = assess(notebook, path, lab=lab)
    if unsaved:
        kind, title = "unsaved", "Not saved"
    elif readiness.finished:
        kind, title = "finished", "Ready to hand in"
    else:
        kind, title = "unfinished", "Not finished yet"
    reasons = tuple((c.title, c.message) for c in readiness.checks if c.message)
    body = "\n\n".join([*unsaved, *readiness.paragraphs(), *closing])
    return Notice(kind, title, body, folded=reasons)


def _cannot_tell(lab: str, here: editor.Editor) -> Notice:
    if tutor := get_ipython().user_ns.get("tutor"):
        tutor.progress()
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


def _ago(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60), ("seconds", 1)):
        if seconds >= 2 * size:
            return f"{seconds // size:.0f} {unit} ago"
    return "a moment ago"
