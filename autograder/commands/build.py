"""Regenerate the notebooks and the visible checks from their sources.

A lab whose code has changed is run first. If one of its cells fails, nothing is written.
"""

import argparse

from labkit import course


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if stale")


def run(args: argparse.Namespace) -> int:
    from autograder.authoring import build
    from autograder.course.labs import labs

    files = build.stale()
    for lab in () if args.check else filter(build.needs_a_run, labs().values()):
        print(f"Running {lab.name} with its model answers...", flush=True)
        build.refuse_if_broken(lab, files)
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
