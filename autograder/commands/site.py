"""Build the self-learner's site: the lesson, the solved labs and the labkit reference.

It runs every lab, which takes a minute or two. The site needs no server and no network.
"""

import argparse
from importlib.util import find_spec
from pathlib import Path

from labkit import course
from labkit.errors import InputError

NEEDS = ("sphinx", "myst_nb", "furo")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", help="where to write it (default: site)")
    parser.add_argument(
        "--time-limit", type=int, default=600, metavar="SECONDS", help="for each cell (%(default)s)"
    )


def run(args: argparse.Namespace) -> int:
    if missing := [name.replace("_", "-") for name in NEEDS if not find_spec(name)]:
        raise InputError(
            "The site needs Sphinx and its extensions. In a clone, run `python start.py dev "
            f"autograder site`. Elsewhere, first run `pip install {' '.join(missing)}`."
        )
    from autograder.authoring.site import build

    out = args.out or (course.ROOT if course.IS_CLONE else Path()) / "site"
    first_page = build(out.expanduser().resolve(), max(args.time_limit, 1))
    print(f"Open this in a browser: {first_page.as_uri()}")
    return 0
