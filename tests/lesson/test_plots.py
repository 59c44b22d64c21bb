"""What a chart shows: all of its data, under labels that mean what they say."""

import io

import numpy as np
import pandas as pd
import pytest

from labkit import plots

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
    assert {y for line in axes.lines for y in line.get_ydata()} == {10, 25, 50, 75, 90}
    assert axes.get_xticklabels()[0].get_text() == "missed\nn = 102"


def test_a_group_with_no_rows_leaves_the_other_box_in_view():
    frame = pd.DataFrame({"km": [1.0, 2, 3]})
    (axes,) = drawn(plots.mistake_profile({"missed": frame[:0], "caught": frame}, {"km": "km"}))
    assert axes.get_ylim()[0] == 0 and axes.get_ylim()[1] > 2.8


@pytest.mark.parametrize(("share", "label"), [(0.3, "30%"), (0.075, "7.5%"), (-1e-17, "0%")])
def test_percent_ticks_have_no_idle_digits(share, label):
    (axes,) = plots.lines(pd.DataFrame({"a": [0, 1]}), "x", "y", "title", percent=True).axes
    assert axes.yaxis.get_major_formatter()(share) == label


def test_an_undefined_rate_is_not_drawn_as_zero():
    table = pd.DataFrame({"n": [3, 4], "recall": [0, np.nan]}, index=["a", None])
    (axes,) = drawn(plots.slices(table))
    assert [text.get_text() for text in axes.texts] == ["0%", "undefined"]
    assert axes.get_yticklabels()[1].get_text() == "missing\nn = 4"
