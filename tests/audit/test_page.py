"""The report in a real browser: on a desktop, on a phone and on paper."""

import numpy as np
import pytest

from labkit import audit
from labkit.audit.example import subscribers

pytestmark = pytest.mark.slow
PAST_THE_EDGE = """() => [...document.querySelectorAll("td, img, svg, input")]
    .filter(e => e.getBoundingClientRect().right > document.body.getBoundingClientRect().right + 1)
    .length"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    frame = subscribers(4_000).assign(noise=np.random.default_rng(0).random(4_000) + 1 / 3)
    frame.to_csv(folder / "p.csv", index=False)
    columns = {"split": "split", "time": "renewal_date", "slices": ["plan", "days_idle"]}
    show = ["noise", "region", "final_year", "support_tickets"]
    rows = audit.read_predictions(folder / "p.csv", "cancelled", "score", show=show, **columns)
    return audit.write_report(audit.evaluate(rows), folder)[0]


def opened(browser, report, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.goto(report.as_uri())
    return page


@pytest.mark.parametrize("width", [1280, 1000, 390])
def test_nothing_is_off_the_screen_and_the_slider_moves_by_keyboard(browser, report, width):
    page = opened(browser, report, width)
    assert page.locator(".verdict").bounding_box()["y"] < 200
    assert page.locator("table:visible").count() < page.locator("table").count()
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert page.evaluate(PAST_THE_EDGE) == 0
    before = page.locator(".ls-matrix").inner_text()
    page.locator("input[type=range]").press("PageUp")
    assert page.locator(".ls-matrix").inner_text() != before


def test_the_printed_report_holds_every_table_whole(browser, report):
    page = opened(browser, report, 688)  # A4, less the margins
    page.emulate_media(media="print")
    assert page.locator("table:visible").count() == page.locator("table").count() == 9
    assert page.evaluate(PAST_THE_EDGE) == 0
    assert max(map(len, page.locator("[data-label=noise]").all_inner_texts())) <= 6
