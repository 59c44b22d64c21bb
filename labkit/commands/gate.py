"""Block a model that fails any slice: exit 0 if it passes, 1 if blocked, 2 on bad input."""

import argparse
import dataclasses
from typing import TYPE_CHECKING

from labkit.commands.evaluate import add_file_options, read_file
from labkit.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from labkit.audit import Rules

RULES = {
    "threshold": (float, "flag at this score and above (default: 0.5)"),
    "min_auc": (float, "least ROC AUC in each slice (default: 0.70; 0 turns it off)"),
    "min_recall": (float, "least recall in each slice (default: 0.75; 0 turns it off)"),
    "min_precision": (float, "least precision in each slice (default: off)"),
    "max_gap": (float, "largest gap in recall between slices (default: 0.10; 1 turns it off)"),
    "min_n": (int, "least rows in each slice (default: 200)"),
    "min_positives": (int, "least positives in each slice (default: off)"),
    "max_false_positive_rate": (float, "in each slice (default: off)"),
    "max_false_positive_gap": (float, "between slices (default: off)"),
    "confidence": (float, "such as 0.95: only a clear breach blocks (default: off)"),
    "miss_cost": (float, "for --must-pay (default: 10)"),
    "alarm_cost": (float, "for --must-pay (default: 1)"),
    "baseline_threshold": (float, "for --must-pay (default: the baseline's cheapest)"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_file_options(parser)
    parser.add_argument("--split", metavar="COLUMN", help="judge only the rows it marks as test")
    rules = parser.add_argument_group("rules")
    rules.add_argument("--config", metavar="TOML", help="a file of rules, which flags override")
    for name, (kind, about) in RULES.items():
        rules.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar="X", help=about)
    rules.add_argument(
        "--must-pay",
        action=argparse.BooleanOptionalAction,
        help="cost less than flagging nobody, everybody, or by the baseline (default: off)",
    )


def run(args: argparse.Namespace) -> int:
    import pandas as pd

    from labkit import audit
    from labkit.audit.rules import read_config
    from labkit.audit.savings import Decision, units_of

    rules, options = (audit.Rules(), {}) if args.config is None else read_config(args.config)
    flags = {name: v for name in (*RULES, "must_pay") if (v := getattr(args, name)) is not None}
    rules = dataclasses.replace(rules, **flags)
    if not args.slice and not rules.must_pay:
        raise InputError("Name a column with --slice, or add --must-pay to judge all rows as one.")
    try:
        rows = read_file(args, slices=args.slice, **options)
    except InputError as error:
        if not options:
            raise
        source = f"{args.config} sets {', '.join(options)} under [file]"
        raise InputError(f"{error} (Note that {source}.)") from None
    if rows.split is not None:
        rows = rows.part("test")
    threshold = 0.5 if rules.threshold is None else rules.threshold
    units = units_of(rows, rows, Decision(threshold, None, rules.miss_cost, rules.alarm_cost))
    by = rows.slices if args.slice else pd.Series("all", rows.y.index, name="rows")
    groups = None if units is None else units.keys
    verdict = audit.gate(rows.y, rows.scores, by, rules, groups=groups, baseline=rows.baseline)

    print(rows, end="\n\n")
    for table in verdict.tables.values():
        print(_as_text(table), end="\n\n")
    print("Rules:", _in_use(dataclasses.replace(rules, threshold=threshold)))
    print(verdict)
    return 0 if verdict.passed else 1


def _as_text(table: "pd.DataFrame") -> str:
    from labkit.audit.slices import slice_name

    shown = table[["n", "positives", "roc_auc", "recall", "precision", "false_positive_rate"]]
    shown = shown.set_axis([slice_name(value) for value in table.index])
    shown = shown.rename_axis(columns=table.index.name)
    return shown.to_string(float_format="{:.3f}".format, na_rep="undefined")


def _in_use(rules: "Rules") -> str:
    """The usual rules, and the optional ones that are turned on."""
    defaults = vars(type(rules)())
    usual = [*list(defaults)[:6], *(("miss_cost", "alarm_cost") if rules.must_pay else ())]
    used = {k: value for k, value in vars(rules).items() if k in usual or value != defaults[k]}
    return ", ".join(k if value is True else f"{k} {value:.10g}" for k, value in used.items())
