"""Regenerate the notebooks and the visible checks from their sources."""

import argparse

from labkit import course


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if stale")


def run(args: argparse.Namespace) -> int:
    from autograder.authoring.build import stale

    files = stale()
    for path, text in files.items():
        if not args.check:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="\n")
        print("stale:" if args.check else "wrote", path.relative_to(course.ROOT).as_posix())
    if not files:
        print("Everything is up to date.")
    elif args.check:
        print("Run `autograder build` and commit the result.")
        return 1
    return 0
