"""The site, built once. Only the credit lab is run: it is quick, and has charts and formulas."""

import re
import shutil
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from nbformat import v4
from playwright.sync_api import expect

from autograder.authoring import site
from autograder.authoring.site import notebooks
from autograder.checks.answers import model_answer
from autograder.cli import main
from autograder.commands import site as command
from autograder.course.labs import labs
from labkit import audit
from labkit.errors import InputError

CREDIT = "week-04/credit-lab.html"


def read(folder):
    return {
        path.relative_to(folder).as_posix(): BeautifulSoup(path.read_bytes(), "html.parser")
        for path in folder.rglob("*.html")
    }


def broken_links(folder, pages):
    """Each address with no file or anchor, and each file that a page would load from the web."""
    ids = {folder / name: {tag["id"] for tag in page(id=True)} for name, page in pages.items()}
    found = set()
    for name, page in pages.items():
        for tag in page.select("[href], [src]"):
            address = tag.get("href", tag.get("src"))
            url = urlsplit(address)
            target = ((folder / name).parent / unquote(url.path)) if url.path else folder / name
            if url.scheme or url.netloc:
                sound = tag.name == "a"
            else:
                anchors = ids.get(target.resolve(), set()) | {""}
                sound = target.is_file() and unquote(url.fragment) in anchors
            if not sound:
                found.add((name, address))
    return found


def unrun(lab):
    """A lab's page with no outputs, but for captions and tables in the first lab's last cell."""
    page, outputs = notebooks.for_reading(lab), []
    for name in ("Misses", "False alarms") if lab.name == "lab" else ():
        outputs += [v4.new_output("stream", text=piece) for piece in (f"{name}:", " a caption\n")]
        outputs.append(v4.new_output("display_data", {"text/html": f"<p>{name}: a table</p>"}))
    page.cells.append(v4.new_code_cell("captions()", outputs=outputs))
    return page


@pytest.fixture(scope="module")
def folder(once):
    def build(out):
        run = notebooks.run
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(
                notebooks,
                "run",
                lambda lab, seconds: run(lab, seconds) if lab.name == "credit-lab" else unrun(lab),
            )
            assert main(["site", "--out", str(out)]) == 0

    return once("site", build).resolve()


@pytest.fixture
def phone(browser):
    page = browser.new_page(viewport={"width": 390, "height": 800}, offline=True)
    yield page
    page.close()


@pytest.mark.slow
def test_the_site(folder):
    pages = read(folder)
    text = {name: page.article.get_text() for name, page in pages.items() if page.article}
    assert broken_links(folder, pages) == set()

    listed = {link["href"] for link in pages["index.html"].article("a")}
    sidebar = [link["href"] for link in pages["index.html"].select(".sidebar-tree a")]
    path = ["lab", "credit-lab", "repair-lab", "review-lab", "drift-lab", "project"]
    in_order = [f"week-04/{name}.html" for name in path]
    assert [link for link in sidebar if link in in_order] == in_order
    assert listed >= {f"{lab.week}/{lab.name}.html" for lab in labs().values()}
    assert listed >= {"week-04/README.html", "solutions/MODEL_CARD-olist.html", "reference.html"}
    assert all(pages["reference.html"].find(id=f"labkit.audit.{name}") for name in audit.__all__)
    assert "--miss-cost" in text["commands.html"] and "docs/evaluate.html" in listed

    clutter = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN)|autograder\.marking|# tutor\.hint|:::")
    assert [name for name in text if clutter.search(text[name])] == []
    assert "This cell waits" not in text[CREDIT] and "BLOCKED" in text[CREDIT]
    charts = [image["alt"] for image in pages[CREDIT].article("img")]
    assert len(charts) >= 5 and all(re.fullmatch(r"Chart: .{15,}", alt) for alt in charts)
    assert pages[CREDIT].select("math mfrac msqrt") and "\\frac" not in text[CREDIT]

    assert all("simulated" in page.select_one(".announcement").text for page in pages.values())
    assert [name for name in text if "Shift+Enter" in text[name]] == []
    for lab in labs().values():
        page = pages[f"{lab.week}/{lab.name}.html"]
        answers = page.select("details.answer:not([open])")
        worked = lab.is_review  # its first case is solved in the open
        assert len(answers) == len(lab.exercises) + len(lab.questions) - worked
        shown = "".join(s for s in page.article.strings if not s.find_parent("details"))
        assert "Marking guide" not in shown
        last_lines = [model_answer(lab.name, name).splitlines()[-1] for name in lab.functions]
        assert [line for line in last_lines if len(line) > 40 and line in shown] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "heading"),
    [
        ("break-even", "Break-even precision"),
        ("bootstrap", "The bootstrap"),
        ("Confusion matrix", "Confusion matrix"),
        ("quiz", "Quiz"),
        ("false positives", "False positive"),
        ("equalized odds", "equalised odds"),
        ("leakage", "Leakage"),
        ("data leakage", "Leakage"),
        ("bootstrapping", "The bootstrap"),
        ("breakeven", "Break-even precision"),
        ("break even", "Break-even precision"),
        ("miscalibration", "Calibration and"),
        ("miscalibrated", "Calibration and"),
        ("specificity", "recall and false positive rate"),
        ("sensitivity", "recall and false positive rate"),
        ("type I error", "False positive and"),
        ("type II errors", "False positive and"),
        ("class imbalance", "Accuracy"),
    ],
)
def test_a_search_lands_on_the_section_that_explains_the_term(folder, phone, query, heading):
    phone.goto(f"{(folder / 'search.html').as_uri()}?q={query}")
    phone.locator("#search-hits a").first.click()
    phone.wait_for_url(re.compile(r"week-04/README\.html#"))
    found = phone.locator("section:target > :is(h2, h3, h4)")
    expect(found).to_contain_text(heading)
    expect(found).to_be_in_viewport()


