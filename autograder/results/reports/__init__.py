"""The grade files, the feedback pages and the class report, all made afresh from the account."""

from nbgrader.api import Gradebook

from autograder.results.account import Account
from autograder.results.by_hand.means import marker_means
from autograder.results.records import Results
from autograder.results.reports import feedback, pages, tables
from autograder.results.reports.overview import Overview
from autograder.results.similar import likenesses


def publish(results: Results, book: Gradebook) -> list[str]:
    """Bring every file up to date, and return what the instructor must be told."""
    return write_files(Account(results, book))


def write_files(account: Account) -> list[str]:
    results, overview = account.results, Overview(account.decisions.drops)
    account.write_gradebook()
    stale = set(results.feedback.glob("*/*.html"))
    with results.backup.rewriting(tables.HEADERS), tables.grade_files(results.root) as add_rows:
        for key in sorted(account.roster.students):
            for statement in account.of(key):
                add_rows(statement)
                overview.add(statement)
                stale.discard(feedback.write_page(results, statement))
    for page in stale:
        page.unlink()
        if not any(page.parent.iterdir()):
            page.parent.rmdir()
    alike = likenesses(results, (record for record, _ in account.counted()), account.together)
    tables.write_similar(results.root, alike)
    pages.class_report(account, overview, marker_means(account.counted()), alike)
    errors = [f"NOT in the totals yet: {error}" for error in account.remarks.errors]
    impossible = [
        f"{each.row.student}, {each.row.lab}: {each.why}"
        for each in overview.attention
        if each.kind == "impossible"
    ]
    return [*errors, *impossible, *account.remarks.warnings, *account.surprises()]
