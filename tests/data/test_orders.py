"""The table of orders: what holds for both kinds, and the real ones' figures."""

import numpy as np
import pandas as pd
import pytest

from labkit import course, orders
from labkit.orders import olist, store, table


@pytest.fixture(params=["simulated_orders", "real_orders"])
def either(request):
    return request.getfixturevalue(request.param)


def parts(data):
    return data.train, data.valid, data.test


def test_columns_order_and_split(either):
    edges = pd.to_datetime(["2017-01-01", "2018-03-01", "2018-05-01", "2018-09-01"])
    for frame, start, end in zip(parts(either), edges, edges[1:], strict=False):
        assert list(frame) == list(table.COLUMNS)
        assert frame.index.equals(pd.RangeIndex(len(frame)))
        assert frame.equals(frame.sort_values(["purchased_at", "order_id"]))
        assert start <= frame.purchased_at.min() < frame.purchased_at.max() < end
        assert frame.order_id.is_unique
        assert (frame.late.dtype, frame.same_state.dtype) == (np.int64, bool)
        assert frame.drop(columns=["distance_km", "weight_g"]).notna().all(axis=None)
        assert 0 < frame.distance_km.isna().mean() < 0.01


def test_late_means_a_later_day(either):
    frame = pd.concat(parts(either))
    due = frame.promised_on + pd.Timedelta(days=1)
    assert (frame.promised_on == frame.promised_on.dt.normalize()).all()
    assert (frame.late == (frame.delivered_at >= due)).all()
    assert (frame.late == (frame.days_late > 0)).all()
    assert (frame.delivered_at > frame.purchased_at).all()
    assert (frame.handed_at >= frame.purchased_at).all()
    assert (frame.days_late == 0).sum() > 100  # those that a comparison of times gets wrong


def test_each_kind_says_what_it_is(either):
    assert ("Simulated" in either.source) == either.simulated
    assert ("Olist, CC BY-NC-SA 4.0" in either.source) != either.simulated
    assert either.source in repr(either)


def test_real_sizes_and_late_rates(real_orders):
    assert not real_orders.simulated
    assert [len(frame) for frame in parts(real_orders)] == [57_051, 13_801, 25_352]
    assert [round(frame.late.mean(), 3) for frame in parts(real_orders)] == [0.066, 0.118, 0.044]
    valid = real_orders.valid
    assert round((valid.delivered_at > valid.promised_on).mean(), 3) == 0.135
    months = pd.concat([valid, real_orders.test]).groupby(pd.Grouper(key="purchased_at", freq="MS"))
    assert months.size().tolist() == [7003, 6798, 6749, 6096, 6156, 6351]
    assert months.late.mean().round(3).tolist() == [0.190, 0.045, 0.066, 0.012, 0.034, 0.062]
    may = pd.Timestamp("2018-05-01")
    assert ((valid.delivered_at >= may) & (valid.promised_on >= may)).sum() == 2543


def test_real_distances(real_orders):
    km = real_orders.train.distance_km
    assert (km.count(), round(km.mean(), 2), round(km.median(), 2)) == (56_754, 619.69, 453.31)


def test_real_places_and_any_row_order(olist_zip, real_orders):
    tables = olist.read(olist_zip)
    assert len(tables["geolocation"].drop_duplicates()) == 738_332
    assert len(olist.points(tables["geolocation"])) == 738_332 - 33
    shuffled = {name: frame.sample(frac=1, random_state=0) for name, frame in tables.items()}
    again = olist.prepare(shuffled)
    olist.verify(again)
    assert again.equals(pd.concat(parts(real_orders), ignore_index=True))


def test_load_with_nothing_prepared_is_silent_repeatable_and_writes_nothing(
    simulated_orders, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("LABKIT_DATA", str(tmp_path / "absent"))
    assert orders.load().test.equals(simulated_orders.test)
    assert not list(tmp_path.iterdir())
    assert capsys.readouterr() == ("", "")


def test_the_data_folder_does_not_depend_on_the_current_one(tmp_path, monkeypatch):
    monkeypatch.delenv("LABKIT_DATA")
    monkeypatch.chdir(tmp_path)
    assert orders.folder() == course.ROOT / "datasets"
    monkeypatch.setattr(course, "IS_CLONE", False)
    assert store.folder().name == "labkit"
    assert store.folder().is_absolute() and not store.folder().is_relative_to(tmp_path)


def test_the_data_sheet_has_every_column_and_the_real_split(real_orders):
    sheet = (course.ROOT / "datasets" / "olist.md").read_text(encoding="utf-8")
    assert [column for column in table.COLUMNS if f"`{column}`" not in sheet] == []
    for frame in parts(real_orders):
        assert f"| {len(frame):,} |" in sheet and f"{frame.late.mean():.1%} of" in sheet