@pytest.mark.slow
def test_the_lesson_on_a_phone(folder, phone):
    phone.goto((folder / "week-04/README.html").as_uri())
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390

    chart = phone.locator("article img").first
    chart.click()
    assert chart.bounding_box()["width"] > 800

    months = phone.locator("table", has_text="August").filter(has_text="Cost, flag nobody")
    boxes = [cell.bounding_box() for cell in months.locator("tbody tr").first.locator("td").all()]
    assert len(boxes) > 5 and all(box["x"] + box["width"] <= 390 for box in boxes)

    before = phone.locator("[data-part=tp]").inner_text()
    phone.get_by_label("Threshold", exact=True).press("ArrowRight")
    assert phone.locator("[data-part=tp]").inner_text() != before

    phone.locator("[data-part=pr]").scroll_into_view_if_needed()
    expect(phone.get_by_label("Threshold", exact=True)).to_be_in_viewport(ratio=1)

    wrong = phone.locator("details.option:not(.right)").first
    expect(wrong.locator("a")).to_be_hidden()
    wrong.locator("summary").click()
    wrong.locator("a").click()
    expect(phone.locator("section:target > :is(h3, h4)").first).to_be_in_viewport()

    phone.get_by_role("link", name="move 4 of the lab").click()
    expect(phone.locator("section:target > h2")).to_contain_text("4. The average hides")
    phone.locator("section:target a[href*='README.html#']").first.click()
    expect(phone.locator("section:target > h3")).to_contain_text("Move 4")


@pytest.mark.slow
def test_each_caption_stands_over_its_own_table(folder, phone):
    phone.goto((folder / "week-04/lab.html").as_uri())
    outputs = phone.locator(".cell", has_text="captions()").locator(".output").all()
    outputs.sort(key=lambda output: output.bounding_box()["y"])
    assert [output.inner_text().strip() for output in outputs] == [
        f"{name}: a {kind}" for name in ("Misses", "False alarms") for kind in ("caption", "table")
    ]


@pytest.mark.slow
def test_after_back_the_figures_match_the_inputs(folder, phone):
    def away_and_back():
        phone.goto((folder / "index.html").as_uri())
        phone.go_back()
        phone.wait_for_timeout(500)  # a browser restores inputs a moment after the page loads

    def shown():
        return phone.locator(".labkit-slider [data-part=live]").inner_text()

    phone.goto((folder / "week-04/README.html").as_uri())
    phone.get_by_label("Threshold", exact=True).press("ArrowRight")
    phone.get_by_label("Cost of a miss").fill("4")
    away_and_back()
    before = shown()
    phone.get_by_label("Cost of a miss").dispatch_event("input")  # draws for the inputs as they are
    assert shown() == before

    phone.goto(f"{(folder / 'search.html').as_uri()}?q=leakage")
    phone.get_by_label("Search the course").fill("bootstrap")
    away_and_back()
    expect(phone.get_by_label("Search the course")).to_have_value("bootstrap")
    expect(phone.locator("#search-hits a").first).to_contain_text("bootstrap")


def test_a_broken_link_would_be_found(tmp_path):
    bad = ["gone.html", "a.html#gone", "#lost", "gone.png", "https://example.org/x.js"]
    page = '<p id="top"><a href="#top"><a href="a.html"><a href="https://example.org">'
    page += '<a href="{}"><a href="{}"><a href="{}"><img src="{}"><script src="{}"></script>'
    (tmp_path / "a.html").write_text(page.format(*bad), encoding="utf-8")
    assert broken_links(tmp_path.resolve(), read(tmp_path)) == {("a.html", link) for link in bad}


@pytest.mark.slow
def test_a_broken_link_stops_the_build_and_is_named(tmp_path, monkeypatch, capsys):
    (tmp_path / "source").mkdir()
    shutil.copy(site.SOURCE / "conf.py", tmp_path / "source")
    shutil.copytree(site.SOURCE / "_static", tmp_path / "source/_static")
    (tmp_path / "source/index.md").write_text("# Title\n\n[a](no-such-page.md)", encoding="utf-8")
    monkeypatch.setattr(site, "SOURCE", tmp_path / "source")
    monkeypatch.setattr(site, "labs", dict)
    monkeypatch.setattr(site.pages, "write", lambda *args: None)
    assert main(["site", "--out", str(tmp_path / "out")]) == 2
    assert re.search(r"index\.md:3.*no-such-page", capsys.readouterr().err)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("error", "message"),
    [("KeyError", "fails with KeyError"), ("KeyboardInterrupt", "ran out of time.*--time-limit")],
)
def test_a_lab_that_fails_is_not_shown(error, message, tmp_path):
    output = v4.new_output("error", ename=error, evalue="")
    ran = v4.new_notebook(cells=[v4.new_code_cell(outputs=[output])])
    with pytest.raises(InputError, match=rf"solutions/lab\.py {message}"):
        notebooks.write(labs()["lab"], ran, tmp_path)


def test_someone_elses_folder_is_left_alone(tmp_path, capsys):
    (tmp_path / "index.html").write_bytes(b"mine")
    assert main(["site", "--out", str(tmp_path)]) == 2
    assert "not an earlier site" in capsys.readouterr().err
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]


def test_without_sphinx_it_says_what_to_run(monkeypatch, capsys):
    monkeypatch.setattr(command, "find_spec", lambda name: None)
    assert main(["site"]) == 2
    assert "python start.py dev autograder site" in capsys.readouterr().err
