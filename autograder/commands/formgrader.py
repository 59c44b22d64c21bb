"""Open nbgrader's formgrader on graded work, to mark the written answers."""

import argparse
import contextlib
from pathlib import Path

from labkit.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="DIR", help="the --out of `grade`")
    parser.add_argument("options", nargs=argparse.REMAINDER, help="for JupyterLab, such as --port")


def run(args: argparse.Namespace) -> int:
    from jupyterlab.labapp import LabApp

    course = args.results.resolve() / "course"
    if not (course / "gradebook.db").exists():
        raise InputError(f"{args.results} holds no grades. Give the --out of `autograder grade`.")
    with contextlib.chdir(course):  # nbgrader takes the current folder for the course
        start = ["--LabApp.default_url=/formgrader/gradebook", f"--ServerApp.root_dir={course}"]
        LabApp.launch_instance([*start, *args.options])
    return 0
