"""The HTML pages. They are made from marks and messages alone, so they can show no test."""

import re
import statistics
import textwrap
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from autograder.results.gradebook import Entry, total
from autograder.results.records import NO_LAB, Record, write
from autograder.results.reports.overview import Overview
from autograder.results.reports.tables import number

OUTCOMES = {
    "passed": "Right",
    "partial": "Partly right",
    "failed": "Wrong",
    "not-attempted": "Not attempted",
}


def feedback(folder: Path, record: Record, entries: list[Entry]) -> Path:
    path = folder / record.key / f"{record.lab or NO_LAB}.html"
    _render("feedback.html", path, record=record, entries=entries, total=total(entries))
    return path


def class_report(path: Path, overview: Overview) -> None:
    _render("class-report.html", path, overview=overview, median=statistics.median)


def _render(template: str, path: Path, **values: object) -> None:
    page = _templates().get_template(template).render(outcomes=OUTCOMES, **values).encode()
    if not path.exists() or path.read_bytes() != page:
        write(path, page)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, message=_message)
    return environment


def _message(text: str) -> Markup:
    """A check's plain text: paragraphs with `names`, and indented blocks."""
    parts = []
    for part in filter(str.strip, text.split("\n\n")):
        if part.startswith("    "):
            parts.append(f"<pre>{escape(textwrap.dedent(part))}</pre>")
        else:
            with_code = re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(part)))
            parts.append(f"<p>{with_code}</p>")
    return Markup("\n".join(parts))
