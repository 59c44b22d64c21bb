"""What a chart shows: all of its data, under labels that mean what they say."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score, roc_auc_score

from labkit import audit, plots

WEEKS = pd.date_range("2018-05-07", periods=8, freq="W")


def drawn(figure):
    figure.savefig(io.BytesIO(), format="png")
    return figure.axes


def test_a_later_panel_of_wider_intervals_is_not_cut_off():
    narrow, wide = (pd.DataFrame({"low": [5 - w, 5], "high": [5 + w, 5 + w]}) for w in (1, 4))
    for axes in drawn(plots.intervals({"narrow": narrow, "wide": wide}, 5, "Lift")):
        left, right = axes.get_xlim()
        assert left <= 1 and right >= 9


def test_a_later_monitor_with_more_weeks_is_not_cut_off():
    table = pd.DataFrame({"n": 9, "rate": 0.1, "low": 0, "high": 0.2, "alarm": False}, index=WEEKS)
    for axes in drawn(plots.alarms({"short": table[:3], "long": table})):
        assert axes.get_xlim()[1] >= axes.convert_xunits(WEEKS[-1])


def test_a_box_shows_the_percentiles_that_its_key_names():
    frame = pd.DataFrame({"km": [*range(101), np.nan]})
    (axes,) = drawn(plots.mistake_profile({"missed": frame}, {"km": "Distance"}))
    ends = {x for lines in axes.collections for line in lines.get_segments() for x, _ in line}
    assert ends == {10, 25, 50, 75, 90}
    assert (axes.patches[0].get_x(), axes.patches[0].get_width()) == (25, 50)
    assert axes.get_yticklabels()[0].get_text() == "missed\nn = 102"


def test_a_group_with_no_rows_leaves_the_other_box_in_view():
    frame = pd.DataFrame({"km": [1.0, 2, 3]})
    (axes,) = drawn(plots.mistake_profile({"missed": frame[:0], "caught": frame}, {"km": "km"}))
    assert axes.get_xlim()[0] == 0 and axes.get_xlim()[1] > 2.8


@pytest.mark.parametrize(("share", "label"), [(0.3, "30%"), (0.075, "7.5%"), (-1e-17, "0%")])
def test_percent_ticks_have_no_idle_digits(share, label):
    (axes,) = plots.lines(pd.DataFrame({"a": [0, 1]}), "x", "y", "title", percent=True).axes
    assert axes.yaxis.get_major_formatter()(share) == label


def test_an_undefined_rate_is_not_drawn_as_zero():
    table = pd.DataFrame({"n": [3, 4], "recall": [0, np.nan]}, index=["a", None])
    (axes,) = drawn(plots.slices(table))
    assert [text.get_text() for text in axes.texts] == ["0%", "undefined"]
    assert axes.get_yticklabels()[1].get_text() == "missing\nn = 4"


def test_a_rate_is_printed_over_its_dot_and_not_at_the_end_of_its_interval():
    table = pd.DataFrame({"n": [5], "recall": [0.6], "low": [0.23], "high": [0.88]})
    (axes,) = drawn(plots.slices(table))
    (text,) = axes.texts
    assert (text.get_text(), text.get_position()[0], text.get_ha()) == ("60%", 0.6, "center")


def test_an_overview_prints_each_figure_of_each_slice():
    table = audit.by_slice([1, 0, 1, 0, 0], [0.9, 0.7, 0.2, 0.1, 0.6], list("aaaab"), 0.5)
    panels = drawn(plots.slice_overview(table, 1 / 11))
    assert [[text.get_text() for text in axes.texts] for axes in panels] == [
        ["50.0%", "0.0%", "a (n = 4; 2 late)", "b (n = 1; 0 late)"],
        ["50%", "undefined"],
        ["0.75", "undefined"],
        ["2.75", "1.00", "5.00", "0.00"],
    ]


@pytest.mark.parametrize("digits", [1, 9])
def test_the_curves_agree_with_scikit_learn(digits):
    rng = np.random.default_rng(0)
    y = rng.random(3001) < 0.1
    scores = (rng.normal(size=len(y)) + y).round(digits)
    points = plots.curve_points(y, scores)
    for threshold, precision in points["precision"].iloc[[0, 30, -1]].items():
        assert precision == pytest.approx(precision_score(y, scores >= threshold))
    roc, _ = drawn(plots.curves({"model": points}, marked=[0]))
    false, true = roc.lines[0].get_data()
    assert np.trapezoid(true, false) == pytest.approx(roc_auc_score(y, scores), abs=0.002)


@pytest.mark.parametrize("count", [1, 3, 5, 10])
def test_the_sizes_of_large_bins_cover_neither_each_other_nor_the_curve(count):
    scores = (np.arange(count) + 0.5) / count
    table = pd.DataFrame({"n": 120_000 * (1 - scores), "mean_score": scores, "observed_rate": 0.5})
    (axes,) = drawn(plots.reliability({"test": table}))
    boxes = [text.get_window_extent() for text in axes.child_axes[0].get_xticklabels()]
    assert len(boxes) == count
    assert all(box.count_overlaps([*boxes, axes.bbox]) == 1 for box in boxes)


@pytest.mark.parametrize("name", ["Small firms of the north-east" * 3, "HOME_AND_GARDEN" * 4])
def test_a_long_slice_name_leaves_its_counts_on_the_chart(name):
    table = audit.by_slice([1, 0], [0.9, 0.1], [name] * 2, 0.5).assign(n=120_000)
    overview, bars = plots.slice_overview(table, 1 / 11), plots.slices(table)
    for figure, label in (
        (overview, drawn(overview)[0].texts[-1]),
        (bars, drawn(bars)[0].get_yticklabels()[0]),
    ):
        box = label.get_window_extent()
        assert "n = 120,000" in label.get_text() and box.x0 >= 0 and box.x1 <= figure.bbox.x1


def test_no_line_runs_through_the_legend_of_the_costs():
    costs = pd.Series([0.9, 0.2, 1.0], index=[0.1, 0.5, 0.9])
    (axes,) = drawn(plots.cost_curve(costs, 1.0, 0.1, 0.5, baseline=0.3))
    assert len(axes.get_legend().texts) == 5
    assert not axes.get_legend().get_window_extent().overlaps(axes.bbox)
