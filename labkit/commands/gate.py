"""Block a model that fails any slice: exit 0 if it passes, 1 if blocked, 2 on bad input."""

import argparse
import dataclasses
import math
import textwrap
from typing import TYPE_CHECKING

from labkit.commands.evaluate import add_file_options, file_options, read_file
from labkit.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from labkit.audit import Rules

RULES = {
    "threshold": (float, "flag at this score and above (default: 0.5, where that makes sense)"),
    "min_auc": (float, "least ROC AUC in each slice (default: 0.70; 0 turns it off)"),
    "min_recall": (float, "least recall in each slice (default: 0.75; 0 turns it off)"),
    "min_precision": (float, "least precision in each slice (default: off)"),
    "max_gap": (float, "largest gap in recall between slices (default: 0.10; 1 turns it off)"),
    "min_n": (int, "least rows in each slice (default: 200)"),
    "min_positives": (int, "least positives in each slice (default: 30)"),
    "min_negatives": (int, "least negatives in each slice (default: 30)"),
    "max_flagged": (float, "largest share of all rows flagged (default: 0.90; 1 turns it off)"),
    "max_false_positive_rate": (float, "in each slice (default: off)"),
    "max_false_positive_gap": (float, "between slices (default: off)"),
    "confidence": (float, "only a breach that is this clear blocks (default: 0.95)"),
    "baseline_threshold": (float, "for --must-pay (default: the baseline's cheapest)"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_file_options(parser)
    rules = parser.add_argument_group("rules")
    rules.add_argument("--config", metavar="TOML", help="a file of rules, which flags override")
    for name, (kind, about) in RULES.items():
        rules.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar="X", help=about)
    rules.add_argument(
        "--must-pay",
        action=argparse.BooleanOptionalAction,
        help="cost less than flagging nobody, everybody, or by the baseline (default: off)",
    )
    about = (
        "only the four limits on ROC AUC, recall, its gap and rows, with no allowance for chance"
    )
    rules.add_argument("--exact", action="store_true", help=about)


def run(args: argparse.Namespace) -> int:
    import pandas as pd

    from labkit import audit
    from labkit.audit.evaluation import unit_of
    from labkit.audit.rules import EXACT, read_config
    from labkit.audit.slices import slicings

    settings, stored = ({}, {}) if args.config is None else read_config(args.config)
    names = (*RULES, "must_pay", "miss_cost", "alarm_cost", "capacity", "prevalence")
    settings |= EXACT if args.exact else {}
    settings |= {name: value for name in names if (value := getattr(args, name)) is not None}
    if args.threshold is not None:
        settings["cost_weighted"] = False
    rules, options = audit.Rules(**settings), file_options(args, stored)
    if args.must_pay and not {"miss_cost", "alarm_cost"} <= settings.keys():
        raise InputError("--must-pay needs your costs: give --miss-cost and --alarm-cost.")
    if not (args.must_pay or options.keys() & {"slices", "cross", "bands", "ids"}):
        raise InputError(
            "No slice is named, and an average can hide a group that is badly served. Name a "
            "column with --slice. To judge all rows as one, add --must-pay, or put `slices = []` "
            "under [file] in the config."
        )
    if rules.baseline_threshold is not None:
        options.setdefault("baseline_direction", "higher")
    try:
        rows = read_file(args, (rules.miss_cost, rules.alarm_cost), **options)
    except InputError as error:
        if not (in_file := [name for name, value in stored.items() if value]):
            raise
        source = f"{args.config} sets {', '.join(in_file)} under [file]"
        raise InputError(f"{error} (Note that {source}.)") from None
    if rows.split is not None:
        rows = rows.part("test")
    rule = rules.baseline_threshold
    by = slicings(rows.slices, options.get("cross", ()))
    verdict = audit.gate(
        rows.y,
        rows.scores,
        by or pd.Series("all", rows.y.index, name="rows"),
        dataclasses.replace(rules, baseline_threshold=rule and rule * rows.baseline_sign),
        groups=rows.units(unit_of(rows, rules.decision)),
        baseline=rows.baseline,
        costs=rows.costs,
    )

    print(rows, end="\n\n")
    for table in verdict.tables.values():
        print(_as_text(table), end="\n\n")
    print(textwrap.fill(f"Rules: {_in_use(rules)}", 100))
    print(verdict)
    return 0 if verdict.passed else 1


def _as_text(table: "pd.DataFrame") -> str:
    shown = table[["n", "positives", "roc_auc", "recall", "precision", "false_positive_rate"]]
    shown = shown.rename_axis(index=None, columns=table.index.name)
    return shown.to_string(float_format="{:.3f}".format, na_rep="undefined")


def _in_use(rules: "Rules") -> str:
    """The rules that are turned on."""
    values = vars(rules) | {"threshold": rules.decision.threshold}
    used = {
        name: value
        for name, value in values.items()
        if value not in (None, {"min": 0, "max": 1}.get(name[:3], -math.inf))
        and value is not False
        and (rules.must_pay or not name.endswith("_cost"))
    }
    return ", ".join(name if value is True else f"{name}={value}" for name, value in used.items())
