"""Regenerate every table and chart of both examples, and the pages that quote them.

    python solutions/experiment.py                write them
    python solutions/experiment.py --check        write nothing, and exit 1 if any is out of date
    python solutions/experiment.py --from-tables  write the pages and charts from solutions/tables/

Computing the tables needs Olist's real orders. To change a page's words, edit its template in
solutions/pages/, and use --from-tables, which needs no data.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from findings import charts, late_orders, pages, record, repairs, thin_files

from labkit import course, orders
from labkit.errors import InputError
from labkit.orders.store import NO_SELLERS


def measure() -> record.Tables:
    data = orders.load()
    if data.simulated:
        raise InputError(
            "The lesson quotes Olist's real orders, and only simulated ones are in use here. "
            "Run `labkit data`, or `labkit data --from ZIP`, and try again. Nothing was written."
        )
    if not data.has_sellers:
        raise InputError(f"{NO_SELLERS}\nNothing was written.")
    return late_orders.tables(data) | thin_files.tables() | repairs.tables()


def write(tables: record.Tables, root: Path) -> None:
    record.write(tables, root)
    recorded = record.read(root)
    charts.write(recorded, root)
    pages.write(recorded, root)


def stale(tables: record.Tables, root: Path) -> list[Path]:
    """The tables that differ from these; if none does, the pages and charts that do."""
    recorded = record.read(root)
    return record.stale(tables, root) or pages.stale(recorded, root) + charts.stale(recorded, root)


def main(argv: Sequence[str] | None = None, root: Path = course.ROOT) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--check", action="store_true", help="only say what is out of date")
    parser.add_argument("--from-tables", action="store_true", help="do not compute the tables")
    args = parser.parse_args(argv)
    try:
        tables = record.read(root) if args.from_tables else measure()
        if not args.check:
            write(tables, root)
        outdated = stale(tables, root)
    except (InputError, OSError) as error:
        print(f"experiment: {error}", file=sys.stderr)
        return 2
    for path in outdated:
        print(f"Out of date or edited by hand: {path.as_posix()}")
    print(pages.REMEDY if outdated else "Tables, charts and pages are up to date.")
    return 1 if outdated else 0


if __name__ == "__main__":
    sys.exit(main())
