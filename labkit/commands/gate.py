"""Block a model that fails any slice: exit 0 if it passes, 1 if blocked, 2 on bad input."""

import argparse
import dataclasses

from labkit.commands.evaluate import add_file_options, read_file

RULES = {
    "threshold": (float, "flag at this score and above (default: 0.5)"),
    "min_auc": (float, "least ROC AUC in each slice (default: 0.70; 0 turns it off)"),
    "min_recall": (float, "least recall in each slice (default: 0.75; 0 turns it off)"),
    "min_precision": (float, "least precision in each slice (default: off)"),
    "max_gap": (float, "largest gap in recall between slices (default: 0.10; 1 turns it off)"),
    "min_n": (int, "least rows in each slice (default: 200)"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_file_options(parser, needs_slice=True)
    parser.add_argument("--split", metavar="COLUMN", help="judge only the rows it marks as test")
    rules = parser.add_argument_group("rules")
    rules.add_argument("--config", metavar="TOML", help="a file of rules, which flags override")
    for name, (kind, about) in RULES.items():
        rules.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar="X", help=about)


def run(args: argparse.Namespace) -> int:
    from labkit import audit
    from labkit.audit.slices import slice_name

    rules = audit.Rules() if args.config is None else audit.Rules.from_toml(args.config)
    flags = {name: getattr(args, name) for name in RULES if getattr(args, name) is not None}
    rules = dataclasses.replace(rules, **flags)
    rows = read_file(args)
    if args.split is not None:
        rows = rows.part("test")
    verdict = audit.gate(rows.y, rows.scores, rows.slices, rules)

    print(rows, end="\n\n")
    for table in verdict.tables.values():
        shown = table[["n", "positives", "roc_auc", "recall", "precision"]]
        shown = shown.set_axis([slice_name(value) for value in table.index])
        shown = shown.rename_axis(columns=table.index.name)
        print(shown.to_string(float_format="{:.3f}".format, na_rep="undefined"), end="\n\n")
    settings = {**vars(rules), "threshold": 0.5 if rules.threshold is None else rules.threshold}
    print(
        "Rules:",
        ", ".join(f"{name} {value:.10g}" for name, value in settings.items() if value is not None),
    )
    print(verdict)
    return 0 if verdict.passed else 1
