"""Safe Markdown, figures that are not the student's, hidden names, and sharing answers out."""

import pytest
from bs4 import BeautifulSoup

from autograder.results.by_hand import figures, sharing
from autograder.results.by_hand.anonymity import BLANK, Blanker
from autograder.results.records import Findings, Record
from autograder.results.rendering import rendered
from autograder.students import Student
from tests.by_hand.made_up import independent

OUTPUT = "n 5237  cost 0.669  recall 0.148\nprecision 21.6%  median 1,329.151  flagged 0.085"


@pytest.mark.parametrize(
    "text",
    [
        "<script>document.title = 1</script>",
        "<img src=x onerror=alert(1)>",
        "recall <b>is</b> < 0.5 & <!-- more -->",
        "[a link](javascript:alert(1))",
        "[a link](https://example.invalid/)",
        "![a page](data:text/html;base64,AAAA)",
    ],
)
def test_html_and_links_stay_text(text):
    page = BeautifulSoup(rendered(text), "html.parser")
    assert [tag.name for tag in page.find_all()] == ["p"]
    assert page.text.strip() == text


def test_markdown_is_rendered_and_only_pasted_pictures_load():
    pasted = "data:image/png;base64,AAAA"
    text = f"**Bold** ![](https://example.invalid/a.png) ![]({pasted})\n\n|a|\n|-|\n|1|"
    page = BeautifulSoup(rendered(text), "html.parser")
    assert (page.strong.text, page.td.text) == ("Bold", "1")
    assert [picture.get("src") for picture in page.find_all("img")] == [None, pasted]


@pytest.mark.parametrize(
    ("text", "drawn"),
    [
        (r"It is $\frac{TP}{TP+FP}$.", "TPTP+FP"),
        (r"It is $ a \le b $.", "a≤b"),
        ("It is\n\n$$\nx < 15% + y\n$$", "x<15%+y"),
        (r"$\text{<img/src=x>}$", "<img/src=x>"),
    ],
)
def test_a_formula_is_drawn_with_all_its_signs(text, drawn):
    page = BeautifulSoup(rendered(text), "html.parser")
    assert page.math.text == drawn and "$" not in page.text and not page.img


@pytest.mark.parametrize(
    "text",
    [
        "10*FN + 1*FP, or (a)*b*(c), or p**2 + q**2",
        "A miss costs $10 and a false alarm $1.",
        "R$ 10 against R$ 1",
        r"$\frac{$ is not finished",
        r"$\def\a{\a\a}\a$",
    ],
)
def test_products_money_and_unreadable_formulas_stay_as_typed(text):
    assert rendered(text) == f"<p>{text}</p>\n"


def test_a_paragraph_runs_in_the_direction_of_most_of_its_letters():
    page = BeautifulSoup(rendered("AUC منخفض في هذه الشريحة.\n\nكلمة is one word."), "html.parser")
    assert [each.get("dir") for each in page("p")] == ["rtl", None]


@pytest.mark.parametrize(
    "figure",
    ["5237", "5,237", "5.237", "5 237", "5,200", "0.669", "0.67", "0,67", ".67", "0.7", "15%"]
    + ["14.8%", "14,8 %", "15 percent", "14.8", "0.216", "22%", "1,329", "1329.2", "8%", "9%"]
    + ["2018", "3"],
)
def test_a_figure_from_their_output_is_not_pointed_out(figure):
    html = f"<p>It is {figure}.</p>"
    assert figures.pointed_out(html, figures.Figures([OUTPUT])) == html


@pytest.mark.parametrize(
    "figure", ["5,238", "4,200", "0.668", "0.66", "14%", "14.9%", "23%", "6.69"]
)
def test_any_other_figure_is(figure):
    html = figures.pointed_out(f"<p>It is {figure}, not 15%.</p>", figures.Figures([OUTPUT]))
    assert html == f"<p>It is <mark>{figure}</mark>, not 15%.</p>"


def test_pointing_out_leaves_tags_alone():
    html = str(rendered("![77 > 66](data:image/png;base64,+777)\n\n77. an item"))
    assert figures.pointed_out(html, figures.Figures([])) == html


def test_the_figures_that_an_answer_quotes_are_picked_out_of_the_output():
    parts = figures.quoted("Recall is 15% (n = 5,237).", OUTPUT)
    assert (parts[1::2], "".join(parts)) == (["5237", "0.148"], OUTPUT)


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("Zoë Sample", "By ZOE SAMPLE, that is Zoë.", "By _, that is _."),
        ("samplezoe", "Zoë Sample wrote ZoeSample_card.md", "_ wrote __card.md"),
        (
            "Paulo Will",
            "It will fail São Paulo, says Will Paulo.",
            "It will fail São Paulo, says _.",
        ),
        ("Sample 01", "id AB12345, zs@example.invalid, 0.12345", "id _, _, 0.12345"),
        ("Sample 01", r"C:\Users\z s\a.csv /home/zs/a.csv", r"C:\Users\_\a.csv /home/_/a.csv"),
        ("示例", "示例: 0.48", "_: 0.48"),
    ],
)
def test_a_name_is_blanked_and_the_answer_is_not(name, text, left):
    student = Student(name, "canvas", "12345")
    record = Record(student, student.key, "lab", False, Findings(), sample_id="ab12345")
    assert Blanker(record)(text).replace(BLANK, "_") == left


def test_markers_get_equal_shares_and_whole_questions_where_they_can():
    questions = list(independent().values())
    assert [list(map(len, share)) for share in sharing.shared_out(questions, 3)] == [
        [24, 0, 0],
        [0, 24, 0],
        [0, 0, 24],
    ]
    first, second = sharing.shared_out(questions, 2)
    assert abs(len(first[1]) - len(second[1])) <= 2
    assert sorted(first[1] + second[1]) == list(range(24))


def test_similar_answers_go_to_one_marker_one_after_the_other():
    texts = independent()["the_trade"]
    texts = [*texts, *(f"I think: {text}" for text in texts), "", "?"]
    for [order] in sharing.shared_out([texts], 3):
        for number in (n for n in order if n < 24):
            assert abs(order.index(number) - order.index(number + 24)) == 1
