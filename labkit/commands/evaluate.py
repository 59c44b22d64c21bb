"""Turn a file of labels and scores into a report and a model card."""

import argparse
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from labkit.audit import Predictions


def add_file_options(parser: argparse.ArgumentParser, needs_slice: bool) -> None:
    """The options that `evaluate` and `gate` share."""
    add = parser.add_argument
    add("file", metavar="FILE", help="a CSV or Parquet file with a row per case")
    add("--label", required=True, metavar="COLUMN", help="what happened: 1/0, yes/no, true/false")
    add("--score", required=True, metavar="COLUMN", help="higher means more likely positive")
    add(
        "--slice",
        action="append",
        default=[],
        required=needs_slice,
        metavar="COLUMN",
        help="groups to judge separately; repeat it for more columns",
    )
    add = parser.add_argument_group("only if a message asks for them").add_argument
    add("--positive", metavar="VALUE", help="the label that the scores predict")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--encoding", metavar="NAME", help="the text's encoding, such as cp1251 or shift_jis")


def read_file(args: argparse.Namespace) -> "Predictions":
    from labkit.audit import read_predictions

    names = ("baseline", "time", "split", "show", "positive", "decimal", "date_order", "encoding")
    options = {name: getattr(args, name) for name in names if name in args}
    return read_predictions(args.file, args.label, args.score, slices=args.slice, **options)


def configure(parser: argparse.ArgumentParser) -> None:
    add_file_options(parser, needs_slice=False)
    add = parser.add_argument
    add("--baseline", metavar="COLUMN", help="the scores of a simple rule or the current model")
    add("--time", metavar="COLUMN", help="each row's date, for results by period")
    add("--date-order", choices=["dmy", "mdy", "ymd"], help="for dates such as 01/02/2024")
    add("--split", metavar="COLUMN", help="marks each row as train, validation or test")
    add("--show", action="append", default=[], metavar="COLUMN", help="show it beside mistakes")
    add("--threshold", type=float, metavar="T", help="use this one (default: the cheapest)")
    add("--miss-cost", type=float, default=10, metavar="X", help="default: 10")
    add("--alarm-cost", type=float, default=1, metavar="X", help="of a false alarm; default: 1")
    add("--out", required=True, type=Path, metavar="DIR", help="where to write the three files")


def run(args: argparse.Namespace) -> int:
    from labkit import audit
    from labkit.errors import InputError

    if args.out.exists() and not args.out.is_dir():
        raise InputError(f"--out must name a folder, but {args.out} is a file.")
    rows = read_file(args)
    print(rows, end="\n\n")
    evaluation = audit.evaluate(rows, args.threshold, args.miss_cost, args.alarm_cost)
    written = audit.write_report(evaluation, args.out)
    for paragraph in audit.summary(evaluation):
        print(textwrap.fill(paragraph, 100), end="\n\n")
    print("Wrote", ", ".join(map(str, written)))
    if written[-1].name != "MODEL_CARD.md":
        print(f"MODEL_CARD.md has been edited, so it was kept. New figures: {written[-1].name}")
    return 0
