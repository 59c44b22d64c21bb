"""Write pages for marking the written answers, take the marks in, or show their history.

A file of marks has the columns student, lab, item, points, comment, marker. An item is a written
question, or an exercise whose automatic mark you override, with the reason as the comment.
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from labkit.errors import InputError
from labkit.files import keep_from_git

if TYPE_CHECKING:
    from autograder.results.account import Account
    from autograder.results.by_hand.adding import MarksFile

MOST_MARKERS = 100
MOST_FAULTS = 30


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="DIR", help="the --out of `grade`")
    out = parser.add_argument_group("to hand answers out")
    out.add_argument("--out", type=Path, metavar="FOLDER", help="write a page for each marker")
    out.add_argument("--markers", type=int, metavar="N", help="default: 1")
    out.add_argument("--lab", action="append", default=[], help="this lab only; can be repeated")
    out.add_argument("--names", action="store_true", help="show who wrote each answer")
    add = parser.add_argument_group("to take marks in")
    add.add_argument("--add", type=Path, nargs="+", action="extend", metavar="CSV")
    add.add_argument("--replace", action="store_true", help="also over marks given by hand")
    add.add_argument("--encoding", help="of the files, such as cp1251, if it is not UTF-8")
    parser.add_argument("--history", metavar="STUDENT", help="list every change to their marks")


def run(args: argparse.Namespace) -> int:
    if not args.out and (args.markers is not None or args.names or args.lab and not args.history):
        raise InputError("--markers, --lab and --names go with --out FOLDER.")
    if not args.add and (args.replace or args.encoding):
        raise InputError("--replace and --encoding go with --add CSV.")
    if args.markers is not None and not 1 <= args.markers <= MOST_MARKERS:
        raise InputError(f"--markers is a number from 1 to {MOST_MARKERS}.")
    if args.out and args.out.exists() and not args.out.is_dir():
        raise InputError(f"{args.out} is a file. Give a folder as --out.")

    from autograder.results.account import Account, opened
    from autograder.results.by_hand import adding

    # Opening restores the folder's own marks.csv, which may be one of these.
    files = [adding.read(path, args.encoding) for path in args.add or ()]
    with opened(args.results) as results:
        account, faults = Account(results), []
        if files:
            faults = _add(account, files, args.replace)
        else:
            account.write_gradebook()
        if args.out:
            _hand_out(account, args)
        if args.history:
            _show_history(account, args.history, args.lab)
        elif not args.out:
            _show_progress(account, args.results)
    if faults:
        more = [f"and {len(faults) - MOST_FAULTS:,} more"] * (len(faults) > MOST_FAULTS)
        heading = "These rows were left out. Correct them, and add the file again:"
        raise InputError("\n  ".join([heading, *faults[:MOST_FAULTS], *more]))
    return 0


def _hand_out(account: "Account", args: argparse.Namespace) -> None:
    from autograder.results.by_hand import adding
    from autograder.results.by_hand.pages import write_pages

    keep_from_git(args.out, "marker-*.html", "marks-*.csv")
    adding.note_handed_out(account, account.roster.chosen(args.lab))
    pages = write_pages(account, args.out, args.markers or 1, args.lab, args.names)
    for page in pages:
        total, size = sum(page.answers.values()), page.path.stat().st_size / 1_000_000
        _list(
            f"{page.path}: {total:,} answer{'s' * (total != 1)}, {size:.1f} MB",
            [f"{question} ({count:,})" for question, count in page.answers.items()],
        )
    older = set(args.out.glob("marker-*.html")) - {page.path for page in pages}
    _list("From an earlier run, so do not hand these out:", sorted(map(str, older)))
    if not pages:
        print("No written answer waits for a mark.")
        return
    print(
        "\nSend each marker one page. It holds the model answers, so keep it from students.\n"
        f"When their files come back: autograder marks {args.results} --add CSV..."
    )


def _add(account: "Account", files: list["MarksFile"], replace: bool) -> list[str]:
    from autograder.results.by_hand import adding
    from autograder.results.reports import publish

    outcome = adding.add(account, (row for file in files for row in file.rows), replace)
    for note in (note for file in files for note in file.notes):
        print(note)
    print(f"Marks taken in: {outcome.taken:,}. Already there: {outcome.known:,}.")
    _list("Replaced:", outcome.replaced)
    _list("Conflicts. The first mark stays, unless you give --replace:", outcome.conflicts)
    _list("The answer has changed since it was marked:", outcome.outdated)
    _list("Warnings:", publish(account.results))
    return [fault for file in files for fault in file.faults] + outcome.faults


def _show_history(account: "Account", student: str, chosen: list[str]) -> None:
    key, chosen = account.roster.require(student), account.roster.chosen(chosen)
    for statement in (each for each in account.of(key) if each.lab in chosen):
        changes = account.history.of({key, statement.record.key}, statement.lab)
        adjusted = [f"Adjusted by {each.written}: {each.reason}" for each in statement.adjustments]
        title = f"{statement.student.label}, {statement.lab}: {statement.out_of}"
        _list(title, [*map(str, changes), *adjusted] or ["Every mark is automatic."])


def _show_progress(account: "Account", folder: Path) -> None:
    from autograder.results.by_hand.means import marker_means

    counted = list(account.counted())
    by_question: dict[str, list[str]] = {}
    for mean in marker_means(counted):
        question = f"{mean.lab}: {mean.item} (of {mean.max_points:g})"
        by_question.setdefault(question, []).append(f"{mean.marker} {mean.mean:.2f} (n = {mean.n})")
    width = max(map(len, by_question), default=0)
    lines = [f"{question:{width}}  {', '.join(means)}" for question, means in by_question.items()]
    _list("Each marker's mean:", lines)
    if waiting := sum(entry.waiting for _, entries in counted for entry in entries):
        print(f"\nStill to mark: {waiting:,}. For pages: autograder marks {folder} --out FOLDER")
    else:
        print("\nEverything is marked.")


def _list(heading: str, lines: list[str]) -> None:
    if lines:
        print(f"\n{heading}", *lines, sep="\n  ")
