"""Grade a class from a learning platform's zip, a folder per student, or nbgrader's submitted/.

Run it again at any time: it marks only what changed, and keeps the marks given by hand.
"""

import argparse
import math
import os
import sys
from pathlib import Path
from typing import Any

from autograder.grading.judge import Limits
from labkit.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("download", type=Path, metavar="ZIP_OR_FOLDER")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the results")
    parser.add_argument(
        "--lab", action="append", default=[], help="a lab that the download is for; may be repeated"
    )
    parser.add_argument(
        "--jobs",
        type=int,
        default=default_jobs(),
        metavar="N",
        help="notebooks at a time (%(default)s)",
    )
    parser.add_argument(
        "--time-limit",
        type=float,
        default=Limits.seconds,
        metavar="SECONDS",
        help="processor time for each exercise (%(default)s)",
    )
    parser.add_argument(
        "--memory-limit",
        type=int,
        default=Limits.megabytes,
        metavar="MB",
        help="memory for each notebook (%(default)s)",
    )
    parser.add_argument(
        "--unconfined", action="store_true", help="run students' code even if it cannot be confined"
    )
    parser.add_argument(
        "--due", metavar="TIME", help='such as "2026-10-01 23:59", or none. It is remembered'
    )
    parser.add_argument(
        "--late-penalty", metavar="LOSS", help="for each day begun: 10%%, or a number of points"
    )
    parser.add_argument("--again", action="store_true", help="also mark what is unchanged")
    parser.add_argument(
        "--take-older", action="store_true", help="let a submission replace a newer one"
    )


def default_jobs() -> int:
    return min(os.cpu_count() or 1, 4)


def run(args: argparse.Namespace) -> int:
    if not 1 <= args.jobs <= 256:
        raise InputError("--jobs must be from 1 to 256.")
    if not 1 <= args.time_limit < math.inf or args.memory_limit < 512:
        raise InputError("--time-limit must be at least 1, and --memory-limit at least 512.")
    limits = Limits(float(args.time_limit), args.memory_limit, args.unconfined)
    choices = {"again": args.again, "take_older": args.take_older, "for_labs": args.lab}
    choices |= {"due": args.due, "late_penalty": args.late_penalty}
    from autograder.grading.runner import Runner

    if warning := Runner(limits, [args.download, args.out]).warning():
        print(warning, flush=True)
    print(*grade_class(args.download, args.out, args.jobs, limits, **choices), sep="\n")
    return 0


def grade_class(download: Path, out: Path, jobs: int, limits: Limits, **choices: Any) -> list[str]:
    """Grade, and return the lines of the summary."""
    from autograder.grading.pipeline import grade
    from autograder.results.records import Results
    from autograder.results.reports.summary import section, summary

    try:
        tally = grade(download, out, jobs, limits, **choices)
    except KeyboardInterrupt:
        print("\nNothing is lost. Run the same command to go on.", end="", file=sys.stderr)
        raise
    return [
        f"This download is for: {', '.join(tally.labs) or 'no lab that can be told'}.",
        *summary(Results(out), tally.marked, tally.unchanged, tally.changes),
        *(line for title, lines in tally.told.items() for line in section(title, lines)),
    ]
