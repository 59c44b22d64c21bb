"""Restart, run a notebook from the top and report its checks: do this before handing in.

It also lists the written answers that are still to do. It exits with 0 if every exercise passes
and every cell runs, and with 1 if not. The last cell of each notebook does the same check.
"""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "notebook", type=Path, nargs="?", default="my-lab.ipynb", help="(default: my-lab.ipynb)"
    )
    parser.add_argument("--seconds", type=int, default=120, help="the limit per cell (120)")


def run(args: argparse.Namespace) -> int:
    from labkit.work import notebook, workspace
    from labkit.work.readiness import assess

    path = workspace.saved(args.notebook)
    saved = notebook.read(path)
    print(f"Running {path} from the top, as it was last saved...\n", flush=True)
    readiness = assess(saved, path, args.seconds)
    print(readiness)
    return 0 if readiness.code_works else 1
