"""The grade files, the feedback pages and the class report, all made afresh from the account."""

from autograder.results.account import Account
from autograder.results.records import Results
from autograder.results.reports import feedback, pages, tables
from autograder.results.similar import likenesses


def publish(results: Results) -> list[str]:
    """Bring every file up to date, and return what the instructor must be told."""
    return write_files(Account(results))


def write_files(account: Account) -> list[str]:
    results = account.results
    statements = [each for key in sorted(account.roster.students) for each in account.of(key)]
    counting = [each for each in statements if not each.dropped]
    account.write_gradebook()
    with results.backup.rewriting(tables.HEADERS):
        tables.write_grades(results.root, counting)
    written = {feedback.write_page(results, each) for each in statements}
    for page in set(results.feedback.glob("*/*.html")) - written:
        page.unlink()
        if not any(page.parent.iterdir()):
            page.parent.rmdir()
    alike = likenesses(results, (record for record, _ in account.counted()), account.together)
    tables.write_similar(results.root, alike)
    pages.class_report(account, statements, alike)
    errors = [f"NOT in the totals yet: {error}" for error in account.remarks.errors]
    impossible = [
        f"{each.student.label}, {each.lab}: {each.note}"
        for each in counting
        if each.is_own and each.impossible
    ]
    return [*errors, *impossible, *account.remarks.warnings, *account.surprises()]
