"""Write a course directory for use with the stock nbgrader commands, or bring one up to date."""

import argparse
from pathlib import Path

from labkit.errors import InputError

CONSENT = b"\nc.Judge.unconfined = True\n"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument(
        "--unconfined", action="store_true", help="run students' code even if it cannot be confined"
    )


def run(args: argparse.Namespace) -> int:
    from autograder.course.labs import labs
    from autograder.course.marks import SEED_FILE
    from autograder.results import course_directory
    from labkit.files import write

    folder = args.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()) and not course_directory.is_ours(folder):
        raise InputError(f"{args.folder} is not empty, and not a course directory of ours.")
    course_directory.set_up(folder, labs())
    config = folder / "nbgrader_config.py"
    if args.unconfined and CONSENT not in config.read_bytes():
        write(config, config.read_bytes() + CONSENT)
    print(f"{folder} has these assignments: {', '.join(labs())}. Run nbgrader in that folder.")
    print(f"Keep {SEED_FILE} there from students: the hidden tests are made from it.")
    return 0
