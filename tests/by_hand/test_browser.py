"""The marking page in a real browser, with no network."""

import contextlib

import pytest
from nbformat import v4

from autograder.course import guides
from labkit import card
from tests.by_hand import made_up
from tests.by_hand.made_up import graded, marks, notebook, printed, rows, showing

pytestmark = pytest.mark.slow

HTML = "<img src=x onerror=\"document.title='ran'\"></script><script>document.title='ran'</script>"
SCROLLING = """() => [document.documentElement, ...document.querySelectorAll('section, .fits')]
    .filter(e => e.scrollHeight > e.clientHeight + 1 || e.scrollWidth > e.clientWidth + 1)
    .map(e => e.id || e.tagName)"""
MARK_THE_REST = """() => {
    for (let left = bar.max - bar.value; left > 0; left--)
        for (const key of ['1', 'Enter'])
            document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
}"""


@pytest.fixture
def context(browser):
    """Any error in the page, or request for anything but the page itself, fails the test."""
    context, faults = browser.new_context(offline=True, viewport={"width": 1280, "height": 720}), []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda r: r.url.endswith(".html") or faults.append(r.url))
    yield context
    context.close()
    assert not faults


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    students = {f"Sample {n}": notebook("lab", the_trade=f"Answer {n}. {HTML}") for n in range(3)}
    students = {name: showing(made, "the_trade", printed(HTML)) for name, made in students.items()}
    results = graded(tmp_path_factory.mktemp("class"), students)
    marks(results, "--out", results.parent / "pages")
    return results.parent


def opened(context, folder, number=1):
    page = context.new_page()
    page.goto((folder / "pages" / f"marker-{number}.html").as_uri())
    return page


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def saved(page, path):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(path)
    return rows(path)


def test_students_html_stays_text(context, small):
    page = opened(context, small)
    assert HTML in page.inner_text("#answer") and HTML in page.inner_text("#printed")
    press(page, "1 c")
    page.keyboard.insert_text(HTML)
    press(page, "Enter")
    assert HTML in page.text_content("#comments")
    assert page.title() == "Marking page 1" and not page.locator("img").count()


def test_an_impossible_mark_is_refused(context, small):
    page = opened(context, small)
    for typed in ["30", "-1", "2.01", "1e0", "one", "1,000", "1,5,"]:
        press(page, f"Escape m {' '.join(typed)} Enter")
        assert page.input_value("#points") == typed
        assert "from 0 to 2" in page.inner_text("#message")
        assert page.inner_text("#place") == "answer 1 of 3"
        assert page.inner_text("#progress").startswith("0 of")


def test_each_way_to_give_a_mark_reaches_the_file(context, small, tmp_path):
    page = opened(context, small)
    page.fill("#marker", "Zoë")
    press(page, "Enter Enter")
    assert "Give a mark first" in page.inner_text("#message")
    press(page, "1 2 1 c")
    page.keyboard.type('=Say "why", please.')
    press(page, "Enter s Enter 1 , 5 Escape Shift+Digit1 Enter")
    page.click("#criteria label >> nth=0")
    press(page, "Enter a Enter 0")
    found = [
        (r["points"], r["criteria"], r["comment"][:5]) for r in saved(page, tmp_path / "a.csv")
    ]
    commented = [("1", "2", "'=Say"), ("1", "2", "'=Say"), ("1.5", "", "'=Say")]
    assert sorted(found) == sorted([*commented, ("1", "1", ""), ("3", "1+2+3", ""), ("0", "", "")])
    assert {row["marker"] for row in rows(tmp_path / "a.csv")} == {"Zoë"}


def entered(page):
    ticks = [box.input_value() for box in page.locator("#criteria :checked").all()]
    return page.input_value("#points"), "+".join(ticks), page.input_value("#comment")


@pytest.mark.parametrize("keys", ["1 2 m 1 . 5", "1 2 1 . 5", "2 1 1 , 5"])
def test_a_typed_mark_keeps_its_ticks(context, small, keys):
    press(page := opened(context, small), keys)
    assert entered(page) == ("1.5", "1+2", "")


@pytest.mark.parametrize(
    ("keys", "words"),
    [("Shift+S", "Say why"), ("s", "say why"), ("Shift+A", "Accuracy"), ("u", "use a figure")],
)
def test_words_typed_without_c_become_the_comment_and_change_no_mark(context, small, keys, words):
    press(page := opened(context, small), f"a Enter 0 {keys}")
    page.keyboard.type(words[1:])
    assert entered(page) == ("0", "", words) and page.inner_text("#place") == "answer 2 of 3"
    assert page.inner_text("#progress").startswith("2 of")


