"""The templates of the HTML pages, and the class report."""

import statistics
from functools import cache
from pathlib import Path
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from autograder.results.account import Account, Statement
from autograder.results.by_hand.means import marker_means
from autograder.results.records import ATTENTION, NO_LAB, Results
from autograder.results.rendering import as_typed, rendered
from autograder.results.reports import overview
from autograder.results.reports.summary import quoted
from autograder.results.similar import Likeness
from autograder.spreadsheets import number
from labkit.checks import notices
from labkit.files import replacing

OUTCOMES = {
    "passed": "Right",
    "partial": "Partly right",
    "failed": "Wrong",
    "not-attempted": "Not attempted",
}


def feedback_path(results: Results, key: str, lab: str) -> Path:
    return results.feedback / key / f"{lab or NO_LAB}.html"


def class_report(account: Account, statements: list[Statement], alike: list[Likeness]) -> None:
    results = account.results

    def link(path: Path) -> str:
        return quote(path.relative_to(results.root).as_posix())

    page = template("class-report.html").stream(
        results=results,
        remarks=account.remarks,
        labs=overview.by_lab(statements),
        attention=[s for s in statements if s.status == ATTENTION and s.is_own and not s.dropped],
        dropped=[each for each in statements if each.dropped],
        drops=account.decisions.drops,
        notes=overview.notes,
        means=marker_means(account.counted()),
        alike=_each_pair_once(alike),
        link=link,
        feedback=lambda key, lab: link(feedback_path(results, key, lab)),
        folder=quoted(results.root),
    )
    with replacing(results.root / "class-report.html") as draft, draft.open("wb") as file:
        page.dump(file, "utf-8", errors="replace")


def _each_pair_once(alike: list[Likeness]) -> list[Likeness]:
    found: dict[tuple[str, frozenset[str]], Likeness] = {}
    for each in alike:
        found.setdefault((each.lab, frozenset((each.student, each.like))), each)
    return list(found.values())


def template(name: str) -> jinja2.Template:
    return _templates().get_template(name)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(outcomes=OUTCOMES, median=statistics.median)
    environment.filters.update(number=number, quoted=quoted, markdown=rendered, as_typed=as_typed)
    environment.filters["message"] = lambda text: Markup(notices.as_html(text))
    # Questions and criteria are the same for a whole class.
    environment.filters["course_text"] = cache(rendered)
    return environment
