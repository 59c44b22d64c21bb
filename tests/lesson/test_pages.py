"""What must hold of the generated pages, whatever their words."""

import json
import re

import jinja2
import pytest
from findings import charts, pages, record, showcase
from findings.links import slug

from autograder.authoring import build, release
from autograder.course.labs import labs
from labkit import card, course
from labkit.checks.exercises import load_exercises
from labkit.slider import Slider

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


@pytest.mark.parametrize("path", sorted(pages.TEMPLATES.rglob("*.jinja")), ids=lambda p: p.name)
def test_no_figure_is_typed_by_hand(path):
    assert typed_figures(read(path)) == set()


def test_a_typed_figure_would_be_found():
    template = "Lift 1.87 on 25,352 in 2018, 43% and 520, not {{ 0.48 }}."
    assert typed_figures(template) == {"1.87", "25,352", "43%", "520"}


@pytest.mark.parametrize("path", pages.PAGES.values(), ids=str)
def test_links_lead_somewhere_and_every_figure_is_defined(path):
    text = read(path)
    targets = re.findall(r"\]\((?!https:)([^)#]+)", text)
    assert targets or "](" not in text
    assert [t for t in targets if not (course.ROOT / path.parent / t).exists()] == []
    assert not re.search(r"\b(nan|inf)\b", text)


def test_the_lesson_shows_every_chart_with_alt_text():
    shown = re.findall(r"!\[[^\]]{40,}\]\(figures/([^)]+)\)", read("week-04/README.md"))
    assert sorted(shown) == sorted(
        path.name for path in (course.ROOT / charts.FOLDER).glob("*.png")
    )


def test_the_lesson_links_only_to_what_students_get(monkeypatch):
    monkeypatch.setattr(build, "stale", dict)  # slow, and tested on its own
    whole = release.Variant(tuple(labs()), lesson_results=True)
    assert release.contents(whole)["week-04/README.md"].decode() == read("week-04/README.md")


@pytest.mark.parametrize("example", ["olist", "credit"])
def test_a_worked_card_has_the_rows_of_the_template(example):
    text = read(f"solutions/MODEL_CARD-{example}.md")
    assert re.findall(r"^## (.*)", text, re.MULTILINE) == list(card.ROWS)


def test_the_readme_shows_a_check_that_names_the_mistake():
    said = " ".join(read("README.md").split())
    assert [m.label for m in load_exercises("lab")[showcase.EXERCISE].mistakes if m.message in said]


def test_the_readme_lists_every_page_of_the_docs():
    listed = set(re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", read("README.md"), re.MULTILINE))
    assert listed == {path.name for path in (course.ROOT / "docs").glob("*.md")}


def prose(name):
    """The Markdown of the lesson or of a lab, by its name in a link."""
    if name.endswith(".md"):
        return read(f"week-04/{name}")
    cells = labs()[name.removesuffix(".ipynb")].source.cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


@pytest.mark.parametrize("page", ["README.md", *(f"{lab}.ipynb" for lab in labs())])
def test_every_link_to_a_section_finds_its_heading(page):
    links = re.findall(r"\]\(([\w.-]*)#([^)]+)\)", prose(page))
    assert links
    for target, anchor in links:
        headings = re.findall(r"^#+ (.*)", prose(target or page), re.MULTILINE)
        assert [slug(heading) for heading in headings].count(anchor) == 1, (target, anchor)


@pytest.mark.parametrize("lab", ["lab", "credit-lab", "drift-lab", "repair-lab"])
def test_each_part_of_a_lab_links_to_the_lesson_and_back_and_states_its_minutes(lab):
    opening, *parts = re.split(r"^## (?=\d\. )", prose(f"{lab}.ipynb"), flags=re.MULTILINE)
    for part in parts:
        assert "](README.md#" in part
        assert f"]({lab}.ipynb#{slug(part.splitlines()[0])})" in prose("README.md")
    in_headings = [re.search(r"\((\d+) minutes\)", part)[1] for part in parts]
    assert in_headings == re.findall(r"^\| \d\. .* (\d+) \|$", opening, re.MULTILINE)


@pytest.mark.parametrize(
    "term",
    ["false positive", "false negative", "confusion matrix", "leakage", "roc curve", "bootstrap"]
    + ["precision-recall curve", "break-even", "equalised odds", "calibration", "drift", "quiz"],
)
def test_a_standard_term_has_a_heading(term):
    assert re.search(rf"^#+ .*{term}", prose("README.md"), re.MULTILINE | re.IGNORECASE)


def test_each_question_of_the_quiz_has_one_right_option_and_the_others_link_back():
    quiz = prose("README.md").split("## Quiz")[1].split("\n## ")[0]
    questions = re.split(r"^\*\*\d+\.\*\*", quiz, flags=re.MULTILINE)[1:]
    assert len(questions) >= 5
    for question in questions:
        options = re.findall(r'<details class="(.*?)">(.*?)</details>', question, re.DOTALL)
        assert sorted(kind for kind, _ in options) == ["option", "option", "option right"]
        assert all("](#" in why for kind, why in options if kind == "option")


def test_without_its_results_the_lesson_keeps_its_headings_and_gives_no_answer():
    whole, tables = prose("README.md"), record.read(course.ROOT)
    rest = re.sub(r"<!-- results -->.*?<!-- /results -->", "", whole, flags=re.DOTALL)
    assert re.findall(r"^#+ .*", rest, re.MULTILINE) == re.findall(r"^#+ .*", whole, re.MULTILINE)
    overall, local = tables["overall"], tables["slices"].loc["within one state"]
    answers = [f"{cost:.3f}" for cost in (*overall.cost, *overall.cost_nobody)]
    answers += [
        f"{x:.2f}" for x in (overall.threshold["valid"], overall.lift["test"], local.roc_auc)
    ]
    answers += [f"{tables['baseline'].roc_auc['informal']:.2f}", "looked best", "overlap"]
    assert [answer for answer in answers if answer in rest or answer not in whole] == []


@pytest.mark.parametrize(
    ("page", "answers"),
    [
        (
            "week-04/README.md",
            ["11.8%", "twin", "control group**", "still at random", "sellers slow", "9%.**"]
            + ["the class weights", "threshold cannot"],
        ),
        ("datasets/olist.md", ["11.8%", "4.4%"]),
        ("datasets/credit.md", ["log-odds"]),
        ("datasets/simulated-orders.md", ["loses it on test", "leaks"]),
    ],
)
def test_what_answers_a_question_is_marked_as_a_result(page, answers):
    rest = re.sub(r"<!-- results -->.*?<!-- /results -->", "", read(page), flags=re.DOTALL)
    assert [answer for answer in answers if answer in rest or answer not in read(page)] == []


def test_the_readme_folds_away_the_first_labs_result():
    seen, folded = re.split(r"<details>(.*)</details>", read("README.md"), flags=re.DOTALL)[:2]
    assert "doing nothing" in folded and "doing nothing" not in seen and "months.png" not in seen


def test_the_lessons_slider_starts_at_the_lessons_confusion_matrix():
    slider = Slider(**json.loads(read(pages.SLIDER)))
    counts = re.findall(r"[\d,]+ (?:true|false) \w+", repr(slider))
    assert len(counts) == 4 and all(count in prose("README.md") for count in counts)
