"""Grade a small class, give marks, and read what was written."""

import contextlib
import csv
import io
import os
from unittest import mock

from bs4 import BeautifulSoup

from autograder.cli import main
from autograder.course import guides, masters
from autograder.results import account
from autograder.results.history import History
from tests.grading.handing_in import rows, worked, zip_of
from tests.grading.small_course import SMALL, quickly_graded

ANSWERS = {"the_cost": "It costs **4.2**.", "the_advice": "Yes, they should."}


def notebook(**answers):
    """8 automatic points of 13, with both questions answered."""
    return worked(SMALL, **ANSWERS | answers)


def graded(folder, files):
    quickly_graded(zip_of(folder / "download.zip", files), folder / "out")
    return folder / "out"


def give(out, key, lab=SMALL, comment="", marker="M", criteria=(), **points):
    with account.opened(out) as results:
        [record], history = [each for each in results.of(key) if each.lab == lab], History(results)
        for item, mark in points.items():
            said = {"comment": comment, "marker": marker, "criteria": tuple(criteria)}
            history.give(record, item, points=mark, version=record.answers.get(item, ""), **said)
        history.save()
        account.Account(results).write_gradebook()


def run(*words):
    return main([str(word) for word in words])


def table(out, name, lab=SMALL):
    """By student, or by student and item."""
    found = (row for row in rows(out / f"{name}.csv") if row["lab"] == lab)
    column = {"marks": "item", "scores": "exercise"}.get(name)
    return {(row["student"], row[column]) if column else row["student"]: row for row in found}


def totals(out, lab=SMALL):
    """After `autograder export`."""
    assert run("export", out) == 0
    return {student: row["total"] for student, row in table(out, "totals", lab).items()}


def page(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def words(html):
    return " ".join(BeautifulSoup(html, "html.parser").get_text().split())


def feedback(out, key, lab=SMALL):
    return words(str(page(out / "feedback" / key / f"{lab}.html").body))


def saved(cells, separator=",", encoding="utf-8", above="", gap="", ending="\r\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(cells)
    return (above + text.getvalue().replace("\n", ending + gap)).encode(encoding)


def under(said, title):
    """The lines of a command's output under the title that has these words."""
    blocks = [block.strip().splitlines() for block in said.split("\n\n")]
    return [
        line.strip() for first, *rest in filter(None, blocks) if title in first for line in rest
    ]


def add(out, *lines, replace=False):
    """`autograder marks --add`, with rows of student, item, points, comment and marker."""
    path = out.parent / "added.csv"
    path.write_text("\n".join(["student,item,points,comment,marker", *lines]), encoding="utf-8")
    return run("marks", out, "--add", path, *["--replace"] * replace)


@contextlib.contextmanager
def labs_in(folder):
    """For this block, the course has another version of the same labs."""
    caches = (masters.master, masters.editions, masters._matcher, guides.guides)
    with mock.patch.dict(os.environ, LABKIT_LABS=str(folder)), contextlib.ExitStack() as stack:
        for cached in caches:
            cached.cache_clear()
            stack.callback(cached.cache_clear)
        yield
