import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from labkit.errors import InputError
from labkit.slider import SCRIPT_HASH, slider

rng = np.random.default_rng(0)
Y = (rng.random(5000) < 0.12).astype(int)
SCORES = 1 / (1 + np.exp(-(Y + rng.normal(-0.3, 1, len(Y)))))


@pytest.mark.parametrize(
    "scores",
    [SCORES, SCORES**12, 300 + 550 * SCORES, np.log(SCORES), Y * 1.0, 0 * SCORES, SCORES.round(1)],
)
def test_the_counts_are_exact_at_every_stop_from_everybody_to_nobody(scores):
    made = slider(Y, scores, threshold=float(scores[0]))
    assert made.thresholds[made.start] == scores[0]
    assert made.true_positives == [((scores >= t) & (Y == 1)).sum() for t in made.thresholds]
    assert made.false_positives == [((scores >= t) & (Y == 0)).sum() for t in made.thresholds]
    assert made.true_positives[0] + made.false_positives[0] == len(Y)
    assert made.true_positives[-1] == made.false_positives[-1] == 0
    assert len(made.thresholds) < 450


def test_crowded_scores_still_get_a_whole_curve():
    made = slider(Y, SCORES**12)
    assert -np.diff(np.add(made.true_positives, made.false_positives)).min() < 0.07 * len(Y)


def test_the_page_does_not_grow_with_the_rows():
    assert (
        len(slider(np.tile(Y, 100), np.tile(SCORES, 100)).html) < len(slider(Y, SCORES).html) + 999
    )


@pytest.mark.parametrize(
    "arguments",
    [([], []), ([0, 2], [1, 2]), ([0, 1], [1]), ([0], [np.nan]), (["a"], [1]), ([0], [1], 1, -1)],
)
def test_bad_input_is_refused(arguments):
    with pytest.raises(InputError):
        slider(*arguments)


@pytest.mark.slow
def test_keys_and_costs_move_everything_on_a_phone(browser):
    page = browser.new_page(viewport={"width": 390, "height": 800}, offline=True)
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src {SCRIPT_HASH}"
    page.set_content(
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        + slider(Y, SCORES, source="<i>Simulated</i>").html
        + slider(Y, SCORES, threshold=0.9, with_costs=False).html
    )
    first, second = page.locator(".labkit-slider").all()

    def dots():
        return [dot.get_attribute("cx") for dot in first.locator("circle").all()]

    before = dots()
    first.get_by_label("Threshold", exact=True).press("ArrowRight")
    first.get_by_label("Cost of a miss").fill("4")
    tn, fp, fn, tp = confusion_matrix(Y, SCORES >= 0.51).ravel()
    for name, count in {"tn": tn, "fp": fp, "fn": fn, "tp": tp}.items():
        assert first.locator(f"[data-part={name}]").inner_text() == f"{count:,}"
    assert f"costs {(4 * fn + fp) / len(Y):.3g} per case" in first.inner_text()
    assert len(before) == 3 and all(old != new for old, new in zip(before, dots(), strict=True))
    assert second.locator("[data-part=value]").inner_text() == "0.9"
    assert "cost" not in second.inner_text().lower()
    assert "<i>Simulated</i>" in first.inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    first.get_by_label("Cost of a miss").fill("-1")
    assert "0 or more" in first.inner_text()
