"""What a kernel can find out about its editor: which one it is, and what it has saved."""

import json
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from IPython import get_ipython

_runs: list[tuple[float, str]] = []
"""When each cell was run, and its code."""


@dataclass(frozen=True)
class Editor:
    file: Path | None
    """The open notebook, if the editor says which one it is."""
    download: str
    """How to get the file to hand in."""


def current() -> Editor:
    if "google.colab" in sys.modules:
        return Editor(None, "To get the file, choose File > Download > Download .ipynb.")
    if name := get_ipython().user_ns.get("__vsc_ipynb_file__"):
        advice = "If it is on another computer, right-click it in the Explorer and choose Download."
        return Editor(_existing(name), f"Hand in that file. {advice}")
    file = _existing(os.environ.get("JPY_SESSION_NAME", ""))
    if "JUPYTERHUB_USER" in os.environ:
        return Editor(file, "The file is on the hub. To get it, choose File > Download.")
    return Editor(file, "Hand in that file. In JupyterLab, File > Download gives you a copy.")


def on_screen() -> str | None:
    """The open notebook's text, saved or not. Only Colab gives it."""
    if "google.colab" not in sys.modules:
        return None
    try:
        from google.colab import _message

        return json.dumps(_message.blocking_request("get_ipynb", timeout_sec=30)["ipynb"])
    except Exception:  # Colab does not document this request, or how it fails
        return None


def watch() -> None:
    """Note when cells run. IPython's own history has no times, so earlier runs count as now."""
    if (shell := get_ipython()) and _note not in shell.events.callbacks["pre_run_cell"]:
        _runs.extend((time.time(), code) for code in shell.history_manager.input_hist_raw if code)
        shell.events.register("pre_run_cell", _note)


def run_since(moment: float) -> list[str]:
    """The code of the cells that were run after a moment."""
    watch()
    return [code for when, code in _runs if when > moment]


def _note(info: Any) -> None:
    if info.store_history:  # otherwise it is the editor's own code
        _runs.append((time.time(), info.raw_cell))


def _existing(name: str) -> Path | None:
    """A kernel starts in its notebook's folder, and some servers give a path from their own."""
    options = (Path(name), Path(Path(name).name))
    return next((p.resolve() for p in options if p.suffix == ".ipynb" and p.is_file()), None)
