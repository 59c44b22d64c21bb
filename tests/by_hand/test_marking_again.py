"""In a real browser: mark a class from Canvas, mark it again, and read a student's feedback."""

import zipfile
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from autograder.course.guides import guides
from tests.by_hand.made_up import marks, notebook
from tests.by_hand.test_browser import context, entered, opened, press, saved  # noqa: F401
from tests.grading.handing_in import COST, WRONG, zip_of
from tests.grading.small_course import quickly_graded
from tests.install.test_jupyterlab import PATIENCE, server  # noqa: F401
from tests.results.helpers import run, table

pytestmark = pytest.mark.slow

LONG = "The flags cost more than they save, and most of that cost comes from the misses."
ARABIC = "AUC منخفض في هذه الشريحة."
FORMULA = rf"Precision is $\frac{{TP}}{{TP+FP}}$. {LONG}"
FIRST, SECOND = (f"{FORMULA} So it {verb}.\n\n{ARABIC}" for verb in ("falls", "rises"))
OLD_COMMENT, COMMENT = "Which way does it move?", "Good. Use 10*FN + 1*FP, at $10 and $1 <each>."
MET, MISSED = (each.text for each in guides("lab")["the_trade"].criteria)
SIZES = {"desktop": {"width": 1280, "height": 720}, "phone": {"width": 360, "height": 740}}


def work(**changes):
    return notebook("lab", **dict.fromkeys(guides("lab"), LONG) | {COST: WRONG} | changes)


def handed_out(folder, files):
    quickly_graded(zip_of(folder / "submissions.zip", files), folder / "results")
    return marks(folder / "results", "--out", folder / "pages")[1]


def taken_in(page, folder):
    saved(page, folder / "marks-1.csv")
    assert "Everything is marked" in marks(folder / "results", "--add", folder / "marks-1.csv")[1]


@pytest.fixture(scope="module")
def term(browser, tmp_path_factory):
    """Both markings. Sample A changes one answer, and Sample B adds a file."""
    folder = tmp_path_factory.mktemp("term")
    marker = browser.new_context(offline=True, viewport=SIZES["desktop"])
    files = {
        "samplea_101_501_my-lab.ipynb": work(the_trade=FIRST),
        "sampleb_102_502_my-lab.ipynb": work(),
    }
    handed_out(folder, files)
    page = opened(marker, folder)
    for _ in range(2 * len(guides("lab"))):
        if "So it falls" in page.inner_text("#answer"):
            press(page, "2 c")
            page.keyboard.type(OLD_COMMENT)
        else:
            press(page, "a")
        press(page, "Enter")
    taken_in(page, folder)

    files = {
        "samplea_101_503_my-lab.ipynb": work(the_trade=SECOND),
        "sampleb_102_504_my-lab.ipynb": work(),
        "sampleb_102_505_my-lab.pdf": "%PDF",
    }
    said = handed_out(folder, files)
    again = opened(marker, folder)  # the same browser, which still has the first marks
    seen = {part: again.inner_text(part) for part in ("#changes del", "#changes ins", "#earlier")}
    seen["ticks"] = again.locator("#criteria .earlier").all_inner_texts()
    seen["entered"] = entered(again)
    shows_the_answer(again.locator("#answer"))
    press(again, "1 c")
    again.keyboard.type(COMMENT)
    press(again, "Enter")
    taken_in(again, folder)
    marker.close()
    assert run("export", folder / "results", "--feedback", folder / "feedback.zip") == 0
    return SimpleNamespace(folder=folder, results=folder / "results", said=said, seen=seen)


def shows_the_answer(place):
    top, bottom = (part.bounding_box() for part in place.locator("mfrac > *").all())
    assert top["y"] + top["height"] <= bottom["y"]
    expect(place.locator("p[dir]", has_text=ARABIC).first).to_have_css("direction", "rtl")


def shows_the_feedback(place):
    def under(heading):
        return place.locator(f'p:has(strong:text-is("{heading}")) + ul').first

    expect(under("Met")).to_have_text(MET, timeout=PATIENCE)
    expect(under("Missed")).to_have_text(MISSED)
    told = place.inner_text()
    assert "1 of 2" in told and "So it rises" in told and COMMENT in told
    assert "So it falls" not in told and OLD_COMMENT not in told


def test_only_the_changed_answer_comes_back_with_what_it_was_given(term):
    assert "marker-1.html: 1 answer," in term.said
    assert (term.seen["#changes del"], term.seen["#changes ins"]) == ("falls.", "rises.")
    assert "1 of 2" in term.seen["#earlier"] and OLD_COMMENT in term.seen["#earlier"]
    assert term.seen["ticks"] == ["", "✓ earlier"] and term.seen["entered"] == ("", "", "")
    totals = table(term.results, "totals", "lab")
    most = sum(guide.points for guide in guides("lab").values())
    assert [float(row["total"]) for row in totals.values()] == [most - 1, most]


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


@pytest.mark.parametrize("size", SIZES)
def test_the_student_reads_the_feedback(term, context, size):  # noqa: F811
    page = context.new_page()
    page.set_viewport_size(SIZES[size])
    [path] = term.results.glob("feedback/*101/lab.html")
    page.goto(path.as_uri())
    shows_the_feedback(page.locator("body"))
    shows_the_answer(page.locator("blockquote").first)
    assert not overflows(page)


def test_the_class_report_is_legible_on_a_phone(term, context):  # noqa: F811
    page = context.new_page()
    page.set_viewport_size(SIZES["phone"])
    page.goto((term.results / "class-report.html").as_uri())
    assert page.get_by_text("a sample mistake").bounding_box()["width"] > 250
    assert not overflows(page)


def test_the_feedback_notebook_for_canvas_opens_in_jupyterlab(term, browser, server):  # noqa: F811
    with zipfile.ZipFile(term.folder / "feedback.zip") as archive:
        [name] = [name for name in archive.namelist() if "_101_" in name]
        archive.extract(name, server.folder)
    page = browser.new_page(viewport=SIZES["desktop"])
    page.goto(f"{server.url}/lab/tree/{name}?token=t")
    shown = page.locator(".jp-MarkdownOutput", has_text="Feedback on lab")
    page.get_by_text("Python 3 | Idle").wait_for(timeout=PATIENCE)  # it asks for no kernel
    shows_the_feedback(shown)
    shown.locator("mjx-frac").wait_for(timeout=PATIENCE)
    assert shown.locator("mjx-container").count() == 1  # the comment's $10 and $1 are no formula
    expect(shown.locator("p", has_text=ARABIC)).to_have_css("direction", "rtl")
    page.close()
