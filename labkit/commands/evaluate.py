"""Turn a file of labels and scores into a verdict, a report and a model card."""

import argparse
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from labkit.audit import Predictions


def add_file_options(parser: argparse.ArgumentParser) -> None:
    """The options that `evaluate` and `gate` share."""
    add = parser.add_argument
    add("file", metavar="FILE", help="a CSV, Excel or Parquet file with a row per case")
    add("--label", required=True, metavar="COLUMN", help="what happened: 1/0, yes/no, true/false")
    add("--score", required=True, metavar="COLUMN", help="higher means more likely positive")
    add(
        "--slice",
        action="append",
        default=[],
        metavar="COLUMN",
        help="groups to judge separately; repeat it for more columns",
    )
    add("--baseline", metavar="COLUMN", help="the scores of a simple rule or the current model")
    add("--time", metavar="COLUMN", help="each row's date: intervals then resample whole weeks")
    add("--group", metavar="COLUMN", help="such as a customer: intervals resample whole groups")
    add("--skip-unlabelled", action="store_true", help="set aside rows with no outcome yet")
    add = parser.add_argument_group("only if a message asks for them").add_argument
    add("--positive", metavar="VALUE", help="the label that the scores predict")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--date-order", choices=["dmy", "mdy", "ymd"], help="for dates such as 01/02/2024")
    add("--encoding", metavar="NAME", help="the text's encoding, such as cp1251 or shift_jis")
    add("--sheet", metavar="NAME", help="the workbook's sheet")


def read_file(args: argparse.Namespace, **more: Any) -> "Predictions":
    """The file that `args` names. Its flags override `more`, which are further options."""
    from labkit.audit import progress, read_predictions
    from labkit.audit.rules import FILE_OPTIONS

    flags = {name: value for name in FILE_OPTIONS if (value := getattr(args, name))}
    with progress.enabled():
        return read_predictions(args.file, args.label, args.score, **(more | flags))


def configure(parser: argparse.ArgumentParser) -> None:
    add_file_options(parser)
    add = parser.add_argument
    add("--split", metavar="COLUMN", help="marks each row as train, validation or test")
    add("--cross", action="append", default=[], nargs=2, metavar=("A", "B"), help="slice by both")
    add("--discover", action="store_true", help="search the other columns for weak slices")
    add("--show", action="append", default=[], metavar="COLUMN", help="show it beside mistakes")
    add("--threshold", type=float, metavar="T", help="use this one (default: the cheapest)")
    add("--miss-cost", type=float, metavar="X", help="default: 10")
    add("--alarm-cost", type=float, metavar="X", help="of a false alarm; default: 1")
    add("--out", required=True, type=Path, metavar="DIR", help="where to write the files")


def run(args: argparse.Namespace) -> int:
    from labkit import audit
    from labkit.audit import progress
    from labkit.errors import InputError

    if args.out.exists() and not args.out.is_dir():
        raise InputError(f"--out must name a folder, but {args.out} is a file.")
    slices = [*args.slice, *(name for pair in args.cross for name in pair)]
    rows = read_file(args, slices=slices, show=args.show, discover=args.discover)
    with progress.enabled(len(rows.y) >= progress.MANY_ROWS or args.discover):
        costs = args.miss_cost, args.alarm_cost
        evaluation = audit.evaluate(rows, args.threshold, *costs, args.cross)
        written = audit.write_report(evaluation, args.out)
    written.append(audit.write_gate_config(evaluation, args.out))
    verdict, *paragraphs = audit.summary(evaluation)
    print(textwrap.fill(verdict, 100), rows, sep="\n\n", end="\n\n")
    for paragraph in paragraphs:
        print(textwrap.fill(paragraph, 100, break_on_hyphens=False), end="\n\n")
    print("Wrote", ", ".join(map(str, written)))
    for usual, path in zip(("MODEL_CARD.md", "gate.toml"), written[-2:], strict=True):
        if path.name != usual:
            print(f"{usual} has been edited, so it was kept. New figures: {path.name}")
    return 0
