"""Open nbgrader's formgrader on graded work, to read and mark one whole notebook at a time."""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="DIR", help="the --out of `grade`")
    parser.add_argument("options", nargs=argparse.REMAINDER, help="for JupyterLab, such as --port")


def run(args: argparse.Namespace) -> int:
    from autograder.results import account, formgrader, reports

    with account.opened(args.results) as results:
        for warning in reports.publish(results):
            print(warning, flush=True)
    formgrader.serve(results, args.options)
    with account.opened(results.root) as results:
        print(f"The files in {results.root} are up to date.", *reports.publish(results), sep="\n")
    return 0
