"""The grade files, the feedback pages and the class report, all made afresh from the records."""

from nbgrader.api import Gradebook

from autograder.results import gradebook
from autograder.results.records import Results
from autograder.results.reports import pages, tables
from autograder.results.reports.overview import Overview


def publish(results: Results, book: Gradebook) -> list[str]:
    overview = Overview()
    with tables.grade_files(results.root) as add_rows:
        for key in results.students():
            written = set()
            for record in results.of(key):
                entries = gradebook.entries(book, record)
                add_rows(record, entries)
                overview.add(record, entries)
                written.add(pages.feedback(results.feedback, record, entries))
            for stale in set((results.feedback / key).glob("*.html")) - written:
                stale.unlink()
    pages.class_report(results.root / "class-report.html", overview)
    return []