def test_each_change_can_be_undone_also_from_the_next_answer(context, small):
    press(page := opened(context, small), "2 c H m m Escape a Enter Control+z")
    assert entered(page) == ("1", "2", "Hmm") and page.inner_text("#place") == "answer 1 of 3"
    page.click("#undo")
    assert entered(page) == ("1", "2", "")
    press(page, "Backspace Backspace")
    assert entered(page) == ("", "", "") and "nothing to undo" in page.inner_text("#message")


def test_nothing_is_lost_on_a_reload_a_closed_tab_or_a_second_tab(context, small):
    page, second = opened(context, small), opened(context, small)
    press(page, "a Enter 2 c H a l f")
    page.reload()
    assert (page.input_value("#points"), page.input_value("#comment")) == ("1", "Half")
    assert page.inner_text("#place") == "answer 2 of 3"
    press(second, "ArrowRight ArrowRight 0")
    page.close()
    second.close()
    assert opened(context, small).inner_text("#progress").startswith("3 of")


def test_a_browser_that_keeps_nothing_says_so_and_can_still_save(context, small, tmp_path):
    context.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    page = opened(context, small)
    assert "does not keep your marks" in page.inner_text("#message")
    press(page, "a Enter")
    assert len(saved(page, tmp_path / "a.csv")) == 1


def test_a_guide_in_prose_is_shown_and_takes_a_typed_mark(context, small, tmp_path, monkeypatch):
    prose = guides.read(
        "lab", "the_trade", 2, "Why?", "Costs.\n\n**Marking guide.** 1: this. 1: that."
    )
    monkeypatch.setitem(guides.guides("lab"), "the_trade", prose)
    marks(small / "results", "--out", tmp_path / "pages")
    page = opened(context, tmp_path)
    assert page.inner_text("#note") == "1: this. 1: that."
    press(page, "2 Enter 0 . 5 Enter")
    assert sorted(row["points"] for row in saved(page, tmp_path / "a.csv")) == ["0.5", "2"]


def test_the_projects_criteria_can_be_judged_from_the_screen(context, tmp_path):
    computed = {"Data": "6,000 simulated accounts.", "Performance": "ROC AUC 0.71."}
    shown = card.Draft("", card.render("Sample", computed))._repr_mimebundle_()
    written = {name: f"My words on {name}." for name in guides.guides("project")}
    made = showing(notebook("project", **written), "card", v4.new_output("display_data", shown))
    problem = next(cell for cell in made.cells if cell.source.startswith("- **The decision.**"))
    problem.source = problem.source.replace("it costs less than", "it saves a tenth against")
    marks(graded(tmp_path, {"Sample": made}), "--out", tmp_path / "pages")
    page = opened(context, tmp_path)
    for question in ("monitoring", "card"):
        page.select_option("#questions", label=f"project: {question} (0 of 1)")
        assert page.is_visible("#writing")
        others = page.inner_text("#writing")
        assert "it saves a tenth" in others and written["uncertainty"] in others
    assert all(row in page.inner_text("#printed") for row in computed.values())
    assert not page.locator(".folded").count()


def test_three_markers_mark_a_class_of_200_without_scrolling(context, tmp_path):
    with contextlib.chdir(tmp_path):
        outputs = made_up.real_outputs("lab")
    results = graded(tmp_path, made_up.large_class("lab", 200, outputs, own_charts=False))
    marks(results, "--out", tmp_path / "pages", "--markers", 3)
    files = [tmp_path / f"marks-{number}.csv" for number in (1, 2, 3)]
    for number, file in enumerate(files, start=1):
        page = opened(context, tmp_path, number)
        assert "Sample 0" not in page.content()
        for width, height in ((1280, 720), (1366, 768), (1366, 650)):  # the last, less toolbars
            page.set_viewport_size({"width": width, "height": height})
            for question in range(page.locator("#questions option").count()):
                page.select_option("#questions", index=question)
                assert page.evaluate(SCROLLING) == [], (page.input_value("#questions"), height)
        page.select_option("#questions", index=0)
        press(page, "1 Enter " * 10)
        page.evaluate(MARK_THE_REST)
        assert "Every answer is marked" in page.inner_text("#message")
        saved(page, file)
        page.close()
    code, said = marks(results, "--add", *files)
    total = 200 * len(guides.guides("lab"))
    assert code == 0 and f"taken in: {total:,}." in said and "Everything is marked" in said
    by_hand = [row for row in rows(results / "marks.csv") if row["marker"]]
    assert len(by_hand) == total and {row["points"] for row in by_hand} == {"1"}
