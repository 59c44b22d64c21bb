"""What crosses between judge and worker arrives as it was sent."""

import datetime
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from autograder.grading.plain import Codec

DAYS = pd.date_range("2018-03-01", periods=3)
COLUMNS = {
    "int": [1, 2, 3],
    "float": [0.1, np.nan, np.inf],
    "small": np.array([1, 2, 3], dtype="float32"),
    "bool": [True, False, True],
    "text": ["a", None, "\ud7ff"],
    "objects": pd.Series(["a", "b", "c"], dtype=object),
    "mixed": [1, "a", pd.NaT],
    "nullable": pd.array([1, None, 3], dtype="Int64"),
    "maybe": pd.array([True, None, False], dtype="boolean"),
    "categories": pd.Categorical(["b", None, "b"], ["b", "a"], ordered=True),
    "bins": pd.cut([1, 2, 3], 2),
    "intervals": pd.interval_range(0, 3),
    "days": DAYS,
    "zoned": DAYS.tz_localize("UTC"),
    "months": DAYS.to_period("M"),
    "lengths": DAYS - DAYS[0],
    "dates": DAYS.date,
}
FRAME = pd.DataFrame(COLUMNS)


def codec(raw=b""):
    return Codec(lend=lambda function: 7, borrow=lambda number, name: (number, name), raw=raw)


def sent(value):
    sender = codec()
    text = json.dumps(sender.encode([value]))
    return codec(sender.raw).decode(json.loads(text))[0]


@pytest.mark.parametrize("index", [None, *COLUMNS, ["text", "months"]])
def test_frames_and_series_under_any_index(index):
    frame = FRAME if index is None else FRAME.set_index(index, drop=False).iloc[[0, 0, 1, 2]]
    pd.testing.assert_frame_equal(sent(frame), frame, check_exact=True)
    for _, column in frame.items():
        pd.testing.assert_series_equal(sent(column), column, check_exact=True)


@pytest.mark.parametrize(
    "frame",
    [pd.DataFrame(), FRAME.iloc[:0], FRAME[[]], FRAME[["int", "int"]], FRAME[["int"]].T]
    + [FRAME.groupby("bool").agg({"int": ["sum", "max"]})],
)
def test_frames_of_odd_shapes(frame):
    pd.testing.assert_frame_equal(sent(frame), frame)


@pytest.mark.parametrize(
    "value",
    [None, True, 10**30, float("nan"), "a", Decimal("0.1"), (1, [2, {3}]), {(1,): {"a": 2}}]
    + [np.float32(0.1), np.float64(1), np.bool_(1), np.str_("a"), np.datetime64("2018"), range(3)]
    + [np.array(1.5), np.eye(2)[:, ::-1], np.array(["a"]), np.array([None, [1]], dtype=object)]
    + [np.empty((0, 2)), pd.NA, pd.NaT, DAYS[0], datetime.datetime(2018, 1, 1), DAYS[1] - DAYS[0]],
)
def test_other_values_keep_their_type(value):
    assert (type(sent(value)), repr(sent(value))) == (type(value), repr(value))


def test_an_array_can_be_written_to():
    assert sent(np.arange(3)).flags.writeable


def test_anything_else_keeps_only_its_name_and_text():
    assert type(sent(x for x in ())).__name__ == "generator"
    assert sent(abs) == (7, "abs")


@pytest.mark.parametrize(
    "data",
    [["raw", 0, 8, "|O", [1]], *codec().encode([pd.RangeIndex(10**12)]), ["eval", "1"], {"a": 1}],
)
def test_what_is_not_plain_data_is_refused(data):
    with pytest.raises(ValueError):
        codec(bytes(8)).decode([data])
