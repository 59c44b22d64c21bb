import re

import pytest

from autograder.authoring.slides import DECKS
from autograder.cli import main
from labkit.course import ROOT

# The lesson's charts that each deck may show: those of work that was set before its meeting.
FOUND_BEFORE = {
    "meeting-1": set(),
    "meeting-2": {"threshold", "curves", "cost", "reliability"},
    "meeting-3": {"slices", "mistakes", "bootstrap", "months", "test-slices", "credit-slices"},
    "meeting-4": {"credit-fix"},
    "optional": set(),
    "closing": {"saving"},
}


def test_a_deck_shows_only_what_students_have_found():
    decks = {path.stem: path.read_text(encoding="utf-8") for path in DECKS.glob("*.md")}
    assert set(decks) == set(FOUND_BEFORE)
    for name, text in decks.items():
        assert set(re.findall(r"figures/([\w-]+)\.png", text)) <= FOUND_BEFORE[name]


def test_each_deck_sets_the_minutes_of_the_teaching_plan():
    plan = (ROOT / "docs/teaching.md").read_text(encoding="utf-8")
    for deck in DECKS.glob("meeting-*.md"):
        planned = re.findall(rf"\| Meeting {deck.stem[-1]} \|.*?\| (\d+) \| [A-Z]", plan)
        slides = [s for s in deck.read_text(encoding="utf-8").split("\n---\n") if "Your turn" in s]
        minutes = re.findall(r"\((\d+) minutes\)", "".join(slides))
        assert sum(map(int, minutes)) == sum(map(int, planned)) > 0


@pytest.mark.slow
def test_each_deck_opens_alone_and_every_slide_fits(browser, tmp_path):
    assert main(["slides", "--out", str(tmp_path)]) == 0
    page = browser.new_page(viewport={"width": 1280, "height": 720}, offline=True)
    for name in FOUND_BEFORE:
        page.goto((tmp_path / f"{name}.html").as_uri())
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        too_tall = "c => c.flatMap((x, i) => x.scrollHeight > x.clientHeight + 25 ? [i + 1] : [])"
        assert page.eval_on_selector_all(".content", too_tall) == [], name
        # A chart is drawn at 200 dots to the inch, and its labels are 10 points high.
        label = "i => Math.min(i.width / i.naturalWidth, i.height / i.naturalHeight) * 2000 / 72"
        assert min(page.evaluate(f"[...document.images].map({label})"), default=18) >= 18, name
    page.keyboard.press("ArrowRight")
    assert page.evaluate("scrollY") == 720
