"""Run a notebook from the top in a new kernel of this Python."""

import os
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from labkit.errors import InputError

UNATTENDED = "LABKIT_UNATTENDED"
"""Set in the kernels that are started here. The hand-in cell then starts no run of its own."""


def read(path: Path) -> NotebookNode:
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        raise InputError(
            f"{path} is not a notebook that Jupyter can open. Is it empty, another kind of file, "
            "or does it hold git's conflict markers (<<<<<<<)?"
        ) from error


def run(path: Path, seconds_per_cell: int = 120, then: NotebookNode | None = None) -> NotebookNode:
    """The notebook, and the cell `then`, with new outputs.

    An error is an output like any other, and the file stays as it is.
    """
    notebook = read(path)
    if then is not None:
        notebook.cells.append(then)
    return execute(notebook, path, seconds_per_cell)


def execute(notebook: NotebookNode, path: Path, seconds_per_cell: int) -> NotebookNode:
    """Give a notebook new outputs, by running it as if it were saved at `path`."""
    # With no folders to search, "python3" is this interpreter, whatever kernels are installed.
    kernel = AsyncKernelManager(
        kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[])
    )
    client = NotebookClient(
        notebook,
        km=kernel,
        timeout=seconds_per_cell,
        interrupt_on_timeout=True,
        allow_errors=True,
        record_timing=False,
        extra_arguments=["--IPKernelApp.log_level=ERROR"],
        resources={"metadata": {"path": str(path.resolve().parent)}},
    )
    try:
        client.execute(cleanup_kc=True, env={**os.environ, UNATTENDED: "1"})
    except DeadKernelError as error:
        raise InputError(
            f"Python stopped part-way through {path.name}. Look for `exit()`, or for a cell "
            "that asks for more memory than the machine has."
        ) from error
    return notebook
