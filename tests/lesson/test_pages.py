"""What must hold of the generated pages, whatever their words."""

import re

import jinja2
import pytest
from findings import charts, pages, showcase

from autograder.authoring import build, release
from labkit import card, course
from labkit.checks.exercises import visible

# Conventions and version numbers. Any other figure has to come from a table.
NOT_RESULTS = {"0.5", "95%", "3.11", "4.0"}


def read(path):
    return (course.ROOT / path).read_text(encoding="utf-8")


def typed_figures(template):
    prose = " ".join(text for _, kind, text in jinja2.Environment().lex(template) if kind == "data")
    prose = re.sub(r"https://\S+", "", prose)
    return (
        set(re.findall(r"\d+(?:[.,]\d+)+%?|\d+%|\b(?!201[78])\d{2,}\b(?!/)", prose)) - NOT_RESULTS
    )


@pytest.mark.parametrize("name", pages.PAGES)
def test_no_figure_is_typed_by_hand(name):
    assert typed_figures(read(pages.TEMPLATES / name)) == set()


def test_a_typed_figure_would_be_found():
    template = "Lift 1.87 on 25,352 in 2018, 43% and 520, not {{ 0.48 }}."
    assert typed_figures(template) == {"1.87", "25,352", "43%", "520"}


@pytest.mark.parametrize("path", pages.PAGES.values(), ids=str)
def test_links_lead_somewhere_and_every_figure_is_defined(path):
    text = read(path)
    targets = re.findall(r"\]\((?!https:)([^)#]+)", text)
    assert targets and [t for t in targets if not (course.ROOT / path.parent / t).exists()] == []
    assert not re.search(r"\b(nan|inf)\b", text)


def test_the_lesson_shows_every_chart_with_alt_text():
    shown = re.findall(r"!\[[^\]]{40,}\]\(figures/([^)]+)\)", read("week-04/README.md"))
    assert sorted(shown) == sorted(path.name for path in (course.ROOT / charts.FOLDER).iterdir())


def test_the_lesson_links_only_to_what_students_get(monkeypatch):
    monkeypatch.setattr(build, "stale", dict)  # slow, and tested on its own
    assert release.contents()["week-04/README.md"].decode() == read("week-04/README.md")


@pytest.mark.parametrize("example", ["olist", "credit"])
def test_a_worked_card_has_the_rows_of_the_template(example):
    text = read(f"solutions/MODEL_CARD-{example}.md")
    assert re.findall(r"^## (.*)", text, re.MULTILINE) == list(card.ROWS)


def test_the_readme_shows_a_check_that_names_the_mistake():
    said = " ".join(read("README.md").split())
    assert [m.label for m in visible("lab")[showcase.EXERCISE].mistakes if m.message in said]
