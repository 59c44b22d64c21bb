"""Get the orders that the labs use.

Downloads Olist's tables once and prepares them, under $LABKIT_DATA if that is set. With no network
the labs run on simulated orders, and a later run gets the real ones.
"""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    way = parser.add_mutually_exclusive_group()
    way.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="ZIP_OR_FOLDER",
        help="use the zip from Kaggle, or a folder of its CSV files, and download nothing",
    )
    way.add_argument(
        "--simulated",
        action="store_true",
        help="use simulated orders until the next `labkit data`; real ones are kept",
    )
    way.add_argument(
        "--if-needed",
        action="store_true",
        help="keep to an earlier --simulated, and go on with simulated orders if a download fails",
    )


def run(args: argparse.Namespace) -> int:
    from labkit.orders import obtain

    if args.source:
        obtain.from_files(args.source.expanduser())
    elif args.simulated:
        obtain.simulated()
    elif args.if_needed:
        obtain.if_needed()
    else:
        obtain.real()
    return 0
