"""What `autograder marks --out` puts into the pages."""

import base64
import zipfile
from pathlib import Path

import pytest
from nbformat import v4
from PIL import PngImagePlugin

from tests.by_hand import made_up
from tests.by_hand.made_up import graded, marks, notebook, page_data, place, printed, showing
from tests.grading.small_course import SECOND, SMALL, small_course  # noqa: F401

LONG = "The flags cost 4.2 for each order, and most of that comes from the misses."


def added(made, after, *cells):
    made.cells[place(made, after) + 1 : place(made, after) + 1] = cells
    return made


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    labels = PngImagePlugin.PngInfo()
    labels.add_text("Description", "n = 5,973")
    outputs = printed("Cost per order: 4.20\nfor Zoe Sample"), made_up.chart(pnginfo=labels)
    quoting = notebook(SMALL, the_cost=f"{LONG} Not 3.75, of 5,973. Zoe Sample")
    pasted = v4.new_markdown_cell("![](attachment:a.png)")
    pasted.attachments = {"a.png": {"image/png": made_up.png()}}
    top = notebook(SMALL)
    top.cells.insert(1, v4.new_markdown_cell("All my answers are up here."))
    students = {
        "Zoe Sample": showing(quoting, "the_cost", *outputs),
        "goes on": added(notebook(SMALL, the_cost=LONG), "the_cost", v4.new_markdown_cell("More.")),
        "at the top": top,
        "pasted": added(notebook(SMALL), "the_cost", pasted),
        "in a file": {"a.ipynb": notebook(SMALL, the_cost="See my PDF."), "my answers.pdf": "%PDF"},
        "untouched": notebook(SMALL),
        "old card": {"a.ipynb": notebook(SECOND), "my-card/MODEL_CARD.md": "## Not for\n\nPrices."},
    }
    return graded(tmp_path_factory.mktemp("class"), students)


@pytest.fixture(scope="module")
def page(results):
    assert marks(results, "--out", results.parent / "named", "--names")[0] == 0
    return page_data(results.parent / "named" / "marker-1.html")


def answer(page, student, item="the_cost"):
    [question] = [question for question in page["questions"] if question["item"] == item]
    return next((each for each in question["answers"] if each["student"] == student), None)


def test_an_answer_comes_with_its_own_output_and_its_strange_figures_marked(page):
    shown = answer(page, "Zoe Sample")
    assert "cost 4.2 for" in shown["text"] and "<mark>3.75</mark>, of 5,973." in shown["text"]
    assert shown["printed"] == [["Cost per order: ", "4.20", "\nfor Zoe Sample"]]
    assert page["charts"][shown["charts"][0]].startswith("data:image/png")


def test_a_blank_answer_with_nothing_elsewhere_is_not_handed_out(page):
    assert answer(page, "untouched") is None


def test_the_marker_sees_what_was_written_outside_the_answer_s_cell(page):
    assert answer(page, "goes on")["elsewhere"] == ["<p>More.</p>\n"]
    for item in ("the_cost", "the_advice"):
        assert "up here" in answer(page, "at the top", item)["elsewhere"][0]
    assert '<img src="data:image/webp' in answer(page, "pasted")["text"]
    assert "Prices." in answer(page, "old card", "model_card")["elsewhere"][0]
    [_, [item, text]] = page["writing"][answer(page, "goes on", "the_advice")["notebook"]]
    assert item == "the_cost" and LONG in text
    [file] = answer(page, "in a file")["files"]
    assert base64.b64decode(page["files"][file["digest"]]) == b"%PDF"


def test_no_name_is_in_the_file_unless_it_was_asked_for(results, tmp_path):
    marks(results, "--out", tmp_path)
    html = (tmp_path / "marker-1.html").read_text("utf-8")
    for name in ("Zoe", "goes on", "at the top", "my answers.pdf", "old card"):
        assert name not in html


def test_each_answer_goes_to_one_marker(results, page, tmp_path):
    def ids(page):
        return [each["id"] for question in page["questions"] for each in question["answers"]]

    marks(results, "--out", tmp_path, "--markers", 3)
    shares = [ids(page_data(path)) for path in tmp_path.glob("*.html")]
    assert len(shares) == 3 and sorted(sum(shares, [])) == sorted(ids(page))
    _, said = marks(results, "--out", tmp_path, "--markers", 3, "--lab", SECOND)
    assert "marker-1.html: 1 answer," in said
    assert "marker-3.html" in said.partition("do not hand these out")[2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--out", "pages", "--markers", "0"], "from 1 to 100"),
        (["--markers", "2"], "go with --out"),
        (["--replace"], "go with --add"),
        (["--out", "pages", "--lab", "no-lab"], "'no-lab' is no graded lab"),
        (["--out", __file__], "is a file"),
        (["--add", "missing.csv"], "There is no file"),
    ],
)
def test_wrong_options_are_explained(results, options, message):
    code, said = marks(results, *options)
    assert code == 2 and message in said


def test_results_of_the_first_release_can_be_marked_as_they_are(tmp_path, monkeypatch):
    monkeypatch.delenv("LABKIT_LABS")
    with zipfile.ZipFile(Path(__file__).parents[1] / "promises/005ef18/results.zip") as archive:
        archive.extractall(tmp_path)
    results = next(tmp_path.rglob("records")).parent
    code, said = marks(results, "--out", tmp_path / "pages")
    assert code == 0, said
    questions = page_data(tmp_path / "pages" / "marker-1.html")["questions"]
    assert any(each["text"] for question in questions for each in question["answers"])
    assert "formgrader" in marks(results)[1]
