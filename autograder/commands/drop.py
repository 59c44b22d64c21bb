"""Leave a student, a submission, an exercise or a question out of the totals.

Nothing is deleted, and it stays dropped when you grade again.
"""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="DIR", help="the --out of `grade`")
    parser.add_argument("--student", help="as in grades.csv, or their name or id")
    parser.add_argument("--lab", help="with --student alone: only this submission")
    parser.add_argument("--item", help="an exercise or a question: for everyone, or for --student")
    why = parser.add_mutually_exclusive_group(required=True)
    why.add_argument("--reason", help="students read it in their feedback")
    why.add_argument("--undo", action="store_true", help="take the decision back")


def run(args: argparse.Namespace) -> int:
    from autograder.results import reports
    from autograder.results.account import Account, decisions, opened

    with opened(args.results) as results:
        done = decisions.drop(Account(results), args.student, args.lab, args.item, args.reason)
        print(done, *reports.publish(results), sep="\n")
    return 0
