"""Write the students' copy of the course, with no answers, hidden tests or grader.

DIR is a new folder, an empty git clone, or an earlier release, which is brought up to date.
"""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")


def run(args: argparse.Namespace) -> int:
    from autograder.authoring.release import release

    count = release(args.folder.expanduser())
    print(f"Wrote {count} files to {args.folder}. Publish that folder as a repository of its own.")
    print("Students start with: python start.py")
    return 0
