"""Write a course directory for use with the stock nbgrader commands, or bring one up to date."""

import argparse
from pathlib import Path

from labkit.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")


def run(args: argparse.Namespace) -> int:
    from autograder.course.labs import labs
    from autograder.course.marks import SEED_FILE
    from autograder.results import course_directory, gradebook

    folder = args.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()) and not course_directory.is_ours(folder):
        raise InputError(f"{args.folder} is not empty, and not a course directory of ours.")
    with gradebook.opened(folder) as book:
        course_directory.set_up(folder, book, labs())
    print(f"{folder} has these assignments: {', '.join(labs())}. Run nbgrader in that folder.")
    print(f"Keep {SEED_FILE} there from students: the hidden tests are made from it.")
    return 0
