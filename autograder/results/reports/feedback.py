"""A student's feedback. It is given no test, no model answer and no note for the marker."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from autograder.course.labs import Criterion
from autograder.results import answers
from autograder.results.account import Statement
from autograder.results.history import Entry
from autograder.results.records import ATTENTION, Results
from autograder.results.reports import pages
from labkit.files import write


@dataclass(frozen=True)
class Written:
    entry: Entry
    question: str
    answer: list[str]
    """In Markdown: what is in the answer's cell, and what may belong to it."""
    criteria: dict[str, list[str]]
    """Under their headings."""


def body(results: Results, statement: Statement) -> Markup:
    record = statement.record
    marks = record.marks or {}
    theirs = answers.of(results, record)
    asked = theirs.guides(record.lab)
    written: list[Written] = []
    shown: set[str] = set()  # text from outside the answers may belong to several of them
    entries = statement.entries + statement.uncounted
    for entry in (entry for entry in entries if entry.name not in marks):
        guide, answer = asked.get(entry.name), theirs.questions.get(entry.name)
        parts = [answer.text, *(p for p in answer.elsewhere if p not in shown)] if answer else []
        shown.update(parts)
        question, criteria = (guide.task, guide.criteria) if guide else ("", ())
        judged = _judged(entry, criteria)
        if entry in statement.uncounted and not entry.by_hand:
            if not (answer and answer.text):
                continue
            judged = {"Check your answer with these criteria": [each.text for each in criteria]}
        written.append(Written(entry, question, [*filter(None, parts)], judged))
    return Markup(
        pages.template("feedback.html").render(
            statement=statement,
            exercises=[(e, marks[e.name]) for e in entries if e.name in marks],
            written=written,
            is_in_doubt=statement.status == ATTENTION,
        )
    )


def _judged(entry: Entry, criteria: Sequence[Criterion]) -> dict[str, list[str]]:
    """A criterion is called missed only if the marker saw it, and the mark shows it."""
    texts, met = [each.text for each in criteria], list(entry.criteria)
    if entry.points is None:
        return {}
    if entry.points >= entry.max_points:
        return {"Met": texts}
    if not set(met) <= set(texts):
        return {"Met": met, "The criteria, which have been reworded since": texts}
    if entry.points and not met:
        return {"The criteria (the marker did not say which ones you met)": texts}
    more = round(entry.points - sum(each.points for each in criteria if each.text in met), 2)
    return {
        "Met, at least in part" if more < 0 else "Met": met,
        "Missed, at least in part" if more > 0 else "Missed": [t for t in texts if t not in met],
    }


def title(statement: Statement) -> str:
    lab = f" on {statement.lab}" if statement.lab else ""
    return f"Feedback{lab} for {statement.student.name}"


def page(results: Results, statements: list[Statement]) -> bytes:
    parts = [(title(statement), body(results, statement)) for statement in statements]
    return pages.template("feedback-page.html").render(parts=parts).encode(errors="replace")


def write_page(results: Results, statement: Statement) -> Path:
    path = pages.feedback_path(results, statement.key, statement.lab)
    content = page(results, [statement])
    if not path.exists() or path.read_bytes() != content:
        write(path, content)
    return path
