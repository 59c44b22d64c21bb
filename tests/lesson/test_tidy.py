"""Tables that pass a check in an unusual form come out in the usual one."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from labkit import tidy

STATES = pd.Series(["SP", "RJ", None, "SP"], name="state")
USUAL = pd.DataFrame({"n": [2, 1, 1], "recall": [0.5, np.nan, 1]}, index=["SP", "RJ", "missing"])
OWN = USUAL.set_axis(["SP", "RJ", None])


@pytest.mark.parametrize(
    "result",
    [
        OWN,
        OWN.reset_index(names="state"),
        OWN.reset_index(names="any name"),
        OWN.set_axis(pd.MultiIndex.from_arrays([["state"] * 3, OWN.index])),
        OWN.convert_dtypes(),
        OWN.assign(recall=[Decimal("0.5"), None, 1], remark="text"),
        pd.concat([OWN, pd.DataFrame({"n": [0], "recall": [np.nan]}, index=["BA"])]),
    ],
    ids=["index", "column", "other column", "level", "nullable", "objects", "empty slice"],
)
def test_slices(result):
    before = result.copy()
    pd.testing.assert_frame_equal(tidy.slices(result, STATES), USUAL)
    pd.testing.assert_frame_equal(result, before)


def test_thresholds_as_text_and_out_of_order():
    table = tidy.thresholds(pd.DataFrame({"recall": [0.2, 0.9]}, index=["0.7", "0.5"]))
    assert table["recall"].to_dict() == {0.5: 0.9, 0.7: 0.2} and table.index[0] == 0.5


def test_one_stacked_table_is_split_by_slice():
    stacked = pd.DataFrame({"where": ["SP", "RJ", "SP"], "n": [1, 2, 3]})
    tables = tidy.tables(stacked, STATES)
    assert {name: list(table["n"]) for name, table in tables.items()} == {"SP": [1, 3], "RJ": [2]}


def test_bins_that_were_numbered_with_floats_are_shown_as_whole_numbers():
    bins = pd.DataFrame({"n": [3, 4]}, index=[0.0, 1.0])
    assert [str(label) for label in tidy.table(bins).index] == ["0", "1"]
    assert list(tidy.table(bins.set_axis([0.5, 1.0])).index) == [0.5, 1.0]
