"""Write the lecture slides: one page for each meeting, which opens with no network."""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("slides"), metavar="DIR", help="where (default: slides)"
    )


def run(args: argparse.Namespace) -> int:
    from autograder.authoring.slides import build

    pages = [page.as_uri() for page in build(args.out.expanduser().resolve())]
    print("Open these in a browser:", *pages, sep="\n")
    return 0
