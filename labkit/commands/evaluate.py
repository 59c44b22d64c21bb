"""Turn a file of labels and scores into a verdict, a report and a model card."""

import argparse
import gc
import textwrap
from collections.abc import Iterable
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
        dest="slices",
        action="append",
        default=[],
        metavar="COLUMN",
        help="groups to judge separately; repeat it for more columns",
    )
    add("--cross", action="append", default=[], nargs=2, metavar=("A", "B"), help="slice by both")
    add("--split", metavar="COLUMN", help="marks train, validation and test (default: is found)")
    add("--miss-cost", type=_cost, metavar="X", help="of a false negative: a number or a column")
    add("--alarm-cost", type=_cost, metavar="X", help="of a false positive: a number or a column")
    add(
        "--capacity", type=_share, metavar="SHARE", help="flag the highest scores, up to this share"
    )
    add(
        "--prevalence",
        type=_share,
        metavar="P",
        help="the real positive rate, if the file's is not",
    )
    add("--baseline", metavar="COLUMN", help="the scores of a simple rule or the current model")
    add("--time", metavar="COLUMN", help="each row's date: intervals then resample whole weeks")
    add("--group", metavar="COLUMN", help="such as a customer: intervals resample whole groups")
    add("--skip-unlabelled", action="store_true", help="set aside rows with no outcome yet")
    add = parser.add_argument_group("only if a message asks for them").add_argument
    add("--bands", action="append", default=[], metavar="COLUMN", help="slice by its ranges")
    add("--ids", action="append", default=[], metavar="COLUMN", help="slice by each of its numbers")
    add("--positive", metavar="VALUE", help="the label that the scores predict")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--date-order", choices=["dmy", "mdy", "ymd"], help="for dates such as 01/02/2024")
    add("--encoding", metavar="NAME", help="the text's encoding, such as cp1251 or shift_jis")
    add("--sheet", metavar="NAME", help="the workbook's sheet")


def _cost(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _share(text: str) -> float:
    try:
        return float(text.replace(",", ".").replace("%", "e-2"))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a share, such as 0.1 or 10%") from None


def file_options(args: argparse.Namespace, stored: dict[str, Any]) -> dict[str, Any]:
    """How to read the file. A flag overrides a `stored` option, or adds to a stored list."""
    from labkit.audit.rules import FILE_OPTIONS

    options = dict(stored)
    for name, kind in FILE_OPTIONS.items():
        if value := getattr(args, name, None):
            options[name] = [*stored.get(name, []), *value] if kind is list else value
    return options


def read_file(args: argparse.Namespace, costs: Iterable[object], **options: Any) -> "Predictions":
    from labkit.audit import read_predictions

    columns = [cost for cost in costs if isinstance(cost, str)]
    return read_predictions(args.file, args.label, args.score, costs=columns, **options)


def configure(parser: argparse.ArgumentParser) -> None:
    add_file_options(parser)
    add = parser.add_argument
    add("--discover", action="store_true", help="search the other columns for weak slices")
    add("--show", action="append", default=[], metavar="COLUMN", help="show it beside mistakes")
    add("--threshold", type=float, metavar="T", help="use this one (default: the cheapest)")
    add("--out", required=True, type=Path, metavar="DIR", help="where to write the files")


def run(args: argparse.Namespace) -> int:
    gc.set_threshold(100_000)  # imports and charts make many small objects, and keep them
    from labkit import audit
    from labkit.errors import InputError

    if args.out.exists() and not args.out.is_dir():
        raise InputError(f"--out must name a folder, but {args.out} is a file.")
    costs = args.miss_cost, args.alarm_cost
    rows = read_file(args, costs, show=args.show, discover=args.discover, **file_options(args, {}))
    limits = {"capacity": args.capacity, "prevalence": args.prevalence}
    evaluation = audit.evaluate(rows, args.threshold, *costs, args.cross, **limits)
    # The words come first, because most of the time goes on the page's charts.
    verdict, *paragraphs = (
        textwrap.fill(words, 100, break_on_hyphens=False) for words in audit.summary(evaluation)
    )
    print(verdict, rows, *paragraphs, sep="\n\n", end="\n\n", flush=True)
    written = audit.write_report(evaluation, args.out)
    written.append(audit.write_gate_config(evaluation, args.out))
    print("Wrote", ", ".join(map(str, written)))
    for usual, path in zip(("MODEL_CARD.md", "gate.toml"), written[-2:], strict=True):
        if path.name != usual:
            print(f"{usual} has been edited, so it was kept. New figures: {path.name}")
    return 0
