"""Restart, run a notebook from the top and report its checks: do this before handing in.

Exits with 0 if every exercise passes and every cell runs, and with 1 if not.
"""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("notebook", type=Path, help="a saved notebook, such as my-lab.ipynb")
    parser.add_argument("--seconds", type=int, default=120, help="the limit per cell (120)")


def run(args: argparse.Namespace) -> int:
    from labkit.rehearsal import rehearse

    print(f"Running {args.notebook} from the top, as it was last saved...\n", flush=True)
    rehearsal = rehearse(args.notebook, args.seconds)
    print(rehearsal)
    return 0 if rehearsal.ready else 1
