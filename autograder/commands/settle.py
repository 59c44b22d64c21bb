"""Record that you have looked at work that needs attention.

It needs attention again if the work, its automatic score or the cause changes.
"""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="DIR", help="the --out of `grade`")
    parser.add_argument("--student", required=True, help="as in grades.csv, or their name or id")
    parser.add_argument("--lab", help="if several of theirs need attention")
    parser.add_argument("--points", type=float, help="the total, for work that cannot be graded")
    why = parser.add_mutually_exclusive_group(required=True)
    why.add_argument("--reason", help="the student reads it in their feedback")
    why.add_argument("--undo", action="store_true", help="take the decision back")


def run(args: argparse.Namespace) -> int:
    from autograder.results import reports
    from autograder.results.account import Account, decisions, opened

    with opened(args.results) as results:
        done = decisions.settle(Account(results), args.student, args.lab, args.points, args.reason)
        print(done, *reports.publish(results), sep="\n")
    return 0
