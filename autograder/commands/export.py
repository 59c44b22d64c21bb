"""Return grades and feedback to a learning platform, or build a Gradescope autograder.

With DIR alone, it brings the grade files, the feedback and the class report up to date.
"""

import argparse
from collections.abc import Iterator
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
    parser.add_argument("--encoding", help="of a sheet that is not Unicode, such as cp1251")
    parser.add_argument("--feedback", type=Path, metavar="ZIP", help="write everyone's feedback")
    parser.add_argument(
        "--partial", action="store_true", help="also return totals that are not final"
    )
    parser.add_argument("--gradescope", type=Path, metavar="ZIP", help="build this, for --lab")
    parser.add_argument(
        "--unconfined", action="store_true", help="let --gradescope run code that it cannot confine"
    )


def run(args: argparse.Namespace) -> int:
    if bool(args.gradescope) == bool(args.results):
        raise InputError("Give either the folder of results, or --gradescope ZIP.")
    if args.gradescope:
        from autograder.results.export import gradescope

        gradescope.build(args.gradescope, args.lab, args.unconfined)
        print(f"Wrote {args.gradescope}. It holds the answers: upload it to Gradescope only.")
        return 0

    if not args.sheet and (
        args.out or args.column or args.points or args.lab and not args.feedback
    ):
        raise InputError("Give the sheet to fill in, with --sheet.")
    for line in _export(args):
        print(line)
    return 0


def _export(args: argparse.Namespace) -> Iterator[str]:
    from autograder.platforms import read_sheet
    from autograder.results import account, reports
    from autograder.results.export import feedback_zip
    from autograder.results.export.upload import Upload
    from autograder.results.reports.summary import section

    out = args.out or args.results.resolve() / "upload.csv"
    with account.opened(args.results) as results:
        _refuse_overwriting(args, out, results.root)
        marks = account.Account(results)
        if marks.remarks.errors:
            raise InputError("\n".join(section("Fix these first", marks.remarks.errors)).strip())
        labs = marks.roster.chosen(args.lab)
        on_platform = any(student.platform for student in marks.roster.students.values())
        if (args.sheet or args.feedback and on_platform) and len(labs) > 1 and not args.lab:
            raise InputError(f"Say with --lab which lab to return. Graded here: {', '.join(labs)}.")
        warnings, upload = reports.write_files(marks), None
        yield f"The grade files, feedback and class report in {results.root} are up to date."
        yield from section("Warnings", warnings)
        yield from section("Overrides of automatic marks", list(marks.overrides(labs)))
        if args.sheet:
            sheet = read_sheet(args.sheet, args.encoding, args.column, labs)
            upload = Upload(marks, sheet, labs, args.points, args.partial)
            yield ""
            yield from upload.save(out)
        if args.feedback:
            yield from feedback_zip.write_zip(marks, labs, args.feedback, upload, args.partial)
        if args.sheet or args.feedback:
            marks.note_returned(labs, args.partial)


def _refuse_overwriting(args: argparse.Namespace, out: Path, results: Path) -> None:
    from autograder.results.account import adjustments, roster
    from autograder.results.export import feedback_zip
    from autograder.results.reports.tables import HEADERS

    if args.sheet and out.resolve() == args.sheet.resolve():
        raise InputError("Your own sheet is never overwritten. Give another --out.")
    if out.resolve() in [results / name for name in (*HEADERS, adjustments.FILE, roster.PAIRS)]:
        raise InputError(f"{out} is one of the grade files. Give another --out.")
    if args.feedback and args.feedback.suffix.lower() != ".zip":
        raise InputError("Give --feedback the name of a zip to write, such as feedback.zip.")
    if args.feedback and args.feedback.exists() and not feedback_zip.is_ours(args.feedback):
        raise InputError(f"{args.feedback} is not a zip of feedback. Give another name.")
