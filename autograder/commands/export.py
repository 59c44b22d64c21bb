"""Fill in your Canvas or Moodle sheet, or build a Gradescope autograder.

With DIR alone, it brings totals.csv and the feedback pages up to date with formgrader's marks.
"""

import argparse
from pathlib import Path

from labkit.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, nargs="?", metavar="DIR", help="the --out of `grade`")
    parser.add_argument("--sheet", type=Path, metavar="CSV", help="as the platform exported it")
    parser.add_argument("--out", type=Path, metavar="CSV", help="default: DIR/upload.csv")
    parser.add_argument("--lab", action="append", default=[], help="repeat it to add labs up")
    parser.add_argument("--column", metavar="TITLE", help="the column that takes the grade")
    parser.add_argument(
        "--points", choices=["raw", "scaled"], help="if the column has another maximum than the lab"
    )
    parser.add_argument("--gradescope", type=Path, metavar="ZIP", help="build this, for --lab")


def run(args: argparse.Namespace) -> int:
    if bool(args.gradescope) == bool(args.results):
        raise InputError("Give either the folder of results, or --gradescope ZIP.")
    if args.gradescope:
        from autograder.results.export import gradescope

        gradescope.build(args.gradescope, args.lab)
        print(f"Wrote {args.gradescope}. It holds the answers: upload it to Gradescope only.")
        return 0

    from autograder.results import gradebook
    from autograder.results.export import filling, sheets
    from autograder.results.records import Results
    from autograder.results.reports import publish

    results = Results(args.results)
    out = args.out or results.root / "upload.csv"
    if not results.records.is_dir() or not (results.course / gradebook.FILE).exists():
        raise InputError(f"{args.results} holds no grades. Give the --out of `autograder grade`.")
    if not args.sheet and (args.out or args.lab or args.column or args.points):
        raise InputError("Give the sheet to fill in, with --sheet.")
    if args.sheet and out.resolve() == args.sheet.resolve():
        raise InputError("Your own sheet is never overwritten. Give another --out.")
    with results.locked(), gradebook.opened(results.course) as book:
        if args.sheet:
            sheet = sheets.read(args.sheet)
            totals, labs = filling.totals(results, book, args.lab)
            most = gradebook.worth(book, labs)
            lines = list(filling.fill(sheet, totals, labs, most, args.column, args.points))
            sheet.save(out)
            print(*lines, f"\nUpload {out} to {sheet.platform.title()}.", sep="\n")
        publish(results, book)
    print(f"totals.csv and the feedback pages in {results.root} have the marks from formgrader.")
    return 0
